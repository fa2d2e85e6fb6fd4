"""P-values of rules, and their correction for multiple testing."""

from __future__ import annotations

import math

import numpy as np

from wekabridge import measures
from wekabridge.errors import require_choice
from wekabridge.runtime.kernels import Array, kernel
from wekabridge.runtime.threads import map_all, spans

TESTS = ("fisher", "chi_squared")
CORRECTIONS = ("search", "bonferroni", "holm", "bh", "none")


def p_values(test: str, a: Array, b: Array, ab: Array, n: int) -> Array:
    from scipy import special

    require_choice("test", test, TESTS)
    if test == "chi_squared":
        return np.asarray(special.erfc(np.sqrt(measures.chi_squared(a, b, ab, n) / 2)))
    # scipy.stats.hypergeom gives the same values, a hundred times more slowly.
    log_factorials = special.gammaln(np.arange(1.0, n + 2))
    a, b, ab = (counts.astype(np.int64) for counts in (a, b, ab))
    values = np.empty(len(ab))
    map_all(lambda span: _upper_tails(a, b, ab, log_factorials, *span, values), spans(len(ab), 10 * len(ab)))
    return values


def corrected(raw: Array, correction: str, sizes: Array, item_count: int) -> Array:
    require_choice("correction", correction, CORRECTIONS)
    if correction == "none" or not len(raw):
        return raw
    if correction == "bh":
        from scipy.stats import false_discovery_control

        return np.asarray(false_discovery_control(raw))
    if correction == "holm":
        order = np.argsort(raw, kind="stable")
        adjusted = np.empty(len(raw))
        adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    elif correction == "bonferroni":
        adjusted = raw * len(raw)
    else:
        log_factors = np.array([_log_search_factor(item_count, size) for size in range(sizes.max() + 1)])
        with np.errstate(divide="ignore", over="ignore"):
            adjusted = np.exp(np.log(raw) + log_factors[sizes])
    return np.minimum(adjusted, 1.0)


def _log_search_factor(item_count: int, size: int) -> float:
    """Rules of `size` items share 1 / (size * (size - 1)) of the level; over all sizes that adds up to 1.

    Both directions of a rule have one p-value, so they count as one test.
    """
    if size < 2:
        return 0.0
    return math.log(math.comb(max(item_count, size), size) * (2 ** (size - 1) - 1) * size * (size - 1))


@kernel
def _upper_tails(
    premises: Array,
    consequents: Array,
    counts: Array,
    log_factorials: Array,
    first: int,
    last: int,
    out: Array,
) -> None:
    """P(X >= count) of the hypergeometric law, summed away from the mean so that the terms shrink."""
    n = len(log_factorials) - 1
    for rule in range(first, last):
        a, b, x = premises[rule], consequents[rule], counts[rule]
        if x <= max(0, a + b - n):
            out[rule] = 1.0
            continue
        below_mean = x * n < a * b
        if below_mean:
            # X < x is the upper tail of the table with the consequent negated.
            b, x = n - b, a - x + 1
        margins = log_factorials[a] + log_factorials[n - a] + log_factorials[b] + log_factorials[n - b]
        cells = log_factorials[x] + log_factorials[a - x] + log_factorials[b - x] + log_factorials[n - a - b + x]
        term = total = 1.0
        while term > 1e-17 * total and x < min(a, b):
            term *= (a - x) * (b - x) / ((x + 1) * (n - a - b + x + 1))
            total += term
            x += 1
        tail = min(1.0, math.exp(margins - cells - log_factorials[n]) * total)
        out[rule] = 1.0 - tail if below_mean else tail
