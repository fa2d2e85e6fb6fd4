"""Measures of a rule, as vectorised functions.

Each takes the supports of the antecedent, the consequent and the whole rule. Give `n`, the number of
baskets, to pass counts instead. A measure that is undefined (0/0) is NaN.

>>> float(lift(0.5, 0.5, 0.5)), float(lift(4, 4, 4, n=8))
(2.0, 2.0)
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wekabridge.errors import InputError

Formula = Callable[[Any, Any, Any, Any], Any]


class Measure(Protocol):
    def __call__(
        self,
        antecedent_support: ArrayLike,
        consequent_support: ArrayLike,
        support: ArrayLike,
        n: int | None = None,
    ) -> NDArray[np.float64]: ...


BY_NAME: dict[str, Measure] = {}
# Numerator and denominator of each measure that is a ratio. On Python integers they are exact.
RATIOS: dict[str, Formula] = {}
_FORMULAS: dict[str, Formula] = {}
_SECTIONS = """Parameters
----------
antecedent_support, consequent_support, support : of each side and of the whole rule, as numbers or arrays.
n : the number of baskets, where those are counts.

Returns
-------
A float, or an array of them.

Examples
--------
"""
_NEED_COUNTS = ("weka_conviction", "chi_squared")


def evaluate(name: str, a: Any, b: Any, ab: Any, n: int) -> Any:
    """A measure of float arrays that are known to be valid."""
    with np.errstate(divide="ignore", invalid="ignore"):
        value = _FORMULAS[name](a, b, ab, float(n))
        return (value[0] / value[1] if name in RATIOS else value)[()]


def _measure(formula: Formula) -> Measure:
    name = formula.__name__

    def measure(
        antecedent_support: ArrayLike, consequent_support: ArrayLike, support: ArrayLike, n: int | None = None
    ) -> NDArray[np.float64]:
        given = [np.asarray(value) for value in (antecedent_support, consequent_support, support)]
        if n is None and name in _NEED_COUNTS:
            raise InputError(f"{name} depends on the number of baskets: pass counts and `n=`.")
        if n is None and any((value > 1 + 1e-9).any() for value in given):
            raise InputError(f"{name} found a support above 1: pass supports, or counts and `n=`.")
        if n is not None and any(value.dtype.kind == "f" and (value % 1).any() for value in given):
            raise InputError(f"with `n=`, {name} takes whole counts, not supports.")
        a, b, ab = (value.astype(np.float64, copy=False) for value in given)
        return cast("NDArray[np.float64]", evaluate(name, a, b, ab, 1 if n is None else n))

    measure.__name__ = measure.__qualname__ = name
    measure.__doc__ = inspect.cleandoc(formula.__doc__ or "").replace("\n\n", f"\n\n{_SECTIONS}", 1)
    BY_NAME[name], _FORMULAS[name] = measure, formula
    return measure


def _ratio(formula: Formula) -> Measure:
    RATIOS[formula.__name__] = formula
    return _measure(formula)


def _neither(a: Any, b: Any, ab: Any, n: Any) -> Any:
    # Supports that add up to 1 can leave a tiny negative remainder.
    return np.maximum(n - a - b + ab, 0)


@_ratio
def support(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """The share of baskets that hold both sides.

    >>> float(support(4, 5, 2, n=8))
    0.25
    """
    return ab, n


@_ratio
def confidence(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """The share of the antecedent's baskets that also hold the consequent.

    >>> float(confidence(4, 5, 2, n=8))
    0.5
    """
    return ab, a


@_ratio
def lift(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """Support over the support expected of independent sides.

    >>> float(lift(4, 5, 2, n=8))
    0.8
    """
    return ab * n, a * b


@_ratio
def leverage(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """Support minus the support expected of independent sides.

    >>> float(leverage(4, 5, 2, n=8))
    -0.0625
    """
    return ab * n - a * b, n * n


@_ratio
def conviction(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """Expected over observed counter-examples. Infinite at confidence 1.

    >>> float(conviction(2, 2, 2, n=3))
    inf
    """
    # A consequent in every basket gives 0/0; the rule never fails, so it counts as infinite too.
    return a * (n - b) + (b == n) * (a != 0), n * (a - ab)


@_ratio
def weka_conviction(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """Weka's conviction, which adds 1 to the observed counter-examples. Takes counts.

    >>> float(weka_conviction(2, 2, 2, n=4))
    1.0
    """
    return a * (n - b), n * (a - ab + 1)


@_measure
def mutual_information(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """Mutual information of the two sides, in bits.

    >>> float(mutual_information(0.5, 0.5, 0.5))
    1.0
    """
    cells = ((ab, a, b), (a - ab, a, n - b), (b - ab, n - a, b), (_neither(a, b, ab, n), n - a, n - b))
    total = 0.0
    for cell, row, column in cells:
        expected = row * column
        total = total + cell * np.log2(np.where((cell > 0) & (expected > 0), cell * n / expected, 1.0))
    return np.maximum(total / n, 0.0)


@_ratio
def jaccard(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """Baskets with both sides over baskets with either.

    >>> float(jaccard(4, 6, 2, n=10))
    0.25
    """
    return ab, a + b - ab


@_measure
def cosine(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """The geometric mean of the confidences in both directions.

    >>> float(cosine(4, 4, 2, n=8))
    0.5
    """
    return ab / np.sqrt(a * b)


@_ratio
def kulczynski(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """The arithmetic mean of the confidences in both directions.

    >>> float(kulczynski(4, 5, 2, n=8))
    0.45
    """
    return ab * (a + b), 2 * a * b


@_ratio
def imbalance_ratio(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """How unequal the two sides' supports are, from 0 to 1.

    >>> float(imbalance_ratio(4, 6, 2, n=10))
    0.25
    """
    return abs(a - b), a + b - ab


@_ratio
def zhangs_metric(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """Association from -1 to 1; 0 when a side is in every basket.

    >>> float(zhangs_metric(2, 2, 2, n=3))
    1.0
    """
    scale = np.maximum(ab * (n - a), a * (b - ab))
    return ab * n - a * b, scale + (scale == 0)


@_ratio
def certainty(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """(confidence - consequent support) / (1 - consequent support); 0 for a consequent in every basket.

    >>> float(certainty(4, 4, 3, n=8))
    0.5
    """
    return ab * n - a * b, a * (n - b) + (b == n) * a


@_ratio
def odds_ratio(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """The odds of the consequent with the antecedent over its odds without.

    >>> float(odds_ratio(4, 4, 3, n=8))
    9.0
    """
    return ab * _neither(a, b, ab, n), (a - ab) * (b - ab)


@_measure
def phi(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """The correlation of the two sides.

    >>> float(phi(4, 4, 3, n=8))
    0.5
    """
    return (ab * n - a * b) / np.sqrt(a * b * (n - a) * (n - b))


@_ratio
def chi_squared(a: Any, b: Any, ab: Any, n: Any) -> Any:
    """Pearson's statistic of the 2x2 table, uncorrected; 0 when a row or column is empty. Takes counts.

    >>> float(chi_squared(4, 4, 3, n=8))
    2.0
    """
    spread = a * b * (n - a) * (n - b)
    return n * (ab * n - a * b) ** 2, spread + (spread == 0)
