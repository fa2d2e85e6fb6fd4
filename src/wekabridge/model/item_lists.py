"""Python collections of items, turned into rows of integers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from wekabridge.errors import InputError, excerpt
from wekabridge.model.ragged import Ragged, offsets
from wekabridge.model.vocabulary import Item

_ARROW_TYPES = {int: pa.int32(), str: pa.string()}
SMALL_INPUT_ROWS = 200  # below this, Arrow's start-up costs more than it saves


def encode_lists(collections: Iterable[Iterable[Item]]) -> tuple[Ragged, list[Item | None]]:
    """Rows of positions in a list of names, keeping order and repeats. None and NaN get the name None."""
    rows: Any = collections if isinstance(collections, list) else list(collections)
    kinds = set(map(type, rows))
    for kind in kinds:
        if issubclass(kind, str | bytes) or not issubclass(kind, Iterable):
            found = next(row for row in rows if type(row) is kind)
            raise InputError(
                f"each basket must be a collection of items, such as ['milk', 'bread']; found {excerpt(found)}. "
                'For texts, pass `layout="words"` or `layout="emoji"`.'
            )
    if not kinds <= {list, tuple}:
        rows = [row.tolist() if isinstance(row, np.ndarray) else list(row) for row in rows]
    item_type = _ARROW_TYPES.get(type(next(chain.from_iterable(rows), None)))
    if item_type is not None and len(rows) > SMALL_INPUT_ROWS:
        try:
            return encode_arrow_lists(pa.array(rows, pa.large_list(item_type)))
        except (pa.ArrowException, OverflowError, UnicodeError):
            pass  # items of mixed types
    return _encode_objects(rows)


def encode_arrow_lists(lists: Any) -> tuple[Ragged, list[Item | None]]:
    if isinstance(lists, pa.ChunkedArray):
        lists = lists.combine_chunks()
    values = lists.flatten()
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    encoded = values.dictionary_encode(null_encoding="encode")
    sizes = lists.value_lengths().fill_null(0).to_numpy()
    return Ragged(offsets(sizes), encoded.indices.to_numpy()), encoded.dictionary.to_pylist()


class _Codes(dict[Item, int]):
    def __missing__(self, item: Item) -> int:
        code = self[item] = len(self)
        return code


def _encode_objects(rows: Sequence[Sequence[Item]]) -> tuple[Ragged, list[Item | None]]:
    codes = _Codes()
    try:
        flat = np.fromiter(map(codes.__getitem__, chain.from_iterable(rows)), np.int32)
    except TypeError as error:
        raise InputError(f"items must be texts, numbers or other hashable values ({error}).") from None
    sizes = np.fromiter(map(len, rows), np.int64, len(rows))
    names = [item.item() if isinstance(item, np.generic) else item for item in codes]
    return Ragged(offsets(sizes), flat), [None if _is_missing(name) else name for name in names]


def _is_missing(item: Item) -> bool:
    # pandas' NA compares to neither True nor False, and NaN is unequal to itself.
    return (item == item) is not True
