"""The best that a measure can be, given some of a rule's counts. Searches prune with these."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from wekabridge import measures
from wekabridge.runtime.kernels import Array

# At a given count of the rule, these never rise when a side becomes commoner.
FALLING = (
    "support",
    "confidence",
    "lift",
    "leverage",
    "conviction",
    "weka_conviction",
    "jaccard",
    "cosine",
    "kulczynski",
)
# These do likewise until the sides are independent, and then rise again.
TWO_SIDED = ("mutual_information", "chi_squared")
MARGIN = 1e-9  # so that rounding never prunes a rule that is exactly on a bound
_KEPT_BITS = 40


def comparable(values: Array) -> Array:
    """Rounded to twelve digits, so that equal values tie however they were worked out. NaN comes last."""
    fractions, exponents = np.frexp(values)
    rounded = np.ldexp(np.rint(np.ldexp(fractions, _KEPT_BITS)), exponents - _KEPT_BITS)
    return np.where(np.isnan(values), -np.inf, rounded)


def signed(name: str, a: Array, b: Array, ab: Array, n: int) -> Array:
    """A measure, with a two-sided one negated where the sides avoid each other."""
    a, b, ab = (np.asarray(counts, float) for counts in (a, b, ab))
    values: Array = measures.evaluate(name, a, b, ab, n)
    return np.where(ab * n < a * b, -values, values) if name in TWO_SIDED else values


def ceilings(name: str, counts: Array, consequent_count: int | None, n: int) -> Array:
    """The highest signed value of a rule with each count. It is that of a rule which never fails."""
    if name not in (*FALLING, *TWO_SIDED):
        return np.full(len(counts), np.inf)
    return signed(name, counts, counts if consequent_count is None else np.maximum(counts, consequent_count), counts, n)


def lowered(floor: float) -> float:
    return floor - MARGIN * abs(floor) if np.isfinite(floor) else floor


def last_true(holds: Callable[[Array], Array], low: Array, high: Array) -> Array:
    """By bisection, the last whole number above `low` and up to `high` at which each test holds; or else `low`."""
    while (is_open := low < high).any():
        middle = np.where(is_open, (low + high + 1) // 2, high)
        passes = holds(middle) & is_open
        low, high = np.where(passes, middle, low), np.where(passes | ~is_open, high, middle - 1)
    return low


def most_antecedent_counts(floors: Mapping[str, float], counts: Array, consequent_count: int | None, n: int) -> Array:
    """How common the antecedent of a rule with each count can be while its signed measures reach the floors."""
    most = np.full(len(counts), np.iinfo(np.int64).max)
    if floors.get("confidence", 0) > 0:
        most = np.minimum(counts / lowered(floors["confidence"]), 2.0**62).astype(np.int64)
    others = {name: floor for name, floor in floors.items() if name != "confidence" and name in (*FALLING, *TWO_SIDED)}
    if not others or not len(counts):
        return most
    distinct, place = np.unique(counts, return_inverse=True)
    b = distinct if consequent_count is None else np.maximum(distinct, consequent_count)

    def reaches(a: Array) -> Array:
        passes = [~(signed(name, a, b, distinct, n) < lowered(floor)) for name, floor in others.items()]
        return np.asarray(np.logical_and.reduce(passes))

    return np.asarray(np.minimum(most, last_true(reaches, distinct - 1, n - b + distinct)[place]))
