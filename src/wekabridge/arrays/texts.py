"""Columns of text built without a Python object per row."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.errors import InputError, excerpt
from wekabridge.runtime.intrinsics import WORD_PADDING, copy_word, unsigned, unsigned32
from wekabridge.runtime.kernels import Array, kernel

Texts: TypeAlias = pa.LargeStringArray


def texts_from_buffers(starts: Array, content: Array | bytes | bytearray | memoryview) -> Texts:
    return pa.LargeStringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), pa.py_buffer(content))


def encode_texts(texts: Iterable[str]) -> tuple[Array, bytes]:
    try:
        encoded = [text.encode() for text in texts]
    except UnicodeEncodeError as error:
        raise InputError(f"{excerpt(error.object)} holds half a surrogate pair, which is not text.") from None
    return offsets(np.fromiter(map(len, encoded), np.int64, len(encoded))), b"".join(encoded)


def texts_from(texts: Iterable[str]) -> Texts:
    # pyarrow.array would import pandas, which most commands never need.
    return texts_from_buffers(*encode_texts(texts))


def text_buffers(texts: Texts) -> tuple[Array, memoryview]:
    """The offsets, from 0, and the bytes of a column."""
    if not len(texts):
        return np.zeros(1, np.int64), memoryview(b"")
    _, starts, content = texts.buffers()
    starts = np.frombuffer(starts, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return starts - starts[0], memoryview(content or b"")[starts[0] : starts[-1]]


def arrow_numbers(values: Array) -> pa.Array:
    if values.dtype == bool:
        return pa.array(values)
    values = np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])


def table_of_arrays(columns: Mapping[str, Array | pa.Array]) -> pa.Table:
    arrays = list(columns.values())
    for at, each in enumerate(arrays):
        if isinstance(each, np.ndarray):
            arrays[at] = texts_from(each) if each.dtype == object else arrow_numbers(each)
    return pa.Table.from_arrays(arrays, names=list(columns))


def picked_cells(cells: pa.Array, rows: Array, *, shares: bool = False) -> pa.Array:
    """Of any Arrow array. With `shares` the rows point to the cells, and none is copied."""
    positions = arrow_numbers(rows.astype(np.int32, copy=False))
    return pa.DictionaryArray.from_arrays(positions, cells, safe=False) if shares else cells.take(positions)


def number_texts(values: Array) -> Texts:
    """The shortest spelling that reads back as the same number."""
    return arrow_numbers(values).cast(pa.large_string())


class Pieces:
    """A pool of texts that rows of ids are spelled from."""

    def __init__(self, *pools: Texts) -> None:
        self.bases = offsets(np.array([len(pool) for pool in pools], np.int64))
        self._starts, content = text_buffers(pa.concat_arrays(pools) if len(pools) > 1 else pools[0])
        self._content = np.frombuffer(b"".join([content, WORD_PADDING]), np.uint8)

    def join(self, rows: Ragged, separator: str = "", opening: str = "", closing: str = "") -> Texts:
        starts, marks = encode_texts([opening, separator, closing])
        total = _joined_size(rows.indices, self._starts)
        out = np.empty(total + len(rows.indices) * len(separator.encode()) + len(rows) * len(marks) + 8, np.uint8)
        ends = np.zeros(len(rows) + 1, np.int64)
        padded = np.frombuffer(marks + WORD_PADDING, np.uint8)
        _join_rows(rows.indptr, rows.indices, self._starts, self._content, starts, padded, out, ends)
        return texts_from_buffers(ends, out)


def side_by_side(count: int, *columns: Texts | str) -> Texts:
    """Row by row, the columns run together. A plain string stands in every row."""
    parts: list[Texts | str] = []
    for is_plain, run in groupby(columns, lambda column: isinstance(column, str)):
        listed = list(run)
        parts += ["".join(listed)] if is_plain else listed
    pieces = Pieces(*(texts_from([part]) if isinstance(part, str) else part for part in parts))
    steps = np.array([not isinstance(part, str) for part in parts], np.int32)
    ids = np.arange(count, dtype=np.int32)[:, None] * steps
    ids += pieces.bases[:-1].astype(np.int32)
    return pieces.join(Ragged.from_matrix(ids))


def pick(texts: Texts, rows: Array) -> Texts:
    rows = rows.astype(np.int32)
    first, last = (int(rows.min()), int(rows.max())) if len(rows) else (0, -1)
    return Pieces(texts[first : last + 1]).join(Ragged.from_matrix(rows[:, None] - first))


def whole_text(texts: Texts) -> str:
    return str(text_buffers(texts)[1], "utf-8")


@kernel
def _joined_size(ids: Array, starts: Array) -> int:
    total = 0
    for piece in ids:
        total += starts[unsigned32(piece + 1)] - starts[unsigned32(piece)]
    return total


@kernel
def _join_rows(
    indptr: Array,
    ids: Array,
    starts: Array,
    content: Array,
    mark_starts: Array,
    marks: Array,
    out: Array,
    ends: Array,
) -> None:
    separator_at, closing_at, marks_end = mark_starts[1], mark_starts[2], mark_starts[3]
    at = 0
    for row in range(len(indptr) - 1):
        for position in range(separator_at):
            out[at + position] = marks[position]
        at += separator_at
        for position in range(indptr[row], indptr[row + 1]):
            piece = ids[unsigned(position)]
            start = starts[unsigned32(piece)]
            size = starts[unsigned32(piece + 1)] - start
            copy_word(out, at, content, start)
            copied = 8
            while copied < size:
                copy_word(out, at + copied, content, start + copied)
                copied += 8
            at += size
            copy_word(out, at, marks, separator_at)  # separators are at most 8 bytes
            at += closing_at - separator_at
        if indptr[row + 1] > indptr[row]:
            at -= closing_at - separator_at
        for position in range(closing_at, marks_end):
            out[at] = marks[position]
            at += 1
        ends[row + 1] = at
