"""Where input comes from: a path, a URL or an open file, gzipped or not."""

from __future__ import annotations

import gzip
import io
import os
import string
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import IO, Any, NamedTuple
from urllib.parse import quote, urlsplit

from wekabridge.errors import InputError, LimitError, WekabridgeError

Source = str | os.PathLike[str] | IO[str] | IO[bytes] | io.IOBase

BUFFER_BYTES = 1 << 16
URL_TIMEOUT_SECONDS = 30.0
# Text that people gzip shrinks by far less; past this size and ratio it is a decompression bomb.
GZIP_FREE_BYTES, GZIP_MAX_RATIO = 1 << 28, 250


def is_source(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or hasattr(value, "read") and not hasattr(value, "columns")  # noqa: RUF021


def required_source(source: Source) -> Source:
    if not is_source(source):
        raise InputError(f"expected a path, a URL or an open file; found {type(source).__name__}.")
    return source


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def name_of(source: Source) -> str:
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return name if isinstance(name, str) else "the open file"


def _file_name(source: Source) -> PurePath:
    name = urlsplit(name_of(source)).path if is_url(source) else name_of(source)
    return PurePath(name[:-3] if name.lower().endswith(".gz") else name)


def file_name_of(source: Source) -> str | None:
    is_named = isinstance(source, str | os.PathLike) or isinstance(getattr(source, "name", None), str)
    return PurePath(urlsplit(name_of(source)).path if is_url(source) else name_of(source)).name if is_named else None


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
        error.source = error.source or name
        raise


class Opened(NamedTuple):
    stream: io.BufferedReader  # the bytes, unpacked
    charset: str | None  # the encoding that a web server declared
    path: str | None  # of a plain local file, whose parts can be read again


@contextmanager
def opened(source: Source, timeout: float = URL_TIMEOUT_SECONDS) -> Iterator[Opened]:
    """Errors raised while the source is open get its name."""
    with naming_errors(name_of(source)), ExitStack() as stack:
        raw = _open_raw(source, timeout, stack)
        guarded = _Guarded(raw)
        stream: Any = io.BufferedReader(guarded, BUFFER_BYTES)
        path = raw.name if raw is not source and not is_url(source) and raw.seekable() else None
        if stream.peek(2)[:2] == b"\x1f\x8b":
            stream, path = io.BufferedReader(_Guarded(gzip.GzipFile(fileobj=stream), guarded), BUFFER_BYTES), None
        charset = raw.headers.get_content_charset() if is_url(source) else None
        # Many servers call every file UTF-8, so only another charset says something.
        yield Opened(stream, None if charset == "utf-8" else charset, path)


def _open_raw(source: Any, timeout: float, stack: ExitStack) -> Any:
    if hasattr(required_source(source), "read"):
        return source
    try:
        if is_url(source):
            from urllib.request import urlopen

            return stack.enter_context(urlopen(quote(source, safe=string.punctuation), timeout=timeout))
        return stack.enter_context(open(os.path.expanduser(source), "rb", buffering=0))
    except Exception as error:  # http.client's errors have no base in common with a file's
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
        except (WekabridgeError, MemoryError):
            raise
        except Exception as error:  # files, gzip, HTTP and codecs each have their own types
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
