"""Writing an Arrow table as CSV, TSV, xlsx or Parquet. Text stays text in a spreadsheet."""

from __future__ import annotations

import io
import json
import math
import re
import traceback
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekabridge.errors import InputError, LimitError, excerpt, listing
from wekabridge.formats.tabular.grid import FORMULA_STARTS
from wekabridge.model.attributes import DATE, RELATIONAL
from wekabridge.model.dataset import Dataset
from wekabridge.model.dates import format_dates, has_zone
from wekabridge.model.ragged import Ragged
from wekabridge.model.texts import Pieces, Texts, side_by_side, text_buffers, texts_from
from wekabridge.runtime.threads import map_lazily

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
CELLS_AT_ONCE = 500_000


def arrow_table(data: Dataset, suffix: str) -> Any:
    """A Dataset as the columns of a file. Parquet also keeps what only ARFF declares."""
    nested = [attribute.name for attribute in data.attributes if attribute.kind == RELATIONAL]
    if nested:
        raise InputError(
            f"a {suffix} table cannot hold the nested rows of {listing(nested)}. Leave them out with `ignore=`."
        )
    frame = replace(data, cells=data.cells.to_dense(data.schema)).to_pandas()
    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    for position in np.flatnonzero(data.schema.of_kind(DATE)).tolist() if suffix in (".csv", ".tsv") else ():
        attribute, moments = data.attributes[position], data.column(position)
        known = ~np.isnan(moments)
        clock = (
            "'T'HH:mm:ss" + (".SSS" if (moments[known] % 1000).any() else "") + "X" * has_zone(attribute.date_format)
        )
        timed = (moments[known] % 86_400_000).any() or has_zone(attribute.date_format)
        spelled = format_dates(np.nan_to_num(moments), "yyyy-MM-dd" + (clock if timed else ""))
        table = table.set_column(position, attribute.name, pc.if_else(known, spelled, None))
    return table.replace_schema_metadata({**table.schema.metadata, b"PANDAS_ATTRS": json.dumps(frame.attrs)})


def write_table(table: Any, stream: IO[bytes], suffix: str, *, header: bool = True) -> None:
    if suffix == ".parquet":
        from pyarrow import parquet

        parquet.write_table(table, pa.PythonFile(stream, mode="w"))
    elif suffix == ".xlsx":
        _write_workbook(table, stream, header)
    else:
        stream.writelines(delimited_chunks(table, "\t" if suffix == ".tsv" else ",", header))


def csv_fields(texts: Texts, also_quoted: str = "") -> Texts:
    """Quoted where needed, with an apostrophe before what a spreadsheet would run as a formula."""
    risky = pc.match_substring_regex(texts, f"^'*[{re.escape(FORMULA_STARTS)}]")
    harmless = pc.match_substring_regex(texts, r"^(?:[=+@-]|[+-](?:[\d.]+(?:[eE][+-]?\d+)?|inf))$")
    guard = pc.and_not(risky, harmless)
    if pc.any(guard).as_py():
        texts = pc.if_else(guard, side_by_side(len(texts), "'", texts), texts)
    special = pc.match_substring_regex(texts, f'[",;|\t\r\n\x1a{also_quoted}]|^[ #]| $')
    if not pc.any(special).as_py():
        return texts
    return pc.if_else(special, side_by_side(len(texts), '"', pc.replace_substring(texts, '"', '""'), '"'), texts)


def delimited_chunks(table: Any, separator: str, header: bool = True) -> Iterator[memoryview]:
    if header:
        names = csv_fields(texts_from(table.column_names), " " if table.num_columns == 1 else "")
        yield text_buffers(Pieces(names).join(Ragged.from_lists([range(len(names))]), separator, closing="\n"))[1]
    step = max(64, CELLS_AT_ONCE // max(table.num_columns, 1))
    parts = (table.slice(start, step) for start in range(0, table.num_rows, step))
    yield from map_lazily(lambda part: _delimited(part, separator), parts)


def _delimited(table: Any, separator: str) -> memoryview:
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


def distinct_texts(column: Any) -> tuple[Texts, Any]:
    """The distinct values as texts, and each row's place among them (-1 for null)."""
    if pa.types.is_dictionary(column.type) and len(column.dictionary) > len(column):
        column = column.dictionary_decode()
    encoded = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
    return encoded.dictionary.cast(pa.large_string()), encoded.indices.cast(pa.int32()).fill_null(-1).to_numpy()


def _write_workbook(table: Any, stream: IO[bytes], header: bool) -> None:
    import xlsxwriter

    if table.num_rows + header > SHEET_ROWS or table.num_columns > SHEET_COLUMNS:
        raise LimitError(
            f"{table.num_rows:,} rows of {table.num_columns:,} columns pass a worksheet's limit of "
            f"{SHEET_ROWS:,} by {SHEET_COLUMNS:,}. Write CSV or Parquet."
        )
    content = io.BytesIO()
    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    try:
        with xlsxwriter.Workbook(content, options) as book:
            sheet = book.add_worksheet()
            writers = {
                str: sheet.write_string,
                bool: sheet.write_boolean,
                float: sheet.write_number,
                int: sheet.write_number,
            }
            rows = (row for batch in table.to_batches(10_000) for row in zip(*batch.to_pydict().values(), strict=True))
            for column, name in enumerate(table.column_names if header else ()):
                sheet.write_string(0, column, name)
            for line, row in enumerate(rows, int(header)):
                # A row of empty cells would be taken for a blank line.
                for column, cell in enumerate(row if row.count(None) < len(row) else "?" * len(row)):
                    if cell is None:
                        continue
                    if type(cell) is float and not math.isfinite(cell):
                        cell = str(cell)
                    if writers.get(type(cell), sheet.write_datetime)(line, column, cell):
                        raise InputError(
                            f"{excerpt(cell)} is longer than a cell's {CELL_CHARACTERS:,} characters. Write CSV."
                        )
    except xlsxwriter.exceptions.FileCreateError as error:
        traceback.clear_frames(error.args[0].__traceback__)  # closes its zip file now, while that still works
        raise error.args[0] from None
    stream.write(content.getbuffer())
