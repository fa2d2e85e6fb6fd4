"""Cutting files, bags and frames into partitions that workers read by themselves."""

from __future__ import annotations

import glob
import io
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from wekabridge.errors import InputError
from wekabridge.formats.baskets.from_tables import resolve_declared
from wekabridge.formats.loading import Content
from wekabridge.formats.options import Reading
from wekabridge.formats.parts import Part, Plan, plan_content
from wekabridge.formats.sources import (
    BLOCK_BYTES,
    Block,
    detect_encoding,
    is_url,
    joined_while,
    naming_errors,
    opened,
    text_blocks,
)  # fmt: skip
from wekabridge.formats.streaming import runs_on
from wekabridge.formats.tabular.tables import frame_of_arrow, table_of_frame
from wekabridge.model.transactions import Transactions

PARTITION_BYTES = 1 << 25
HEAD_ROWS = 50_000


@dataclass(frozen=True)
class TextRange:
    """Whole rows of a file. A `stop` of None reads a file that cannot be cut, such as a gzipped one."""

    path: str
    plan: Plan
    encoding: str | None
    start: int = 0
    stop: int | None = None
    first_line: int = 1

    def read(self) -> Part:
        if self.stop is None:
            with opened(self.path) as stream:
                return self.plan.read_blocks(Content(self.path, stream, self.plan.asked).blocks, is_first=True)
        with naming_errors(self.path), open(self.path, "rb") as file:
            file.seek(self.start)
            blocks = text_blocks(
                io.BytesIO(file.read(self.stop - self.start)), self.encoding, first_line=self.first_line
            )
            return self.plan.read_blocks(blocks, is_first=self.start == 0)


@dataclass(frozen=True)
class RowGroups:
    path: str
    plan: Plan
    groups: list[int]

    def read(self) -> Part:
        from pyarrow import parquet

        with naming_errors(self.path):
            return read_frame(frame_of_arrow(parquet.ParquetFile(self.path).read_row_groups(self.groups)), self.plan)


Piece = TextRange | RowGroups


def read_frame(frame: Any, plan: Plan) -> Part:
    return plan.read_table(table_of_frame(frame, plan.asked))


def plan_frames(heads: list[Any], reading: Reading) -> Plan:
    import pandas as pd

    return Plan(reading, resolve_declared(table_of_frame(pd.concat(heads), reading), reading))


def frame_head(frame: Any, rows: int) -> Any:
    return frame.head(rows)


def read_lists(baskets: Any) -> Transactions:
    return Transactions.from_lists(baskets)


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


def cut_file(path: str, reading: Reading, pieces: int | None, threads: int, careful: bool) -> list[Piece]:
    """Into `pieces` partitions, or a suitable number. A `careful` cut scans the file, and knows each line number."""
    size = os.path.getsize(path)
    pieces = pieces or max(-(-size // PARTITION_BYTES), min(threads, size // BLOCK_BYTES), 1)
    with opened(path) as stream:
        start = stream.peek(2)[:2]
        content = Content(path, stream, reading)
        if content.format == "parquet":
            return _cut_parquet(path, reading, pieces)
        if content.format == "workbook":
            raise InputError("a spreadsheet cannot be read in partitions. Leave out the cluster, or save it as CSV.")
        plan = plan_content(content)
    with open(path, "rb") as file:
        head = file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES)
        if head[:2] != start or b"\0" in head or b"\n" not in head:  # gzip, UTF-16 or CR line ends
            return [TextRange(path, plan, reading.encoding)]
        encoding = reading.encoding or ("utf-8" if head.isascii() or careful else detect_encoding(head))
        if careful:
            file.seek(0)
            return _careful_ranges(file, TextRange(path, plan, reading.encoding), size // pieces)
        cuts = {0, size}
        for piece in range(1, pieces):
            file.seek(max(size * piece // pieces, _header_bytes(head, plan)))
            cuts.add(min(size, file.tell() + len(file.readline())))
    return [TextRange(path, plan, encoding, first, last) for first, last in pairwise(sorted(cuts))]


def _header_bytes(head: bytes, plan: Plan) -> int:
    """An offset within the header's last line, or later."""
    if plan.header is not None:
        return max(head.lower().rfind(b"@data"), 0)
    lines = head.splitlines(keepends=True)
    skipped = plan.dialect.skipped_lines if plan.dialect else plan.asked.skip_rows or 0
    filled = [at for at, line in enumerate(lines[: skipped + 100]) if at >= skipped and line.strip()]
    above = filled[: plan.grid.first_row if plan.grid else 0]
    return sum(map(len, lines[: above[-1] if above else skipped]))


def _careful_ranges(file: Any, whole: TextRange, least: int) -> list[Piece]:
    def raw_blocks() -> Iterator[Block]:
        while data := file.read(BLOCK_BYTES) + file.readline():
            yield Block(data, 0)

    ranges, encoding = [], whole.encoding
    start = stop = 0
    first_line = line = 1
    in_header = whole.plan.header is not None
    for data, _ in joined_while(raw_blocks(), lambda data: runs_on(whole.plan, data)):
        if encoding is None and not data.isascii():
            encoding = detect_encoding(data)
        in_header = in_header and b"@data" not in data.lower()
        stop, line = stop + len(data), line + data.count(b"\n")
        if stop - start >= least and not in_header:
            ranges.append(replace(whole, start=start, stop=stop, first_line=first_line))
            start, first_line = stop, line
    ranges += [replace(whole, start=start, stop=stop, first_line=first_line)] * (stop > start)
    return [replace(each, encoding=encoding) for each in ranges]


def _cut_parquet(path: str, reading: Reading, pieces: int) -> list[Piece]:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(path)
        head = pa.Table.from_batches(islice(file.iter_batches(HEAD_ROWS), 1), file.schema_arrow)
    except pa.ArrowException as error:
        raise InputError(f"it is not a whole Parquet file: {error}") from None
    plan = plan_frames([frame_of_arrow(head)], reading)
    runs = np.array_split(np.arange(file.num_row_groups), max(pieces, file.metadata.num_rows // 2_000_000))
    return [RowGroups(path, plan, run.tolist()) for run in runs if len(run)]
