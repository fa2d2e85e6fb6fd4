"""ARFF in the registry, and a Dataset as a Table."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from wekabridge.arrays.texts import pick
from wekabridge.formats.arff.header import Header, starts_as_arff
from wekabridge.formats.arff.reading import arff_parts, ends_in_escape, stacked
from wekabridge.formats.content import Cells, Content, Parser
from wekabridge.formats.decoding import Block
from wekabridge.formats.tables import SAMPLE_ROWS, Column, Table, whole_where_possible
from wekabridge.model.dataset import Dataset
from wekabridge.storage.attributes import DATE, NOMINAL, RELATIONAL, STRING
from wekabridge.storage.cells import SparseCells
from wekabridge.storage.tables import rows_between, stored_column

NAME, OPTIONS = "ARFF", ("skip_rows", "encoding")
NESTED = "(nested table)"


def recognises(content: Content) -> bool:
    by_name = content.suffix == ".arff" and content.options.keys() <= {"encoding"}
    return by_name or starts_as_arff(content.head.data)


def read(content: Content) -> list[Cells]:
    parts = arff_parts(content.blocks())
    held = [next(parts)]
    while sum(map(len, held)) < SAMPLE_ROWS and (more := next(parts, None)) is not None:
        held.append(more)
    first = stacked(held)
    parser = _Parser(Header(first.relation, first.attributes))
    return [Cells(DatasetTable(first), lambda: DatasetTable(stacked(chain([first], parts))), parser=parser)]


@dataclass(frozen=True)
class _Parser(Parser):
    header: Header
    end_of_header = b"@data"

    def parse(self, blocks: Iterator[Block], *, is_first: bool) -> Table:
        return DatasetTable(stacked(arff_parts(blocks, None if is_first else self.header)))

    def runs_on(self, data: bytes) -> bool:
        return ends_in_escape(data)


class DatasetTable(Table):
    def __init__(self, data: Dataset) -> None:
        self.data, self.names = data, [attribute.name for attribute in data.attributes]

    def __len__(self) -> int:
        return len(self.data)

    def head(self, rows: int) -> Table:
        return DatasetTable(rows_between(self.data, 0, rows))

    def dataset(self, relation: str) -> Dataset:
        return self.data

    def column(self, position: int) -> Column:
        data, height = self.data, len(self.data)
        attribute, omitted = data.attributes[position], data.schema.omitted[position]
        sparse = data.cells if isinstance(data.cells, SparseCells) else None
        rows, cells = (None, stored_column(data, position)) if sparse is None else sparse.listed(position)
        if attribute.kind == NOMINAL:
            labels, codes = np.array(attribute.labels, object), cells.astype(data.schema.code_type)
            return Column(attribute.name, labels, codes, height, None, True, rows, -1 if rows is None else int(omitted))
        has_omitted = len(cells) < height
        distinct, codes = np.unique(np.append(cells, [omitted] if has_omitted else []), return_inverse=True)
        known = int(np.count_nonzero(~np.isnan(distinct)))
        codes, distinct = np.where(codes < known, codes, -1), distinct[:known]
        values, numbers = whole_where_possible(distinct), None
        if attribute.kind == STRING:
            values, merged = np.unique(np.array(pick(data.texts, distinct).to_pylist(), object), return_inverse=True)
            codes = np.append(merged, -1)[codes]
        elif attribute.kind == DATE:
            values = distinct.astype("datetime64[ms]").astype(object)
        elif attribute.kind == RELATIONAL:
            values = np.full(len(values), NESTED, object)
        else:
            numbers = distinct
        default = int(codes[-1]) if has_omitted else -1
        return Column(attribute.name, values, codes[: len(cells)], height, numbers, False, rows, default)
