"""Python collections of items, turned into rows of integers."""

from __future__ import annotations

import marshal
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from wekabridge.arrays.ragged import Ragged, inverse, looked_up, offsets
from wekabridge.arrays.spans import merge_numbered, number_spans, padded
from wekabridge.arrays.texts import Texts
from wekabridge.errors import InputError, excerpt
from wekabridge.runtime.intrinsics import WORD_PADDING, load_word, unsigned
from wekabridge.runtime.kernels import Array, kernel
from wekabridge.runtime.threads import map_lazily

SMALL_INPUT_ITEMS, ITEMS_AT_ONCE = 2_000, 100_000
_INTEGER_TAG = ord("i")
Encoded = tuple[Ragged, list[Hashable | None]]


def encode_lists(collections: Iterable[Iterable[Hashable]]) -> Encoded:
    """Rows of positions in a list of names, keeping order and repeats. None and NaN get the name None."""
    if not isinstance(collections, Iterable):
        raise InputError(f"expected a list of collections of items; found {excerpt(collections)}.")
    rows: Any = collections if isinstance(collections, list) else list(collections)
    kinds = set(map(type, rows))
    for kind in kinds:
        if issubclass(kind, str | bytes) or not issubclass(kind, Iterable):
            found = next(row for row in rows if type(row) is kind)
            raise InputError(
                f"each basket must be a collection of items, such as ['milk', 'bread']; found {excerpt(found)}. "
                'For texts, pass `layout="words"` or `layout="emoji"`.'
            )
    if type(rows) is not list or not kinds <= {list, tuple}:
        rows = [row.tolist() if isinstance(row, np.ndarray) else list(row) for row in rows]
    sizes = np.fromiter(map(len, rows), np.int64, len(rows))
    item_type = type(next(chain.from_iterable(rows), None))
    if item_type in (int, str) and sizes.sum() > SMALL_INPUT_ITEMS:
        with suppress(TypeError, ValueError):  # items of mixed types
            if item_type is int:
                return _encode_integers(rows, offsets(sizes))
            return _encode_texts(rows, offsets(sizes))
    return _encode_objects(rows, offsets(sizes))


def _encode_texts(rows: list[Sequence[str]], indptr: Array) -> Encoded:
    """Joining is the quickest way out of Python's strings; other threads number the pieces meanwhile."""

    def number(task: tuple[Array, bytes]) -> tuple[Ragged, Texts]:
        starts, joined = task
        own, text = starts - starts[0], padded(joined + b"\0")
        stops = np.flatnonzero(text[: len(joined) + 1] == 0).astype(np.int32)
        if own[-1] == 0:  # no items, so the closing separator ends none
            stops = stops[:0]
        if len(stops) != own[-1]:
            raise ValueError("an item holds the separator")
        codes, distinct = number_spans(text, np.append(np.int32(0), stops + 1)[:-1], stops)
        return Ragged(own, codes), distinct

    step = max(1, len(rows) * ITEMS_AT_ONCE // int(indptr[-1]))
    tasks = (
        (indptr[at : at + step + 1], "\0".join(map("\0".join, filter(None, rows[at : at + step]))).encode())
        for at in range(0, len(rows), step)
    )
    coded, distinct = merge_numbered(map_lazily(number, tasks))
    return coded, distinct.to_pylist()


def _encode_integers(rows: list[Sequence[int]], indptr: Array) -> Encoded:
    """Version 2 of marshal writes a list or a 32-bit integer as a tag and four bytes, and is the quickest way out."""
    values = np.empty(indptr[-1], np.int32)
    if not _unmarshal(np.frombuffer(marshal.dumps(rows, 2) + WORD_PADDING, np.uint8), indptr, values):
        raise TypeError("not all items are small integers")
    if values.min() < 0 or values.max() > len(values):
        return encode_arrow_lists(pa.LargeListArray.from_arrays(indptr, values))
    coded = Ragged(indptr, values)
    used = np.flatnonzero(coded.value_counts(int(values.max()) + 1))
    return Ragged(indptr, looked_up(inverse(used, used[-1] + 1), values, values)), list(used.tolist())


@kernel
def _unmarshal(records: Array, indptr: Array, values: Array) -> bool:
    if len(records) != 5 * (len(indptr) + len(values)) + 8:
        return False
    strays = 0
    for row in range(len(indptr) - 1):
        for position in range(indptr[row], indptr[row + 1]):
            record = load_word(records, 5 * (row + 2 + position))
            strays |= (record & 0xFF) ^ _INTEGER_TAG
            values[unsigned(position)] = ((record >> 8 & 0xFFFFFFFF) ^ 1 << 31) - (1 << 31)
    return strays == 0


def encode_arrow_lists(lists: pa.Array | pa.ChunkedArray) -> Encoded:
    # Chunks are never joined: more than 2 GB of text does not fit one array.
    chunks = lists.chunks if isinstance(lists, pa.ChunkedArray) else [lists]
    values = pa.chunked_array([chunk.flatten() for chunk in chunks], lists.type.value_type)
    if pa.types.is_nested(values.type):
        raise InputError(f"items must be texts or numbers; found lists of {values.type}.")
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    encoded = values.dictionary_encode(null_encoding="encode").chunks  # they share one dictionary
    sizes = [np.zeros(0, np.int64), *(chunk.value_lengths().fill_null(0).to_numpy() for chunk in chunks)]
    codes = [np.zeros(0, np.int32), *(chunk.indices.to_numpy() for chunk in encoded)]
    names = encoded[-1].dictionary.to_pylist() if encoded else []
    return Ragged(offsets(np.concatenate(sizes)), np.concatenate(codes)), [None if is_missing(x) else x for x in names]


class _Codes(dict[Hashable, int]):
    def __missing__(self, item: Hashable) -> int:
        code = self[item] = len(self)
        return code


def _encode_objects(rows: Sequence[Sequence[Hashable]], indptr: Array) -> Encoded:
    codes = _Codes()
    try:
        flat = np.fromiter(map(codes.__getitem__, chain.from_iterable(rows)), np.int32)
    except TypeError as error:
        raise InputError(f"items must be texts, numbers or other hashable values ({error}).") from None
    names = [item.item() if isinstance(item, np.generic) else item for item in codes]
    return Ragged(indptr, flat), [None if is_missing(name) else name for name in names]


def is_missing(item: Hashable) -> bool:
    # pandas' NA compares to neither True nor False, and NaN is unequal to itself.
    return (item == item) is not True
