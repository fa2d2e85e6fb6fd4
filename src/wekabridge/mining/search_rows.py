"""The search's steps on sparse data, whose frames hold their baskets as rows."""

from __future__ import annotations

from wekabridge.arrays.ragged import shell_sort
from wekabridge.runtime.intrinsics import bit, prefetch, unsigned, unsigned32
from wekabridge.runtime.kernels import Array, helper

LOOK_AHEAD = 8
ITEMS_SCANNED_A_ROW = 4


@helper
def prefers_bits(rows: int, size: int, entries: int) -> bool:
    """Whether intersecting all pairs of bitsets should cost less than walking the rows."""
    return size * size * (rows / 96.0 + 10.0) < 24.0 * entries * (entries / rows + 2.0)


@helper
def tally_rows(
    starts: Array,
    items: Array,
    rows: Array,
    below: int,
    stamp: int,
    min_count: int,
    tally: Array,
    found: Array,
) -> tuple[int, int]:
    """Count the items under `below` in some rows. Counts sit on top of `stamp`, so nothing needs clearing.

    With many rows it is cheaper to clear the counts first, and to leave `found` to the scan of `put_in_order`.
    """
    count = work = 0
    has_many_rows = len(rows) > below // ITEMS_SCANNED_A_ROW
    for item in range(below if has_many_rows else 0):
        tally[unsigned(item)] = stamp
    for line in range(len(rows)):
        if line + 2 * LOOK_AHEAD < len(rows):
            prefetch(starts, rows[unsigned(line + 2 * LOOK_AHEAD)])
            prefetch(items, starts[unsigned32(rows[unsigned(line + LOOK_AHEAD)])])
        row = rows[unsigned(line)]
        start, stop = starts[unsigned32(row)], starts[unsigned32(row + 1)]
        work += stop - start
        if has_many_rows:
            _tally_in_strides(items, start, stop, below, tally)
            continue
        for position in range(start, stop):
            item = items[unsigned(position)]
            if item >= below:
                break
            seen = max(tally[unsigned32(item)], stamp) + 1
            tally[unsigned32(item)] = seen
            if seen == stamp + min_count:
                found[unsigned(count)] = item
                count += 1
    return below if has_many_rows else count, work


@helper
def _tally_in_strides(items: Array, start: int, stop: int, below: int, tally: Array) -> None:
    """A few steps too many, which add 0 or count items that nobody asks about, cost less than a branch for each."""
    last = stop - 1
    for at in range(start, stop, 4):
        first, second = items[unsigned(at)], items[unsigned(min(at + 1, last))]
        third, fourth = items[unsigned(min(at + 2, last))], items[unsigned(min(at + 3, last))]
        tally[unsigned32(first)] += 1
        tally[unsigned32(second)] += at + 1 < stop
        tally[unsigned32(third)] += at + 2 < stop
        tally[unsigned32(fourth)] += at + 3 < stop
        if fourth >= below:
            break


@helper
def put_in_order(found: Array, kept: int, below: int, tally: Array, least: int) -> int:
    if kept * 24 > below:
        kept = 0
        for other in range(below):
            found[unsigned(kept)] = other
            kept += tally[unsigned(other)] >= least
    else:
        shell_sort(found, 0, kept)
    return kept


@helper
def project_to_bits(
    starts: Array, items: Array, rows: Array, below: int, local: Array, bitsets: Array, at: int, words: int
) -> None:
    """Items that were left out have the local id -1, and land in the spare bitset just before `at`."""
    for line in range(len(rows)):
        if line + LOOK_AHEAD < len(rows):
            prefetch(items, starts[unsigned32(rows[unsigned(line + LOOK_AHEAD)])])
        row = rows[unsigned(line)]
        word, mask = at + (line >> 6), bit(line)
        for position in range(starts[unsigned32(row)], starts[unsigned32(row + 1)]):
            item = items[unsigned(position)]
            if item >= below:
                break
            bitsets[unsigned(word + local[unsigned32(item)] * words)] |= mask


@helper
def project_to_rows(
    starts: Array,
    items: Array,
    rows: Array,
    below: int,
    local: Array,
    tables: Array,
    rows_at: int,
    row_lists: Array,
    at: int,
) -> int:
    for line in range(len(rows)):
        if line + LOOK_AHEAD < len(rows):
            prefetch(items, starts[unsigned32(rows[unsigned(line + LOOK_AHEAD)])])
        row = rows[unsigned(line)]
        tables[unsigned(rows_at + line)] = at
        for position in range(starts[unsigned32(row)], starts[unsigned32(row + 1)]):
            item = items[unsigned(position)]
            if item >= below:
                break
            renamed = local[unsigned32(item)]
            row_lists[unsigned(at)] = renamed
            at += renamed >= 0
    tables[rows_at + len(rows)] = at
    return at


@helper
def list_holders(tables: Array, row_lists: Array, counts: int, size: int, rows_at: int, rows: int, at: int) -> int:
    """For each item of a frame of rows, list the rows that hold it, from `row_lists[at]` on."""
    homes = counts + size
    for item in range(size):
        at += tables[counts + item]
        tables[homes + item] = at
    for line in range(rows - 1, -1, -1):
        for position in range(tables[unsigned(rows_at + line)], tables[unsigned(rows_at + line + 1)]):
            cursor = unsigned(homes + row_lists[unsigned(position)])
            tables[cursor] -= 1
            row_lists[unsigned(tables[cursor])] = line
    return at
