"""Where input comes from: a path, a URL or an open file, gzipped or not, as blocks of UTF-8 lines."""

from __future__ import annotations

import codecs
import gzip
import io
import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import IO, Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np

from wekabridge.errors import InputError, LimitError

Source = str | os.PathLike[str] | IO[Any]

BLOCK_BYTES = 1 << 19
MAX_LINE_BYTES = 1 << 28
URL_TIMEOUT_SECONDS = 30.0
# Text that people gzip shrinks by far less; past this size and ratio it is a decompression bomb.
GZIP_FREE_BYTES, GZIP_MAX_RATIO = 1 << 28, 250
_SILENCE = logging.NullHandler()
_ENCODINGS = ("utf-8", "cp1252")


class Block(NamedTuple):
    """Whole lines of UTF-8."""

    data: bytes
    first_line: int

    def line_at(self, position: int) -> int:
        before = self.data[:position]
        return self.first_line + before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n")


def is_source(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or hasattr(value, "read") and not hasattr(value, "columns")  # noqa: RUF021


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def name_of(source: Source) -> str:
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return name if isinstance(name, str) else "the open file"


def _file_name(source: Source) -> PurePath:
    name = urlsplit(name_of(source)).path if is_url(source) else name_of(source)
    return PurePath(name[:-3] if name.lower().endswith(".gz") else name)


def suffix_of(source: Source) -> str:
    """The lower-case extension, under any `.gz`."""
    return _file_name(source).suffix.lower()


def stem_of(source: Source) -> str:
    return _file_name(source).stem


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.source is not None:
            raise
        raise InputError(error.problem, name, error.line) from None


@contextmanager
def opened(source: Source, timeout: float = URL_TIMEOUT_SECONDS) -> Iterator[io.BufferedReader]:
    """The bytes of a source, unpacked. Errors raised while it is open get its name."""
    name = name_of(source)
    with naming_errors(name), ExitStack() as stack:
        stream: Any = io.BufferedReader(_Guarded(_open_raw(source, timeout, stack)), BLOCK_BYTES // 8)
        if stream.peek(2)[:2] == b"\x1f\x8b":
            stream = io.BufferedReader(_Guarded(gzip.GzipFile(fileobj=stream), stream.raw), BLOCK_BYTES // 8)
        yield stream


def _open_raw(source: Any, timeout: float, stack: ExitStack) -> Any:
    if not is_source(source):
        raise InputError(f"expected a path, a URL or an open file; found {type(source).__name__}.")
    if hasattr(source, "read"):
        return source
    try:
        if is_url(source):
            from urllib.request import urlopen

            return stack.enter_context(urlopen(source, timeout=timeout))
        return stack.enter_context(open(os.path.expanduser(source), "rb", buffering=0))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be opened: {reason}. Check the name and the permissions.") from None


class _Guarded(io.RawIOBase):
    """Turns a failing read into our error, and text from a text file into bytes."""

    def __init__(self, stream: Any, packed: Any = None) -> None:
        self._stream, self._packed = stream, packed
        self._spare = b""
        self.delivered = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._spare or self._stream.read(len(buffer))
            data = data.encode() if isinstance(data, str) else data
            if not data and getattr(self._stream, "length", None):
                raise EOFError("the server closed the connection early")
        except InputError:
            raise
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            raise InputError(f"cannot be read to its end: {error}. Get a whole copy of it.") from None
        data, self._spare = data[: len(buffer)], data[len(buffer) :]
        buffer[: len(data)] = data
        self.delivered += len(data)
        if self._packed and self.delivered > max(GZIP_FREE_BYTES, GZIP_MAX_RATIO * self._packed.delivered):
            raise LimitError(
                f"the gzip file expands to more than {GZIP_MAX_RATIO} times its size, which is the limit. "
                "If that is intended, unpack it first."
            )
        return len(data)


def text_blocks(stream: IO[bytes], encoding: str | None = None, first_line: int = 1) -> Iterator[Block]:
    """The stream as UTF-8, cut after line ends. The first block that is not ASCII settles the encoding."""
    decoder = None if encoding is None else _decoder(encoding)
    line, held = first_line, b""
    while raw := stream.read(BLOCK_BYTES):
        raw += stream.readline(MAX_LINE_BYTES)
        if decoder is None and not raw.isascii():
            encoding = detect_encoding(raw)
            decoder = _decoder(encoding)
        data = held + (raw if decoder is None or _is_plain(raw, encoding) else _recoded(decoder, raw, line, encoding))
        cut = data.rfind(b"\n") + 1 if len(raw) >= BLOCK_BYTES else len(data)
        if len(data) - cut >= MAX_LINE_BYTES:
            raise LimitError(f"line {line} is longer than the limit of {MAX_LINE_BYTES >> 20} MB.")
        data, held = data[:cut], data[cut:]
        if data:
            yield Block(data.removeprefix(codecs.BOM_UTF8) if line == 1 else data, line)
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))
    if held := held + (b"" if decoder is None else _recoded(decoder, b"", line, encoding)):
        yield Block(held.removeprefix(codecs.BOM_UTF8) if line == 1 else held, line)


def _is_plain(raw: bytes, encoding: str | None) -> bool:
    return encoding in _ENCODINGS and raw.isascii()


def detect_encoding(raw: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").addHandler(_SILENCE)  # our error says it better
    guess = UnicodeDammit(raw, user_encodings=list(_ENCODINGS))
    marked = guess.detector.sniffed_encoding
    if not marked and guess.original_encoding not in _ENCODINGS:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252. If it is text, pass `encoding=`.")
    return str(marked or guess.original_encoding)


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
        return codecs.getincrementaldecoder(encoding)()
    except LookupError:
        raise InputError(f"`encoding={encoding!r}` is unknown. Try utf-8, utf-16, cp1252 or latin-1.") from None


def _recoded(decoder: codecs.IncrementalDecoder, raw: bytes, line: int, encoding: str | None) -> bytes:
    try:
        return decoder.decode(raw, final=not raw).encode()
    except UnicodeError as error:
        line += raw.count(b"\n", 0, getattr(error, "start", 0))
        raise InputError(f"the text is not {encoding} here. Pass the right `encoding=`.", line=line) from None


def joined_while(blocks: Iterator[Block], unfinished: Any) -> Iterator[Block]:
    """Merges a block with the next ones for as long as `unfinished(data)` says that a value runs on."""
    for block in blocks:
        while len(block.data) < MAX_LINE_BYTES // 16 and unfinished(block.data) and (more := next(blocks, None)):
            block = Block(block.data + more.data, block.first_line)
        yield block


def read_text(source: Source, encoding: str | None = None) -> str:
    with opened(source) as stream:
        return decoded_text(text_blocks(stream, encoding))


def decoded_text(blocks: Iterator[Block]) -> str:
    return "".join(require_text(block).data.decode() for block in blocks)


def require_text(block: Block) -> Block:
    if (at := block.data.find(b"\0")) >= 0:
        raise InputError(
            'found a NUL byte, so this is not a text file. If it is UTF-16 text, pass `encoding="utf-16-le"`.',
            line=block.line_at(at),
        )
    return block
