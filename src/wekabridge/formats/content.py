"""What every format is given, and what it gives back."""

from __future__ import annotations

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TypedDict

from wekabridge.errors import InputError
from wekabridge.formats.decoding import Block, Decoder, joined_while, without_first_lines
from wekabridge.formats.sources import Opened, Source, stem_of, suffix_of
from wekabridge.formats.tables import Chunk

HEAD_BYTES, HEAD_LINES = 1 << 19, 30


class FormatOptions(TypedDict, total=False):
    separator: str | None
    header: bool | None
    skip_rows: int | None
    sheet: str | None
    encoding: str | None


class Content:
    """An open source. Binary formats read `stream`; text formats read `head` and then `rest`."""

    def __init__(self, source: Source, file: Opened, options: FormatOptions) -> None:
        self.stream, self.path, self.options = file.stream, file.path, options
        self.stem, self.suffix = stem_of(source), suffix_of(source)
        self.start = file.stream.peek(8)[:8]
        self.decoder = Decoder(options.get("encoding") or file.charset)
        if isinstance(source, io.TextIOBase) and self.decoder.encoding not in (None, "utf-8"):
            raise InputError("it is open as text, so `encoding=` comes too late. Pass that to open().")
        self.rest = without_first_lines(self.decoder.blocks(file.stream), options.get("skip_rows") or 0)

    @cached_property
    def head(self) -> Block:
        """The first lines, on which alone the reading depends."""

        def is_short(data: bytes) -> bool:
            return len(data) < HEAD_BYTES or len(data.split(b"\n", HEAD_LINES)) <= HEAD_LINES

        return next(joined_while(self.rest, is_short), Block(b"", 1))

    def blocks(self) -> Iterator[Block]:
        return chain([self.head], self.rest)


class Parser(ABC):
    """Reads any run of whole rows of a text, in any process."""

    end_of_header = b""  # in lower case; the first run must reach past it

    @abstractmethod
    def parse(self, blocks: Iterator[Block], *, is_first: bool) -> Chunk: ...

    def runs_on(self, data: bytes) -> bool:
        """Whether a value continues past the end of these lines."""
        return False


@dataclass(frozen=True)
class Cells:
    """One way to take a source apart into cells. A file with several sheets, or separators, has several."""

    first: Chunk
    whole: Callable[[], Chunk] | None = None  # None when `first` is all
    options: FormatOptions = field(default_factory=FormatOptions)  # those that choose this way among others
    how: str = ""
    parser: Parser | None = None
    cut: Callable[[int], list[Callable[[], Chunk]]] | None = None  # into that many pieces that any process can read
