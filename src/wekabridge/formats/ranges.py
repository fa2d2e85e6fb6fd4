"""Cutting a text file into ranges of whole rows, which any process can read by itself."""

from __future__ import annotations

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import IO

from wekabridge.formats.content import HEAD_BYTES, Content, Parser
from wekabridge.formats.decoding import BLOCK_BYTES, Block, Decoder, detect_encoding, joined_while, without_first_lines
from wekabridge.formats.sources import open_path, size_of
from wekabridge.formats.tables import Chunk


@dataclass(frozen=True)
class TextRange:
    path: str
    parser: Parser
    encoding: str
    skip_rows: int
    start: int = 0
    stop: int = 0
    first_line: int = 1

    def __call__(self) -> Chunk:
        with open_path(self.path) as file:
            file.seek(self.start)
            blocks = Decoder(self.encoding).blocks(io.BytesIO(file.read(self.stop - self.start)), self.first_line)
        return self.parser.parse(without_first_lines(blocks, self.skip_rows), is_first=self.start == 0)


def text_ranges(content: Content, parser: Parser, pieces: int, *, careful: bool) -> list[TextRange]:
    """None for a file that cannot be cut: gzip, UTF-16, or CR line ends.

    Past the head, a quick cut may fall inside a quoted value, and guesses the line numbers and that the text is
    UTF-8. Any of that ends in an error. A `careful` cut scans the whole file, and is right.
    """
    encoding = content.decoder.encoding
    if content.path is None or b"\n" not in content.head.data or str(encoding).startswith(("utf-16", "utf-32")):
        return []
    size, ranges = size_of(content.path), []
    step, skip_rows = -(-size // pieces), content.options.get("skip_rows") or 0
    current = TextRange(content.path, parser, "", skip_rows)
    with open_path(content.path) as file:
        line, is_in_header = 1, True
        for data, _ in joined_while(_raw_blocks(file, min(step, BLOCK_BYTES)), parser.runs_on):
            encoding = encoding or (None if data.isascii() else detect_encoding(data))
            current, line = replace(current, stop=current.stop + len(data)), line + data.count(b"\n")
            is_in_header = line <= skip_rows or (is_in_header and parser.end_of_header not in data.lower())
            if current.stop - current.start >= step and not is_in_header:
                ranges.append(current)
                current = replace(current, start=current.stop, first_line=line)
            if not careful and current.stop > HEAD_BYTES and not is_in_header:
                break
        cuts = {current.start, size}
        for offset in range(max(current.stop, current.start + step), size, step):
            file.seek(offset)
            cuts.add(offset + len(file.readline()))
    for start, stop in pairwise(sorted(cuts)):
        ranges.append(
            replace(current, start=start, stop=stop, first_line=line if start > current.start else current.first_line)
        )
    return [replace(each, encoding=encoding or "utf-8") for each in ranges]


def _raw_blocks(file: IO[bytes], size: int) -> Iterator[Block]:
    while data := file.read(size) + file.readline():
        yield Block(data, 0)
