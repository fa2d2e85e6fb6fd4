"""The depth-first search for frequent, closed and maximal itemsets.

Items are ranked, commonest first, and a set grows only by items ranked before its latest one. Each level of
the stack is a *frame*: the items that are frequent beside the current prefix, with their baskets held as
rows (sparse data) or as bitsets (dense data). For closed and maximal sets a frame also lists, after its
candidates, the frequent items that the search has passed over; one of those in every basket of a prefix
proves the whole branch not closed.

The output is a prefix tree in pre-order, as triples (item, depth, count). A count of 0 marks a node that
only leads to others. All state is in arrays, so the kernel can return at any step and be called again.
"""

from __future__ import annotations

import numpy as np

from wekabridge.model.ragged import shell_sort
from wekabridge.runtime.intrinsics import (
    LANES,
    bit,
    count_common,
    intersect,
    intersect_counting_lost,
    lies_within,
    prefetch,
)
from wekabridge.runtime.kernels import Array, helper, kernel

FREQUENT, CLOSED, MAXIMAL = range(3)
DONE, PAUSED, TOO_MANY, NEED_FRAMES, NEED_LONGS, NEED_INTS, NEED_BITS, NEED_OUT = range(8)

# Fields of a frame. From ITEMS_AT, `longs` holds ranks, then counts, then where each item's baskets start.
SIZE, CANDIDATES, NEXT, ITEMS_AT, ROWS_AT, WORDS, SUPPORT, PREFIX, OUT_AT, LONGS_TOP, INTS_TOP, BITS_TOP = range(12)
FRAME_FIELDS = 12
# Fields of the state.
DEPTH, FILLED, WRITTEN, STAMP, FOUND, FOUND_ITEMS, NEEDED = range(7)
STATE_FIELDS = 7

WORK_BETWEEN_PAUSES = 30_000_000
LOOK_AHEAD = 8
NARROW_WORDS, FEW_CANDIDATES = 16, 4


@helper
def prefers_bits(rows: int, size: int, entries: int) -> bool:
    """Whether intersecting all pairs of bitsets should cost less than walking the rows."""
    return size * size * (rows / 96.0 + 10.0) < 24.0 * entries * (entries / rows + 2.0)


@helper
def _emit(out: Array, state: Array, path: Array, length: int, count: int) -> None:
    at = state[FILLED]
    for depth in range(min(state[WRITTEN], length - 1), length):
        out[np.uint64(at)] = path[np.uint64(depth)]
        out[np.uint64(at + 1)] = depth + 1
        out[np.uint64(at + 2)] = 0
        at += 3
    out[np.uint64(at - 1)] = count
    state[FILLED] = at
    state[WRITTEN] = length
    state[FOUND] += 1
    state[FOUND_ITEMS] += length


@helper
def _repeat_with_item(out: Array, state: Array, start: int, stop: int, max_size: int) -> None:
    """An item in every basket of the prefix leaves all counts alone, so its subtree is a copy."""
    at = state[FILLED]
    items = 0
    for node in range(start, stop, 3):
        depth = out[np.uint64(node + 1)] + 1
        out[np.uint64(at)] = out[np.uint64(node)]
        out[np.uint64(at + 1)] = depth
        out[np.uint64(at + 2)] = out[np.uint64(node + 2)]
        fits = depth <= max_size
        at += 3 * fits
        items += depth * fits
    state[FOUND] += (at - state[FILLED]) // 3
    state[FOUND_ITEMS] += items
    state[FILLED] = at


@helper
def _tally_rows(
    starts: Array,
    items: Array,
    rows: Array,
    below: int,
    stamp: int,
    min_count: int,
    tally: Array,
    found: Array,
) -> tuple[int, int]:
    """Count the items under `below` in some rows. Counts sit on top of `stamp`, so nothing needs clearing."""
    count = work = 0
    for line in range(len(rows)):
        if line + 2 * LOOK_AHEAD < len(rows):
            prefetch(starts, rows[np.uint64(line + 2 * LOOK_AHEAD)])
            prefetch(items, starts[np.uint32(rows[np.uint64(line + LOOK_AHEAD)])])
        row = rows[np.uint64(line)]
        start, stop = starts[np.uint32(row)], starts[np.uint32(row + 1)]
        work += stop - start
        for position in range(start, stop):
            item = items[np.uint64(position)]
            if item >= below:
                break
            seen = max(tally[np.uint32(item)], stamp) + 1
            tally[np.uint32(item)] = seen
            if seen == stamp + min_count:
                found[np.uint64(count)] = item
                count += 1
    return count, work


