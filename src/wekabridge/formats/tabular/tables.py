"""Reading a file into named columns, and columns into a typed Dataset."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import IO, Any

import numpy as np
import pyarrow as pa

from wekabridge.errors import InputError, excerpt, listing
from wekabridge.formats.options import Reading
from wekabridge.formats.tabular.columns import Column, column_of_series, columns_of_grid, select, with_numbers
from wekabridge.formats.tabular.grid import Grid
from wekabridge.model.attributes import DATE, NUMERIC, STRING, Attribute
from wekabridge.model.dataset import Dataset, is_free_text, nominal_column
from wekabridge.model.dates import parse_dates
from wekabridge.model.texts import texts_from

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_START = b"PAR1"
MAX_WORKBOOK_BYTES = 1 << 31
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d)?(\.\d{3})?(Z|[+-]\d\d:?\d\d)?)?")


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    lines: Any = None  # the line of each row, when it came from a file
    index: Column | None = None  # a frame's own row labels

    @property
    def height(self) -> int:
        return self.columns[0].height if self.columns else 0


def column_names(header: Sequence[str], body: Grid) -> list[str]:
    names, widths = [name.strip() for name in header], body.rows.sizes
    if (
        len(body)
        and (widths == len(names) + 1).all()
        and (body.values[body.rows.indices[body.rows.indptr[1:] - 1]] != "").any()
    ):
        return ["", *names]  # R writes no name above its row names
    while len(names) > 1 and not names[-1] and not _holds_anything(body, len(names) - 1):
        names.pop()
    return names


def _holds_anything(body: Grid, position: int) -> bool:
    cells = body.rows.indices[body.rows.indptr[:-1][body.rows.sizes > position] + position]
    return bool((body.values != "")[cells].any())


def table_of_grid(body: Grid, names: Sequence[str], separator: str) -> Table:
    columns = [with_numbers(column, separator) for column in columns_of_grid(body, names)]
    return Table([column for column in columns if column.name or len(column.values)], body.lines)


def row_labels(frame: Any) -> Any:
    """A frame's index, unless it just counts the rows."""
    index = frame.index
    if index.names == [None] and index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index))):
        return None
    return np.fromiter(index.tolist(), object, len(index))


def table_of_frame(frame: Any, reading: Reading) -> Table:
    if any(name in frame.index.names and name not in frame.columns for name in reading.named_columns):
        frame = frame.reset_index()
    labels = row_labels(frame)
    index = None if labels is None else Column("index", labels, np.arange(len(labels)), len(labels))
    return Table([column_of_series(name, series) for name, series in frame.items()], index=index)


def frame_of_arrow(table: Any) -> Any:
    frame = table.to_pandas(integer_object_nulls=True)  # as floats, long ids would merge
    frame.attrs = json.loads((table.schema.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    return frame


def read_parquet(stream: IO[bytes]) -> Any:
    from pyarrow import parquet

    try:
        return parquet.read_table(pa.BufferReader(stream.read()))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it is not a whole Parquet file: {error}") from None


def read_workbook(stream: IO[bytes], sheet: str | None) -> Grid:
    """One sheet, spelled as a CSV export of it would be."""
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook

    content = io.BytesIO(stream.read())
    try:
        if zipfile.is_zipfile(content):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
            if unpacked > MAX_WORKBOOK_BYTES:
                raise InputError(f"it unpacks to more than the limit of {MAX_WORKBOOK_BYTES >> 30} GB. Save it as CSV.")
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in book.sheet_names
            if sheet in (None, name)
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"it is not a whole spreadsheet: {error}") from None
    filled = [each for each in sheets.values() if each.height] or list(sheets.values())[:1]
    if len(filled) != 1:
        raise InputError(f"choose one of the sheets {listing(book.sheet_names)} with `sheet=`.")
    grid = Grid.from_lists([list(map(_cell_text, row)) for row in filled[0].to_python()])
    return Grid(grid.rows, grid.texts, grid.lines + (filled[0].start or (0, 0))[0])


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    if isinstance(cell, datetime):
        return cell.isoformat(timespec="milliseconds" if cell.microsecond else "seconds")
    return cell.isoformat() if isinstance(cell, time) else str(cell)


def typed_dataset(relation: str, table: Table, reading: Reading) -> Dataset:
    """Numbers become numeric, ISO dates become dates, and other text nominal unless it is mostly distinct."""
    as_labels, attributes, cells = select(table.columns, reading.nominal, "nominal"), [], []
    texts: list[str] = []
    for position, column in enumerate(table.columns):
        name, spelled = column.name or f"column {position + 1}", list(map(str, column.values))
        attribute, values = Attribute(name, NUMERIC), None if column in as_labels else column.numbers
        if values is None and column not in as_labels:
            attribute, values = _as_dates(name, spelled)
        if values is None and column not in as_labels and is_free_text(len(spelled), column.height):
            attribute, values = Attribute(name, STRING), np.arange(len(spelled)) + len(texts)
            texts += spelled
        if values is None:
            attribute, own = nominal_column(name, spelled, column.codes)
        else:
            own = np.append(values, np.nan)[column.codes]
        attributes.append(attribute)
        cells.append(own)
    return Dataset.from_columns(relation, attributes, cells, texts=texts_from(texts))


def _as_dates(name: str, spelled: list[str]) -> tuple[Attribute, Any]:
    found = _ISO_DATE.fullmatch(spelled[0]) if spelled else None
    if not found:
        return Attribute(name, STRING), None
    clock = found[1] and ("'T'" if found[1] == "T" else " ") + "HH:mm"
    parts = zip((clock, ":ss", ".SSS", "XXX"), found.groups(), strict=True)
    pattern = "yyyy-MM-dd" + "".join(part for part, present in parts if present)
    moments = parse_dates(texts_from(spelled), pattern)
    return Attribute(name, DATE, date_format=pattern), None if np.isnan(moments).any() else moments


def describe_columns(columns: Sequence[Column]) -> str:
    """The names with a sample value each, for a message."""
    shown = [
        f"{excerpt(column.name, 30)} (such as {excerpt(column.values[0], 20)})"
        if len(column.values)
        else excerpt(column.name)
        for column in columns[:10]
    ]
    return ", ".join(shown) + (f" and {len(columns) - 10:,} more" if len(columns) > 10 else "")
