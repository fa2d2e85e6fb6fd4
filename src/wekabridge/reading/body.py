"""The rows of a chunk that a plan reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np

from wekabridge.arrays.item_lists import encode_lists
from wekabridge.arrays.subsets import places_within
from wekabridge.errors import InputError
from wekabridge.formats.arff.format import DatasetTable
from wekabridge.formats.tables import Chunk, Column, Documents, Grid, Table
from wekabridge.reading.conditions import Condition
from wekabridge.reading.kinds import narrowed
from wekabridge.reading.one_label import ONLY_PRESENCE, unary_cells_listed
from wekabridge.reading.options import ReadOptions
from wekabridge.reading.plans import Plan
from wekabridge.reading.tidying import MOST_CELLS_FOR_A_HINT, Sightings
from wekabridge.runtime.kernels import Array


def folded(chunk: Chunk, options: ReadOptions) -> Chunk:
    return chunk.respelled(narrowed) if options.get("fold_width") and isinstance(chunk, Grid) else chunk


@dataclass(frozen=True)
class Body:
    """The rows of a chunk that hold data, as the columns of a plan."""

    chunk: Grid | Table
    plan: Plan
    rows: Array | None = None  # of a Table, those that `where=` keeps
    unselected: Body | None = None  # before `where=`

    @classmethod
    def of(cls, plan: Plan, chunk: Chunk) -> Body:
        chunk = folded(chunk, plan.options)
        assert not isinstance(chunk, Documents)
        if isinstance(chunk, Table):
            if list(map(str, chunk.names)) != list(plan.names):
                raise InputError("the parts of the data have different columns.")
            return cls(chunk, plan)
        grid = chunk.from_line(plan.first_line)
        grid = grid if plan.keeps_blank_rows else grid.without_blank_rows()
        if plan.repeated_header:
            grid = _without_rows_like(grid, plan.repeated_header)
        if plan.left_out is None:
            _refuse_surplus_cells(grid, len(plan.names))
        return cls(grid, plan)

    def __len__(self) -> int:
        return len(self.chunk if self.rows is None else self.rows)

    def meeting(self, condition: Condition, seen: Sightings) -> Array:
        """For each row, whether it does."""
        column = self.column(condition.position)
        rows, seen.met[condition] = condition.test(column, self.plan.options, self.plan.decimal_comma)
        seen.cells[condition] = list(map(str, column.values[:MOST_CELLS_FOR_A_HINT]))
        return rows

    def selected(self, seen: Sightings) -> Body:
        """With only the rows that meet every condition."""
        if not self.plan.conditions:
            return self
        rows = np.flatnonzero(np.logical_and.reduce([self.meeting(each, seen) for each in self.plan.conditions]))
        if isinstance(self.chunk, Grid):
            return Body(self.chunk.take(rows), self.plan, unselected=self)
        return replace(self, rows=rows, unselected=self)

    def of_rows(self, values: Array | None) -> Array | None:
        """Of something that each row of the chunk has."""
        return values if values is None or self.rows is None else values[self.rows]

    @cached_property
    def is_listed_presence(self) -> bool:
        """Whether a one-label attribute that a sparse row omits is absent."""
        listed = unary_cells_listed(self.chunk.data) if isinstance(self.chunk, DatasetTable) else (False, False)
        is_presence = self.plan.unary_listed == ONLY_PRESENCE
        if (is_presence and listed[1]) or (listed[0] and not any(self.plan.unary_listed)):
            raise InputError(
                "its first sparse rows list one-label attributes otherwise than later ones. Declare them {f,t}."
            )
        return is_presence

    def column(self, position: int, rows: Array | None = None) -> Column:
        column = self._whole_column(position)
        column = column if self.rows is None else column.take(self.rows)
        return column if rows is None else column.take(rows)

    def _whole_column(self, position: int) -> Column:
        if isinstance(self.chunk, Grid):
            return self.chunk.column(position, self.plan.names[position])
        column = self.chunk.column(position)
        if column.declared and len(column.values) == 1 and self.is_listed_presence:
            return replace(column, default=-1)
        if self.plan.options.get("fold_width") and position in self.plan.ids:
            codes, values = encode_lists(
                [[narrowed(each) if isinstance(each, str) else each for each in column.values]]
            )
            recoded = np.append(codes.indices, -1)[column.dense_codes()]
            return Column(column.name, np.fromiter(values, object, len(values)), recoded, column.height)
        return column

    def refuse(self, row: int, problem: str) -> NoReturn:
        row = row if self.rows is None else int(self.rows[row])
        if self.chunk.lines is None:
            raise InputError(f"row {row + 1}: {problem}")
        raise InputError(problem, line=int(self.chunk.lines[row]))


def _without_rows_like(grid: Grid, cells: Sequence[str]) -> Grid:
    if not (grid.values == cells[0])[grid.codes_at(0)].any():
        return grid
    alike = [np.append(grid.values == cell, not cell)[grid.codes_at(at)] for at, cell in enumerate(cells)]
    return grid.take(np.flatnonzero(~np.logical_and.reduce(alike)))


def _refuse_surplus_cells(grid: Grid, width: int) -> None:
    longer = grid.take(np.flatnonzero(grid.rows.sizes > width))
    surplus = (places_within(longer.rows.indptr) >= width) & (grid.values != "")[longer.rows.indices]
    if surplus.any():
        row = longer.rows.row_numbers()[surplus][0]
        raise InputError(
            f"the row has {longer.rows.sizes[row]} values but there are {width} columns. Put a value that holds the "
            'separator in double quotes. If the rows are baskets, pass `layout="basket"`, and `header=False` if the '
            "first one is too.",
            line=int(longer.lines[row]),
        )
