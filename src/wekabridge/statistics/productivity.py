"""Whether every item of a rule earns its place.

An item of one side is tested against the other side, among only the baskets that hold the rest of its own.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.set_index import counted_once
from wekabridge.arrays.subsets import without_each_item
from wekabridge.runtime.kernels import Array
from wekabridge.statistics.significance import Direction, Test, goes_in, log_p_values


def weakest_item_log_p_values(
    test: Test,
    direction: Direction,
    sides: tuple[Ragged, Ragged],
    counts: tuple[Array, Array, Array, int],
    count: Callable[[Ragged], Array],
) -> Array:
    """For each rule the largest p-value of an item that shares its side, as a logarithm; -inf if none does."""
    *side_counts, ab, _ = counts
    weakest = np.full(len(ab), -np.inf)
    for own, other, own_counts in zip(sides, sides[::-1], side_counts, strict=True):
        longer = np.flatnonzero(own.sizes > 1)
        if not len(longer):
            continue
        tested = own.take(longer)
        rules, rests = longer[tested.row_numbers()], without_each_item(tested)
        asked = Ragged.concatenate([rests, rests.beside(other.take(rules)).as_sets()])
        within, with_other = np.split(counted_once(asked, count), 2)
        table = own_counts[rules], with_other, ab[rules], within
        values = np.where(goes_in(direction, *table), log_p_values(test, direction, *table), 0)
        weakest[longer] = np.maximum(weakest[longer], np.maximum.reduceat(values, tested.indptr[:-1]))
    return weakest
