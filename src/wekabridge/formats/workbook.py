"""Spreadsheets: read through calamine, and written so that text stays text."""

from __future__ import annotations

import io
import math
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO, TYPE_CHECKING, cast

from wekabridge.errors import InputError, LimitError, excerpt, listing
from wekabridge.formats.content import Cells, Content
from wekabridge.formats.tables import Grid

if TYPE_CHECKING:
    import pyarrow as pa
    from python_calamine import CalamineSheet
    from xlsxwriter.workbook import Workbook
    from xlsxwriter.worksheet import Worksheet

NAME, OPTIONS, SUFFIXES = "a workbook", ("header", "skip_rows", "sheet"), (".xlsx",)
SETTINGS_SHEET = "Settings"  # of a saved result
HEADER_ROW = "for loading"  # names its hidden rows, which hold the result's header
MAX_WORKBOOK_BYTES = 1 << 31
SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767


def recognises(content: Content) -> bool:
    return content.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read(content: Content) -> list[Cells]:
    sheets = every_sheet(content)
    return [cells for cells in sheets if not header_pieces(cells)] or sheets


def header_pieces(sheet: Cells) -> list[str]:
    """Those of a saved result's header, if this is its sheet of settings."""
    rows = cast(Grid, sheet.first).to_lists() if sheet.options["sheet"] == SETTINGS_SHEET else []
    return [row[1] for row in rows if len(row) > 1 and row[0] == HEADER_ROW]


def every_sheet(content: Content) -> list[Cells]:
    """Each sheet that holds anything, spelled as a CSV export of it would be."""
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook

    file, wanted = io.BytesIO(content.stream.read()), content.options.get("sheet")
    try:
        members = zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else []
        if sum(member.file_size for member in members) > MAX_WORKBOOK_BYTES:
            raise InputError(f"it unpacks to more than the limit of {MAX_WORKBOOK_BYTES >> 30} GB. Save it as CSV.")
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        names = [name for name in book.sheet_names if wanted in (None, name)]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"it is not a whole spreadsheet: {error}. If it is a zip archive, unpack it.") from None
    if not sheets:
        raise InputError(f"`sheet=` names {excerpt(wanted)}, but the sheets are {listing(book.sheet_names)}.")
    filled = sorted((sheet for sheet in sheets if sheet.height), key=lambda sheet: -sheet.height) or sheets[:1]
    return [
        Cells(_grid(sheet, content.options.get("skip_rows") or 0), options={"sheet": sheet.name}) for sheet in filled
    ]


def _grid(sheet: CalamineSheet, skipped: int) -> Grid:
    rows = [list(map(_cell_text, row)) for row in sheet.to_python()]
    return Grid.from_lists(rows, (sheet.start or (0, 0))[0] + 1).from_line(skipped + 1)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e21:
        return str(int(cell))
    if isinstance(cell, datetime):
        return cell.isoformat(timespec="milliseconds" if cell.microsecond else "seconds")
    return str(cell).strip()


def write(table: pa.Table, stream: IO[bytes], suffix: str, header: bool) -> None:
    with new_workbook(stream) as book:
        fill_sheet(book.add_worksheet(), table, header=header)


@contextmanager
def new_workbook(stream: IO[bytes]) -> Iterator[Workbook]:
    import xlsxwriter

    content = io.BytesIO()
    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    try:
        with xlsxwriter.Workbook(content, options) as book:
            yield book
    except xlsxwriter.exceptions.FileCreateError as error:
        traceback.clear_frames(error.args[0].__traceback__)  # closes its zip file now, while that still works
        raise error.args[0] from None
    stream.write(content.getbuffer())


def fill_sheet(sheet: Worksheet, table: pa.Table, *, header: bool = True, heading: object = None) -> None:
    """`heading` is the format of the header's cells."""
    if table.num_rows + header > SHEET_ROWS or table.num_columns > SHEET_COLUMNS:
        raise LimitError(
            f"{table.num_rows:,} rows of {table.num_columns:,} columns pass a worksheet's limit of "
            f"{SHEET_ROWS:,} by {SHEET_COLUMNS:,}. Write CSV or Parquet."
        )

    def write_text(line: int, column: int, text: str, *style: object) -> object:
        if text.startswith("<r>"):  # XlsxWriter would take it for its own markup, and write it as it is
            return sheet.write_rich_string(line, column, text[0], text[1], text[2:], *style)
        return sheet.write_string(line, column, text, *style)

    writers = {str: write_text, bool: sheet.write_boolean, float: sheet.write_number, int: sheet.write_number}
    rows = (row for batch in table.to_batches(10_000) for row in zip(*batch.to_pydict().values(), strict=True))
    if header:
        style = [heading] if heading else []
        for column, name in enumerate(table.column_names):
            write_text(0, column, name, *style)
    for line, row in enumerate(rows, int(header)):
        # A row of empty cells would be taken for a blank line.
        for column, cell in enumerate(row if row.count(None) < len(row) else "?" * len(row)):
            if cell is None:
                continue
            if type(cell) is float and not math.isfinite(cell):
                cell = str(cell)
            elif isinstance(cell, datetime) and cell.year <= 1900:  # before a worksheet's calendar is right
                cell = _cell_text(cell.replace(tzinfo=None))
            if writers.get(type(cell), sheet.write_datetime)(line, column, cell):
                raise InputError(f"{excerpt(cell)} is longer than a cell's {CELL_CHARACTERS:,} characters. Write CSV.")
