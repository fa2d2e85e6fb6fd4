"""Python's own objects as chunks: frames, matrices, Datasets and collections."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from wekabridge.arrays.texts import texts_from
from wekabridge.errors import InputError
from wekabridge.formats.arff.format import DatasetTable
from wekabridge.formats.frames import FrameTable, frame_of_arrow, row_labels
from wekabridge.formats.tables import Chunk, Documents
from wekabridge.model.dataset import Dataset
from wekabridge.model.transactions import Transactions, renamed
from wekabridge.reading.documents import as_text
from wekabridge.reading.matrices import transactions_of_sparse
from wekabridge.reading.options import FOLDS, TEXT_LAYOUTS, ReadOptions, folds_names
from wekabridge.reading.spelling import clean_names
from wekabridge.runtime.kernels import Array

_LIBRARIES = ("pandas", "polars", "pyarrow", "scipy", "weka", "dask", "dask_expr")


def library_of(value: object) -> str:
    packages = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((name for name in packages if name in _LIBRARIES), "")


def is_tabular(data: object) -> bool:
    """A Dataset, or a frame of any library."""
    is_frame = hasattr(type(data), "schema") or hasattr(type(data), "columns")
    return isinstance(data, Dataset) or (library_of(data) in ("pandas", "polars", "pyarrow") and is_frame)


def chunk_of(data: Any, options: ReadOptions) -> tuple[Chunk | Transactions, ReadOptions]:
    """A chunk with the options that are left to apply, or the baskets of what can be nothing else."""
    library = library_of(data)
    if library.startswith("dask"):
        raise InputError("a Dask collection is mined on a cluster: pass `client=`, or call .compute() first.")
    if is_tabular(data):
        return _table(data), options
    if library == "scipy":
        _refuse_others(options, "onehot", {"item"}, "a sparse matrix, whose columns are the items")
        return _respelled(transactions_of_sparse(data, options.get("item")), options), {}  # type: ignore[arg-type]
    if isinstance(data, Transactions):
        _refuse_others(options, "basket", set(), "Transactions, which are read already")
        return _respelled(data, options), {}
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise InputError(
            f"`data` must be a path, a table, Transactions or lists of items; found {type(data).__name__}."
        )
    ids = row_labels(data) if library == "pandas" and hasattr(data, "index") else None
    if isinstance(data, Mapping):
        data, ids = data.values(), np.fromiter(data, object, len(data))
    if library == "pyarrow" and hasattr(data, "type") and hasattr(data.type, "value_field"):
        import pyarrow as pa

        return _table(pa.table({"items": data})), options
    if hasattr(data, "to_pylist"):
        data = data.to_pylist()
    elif hasattr(data, "to_list"):
        data = data.to_list()
    if options.get("layout") in TEXT_LAYOUTS:
        _refuse_others(options, options["layout"], {"keep"}, "a list of texts")
        return Documents(texts_from(map(as_text, data)), ids), options
    rows = data if isinstance(data, list | np.ndarray) else list(data)
    if (
        options.keys() - FOLDS - {"layout", "like", "exclude"}
        or options.get("layout", "basket") != "basket"
        or _is_matrix(rows, options)
    ):
        return _matrix_table(rows, ids, options)
    return _respelled(replace(Transactions.from_lists(rows), ids=ids), options), {}


def _table(data: Any) -> Chunk:
    if isinstance(data, Dataset):
        return DatasetTable(data)
    if library_of(data) != "pandas":
        import pyarrow as pa

        data = data.collect() if hasattr(data, "collect") else data
        data = frame_of_arrow(data.to_arrow() if hasattr(data, "to_arrow") else pa.table(data))
    return FrameTable(data)


def _is_matrix(rows: Any, options: ReadOptions) -> bool:
    """An array, records, or lists of one length that hold only flags, which as baskets would say nothing."""
    if len(rows) and isinstance(rows[0], Mapping):  # records, unless they only list what each basket holds
        return not all(
            isinstance(own, int | float | np.number) and own > 0
            for row in rows
            if isinstance(row, Mapping)
            for own in row.values()
        )
    if isinstance(rows, np.ndarray) or "layout" in options:
        return isinstance(rows, np.ndarray) and rows.ndim == 2
    if not rows or not isinstance(rows[0], list | tuple | np.ndarray) or not len(rows[0]):
        return False
    is_boolean = isinstance(rows[0][0], bool | np.bool_)
    return (is_boolean or len(rows[0]) > 2) and all(
        hasattr(row, "__len__") and len(row) == len(rows[0]) and all(map(_is_flag, row)) for row in rows
    )


def _is_flag(cell: object) -> bool:
    return cell is None or (isinstance(cell, int | float | np.number | np.bool_) and (cell in (0, 1) or cell != cell))


def _matrix_table(rows: list[object] | Array, ids: Array | None, options: ReadOptions) -> tuple[Chunk, ReadOptions]:
    """As the same rows in a frame, whose columns count from 0. `item=` may name all of them instead."""
    import pandas as pd

    if isinstance(rows, np.ndarray) and not rows.dtype.isnative:  # pandas takes only this machine's byte order
        rows = rows.astype(rows.dtype.newbyteorder())
    frame, names = pd.DataFrame(rows, index=ids), options.get("item")
    if isinstance(names, list | tuple) and len(names) == frame.shape[1] and "id" not in options:
        frame.columns = names
        options = options.copy()
        del options["item"]
    return FrameTable(frame), options


def _refuse_others(options: ReadOptions, layout: str | None, allowed: set[str], what: str) -> None:
    others = options.keys() - allowed - FOLDS - {"like", "exclude"}
    if options.get("layout") == layout:
        others.discard("layout")
    if others:
        raise InputError(f"`{min(others)}=` does not apply to {what}. Leave it out, or pass a DataFrame.")


def _respelled(baskets: Transactions, options: ReadOptions) -> Transactions:
    if not folds_names(options):
        return baskets
    vocabulary = baskets.vocabulary
    names = clean_names(baskets.items, options)
    for item, (attribute, label) in enumerate(vocabulary.meanings if vocabulary.attributes else ()):
        if label is not None:  # as when a table is read, an attribute keeps its name
            names[item] = f"{attribute}={clean_names([label], options)[0]}"
    if tuple(names) == baskets.items:
        return baskets
    merged = renamed(baskets, names)
    attributes = {
        name: tuple(dict.fromkeys(map(str, clean_names(labels, options))))
        for name, labels in vocabulary.attributes.items()
    }
    return replace(merged, vocabulary=replace(merged.vocabulary, attributes=attributes))
