"""The depth-first search for frequent, closed and maximal itemsets. `search_state.py` describes its arrays."""

from __future__ import annotations

from wekabridge.mining.search_bitsets import intersect_items, look_ahead
from wekabridge.mining.search_rows import (
    list_holders,
    prefers_bits,
    project_to_bits,
    project_to_rows,
    put_in_order,
    tally_rows,
)
from wekabridge.mining.search_screen import OFF, Screen, can_grow, screen_items
from wekabridge.mining.search_state import (
    BITSETS_TOP,
    CANDIDATES,
    DEPTH,
    DONE,
    FILLED,
    FOUND,
    FOUND_ITEMS,
    FRAME_FIELDS,
    FREQUENT,
    ITEMS_AT,
    MAXIMAL,
    NEED_BITSETS,
    NEED_FRAMES,
    NEED_ROWS,
    NEED_TABLES,
    NEED_TREE,
    NEEDED,
    NEXT,
    PAUSED,
    PREFIX,
    ROWS_AT,
    ROWS_TOP,
    SIZE,
    STAMP,
    SUPPORT,
    TABLES_TOP,
    TOO_MANY,
    TREE_AT,
    WORDS,
    WORK,
    WRITTEN,
    Baskets,
    Branch,
    Scratch,
    Stack,
    Wanted,
)
from wekabridge.runtime.intrinsics import LANES, unsigned, unsigned32
from wekabridge.runtime.kernels import Array, helper, kernel

WORK_A_SCREENED_ITEM = 12
_ENOUGH_ROOM = -1


@kernel
def search(
    root: Baskets, wanted: Wanted, screen: Screen, stack: Stack, scratch: Scratch, state: Array, tree: Array, work: int
) -> int:
    """Expand the root's candidates from NEXT on, and pause after that much work.

    Returns why it stopped. Nothing changes before a NEED_.
    """
    is_screened = screen.direction != OFF
    state[WORK] = 0
    while state[WORK] < work:
        depth = state[DEPTH]
        frame = stack.frames[unsigned(depth * FRAME_FIELDS) :]
        chosen, length = frame[NEXT], frame[PREFIX] + 1
        if chosen >= frame[CANDIDATES]:
            if depth == 0:
                return DONE
            state[DEPTH] = depth - 1
            continue
        if length + chosen < wanted.min_size:
            frame[NEXT] += 1
            continue

        support = _extend_prefix(frame, stack, scratch, state)
        if is_screened and _ends_here(frame, wanted, screen, scratch, support):
            frame[NEXT] += 1
            continue
        # At `max_size` a copy would keep nothing. Below it there is no choice: such an item's bitset was never made.
        copy_pays = length < wanted.max_size
        repeats, before = wanted.copying and copy_pays and depth > 0 and support == frame[SUPPORT], state[FILLED]
        if _lacks(state, tree, before + 3 * (length + chosen + 1) + (before - frame[TREE_AT]) * repeats):
            return NEED_TREE
        if repeats or (wanted.kind == FREQUENT and (chosen == 0 or length == wanted.max_size)):
            # Leaves and copies need no look at the baskets.
            if length >= wanted.min_size:
                _emit(tree, state, scratch.path, length, support)
            if repeats:
                _repeat_with_item(tree, state, frame[TREE_AT], before, wanted.max_size)
            state[WORK] += 8 + state[FILLED] - before
            frame[NEXT] += 1
            continue

        below = chosen if wanted.kind == FREQUENT else frame[SIZE]
        need = _room_to_count(frame, stack, state, below, support)
        if need != _ENOUGH_ROOM:
            return need
        stamp = state[STAMP]
        state[STAMP] += support + 1
        kept, cost = _find_frequent(frame, root, wanted, stack, scratch, depth, below, stamp)
        noted = 0
        if is_screened:
            kept, noted, seen = screen_items(screen, frame, stack.tables, scratch, kept, stamp)
            cost += WORK_A_SCREENED_ITEM * seen
        branch = _sort_frequent(frame, wanted, stack, scratch, kept, support, stamp)
        if wanted.copying and min(branch.perfect, wanted.max_size - branch.length) > wanted.most_doublings:
            return TOO_MANY

        goes_deeper, words = _goes_deeper(branch, wanted), frame[WORDS]
        if goes_deeper and not words:
            words = _words_for(branch)
            need = _room_to_project(frame, stack, state, branch, words)
            if need != _ENOUGH_ROOM:
                return need
        frame[NEXT] += 1
        state[WORK] += cost
        if is_screened:
            _emit_noted(frame, stack, scratch, state, tree, noted, stamp)
        elif _is_wanted(branch, wanted):
            _emit(tree, state, scratch.path, branch.length, support)
        if goes_deeper:
            child = frame[FRAME_FIELDS:]
            _push_frame(frame, child, stack, scratch, state, branch, words, below, stamp)
            if not frame[WORDS]:
                _project(frame, child, root, wanted, stack, scratch, depth, chosen, below)
            state[DEPTH] += not _ends_in_one_set(child, wanted, stack, scratch, state, tree)
    return PAUSED


