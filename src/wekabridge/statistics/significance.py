"""P-values of rules, and their correction for multiple testing."""

from __future__ import annotations

import math
from typing import Literal, get_args

import numpy as np

from wekabridge import measures
from wekabridge.errors import InputError, require_choice
from wekabridge.runtime.intrinsics import unsigned
from wekabridge.runtime.kernels import Array, helper, kernel, long_helper
from wekabridge.runtime.threads import map_all, spans

Test = Literal["fisher", "chi_squared"]
Correction = Literal["search", "bonferroni", "holm", "bh", "none"]
Direction = Literal["positive", "negative"]
TABLED_FACTORIALS = 1 << 22
_LOG_ROOT_OF_TAU = math.log(math.tau) / 2


def log_p_values(test: Test, direction: Direction, a: Array, b: Array, ab: Array, n: int | Array) -> Array:
    """To base 10. The strongest rules of large data have p-values below the least float."""
    require_choice("test", test, get_args(Test))
    require_choice("direction", direction, get_args(Direction))
    a, b, ab, totals = (counts.astype(np.int64) for counts in np.broadcast_arrays(a, b, ab, n))
    if not are_possible(a, b, ab, totals).all():
        raise InputError("the counts of some rules contradict each other. Count them again, with .recount(data).")
    if test == "chi_squared":
        from scipy import special

        above, below = measures.RATIOS["chi_squared"](*(counts.astype(float) for counts in (a, b, ab, totals)))
        values = np.minimum(math.log(2) + special.log_ndtr(-np.sqrt(above / below)), 0)
    else:
        if direction == "negative":  # that is a positive association with the consequent's absence
            b, ab = totals - b, a - ab
        # scipy.stats.hypergeom gives the same values, a hundred times more slowly.
        table, values = log_factorials(min(int(totals.max(initial=0)), 4 * len(ab))), np.empty(len(ab))
        map_all(lambda span: _upper_tails(a, b, ab, totals, table, *span, values), spans(len(ab), 10 * len(ab)))
    return np.asarray(values / math.log(10))


def log_level(alpha: float) -> float:
    """The margin keeps a p-value of exactly 1/20 from failing a level of 0.05 by rounding."""
    return math.log10(alpha) + 1e-13


def least_significant_count(n: int, level: float) -> int:
    """No table of `n` baskets with a smaller count has a Fisher p-value within this level, which is a logarithm."""
    count, surprise = 1, math.log10(max(n, 1))
    while -surprise > level + 1e-9 and count <= n // 2:
        surprise += math.log10((n - count) / (count + 1)) if count < n else 0
        count += 1
    return count if -surprise <= level + 1e-9 else n + 1


def goes_in(direction: Direction, a: Array, b: Array, ab: Array, n: int | Array) -> Array:
    """Whether the sides meet more often than chance would have it, or for a negative direction less often."""
    excess = ab.astype(np.int64) * n - a.astype(np.int64) * b
    return np.asarray(excess > 0 if direction == "positive" else excess < 0)


def log_factorials(most: int) -> Array:
    """A table that saves time. Larger factorials are worked out when they are needed."""
    table = np.empty(min(most, TABLED_FACTORIALS) + 1)
    _fill_log_factorials(table)
    return table


def are_possible(a: Array, b: Array, ab: Array, n: int | Array) -> Array:
    """Whether no cell of each 2x2 table is negative."""
    return np.asarray((ab >= 0) & (ab <= a) & (ab <= b) & (a + b - ab <= n))


def corrected(raw: Array, correction: Correction, sizes: Array, item_count: int) -> Array:
    """Of logarithms to base 10."""
    require_choice("correction", correction, get_args(Correction))
    if correction == "none" or not len(raw):
        return raw
    if correction == "search":
        factors = np.array([log_search_factor(item_count, size) for size in range(sizes.max() + 1)])
        return np.asarray(np.minimum(raw + factors[sizes], 0))
    if correction == "bonferroni":
        return np.asarray(np.minimum(raw + math.log10(len(raw)), 0))
    order, ranks, adjusted = np.argsort(raw, kind="stable"), np.arange(1, len(raw) + 1), np.empty(len(raw))
    if correction == "holm":
        adjusted[order] = np.maximum.accumulate(raw[order] + np.log10(ranks[::-1]))
    else:
        adjusted[order] = np.minimum.accumulate((raw[order] + np.log10(len(raw) / ranks))[::-1])[::-1]
    return np.minimum(adjusted, 0)


def log_search_factor(item_count: int, size: int) -> float:
    """Rules of `size` items share 1 / (size * (size - 1)) of the level; over all sizes that adds up to 1.

    Both directions of a rule have one p-value, so they count as one test.
    """
    if size < 2:
        return 0.0
    return math.log10(math.comb(max(item_count, size), size) * (2 ** (size - 1) - 1) * size * (size - 1))


@long_helper
def _worked_out_log_factorial(value: int) -> float:
    """Python's `lgamma` and Numba's differ in their last digits, and a p-value must not depend on which ran."""
    if value <= 20:
        product = 1.0
        for factor in range(2, value + 1):
            product *= factor
        return math.log(product)
    # Stirling's series, whose next term is below a float's precision from here on.
    inverse = 1.0 / value
    square = inverse * inverse
    series = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square * (1 / 1680 - square / 1188))))
    return (value + 0.5) * math.log(value) - value + (_LOG_ROOT_OF_TAU + series)


@kernel
def _fill_log_factorials(table: Array) -> None:
    for value in range(len(table)):
        table[value] = _worked_out_log_factorial(value)


@helper
def _log_factorial(table: Array, value: int) -> float:
    return table[unsigned(value)] if value < len(table) else _worked_out_log_factorial(value)


@helper
def _log_choose(table: Array, whole: int, part: int) -> float:
    return _log_factorial(table, whole) - _log_factorial(table, part) - _log_factorial(table, whole - part)


@long_helper
def log_table_probability(table: Array, a: int, b: int, ab: int, n: int) -> float:
    """ln P(X = ab) of the hypergeometric law."""
    return _log_choose(table, a, ab) + _log_choose(table, n - a, b - ab) - _log_choose(table, n, b)


@kernel
def _upper_tails(
    premises: Array, consequents: Array, counts: Array, totals: Array, table: Array, first: int, last: int, out: Array
) -> None:
    """ln P(X >= count) of the hypergeometric law, summed away from the mean so that the terms shrink."""
    for rule in range(first, last):
        a, b, x, n = premises[rule], consequents[rule], counts[rule], totals[rule]
        if x <= max(0, a + b - n):
            out[rule] = 0.0
            continue
        below_mean = x * n < a * b
        if below_mean:
            # X < x is the upper tail of the table with the consequent negated.
            b, x = n - b, a - x + 1
        first_term = log_table_probability(table, a, b, x, n)
        term = total = 1.0
        while term > 1e-17 * total and x < min(a, b):
            term *= (a - x) * (b - x) / ((x + 1) * (n - a - b + x + 1))
            total += term
            x += 1
        tail = min(0.0, first_term + math.log(total))
        out[rule] = math.log1p(-math.exp(tail)) if below_mean else tail
