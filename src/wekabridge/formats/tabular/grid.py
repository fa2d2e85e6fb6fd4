"""Delimited text as ragged rows of dictionary codes. CSV libraries refuse ragged rows, and baskets are ragged."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wekabridge.errors import InputError
from wekabridge.formats.sources import Block, joined_while, require_text
from wekabridge.model.ragged import Ragged, offsets
from wekabridge.model.spans import merge_numbered, number_spans, padded, spans_of
from wekabridge.model.texts import Texts, texts_from
from wekabridge.runtime.kernels import Array, kernel
from wekabridge.runtime.threads import map_lazily

_BLANK, _ENDS_FIELD, _ENDS_ROW = 1, 2, 4
_QUOTE, _APOSTROPHE, _BACKTICK = b"\"'`"
FORMULA_STARTS = "=+-@"
_FORMULA = 8
_OPEN_QUOTE = re.compile(rb'(?:[^"]++|(?<![^,;\t| \r\n])"(?:[^"]++|"")*+"|(?<=[^,;\t| \r\n])")*+')


@dataclass(frozen=True)
class Dialect:
    separator: str
    stop_at: str = ""  # the rest of a line after this character is not items
    skipped_lines: int = 0

    @cached_property
    def classes(self) -> Array:
        classes = np.zeros(256, np.uint8)
        classes[list(FORMULA_STARTS.encode())] = _FORMULA
        classes[list(b" \t\x1a")] |= _BLANK
        if self.separator == " ":
            classes[list(b" \t\x1a")] |= _ENDS_FIELD
        else:
            classes[ord(self.separator)] = _ENDS_FIELD
        classes[list(f"\r\n{self.stop_at}".encode())] = _ENDS_FIELD | _ENDS_ROW
        return classes


@dataclass(frozen=True)
class Grid:
    rows: Ragged  # positions in `texts`; blank lines are left out
    texts: Texts
    lines: Array  # the line that each row starts on

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[str]]) -> Grid:
        codes, texts = number_spans(*spans_of(texts_from(cell for row in rows for cell in row)))
        sizes = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls(Ragged(offsets(sizes), codes), texts, np.arange(1, len(rows) + 1))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def values(self) -> Array:
        return np.fromiter(self.texts.to_pylist(), object, len(self.texts))

    def used_values(self, rows: Ragged) -> list[Any]:
        """With None for the texts that these rows lack, such as ids and the header's."""
        used = rows.value_counts(len(self.texts)).tolist()
        return [value if count else None for value, count in zip(self.values, used, strict=True)]

    def sample(self, rows: int) -> list[list[str]]:
        first = self.rows.between(0, min(rows, len(self)))
        used = int(first.indices.max(initial=-1)) + 1  # codes rise in order of first appearance
        return first.to_lists(np.fromiter(self.texts[:used].to_pylist(), object, used))

    def without_first(self, count: int) -> Grid:
        return replace(self, rows=self.rows.between(count, len(self)), lines=self.lines[count:]) if count else self

    def without_blank_rows(self) -> Grid:
        """Without rows of nothing but separators, as spreadsheets save an empty one, or a pasted code fence."""
        text, starts, stops = spans_of(self.texts)
        is_fence = (stops - starts == 3) & (text[starts] == _BACKTICK) & (text[stops - 1] == _BACKTICK)
        filled = (stops > starts) & ~is_fence
        rows = np.arange(len(self)) if filled.all() else np.flatnonzero(self.rows.row_sums(filled))
        return self if len(rows) == len(self) else replace(self, rows=self.rows.take(rows), lines=self.lines[rows])


def parse_grid(blocks: Iterator[Block], dialect: Dialect) -> Grid:
    return merged(grid_parts(blocks, dialect))


def grid_parts(blocks: Iterator[Block], dialect: Dialect) -> Iterator[Grid]:
    scratch = threading.local()
    return map_lazily(lambda block: split_block(block, dialect, scratch), joined_while(blocks, ends_in_quotes))


def ends_in_quotes(data: bytes) -> bool:
    if b'"' not in data or (not np.count_nonzero(np.frombuffer(data, np.uint8) == _QUOTE) % 2 and _is_plain(data)):
        return False
    found = _OPEN_QUOTE.match(data)
    return found is not None and found.end() < len(data)


