"""Delimited text as ragged rows of dictionary codes. CSV libraries refuse ragged rows, and baskets are ragged."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.spans import number_spans, padded
from wekabridge.errors import InputError, as_arguments, excerpt
from wekabridge.formats.content import Content, Parser
from wekabridge.formats.decoding import Block, joined_while, require_text
from wekabridge.formats.tables import Grid
from wekabridge.runtime.intrinsics import load_word, lowest_bit, unsigned
from wekabridge.runtime.kernels import Array, helper, kernel
from wekabridge.runtime.threads import map_lazily

FORMULA_STARTS = "=+-@"
_BLANK, _ENDS_FIELD, _ENDS_ROW, _FORMULA, _COMMENT, _OPENS_QUOTE = 1, 2, 4, 8, 16, 32
_NOT_PLAIN = _BLANK | _ENDS_FIELD | _OPENS_QUOTE
_EACH_BYTE, _HIGH_BITS = (int.from_bytes(bytes([byte]) * 8, "little", signed=True) for byte in (1, 128))
_QUOTE, _APOSTROPHE, _BACKSLASH = b"\"'\\"
_OPEN_QUOTE = re.compile(rb'(?:[^"]++|(?<![^,;\t| \r\n])"(?:[^"]++|"")*+"|(?<=[^,;\t| \r\n])")*+')


@dataclass(frozen=True)
class Dialect(Parser):
    separator: str
    stop_at: str = ""  # the rest of a line after one of these is not cells
    comments: str = ""  # nor is a line that starts with one of these
    skipped_lines: int = 0
    rewrite: tuple[bytes, Callable[[re.Match[bytes]], bytes]] | None = None  # makes plain rows of the lines
    unseen: str = ""  # marks that the first lines lacked, and that might have been the separator

    @cached_property
    def classes(self) -> Array:
        classes = np.zeros(256, np.uint8)
        classes[list(FORMULA_STARTS.encode())] = _FORMULA
        classes[[_QUOTE, _APOSTROPHE]] = _OPENS_QUOTE
        classes[list(self.comments.encode())] |= _COMMENT
        classes[list(b" \t\x1a")] |= (_BLANK | _ENDS_FIELD) if self.separator == " " else _BLANK
        if self.separator != " ":
            classes[ord(self.separator)] = _ENDS_FIELD
        classes[list(f"\r\n{self.stop_at}".encode())] = _ENDS_FIELD | _ENDS_ROW
        return classes

    def runs_on(self, data: bytes) -> bool:
        if b'"' not in data:
            return False
        # The last line's own quotes must pair up too, or a stray inch mark could have evened the count.
        last_line = data[data.rfind(b"\n", 0, -1) + 1 :]
        if np.count_nonzero(np.frombuffer(data, np.uint8) == _QUOTE) % 2 == 0 == last_line.count(b'"') % 2:
            return False
        found = _OPEN_QUOTE.match(data)
        return found is not None and found.end() < len(data)

    def parse(self, blocks: Iterator[Block], *, is_first: bool) -> Grid:
        return Grid.merged(self._grids(blocks))

    def first_and_whole(self, content: Content, *, reads_ahead: bool = True) -> tuple[Grid, Callable[[], Grid]]:
        """The cells of the head, and a function that adds the rest.

        With `reads_ahead` other threads go on splitting meanwhile, so nothing else can read the content afterwards.
        """
        content.head = next(joined_while(content.blocks(), self.runs_on))
        grids = self._grids(content.blocks() if reads_ahead else iter([content.head]))
        first = next(grids)
        return first, lambda: Grid.merged(chain([first], grids if reads_ahead else self._grids(content.rest)))

    def _grids(self, blocks: Iterator[Block]) -> Iterator[Grid]:
        scratch = threading.local()
        return map_lazily(lambda block: self._split(block, scratch), joined_while(blocks, self.runs_on))

    def _split(self, block: Block, scratch: threading.local) -> Grid:
        data = require_text(block).data
        if self.unseen and any(mark in data for mark in self.unseen.encode()):
            self._refuse_late_separator(block)
        if self.rewrite is not None:
            data = re.sub(*self.rewrite, data)
        if getattr(scratch, "size", 0) < len(data) + 2:
            scratch.size = len(data) + len(data) // 4 + 2
            scratch.buffers = np.empty((4, scratch.size), np.int32)
        text, (starts, stops, row_ends, lines) = padded(data), scratch.buffers
        skipped = self.skipped_lines - block.first_line + 1
        rows, open_line = _split_fields(text, len(data), self.classes, ord(self.separator), skipped, *scratch.buffers)
        if open_line >= 0:
            raise InputError(
                'a value opens with " but never closes. Close the quote, or double a quote that belongs to the text.',
                line=block.first_line + open_line,
            )
        codes, texts = number_spans(text, starts[: row_ends[rows]], stops[: row_ends[rows]])
        lines = lines[:rows] + np.int32(block.first_line)
        return Grid(Ragged(row_ends[: rows + 1], codes), texts, lines, self.separator in ";\t")

    def _refuse_late_separator(self, block: Block) -> None:
        found = re.search(rb'(?m)^[^"#\r\n]*?[^"\s]([%s]) *[^"\s][^"\r\n]*\r?$' % self.unseen.encode(), block.data)
        if found and block.line_at(found.start()) > self.skipped_lines:
            raise InputError(
                f"the first lines hold no separator, but this one is {excerpt(found[0].decode().strip())}. Pass "
                f'{as_arguments({"separator": found[1].decode()})} to split it, or `separator=","` to keep it whole.',
                line=block.line_at(found.start()),
            )


@helper
def _near_field_end(text: Array, at: int, separator: int) -> int:
    """The next separator or control character, looked for in eight bytes at a time."""
    while True:
        word = load_word(text, at)
        others = word ^ separator * _EACH_BYTE
        found = ((others - _EACH_BYTE) & ~others | (word - 14 * _EACH_BYTE) & ~word) & _HIGH_BITS
        if found:
            return at + (lowest_bit(found) >> 3)
        at += 8


@helper
def _field_end(text: Array, close: int, end: int, classes: Array) -> int:
    """Where the field ends, if only blanks follow the closing quote; else -1."""
    after = close + 1
    while after < end and classes[text[after]] & (_BLANK | _ENDS_FIELD) == _BLANK:
        after += 1
    return after if close < end and classes[text[after]] & _ENDS_FIELD else -1


@helper
def _unquote(text: Array, start: int, close: int, escape: int) -> int:
    """Moves what the quotes hold to `start`, and returns its end."""
    stop, at = start, start + 1
    while at < close:
        following = text[unsigned(at + 1)]
        if text[unsigned(at)] == escape and (following == escape or _QUOTE <= following <= _APOSTROPHE):
            at += 1
        text[unsigned(stop)] = text[unsigned(at)]
        stop, at = stop + 1, at + 1
    return stop


@kernel
def _split_fields(
    text: Array, end: int, classes: Array, separator: int, skipped: int,
    starts: Array, stops: Array, row_ends: Array, lines: Array,
) -> tuple[int, int]:  # fmt: skip
    """Fields are trimmed and unquoted in place. Returns the rows, and the line of an unclosed quote or -1."""
    at = fields = rows = line = 0
    spaced = separator == 32
    row_ends[0] = 0
    while at < end:
        first, first_line = fields, line
        quoted = False
        is_row = line >= skipped and not classes[text[unsigned(at)]] & _COMMENT
        while is_row:
            # Most fields are plain: not empty, with no quote and no blank at either end.
            start = at
            while not classes[text[unsigned(at)]] & _NOT_PLAIN:
                if not spaced:
                    at = _near_field_end(text, at, separator)
                while not classes[text[unsigned(at)]] & _ENDS_FIELD:
                    at += 1
                if classes[text[unsigned(at - 1)]] & _BLANK:
                    break
                starts[unsigned(fields)], stops[unsigned(fields)] = start, at
                fields += 1
                if classes[text[unsigned(at)]] & _ENDS_ROW:
                    is_row = False
                    break
                start = at = at + 1
            if not is_row:
                break
            at = start
            while classes[text[unsigned(at)]] & _BLANK:
                at += 1
            start = stop = at
            opening = text[unsigned(at)]
            if opening == _QUOTE:
                close, breaks = at + 1, 0
                while close < end and (text[unsigned(close)] != _QUOTE or text[unsigned(close + 1)] == _QUOTE):
                    breaks += text[unsigned(close)] == 10
                    close += 1 + (text[unsigned(close)] == _QUOTE)
                after = _field_end(text, close, end, classes)
                if after >= 0:
                    at, stop, line, quoted = after, _unquote(text, start, close, _QUOTE), line + breaks, True
                elif breaks or close >= end:
                    return rows, line
            elif opening == _APOSTROPHE and not classes[text[at + 1]] & _FORMULA:  # Weka's quoting, within a line
                close = at + 1
                while close < end and text[close] != _APOSTROPHE and text[close] != 10 and text[close] != 13:
                    close += 1 + (text[close] == _BACKSLASH and text[close + 1] > 13)
                after = _field_end(text, close, end, classes) if text[close] == _APOSTROPHE else -1
                if after >= 0:
                    at, stop, quoted = after, _unquote(text, start, close, _BACKSLASH), True
            if at == start:  # not quoted, or only in part, as in "Best" pizza
                while not classes[text[unsigned(at)]] & _ENDS_FIELD:
                    at += 1
                stop = at
                while not spaced and stop > start and classes[text[unsigned(stop - 1)]] & _BLANK:
                    stop -= 1
            if text[unsigned(start)] == _APOSTROPHE:
                # The apostrophe that keeps a spreadsheet from running a text as a formula.
                after = start
                while after < stop and text[after] == _APOSTROPHE:
                    after += 1
                start += after < stop and classes[text[after]] & _FORMULA != 0
            starts[unsigned(fields)], stops[unsigned(fields)] = start, stop
            fields += stop > start or not spaced
            if classes[text[unsigned(at)]] & _ENDS_ROW:
                break
            at += 1
        while text[unsigned(at)] != 10 and text[unsigned(at)] != 13:
            at += 1
        at += 1 + (text[unsigned(at)] == 13 and text[unsigned(at + 1)] == 10)
        line += 1
        if fields == first + 1 and starts[first] == stops[first] and not quoted:
            fields = first
        if fields > first:
            lines[rows] = first_line
            rows += 1
            row_ends[rows] = fields
    return rows, -1