@helper
def _project_to_bits(
    starts: Array, items: Array, rows: Array, below: int, local: Array, bits: Array, at: int, words: int
) -> None:
    """Items that were left out have the local id -1, and land in the spare bitset just before `at`."""
    for line in range(len(rows)):
        if line + LOOK_AHEAD < len(rows):
            prefetch(items, starts[np.uint32(rows[np.uint64(line + LOOK_AHEAD)])])
        row = rows[np.uint64(line)]
        word, mask = at + (line >> 6), bit(line)
        for position in range(starts[np.uint32(row)], starts[np.uint32(row + 1)]):
            item = items[np.uint64(position)]
            if item >= below:
                break
            bits[np.uint64(word + local[np.uint32(item)] * words)] |= mask


@helper
def _project_to_rows(
    starts: Array,
    items: Array,
    rows: Array,
    below: int,
    local: Array,
    longs: Array,
    rows_at: int,
    ints: Array,
    at: int,
) -> int:
    for line in range(len(rows)):
        if line + LOOK_AHEAD < len(rows):
            prefetch(items, starts[np.uint32(rows[np.uint64(line + LOOK_AHEAD)])])
        row = rows[np.uint64(line)]
        longs[np.uint64(rows_at + line)] = at
        for position in range(starts[np.uint32(row)], starts[np.uint32(row + 1)]):
            item = items[np.uint64(position)]
            if item >= below:
                break
            renamed = local[np.uint32(item)]
            ints[np.uint64(at)] = renamed
            at += renamed >= 0
    longs[rows_at + len(rows)] = at
    return at


@helper
def _list_holders(longs: Array, ints: Array, counts: int, size: int, rows_at: int, rows: int, at: int) -> int:
    """For each item of a frame of rows, list the rows that hold it, from `ints[at]` on."""
    homes = counts + size
    for item in range(size):
        at += longs[counts + item]
        longs[homes + item] = at
    for line in range(rows - 1, -1, -1):
        for position in range(longs[np.uint64(rows_at + line)], longs[np.uint64(rows_at + line + 1)]):
            cursor = np.uint64(homes + ints[np.uint64(position)])
            longs[cursor] -= 1
            ints[np.uint64(longs[cursor])] = line
    return at


@helper
def _put_in_order(found: Array, kept: int, below: int, tally: Array, least: int) -> None:
    if kept * 24 > below:
        kept = 0
        for other in range(below):
            found[np.uint64(kept)] = other
            kept += tally[np.uint64(other)] >= least
    else:
        shell_sort(found, 0, kept)


@helper
def _is_shut(source: Array, longs: Array, homes: int, chosen: int, size: int, words: int) -> bool:
    """Whether a passed-over item is in every basket of the chosen one. One word rules most of them out."""
    home, word = longs[homes + chosen], 0
    while source[np.uint64(home + word)] == 0:
        word += 1
    probe = source[np.uint64(home + word)]
    for other in range(chosen + 1, size):
        other_home = longs[np.uint64(homes + other)]
        if probe & ~source[np.uint64(other_home + word)] == 0 and lies_within(source, home, other_home, words):
            return True
    return False


