"""Whether two items go together differently in two groups, beyond one of them being commoner in one.

An item can be commoner in several ways, and each leaves another measure of its associations as it was:

- the odds ratio, if there are more baskets of the kinds that hold it;
- lift, if the other group loses it at random, as when it is out of stock;
- the conviction of the rules that lead to it, if it is added at random, as when it is given away.

So all of these must differ, and in one direction. Each gets a likelihood-ratio test, given the items' counts in each
group, and the largest p-value stands.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wekabridge.runtime.kernels import Array

HALVINGS = 50
MOST_LOG_ODDS, CLEAR_SHIFT = 40.0, 3.0


@dataclass(frozen=True)
class Tables:
    """2x2 tables, as floats with a row for each of the two groups."""

    a: Array
    b: Array
    ab: Array
    n: Array

    def take(self, columns: Array) -> Tables:
        return Tables(self.a[:, columns], self.b[:, columns], self.ab[:, columns], self.n[:, columns])

    @property
    def are_testable(self) -> Array:
        return np.asarray(((self.a > 0) & (self.a < self.n) & (self.b > 0) & (self.b < self.n)).all(axis=0))

    @property
    def expected(self) -> Array:
        return np.asarray(self.a * self.b / self.n)

    def cells(self, ab: Array) -> Array:
        return np.array([ab, self.a - ab, self.b - ab, self.n - self.a - self.b + ab])


def log_p_values(tables: Tables, level: float) -> tuple[Array, Array]:
    """Two-sided, to base 10, and 0 where they are above the level; and which group has the stronger association."""
    from scipy import special

    least_z = -special.ndtri_exp(level * np.log(10) - np.log(2))
    z, open_rows = np.zeros(tables.a.shape[1]), np.flatnonzero(tables.are_testable)
    open_rows = open_rows[_most_z(tables.take(open_rows)) >= least_z]
    part = tables.take(open_rows)
    z[open_rows] = _signed_z(part, _same_odds_ratio(part))
    # Where one item is clearly the one whose share differs, the other was not the one that was added.
    shift_a, shift_b = _shift(tables.a, tables.n), _shift(tables.b, tables.n)
    for fit, applies in (
        (_same_lift, True),
        (_same_conviction, shift_a <= np.maximum(shift_b, CLEAR_SHIFT)),
        (_same_reverse_conviction, shift_b <= np.maximum(shift_a, CLEAR_SHIFT)),
    ):
        rows = np.flatnonzero((np.abs(z) >= least_z) & applies)
        part = tables.take(rows)
        own = _signed_z(part, fit(part))
        z[rows] = np.where(np.abs(own) < np.abs(z[rows]), own, z[rows]) * (own * z[rows] > 0)
    z *= np.abs(z) >= least_z
    return (np.log(2) + special.log_ndtr(-np.abs(z))) / np.log(10), z > 0


def _shift(counts: Array, n: Array) -> Array:
    """How far an item's share differs between the groups, in standard errors."""
    with np.errstate(divide="ignore", invalid="ignore"):
        share = counts.sum(axis=0) / n.sum(axis=0)
        return np.asarray(
            np.abs(counts[0] / n[0] - counts[1] / n[1]) / np.sqrt(share * (1 - share) * (1 / n).sum(axis=0))
        )


def _signed_z(tables: Tables, fitted: Array) -> Array:
    from scipy import special

    observed = tables.cells(tables.ab)
    deviance = 2 * special.rel_entr(observed, np.maximum(tables.cells(fitted), 1e-12)).sum(axis=(0, 1))
    excess = (tables.ab - fitted) * np.array([[1], [-1]])
    # Counts move in whole steps, which the normal law knows nothing of.
    continuity = np.maximum(1 - 0.5 / np.maximum(np.abs(excess).max(axis=0), 0.5), 0)
    return np.asarray(np.sign(excess.sum(axis=0)) * np.sqrt(np.maximum(deviance, 0)) * continuity)


def _most_z(tables: Tables) -> Array:
    """No common lift fits worse than the best one does, so a quick guess at it rules most pairs out."""
    lift = tables.ab.sum(axis=0) / tables.expected.sum(axis=0)
    fitted = tables.cells(lift * tables.expected)
    with np.errstate(divide="ignore", invalid="ignore"):
        observed = tables.cells(tables.ab)
        terms = np.where(observed > 0, observed * np.log(observed / fitted), 0)
        return np.where((fitted >= 0).all(axis=(0, 1)), np.sqrt(np.maximum(2 * terms.sum(axis=(0, 1)), 0)), np.inf)


def _root(falling: Callable[[Array], Array], low: Array, high: Array) -> Array:
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        is_above = falling(middle) > 0
        low, high = np.where(is_above, middle, low), np.where(is_above, high, middle)
    return np.asarray((low + high) / 2)


def _same_odds_ratio(tables: Tables) -> Array:
    a, b, n = tables.a, tables.b, tables.n

    def fitted(log_odds: Array) -> Array:
        odds = np.exp(log_odds)
        linear, constant = n - a - b + odds * (a + b), odds * a * b
        root = np.sqrt(np.maximum(linear**2 - 4 * (odds - 1) * constant, 0))
        with np.errstate(divide="ignore", invalid="ignore"):  # of the two forms, the one that cancels nothing
            return np.asarray(np.where(linear > 0, 2 * constant / (linear + root), (linear - root) / (2 * (odds - 1))))

    ends = np.full(a.shape[1], MOST_LOG_ODDS)
    return fitted(_root(lambda log_odds: (tables.ab - fitted(log_odds)).sum(axis=0), -ends, ends))


def _same_share_of(tables: Tables, scale: Array) -> Array:
    """The likeliest counts that exceed the expected ones by one multiple of `scale` in both groups."""
    expected, observed = tables.expected, tables.cells(tables.ab)
    low = ((np.maximum(tables.a + tables.b - tables.n, 0) - expected) / scale).max(axis=0)
    high = ((np.minimum(tables.a, tables.b) - expected) / scale).min(axis=0)

    def slope(share: Array) -> Array:
        ratios = observed / np.maximum(tables.cells(expected + share * scale), 1e-300)
        return np.asarray((scale * (ratios[0] - ratios[1] - ratios[2] + ratios[3])).sum(axis=0))

    with np.errstate(over="ignore", invalid="ignore"):
        return np.asarray(expected + _root(slope, low, high) * scale)


def _same_lift(tables: Tables) -> Array:
    return _same_share_of(tables, tables.expected)


def _same_conviction(tables: Tables) -> Array:
    return _same_share_of(tables, tables.a - tables.expected)


def _same_reverse_conviction(tables: Tables) -> Array:
    return _same_share_of(tables, tables.b - tables.expected)