@helper
def _extend_prefix(frame: Array, stack: Stack, scratch: Scratch, state: Array) -> int:
    """Put the frame's next item on the path, and return the count of the longer prefix."""
    at = frame[ITEMS_AT] + frame[NEXT]
    scratch.path[frame[PREFIX]], state[WRITTEN] = stack.tables[at], min(state[WRITTEN], frame[PREFIX])
    support: int = stack.tables[at + frame[SIZE]]
    return support


@helper
def _ends_here(frame: Array, wanted: Wanted, screen: Screen, scratch: Scratch, support: int) -> bool:
    """A screened set was written when its parent was counted, so it is visited only for its supersets."""
    length, frequency = frame[PREFIX] + 1, screen.frequencies[scratch.path[frame[PREFIX]]]
    return frame[NEXT] == 0 or length == wanted.max_size or not can_grow(screen, support, frequency, length + 1)


@helper
def _emit_noted(
    frame: Array, stack: Stack, scratch: Scratch, state: Array, tree: Array, noted: int, stamp: int
) -> None:
    length = frame[PREFIX] + 2
    for other in scratch.noted[:noted]:
        scratch.path[length - 1] = stack.tables[frame[ITEMS_AT] + other]
        # One more than the count, since the tree has no place for a count of 0.
        _emit(tree, state, scratch.path, length, max(scratch.tally[other] - stamp, 0) + 1)


@helper
def _lacks(state: Array, array: Array, needed: int) -> bool:
    state[NEEDED] = needed
    return needed > len(array)


@helper
def _room_to_count(frame: Array, stack: Stack, state: Array, below: int, support: int) -> int:
    if _lacks(state, stack.frames, (state[DEPTH] + 2) * FRAME_FIELDS):
        return NEED_FRAMES
    if _lacks(state, stack.tables, frame[TABLES_TOP] + 3 * below + 4 + (0 if frame[WORDS] else support)):
        return NEED_TABLES
    if _lacks(state, stack.bitsets, frame[BITSETS_TOP] + (below + 3) * frame[WORDS]):
        return NEED_BITSETS
    return _ENOUGH_ROOM


@helper
def _room_to_project(frame: Array, stack: Stack, state: Array, branch: Branch, words: int) -> int:
    if _lacks(state, stack.bitsets, frame[BITSETS_TOP] + (branch.members + 3) * words):
        return NEED_BITSETS
    if _lacks(state, stack.row_lists, frame[ROWS_TOP] + (0 if words else 2 * branch.entries + 1)):
        return NEED_ROWS
    return _ENOUGH_ROOM


