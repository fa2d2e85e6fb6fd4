"""Frames of results, such as neighbours or recommendations, as Arrow tables, as JSON and for people."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.texts import Pieces, Texts, pick, side_by_side, text_buffers, texts_from
from wekabridge.display.tables import Columns
from wekabridge.display.words import printable
from wekabridge.runtime.threads import map_lazily

if TYPE_CHECKING:
    import pandas as pd

ROWS_AT_ONCE = 20_000


def _spelled(cell: object) -> str:
    return ", ".join(sorted(map(str, cell))) if isinstance(cell, frozenset) else str(cell)


def _texts(series: pd.Series, spell: Callable[[object], str]) -> Texts:
    codes, distinct = series.factorize(use_na_sentinel=False)
    return pick(texts_from(map(spell, distinct)), codes)


def _for_programs(cell: object) -> str:
    return json.dumps(sorted(map(str, cell)), ensure_ascii=False) if isinstance(cell, frozenset) else str(cell)


def frame_table(frame: pd.DataFrame) -> pa.Table:
    columns = {
        name: own.to_numpy() if own.dtype.kind in "iufb" else _texts(own, _for_programs) for name, own in frame.items()
    }
    return pa.table(columns)


def frame_columns(frame: pd.DataFrame) -> Columns:
    """Numbers first, so that long texts cannot push them out of sight."""
    numbers = {name: np.asarray(own) for name, own in frame.items() if own.dtype.kind in "iufb"}
    texts = {name: _texts(frame[name], lambda cell: printable(_spelled(cell))) for name in frame if name not in numbers}
    return numbers | texts


def json_records(table: pa.Table, verbatim: Sequence[str]) -> Iterator[bytes | memoryview]:
    """A JSON array of objects. Infinity and NaN, which JSON lacks, are null. `verbatim` columns hold JSON."""

    def spell(part: pa.Table) -> memoryview:
        columns: list[Texts | str] = [",\n"]
        for at, (name, column) in enumerate(zip(part.column_names, part.columns, strict=True)):
            columns += [
                f"{', ' if at else '{'}{json.dumps(name)}: ",
                _json_values(column.combine_chunks(), name in verbatim),
            ]
        return text_buffers(side_by_side(part.num_rows, *columns, "}"))[1]

    yield b"["
    parts = (table.slice(start, ROWS_AT_ONCE) for start in range(0, table.num_rows, ROWS_AT_ONCE))
    for at, chunk in enumerate(map_lazily(spell, parts)):
        yield chunk if at else chunk[1:]
    yield b"\n]"


def _json_values(column: pa.Array, verbatim: bool) -> Texts:
    from wekabridge.formats.delimited.writing import distinct_texts

    texts, codes = distinct_texts(column)
    if pa.types.is_floating(column.type):
        finite = np.isfinite(column.to_numpy(zero_copy_only=False))
        codes = np.where(finite, codes, -1)
    elif not verbatim and not pa.types.is_integer(column.type) and not pa.types.is_boolean(column.type):
        texts = texts_from(json.dumps(text, ensure_ascii=False) for text in texts.to_pylist())
    return Pieces(texts_from(["null"]), texts).join(Ragged.from_matrix(codes[:, None] + 1))
