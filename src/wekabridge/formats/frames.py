"""pandas frames as Tables. Arrow and Polars tables, and matrices, are read as frames."""

from __future__ import annotations

import json
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wekabridge.arrays.item_lists import encode_arrow_lists, encode_lists
from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import InputError
from wekabridge.formats.tables import Column, Table, are_present, whole_where_possible
from wekabridge.model.dataset import Dataset
from wekabridge.runtime.kernels import Array

if TYPE_CHECKING:
    import pandas as pd


class FrameTable(Table):
    def __init__(self, frame: pd.DataFrame) -> None:
        if not frame.shape[1]:
            raise InputError("the frame has no columns.")
        self.frame, self.index_levels = frame, frame.index.nlevels
        self.names = [*frame.columns.tolist(), *("index" if name is None else name for name in frame.index.names)]

    def __len__(self) -> int:
        return len(self.frame)

    def column(self, position: int) -> Column:
        level = position - self.frame.shape[1]
        cells = self.frame.iloc[:, position] if level < 0 else self.frame.index.get_level_values(level).to_series()
        return _column(self.names[position], cells)

    def head(self, rows: int) -> Table:
        return FrameTable(self.frame.iloc[:rows])

    def dataset(self, relation: str) -> Dataset:
        return Dataset.from_pandas(self.frame, relation=self.frame.attrs.get("arff", {}).get("relation", relation))

    def row_labels(self) -> Array | None:
        return row_labels(self.frame)


def row_labels(frame: pd.DataFrame | pd.Series) -> Array | None:
    """A frame's index, unless it just counts the rows."""
    index = frame.index
    if index.names == [None] and index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index))):
        return None
    return np.fromiter(index.tolist(), object, len(index))


def _is_list_type(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def frame_of_arrow(table: pa.Table) -> pd.DataFrame:
    import pandas as pd

    # Lists stay in Arrow's memory. As floats, long ids would merge.
    frame = table.to_pandas(
        integer_object_nulls=True, types_mapper=lambda kind: pd.ArrowDtype(kind) if _is_list_type(kind) else None
    )
    frame.attrs = json.loads((table.schema.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    return frame


def _column(name: Hashable, series: pd.Series) -> Column:
    import pandas as pd

    height, rows, fill = len(series), None, []
    if isinstance(series.dtype, pd.CategoricalDtype):
        labels = np.fromiter(series.cat.categories.tolist(), object)
        return Column(name, labels, series.cat.codes.to_numpy(), height, declared=True)
    if isinstance(series.dtype, pd.ArrowDtype) and _is_list_type(series.dtype.pyarrow_dtype):
        return _list_column(name, *encode_arrow_lists(pa.array(series)))
    if isinstance(series.dtype, pd.SparseDtype):
        rows = series.array.sp_index.to_int_index().indices
        if len(rows) < height:
            fill = [series.array.fill_value]
        series = pd.Series(np.append(series.array.sp_values, fill) if fill else series.array.sp_values)
    if series.dtype == object and any(map(_is_collection, set(map(type, series)))):
        cells = [cell if _is_collection(type(cell)) and type(cell) is not dict else [cell] for cell in series.tolist()]
        return _list_column(name, *encode_lists(cells))
    codes, distinct = pd.factorize(series)
    values, numbers = np.fromiter(distinct.tolist(), object, len(distinct)), None
    kind = pd.api.types.infer_dtype(distinct)
    if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
        # Widened digit by digit, since the float32 1.7 would otherwise lie above an edge at 1.7.
        is_narrow = str(series.dtype).lower().startswith(("float32", "float["))
        numbers = (
            np.asarray(distinct, np.float32).astype(str).astype(float) if is_narrow else np.asarray(distinct, float)
        )
        values = values if kind == "integer" else whole_where_possible(numbers)
    default = int(codes[-1]) if fill else -1
    column = Column(name, values, codes[: len(codes) - len(fill)], height, numbers, False, rows, default)
    has_texts = kind in ("string", "mixed", "mixed-integer")
    return column.keeping(np.flatnonzero(are_present(values))) if has_texts else column


def _is_collection(kind: type) -> bool:
    return hasattr(kind, "__iter__") and not issubclass(kind, str | bytes)


def _list_column(name: Hashable, lists: Ragged, values: list[Hashable]) -> Column:
    return Column(name, np.fromiter(values, object, len(values)), np.full(len(lists), -1), len(lists), lists=lists)