@helper
def _rows_holding(frame: Array, root: Baskets, stack: Stack, depth: int, item: int) -> tuple[Array, Array, Array]:
    """Of a frame of rows: where each row starts, the items, and the rows that hold one of them."""
    starts = root.row_starts if depth == 0 else stack.tables[frame[ROWS_AT] :]
    items = root.row_items if depth == 0 else stack.row_lists
    holders = root.holders if depth == 0 else stack.row_lists
    count_at = frame[ITEMS_AT] + frame[SIZE] + item
    return starts, items, holders[stack.tables[count_at + frame[SIZE]] :][: stack.tables[count_at]]


@helper
def _find_frequent(
    frame: Array, root: Baskets, wanted: Wanted, stack: Stack, scratch: Scratch,
    depth: int, below: int, stamp: int,
) -> tuple[int, int]:  # fmt: skip
    """List in `found`, ascending, the frame's items that stay frequent. Returns how many, and the work."""
    if frame[WORDS]:
        source = root.bitsets if depth == 0 else stack.bitsets
        kept = intersect_items(frame, wanted, source, depth == 0, root.reach, stack, scratch, stamp)
        return kept, below * frame[WORDS] // 4 + 8
    starts, items, rows = _rows_holding(frame, root, stack, depth, frame[NEXT])
    kept, walked = tally_rows(starts, items, rows, below, stamp, wanted.min_count, scratch.tally, scratch.found)
    kept = put_in_order(scratch.found, kept, below, scratch.tally, stamp + wanted.min_count)
    return kept, 4 * walked


@helper
def _sort_frequent(
    frame: Array, wanted: Wanted, stack: Stack, scratch: Scratch, kept: int, support: int, stamp: int
) -> Branch:
    """The closure goes on the path. The candidates and the passed-over items stay in `found`."""
    chosen, length, shut = frame[NEXT], frame[PREFIX] + 1, kept < 0
    members = candidates = entries = perfect = 0
    for place in range(kept):
        other = scratch.found[unsigned(place)]
        count = scratch.tally[unsigned32(other)] - stamp
        perfect += count == support
        if count == support and wanted.kind != FREQUENT:
            shut |= other > chosen
            scratch.path[length] = stack.tables[frame[ITEMS_AT] + other]
            length += other < chosen
        else:
            scratch.found[unsigned(members)] = other
            members, candidates, entries = members + 1, candidates + (other < chosen), entries + count
    return Branch(support, length, members, candidates, entries, perfect, shut)


@helper
def _is_wanted(branch: Branch, wanted: Wanted) -> bool:
    has_the_size = wanted.min_size <= branch.length <= wanted.max_size
    return not branch.shut and has_the_size and (wanted.kind != MAXIMAL or branch.members == 0)


@helper
def _goes_deeper(branch: Branch, wanted: Wanted) -> bool:
    can_grow = not branch.shut and branch.candidates > 0 and branch.length < wanted.max_size
    return can_grow and branch.length + branch.candidates >= wanted.min_size


@helper
def _words_for(branch: Branch) -> int:
    """The length of the next frame's bitsets, or 0 where rows will cost less."""
    if prefers_bits(branch.support, branch.members, branch.entries):
        return (branch.support + 64 * LANES - 1) // (64 * LANES) * LANES
    return 0


@helper
def _push_frame(
    frame: Array, child: Array, stack: Stack, scratch: Scratch, state: Array,
    branch: Branch, words: int, below: int, stamp: int,
) -> None:  # fmt: skip
    """The next frame with its items. Bitsets were intersected already; rows are still to be projected."""
    members, tables = branch.members, stack.tables
    at, bitsets_at, ranks, has_bitsets = frame[TABLES_TOP], frame[BITSETS_TOP], frame[ITEMS_AT], frame[WORDS] > 0
    child[SIZE], child[CANDIDATES], child[NEXT], child[WORDS] = members, branch.candidates, 0, words
    child[SUPPORT], child[PREFIX], child[TREE_AT] = branch.support, branch.length, state[FILLED]
    child[ITEMS_AT], child[ROWS_AT], child[ROWS_TOP] = at, at + 3 * members, frame[ROWS_TOP]
    child[TABLES_TOP] = at + 3 * members + (0 if words else branch.support + 1)
    child[BITSETS_TOP] = bitsets_at + (below if has_bitsets else members + 1) * words
    for member in range(members):
        other = unsigned32(scratch.found[unsigned(member)])
        home = scratch.home_of[other] if has_bitsets else bitsets_at + (member + 1) * words
        tables[unsigned(at + member)] = tables[unsigned(ranks + other)]
        tables[unsigned(at + members + member)] = scratch.tally[other] - stamp
        tables[unsigned(at + 2 * members + member)] = home
        scratch.local[other] = -1 if has_bitsets else member


