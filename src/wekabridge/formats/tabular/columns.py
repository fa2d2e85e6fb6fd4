"""A table as dictionary-coded columns, whatever it was read from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wekabridge.errors import InputError, excerpt, listing, nearest_hint
from wekabridge.formats.options import Names
from wekabridge.formats.tabular.grid import Grid
from wekabridge.model.attributes import DATE, NOMINAL, RELATIONAL, STRING, truth
from wekabridge.model.cells import SparseCells
from wekabridge.model.dataset import Dataset
from wekabridge.model.ragged import Ragged
from wekabridge.model.texts import pick, texts_from
from wekabridge.model.vocabulary import inverse
from wekabridge.runtime.kernels import Array

# Leading zeros and more digits than a float holds mark a code, not a quantity.
_QUANTITY = r"[+-]?(?:(?:0|[1-9]\d{0,14})|(?:0|[1-9]\d*)?[.]\d+|[1-9]\d*[.]|\d[.]?\d*[eE][+-]?\d+|[Ii]nf(?:inity)?)"
_MISSING_NUMBER = frozenset({"NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A", "None", "<NA>"})


@dataclass(frozen=True, eq=False)
class Column:
    """`codes` point into the distinct `values`, with -1 for missing. A sparse column lists only `rows`."""

    name: str
    values: Array
    codes: Array
    height: int
    numbers: Array | None = None  # the values as floats, when the column is numeric
    declared: bool = False  # the values are declared labels, used or not
    rows: Array | None = None
    default: int = -1  # the code of the rows that a sparse column omits

    @cached_property
    def counts(self) -> Array:
        counts = np.bincount(self.codes.astype(np.int32) + 1, minlength=len(self.values) + 1)
        counts[self.default + 1] += self.height - len(self.codes)
        return counts[1:]

    @cached_property
    def truths(self) -> list[bool] | None:
        """What each value says, if all say yes or no."""
        said = [truth(value) for value in self.values[:9]]
        return None if len(said) > 8 or None in said else [bool(each) for each in said]

    @property
    def all_distinct(self) -> bool:
        return bool(np.count_nonzero(self.counts) == self.height)

    def dense_codes(self) -> Array:
        if self.rows is None:
            return self.codes
        codes = np.full(self.height, self.default, np.int32)
        codes[self.rows] = self.codes
        return codes

    def cells(self, rows: Array | slice = slice(None)) -> Array:
        """The values of some rows, with None for missing."""
        cells: Array = np.append(self.values, np.full(1, None))[self.dense_codes()[rows]]
        return cells

    def holders(self, item_of_value: Array) -> tuple[Array, Array]:
        """The rows whose value maps to an item, and those items."""
        lookup = np.append(item_of_value, -1).astype(np.int32)
        listed_only = self.rows is not None and lookup[self.default] < 0
        items = lookup.take(self.codes if listed_only else self.dense_codes())
        found = np.flatnonzero(items >= 0)
        return (self.rows[found] if listed_only and self.rows is not None else found), items[found]


def select(columns: Sequence[Column], names: Names | None, argument: str) -> list[Column]:
    return [columns[at] for at in positions([column.name for column in columns], names, argument)]


def positions(known: Sequence[str], names: Names | None, argument: str) -> list[int]:
    """Columns by exact name, else ignoring case and outer spaces."""
    found = []
    for name in [] if names is None else [names] if isinstance(names, str | int) else names:
        matches = [at for at, each in enumerate(known) if each == str(name)]
        matches = matches or [at for at, each in enumerate(known) if each.strip().lower() == str(name).strip().lower()]
        if len(matches) != 1:
            raise InputError(
                f"`{argument}=` names {excerpt(name)}, which matches {len(matches) or 'none'} of the columns "
                f"{listing(known)}.{'' if matches else nearest_hint(name, known)}"
            )
        found += matches
    return found


def columns_of_grid(grid: Grid, names: Sequence[str]) -> list[Column]:
    """Columns of texts. Empty cells and `?` are missing. Short rows end in missing cells."""
    absent = np.append(np.isin(grid.values, ["", "?"]), True)
    sizes, width = grid.rows.sizes, len(names)
    if (sizes > width).any():
        beyond = np.arange(len(grid.rows.indices)) - np.repeat(grid.rows.indptr[:-1], sizes) >= width
        surplus = np.flatnonzero(beyond & (grid.values != "")[grid.rows.indices])
        if len(surplus):
            row = int(np.searchsorted(grid.rows.indptr, surplus[0], side="right")) - 1
            raise InputError(
                f"the row has {sizes[row]} values but the header has {width} columns. Put a value that holds the "
                "separator in double quotes; if the first row is a basket, pass `header=False`.",
                line=int(grid.lines[row]),
            )
    matrix = grid.rows.indices.reshape(-1, width) if (sizes == width).all() else grid.rows.to_padded()
    columns = []
    for position, name in enumerate(names):
        cells = np.ascontiguousarray(matrix[:, position]) if position < matrix.shape[1] else np.full(len(grid), -1)
        seen = np.zeros(len(absent), bool)
        seen[cells] = True
        used = np.flatnonzero(seen & ~absent)
        columns.append(Column(name, grid.values[used], inverse(used, len(absent)).take(cells), len(grid)))
    return columns


def with_numbers(column: Column, separator: str) -> Column:
    """A column of texts as numbers, if they all are. Among numbers or flags, NA is missing."""
    quantity = _QUANTITY.replace("[.]", "[.,]") if separator in (";", "\t") else _QUANTITY
    spelled = column.values.tolist()
    first = [value for value in spelled[:20] if value not in _MISSING_NUMBER]
    if not first or not all(re.fullmatch(quantity, value, re.ASCII) or truth(value) is not None for value in first):
        return column
    known = np.flatnonzero([value not in _MISSING_NUMBER for value in spelled])
    without = replace(column, values=column.values[known], codes=inverse(known, len(spelled) + 1).take(column.codes))
    lines = "\n".join(without.values.tolist()) + "\n"
    if not re.fullmatch(f"(?:{quantity}\n)*+", lines, re.ASCII) or lines.count("\n") != len(known):
        return without if without.truths else column
    return replace(without, numbers=np.array(lines.replace(",", ".").split(), float))


def columns_of_dataset(data: Dataset) -> list[Column]:
    return [_dataset_column(data, position) for position in range(len(data.attributes))]


def _dataset_column(data: Dataset, position: int) -> Column:
    attribute, omitted = data.attributes[position], data.schema.omitted[position]
    rows, cells = data.cells.listed(position) if isinstance(data.cells, SparseCells) else (None, data.column(position))
    if attribute.kind == NOMINAL:
        labels, codes = np.array(attribute.labels, object), cells.astype(data.schema.code_type)
        return Column(attribute.name, labels, codes, len(data), None, True, rows, -1 if rows is None else int(omitted))
    has_omitted = len(cells) < len(data)
    distinct, codes = np.unique(np.append(cells, [omitted] * has_omitted), return_inverse=True)
    known = int(np.count_nonzero(~np.isnan(distinct)))
    codes, distinct = np.where(codes < known, codes, -1), distinct[:known]
    values = whole_where_possible(distinct)
    numbers: Array | None = distinct
    if attribute.kind == STRING:
        texts, merged = np.unique(np.array(pick(data.texts, distinct).to_pylist(), object), return_inverse=True)
        values, numbers, codes = texts, None, np.append(merged, -1)[codes]
    elif attribute.kind in (DATE, RELATIONAL):
        values, numbers = distinct.astype("datetime64[ms]").astype(object), None
    default = int(codes[-1]) if has_omitted else -1
    column = Column(attribute.name, values, codes[: len(cells)], len(data), numbers, False, rows, default)
    return replace(column, values=np.full(len(values), NESTED, object)) if attribute.kind == RELATIONAL else column


NESTED = "(nested table)"


def whole_where_possible(numbers: Array) -> Array:
    whole = bool(np.all((np.abs(numbers) < 2**53) & (numbers == np.rint(numbers))))
    return (numbers.astype(np.int64) if whole else numbers).astype(object)


def column_of_series(name: object, series: Any) -> Column:
    import pandas as pd

    height, rows, fill = len(series), None, []
    if isinstance(series.dtype, pd.CategoricalDtype):
        labels = np.fromiter(series.cat.categories.tolist(), object)
        return Column(str(name), labels, series.cat.codes.to_numpy(), height, declared=True)
    if isinstance(series.dtype, pd.SparseDtype):
        rows = series.array.sp_index.to_int_index().indices
        fill = [series.array.fill_value] * (len(rows) < height)
        series = pd.Series(np.append(series.array.sp_values, fill) if fill else series.array.sp_values)
    try:
        codes, distinct = pd.factorize(series)
    except (TypeError, NotImplementedError):  # cells that are lists: each is its own value
        known = series.notna().to_numpy()
        cells = np.fromiter(series[known].tolist(), object)
        return Column(str(name), cells, np.where(known, np.cumsum(known) - 1, -1), height)
    values, numbers = np.fromiter(distinct.tolist(), object, len(distinct)), None
    kind = pd.api.types.infer_dtype(distinct)
    if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
        numbers = np.asarray(distinct, float)
        values = values if kind == "integer" else whole_where_possible(numbers)
    default = int(codes[-1]) if fill else -1
    column = Column(str(name), values, codes[: len(codes) - len(fill)], height, numbers, False, rows, default)
    return _without_blanks(column) if kind in ("string", "mixed-integer") else column


def _without_blanks(column: Column) -> Column:
    blank = np.isin(column.values, ["", "?"])
    if not blank.any() or column.rows is not None:
        return column
    known = np.flatnonzero(~blank)
    return replace(column, values=column.values[known], codes=inverse(known, len(blank) + 1).take(column.codes))


def column_texts(column: Column) -> Any:
    """The cells as texts; a missing one is empty."""
    codes = column.dense_codes()
    return pick(texts_from([*map(str, column.values), ""]), np.where(codes < 0, len(column.values), codes))


def rows_of_pairs(pairs: Sequence[tuple[Array, Array]], height: int) -> Ragged:
    """From each column's (rows, items)."""
    rows, items = (
        ([np.zeros(0, np.int32), *part] for part in zip(*pairs, strict=True)) if pairs else ([np.zeros(0, int)],) * 2
    )
    return Ragged.from_pairs(np.concatenate(rows, dtype=np.int32, casting="same_kind"), np.concatenate(items), height)
