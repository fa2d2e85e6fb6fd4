"""Reading any supported file. The content decides the format, not the name."""

from __future__ import annotations

import io
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from wekabridge.errors import InputError
from wekabridge.formats.arff.header import starts_as_arff
from wekabridge.formats.arff.reading import parse_arff
from wekabridge.formats.baskets.documents import (
    document_transactions,
    emoji_layout,
    folder_transactions,
    lines_of,
)
from wekabridge.formats.baskets.from_frames import natural_of_arrow
from wekabridge.formats.baskets.from_grids import apply_plan, has_text_header, plan_grid
from wekabridge.formats.baskets.from_tables import is_attribute_table, natural_of_dataset
from wekabridge.formats.options import TEXT_LAYOUTS, Reading
from wekabridge.formats.sources import Block, Source, opened, stem_of, suffix_of, text_blocks
from wekabridge.formats.tabular.dialects import sample_lines, sniff_dialect, spmf_names
from wekabridge.formats.tabular.grid import Dialect, Grid, parse_grid, split_block
from wekabridge.formats.tabular.headers import find_header
from wekabridge.formats.tabular.preparing import prepared
from wekabridge.formats.tabular.tables import (
    PARQUET_START,
    WORKBOOK_STARTS,
    Table,
    column_names,
    frame_of_arrow,
    read_parquet,
    read_workbook,
    table_of_grid,
    typed_dataset,
)  # fmt: skip
from wekabridge.model.dataset import Dataset
from wekabridge.model.transactions import Transactions


class Content:
    """An open source, and which format it is in: arff, text, workbook or parquet."""

    def __init__(self, source: Source, stream: io.BufferedReader, reading: Reading) -> None:
        self.source, self.stream, self.reading = source, stream, reading
        start = stream.peek(4)[:4]
        self.format = "parquet" if start == PARQUET_START else "workbook" if start in WORKBOOK_STARTS else "text"
        self.head = Block(b"", 1)
        self.blocks: Iterator[Block] = iter(())
        if self.format == "text":
            rest = text_blocks(stream, reading.encoding)
            self.head = next(rest, self.head)
            self.blocks = chain([self.head], rest)
            if suffix_of(source) == ".arff" or starts_as_arff(self.head.data):
                self.format = "arff"

    def grid(self) -> tuple[Grid, str]:
        """The cells, and what separated them."""
        if self.format == "workbook":
            grid = read_workbook(self.stream, self.reading.sheet)
            return grid.without_first(int(np.searchsorted(grid.lines, (self.reading.skip_rows or 0) + 1))), ""
        return parse_grid(self.blocks, self.dialect), self.dialect.separator

    @cached_property
    def dialect(self) -> Dialect:
        return sniff_dialect(self.head.data, self.reading)

    def table(self) -> Table:
        self.reading = replace(self.reading, layout="table")
        grid, separator = self.grid()
        if not len(grid):
            raise InputError("it is empty. Expected a table with a header.")
        header = find_header(grid, self.reading, expected=True)
        body = grid.without_first(0 if header is None else header + 1)
        numbered = [str(at + 1) for at in range(int(grid.rows.sizes.max()))]
        names = numbered if header is None else column_names(grid.sample(header + 1)[-1], body)
        return table_of_grid(body.without_blank_rows(), names, separator)

    def dataset(self) -> Dataset:
        if self.format == "arff":
            return parse_arff(self.blocks)
        if self.format == "parquet":
            frame = frame_of_arrow(read_parquet(self.stream))
            return Dataset.from_pandas(
                frame, relation=frame.attrs.get("arff", {}).get("relation", stem_of(self.source))
            )
        return typed_dataset(stem_of(self.source), self.table(), self.reading)

    def settled_reading(self) -> Reading:
        """With the emoji layout, if the text is plainly that."""
        head, reading = self.head.data, self.reading
        if self.format == "text" and reading == Reading(encoding=reading.encoding) and not head.isascii():
            return replace(reading, layout=emoji_layout(sample_lines(head)))
        return reading

    def holds_a_document_a_line(self, reading: Reading) -> bool:
        if self.format != "text" or reading.layout not in TEXT_LAYOUTS or reading.item is not None or reading.header:
            return False
        if suffix_of(self.source) not in (".csv", ".tsv"):
            return True
        first = Block(self.head.data.partition(b"\n")[0], 1)
        try:
            return not has_text_header(split_block(first, sniff_dialect(first.data, Reading(layout="table"))), reading)
        except InputError:  # not even a row of CSV
            return True

    def transactions(self) -> Transactions:
        found = self.natural(tables_too=False)
        assert isinstance(found, Transactions)
        return found

    def natural(self, *, tables_too: bool = True) -> Dataset | Transactions:
        """A table of attributes as a Dataset, if `tables_too`, and any other layout as Transactions."""
        reading = self.settled_reading()
        if self.format == "arff":
            return natural_of_dataset(self.dataset(), reading, tables_too)
        if self.format == "parquet":
            return natural_of_arrow(read_parquet(self.stream), reading, tables_too, stem_of(self.source))
        if self.holds_a_document_a_line(reading):
            return document_transactions(lines_of(self.blocks, reading.skip_rows or 0), reading)
        grid, separator = self.grid()
        plan, table = plan_grid(grid, separator, reading, spmf_names(self.head.data))
        if tables_too and table is not None and is_attribute_table(table, reading, plan.reading):
            return typed_dataset(stem_of(self.source), table, reading)
        return apply_plan(grid.without_first(plan.first_row), plan, table)


def is_folder_of_documents(source: Any, reading: Reading) -> bool:
    return reading.layout in TEXT_LAYOUTS and isinstance(source, str | Path) and Path(source).is_dir()


def load_transactions(source: Any, reading: Reading) -> Transactions:
    if is_folder_of_documents(source, reading):
        return folder_transactions(Path(source), reading)
    with opened(source) as stream:
        return Content(source, stream, reading).transactions()


def load_dataset(source: Source, reading: Reading) -> Dataset:
    with opened(source) as stream:
        return prepared(Content(source, stream, reading).dataset(), reading)