@helper
def _project(
    frame: Array, child: Array, root: Baskets, wanted: Wanted, stack: Stack, scratch: Scratch,
    depth: int, chosen: int, below: int,
) -> None:  # fmt: skip
    """Give the child the rows that hold the chosen item, as bitsets or as rows of its own items."""
    starts, items, rows = _rows_holding(frame, root, stack, depth, chosen)
    members, words, at = child[SIZE], child[WORDS], frame[BITSETS_TOP]
    only_leaves = wanted.kind == FREQUENT and (members == 1 or child[PREFIX] + 1 == wanted.max_size)
    if words and not only_leaves:
        for word in range(at, at + (members + 1) * words):
            stack.bitsets[unsigned(word)] = 0
        project_to_bits(starts, items, rows, below, scratch.local, stack.bitsets, at + words, words)
    elif not only_leaves:
        tables, row_lists, rows_at = stack.tables, stack.row_lists, child[ROWS_AT]
        end = project_to_rows(starts, items, rows, below, scratch.local, tables, rows_at, row_lists, frame[ROWS_TOP])
        child[ROWS_TOP] = list_holders(tables, row_lists, child[ITEMS_AT] + members, members, rows_at, len(rows), end)
    for member in range(members):
        scratch.local[unsigned32(scratch.found[unsigned(member)])] = -1


@helper
def _ends_in_one_set(child: Array, wanted: Wanted, stack: Stack, scratch: Scratch, state: Array, tree: Array) -> bool:
    """If the prefix with all its candidates is frequent, no other set of the branch is maximal."""
    if wanted.kind != MAXIMAL or not child[WORDS]:
        return False
    count, length = look_ahead(child, stack.tables, stack.bitsets, wanted.min_count), child[PREFIX]
    if count > 0 and length + child[CANDIDATES] <= wanted.max_size:
        for member in range(child[CANDIDATES]):
            scratch.path[length + member] = stack.tables[child[ITEMS_AT] + member]
        _emit(tree, state, scratch.path, length + child[CANDIDATES], count)
    return count != 0


@helper
def _emit(tree: Array, state: Array, path: Array, length: int, count: int) -> None:
    at = state[FILLED]
    for depth in range(min(state[WRITTEN], length - 1), length):
        tree[unsigned(at)] = path[unsigned(depth)]
        tree[unsigned(at + 1)] = depth + 1
        tree[unsigned(at + 2)] = 0
        at += 3
    tree[unsigned(at - 1)] = count
    state[FILLED] = at
    state[WRITTEN] = length
    state[FOUND] += 1
    state[FOUND_ITEMS] += length


@helper
def _repeat_with_item(tree: Array, state: Array, start: int, stop: int, max_size: int) -> None:
    """An item in every basket of the prefix leaves all counts alone, so its subtree is a copy."""
    at = state[FILLED]
    items = 0
    for node in range(start, stop, 3):
        depth = tree[unsigned(node + 1)] + 1
        tree[unsigned(at)] = tree[unsigned(node)]
        tree[unsigned(at + 1)] = depth
        tree[unsigned(at + 2)] = tree[unsigned(node + 2)]
        fits = depth <= max_size
        at += 3 * fits
        items += depth * fits
    state[FOUND] += (at - state[FILLED]) // 3
    state[FOUND_ITEMS] += items
    state[FILLED] = at
