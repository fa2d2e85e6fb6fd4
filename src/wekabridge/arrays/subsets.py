"""The subsets of each row."""

from __future__ import annotations

import numpy as np

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.runtime.kernels import Array


def places_within(indptr: Array) -> Array:
    """For runs that start at these offsets, the place of each element in its run."""
    return np.asarray(np.arange(indptr[-1]) - np.repeat(indptr[:-1], np.diff(indptr)))


def without_each_item(sets: Ragged) -> Ragged:
    """Row `i` is the set that holds `sets.indices[i]`, without that item."""
    copies = sets.take(sets.row_numbers())
    left_out = copies.indptr[:-1] + places_within(sets.indptr)
    return Ragged(offsets(copies.sizes - 1), np.delete(copies.indices, left_out))


def all_subsets(sets: Ragged) -> tuple[Ragged, Array]:
    """Each row's subsets in the order of their bitmasks, from the empty one on; and where each row's start."""
    starts = offsets(1 << sets.sizes)
    masks = places_within(starts)
    copies = sets.take(np.repeat(np.arange(len(sets)), 1 << sets.sizes))
    is_kept = np.repeat(masks, copies.sizes) >> places_within(copies.indptr) & 1 == 1
    return Ragged(offsets(np.bitwise_count(masks)), copies.indices[is_kept]), starts


def subset_total(sets: Ragged) -> int:
    """How many rows `all_subsets` would give, or a vast number."""
    return int(np.exp2(np.minimum(sets.sizes, 64)).sum())
