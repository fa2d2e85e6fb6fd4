"""Exact thresholds: a float stands for the simplest fraction that rounds to it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from numbers import Rational, Real

import numpy as np

from wekabridge import measures
from wekabridge.errors import InputError, nearest_hint, require_whole
from wekabridge.runtime.kernels import Array
from wekabridge.statistics.bounds import FALLING

NO_SUPPORT = "No support given"  # starts the note on default thresholds
_OTHERS = ("min_size", "max_size", "min_count")
_AT_MOST_ONE = ("support", "confidence", "jaccard", "cosine", "kulczynski", "imbalance_ratio")


@lru_cache(maxsize=256, typed=True)
def simplest_fraction(value: float) -> Fraction:
    """0.28 is 7/25, and 5/6 is 5/6."""
    if isinstance(value, Rational):
        return Fraction(value)
    if isinstance(value, np.float32):
        value = float(str(value))
    if value < 0:
        return -simplest_fraction(-value)
    if float(value).is_integer():
        return Fraction(int(value))
    low, high = ((Fraction(value) + Fraction(math.nextafter(value, side))) / 2 for side in (0, math.inf))
    terms = []
    while math.ceil(low) > high:
        terms.append(math.floor(low))
        low, high = 1 / (high - terms[-1]), 1 / (low - terms[-1])
    fraction = Fraction(math.ceil(low))
    for term in reversed(terms):
        fraction = term + 1 / fraction
    return fraction


def require_number(argument: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
        raise InputError(f"`{argument}=` must be a number; found {value!r}.")


def least_count(baskets: int, min_support: float | None, min_count: int | None) -> int | None:
    """The count that an itemset must reach, or None when neither threshold is given."""
    if min_support is None:
        return None if min_count is None else require_whole("min_count", min_count)
    if min_count is not None:
        raise InputError("give `min_support=` or `min_count=`, not both.")
    require_number("min_support", min_support)
    if not 0 <= min_support <= 1:
        hint = f" For a number of baskets, use `min_count={min_support:g}`." if min_support > 1 else ""
        raise InputError(f"`min_support=` is a share of the baskets, from 0 to 1; found {min_support}.{hint}")
    return max(1, math.ceil(simplest_fraction(min_support) * baskets))


class Bounds:
    """Thresholds given as `min_lift=2` or `max_confidence=0.9`."""

    def __init__(self, given: Mapping[str, float | None]) -> None:
        self.limits: dict[tuple[str, str], float] = {}
        self.on_value = {name: given[name] for name in ("min_value", "max_value") if given.get(name) is not None}
        for argument, value in given.items():
            if argument in ("min_value", "max_value"):  # it does not follow from the counts
                continue
            side, _, name = argument.partition("_")
            if side not in ("min", "max") or name not in measures.BY_NAME:
                known = [f"{side}_{name}" for side in ("min", "max") for name in measures.BY_NAME]
                hint = nearest_hint(argument.replace("_length", "_size").replace("_len", "_size"), [*known, *_OTHERS])
                raise InputError(
                    f"unknown argument `{argument}=`.{hint} Thresholds are "
                    f"min_ or max_ and one of {', '.join(measures.BY_NAME)}."
                )
            if value is None:
                continue
            require_number(argument, value)
            if name in _AT_MOST_ONE and not 0 <= value <= 1:
                raise InputError(f"`{argument}=` must be from 0 to 1 (write 80% as 0.8); found {value}.")
            self.limits[side, name] = value

    @property
    def floors(self) -> dict[str, float]:
        """The least values that can prune a search."""
        return {name: float(limit) for (side, name), limit in self.limits.items() if side == "min" and name in FALLING}

    def keep(self, a: Array, b: Array, ab: Array, n: int) -> Array:
        kept = np.ones(len(ab), bool)
        for (side, name), limit in self.limits.items():
            sign = 1 if side == "min" else -1
            values = measures.BY_NAME[name](a, b, ab, n)
            passes = values >= float(limit) if side == "min" else values <= float(limit)
            if name in measures.RATIOS and math.isfinite(limit):
                close = np.flatnonzero(np.abs(values - float(limit)) <= 1e-9 * abs(float(limit)) + 1e-12)
                passes[close] = sign * _exact_excess(name, limit, a[close], b[close], ab[close], n) >= 0
            kept &= passes
        return kept


def _exact_excess(name: str, limit: float, a: Array, b: Array, ab: Array, n: int) -> Array:
    """The sign of measure minus limit, in integers."""
    fraction = simplest_fraction(limit)
    degree = 5 if name == "chi_squared" else 2
    fits = 4 * n**degree * max(abs(fraction.numerator), fraction.denominator) < 2**62
    a, b, ab = (counts.astype(np.int64 if fits else object) for counts in (a, b, ab))
    above, below = measures.RATIOS[name](a, b, ab, n)
    excess: Array = np.sign(above * fraction.denominator - below * fraction.numerator).astype(np.int64)
    return excess