@helper
def _intersect_items(
    frame: Array, kind: int, copying: bool, min_count: int, source: Array, at_root: bool, reach: Array,
    longs: Array, bits: Array, stamp: int, tally: Array, found: Array, home_of: Array,
) -> int:  # fmt: skip
    """What `_tally_rows` does, for a frame of bitsets. Returns -1 when the branch yields nothing."""
    size, chosen, words, top = frame[SIZE], frame[NEXT], frame[WORDS], frame[BITS_TOP]
    counts, homes = frame[ITEMS_AT] + size, frame[ITEMS_AT] + 2 * size
    support, home = longs[counts + chosen], longs[homes + chosen]
    if kind != FREQUENT and _is_shut(source, longs, homes, chosen, size, words):
        return -1
    kept = 0
    growing = False
    for other in range(chosen):
        other_home = longs[np.uint64(homes + other)]
        home_of[np.uint64(other)] = top + other * words
        if copying and longs[np.uint64(counts + other)] == frame[SUPPORT]:
            count = support
        else:
            # Later it meets only commoner items, so its bitset is needed no further than its own reach.
            width = min(words, reach[np.uint64(longs[np.uint64(frame[ITEMS_AT] + other)])])
            count = support - intersect_counting_lost(bits, top + other * words, source, home, other_home, width)
        tally[np.uint64(other)], found[np.uint64(kept)] = stamp + count, other
        kept += count >= min_count
        growing |= (count >= min_count) & (count < support)
    if kind == FREQUENT or (kind == CLOSED and not growing):
        return kept
    # For closed sets a passed-over item is only ever probed, and its present bitset will do for that.
    only_probed = kind == CLOSED and not at_root
    worth_sifting = words <= NARROW_WORDS and kept >= FEW_CANDIDATES
    for other in range(chosen + 1, size):
        other_home = longs[np.uint64(homes + other)]
        home_of[np.uint64(other)] = other_home if only_probed else top + other * words
        if only_probed and not worth_sifting:
            count = support - 1
        elif only_probed:
            count = count_common(source, home, other_home, words)
        else:
            count = intersect(bits, top + other * words, source, home, other_home, words)
        if not growing and count >= min_count:
            return -1
        tally[np.uint64(other)], found[np.uint64(kept)] = stamp + count, other
        kept += count >= min_count
    return kept


@helper
def _look_ahead(frame: Array, longs: Array, bits: Array, min_count: int) -> int:
    """The count of a frame's prefix with all its candidates: 0 if that is infrequent, -1 if not maximal."""
    homes, spare, words = frame[ITEMS_AT] + 2 * frame[SIZE], frame[BITS_TOP], frame[WORDS]
    above, count = longs[homes + frame[CANDIDATES] - 1], 0
    for candidate in range(frame[CANDIDATES] - 1, -1, -1):
        count = intersect(bits, spare, bits, above, longs[homes + candidate], words)
        if count < min_count:
            return 0
        above = spare
    for other in range(frame[CANDIDATES], frame[SIZE]):
        if count_common(bits, spare, longs[homes + other], words) >= min_count:
            return -1
    return count


@helper
def _lacks(state: Array, array: Array, needed: int) -> bool:
    state[NEEDED] = needed
    return needed > len(array)


