"""The search's steps on dense data, whose frames hold a bitset of baskets for each item."""

from __future__ import annotations

from wekabridge.mining.search_state import (
    BITSETS_TOP,
    CANDIDATES,
    CLOSED,
    FREQUENT,
    ITEMS_AT,
    NEXT,
    SIZE,
    SUPPORT,
    WORDS,
    Scratch,
    Stack,
    Wanted,
)
from wekabridge.runtime.intrinsics import (
    count_common,
    intersect,
    intersect_counting_lost,
    lies_within,
    unsigned,
)
from wekabridge.runtime.kernels import Array, helper

NARROW_WORDS, FEW_CANDIDATES = 16, 4


@helper
def _is_shut(source: Array, tables: Array, homes: int, chosen: int, size: int, words: int) -> bool:
    """Whether a passed-over item is in every basket of the chosen one. One word rules most of them out."""
    home, word = tables[homes + chosen], 0
    while source[unsigned(home + word)] == 0:
        word += 1
    probe = source[unsigned(home + word)]
    for other in range(chosen + 1, size):
        other_home = tables[unsigned(homes + other)]
        if probe & ~source[unsigned(other_home + word)] == 0 and lies_within(source, home, other_home, words):
            return True
    return False


@helper
def intersect_items(
    frame: Array, wanted: Wanted, source: Array, at_root: bool, reach: Array, stack: Stack, scratch: Scratch, stamp: int
) -> int:
    """What `tally_rows` does, for a frame of bitsets. Returns -1 when the branch yields nothing."""
    kind, min_count, tables, bitsets = wanted.kind, wanted.min_count, stack.tables, stack.bitsets
    tally, found, home_of = scratch.tally, scratch.found, scratch.home_of
    size, chosen, words, top = frame[SIZE], frame[NEXT], frame[WORDS], frame[BITSETS_TOP]
    counts, homes = frame[ITEMS_AT] + size, frame[ITEMS_AT] + 2 * size
    support, home = tables[counts + chosen], tables[homes + chosen]
    if kind != FREQUENT and _is_shut(source, tables, homes, chosen, size, words):
        return -1
    kept = 0
    growing = False
    for other in range(chosen):
        other_home = tables[unsigned(homes + other)]
        home_of[unsigned(other)] = top + other * words
        if wanted.copying and tables[unsigned(counts + other)] == frame[SUPPORT]:
            count = support
        else:
            # Later it meets only commoner items, so its bitset is needed no further than its own reach.
            width = min(words, reach[unsigned(tables[unsigned(frame[ITEMS_AT] + other)])])
            count = support - intersect_counting_lost(bitsets, top + other * words, source, home, other_home, width)
        tally[unsigned(other)], found[unsigned(kept)] = stamp + count, other
        kept += count >= min_count
        growing |= (count >= min_count) & (count < support)
    if kind == FREQUENT or (kind == CLOSED and not growing):
        return kept
    # For closed sets a passed-over item is only ever probed, and its present bitset will do for that.
    only_probed = kind == CLOSED and not at_root
    worth_sifting = words <= NARROW_WORDS and kept >= FEW_CANDIDATES
    for other in range(chosen + 1, size):
        other_home = tables[unsigned(homes + other)]
        home_of[unsigned(other)] = other_home if only_probed else top + other * words
        if only_probed and not worth_sifting:
            count = support - 1
        elif only_probed:
            count = count_common(source, home, other_home, words)
        else:
            count = intersect(bitsets, top + other * words, source, home, other_home, words)
        if not growing and count >= min_count:
            return -1
        tally[unsigned(other)], found[unsigned(kept)] = stamp + count, other
        kept += count >= min_count
    return kept


@helper
def look_ahead(frame: Array, tables: Array, bitsets: Array, min_count: int) -> int:
    """The count of a frame's prefix with all its candidates: 0 if that is infrequent, -1 if not maximal."""
    homes, spare, words = frame[ITEMS_AT] + 2 * frame[SIZE], frame[BITSETS_TOP], frame[WORDS]
    above, count = tables[homes + frame[CANDIDATES] - 1], 0
    for candidate in range(frame[CANDIDATES] - 1, -1, -1):
        count = intersect(bitsets, spare, bitsets, above, tables[homes + candidate], words)
        if count < min_count:
            return 0
        above = spare
    for other in range(frame[CANDIDATES], frame[SIZE]):
        if count_common(bitsets, spare, tables[homes + other], words) >= min_count:
            return -1
    return count
