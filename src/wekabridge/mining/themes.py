"""Telling new findings from near repeats.

A finding's theme is its items and those tied to it: it comes without them, or they without it, at most half as
often as by chance. An itemset with two items of one theme is a repeat, and so is every superset of it.
"""

from __future__ import annotations

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.mining.itemsets import InMemory
from wekabridge.model.vocabulary import attribute_groups
from wekabridge.runtime.kernels import Array
from wekabridge.statistics.significance import Direction

MARKED_THEMES = 63


class Themes:
    def __init__(self, source: InMemory, direction: Direction) -> None:
        self.source, self.direction = source, direction
        self.members: list[Array] = []  # of each theme
        self.marks = np.zeros(len(source.vocabulary), np.int64)  # a bit for each of the first, which prune the search
        self.attribute_of = attribute_groups(source.vocabulary, with_flags=True)

    def are_new(self, sets: Ragged) -> Array:
        """Of sets that the screen let through."""
        is_new = np.ones(len(sets), bool)
        if self.direction == "negative":
            # That two labels of one attribute never meet is no finding.
            is_new &= sets.as_sets(self.attribute_of).sizes == sets.sizes
        for members in self.members[MARKED_THEMES:]:
            is_new &= sets.row_sums(self.source.vocabulary.mask(members)) < 2
        return is_new

    def pick(self, sets: Ragged, most: int) -> Array:
        """Of new sets that come best first, the rows that repeat no earlier one."""
        picked: list[int] = []
        holders, is_new = sets.transposed(len(self.marks)), np.ones(len(sets), bool)
        while is_new.any() and len(picked) < most:
            picked.append(int(is_new.argmax()))
            members = self._theme_of(sets[picked[-1]])
            is_new &= np.bincount(holders.take(members).indices, minlength=len(sets)) < 2
            if len(self.members) < MARKED_THEMES:
                self.marks[members] |= 1 << len(self.members)
            self.members.append(members)
        return np.array(picked, np.int64)

    def _theme_of(self, items: Array) -> Array:
        # Items that avoid each other may have no basket in common, so each brings its own company.
        parts = [items] if self.direction == "positive" else np.split(items, len(items))
        return np.unique(np.concatenate([items, *map(self._company_of, parts)]))

    def _company_of(self, items: Array) -> Array:
        source = self.source
        baskets = source.baskets.rows.take(source.counter.holding(items))
        own, together, n = len(baskets), baskets.value_counts(len(self.marks)), source.n
        follows = 2 * (own - together) * n <= own * (n - source.frequencies)
        leads = 2 * (source.frequencies - together) * n <= source.frequencies * (n - own)
        return np.flatnonzero(follows | leads)
