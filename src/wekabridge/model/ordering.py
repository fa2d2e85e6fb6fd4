"""Sort keys for sets of item ids."""

from __future__ import annotations

import numpy as np

from wekabridge.model.ragged import Ragged
from wekabridge.runtime.kernels import Array


def packed_keys(columns: Array, base: int) -> list[Array]:
    """Keys for the rows of a matrix of values below `base`, with as many columns in each key as fit."""
    bits = max(base - 1, 1).bit_length()
    step = 62 // bits
    parts = (columns[:, start : start + step].astype(np.int64) for start in range(0, columns.shape[1], step))
    return [part @ (1 << bits * np.arange(part.shape[1])[::-1]) for part in parts]


def size_then_item_keys(sets: Ragged, width: int) -> list[Array]:
    """Smaller sets first, then by first item, second item and so on. Rows must be ascending."""
    return packed_keys(np.column_stack([sets.sizes, sets.to_padded(0)]), width + 1)


def last_item_first_keys(sets: Ragged, places: Array) -> list[Array]:
    """By the item with the last place, then the one before it: the order of the sets as bitmasks."""
    width = len(places)
    return packed_keys(width - sets.as_sets(width - 1 - places).to_padded(width), width + 1)


def order_by(keys: list[Array], count: int) -> Array:
    """The stable order of `count` rows, the first key deciding first."""
    return np.lexsort(keys[::-1]) if keys else np.arange(count)
