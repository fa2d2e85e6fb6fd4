"""The arrays that the search works on.

Items are ranked, commonest first, and a set grows only by items ranked before its latest one. Each level of
the stack is a *frame*: the items that are frequent beside the current prefix, with their baskets held as
rows (sparse data) or as bitsets (dense data). For closed and maximal sets a frame also lists, after its
candidates, the frequent items that the search has passed over; one of those in every basket of a prefix
proves the whole branch not closed.

The output is a prefix tree in pre-order, as triples (item, depth, count). A count of 0 marks a node that
only leads to others. All state is in arrays, so the kernel can return at any step and be called again.
"""

from __future__ import annotations

from typing import NamedTuple

from wekabridge.runtime.kernels import Array

FREQUENT, CLOSED, MAXIMAL = range(3)
DONE, PAUSED, TOO_MANY, NEED_FRAMES, NEED_TABLES, NEED_ROWS, NEED_BITSETS, NEED_TREE = range(8)

# Fields of a frame. From ITEMS_AT, `tables` holds ranks, then counts, then where each item's baskets start.
SIZE, CANDIDATES, NEXT, ITEMS_AT, ROWS_AT, WORDS, SUPPORT, PREFIX, TREE_AT, TABLES_TOP, ROWS_TOP, BITSETS_TOP = range(
    12
)
FRAME_FIELDS = 12
# Fields of the state.
DEPTH, FILLED, WRITTEN, STAMP, FOUND, FOUND_ITEMS, NEEDED, WORK = range(8)
STATE_FIELDS = 8


class Baskets(NamedTuple):
    """The root frame's, in ranks: as rows with each item's holders, or else as a bitset for each item."""

    row_starts: Array
    row_items: Array
    holders: Array
    bitsets: Array
    reach: Array  # by rank: every basket that lacks the item lies within this many words


class Wanted(NamedTuple):
    kind: int
    min_count: int
    min_size: int
    max_size: int
    most_doublings: int  # each item that is in every basket of a prefix doubles the frequent sets
    copying: bool  # whether such an item's subtree may be copied from its siblings'


class Stack(NamedTuple):
    """The frames, and the three arenas that each takes its share of from the top."""

    frames: Array
    tables: Array  # a frame's items, and where each of its rows starts
    row_lists: Array  # the items of its rows, then the rows that hold each item
    bitsets: Array


class Scratch(NamedTuple):
    """One entry for each item of the frame in hand."""

    path: Array  # the ranks of the prefix
    tally: Array  # counts beside the prefix, on top of a stamp so that nothing needs clearing
    found: Array  # the items that are frequent beside it
    noted: Array  # those that a screen lets into the output
    local: Array  # an item's number in the next frame, or -1
    home_of: Array  # where its bitset beside the prefix starts


class Branch(NamedTuple):
    """The prefix with the chosen item, once the frame's other items are sorted."""

    support: int
    length: int  # with the items of its closure
    members: int  # the items of its frame: candidates, then those passed over
    candidates: int
    entries: int  # the sum of the members' counts
    perfect: int  # the items that are in every one of its baskets
    shut: bool  # a passed-over item is one of those, so nothing here is closed
