"""A table's attributes and cells, and the ways to get at them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np

from wekabridge.arrays.ordering import sorted_names
from wekabridge.arrays.texts import Texts, pick, texts_from
from wekabridge.errors import InputError, excerpt
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import DATE, NOMINAL, RELATIONAL, STRING, Attribute
from wekabridge.storage.cells import Cells, DenseCells, Schema, SparseCells

Cell: TypeAlias = "float | str | datetime | list[list[Cell]] | None"
MOST_LABELS_OF_FREE_TEXT = 1000


@dataclass(frozen=True)
class Bags:
    """The nested tables of one relational attribute, stacked."""

    rows: StoredTable
    starts: Array


@dataclass(frozen=True, eq=False, repr=False)
class StoredTable:
    relation: str
    attributes: tuple[Attribute, ...]
    cells: Cells
    texts: Texts = field(default_factory=lambda: texts_from([]))  # what string cells point to
    bags: Mapping[int, Bags] = field(default_factory=dict)  # by attribute position
    weights: Array | None = None  # one a row; None when all are 1

    def __post_init__(self) -> None:
        if self.weights is not None and (self.weights == 1).all():
            object.__setattr__(self, "weights", None)

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.attributes)

    @property
    def sparse(self) -> bool:
        return isinstance(self.cells, SparseCells)


AnyTable = TypeVar("AnyTable", bound=StoredTable)


def dense_cells(attributes: Sequence[Attribute], columns: Sequence[Array]) -> DenseCells:
    require_distinct([attribute.name for attribute in attributes], "column")
    if not attributes:
        raise InputError("a table needs at least one column.")
    schema, height = Schema(attributes), len(columns[0])
    nominal = int(schema.nominal.sum())
    cells = DenseCells(np.empty((height, nominal), schema.code_type), np.empty((height, schema.width - nominal)))
    for position, values in enumerate(columns):
        cells.column(position, schema)[:] = values
    return cells


def stored_cell_count(data: StoredTable) -> int:
    return len(data.cells.values) if isinstance(data.cells, SparseCells) else len(data) * data.schema.width


def decoded_rows(data: StoredTable) -> list[list[Cell]]:
    columns = [decoded_column(data, position) for position in range(len(data.attributes))]
    return list(map(list, zip(*columns, strict=True)))


def stored_column(data: StoredTable, position: int) -> Array:
    return data.cells.column(position, data.schema)


def rows_between(data: AnyTable, start: int, stop: int) -> AnyTable:
    weights = None if data.weights is None else data.weights[start:stop]
    part = replace(data, cells=data.cells.between(start, min(stop, len(data))), weights=weights)
    part.__dict__["schema"] = data.schema
    return part


def decoded_column(data: StoredTable, position: int) -> list[Any]:
    attribute, cells = data.attributes[position], stored_column(data, position)
    if attribute.kind == NOMINAL:
        labels: list[Cell] = np.array([*attribute.labels, None], object)[cells].tolist()
        return labels
    known = ~np.isnan(cells)
    values: Any = cells[known]
    if attribute.kind == STRING:
        values = pick(data.texts, values).to_pylist()
    elif attribute.kind == DATE:
        values = values.astype("datetime64[ms]").tolist()
    elif attribute.kind == RELATIONAL and len(values):
        rows = decoded_rows(data.bags[position].rows)
        bags = [rows[start:stop] for start, stop in pairwise(data.bags[position].starts)]
        values = np.fromiter((bags[int(bag)] for bag in values), object, len(values))
    out = np.full(len(cells), None, object)
    out[known] = values
    return list(out.tolist())


def first_difference(data: StoredTable, other: StoredTable) -> str | None:
    """The first way in which another table differs from the data, whatever their storage."""
    if data.relation != other.relation:
        return f"the relation is {excerpt(other.relation)}, not {excerpt(data.relation)}"
    if (len(data), data.schema.width) != (len(other), other.schema.width):
        return f"it has {len(other)} rows of {other.schema.width} cells, not {len(data)} of {data.schema.width}"
    weights = [np.ones(len(data)) if table.weights is None else table.weights for table in (data, other)]
    if not np.array_equal(weights[0], weights[1]):
        return "the row weights differ"
    for position, (mine, theirs) in enumerate(zip(data.attributes, other.attributes, strict=True)):
        if mine != theirs:
            return f"attribute {position + 1} is {theirs}, not {mine}"
        is_direct = mine.kind not in (STRING, RELATIONAL)
        if is_direct and np.array_equal(stored_column(data, position), stored_column(other, position), equal_nan=True):
            continue
        pairs = zip(decoded_column(data, position), decoded_column(other, position), strict=True)
        for row, (cell, found) in enumerate(pairs):
            if cell != found:
                return f"row {row + 1} of {excerpt(mine.name)} is {excerpt(found)}, not {excerpt(cell)}"
    return None


def require_distinct(names: Sequence[object], noun: str) -> None:
    if len(set(names)) < len(names):
        repeated = Counter(names).most_common(1)[0][0]
        raise InputError(f"more than one {noun} is called {excerpt(repeated)}. Rename one of them.")


def is_free_text(distinct: int, rows: int) -> bool:
    return distinct > max(MOST_LABELS_OF_FREE_TEXT, rows // 2)


def nominal_column(name: str, spelled: list[str], codes: Array) -> tuple[Attribute, Array]:
    """Labels are sorted, which puts 0, f, n and no first, where Weka's -Z and -P expect absence."""
    labels, places = sorted_names(spelled)
    return Attribute(name, NOMINAL, tuple(map(str, labels))), np.append(places, -1)[codes]
