"""The first frame of the search: the frequent items, with their baskets as rows or as bitsets."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from wekabridge.arrays.ragged import Ragged, frozen
from wekabridge.mining.search_rows import prefers_bits
from wekabridge.runtime.intrinsics import LANES, bit, lowest_bit, unsigned, unsigned32
from wekabridge.runtime.kernels import Array, aligned_empty, kernel
from wekabridge.runtime.threads import map_all, spans

VECTOR_ROWS = 64 * LANES
# Sorting the baskets takes one more pass, which only long bitsets and a deep search repay.
SORTED_FROM_ROWS, SORTED_FROM_ITEMS = 8192, 24
SORTED_RANKS = 62


@dataclass(frozen=True)
class Root:
    rows: Ragged
    holders: Ragged
    bits: Array
    words: int
    reach: Array  # by rank: every basket that lacks the item lies within this many words
    counts: Array
    baskets: int


def build_root(rows: Ragged, rank_of: Array, counts: Array, kind: str) -> Root:
    size, empty = len(counts), Ragged.from_lists([])
    words = -(-len(rows) // VECTOR_ROWS) * LANES
    reach = np.full(size, words)
    if not prefers_bits(len(rows), size, int(counts.sum())):
        ranked = rows.as_sets(rank_of)
        return Root(ranked, ranked.transposed(size), frozen([], np.int64), 0, reach, counts, len(rows))
    pieces = spans(len(rows), len(rows.indices) // 2, step=VECTOR_ROWS)
    order = frozen(np.arange(len(rows)), np.int32)
    if (
        kind == "frequent"
        and len(rows) >= SORTED_FROM_ROWS
        and size >= SORTED_FROM_ITEMS
        and 4 * counts[3] > 3 * len(rows)
    ):
        # Most intersections are with the commonest items. With the few baskets that lack those first, they are short.
        masks = np.where((rank_of >= 0) & (rank_of < SORTED_RANKS), 1 << (rank_of.astype(np.int64) % SORTED_RANKS), 0)
        gaps = np.empty((len(rows), 1), np.int32)
        map_all(lambda span: _find_first_gaps(rows.indptr, rows.indices, masks, *span, gaps), pieces)
        by_gap = Ragged.from_matrix(gaps).transposed(SORTED_RANKS + 1)
        order = by_gap.indices
        reach[:SORTED_RANKS] = (-(-by_gap.indptr[1:-1] // VECTOR_ROWS) * LANES)[:size]
    bits = aligned_empty(size * words, np.int64)
    bits.reshape(size, words)[:, -LANES:] = 0
    slot_of = np.where(rank_of < 0, size, rank_of).astype(np.int32)
    map_all(
        lambda span: _fill_bitsets(
            rows.indptr, rows.indices, order, slot_of, *span, np.zeros(size + 1, np.int64), bits
        ),
        pieces,
    )
    return Root(empty, empty, frozen(bits, np.int64), words, reach, counts, len(rows))


@kernel
def _find_first_gaps(indptr: Array, indices: Array, masks: Array, first: int, last: int, gaps: Array) -> None:
    """For each basket, the rank of the commonest item that it lacks."""
    for row in range(first, last):
        held = 0
        for position in range(indptr[row], indptr[row + 1]):
            held |= masks[unsigned32(indices[unsigned(position)])]
        gaps[row, 0] = lowest_bit(~held)


@kernel
def _fill_bitsets(
    indptr: Array, indices: Array, order: Array, slot_of: Array, first: int, last: int, word_of: Array, bits: Array
) -> None:
    """One bitset for each slot of `word_of` but the last, which takes the items that are left out."""
    slots = len(word_of) - 1
    words = len(bits) // slots
    for block in range(first, last, 64):
        for line in range(block, min(block + 64, last)):
            mask, row = bit(line), order[line]
            for position in range(indptr[row], indptr[row + 1]):
                word_of[unsigned32(slot_of[unsigned32(indices[unsigned(position)])])] |= mask
        for slot in range(slots):
            bits[unsigned(slot * words + (block >> 6))] = word_of[slot]
            word_of[slot] = 0