def _is_plain(data: bytes) -> bool:
    """Whether the last line's own quotes pair up too, so that a stray inch mark cannot have evened the count."""
    return data[data.rfind(b"\n", 0, -1) + 1 :].count(b'"') % 2 == 0


def split_block(block: Block, dialect: Dialect, scratch: threading.local | None = None) -> Grid:
    size, scratch = len(require_text(block).data), scratch or threading.local()
    if getattr(scratch, "size", 0) < size + 2:
        scratch.size = size + size // 4 + 2
        scratch.buffers = np.empty((4, scratch.size), np.int32)
    text, (starts, stops, row_ends, lines) = padded(block.data), scratch.buffers
    skipped = dialect.skipped_lines - block.first_line + 1
    rows, open_line = _split_fields(text, size, dialect.classes, dialect.separator == " ", skipped, *scratch.buffers)
    if open_line >= 0:
        raise InputError(
            'a value opens with " but never closes. Close the quote, or double a quote that belongs to the text.',
            line=block.first_line + open_line,
        )
    codes, texts = number_spans(text, starts[: row_ends[rows]], stops[: row_ends[rows]])
    return Grid(Ragged(row_ends[: rows + 1], codes), texts, lines[:rows] + np.int32(block.first_line))


def merged(parts: Iterable[Grid]) -> Grid:
    grids = list(parts) or [Grid.from_lists([])]
    rows, texts = merge_numbered([(grid.rows, grid.texts) for grid in grids])
    return Grid(rows, texts, np.concatenate([grid.lines for grid in grids]))


@kernel
def _split_fields(
    text: Array, end: int, classes: Array, spaced: bool, skipped: int,
    starts: Array, stops: Array, row_ends: Array, lines: Array,
) -> tuple[int, int]:  # fmt: skip
    """Fields are trimmed and unquoted in place. Returns the rows, and the line of an unclosed quote or -1."""
    at = fields = rows = line = 0
    row_ends[0] = 0
    while at < end:
        first, first_line = fields, line
        quoted = False
        while line >= skipped:
            while classes[text[np.uint64(at)]] & _BLANK:
                at += 1
            start = stop = at
            if text[np.uint64(at)] == _QUOTE:
                close = at + 1
                breaks = 0
                while close < end and (text[np.uint64(close)] != _QUOTE or text[np.uint64(close + 1)] == _QUOTE):
                    breaks += text[np.uint64(close)] == 10
                    close += 1 + (text[np.uint64(close)] == _QUOTE)
                after = close + 1
                while after < end and classes[text[after]] & (_BLANK | _ENDS_FIELD) == _BLANK:
                    after += 1
                if close < end and classes[text[after]] & _ENDS_FIELD:
                    at += 1
                    while at < close:
                        text[np.uint64(stop)] = text[np.uint64(at)]
                        stop += 1
                        at += 1 + (text[np.uint64(at)] == _QUOTE)
                    at, line, quoted = after, line + breaks, True
                elif breaks or close >= end:
                    return rows, line
            if at == start:  # not quoted, or only in part, as in "Best" pizza
                while not classes[text[np.uint64(at)]] & _ENDS_FIELD:
                    at += 1
                stop = at
                while not spaced and stop > start and classes[text[np.uint64(stop - 1)]] & _BLANK:
                    stop -= 1
            if text[np.uint64(start)] == _APOSTROPHE:
                # The apostrophe that keeps a spreadsheet from running a text as a formula.
                after = start
                while after < stop and text[after] == _APOSTROPHE:
                    after += 1
                start += after < stop and classes[text[after]] & _FORMULA != 0
            starts[np.uint64(fields)], stops[np.uint64(fields)] = start, stop
            fields += stop > start or not spaced
            if classes[text[np.uint64(at)]] & _ENDS_ROW:
                break
            at += 1
        while text[np.uint64(at)] != 10 and text[np.uint64(at)] != 13:
            at += 1
        at += 1 + (text[np.uint64(at)] == 13 and text[np.uint64(at + 1)] == 10)
        line += 1
        if fields == first + 1 and starts[first] == stops[first] and not quoted:
            fields = first
        if fields > first:
            lines[rows] = first_line
            rows += 1
            row_ends[rows] = fields
    return rows, -1
