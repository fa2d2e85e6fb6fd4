"""Reading a whole ARFF text, block by block on all cores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa

from wekabridge.arrays.ragged import Growing, Ragged, offsets
from wekabridge.errors import InputError
from wekabridge.formats.arff.header import Header, read_header
from wekabridge.formats.arff.problems import RowError
from wekabridge.formats.arff.rows import RowParser
from wekabridge.formats.decoding import Block, joined_while
from wekabridge.model.dataset import Dataset
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import map_lazily
from wekabridge.storage.attributes import STRING
from wekabridge.storage.cells import Cells, DenseCells, SparseCells
from wekabridge.storage.tables import AnyTable, Bags, StoredTable


def parse_arff(blocks: Iterator[Block]) -> Dataset:
    return stacked(arff_parts(blocks))


def ends_in_escape(data: bytes) -> bool:
    """Inside quotes, a backslash carries a value over the line's end."""
    return data.endswith(b"\\\n")


def arff_parts(blocks: Iterator[Block], header: Header | None = None) -> Iterator[Dataset]:
    """At least one Dataset, each with the rows of one block. With a `header`, the blocks hold only rows."""
    blocks = joined_while(blocks, ends_in_escape)
    rest = Block(b"", 1)
    if header is None:
        header, rest = read_header(blocks)
    parser = RowParser(header)

    def parse(block: Block) -> Dataset:
        try:
            return parser.parse(block.data)[0]
        except RowError as error:
            raise InputError(error.problem, line=block.line_at(error.position)) from None

    return map_lazily(parse, chain([rest], blocks))


class _Stack:
    def __init__(self, first: StoredTable) -> None:
        self.schema, self.height = first.schema, 0
        self.sparse = first.sparse
        self.codes, self.numbers = Growing(self.schema.code_type), Growing(np.float64)
        self.sizes, self.columns, self.dense_rows = Growing(np.int64), Growing(np.int32), Growing(np.bool_)

    def add(self, cells: Cells, shifts: Array) -> None:
        """`shifts` is added to each attribute's cells, where they point to texts or bags."""
        if isinstance(cells, SparseCells) and not self.sparse:
            earlier = self.cells()
            self.sparse, self.height, self.numbers = True, 0, Growing(np.float64)
            self.add(earlier, 0 * shifts)
        if isinstance(cells, DenseCells) and self.sparse:
            cells = self._listed_in_full(cells)
        self.height += len(cells)
        if isinstance(cells, DenseCells):
            values, shifts = cells.numbers, shifts[~self.schema.nominal]
            self.codes.add(cells.codes)
        else:
            values, shifts = cells.values, shifts[cells.stored.indices] if shifts.any() else shifts
            self.sizes.add(cells.stored.sizes)
            self.columns.add(cells.stored.indices)
            self.dense_rows.add(cells.dense_rows)
        self.numbers.add(np.where(shifts, values + shifts, values) if shifts.any() else values)

    def _listed_in_full(self, cells: DenseCells) -> SparseCells:
        matrix = np.empty((len(cells), self.schema.width))
        matrix[:, self.schema.nominal], matrix[:, ~self.schema.nominal] = cells.codes, cells.numbers
        stored = Ragged.from_matrix(np.tile(np.arange(self.schema.width), (len(cells), 1)))
        return SparseCells(stored, matrix.ravel(), np.ones(len(cells), bool))

    def cells(self) -> Cells:
        if self.sparse:
            stored = Ragged(offsets(self.sizes.array()), self.columns.array())
            return SparseCells(stored, self.numbers.array(), self.dense_rows.array())
        nominal = int(self.schema.nominal.sum())
        return DenseCells(
            self.codes.array().reshape(self.height, nominal),
            self.numbers.array().reshape(self.height, self.schema.width - nominal),
        )


def stacked(parts: Iterable[AnyTable]) -> AnyTable:
    """The rows of one or more tables with the same attributes."""
    remaining = iter(parts)
    first, second = next(remaining), next(remaining, None)
    if second is None:
        return first
    stack, shifts, strings = _Stack(first), np.zeros(first.schema.width), first.schema.of_kind(STRING)
    texts, weights = [], []
    bags: dict[int, list[Bags]] = {position: [] for position in first.bags}
    for part in chain([first, second], remaining):
        if part.weights is not None:
            weights.append((stack.height, part.weights))
        stack.add(part.cells, shifts)
        texts.append(part.texts)
        shifts[strings] += len(part.texts)
        for position, own in part.bags.items():
            bags[position].append(own)
            shifts[position] += len(own.starts) - 1
    all_weights = None
    if weights:
        all_weights = np.ones(stack.height)
        for start, own_weights in weights:
            all_weights[start : start + len(own_weights)] = own_weights
    nested = {
        position: Bags(
            stacked(each.rows for each in own),
            offsets(np.concatenate([np.diff(each.starts) for each in own])),
        )
        for position, own in bags.items()
    }
    return replace(first, cells=stack.cells(), texts=pa.concat_arrays(texts), bags=nested, weights=all_weights)
