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
from wekabridge.runtime.intrinsics import LANES, bit, copy_vector, intersect, prefetch
from wekabridge.runtime.kernels import Array, helper, kernel

FREQUENT, CLOSED, MAXIMAL = range(3)
DONE, PAUSED, TOO_MANY, NEED_FRAMES, NEED_LONGS, NEED_INTS, NEED_BITS, NEED_OUT = range(8)

# Fields of a frame. From ITEMS_AT, `longs` holds ranks, then counts, then where each item's baskets start.
SIZE, CANDIDATES, NEXT, ITEMS_AT, ROWS_AT, WORDS, SUPPORT, PREFIX, OUT_AT, LONGS_TOP, INTS_TOP, BITS_TOP = (
    range(12)
)
FRAME_FIELDS = 12
# Fields of the state.
DEPTH, FILLED, WRITTEN, STAMP, FOUND, FOUND_ITEMS, NEEDED = range(7)
STATE_FIELDS = 7

WORK_BETWEEN_PAUSES = 30_000_000
LOOK_AHEAD = 8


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
def _extends_to_all(
    longs: Array, bits: Array, homes: int, candidates: int, spare: int, words: int, least: int
) -> int:
    """The count of a frame's prefix with all its candidates, left in the spare bitset; 0 if infrequent."""
    count = 0
    above = longs[homes + candidates - 1]
    for candidate in range(candidates - 1, -1, -1):
        count = intersect(bits, spare, bits, above, longs[homes + candidate], words)
        if count < least:
            return 0
        above = spare
    return count


