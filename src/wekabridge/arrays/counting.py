"""Counting given itemsets in baskets. It shares no logic with the miner, so it can check the miner."""

from __future__ import annotations

from functools import cached_property, partial, reduce

import numpy as np

from wekabridge.arrays.ragged import Ragged, frozen, inverse, offsets
from wekabridge.runtime.intrinsics import LANES, bit, intersect, lowest_bit, prefetch, unsigned, unsigned32
from wekabridge.runtime.kernels import Array, aligned_empty, helper, kernel
from wekabridge.runtime.threads import map_all, spans

POOLED_SETS, MOST_POOLED_ITEMS = 16_384, 2_000
BLOCK_ROWS = 8192
BLOCK_WORDS = 1 << 21  # with very many items, blocks shrink to keep the bitsets within 16 MB
_NO_AMOUNTS = frozen([], float)


def count_sets(baskets: Ragged, width: int, sets: Ragged) -> Array:
    """How many baskets hold each row of `sets`. Item ids are below `width`."""
    return SetCounter(baskets, baskets.value_counts(width)).count(sets)


class SetCounter:
    """Sets are grouped by their rarest item, and counted on bitsets over only the baskets that hold it."""

    def __init__(self, baskets: Ragged, frequencies: Array) -> None:
        self.baskets, self.frequencies = baskets, frequencies

    @cached_property
    def holders(self) -> Ragged:
        """For each item, the baskets that hold it."""
        return self.baskets.transposed(len(self.frequencies))

    def holding(self, items: Array) -> Array:
        """The baskets that hold all of these items."""
        return reduce(partial(np.intersect1d, assume_unique=True), (self.holders[item] for item in items))

    def count(self, sets: Ragged) -> Array:
        counts, sizes = np.full(len(sets), len(self.baskets), np.int64), sets.sizes
        counts[sizes == 1] = self.frequencies[sets.indices[sets.indptr[:-1][sizes == 1]]]
        longer = np.flatnonzero(sizes > 1)
        if len(longer):
            counts[longer] = self._count_longer(sets if len(longer) == len(sets) else sets.take(longer), _NO_AMOUNTS)[0]
        return counts

    def values(self, amounts: Array, sets: Ragged) -> Array:
        """The sum of the amounts of each set's items, in the baskets that hold them all."""
        values, filled = np.zeros(len(sets)), np.flatnonzero(sets.sizes)
        if len(filled) and len(amounts):
            values[filled] = self._count_longer(sets.take(filled), frozen(amounts, float))[1]
        return values

    def _count_longer(self, sets: Ragged, amounts: Array) -> tuple[Array, Array]:
        baskets, width = self.baskets, len(self.frequencies)
        used = np.flatnonzero(sets.value_counts(width))
        by_rarity = used[np.argsort(self.frequencies[used], kind="stable")]
        sets = sets.as_sets(inverse(by_rarity, width))
        groups = Ragged.from_pairs(sets.indices[sets.indptr[:-1]], np.arange(len(sets)), len(used))
        costs = _group_costs(self.frequencies[by_rarity], groups)
        pools = Ragged(np.append(np.arange(0, len(sets), POOLED_SETS), len(sets)), groups.indices)
        pool_costs = _group_costs(np.full(len(pools), len(baskets)), pools)
        if pool_costs.sum() < costs.sum() and len(used) <= MOST_POOLED_ITEMS:
            # Common items share most of their baskets, so one pass over all baskets serves many groups.
            holders, anchors = Ragged.from_matrix(np.arange(len(baskets))[None]), np.zeros(len(pools), np.int64)
            groups, costs = pools, pool_costs
        else:
            holders, anchors = self.holders, by_rarity
        counts, longest, cost = np.zeros(len(sets), np.int64), int(sets.sizes.max()), offsets(costs)
        values = np.zeros(len(sets) if len(amounts) else 0)

        def count(span: tuple[int, int]) -> None:
            first, last = np.searchsorted(cost[:-1], span)
            words = max(LANES, min(BLOCK_ROWS // 64, BLOCK_WORDS // (len(used) + longest) // LANES * LANES))
            words = LANES if len(amounts) else words  # an amount takes 64 times the room of a bit
            cells = np.empty((len(used) + 1) * 64 * words if len(amounts) else 0)
            scratch, slots = aligned_empty((len(used) + longest + 2) * words, np.int64), np.zeros(width, np.int64)
            _count_groups(
                (baskets.indptr, baskets.indices), (holders.indptr, holders.indices), (sets.indptr, sets.indices),
                (groups.indptr, groups.indices), anchors, by_rarity, first, last, words, slots, scratch, counts,
                amounts, cells, values,
            )  # fmt: skip

        map_all(count, spans(int(cost[-1]), int(cost[-1])))
        return counts, values


def _group_costs(basket_counts: Array, groups: Ragged) -> Array:
    return np.asarray(basket_counts * np.where(groups.sizes, 8 + groups.sizes // 256, 0) + groups.sizes)


Csr = tuple[Array, Array]


@helper
def _sum_at_ones(cells: Array, bits: Array, at: int, words: int) -> float:
    total = 0.0
    for word in range(words):
        ones = bits[unsigned(at + word)]
        while ones:
            total += cells[unsigned(64 * word + lowest_bit(ones))]
            ones ^= bit(lowest_bit(ones))
    return total


@kernel
def _count_groups(
    baskets: Csr, holders: Csr, sets: Csr, groups: Csr, anchors: Array, by_rarity: Array,
    first: int, last: int, most_words: int, slots: Array, bits: Array, counts: Array,
    amounts: Array, cells: Array, values: Array,
) -> None:  # fmt: skip
    basket_ptr, basket_items = baskets
    holder_ptr, holder_rows = holders
    set_ptr, set_items = sets
    group_ptr, group_sets = groups
    for anchor in range(first, last):
        members = group_sets[group_ptr[anchor] : group_ptr[anchor + 1]]
        if len(members) == 0:
            continue
        # Slot 0 takes the bits of items that this group never asks about.
        slot_count = 1
        for member in members:
            for position in range(set_ptr[member], set_ptr[member + 1]):
                if slots[by_rarity[set_items[position]]] == 0:
                    slots[by_rarity[set_items[position]]] = slot_count
                    slot_count += 1
        rows = holder_rows[holder_ptr[anchors[anchor]] : holder_ptr[anchors[anchor] + 1]]
        for block in range(0, len(rows), most_words * 64):
            height = min(most_words * 64, len(rows) - block)
            words = (height + 64 * LANES - 1) // (64 * LANES) * LANES
            for word in range(slot_count * words):
                bits[unsigned(word)] = 0
            for line in range(height):
                if block + line + 16 < len(rows):
                    prefetch(basket_ptr, rows[block + line + 16])
                    prefetch(basket_items, basket_ptr[rows[block + line + 8]])
                row = rows[block + line]
                for position in range(basket_ptr[row], basket_ptr[row + 1]):
                    slot = slots[unsigned32(basket_items[unsigned(position)])]
                    bits[unsigned(slot * words + (line >> 6))] |= bit(line)
                    if len(amounts):
                        cells[unsigned(slot * most_words * 64 + line)] = amounts[unsigned(position)]
            # Level k holds the baskets of a set's first k+1 items; a shared start is not worked out again.
            levels = slot_count * words
            before = before_size = 0
            for member in members:
                start, size = set_ptr[member], set_ptr[member + 1] - set_ptr[member]
                shared = 0
                while shared < min(size - 1, before_size) and set_items[start + shared] == set_items[before + shared]:
                    shared += 1
                count = 0
                for level in range(shared, size):
                    own = slots[by_rarity[set_items[start + level]]] * words
                    above = levels + (level - 1) * words if level else own
                    count = intersect(bits, levels + level * words, bits, above, own, words)
                counts[member] += count
                for position in range(start, start + size if len(amounts) else start):
                    own_cells = cells[slots[by_rarity[set_items[position]]] * most_words * 64 :]
                    values[member] += _sum_at_ones(own_cells, bits, levels + (size - 1) * words, words)
                before, before_size = start, size
        for member in members:
            for position in range(set_ptr[member], set_ptr[member + 1]):
                slots[by_rarity[set_items[position]]] = 0
