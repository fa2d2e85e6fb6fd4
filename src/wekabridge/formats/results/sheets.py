"""A result as a workbook that can be handed on as it is, and that loads again."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from wekabridge.formats.results.header import header_text, parse_header
from wekabridge.formats.results.names import plain_set_texts
from wekabridge.formats.results.tables import SET_COLUMNS, result_table
from wekabridge.formats.workbook import CELL_CHARACTERS, HEADER_ROW, SETTINGS_SHEET, fill_sheet, new_workbook
from wekabridge.model.findings import RULE
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.measure_names import MeasureNames
from wekabridge.model.rules import Rules
from wekabridge.model.settings import Arguments, Json

_SHARES = ("support", "confidence")
_WORDS = (*SET_COLUMNS, RULE)
_NARROWEST, _WIDEST = 10, 60


def write_sheets(result: Itemsets | Rules, stream: IO[bytes], measures: MeasureNames) -> None:
    header = header_text(result)
    has_numbers = parse_header(header).has_numbers
    table = result_table(result, measures, lambda *sets: plain_set_texts(*sets, has_numbers=has_numbers))
    with new_workbook(stream) as book:
        heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#EDEFF2"})
        sheet = book.add_worksheet(type(result).__name__)
        for at, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
            style = {"num_format": _number_format(name, column), "align": "left" if name in _WORDS else "right"}
            sheet.set_column(at, at, _width(name, column), book.add_format(style))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.num_rows, table.num_columns - 1)
        fill_sheet(sheet, table, heading=heading)

        # No space is left to be trimmed from the end of a piece.
        header = header.replace(" ", "\\u0020")
        hidden = [(HEADER_ROW, header[at : at + CELL_CHARACTERS]) for at in range(0, len(header), CELL_CHARACTERS)]
        shown = [(name, value[:1000]) for name, value in _settings_rows(result)]
        sheet = book.add_worksheet(SETTINGS_SHEET)
        sheet.set_column(0, 0, 28)
        sheet.set_column(1, 1, 100)
        for row in range(len(hidden)):
            sheet.set_row(1 + len(shown) + row, options={"hidden": True})
        names, values = zip(*shown, *hidden, strict=True)
        fill_sheet(sheet, pa.table({"setting": names, "value": values}), heading=heading)


def _number_format(name: str, column: pa.ChunkedArray) -> str:
    if pa.types.is_integer(column.type):
        return "#,##0"
    if not pa.types.is_floating(column.type):
        return "@"
    if name.endswith("value") and not name.endswith("p_value"):
        return "#,##0.00"
    if name.endswith("p_value") and not name.startswith("log"):
        return "0.0E+00"
    if name.endswith(_SHARES):
        return "0.00%"
    return "0.00" if name.endswith(("lift", "conviction")) else "0.0000"


def _width(name: str, column: pa.ChunkedArray) -> int:
    longest = pc.max(pc.utf8_length(column.cast(pa.large_string()))).as_py() if name in _WORDS else 0
    return min(max(_NARROWEST, len(name) + 4, (longest or 0) + 2), _WIDEST)  # 4 for the filter's button


def _settings_rows(result: Itemsets | Rules) -> Iterator[tuple[str, str]]:
    settings = result.settings
    yield "data", settings["data"] or "in memory"
    yield "baskets", f"{result.n:,}" if result.n else "not known"
    if settings["read_as"]:
        yield "read as", settings["read_as"]
    if settings["reading"]:
        yield "reading options", _arguments(settings["reading"])
    yield from ((f"bin edges of {name}", _value(edges)) for name, edges in settings["bins"].items())
    yield from (("before mining", _step(step)) for step in settings["preparation"])
    yield from ((name, _value(value)) for name, value in settings["thresholds"].items())
    yield from (("then", _step(step)) for step in settings["steps"])


def _value(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _arguments(arguments: Arguments) -> str:
    return ", ".join(f"{name} = {_value(value)}" for name, value in arguments.items() if name != "step")


def _step(step: Arguments) -> str:
    return f"{step['step']}: {_arguments(step)}".removesuffix(": ")
