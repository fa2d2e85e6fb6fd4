"""Opening a file, and the ways in which its format takes it apart."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import cast

from wekabridge.errors import InputError, as_arguments
from wekabridge.formats import json_text, spmf
from wekabridge.formats.content import Cells, Content, FormatOptions
from wekabridge.formats.delimited import format as delimited
from wekabridge.formats.registry import format_of
from wekabridge.formats.sources import Source, opened
from wekabridge.formats.tables import Chunk, Grid
from wekabridge.reading.documents import layouts_of_emoji_lines
from wekabridge.reading.inference.headers import HEADER, header_choices
from wekabridge.reading.names import role_of
from wekabridge.reading.options import TEXT_LAYOUTS, ReadOptions
from wekabridge.reading.plans import Plan


@contextmanager
def open_content(source: Source, options: ReadOptions) -> Iterator[Content]:
    own = {name: value for name, value in options.items() if name in FormatOptions.__annotations__}
    with opened(source) as file:
        yield Content(source, file, cast(FormatOptions, own))


def ways_of(content: Content, options: ReadOptions) -> list[Cells]:
    """Those of the file's format; and for plain text, a document on each line where that may be meant."""
    form = format_of(content)
    if form not in (delimited, spmf) and (form is not json_text or content.suffix.endswith(("json", "jsonl"))):
        return list(form.read(content))
    has_columns = options.keys() & {"id", "item", "ignore", "separator", "where", "group"} or options.get("header")
    if options.get("layout") in TEXT_LAYOUTS and not has_columns:
        return (_under_header(content) if "header" not in options else []) or [delimited.read_lines(content)]
    is_open = options.keys() <= {"encoding", "skip_rows", "exclude"}
    layouts = layouts_of_emoji_lines(content.head.data) if is_open else ()
    if not layouts:
        return list(form.read(content))
    lines, ways = [delimited.read_lines(content)], []
    for layout in layouts:
        with suppress(InputError):  # prose need not be well-formed CSV
            own = lines if layout in TEXT_LAYOUTS else delimited.read(content, reads_ahead=False)
            ways += [replace(cells, options={**cells.options, "layout": layout}) for cells in own]  # type: ignore[typeddict-unknown-key]
    return ways


def _under_header(content: Content) -> list[Cells]:
    """A CSV of texts has named columns, or is just one document a line."""
    if content.suffix in (".csv", ".tsv"):
        with suppress(InputError):
            cells = delimited.read(content, reads_ahead=False)[0]
            rows = cast(Grid, cells.first).head(200).to_lists()
            is_table = len(set(map(len, rows))) == 1 and len(rows[0]) > 1 and header_choices(rows) == HEADER
            if is_table or (rows and _names_a_text_column(rows[0])):
                if len(rows[0]) == 1:  # the spaces of its texts are no separators
                    content.options["separator"] = ","
                    cells = delimited.read(content, reads_ahead=False)[0]
                return [replace(cells, options={**cells.options, "header": True})]
    return []


def _names_a_text_column(row: list[str]) -> bool:
    is_terse = " ".join(row).count(" ") < 2 * len(row)
    return is_terse and any(role_of(name) == "text" for name in row)


@contextmanager
def plain_rows(source: Source, options: ReadOptions) -> Iterator[Grid]:
    """The rows of a text or a sheet, for files that hold no baskets."""
    with open_content(source, options) as content:
        ways = format_of(content).read(content)
        if len(ways) > 1:
            raise InputError(f"pass {' or '.join(as_arguments(cells.options) for cells in ways)}.")
        if not isinstance(grid := whole(ways[0]), Grid):
            raise InputError("expected delimited text or a worksheet.")
        yield grid.without_blank_rows()


def whole(cells: Cells) -> Chunk:
    return cells.first if cells.whole is None else cells.whole()


def description(plan: Plan, encoding: str | None) -> str:
    """How the source was read. The encoding is known only once all of it was."""
    sheet = f", on the sheet {plan.options['sheet']!r}" if "sheet" in plan.options else ""
    return plan.description + sheet + (f", encoded as {encoding}" if encoding not in (None, "utf-8") else "")
