"""The bounds with which the search looks for findings in place of frequent sets.

An itemset is only as strong as its weakest split, so any one split bounds it. Two are known at each step, for
the two latest items, each against the rest. A superset does best on such a split if the rest comes to imply the
item (or, for a negative finding, to exclude it) and loses no other basket. Where even that would not pass, the
branch ends.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wekabridge.mining.search_state import ITEMS_AT, NEXT, PREFIX, SIZE, WORDS, Scratch
from wekabridge.runtime.intrinsics import unsigned, unsigned32
from wekabridge.runtime.kernels import Array, helper, kernel
from wekabridge.statistics.significance import log_table_probability

OFF, POSITIVE, NEGATIVE = range(3)


class Screen(NamedTuple):
    """What a split must show, beside the count that its sides would have if they were independent."""

    direction: int
    n: int
    least_gap: float  # between the two counts
    least_share: float  # that gap over the expected count
    least_surprise: Array  # by size: minus the logarithm of the 2x2 table's probability
    log_factorials: Array
    frequencies: Array  # by rank
    themes: Array  # by rank: a bit for each earlier finding that the item belongs to


def no_screen() -> Screen:
    return Screen(OFF, 0, 0.0, 0.0, np.zeros(0), np.zeros(0), np.zeros(0, np.int64), np.zeros(0, np.int64))


@helper
def _passes(screen: Screen, a: int, b: int, count: int, size: int) -> bool:
    expected = a * (b / screen.n)
    gap = count - expected if screen.direction == POSITIVE else expected - count
    if gap <= 0 or gap < screen.least_gap or gap < screen.least_share * expected:
        return False
    least: float = screen.least_surprise[unsigned(min(size, len(screen.least_surprise) - 1))]
    return -log_table_probability(screen.log_factorials, a, b, count, screen.n) >= least


@helper
def _split_has_hope(screen: Screen, rest: int, frequency: int, count: int, size: int) -> bool:
    if screen.direction == POSITIVE:
        return _passes(screen, count, frequency, count, size)
    return _passes(screen, rest - count, frequency, 0, size)


@helper
def can_grow(screen: Screen, count: int, frequency: int, size: int) -> bool:
    """Whether a set whose commonest item has this frequency can be part of a finding of `size` items or more."""
    if screen.direction == POSITIVE:
        return _passes(screen, count, frequency, count, size)
    count = min(count, screen.n // 2)
    return _passes(screen, count, min(screen.frequencies[0], screen.n - count), 0, size)


@helper
def screen_items(
    screen: Screen, frame: Array, tables: Array, scratch: Scratch, kept: int, stamp: int
) -> tuple[int, int, int]:
    """Leave in `found` the items that are worth going on with, and list in `noted` those that may end a finding.

    Returns how many there are of each, and how many were looked at.
    """
    ranks, counts, size = frame[ITEMS_AT], frame[ITEMS_AT] + frame[SIZE], frame[PREFIX] + 2
    support, latest = tables[counts + frame[NEXT]], screen.frequencies[tables[ranks + frame[NEXT]]]
    themes = 0
    for place in range(size - 1):
        themes |= screen.themes[unsigned32(scratch.path[unsigned(place)])]
    # Items that are never seen beside the prefix are not in `found`, and avoid it most of all.
    is_negative = screen.direction == NEGATIVE
    members = noted = seen = 0
    for place in range(frame[NEXT] if is_negative else kept):
        other = place if is_negative else scratch.found[unsigned(place)]
        rank, sibling = tables[unsigned(ranks + other)], tables[unsigned(counts + other)]
        count, frequency = max(scratch.tally[unsigned(other)] - stamp, 0), screen.frequencies[unsigned(rank)]
        seen += 1
        if is_negative and not frame[WORDS] and not _may_avoid(screen, support, frequency, size):
            break  # the later items are rarer still
        if screen.themes[unsigned(rank)] & themes or not _split_has_hope(screen, support, frequency, count, size):
            continue
        if is_negative and not _split_has_hope(screen, sibling, latest, count, size):
            continue
        if _passes(screen, support, frequency, count, size) and _passes(screen, sibling, latest, count, size):
            scratch.noted[unsigned(noted)] = other
            noted += 1
        # An item that the others imply makes every superset redundant.
        if 0 < count < min(support, sibling) and can_grow(screen, count, frequency, size + 1):
            scratch.found[unsigned(members)] = other
            members += 1
    return members, noted, seen


@helper
def _may_avoid(screen: Screen, support: int, frequency: int, size: int) -> bool:
    return support + frequency > screen.n or _passes(screen, support, frequency, 0, size)


@kernel
def mark_hopeful(screen: Screen, hopeful: Array) -> int:
    """Mark the ranks that can head a finding. Returns the least count that a part of one can have."""
    for rank in range(len(hopeful)):
        hopeful[rank] = can_grow(screen, screen.frequencies[rank], screen.frequencies[rank], 2)
    count = 1
    while count < screen.frequencies[0] and not can_grow(screen, count, count, 2):
        count += 1
    return count
