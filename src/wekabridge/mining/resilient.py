"""Itemsets whose items occur close together in sequences, allowing for a few outliers between them."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wekabridge.arrays.ragged import Ragged, inverse
from wekabridge.errors import InputError
from wekabridge.mining.itemsets import InMemory, mine
from wekabridge.mining.requests import Request
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.thresholds import require_number, simplest_fraction
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item, Vocabulary
from wekabridge.runtime.intrinsics import LANES, bit, intersect, lowest_bit, unsigned, unsigned32
from wekabridge.runtime.kernels import Array, helper, kernel
from wekabridge.runtime.threads import map_lazily, progress, spans
from wekabridge.storage.cells import require_dense_fits

_NO_WINDOW = 2**62


class Window(NamedTuple):
    """`sequence[start:stop]` holds every item of the itemset, and `outliers` other positions."""

    start: int
    stop: int
    length: int
    outliers: int


def shortest_window(sequence: Iterable[Item], itemset: Collection[Item]) -> Window | None:
    """The first of the shortest windows that hold every item, or None if there is none.

    Parameters
    ----------
    sequence : items in order.
    itemset : those that the window must hold.

    Returns
    -------
    Its `start`, `stop`, `length` and `outliers`, or None.

    Examples
    --------
    >>> shortest_window("ABBBBBCDEAFBC", "ABC")
    Window(start=9, stop=13, length=4, outliers=1)
    """
    return _window(sequence, itemset, by_length=True)


def fewest_outlier_window(sequence: Iterable[Item], itemset: Collection[Item]) -> Window | None:
    """The first of the covering windows with the fewest positions outside the itemset, or None.

    Parameters
    ----------
    sequence : items in order.
    itemset : those that the window must hold.

    Returns
    -------
    Its `start`, `stop`, `length` and `outliers`, or None.

    Examples
    --------
    >>> fewest_outlier_window("ABBBBBCDEAFBC", "ABC")
    Window(start=0, stop=7, length=7, outliers=0)
    """
    return _window(sequence, itemset, by_length=False)


def _window(sequence: Iterable[Item], itemset: Collection[Item], *, by_length: bool) -> Window | None:
    codes = {item: at + 1 for at, item in enumerate(dict.fromkeys(itemset))}
    if not codes:
        raise InputError("the itemset is empty; give at least one item.")
    items = np.array([codes.get(item, 0) for item in sequence], np.int32)
    wanted, tally = np.arange(len(codes) + 1) > 0, np.zeros(len(codes) + 1, np.int32)
    cost, start, stop = _find_window(items, wanted, len(codes), by_length, np.empty(len(items) + 1, np.int32), tally)
    if cost == _NO_WINDOW:
        return None
    return Window(int(start), int(stop), int(stop - start), int((items[start:stop] == 0).sum()))


def mine_resilient(sequences: Ragged, vocabulary: Vocabulary, request: Request, epsilon: float) -> Itemsets:
    """Resilience is not anti-monotone, but it implies frequency: so every frequent itemset is tested."""
    require_number("epsilon", epsilon)
    if not 0 <= epsilon < math.inf:
        raise InputError(f"`epsilon=` is the number of outliers allowed for each item, 0 or more; found {epsilon}.")
    baskets = Transactions(sequences.as_sets(), vocabulary)
    frequent = mine(InMemory(baskets), request)
    sets, longest = frequent.sets, int(sequences.sizes.max(initial=0))
    budgets = [
        min(longest, math.floor(simplest_fraction(epsilon) * size)) for size in range(sets.sizes.max(initial=0) + 1)
    ]
    slot_of = inverse(np.flatnonzero(baskets.frequencies >= request.min_count), len(vocabulary))
    slots, words = int(slot_of.max(initial=0)) + 1, -(-len(baskets) // (64 * LANES)) * LANES
    require_dense_fits(8 * words, slots)
    bits, held = np.zeros((slots, 8 * words), np.uint8), baskets.rows.as_sets(slot_of)
    rows = held.row_numbers()
    np.bitwise_or.at(bits, (held.indices, rows >> 3), np.left_shift(1, rows & 7).astype(np.uint8))
    counts = frequent.counts.copy()

    def test(span: tuple[int, int]) -> int:
        scratch = (
            np.zeros(len(vocabulary), bool),
            np.empty(longest + 1, np.int32),
            np.zeros(len(vocabulary), np.int32),
        )
        _count_supporters(
            sequences.indptr, sequences.indices, sets.indptr, sets.indices, *span, np.array(budgets), request.min_count,
            slot_of, bits.view(np.int64).ravel(), np.empty(2 * words, np.int64), *scratch, counts,
        )  # fmt: skip
        return span[1] - span[0]

    work = int(counts.sum()) * len(sequences.indices) // max(len(sequences), 1)
    with progress(len(sets), "testing windows") as advance:
        for done in map_lazily(test, spans(len(sets), work // 4)):
            advance(done)
    return replace(frequent, counts=counts, kind="resilient", source=None)[np.flatnonzero(counts >= request.min_count)]


@helper
def _best_window(
    items: Array, wanted: Array, size: int, by_length: bool, good_enough: int, places: Array, tally: Array
) -> tuple[int, int, int]:
    """Two pointers over the positions of wanted items. Returns the cost, start and stop; `tally` is left zero."""
    found = 0
    for position in range(len(items)):
        places[unsigned(found)] = position
        found += wanted[unsigned32(items[position])]
    best, best_start, best_stop = _NO_WINDOW, 0, 0
    left = right = covered = 0
    while right < found and best > good_enough:
        item = unsigned32(items[unsigned32(places[unsigned(right)])])
        covered += tally[item] == 0
        tally[item] += 1
        right += 1
        while covered == size:
            start, stop = int(places[unsigned(left)]), int(places[unsigned(right - 1)]) + 1
            cost = stop - start - (0 if by_length else right - left)
            item = unsigned32(items[unsigned(start)])
            tally[item] -= 1
            left += 1
            if tally[item] == 0:
                covered -= 1
                if cost < best:
                    best, best_start, best_stop = cost, start, stop
    for place in range(left, right):
        tally[unsigned32(items[unsigned32(places[unsigned(place)])])] = 0
    return best, best_start, best_stop


@kernel
def _find_window(
    items: Array, wanted: Array, size: int, by_length: bool, places: Array, tally: Array
) -> tuple[int, int, int]:
    return _best_window(items, wanted, size, by_length, -1, places, tally)


@kernel
def _count_supporters(
    starts: Array,
    items: Array,
    set_starts: Array,
    set_items: Array,
    first: int,
    last: int,
    budgets: Array,
    min_count: int,
    slot_of: Array,
    bits: Array,
    holders: Array,
    wanted: Array,
    places: Array,
    tally: Array,
    counts: Array,
) -> None:
    """Lower each count to that of the sequences with a good window, or to anything below `min_count`."""
    words = len(holders) // 2
    for row in range(first, last):
        members = set_items[set_starts[row] : set_starts[row + 1]]
        if len(members) == 1:
            continue
        intersect(holders, 0, bits, slot_of[members[0]] * words, slot_of[members[1]] * words, words)
        for member in members[2:]:
            intersect(holders, words, bits, slot_of[member] * words, slot_of[member] * words, words)
            intersect(holders, 0, holders, 0, words, words)
        for member in members:
            wanted[member] = True
        budget, count = budgets[len(members)], counts[row]
        for word in range(words):
            remaining = holders[word]
            while remaining and count >= min_count:
                place = lowest_bit(remaining)
                remaining ^= bit(place)
                sequence = items[starts[64 * word + place] : starts[64 * word + place + 1]]
                count -= _best_window(sequence, wanted, len(members), False, budget, places, tally)[0] > budget
        counts[row] = count
        for member in members:
            wanted[member] = False
