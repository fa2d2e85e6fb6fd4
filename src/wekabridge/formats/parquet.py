"""Parquet, through PyArrow."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import IO, TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wekabridge.errors import InputError
from wekabridge.formats.content import Cells, Content
from wekabridge.formats.frames import FrameTable, frame_of_arrow
from wekabridge.formats.sources import is_remote, open_path
from wekabridge.formats.tables import SAMPLE_ROWS, Chunk

if TYPE_CHECKING:
    from pyarrow.parquet import ParquetFile

NAME, OPTIONS, SUFFIXES = "a Parquet file", (), (".parquet",)
HAS_SCHEMA = True
MOST_ROWS_IN_A_PIECE = 2_000_000


def recognises(content: Content) -> bool:
    return content.start.startswith(b"PAR1")


def _source(content: Content) -> str | pa.Buffer:
    return content.path or pa.py_buffer(content.stream.read())


@contextmanager
def _file(source: str | pa.Buffer) -> Iterator[ParquetFile]:
    from pyarrow import parquet

    try:
        with open_path(source) if is_remote(source) else nullcontext(source) as own, parquet.ParquetFile(own) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"it is not a whole Parquet file: {error}") from None


def _row_groups(source: str | pa.Buffer, groups: list[int] | None = None) -> Chunk:
    with _file(source) as file:
        return FrameTable(frame_of_arrow(file.read() if groups is None else file.read_row_groups(groups)))


def read_table(content: Content) -> pa.Table:
    """The whole file as Arrow holds it, with its metadata."""
    with _file(_source(content)) as file:
        table = file.read()
        table.validate(full=True)
        return table


def height(content: Content) -> int:
    with _file(_source(content)) as file:
        return int(file.metadata.num_rows)


def read(content: Content) -> list[Cells]:
    source = _source(content)
    with _file(source) as file:
        groups, height = file.num_row_groups, file.metadata.num_rows
        if height <= SAMPLE_ROWS and groups <= 1:
            return [Cells(_row_groups(source))]
        first = pa.Table.from_batches([next(file.iter_batches(2 * SAMPLE_ROWS))] if height else [], file.schema_arrow)

    def cut(pieces: int) -> list[Callable[[], Chunk]]:
        runs = np.array_split(np.arange(groups), max(pieces, height // MOST_ROWS_IN_A_PIECE))
        return [partial(_row_groups, source, run.tolist()) for run in runs if len(run)]

    return [Cells(FrameTable(frame_of_arrow(first)), partial(_row_groups, source), cut=cut)]


def write(table: pa.Table, stream: IO[bytes], suffix: str, header: bool) -> None:
    from pyarrow import parquet

    parquet.write_table(table, pa.PythonFile(stream, mode="w"))
