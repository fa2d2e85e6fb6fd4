"""Cutting files and frames into partitions that workers read by themselves."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from wekabridge.formats import parquet
from wekabridge.formats.arff.format import DatasetTable
from wekabridge.formats.arff.header import Header
from wekabridge.formats.content import Cells
from wekabridge.formats.decoding import BLOCK_BYTES
from wekabridge.formats.frames import FrameTable
from wekabridge.formats.ranges import text_ranges
from wekabridge.formats.registry import refuse_other_options
from wekabridge.formats.sources import naming_errors, size_of
from wekabridge.formats.tables import SAMPLE_ROWS, Chunk
from wekabridge.partitioned.folders import File
from wekabridge.reading.execution import execute
from wekabridge.reading.files import open_content, ways_of, whole
from wekabridge.reading.inference.choice import infer
from wekabridge.reading.likeness import alike
from wekabridge.reading.options import ReadOptions
from wekabridge.reading.parts import Part
from wekabridge.reading.plans import Plan
from wekabridge.reading.tidying import Sightings

if TYPE_CHECKING:
    import pandas as pd

PARTITION_BYTES = 1 << 25
HEAD_ROWS = 2 * SAMPLE_ROWS


@dataclass(frozen=True)
class Piece:
    path: str
    plan: Plan
    header: Header | None  # of an ARFF file
    chunk: Callable[[], Chunk]

    def read(self, seen: Sightings) -> Part:
        with naming_errors(self.path):
            return execute(self.plan, self.chunk(), seen)


def frame_head(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.head(HEAD_ROWS)


def plan_frames(heads: list[pd.DataFrame], options: ReadOptions) -> Plan:
    import pandas as pd

    refuse_other_options(options, (), "data in memory")
    ways = [Cells(FrameTable(pd.concat(heads)))]
    return infer(ways, alike(ways, options))[0]


def _piece_count(path: str, pieces: int | None, threads: int) -> int:
    size = size_of(path)
    return pieces or max(-(-size // PARTITION_BYTES), min(threads, size // BLOCK_BYTES), 1)


def hive_head(file: File) -> pd.DataFrame | None:
    """The first rows of a Parquet file, with the columns of its folders; or None for another format."""
    with open_content(file.path, {}) as content:
        if not parquet.recognises(content):
            return None
        return frame_head(_frame_with(parquet.read(content)[0].first, file))


def cut_hive_file(file: File, plan: Plan, pieces: int | None, threads: int) -> list[Piece]:
    with open_content(file.path, {}) as content:
        cut = parquet.read(content)[0].cut
    chunks = cut(_piece_count(file.path, pieces, threads)) if cut else [partial(_whole_file, file.path, {}, 0)]
    return [Piece(file.path, plan, None, partial(_hive_chunk, chunk, file)) for chunk in chunks]


def _hive_chunk(chunk: Callable[[], Chunk], file: File) -> Chunk:
    return FrameTable(_frame_with(chunk(), file))


def _frame_with(chunk: Chunk, file: File) -> pd.DataFrame:
    assert isinstance(chunk, FrameTable)
    return chunk.frame.assign(**{name: own for name, own in file.columns.items() if name not in chunk.frame})


def cut_file(path: str, options: ReadOptions, pieces: int | None, threads: int, careful: bool) -> list[Piece]:
    """Into `pieces` partitions, or a suitable number, where its format allows."""
    pieces = _piece_count(path, pieces, threads)
    with open_content(path, options) as content:
        ways = ways_of(content, options)
        plan, cells = infer(ways, alike(ways, options))
        chunks: list[Callable[[], Chunk]] = cells.cut(pieces) if cells.cut and content.path else []
        if cells.parser is not None:
            chunks += text_ranges(content, cells.parser, pieces, careful=careful)
    data = cells.first.data if isinstance(cells.first, DatasetTable) else None
    header = None if data is None else Header(data.relation, data.attributes)
    way = next(at for at, each in enumerate(ways) if each is cells)
    return [Piece(path, plan, header, chunk) for chunk in chunks or [partial(_whole_file, path, options, way)]]


def _whole_file(path: str, options: ReadOptions, way: int) -> Chunk:
    with open_content(path, options) as content:
        return whole(ways_of(content, options)[way])
