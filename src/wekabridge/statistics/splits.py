"""Judging itemsets by their weakest split into two parts."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.arrays.set_index import counted_once
from wekabridge.arrays.subsets import all_subsets, places_within, without_each_item
from wekabridge.runtime.kernels import Array
from wekabridge.statistics.bounds import signed
from wekabridge.statistics.significance import Direction, log_level, log_p_values

Strength = Literal["mutual_information", "lift", "leverage"]
Count = Callable[[Ragged], Array]


def log_levels(alpha: float, item_count: int, most_size: int) -> Array:
    """By size, to base 10: alpha / (2^(size-1) C(items, size)), and never more than for a smaller size."""
    sizes = range(most_size + 1)
    tests = [math.comb(max(item_count, size), size) * 2 ** (size - 1) if size > 1 else 1 for size in sizes]
    return np.minimum.accumulate(log_level(alpha) - np.array(list(map(math.log10, tests))))


def neutral(name: str) -> int:
    """The value of independent parts."""
    return 1 if name == "lift" else 0


@dataclass(frozen=True)
class Splits:
    """The 2x2 tables of some splits of each itemset, whose own start at `starts`."""

    starts: Array
    a: Array
    b: Array
    ab: Array
    n: int
    direction: Direction

    def strengths(self, name: str) -> Array:
        """For each itemset, how far its weakest split is from independence, in the direction that is sought."""
        excess = signed(name, self.a, self.b, self.ab, self.n) - neutral(name)
        return self._least(excess if self.direction == "positive" else -excess)

    def values(self, name: str) -> Array:
        """The measure itself at the weakest split."""
        is_reversed = self.direction == "negative" and name != "mutual_information"
        return np.asarray(neutral(name) + self.strengths(name) * (-1 if is_reversed else 1))

    def log_p_values(self) -> Array:
        return -self._least(-log_p_values("fisher", self.direction, self.a, self.b, self.ab, self.n))

    def take(self, rows: Array) -> Splits:
        chosen = Ragged(self.starts, np.arange(len(self.a))).take(rows)
        a, b, ab = (counts[chosen.indices] for counts in (self.a, self.b, self.ab))
        return Splits(chosen.indptr, a, b, ab, self.n, self.direction)

    def _least(self, values: Array) -> Array:
        return np.minimum.reduceat(values, self.starts[:-1]) if len(values) else values


def one_item_splits(
    sets: Ragged, counts: Array, count: Count, frequencies: Array, n: int, direction: Direction
) -> Splits:
    """For each item in turn, the rest against it."""
    rests = counted_once(without_each_item(sets), count)
    return Splits(sets.indptr, rests, frequencies[sets.indices], np.repeat(counts, sets.sizes), n, direction)


def every_split(sets: Ragged, counts: Array, count: Count, n: int, direction: Direction) -> tuple[Splits, Array]:
    """And which sets are redundant: a proper subset has an item whose removal leaves its count unchanged."""
    subsets, firsts = all_subsets(sets)
    masks, owners = places_within(firsts), np.repeat(np.arange(len(sets)), np.diff(firsts))
    whole = np.diff(firsts)[owners] - 1
    subset_counts, proper = counts[owners], np.flatnonzero(masks < whole)
    subset_counts[proper] = counted_once(subsets.take(proper), count)

    # If any proper subset has such an item, one of the longest has.
    is_redundant, longest = np.zeros(len(sets), bool), np.flatnonzero(np.bitwise_count(whole - masks) == 1)
    for place in range(int(sets.sizes.max(initial=0))):
        rows = longest[masks[longest] >> place & 1 == 1]
        is_redundant[owners[rows[subset_counts[rows] == subset_counts[rows - (1 << place)]]]] = True

    halves = np.flatnonzero((masks > 0) & (2 * masks < whole))
    others = halves + whole[halves] - 2 * masks[halves]
    starts = offsets(np.diff(firsts) // 2 - 1)
    splits = Splits(starts, subset_counts[halves], subset_counts[others], counts[owners[halves]], n, direction)
    return splits, is_redundant