@kernel
def search(
    root_starts: Array, root_items: Array, root_holders: Array, root_bits: Array,
    kind: int, min_count: int, min_size: int, max_size: int, most_doublings: int,
    state: Array, frames: Array, path: Array, tally: Array, found: Array, local: Array,
    longs: Array, ints: Array, bits: Array, out: Array,
) -> int:  # fmt: skip
    """Expand the root's candidates from NEXT on. Returns why it stopped; nothing changes before a NEED_."""
    copying = kind == FREQUENT and min_size == 1
    work = 0
    while work < WORK_BETWEEN_PAUSES:
        depth = state[DEPTH]
        frame = depth * FRAME_FIELDS
        chosen = frames[frame + NEXT]
        if chosen >= frames[frame + CANDIDATES]:
            if depth == 0:
                return DONE
            state[DEPTH] = depth - 1
            continue
        size, prefix, words = frames[frame + SIZE], frames[frame + PREFIX], frames[frame + WORDS]
        ranks = frames[frame + ITEMS_AT]
        counts, homes = ranks + size, ranks + 2 * size
        support = longs[counts + chosen]
        if prefix + 1 + chosen < min_size:
            frames[frame + NEXT] = chosen + 1
            continue
        path[prefix] = longs[ranks + chosen]
        state[WRITTEN] = min(state[WRITTEN], prefix)
        length = prefix + 1
        repeats = copying and depth > 0 and support == frames[frame + SUPPORT]
        before = state[FILLED]
        state[NEEDED] = (
            before + 3 * (length + chosen + 1) + (before - frames[frame + OUT_AT] if repeats else 0)
        )
        if state[NEEDED] > len(out):
            return NEED_OUT
        if repeats or (kind == FREQUENT and (chosen == 0 or length == max_size)):
            if length >= min_size:
                _emit(out, state, path, length, support)
            if repeats:
                _repeat_with_item(out, state, frames[frame + OUT_AT], before, max_size)
            work += 8 + state[FILLED] - before
            frames[frame + NEXT] = chosen + 1
            continue

        below = chosen if kind == FREQUENT else size
        longs_top, ints_top, bits_top = (
            frames[frame + LONGS_TOP],
            frames[frame + INTS_TOP],
            frames[frame + BITS_TOP],
        )
        if frame + 2 * FRAME_FIELDS > len(frames):
            return NEED_FRAMES
        state[NEEDED] = longs_top + 3 * below + 4 + (0 if words else support)
        if state[NEEDED] > len(longs):
            return NEED_LONGS

        # Find the items that are frequent beside the longer prefix: `found` gets their places, ascending.
        starts = root_starts if depth == 0 else longs[frames[frame + ROWS_AT] :]
        items = root_items if depth == 0 else ints
        home = longs[homes + chosen]
        rows = root_holders if depth == 0 else ints
        stamp = state[STAMP]
        state[STAMP] = stamp + support + 1
        kept = 0
        shut = False
        if words:
            state[NEEDED] = bits_top + (below + 2) * words
            if state[NEEDED] > len(bits):
                return NEED_BITS
            source = root_bits if depth == 0 else bits
            # Backwards, so that a passed-over item that shuts the branch is met first.
            for other in range(below - 1, -1, -1):
                if copying and longs[np.uint64(counts + other)] == frames[frame + SUPPORT]:
                    count = support
                else:
                    other_home = longs[np.uint64(homes + other)]
                    count = intersect(bits, bits_top + kept * words, source, home, other_home, words)
                if count == support and other > chosen:
                    shut = True
                    break
                tally[np.uint64(other)] = stamp + count
                found[np.uint64(below - 1 - kept)] = other
                kept += count >= min_count
            places = found[below - kept : below]
            work += below * words // 4 + 8
        else:
            rows = rows[home : home + support]
            kept, walked = _tally_rows(starts, items, rows, below, stamp, min_count, tally, found)
            work += 4 * walked
            if kept * 24 > below:
                kept = 0
                for other in range(below):
                    found[np.uint64(kept)] = other
                    kept += tally[np.uint64(other)] >= stamp + min_count
            else:
                shell_sort(found, 0, kept)
            places = found[:kept]

        # Sort them into the closure, the candidates and the passed-over items.
        members = candidates = entries = perfect = 0
        for place in range(0 if shut else kept):
            other = places[np.uint64(place)]
            count = tally[np.uint32(other)] - stamp
            if count == support:
                perfect += 1
                if kind != FREQUENT:
                    shut |= other > chosen
                    path[length] = longs[ranks + other]
                    length += other < chosen
                    continue
            places[np.uint64(members)] = other
            if words:
                local[np.uint32(other)] = kept - 1 - place
            members += 1
            candidates += other < chosen
            entries += count
        if copying and min(perfect, max_size - length) > most_doublings:
            return TOO_MANY
        deeper = not shut and candidates > 0 and length < max_size and length + candidates >= min_size

        child_words = words
        if deeper and not words:
            child_words = (support + 64 * LANES - 1) // (64 * LANES) * LANES
            if not prefers_bits(support, members, entries):
                child_words = 0
            state[NEEDED] = bits_top + (members + 3) * child_words
            if state[NEEDED] > len(bits):
                return NEED_BITS
            state[NEEDED] = ints_top + (0 if child_words else 2 * entries + 1)
            if state[NEEDED] > len(ints):
                return NEED_INTS

        frames[frame + NEXT] = chosen + 1
        if not shut and min_size <= length <= max_size and (kind != MAXIMAL or members == 0):
            _emit(out, state, path, length, support)

        child_homes = longs_top + 2 * members
        rows_at = child_homes + members + 1
        for member in range(members if deeper or words else 0):
            other = places[np.uint64(member)]
            longs[np.uint64(longs_top + member)] = longs[np.uint64(ranks + other)]
            longs[np.uint64(longs_top + members + member)] = tally[np.uint32(other)] - stamp
            slot = local[np.uint32(other)] if words else member + 1
            longs[np.uint64(child_homes + member)] = bits_top + slot * child_words
            local[np.uint32(other)] = -1 if words else member
        if not deeper:
            continue

        if words:
            bits_top += kept * words
        else:
            # A lone candidate of a frequent set is a leaf, whose baskets nobody asks for.
            needs_baskets = kind != FREQUENT or (members > 1 and length + 1 < max_size)
            if needs_baskets and child_words:
                for word in range(bits_top, bits_top + (members + 1) * child_words):
                    bits[np.uint64(word)] = 0
                _project_to_bits(starts, items, rows, below, local, bits, bits_top + child_words, child_words)
                bits_top += (members + 1) * child_words
            elif needs_baskets:
                ints_top = _project_to_rows(starts, items, rows, below, local, longs, rows_at, ints, ints_top)
                for member in range(members):
                    ints_top += longs[longs_top + members + member]
                    longs[child_homes + member] = ints_top
                for line in range(support - 1, -1, -1):
                    for position in range(
                        longs[np.uint64(rows_at + line)], longs[np.uint64(rows_at + line + 1)]
                    ):
                        cursor = np.uint64(child_homes + ints[np.uint64(position)])
                        longs[cursor] -= 1
                        ints[np.uint64(longs[cursor])] = line
            for member in range(members):
                local[np.uint32(places[np.uint64(member)])] = -1

        if kind == MAXIMAL and child_words:
            count = _extends_to_all(longs, bits, child_homes, candidates, bits_top, child_words, min_count)
            if count:
                # Every other set of this branch lies within this one.
                for member in range(candidates, members):
                    spare = bits_top + child_words
                    if (
                        intersect(bits, spare, bits, bits_top, longs[child_homes + member], child_words)
                        >= min_count
                    ):
                        shut = True
                        break
                if not shut and length + candidates <= max_size:
                    for member in range(candidates):
                        path[length + member] = longs[longs_top + member]
                    _emit(out, state, path, length + candidates, count)
                continue

        frame += FRAME_FIELDS
        frames[frame + SIZE], frames[frame + CANDIDATES], frames[frame + NEXT] = members, candidates, 0
        frames[frame + ITEMS_AT], frames[frame + ROWS_AT], frames[frame + WORDS] = (
            longs_top,
            rows_at,
            child_words,
        )
        frames[frame + SUPPORT], frames[frame + PREFIX], frames[frame + OUT_AT] = (
            support,
            length,
            state[FILLED],
        )
        frames[frame + LONGS_TOP] = rows_at + (0 if child_words else support + 1)
        frames[frame + INTS_TOP], frames[frame + BITS_TOP] = ints_top, bits_top
        state[DEPTH] = depth + 1
    return PAUSED


