"""Which associations, and which items, differ between groups of baskets."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekabridge import measures
from wekabridge.arrays.counting import SetCounter
from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.set_index import counted_once
from wekabridge.arrays.subsets import without_each_item
from wekabridge.model.python_sets import frozensets
from wekabridge.model.transactions import Transactions
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import map_all, progress
from wekabridge.statistics import differences, significance
from wekabridge.statistics.differences import Tables
from wekabridge.statistics.intervals import lift_interval, share_interval

SETS_AT_ONCE = 100_000
LEAST_ITEM_COUNT = 5  # in each group; with fewer, no difference could show
Columns = dict[str, Array]


@dataclass(frozen=True)
class Contrast:
    """Some of the baskets against all the others."""

    names: tuple[Hashable, Hashable]
    everything: SetCounter
    rows: Array

    @cached_property
    def own(self) -> SetCounter:
        baskets = self.everything.baskets.take(self.rows)
        return SetCounter(baskets, baskets.value_counts(len(self.everything.frequencies)))

    @property
    def sizes(self) -> Array:
        return np.array([[len(self.rows)], [len(self.everything.baskets) - len(self.rows)]])

    @property
    def frequencies(self) -> Array:
        return np.array([self.own.frequencies, self.everything.frequencies - self.own.frequencies])

    def count(self, sets: Ragged, totals: Array | None = None) -> Array:
        """A row for each side."""
        if sets.sizes.max(initial=0) <= 1:
            own, totals = self.own.count(sets), self.everything.count(sets)
        elif totals is None:
            own, totals = (counted_once(sets, counter.count) for counter in (self.own, self.everything))
        else:
            own = self.own.count(sets)
        return np.array([own, totals - own], float)

    def named(self, height: int) -> Columns:
        return {
            f"group_{side}": np.fromiter([name] * height, object, height)
            for side, name in zip("ab", self.names, strict=True)
        }


def differing_rules(
    baskets: Transactions, contrasts: Sequence[Contrast], sets: Ragged, counts: Array, alpha: float
) -> Iterator[Columns]:
    """Of the candidate itemsets, which were picked without a look at the groups."""
    longest = int(sets.sizes.max(initial=2))
    by_size = [np.flatnonzero(sets.sizes == size) for size in range(2, longest + 1)]
    matrices = [sets.take(rows).indices.reshape(-1, size) for size, rows in enumerate(by_size, 2)]
    with progress(len(contrasts), "comparing") as advance:
        for contrast in contrasts:
            for rows, matrix in zip(by_size, matrices, strict=True):
                yield from _tested(baskets, contrast, matrix, counts[rows], alpha, len(by_size) * len(contrasts))
            advance(1)


def _tested(
    baskets: Transactions, contrast: Contrast, matrix: Array, totals: Array, alpha: float, families: int
) -> list[Columns]:
    """Itemsets of one size. The level is shared equally among the `families` of tests, and within each."""
    is_testable, size = contrast.frequencies.min(axis=0) >= LEAST_ITEM_COUNT, matrix.shape[1]
    testable = np.flatnonzero(is_testable[matrix].all(axis=1))
    tests = max(len(testable), 1) * (size if size > 2 else 1) * families
    parts = np.array_split(testable, len(testable) // SETS_AT_ONCE + 1)
    return map_all(lambda part: _differing(baskets, contrast, matrix[part], totals[part], alpha, tests), parts)


def _differing(
    baskets: Transactions, contrast: Contrast, matrix: Array, totals: Array, alpha: float, tests: int
) -> Columns:
    """Each itemset as its rule with one item on the right that differs most surely, if any does."""
    level, size = significance.log_level(alpha / tests), matrix.shape[1]
    ab = contrast.count(Ragged.from_matrix(matrix), totals)
    rights = list(reversed(range(size))) if size > 2 else [1]
    log_p = np.array([_log_p_values(contrast, np.delete(matrix, at, 1), matrix[:, at], ab, level) for at in rights])
    rows = np.flatnonzero(log_p.min(axis=0) <= level)
    places = np.array(rights)[log_p[:, rows].argmin(axis=0)]
    if size == 2:  # both directions have one p-value, so the one whose confidence differs more is shown
        confidences = ab[:, rows, None] / contrast.frequencies[:, matrix[rows]]
        places = np.abs(confidences[0] - confidences[1]).argmin(axis=1)
    is_right = np.arange(size) == places[:, None]
    left = Ragged.from_matrix(matrix[rows][~is_right].reshape(-1, size - 1))
    right = Ragged.from_matrix(matrix[rows][is_right].reshape(-1, 1))
    columns = contrast.named(len(rows))
    columns |= {
        "antecedents": frozensets(left, baskets.vocabulary),
        "consequents": frozensets(right, baskets.vocabulary),
    }
    for side, a, b, both, (n,) in zip(
        "ab", contrast.count(left), contrast.count(right), ab[:, rows], contrast.sizes, strict=True
    ):
        columns |= {f"antecedent_count_{side}": a.astype(np.int64), f"consequent_count_{side}": b.astype(np.int64)}
        columns |= {f"count_{side}": both.astype(np.int64), f"baskets_{side}": np.full(len(rows), n)}
        for name, ends in (("confidence", share_interval(both, a)), ("lift", lift_interval(a, b, both, n))):
            columns[f"{name}_{side}"] = measures.evaluate(name, a, b, both, n)
            columns[f"{name}_{side}_low"], columns[f"{name}_{side}_high"] = ends
    return columns | _p_columns(log_p.min(axis=0)[rows], tests)


def _log_p_values(contrast: Contrast, left: Array, right: Array, ab: Array, level: float) -> Array:
    """Each item on the left must make the difference too, among the baskets that hold the rest of that side."""
    a = contrast.count(Ragged.from_matrix(left))
    whole = Tables(
        a, contrast.frequencies[:, right].astype(float), ab, np.broadcast_to(contrast.sizes.astype(float), a.shape)
    )
    log_p, is_stronger = differences.log_p_values(whole, level)
    rows, width = np.flatnonzero(log_p <= level), left.shape[1]
    if width == 1 or not len(rows):
        return log_p
    rests, owners = without_each_item(Ragged.from_matrix(left[rows])), np.repeat(rows, width)
    with_right = contrast.count(rests.beside(Ragged.from_matrix(right[owners, None])).as_sets())
    own, own_direction = differences.log_p_values(
        Tables(a[:, owners], with_right, ab[:, owners], contrast.count(rests)), level
    )
    np.maximum.at(log_p, owners, own * (own_direction == is_stronger[owners]))
    return log_p


def differing_items(baskets: Transactions, contrasts: Sequence[Contrast], alpha: float) -> Iterator[Columns]:
    """By Fisher's test, two-sided."""
    tests = max(int(np.count_nonzero(baskets.frequencies)), 1) * len(contrasts)
    for contrast in contrasts:
        table = contrast.sizes[0], baskets.frequencies, contrast.frequencies[0], len(baskets)
        tails = [significance.log_p_values("fisher", direction, *table) for direction in ("positive", "negative")]
        log_p = np.minimum(np.minimum(*tails) + math.log10(2), 0)
        items = np.flatnonzero(log_p <= significance.log_level(alpha / tests))
        columns = contrast.named(len(items)) | {"item": baskets.vocabulary.array[items]}
        for side, counts, (n,) in zip("ab", contrast.frequencies[:, items], contrast.sizes, strict=True):
            columns |= {f"count_{side}": counts, f"support_{side}": counts / n}
            columns[f"support_{side}_low"], columns[f"support_{side}_high"] = share_interval(counts, n)
        yield columns | _p_columns(log_p[items], tests)


def _p_columns(log_p: Array, tests: int) -> Columns:
    adjusted = np.minimum(log_p + math.log10(tests), 0)
    return {"p_value": 10**log_p, "adjusted_p_value": 10**adjusted, "log10_adjusted_p_value": adjusted}
