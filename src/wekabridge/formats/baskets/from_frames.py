"""Transactions from pandas, Polars and Arrow tables."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from wekabridge.errors import InputError
from wekabridge.formats.baskets.from_matrices import transactions_of_flags, transactions_of_sparse
from wekabridge.formats.baskets.from_tables import (
    build,
    is_attribute_table,
    natural_of_dataset,
    resolve_declared,
)
from wekabridge.formats.baskets.lists import clean_names
from wekabridge.formats.options import Reading
from wekabridge.formats.tabular.names import names_an_id
from wekabridge.formats.tabular.tables import Table, frame_of_arrow, row_labels, table_of_frame
from wekabridge.model.dataset import Dataset
from wekabridge.model.item_lists import encode_arrow_lists
from wekabridge.model.transactions import Transactions


def natural_of_frame(frame: Any, reading: Reading, tables_too: bool, name: str = "data") -> Dataset | Transactions:
    """A table of attributes as a Dataset, if `tables_too`, and any other layout as Transactions."""
    if not frame.shape[1]:
        raise InputError("the frame has no columns.")
    if replace(reading, layout=reading.layout or "onehot") == Reading(layout="onehot"):
        flags = _flag_transactions(frame)
        if flags is not None:
            return replace(flags, ids=row_labels(frame))
    if "arff" in frame.attrs:  # it came from a Dataset, and is read as one
        return natural_of_dataset(Dataset.from_pandas(frame), reading, tables_too)
    table = table_of_frame(frame, reading)
    resolved = resolve_declared(table, reading)
    if tables_too and (is_attribute_table(table, reading, resolved) or _is_declared_table(table, reading, resolved)):
        return Dataset.from_pandas(frame, relation=name)
    return build(table, resolved)


def _is_declared_table(table: Table, asked: Reading, resolved: Reading) -> bool:
    return asked.layout is None and resolved.layout == "onehot" and all(column.declared for column in table.columns)


def _flag_transactions(frame: Any) -> Transactions | None:
    """A frame of booleans, or of 0 and 1, is read without looking at each column."""
    import pandas as pd

    dtypes, names = set(frame.dtypes.to_numpy().tolist()), frame.columns.tolist()
    if all(
        isinstance(dtype, pd.SparseDtype) and dtype.subtype.kind == "b" and dtype.fill_value is False
        for dtype in dtypes
    ):
        return transactions_of_sparse(frame.sparse.to_coo(), names)
    dtype = dtypes.pop()
    if dtypes or not isinstance(dtype, np.dtype) or dtype.kind not in "biu":
        return None
    matrix = frame.to_numpy()
    if dtype.kind != "b" and matrix.size and (matrix.min() < 0 or matrix.max() > 1):
        return None
    return transactions_of_flags(matrix.astype(bool, copy=False), names)


def natural_of_arrow(table: Any, reading: Reading, tables_too: bool, name: str = "data") -> Dataset | Transactions:
    lists = [each.name for each in table.schema if pa.types.is_list(each.type) or pa.types.is_large_list(each.type)]
    others = [name for name in table.column_names if name not in lists]
    plain = replace(reading, layout=None, id=None, item=None) == Reading() and reading.layout in (
        None,
        "basket",
    )
    plain = plain and reading.item in (None, *lists) and reading.id in (None, *others)
    if not plain or len(lists) != 1 or len(others) > 1 or not all(map(names_an_id, others)):
        return natural_of_frame(frame_of_arrow(table), reading, tables_too, name)
    rows, names = encode_arrow_lists(table[lists[0]])
    ids = table[others[0]].to_numpy().astype(object) if others else None
    return replace(
        Transactions.from_codes(rows, clean_names(names)),
        ids=ids,
        reading=f"a basket a row, from {lists[0]!r}",
    )