@kernel
def search(
    root_starts: Array, root_items: Array, root_holders: Array, root_bits: Array, reach: Array,
    kind: int, min_count: int, min_size: int, max_size: int, most_doublings: int,
    state: Array, frames: Array, path: Array, tally: Array, found: Array, local: Array, home_of: Array,
    longs: Array, ints: Array, bits: Array, out: Array,
) -> int:  # fmt: skip
    """Expand the root's candidates from NEXT on. Returns why it stopped; nothing changes before a NEED_."""
    copying = kind == FREQUENT and min_size == 1
    work = 0
    while work < WORK_BETWEEN_PAUSES:
        depth = state[DEPTH]
        frame = frames[np.uint64(depth * FRAME_FIELDS) :]
        chosen, size, words, length = frame[NEXT], frame[SIZE], frame[WORDS], frame[PREFIX] + 1
        if chosen >= frame[CANDIDATES]:
            if depth == 0:
                return DONE
            state[DEPTH] = depth - 1
            continue
        if length + chosen < min_size:
            frame[NEXT] += 1
            continue

        # Extend the prefix by the chosen item. Leaves and copies need no look at the baskets.
        ranks = frame[ITEMS_AT]
        support = longs[ranks + size + chosen]
        path[length - 1], state[WRITTEN] = longs[ranks + chosen], min(state[WRITTEN], length - 1)
        repeats, before = copying and depth > 0 and support == frame[SUPPORT], state[FILLED]
        if _lacks(state, out, before + 3 * (length + chosen + 1) + (before - frame[OUT_AT]) * repeats):
            return NEED_OUT
        if repeats or (kind == FREQUENT and (chosen == 0 or length == max_size)):
            if length >= min_size:
                _emit(out, state, path, length, support)
            if repeats:
                _repeat_with_item(out, state, frame[OUT_AT], before, max_size)
            work += 8 + state[FILLED] - before
            frame[NEXT] += 1
            continue
        below = chosen if kind == FREQUENT else size
        if _lacks(state, frames, (depth + 2) * FRAME_FIELDS):
            return NEED_FRAMES
        if _lacks(state, longs, frame[LONGS_TOP] + 3 * below + 4 + (0 if words else support)):
            return NEED_LONGS
        if _lacks(state, bits, frame[BITS_TOP] + (below + 3) * words):
            return NEED_BITS

        # List in `found`, ascending, the frame's items that are frequent beside the longer prefix.
        starts = root_starts if depth == 0 else longs[frame[ROWS_AT] :]
        items = root_items if depth == 0 else ints
        rows = root_holders if depth == 0 else ints
        stamp = state[STAMP]
        state[STAMP] += support + 1
        if words:
            source = root_bits if depth == 0 else bits
            kept = _intersect_items(
                frame, kind, copying, min_count, source, depth == 0, reach, longs, bits, stamp, tally, found, home_of
            )
            work += below * words // 4 + 8
        else:
            rows = rows[longs[ranks + 2 * size + chosen] :][:support]
            kept, walked = _tally_rows(starts, items, rows, below, stamp, min_count, tally, found)
            _put_in_order(found, kept, below, tally, stamp + min_count)
            work += 4 * walked

        # Sort them into the closure, the candidates and the passed-over items.
        members = candidates = entries = perfect = 0
        shut = kept < 0
        for place in range(kept):
            other = found[np.uint64(place)]
            count = tally[np.uint32(other)] - stamp
            perfect += count == support
            if count == support and kind != FREQUENT:
                shut |= other > chosen
                path[length] = longs[ranks + other]
                length += other < chosen
            else:
                found[np.uint64(members)] = other
                members, candidates, entries = members + 1, candidates + (other < chosen), entries + count
        if copying and min(perfect, max_size - length) > most_doublings:
            return TOO_MANY
        deeper = not shut and candidates > 0 and length < max_size and length + candidates >= min_size
        child_words = words
        if deeper and not words:
            if prefers_bits(support, members, entries):
                child_words = (support + 64 * LANES - 1) // (64 * LANES) * LANES
            if _lacks(state, bits, frame[BITS_TOP] + (members + 3) * child_words):
                return NEED_BITS
            if _lacks(state, ints, frame[INTS_TOP] + (0 if child_words else 2 * entries + 1)):
                return NEED_INTS
        frame[NEXT] += 1
        if not shut and min_size <= length <= max_size and (kind != MAXIMAL or members == 0):
            _emit(out, state, path, length, support)
        if not deeper:
            continue

        # Build the next frame.
        child, at, bits_at = frame[FRAME_FIELDS:], frame[LONGS_TOP], frame[BITS_TOP]
        child[SIZE], child[CANDIDATES], child[NEXT], child[WORDS] = members, candidates, 0, child_words
        child[SUPPORT], child[PREFIX], child[OUT_AT] = support, length, state[FILLED]
        child[ITEMS_AT], child[ROWS_AT] = at, at + 3 * members
        child[LONGS_TOP] = child[ROWS_AT] + (0 if child_words else support + 1)
        child[INTS_TOP], child[BITS_TOP] = (
            frame[INTS_TOP],
            bits_at + (below if words else members + 1) * child_words,
        )
        for member in range(members):
            other = np.uint32(found[np.uint64(member)])
            longs[np.uint64(at + member)] = longs[np.uint64(ranks + other)]
            longs[np.uint64(at + members + member)] = tally[other] - stamp
            projected = bits_at + (member + 1) * child_words
            longs[np.uint64(at + 2 * members + member)] = home_of[other] if words else projected
            local[other] = -1 if words else member
        if not words:
            only_leaves = kind == FREQUENT and (members == 1 or length + 1 == max_size)
            if child_words and not only_leaves:
                for word in range(bits_at, bits_at + (members + 1) * child_words):
                    bits[np.uint64(word)] = 0
                _project_to_bits(starts, items, rows, below, local, bits, bits_at + child_words, child_words)
            elif not only_leaves:
                end = _project_to_rows(starts, items, rows, below, local, longs, child[ROWS_AT], ints, frame[INTS_TOP])
                child[INTS_TOP] = _list_holders(longs, ints, at + members, members, child[ROWS_AT], support, end)
            for member in range(members):
                local[np.uint32(found[np.uint64(member)])] = -1

        # If the prefix with all its candidates is frequent, every other set of the branch lies within that.
        count = _look_ahead(child, longs, bits, min_count) if kind == MAXIMAL and child_words else 0
        if count > 0 and length + candidates <= max_size:
            for member in range(candidates):
                path[length + member] = longs[at + member]
            _emit(out, state, path, length + candidates, count)
        state[DEPTH] += count == 0
    return PAUSED
