"""Writing an Arrow table as CSV or TSV. Text stays text in a spreadsheet."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.texts import Pieces, Texts, side_by_side, text_buffers, texts_from
from wekabridge.formats.delimited.splitting import FORMULA_STARTS
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import map_lazily

CELLS_AT_ONCE = 500_000


def csv_fields(texts: Texts, also_quoted: str = "") -> Texts:
    """Quoted where needed, with an apostrophe before what a spreadsheet would run as a formula."""
    risky = pc.match_substring_regex(texts, f"^'*[{re.escape(FORMULA_STARTS)}]")
    harmless = pc.match_substring_regex(texts, r"^(?:[=+@-]|[+-](?:[\d.]+(?:[eE][+-]?\d+)?|inf))$")
    guard = pc.and_not(risky, harmless)
    if pc.any(guard).as_py():
        texts = pc.if_else(guard, side_by_side(len(texts), "'", texts), texts)
    # A reader takes # and % for the start of a comment, and 'tea' for Weka's quoting.
    odd_start = f"^[ #%]|^'+[^'{re.escape(FORMULA_STARTS)}]|^'+$|^@$"
    special = pc.match_substring_regex(texts, f'[",;|\t\r\n\x1a{also_quoted}]|{odd_start}| $')
    if not pc.any(special).as_py():
        return texts
    return pc.if_else(special, side_by_side(len(texts), '"', pc.replace_substring(texts, '"', '""'), '"'), texts)


def header_line(names: list[str], separator: str, also_quoted: str) -> memoryview:
    fields = Pieces(csv_fields(texts_from(names), also_quoted))
    return text_buffers(fields.join(Ragged.from_lists([range(len(names))]), separator, closing="\n"))[1]


def delimited_chunks(table: pa.Table, separator: str, header: bool = True) -> Iterator[memoryview]:
    if header:
        yield header_line(table.column_names, separator, " " if table.num_columns == 1 else "")
    step = max(64, CELLS_AT_ONCE // max(table.num_columns, 1))
    parts = (table.slice(start, step) for start in range(0, table.num_rows, step))
    yield from map_lazily(lambda part: _delimited(part, separator), parts)


def _delimited(table: pa.Table, separator: str) -> memoryview:
    pools, ids = [texts_from(["", "?"])], np.empty((table.num_columns, table.num_rows), np.int32)
    base = 2
    for position, column in enumerate(table.columns):
        texts, codes = distinct_texts(column.combine_chunks())
        is_text = not pa.types.is_floating(column.type) and not pa.types.is_integer(column.type)
        pools.append(csv_fields(texts, " " if table.num_columns == 1 else "") if is_text else texts)
        ids[position] = np.where(codes < 0, 0, codes + base)
        base += len(texts)
    ids[:, ~ids.any(axis=0)] = 1  # a row of empty cells would be taken for a blank line
    return text_buffers(Pieces(*pools).join(Ragged.from_matrix(ids.T), separator, closing="\n"))[1]


def distinct_texts(column: pa.Array) -> tuple[Texts, Array]:
    """The distinct values as texts, and each row's place among them (-1 for null)."""
    if pa.types.is_dictionary(column.type) and len(column.dictionary) > len(column):
        column = column.dictionary_decode()
    encoded = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
    return encoded.dictionary.cast(pa.large_string()), encoded.indices.cast(pa.int32()).fill_null(-1).to_numpy()
