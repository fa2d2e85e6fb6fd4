"""Cutting files and frames into partitions that workers read by themselves."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from wekabridge.errors import InputError
from wekabridge.formats.arff.format import DatasetTable
from wekabridge.formats.arff.header import Header
from wekabridge.formats.content import Cells
from wekabridge.formats.decoding import BLOCK_BYTES
from wekabridge.formats.frames import FrameTable
from wekabridge.formats.ranges import text_ranges
from wekabridge.formats.registry import refuse_other_options
from wekabridge.formats.sources import is_url, naming_errors
from wekabridge.formats.tables import SAMPLE_ROWS, Chunk
from wekabridge.model.transactions import Transactions
from wekabridge.reading.execution import execute
from wekabridge.reading.files import open_content, ways_of, whole
from wekabridge.reading.inference.choice import infer
from wekabridge.reading.likeness import alike
from wekabridge.reading.options import ReadOptions
from wekabridge.reading.parts import Part
from wekabridge.reading.plans import Plan
from wekabridge.reading.tidying import Sightings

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


def read_frame(frame: Any, plan: Plan, seen: Sightings) -> Part:
    return execute(plan, FrameTable(frame), seen)


def read_lists(lists: Any, seen: Sightings) -> Part:
    return Transactions.from_lists(lists)


def frame_head(frame: Any) -> Any:
    return frame.head(HEAD_ROWS)


def plan_frames(heads: list[Any], options: ReadOptions) -> Plan:
    import pandas as pd

    refuse_other_options(options, (), "data in memory")
    ways = [Cells(FrameTable(pd.concat(heads)))]
    return infer(ways, alike(ways, options))[0]


def list_files(pattern: str) -> list[str]:
    """A file, the files of a folder, or those that match a pattern, as the workers see them."""
    if is_url(pattern):
        raise InputError("workers read files, not URLs. Download it to a place that they share.", pattern)
    if os.path.isfile(pattern):
        return [pattern]
    found = glob.glob(os.path.join(glob.escape(pattern), "**") if os.path.isdir(pattern) else pattern, recursive=True)
    paths = sorted(path for path in found if os.path.isfile(path) and not os.path.basename(path).startswith(("_", ".")))
    if not paths:
        raise InputError("no file matches on the workers. They need the same path as the client.", pattern)
    return paths


def cut_file(path: str, options: ReadOptions, pieces: int | None, threads: int, careful: bool) -> list[Piece]:
    """Into `pieces` partitions, or a suitable number, where its format allows."""
    size = os.path.getsize(path)
    pieces = pieces or max(-(-size // PARTITION_BYTES), min(threads, size // BLOCK_BYTES), 1)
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