@kernel
def spell_tree(
    tree: Array, item_of_rank: Array, path: Array, at: int, ends: Array, items: Array, counts: Array
) -> None:
    """Write each itemset of a tree out in full, from `items[at]` on."""
    row = 0
    for node in range(0, len(tree), 3):
        depth, count = tree[np.uint64(node + 1)], tree[np.uint64(node + 2)]
        path[np.uint32(depth - 1)] = item_of_rank[np.uint32(tree[np.uint64(node)])]
        if count:
            if at + depth + 16 <= len(items):
                # Whole vectors are quicker than exact lengths; the next row overwrites the excess.
                copy_vector(items, at, path, 0)
                for done in range(16, depth, 16):
                    copy_vector(items, at + done, path, done)
            else:
                for done in range(depth):
                    items[at + done] = path[done]
            at += depth
            ends[np.uint64(row)] = at
            counts[np.uint64(row)] = count
            row += 1


@kernel
def fill_bitsets(
    indptr: Array, indices: Array, slot_of: Array, first: int, last: int, word_of: Array, bits: Array
) -> None:
    """Bitsets over all baskets, `len(word_of) - 1` of them. Items with the last slot are left out."""
    slots = len(word_of) - 1
    words = len(bits) // slots
    for block in range(first, last, 64):
        for row in range(block, min(block + 64, last)):
            mask = bit(row)
            for position in range(indptr[row], indptr[row + 1]):
                word_of[np.uint32(slot_of[np.uint32(indices[np.uint64(position)])])] |= mask
        for slot in range(slots):
            bits[np.uint64(slot * words + (block >> 6))] = word_of[slot]
            word_of[slot] = 0
