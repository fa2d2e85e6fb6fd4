"""The order of names, and sort keys for sets of item ids."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from itertools import repeat

import numpy as np

from wekabridge.arrays.ragged import Ragged, inverse
from wekabridge.runtime.kernels import Array

_NUMBER = re.compile(r"-?[0-9]{1,300}(\.[0-9]*)?")


def natural_order(names: Sequence[Hashable]) -> list[int]:
    """The positions of the names once sorted: numbers first, as numbers, then text."""
    if all(type(name) is int for name in names):
        return sorted(range(len(names)), key=names.__getitem__)  # type: ignore[arg-type]
    texts = list(map(str, names))
    if all(texts) and (digits := "".join(texts)).isascii() and digits.isdigit() and max(map(len, texts)) < 16:
        values = np.fromiter(map(float, texts), float, len(texts))
        if np.diff(values[order := np.argsort(values)]).all():
            return list(order.tolist())
    by_text = sorted(range(len(texts)), key=texts.__getitem__)
    numbers = {at: float(texts[at]) for at in by_text if _NUMBER.fullmatch(texts[at])}
    return sorted(numbers, key=numbers.__getitem__) + [at for at in by_text if at not in numbers]


def sorted_names(names: Sequence[Hashable]) -> tuple[tuple[Hashable, ...], Array]:
    """The distinct names in natural order, and the place of each given name among them (-1 for None)."""
    present = dict.fromkeys(names)
    present.pop(None, None)
    distinct = list(present)
    order = natural_order(distinct)
    ordered = tuple(map(distinct.__getitem__, order))
    if len(distinct) == len(names):
        return ordered, inverse(order)
    places = dict(zip(ordered, range(len(ordered)), strict=True))
    return ordered, np.fromiter(map(places.get, names, repeat(-1)), np.int32, len(names))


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
