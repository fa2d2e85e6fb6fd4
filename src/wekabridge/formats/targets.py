"""Where output goes. A file is replaced only once its new content is complete."""

from __future__ import annotations

import codecs
import gzip
import io
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from wekabridge.errors import InputError, OutputError, WekabridgeError
from wekabridge.formats.sources import Source, is_remote, is_url

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

Target = Source
MOST_LINKS = 40


class _IntoText(io.RawIOBase):
    def __init__(self, stream: IO[str]) -> None:
        self._stream, self._decoder = stream, codecs.getincrementaldecoder("utf-8")()

    def writable(self) -> bool:
        return True

    def write(self, data: ReadableBuffer) -> int:
        content = bytes(data)
        self._stream.write(self._decoder.decode(content))
        return len(content)


@contextmanager
def writing(target: Target) -> Iterator[Any]:
    """A binary stream to a path (gzipped if it ends in .gz) or to an open file."""
    if hasattr(target, "write"):
        stream: Any = target
        is_text = isinstance(target, io.TextIOBase) or hasattr(target, "encoding")
        yield _IntoText(stream) if is_text else stream
        return
    if is_url(target) or is_remote(target) or not isinstance(target, str | os.PathLike):
        raise InputError(f"output goes to a local path or an open file; found {target!r}.")
    try:
        with _replacing(Path(target).expanduser()) as file:
            if os.fspath(target).lower().endswith(".gz"):
                with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as packed:
                    yield packed
            else:
                yield file
    except OSError as error:
        if isinstance(error, BrokenPipeError | WekabridgeError):
            raise
        reason = error.strerror or error
        raise OutputError(f"{os.fspath(target)}: cannot be written: {reason}. Nothing there was changed.") from None


def _own_descriptor(path: Path) -> int | None:
    """The descriptor that a name such as /dev/stdout or /dev/fd/3 stands for, through any links."""
    for _ in range(MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    descriptor = _own_descriptor(path)
    if descriptor is not None or (path.exists() and not path.is_file()):
        # A pipe, a device or what the shell opened for us is written to, never replaced.
        with open(path if descriptor is None else os.dup(descriptor), "wb") as file:
            yield file
        return
    path = path.resolve()
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(13, "the file is read-only")
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
