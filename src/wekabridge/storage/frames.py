"""Tables to and from pandas. What a frame cannot say about its columns travels in `frame.attrs`."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa

from wekabridge.arrays.ragged import offsets
from wekabridge.arrays.texts import Texts, texts_from
from wekabridge.errors import InputError, excerpt, nearest_hint
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import (
    DATE,
    DEFAULT_DATE_FORMAT,
    NOMINAL,
    NUMERIC,
    RELATIONAL,
    STRING,
    Attribute,
)
from wekabridge.storage.cells import SparseCells, require_dense_fits, sparse_from_entries
from wekabridge.storage.dates import has_zone
from wekabridge.storage.tables import (
    Bags,
    StoredTable,
    dense_cells,
    is_free_text,
    nominal_column,
    require_distinct,
    stored_column,
)

ATTRS_KEY = "arff"
_EXACT_INTEGERS = 2**53


class _Declared(TypedDict, total=False):
    relation: str
    strings: list[str]
    date_formats: dict[str, str]
    attribute_weights: dict[str, float]
    weights: str  # the column of the rows' weights


def frame_from_table(data: StoredTable) -> pd.DataFrame:
    if data.sparse:
        require_dense_fits(len(data), int(data.schema.nominal.sum()))
    dtypes: dict[tuple[str, ...], pd.CategoricalDtype] = {}
    columns = {attribute.name: _to_series(data, at, dtypes) for at, attribute in enumerate(data.attributes)}
    declared: _Declared = {
        "relation": data.relation,
        "strings": [attribute.name for attribute in data.attributes if attribute.kind == STRING],
        "date_formats": {each.name: each.date_format for each in data.attributes if each.kind == DATE},
        "attribute_weights": {each.name: each.weight for each in data.attributes if each.weight != 1},
    }
    if data.weights is not None:
        name = "weight"
        while name in columns:
            name += "_"
        columns[name], declared["weights"] = data.weights.copy(), name
    frame = pd.DataFrame(columns, copy=False)
    frame.attrs[ATTRS_KEY] = declared
    return frame


def _to_series(
    data: StoredTable, position: int, dtypes: dict[tuple[str, ...], pd.CategoricalDtype]
) -> Array | pd.Series | pd.api.extensions.ExtensionArray:
    attribute, cells = data.attributes[position], np.array(stored_column(data, position))
    if attribute.kind == NOMINAL:
        if attribute.labels not in dtypes:
            dtypes[attribute.labels] = pd.CategoricalDtype(attribute.labels)
        return pd.Categorical.from_codes(cells, dtype=dtypes[attribute.labels], validate=False)
    if attribute.kind == NUMERIC:
        return pd.arrays.SparseArray(cells, fill_value=0.0) if data.sparse else cells
    if attribute.kind == DATE:
        dates = pd.Series(cells.astype("datetime64[ms]"))
        return dates.dt.tz_localize("UTC") if has_zone(attribute.date_format) else dates
    missing = np.isnan(cells)
    places = np.where(missing, 0, cells).astype(np.int64)
    if attribute.kind == STRING:
        return pd.arrays.ArrowStringArray(data.texts.take(pa.array(places, mask=missing)))
    bags = data.bags[position]
    rows = frame_from_table(bags.rows)
    frames = [rows.iloc[start:stop].reset_index(drop=True) for start, stop in pairwise(bags.starts)]
    return np.fromiter((None if gap else frames[at] for at, gap in zip(places, missing, strict=True)), object)


def table_from_frame(
    frame: pd.DataFrame, relation: str | None, strings: Collection[str], weights: str | None
) -> StoredTable:
    declared: _Declared = frame.attrs.get(ATTRS_KEY, {})
    if any(name is not None for name in frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index() if len(frame) else frame
    series = {str(name): column for name, column in frame.items()}
    require_distinct(list(map(str, frame.columns)), "column")
    strings = [strings] if isinstance(strings, str) else list(strings)
    for name in [*strings, *([weights] if weights else [])]:
        if name not in series:
            raise InputError(f"the frame has no column {excerpt(name)}.{nearest_hint(name, series)}")
    weights_column = weights or declared.get("weights")
    weighing = series.pop(weights_column, None) if weights_column is not None else None
    builder = _Builder({*strings, *declared.get("strings", ())}, declared)
    sparse = any(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes)
    attributes, columns, listed_rows = [], [], []
    for position, (name, column) in enumerate(series.items()):
        attribute, cells = builder.convert(position, name, column)
        attributes.append(replace(attribute, weight=declared.get("attribute_weights", {}).get(name, 1.0)))
        if sparse:
            listed = np.flatnonzero((cells != 0) | np.signbit(cells) | (attribute.kind in (STRING, RELATIONAL)))
            listed_rows.append(listed)
            cells = cells[listed]
        columns.append(cells)
    relation = declared.get("relation", "data") if relation is None else relation
    row_weights = None if weighing is None else weighing.to_numpy(float)
    stored = _sparse_cells(listed_rows, columns, len(frame)) if sparse else dense_cells(attributes, columns)
    return StoredTable(relation, tuple(attributes), stored, pa.concat_arrays(builder.texts), builder.bags, row_weights)


def _sparse_cells(rows: list[Array], values: list[Array], height: int) -> SparseCells:
    """From the rows that each column lists, and their cells."""
    positions = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    return sparse_from_entries(np.concatenate(rows), positions, np.concatenate(values), np.zeros(height, bool))


class _Builder:
    def __init__(self, strings: set[str], declared: _Declared) -> None:
        self.strings, self.declared = strings, declared
        self.texts: list[Texts] = [texts_from([])]
        self.bags: dict[int, Bags] = {}

    def convert(self, position: int, name: str, column: pd.Series) -> tuple[Attribute, Array]:
        if isinstance(column.dtype, pd.SparseDtype):
            column = column.sparse.to_dense()
        if isinstance(column.dtype, pd.CategoricalDtype) and name not in self.strings:
            labels = tuple(map(str, column.cat.categories))
            require_distinct(labels, f"category of {excerpt(name)}")
            return Attribute(name, NOMINAL, labels), column.cat.codes.to_numpy()
        kind = pd.api.types.infer_dtype(column, skipna=True)
        if name in self.strings or (kind == "integer" and _exceeds_floats(column)):
            return self._text(name, column, as_string=True)
        if kind == "boolean":
            return Attribute(name, NOMINAL, ("False", "True")), column.astype("Int8").to_numpy(np.int8, na_value=-1)
        if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
            return Attribute(name, NUMERIC), column.to_numpy(float, na_value=np.nan)
        if kind in ("datetime64", "datetime", "date"):
            return self._dates(name, column)
        if kind in ("mixed", "unknown-array") and all(isinstance(cell, pd.DataFrame) for cell in column.dropna()):
            return self._bags(position, name, column)
        return self._text(name, column, as_string=False)

    def _text(self, name: str, column: pd.Series, *, as_string: bool) -> tuple[Attribute, Array]:
        try:
            codes, distinct = pd.factorize(column)
        except (TypeError, NotImplementedError):
            raise InputError(
                f"column {excerpt(name)} holds lists or other collections, which a table cell cannot. "
                "If they are baskets, use to_transactions(frame)."
            ) from None
        spelled = list(map(str, distinct.tolist()))
        if as_string or is_free_text(len(spelled), len(column)):
            base = sum(map(len, self.texts))
            self.texts.append(texts_from(spelled))
            return Attribute(name, STRING), np.where(codes < 0, np.nan, codes + base)
        return nominal_column(name, spelled, codes)

    def _dates(self, name: str, column: pd.Series) -> tuple[Attribute, Array]:
        zoned = getattr(next(iter(column.dropna()), None), "tzinfo", None) is not None
        moments = pd.to_datetime(column.astype(object) if column.dtype == object else column, utc=True)
        exact = moments.dt.tz_localize(None).to_numpy()
        rounded = exact.astype("datetime64[ms]")
        known = ~np.isnat(exact)
        if (rounded != exact)[known].any():
            raise InputError(
                f"column {excerpt(name)} has times finer than a millisecond, which ARFF cannot hold. "
                'Round them first, with .dt.round("ms").'
            )
        cells = np.where(known, rounded.astype(np.int64), np.nan)
        pattern = DEFAULT_DATE_FORMAT + (".SSS" if (cells[known] % 1000).any() else "") + ("Z" if zoned else "")
        return Attribute(name, DATE, date_format=self.declared.get("date_formats", {}).get(name, pattern)), cells

    def _bags(self, position: int, name: str, column: pd.Series) -> tuple[Attribute, Array]:
        frames = column.dropna().tolist()
        rows = table_from_frame(pd.concat(frames, ignore_index=True), name, (), None)
        self.bags[position] = Bags(rows, offsets(np.array([len(frame) for frame in frames])))
        known = column.notna().to_numpy()
        return Attribute(name, RELATIONAL, children=rows.attributes), np.where(known, np.cumsum(known) - 1, np.nan)


def _exceeds_floats(column: pd.Series) -> bool:
    known = column.dropna()
    return len(known) > 0 and max(int(known.max()), -int(known.min())) > _EXACT_INTEGERS
