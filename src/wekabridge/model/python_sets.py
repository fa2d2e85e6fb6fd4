"""Rows of item ids as Python's frozensets, which take longer to make than the rows took to mine."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.model.vocabulary import Item, Vocabulary
from wekabridge.runtime.garbage import collection_paused
from wekabridge.runtime.kernels import Array


@collection_paused()
def frozensets(sets: Ragged, vocabulary: Vocabulary) -> Array:
    out, sizes = np.empty(len(sets), object), sets.sizes
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        rows = np.flatnonzero(sizes == size)
        out[rows] = np.fromiter(map(frozenset, _groups(sets.take(rows), size, vocabulary)), object, len(rows))
    return out


def each_frozenset(sets: Ragged, vocabulary: Vocabulary) -> Iterator[frozenset[Item]]:
    """One at a time, so that a loop that drops each set reuses its memory."""
    sizes, groups_by_size = sets.sizes, {}
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        groups_by_size[size] = _groups(sets.take(np.flatnonzero(sizes == size)), size, vocabulary)
    return map(frozenset, map(next, map(groups_by_size.__getitem__, sizes.tolist())))


def _groups(sets: Ragged, size: int, vocabulary: Vocabulary) -> Iterator[tuple[Item, ...]]:
    """The names of sets that are all of this size."""
    names = iter(vocabulary.array[sets.indices].tolist())
    return zip(*[names] * size, strict=True) if size else repeat((), len(sets))
