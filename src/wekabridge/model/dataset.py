"""A lossless ARFF table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from wekabridge.errors import InputError, excerpt
from wekabridge.model.attributes import DATE, NOMINAL, RELATIONAL, STRING, Attribute
from wekabridge.model.cells import Cells, DenseCells, Schema, SparseCells
from wekabridge.model.display import PREVIEW_ROWS, html_table, plural, printable
from wekabridge.model.texts import Texts, pick, texts_from
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.runtime.kernels import Array

if TYPE_CHECKING:
    import pandas as pd

PREVIEW_COLUMNS = 6
MOST_LABELS_OF_FREE_TEXT = 1000


@dataclass(frozen=True)
class Bags:
    """The nested tables of one relational attribute, stacked."""

    rows: Dataset
    starts: Array


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A table with everything that ARFF can say: kinds, label order, missing cells, weights, sparsity.

    >>> import pandas as pd
    >>> data = Dataset.from_pandas(pd.DataFrame({"play": ["yes", None], "wind": [2.5, 0.0]}))
    >>> len(data), data.attributes[0].labels, data.to_lists()
    (2, ('yes',), [['yes', 2.5], [None, 0.0]])
    """

    relation: str
    attributes: tuple[Attribute, ...]
    cells: Cells
    texts: Texts = field(default_factory=lambda: texts_from([]))  # what string cells point to
    bags: Mapping[int, Bags] = field(default_factory=dict)  # by attribute position
    weights: Array | None = None  # one a row; None when all are 1

    def __post_init__(self) -> None:
        if self.weights is not None and (self.weights == 1).all():
            object.__setattr__(self, "weights", None)

    @classmethod
    def from_columns(
        cls, relation: str, attributes: Sequence[Attribute], columns: Sequence[Array], **rest: Any
    ) -> Dataset:
        require_distinct([attribute.name for attribute in attributes], "column")
        if not attributes:
            raise InputError("a table needs at least one column.")
        schema, height = Schema(attributes), len(columns[0])
        nominal = int(schema.nominal.sum())
        cells = DenseCells(np.empty((height, nominal), schema.code_type), np.empty((height, schema.width - nominal)))
        for position, values in enumerate(columns):
            cells.column(position, schema)[:] = values
        return cls(relation, tuple(attributes), cells, **rest)

    @classmethod
    def from_pandas(
        cls,
        frame: pd.DataFrame,
        *,
        relation: str | None = None,
        strings: Collection[str] = (),
        weights: str | None = None,
    ) -> Dataset:
        """Text becomes nominal unless named in `strings` or mostly distinct. `weights` names a column."""
        from wekabridge.model.frames import dataset_from_frame

        return dataset_from_frame(frame, relation, strings, weights)

    @classmethod
    def from_liac(cls, document: Mapping[str, Any]) -> Dataset:
        """From what `arff.load` returns, with dense, list-of-dictionaries or COO data."""
        from wekabridge.model.liac import dataset_from_liac

        return dataset_from_liac(document)

    def to_pandas(self) -> pd.DataFrame:
        """Nominal is Categorical in declared order. Row weights, if any, become a last column."""
        from wekabridge.model.frames import frame_from_dataset

        return frame_from_dataset(self)

    def to_liac(self) -> dict[str, Any]:
        """What `arff.dump` takes."""
        from wekabridge.model.liac import liac_from_dataset

        return liac_from_dataset(self)

    def to_lists(self) -> list[list[Any]]:
        """Rows of floats, texts, datetimes and nested rows; None for missing."""
        return list(map(list, zip(*map(self.decoded, range(len(self.attributes))), strict=True)))

    def __len__(self) -> int:
        return len(self.cells)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and self.difference(other) is None

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.attributes)

    @property
    def sparse(self) -> bool:
        return isinstance(self.cells, SparseCells)

    @property
    def stored_cells(self) -> int:
        return len(self.cells.values) if isinstance(self.cells, SparseCells) else len(self) * self.schema.width

    def column(self, position: int) -> Array:
        return self.cells.column(position, self.schema)

    def between(self, start: int, stop: int) -> Dataset:
        weights = None if self.weights is None else self.weights[start:stop]
        part = replace(self, cells=self.cells.between(start, min(stop, len(self))), weights=weights)
        part.__dict__["schema"] = self.schema
        return part

    def decoded(self, position: int) -> list[Any]:
        attribute, cells = self.attributes[position], self.column(position)
        if attribute.kind == NOMINAL:
            labels: list[Any] = np.array([*attribute.labels, None], object)[cells].tolist()
            return labels
        known = ~np.isnan(cells)
        values: Any = cells[known]
        if attribute.kind == STRING:
            values = pick(self.texts, values).to_pylist()
        elif attribute.kind == DATE:
            values = values.astype("datetime64[ms]").tolist()
        elif attribute.kind == RELATIONAL and len(values):
            rows = self.bags[position].rows.to_lists()
            bags = [rows[start:stop] for start, stop in pairwise(self.bags[position].starts)]
            values = np.fromiter((bags[int(bag)] for bag in values), object, len(values))
        out = np.full(len(cells), None, object)
        out[known] = values
        return list(out.tolist())

    def difference(self, other: Dataset) -> str | None:
        """The first way in which another table differs from this one, whatever their storage."""
        if self.relation != other.relation:
            return f"the relation is {excerpt(other.relation)}, not {excerpt(self.relation)}"
        if (len(self), self.schema.width) != (len(other), other.schema.width):
            return f"it has {len(other)} rows of {other.schema.width} cells, not {len(self)} of {self.schema.width}"
        weights = [np.ones(len(self)) if table.weights is None else table.weights for table in (self, other)]
        if not np.array_equal(weights[0], weights[1]):
            return "the row weights differ"
        for position, (mine, theirs) in enumerate(zip(self.attributes, other.attributes, strict=True)):
            if mine != theirs:
                return f"attribute {position + 1} is {theirs}, not {mine}"
            indirect = mine.kind in (STRING, RELATIONAL)
            if indirect or not np.array_equal(self.column(position), other.column(position), equal_nan=True):
                for row, (cell, found) in enumerate(zip(self.decoded(position), other.decoded(position), strict=True)):
                    if cell != found:
                        return f"row {row + 1} of {excerpt(mine.name)} is {excerpt(found)}, not {excerpt(cell)}"
        return None

    def _preview(self) -> tuple[str, dict[str, list[Any]]]:
        kinds = Counter(attribute.kind for attribute in self.attributes)
        caption = (
            f"Dataset {excerpt(self.relation)}: {plural(len(self), 'sparse row' if self.sparse else 'row')}, "
            f"{plural(self.schema.width, 'attribute')} ({', '.join(f'{n:,} {kind}' for kind, n in kinds.items())})"
        )
        first = self.between(0, PREVIEW_ROWS)
        return caption, {
            printable(attribute.name): ["?" if cell is None else printable(cell) for cell in first.decoded(position)]
            for position, attribute in enumerate(self.attributes[:PREVIEW_COLUMNS])
        }

    def __repr__(self) -> str:
        caption, columns = self._preview()
        cut = [
            [text if len(text) <= 16 else text[:13] + "..." for text in (name, *cells)]
            for name, cells in columns.items()
        ]
        padded = [[text.ljust(max(map(len, column))) for text in column] for column in cut]
        more = "  ..." if self.schema.width > PREVIEW_COLUMNS else ""
        lines = [("  ".join(row) + more).rstrip() for row in zip(*padded, strict=True)]
        rest = [f"... and {len(self) - PREVIEW_ROWS:,} more"] if len(self) > PREVIEW_ROWS else []
        return "\n".join([caption, *lines, *rest])

    def _repr_html_(self) -> str:
        return html_table(*self._preview())


def require_distinct(names: Sequence[object], noun: str) -> None:
    if len(set(names)) < len(names):
        repeated = Counter(names).most_common(1)[0][0]
        raise InputError(f"more than one {noun} is called {excerpt(repeated)}. Rename one of them.")


def is_free_text(distinct: int, rows: int) -> bool:
    return distinct > max(MOST_LABELS_OF_FREE_TEXT, rows // 2)


def nominal_column(name: str, spelled: list[str], codes: Array) -> tuple[Attribute, Array]:
    """Labels are sorted, which puts 0, f, n and no first, where Weka's -Z and -P expect absence."""
    vocabulary, ids = Vocabulary.sorted_from(spelled)
    return Attribute(name, NOMINAL, tuple(vocabulary.texts)), np.append(ids, -1)[codes]
