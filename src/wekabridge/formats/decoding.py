"""Bytes as blocks of whole UTF-8 lines."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np

from wekabridge.errors import InputError, LimitError
from wekabridge.formats.sources import Source, opened

BLOCK_BYTES = 1 << 19
MAX_LINE_BYTES = 1 << 28
# More candidates, such as cp1250, would be mistaken for cp1252 more often than they would be right.
ENCODINGS = ("utf-16", "utf-32", "cp1252", "cp1251", "cp1256", "gb18030", "big5", "cp932", "cp949")
NEAR_TIE = 0.002  # in chardet's confidence


class Block(NamedTuple):
    """Whole lines of UTF-8."""

    data: bytes
    first_line: int

    def line_at(self, position: int) -> int:
        before = self.data[:position]
        return self.first_line + before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n")


class Decoder:
    """Without an `encoding`, the first bytes that are not ASCII settle it."""

    def __init__(self, encoding: str | None) -> None:
        try:
            "".encode(encoding or "utf-8")
        except (LookupError, TypeError):
            raise InputError(f"`encoding={encoding!r}` is unknown. Try utf-8, utf-16, cp1252 or latin-1.") from None
        self.encoding = encoding and codecs.lookup(encoding).name

    def blocks(self, stream: IO[bytes], first_line: int = 1) -> Iterator[Block]:
        decoder, line, held = None, first_line, b""
        while True:
            raw = stream.read(BLOCK_BYTES)
            is_last = len(raw) < BLOCK_BYTES
            if not is_last:
                raw += stream.readline(MAX_LINE_BYTES)
            if self.encoding not in (None, "utf-8", "cp1252") or not raw.isascii():
                self.encoding = self.encoding or detect_encoding(raw)
                decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                raw = self._recoded(decoder, raw, line, is_last)
            data = held + raw
            cut = len(data) if is_last else data.rfind(b"\n") + 1
            if len(data) - cut >= MAX_LINE_BYTES:
                raise LimitError(f"line {line} is longer than the limit of {MAX_LINE_BYTES >> 20} MB.")
            data, held = data[:cut], data[cut:]
            if data:
                yield Block(data.removeprefix(codecs.BOM_UTF8) if line == 1 else data, line)
            if is_last:
                return
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))

    def _recoded(self, decoder: codecs.IncrementalDecoder, raw: bytes, line: int, is_last: bool) -> bytes:
        try:
            return decoder.decode(raw, is_last).encode()
        except UnicodeError as error:
            line += raw.count(b"\n", 0, getattr(error, "start", 0))
            raise InputError(
                f"the text is not {self.encoding} here. Correct the line, or pass the right `encoding=`.", line=line
            ) from None


def detect_encoding(raw: bytes) -> str:
    # UTF-8 with a stray byte is still UTF-8: that line is an error, and the others are not garbled.
    text = raw.decode(errors="replace")
    if 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    import chardet

    # Only lines with such bytes tell, and spaces between names would pass for those of a Korean sentence.
    telling = b"".join(line + b"\n" for line in raw.replace(b" ", b",").split(b"\n") if not line.isascii())
    guesses = chardet.detect_all(
        raw if b"\0" in raw else telling, ignore_threshold=True, include_encodings=ENCODINGS, compat_names=False
    )
    # A few accents score alike in several code pages, and then the commonest is meant.
    best = max(guesses, key=lambda guess: guess["confidence"] + (NEAR_TIE if guess["encoding"] == "cp1252" else 0))
    if best["encoding"] is None:
        raise InputError("it is not a text file, a workbook or Parquet. If it is text, pass `encoding=`.")
    return best["encoding"]


def without_first_lines(blocks: Iterable[Block], count: int) -> Iterator[Block]:
    for block in blocks:
        if block.first_line > count:
            yield block
        elif rest := b"".join(block.data.splitlines(keepends=True)[count - block.first_line + 1 :]):
            yield Block(rest, count + 1)


def joined_while(blocks: Iterator[Block], unfinished: Callable[[bytes], bool]) -> Iterator[Block]:
    """Merges a block with the next ones for as long as `unfinished(data)` says that a value runs on."""
    for block in blocks:
        while len(block.data) < MAX_LINE_BYTES // 16 and unfinished(block.data) and (more := next(blocks, None)):
            block = Block(block.data + more.data, block.first_line)
        yield block


def read_text(source: Source, encoding: str | None = None) -> str:
    with opened(source) as file:
        return decoded_text(Decoder(encoding).blocks(file.stream))


def decoded_text(blocks: Iterable[Block]) -> str:
    return "".join(require_text(block).data.decode() for block in blocks)


def require_text(block: Block) -> Block:
    if (at := block.data.find(b"\0")) >= 0:
        raise InputError(
            'found a NUL byte, so this is not a text file. If it is UTF-16 text, pass `encoding="utf-16-le"`.',
            line=block.line_at(at),
        )
    return block
