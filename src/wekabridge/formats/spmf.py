"""FIMI and SPMF: numbers between spaces. SPMF adds comments, item names, utilities, times and sequence marks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from wekabridge.errors import warn
from wekabridge.formats.content import Cells, Content, Parser
from wekabridge.formats.decoding import Block
from wekabridge.formats.delimited.splitting import Dialect
from wekabridge.formats.tables import Grid, Utilities

NAME, OPTIONS = "FIMI or SPMF text", ("separator", "header", "skip_rows", "encoding")
SAMPLE_BYTES = 1 << 12
_NOTES = re.compile(rb"(?:[#%@][^\r\n]*+|[ \r\n]++)*+")
_NOTE_LINES = re.compile(rb"(?m)^[#%@].*")
_NAME = re.compile(rb"@ITEM=(\d+)=([^\r\n]*)")
# An item may carry a probability or a quantity, and follow a time. A line may end in utilities or a time.
_ITEMS = rb"(?:<\d+> )?\d++(?:[(\[][\d.]+[)\]])?(?: ++(?:\d++(?:[(\[][\d.]+[)\]])?|-[12]\b|<\d+>))*+"
_LINES = re.compile(
    rb"(?:[ \r\n]++|%s *+(?::-?[\d.]+:[\d. -]+(?::\d+)?|\|\d+|SUtility:\d+)? *+(?=[\r\n]|\Z))*+" % _ITEMS
)
_BEFORE_UTILITIES = re.compile(rb"(?m)^(?:[^#%@:\r\n]*:[^:\r\n]*:|[^\r\n]*)")
_NO_ITEM = re.compile(r"^-[12]$|^<\d+>$|[(\[][\d.]+[)\]]$")


def _first_rows(content: Content) -> bytes:
    data = content.head.data
    start = _NOTES.match(data).end()  # type: ignore[union-attr]
    stop = data.find(b"\n", start + SAMPLE_BYTES)
    return _NOTE_LINES.sub(b"", data[start : stop if stop > 0 else None])


def recognises(content: Content) -> bool:
    if content.options.get("header") or content.options.get("separator", " ") != " ":
        return False
    rows = _first_rows(content)
    if not rows.translate(None, b"0123456789 \r\n"):
        return re.search(rb"\d +\d", rows) is not None or b"@ITEM=" in content.head.data[:SAMPLE_BYTES]
    # Without a space between two numbers, a colon or a bar may as well be the separator.
    return re.search(rb"[\d)\]>] +-?\d", rows) is not None and _LINES.fullmatch(rows) is not None


def read(content: Content) -> list[Cells]:
    rows = _first_rows(content)
    ends = "S" if b"S" in rows else "".join(mark for mark in ":|" if mark.encode() in rows)
    parser = _Parser(Dialect(" ", stop_at=ends, comments="#%@"), has_marks=re.search(rb" -|[(\[<]", rows) is not None)
    has_names, has_utilities = b"@" in content.head.data and _NAME.search(content.head.data), ":" in ends
    if not has_names and not has_utilities:
        first, whole = parser.dialect.first_and_whole(content)
        return [Cells(parser.unmarked(first), lambda: parser.unmarked(whole()), how="space-separated", parser=parser)]
    blocks = list(content.blocks())
    numbered = _with_utilities(parser, blocks) if has_utilities else parser.parse(iter(blocks), is_first=True)
    if not has_names:
        return [Cells(numbered, how="space-separated, with SPMF's utilities", parser=parser)]
    # A name may stand anywhere in the file, so such a file is one chunk.
    names = {number.decode(): name.decode().strip() for each in blocks for number, name in _NAME.findall(each.data)}
    named = numbered.respelled(lambda number: names.get(number, number))
    return [Cells(named, options={"header": False}, how="with SPMF's item names")]


def _with_utilities(parser: _Parser, blocks: list[Block]) -> Grid:
    """A line is `items:their total:the utility of each`."""
    items = parser.parse(iter(blocks), is_first=True)
    after = (block._replace(data=_BEFORE_UTILITIES.sub(b"", block.data)) for block in blocks)
    cells = parser.dialect.parse(after, is_first=True)
    is_number = all(re.fullmatch(r"-?\d+\.?\d*", cell) for cell in cells.values)
    if is_number and np.array_equal(cells.lines, items.lines) and np.array_equal(cells.rows.indptr, items.rows.indptr):
        return replace(items, utilities=Utilities(cells.lines, cells.rows, cells.values.astype(float)))
    warn("some lines do not have one utility for each item, so the baskets get no amounts.")
    return items


@dataclass(frozen=True)
class _Parser(Parser):
    dialect: Dialect
    has_marks: bool

    def unmarked(self, grid: Grid) -> Grid:
        return grid.respelled(lambda cell: _NO_ITEM.sub("", cell)) if self.has_marks else grid

    def parse(self, blocks: Iterator[Block], *, is_first: bool) -> Grid:
        return self.unmarked(self.dialect.parse(blocks, is_first=is_first))

    def runs_on(self, data: bytes) -> bool:
        return self.dialect.runs_on(data)
