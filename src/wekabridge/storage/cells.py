"""The cells of a table, dense or sparse.

As in Weka, a cell is a number: a value, a label's position, milliseconds since 1970, or the position of a
text or of a nested table. A missing nominal cell is -1; any other missing cell is NaN.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.errors import LimitError
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import KINDS, NOMINAL, RELATIONAL, STRING, Attribute

MAX_DENSE_CELLS = 2_000_000_000


class Schema:
    """The attributes as arrays."""

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self.width = len(attributes)
        self.kinds = np.array([KINDS.index(attribute.kind) for attribute in attributes], np.uint8)
        self.nominal = self.of_kind(NOMINAL)
        self.place = np.where(self.nominal, np.cumsum(self.nominal), np.cumsum(~self.nominal)) - 1
        self.label_counts = np.array([len(attribute.labels) for attribute in attributes], np.int64)
        self.label_starts = offsets(self.label_counts)
        self.code_type = np.min_scalar_type(-1 - int(self.label_counts.max(initial=0)))

    def of_kind(self, kind: str) -> Array:
        mask: Array = self.kinds == KINDS.index(kind)
        return mask

    @cached_property
    def omitted(self) -> Array:
        """What a cell holds when a sparse row leaves it out."""
        unlabelled = self.nominal & (self.label_counts == 0)
        return np.where(self.of_kind(STRING) | self.of_kind(RELATIONAL), np.nan, np.where(unlabelled, -1.0, 0.0))


def require_dense_fits(rows: int, width: int) -> None:
    if rows * width > MAX_DENSE_CELLS:
        raise LimitError(
            f"{rows:,} rows of {width:,} attributes are more than the limit of {MAX_DENSE_CELLS:,} "
            "dense cells. Keep the data sparse, or work on its transactions."
        )


@dataclass(frozen=True, eq=False)
class DenseCells:
    codes: Array  # a column for each nominal attribute
    numbers: Array  # a column for each other attribute

    @classmethod
    def from_matrix(cls, matrix: Array, schema: Schema) -> DenseCells:
        if schema.nominal.all():
            return cls(matrix.astype(schema.code_type), np.empty((len(matrix), 0)))
        codes = matrix.compress(schema.nominal, axis=1).astype(schema.code_type)
        return cls(codes, matrix.compress(~schema.nominal, axis=1))

    def __len__(self) -> int:
        return len(self.codes)

    def between(self, start: int, stop: int) -> DenseCells:
        return DenseCells(self.codes[start:stop], self.numbers[start:stop])

    def column(self, position: int, schema: Schema) -> Array:
        return (self.codes if schema.nominal[position] else self.numbers)[:, schema.place[position]]

    def to_dense(self, schema: Schema) -> DenseCells:
        return self

    def to_sparse(self, schema: Schema) -> SparseCells:
        listed = np.empty((len(self), schema.width), bool)
        listed[:, schema.nominal] = self.codes != 0
        always = np.isnan(schema.omitted[~schema.nominal])
        listed[:, ~schema.nominal] = (self.numbers != 0) | np.signbit(self.numbers) | always
        rows, columns = np.nonzero(listed)
        nominal, values = schema.nominal[columns], np.empty(len(rows))
        values[nominal] = self.codes[rows[nominal], schema.place[columns[nominal]]]
        values[~nominal] = self.numbers[rows[~nominal], schema.place[columns[~nominal]]]
        return SparseCells(Ragged(offsets(listed.sum(axis=1)), columns), values, np.zeros(len(self), bool))


@dataclass(frozen=True, eq=False)
class SparseCells:
    stored: Ragged  # the attributes that each row lists, ascending
    values: Array
    dense_rows: Array  # the rows that were written dense; Weka's FPGrowth treats those differently

    def __len__(self) -> int:
        return len(self.stored)

    def between(self, start: int, stop: int) -> SparseCells:
        first, last = self.stored.indptr[[start, stop]]
        return SparseCells(self.stored.between(start, stop), self.values[first:last], self.dense_rows[start:stop])

    @cached_property
    def _by_column(self) -> tuple[Ragged, Array]:
        columns = self.stored.indices
        entries = Ragged.from_matrix(columns[:, None]).transposed(int(columns.max(initial=-1)) + 1)
        return entries, self.stored.row_numbers()

    def listed(self, position: int) -> tuple[Array, Array]:
        """The rows that list an attribute, and their cells."""
        entries, rows = self._by_column
        own = entries[position] if position < len(entries) else np.zeros(0, np.int32)
        return rows[own], self.values[own]

    def column(self, position: int, schema: Schema) -> Array:
        cells = np.full(len(self), schema.omitted[position], schema.code_type if schema.nominal[position] else float)
        rows, values = self.listed(position)
        cells[rows] = values
        return cells

    def to_dense(self, schema: Schema) -> DenseCells:
        require_dense_fits(len(self), schema.width)
        codes = np.tile(schema.omitted[schema.nominal].astype(schema.code_type), (len(self), 1))
        numbers = np.tile(schema.omitted[~schema.nominal], (len(self), 1))
        rows, places = self.stored.row_numbers(), schema.place[self.stored.indices]
        nominal = schema.nominal[self.stored.indices]
        codes[rows[nominal], places[nominal]] = self.values[nominal]
        numbers[rows[~nominal], places[~nominal]] = self.values[~nominal]
        return DenseCells(codes, numbers)

    def to_sparse(self, schema: Schema) -> SparseCells:
        return self

    def listing(self, wanted: Array, value: float) -> SparseCells:
        """With every row listing the wanted attributes, as `value` where it omitted them."""
        if not wanted.any():
            return self
        rows, columns, positions = self.stored.row_numbers(), self.stored.indices, np.flatnonzero(wanted)
        listed = np.zeros((len(self), len(positions)), bool)
        listed[rows[wanted[columns]], np.searchsorted(positions, columns[wanted[columns]])] = True
        more_rows, more = np.nonzero(~listed)
        values = np.append(self.values, np.full(len(more), value))
        return sparse_from_entries(
            np.append(rows, more_rows), np.append(columns, positions[more]), values, self.dense_rows
        )


Cells = DenseCells | SparseCells


def sparse_from_entries(rows: Array, columns: Array, values: Array, dense_rows: Array) -> SparseCells:
    """From cells in any order."""
    order = np.argsort(rows.astype(np.int64) << 32 | columns, kind="stable")
    sizes = np.bincount(rows, minlength=len(dense_rows))
    return SparseCells(Ragged(offsets(sizes), columns[order]), values[order].astype(float), dense_rows)
