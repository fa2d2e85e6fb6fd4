"""From whatever a caller passes as `data` to one of the model types."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from wekabridge.errors import InputError, excerpt, require_whole
from wekabridge.formats.baskets.documents import document_transactions
from wekabridge.formats.baskets.encoding import dataset_of_baskets, is_too_wide_for_dense
from wekabridge.formats.baskets.from_frames import natural_of_arrow, natural_of_frame
from wekabridge.formats.baskets.from_matrices import transactions_of_sparse
from wekabridge.formats.baskets.from_tables import natural_of_dataset
from wekabridge.formats.loading import Content, is_folder_of_documents, load_dataset, load_transactions
from wekabridge.formats.options import TEXT_LAYOUTS, Reading
from wekabridge.formats.sources import is_source, opened
from wekabridge.formats.tabular.preparing import prepared
from wekabridge.formats.tabular.tables import frame_of_arrow, row_labels
from wekabridge.mining.itemsets import InMemory
from wekabridge.mining.requests import Source
from wekabridge.model.dataset import Dataset
from wekabridge.model.rules import Rules
from wekabridge.model.texts import texts_from
from wekabridge.model.transactions import Transactions


def to_transactions(data: Any, **reading: Any) -> Transactions:
    """Baskets from lists, a mapping, a frame, a Dataset, a sparse matrix, live Instances or a file.

    The options are those of `read_transactions`. For a matrix, `item=` names its columns.

    >>> import pandas as pd
    >>> orders = pd.DataFrame({"order": [1, 1, 2], "item": ["tea", "milk", "tea"]})
    >>> to_transactions(orders).to_lists()
    [['milk', 'tea'], ['tea']]
    """
    found = natural(data, Reading.of(reading), tables_too=False)
    assert isinstance(found, Transactions)
    return found


def to_dataset(data: Any, **reading: Any) -> Dataset:
    """A table from a frame, a matrix, live Instances, a table file, or baskets (as `{t}` attributes).

    >>> to_dataset(to_transactions([["tea"], []])).to_lists()
    [['t'], [None]]
    """
    options = Reading.of(reading)
    if is_source(data):
        return load_dataset(data, options)
    if isinstance(data, list | tuple | np.ndarray) and _is_number_matrix(data):
        import pandas as pd

        data = pd.DataFrame(data)
    data = frame_of_arrow(_as_arrow(data)) if _is_arrow_like(data) else _without_java(data)
    if _library(data) == "pandas" and hasattr(data, "columns"):
        data = Dataset.from_pandas(data)
    if isinstance(data, Dataset):
        return prepared(data, options)
    baskets = to_transactions(data, **reading)
    return dataset_of_baskets(baskets, sparse=is_too_wide_for_dense(baskets))


def emoji_transactions(texts: Any, *, keep: str | Collection[str] | None = None) -> Transactions:
    """One basket of whole emoji for each text. `keep` is a collection of emoji, or "food-drink".

    >>> emoji_transactions(["pizza night 🍕🍺🎉", "no food"], keep="food-drink").to_lists()
    [['🍕', '🍺'], []]
    """
    if isinstance(texts, str) and not os.path.exists(texts):
        raise InputError(f"{excerpt(texts)} is not a file. For a single text, pass a list of one.")
    return to_transactions(texts, layout="emoji", keep=keep)


def _library(value: object) -> str:
    return next(
        (name for kind in type(value).__mro__ if (name := kind.__module__.partition(".")[0]) in _LIBRARIES),
        "",
    )


_LIBRARIES = ("pandas", "polars", "pyarrow", "scipy", "weka", "dask", "dask_expr")


def _is_arrow_like(data: Any) -> bool:
    return _library(data) in ("polars", "pyarrow") and hasattr(data, "schema")


def _as_arrow(data: Any) -> Any:
    import pyarrow as pa

    data = data.collect() if hasattr(data, "collect") else data
    return data.to_arrow() if hasattr(data, "to_arrow") else pa.table(data)


def _is_number_matrix(data: Any) -> bool:
    try:
        matrix = np.asarray(data)
    except ValueError:  # ragged
        return False
    return matrix.ndim in (1, 2) and matrix.dtype.kind in "iuf"


def is_live(value: object) -> bool:
    return _library(value) == "weka" and hasattr(value, "jobject")


def _without_java(data: Any) -> Any:
    if not is_live(data):
        return data
    from wekabridge.weka.instances import dataset_from
    from wekabridge.weka.java_objects import copy_table

    return dataset_from(copy_table(data.jobject))


def natural(data: Any, reading: Reading, *, tables_too: bool = True) -> Dataset | Transactions:
    """A table of attributes as a Dataset, if `tables_too`, and anything else as Transactions."""
    if isinstance(data, Transactions):
        if replace(reading, encoding=None) != Reading():
            raise InputError("these are Transactions already, so options for reading them do not apply.")
        return data
    if is_folder_of_documents(data, reading):
        return load_transactions(data, reading)
    if is_source(data):
        with opened(data) as stream:
            return Content(data, stream, reading).natural(tables_too=tables_too)
    data, library = _without_java(data), _library(data)
    if isinstance(data, Dataset):
        return natural_of_dataset(data, reading, tables_too)
    if library.startswith("dask"):
        raise InputError("a Dask collection is mined on a cluster: pass `client=`, or call .compute() first.")
    if library == "scipy":
        return transactions_of_sparse(data, reading.item)  # type: ignore[arg-type]
    if _is_arrow_like(data):
        return natural_of_arrow(_as_arrow(data), reading, tables_too)
    if isinstance(data, np.ndarray) and data.ndim == 2 and (reading.layout or _is_flag_matrix(data)):
        import pandas as pd

        data, reading = pd.DataFrame(data, columns=reading.item), replace(reading, item=None)
    if _library(data) == "pandas" and hasattr(data, "columns"):
        return natural_of_frame(data, reading, tables_too)
    return _of_collections(data, reading)


def _is_flag_matrix(matrix: Any) -> bool:
    return bool(matrix.dtype == bool or (matrix.dtype.kind in "iuf" and np.isin(matrix, (0, 1)).all()))


def _of_collections(data: Any, reading: Reading) -> Transactions:
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise InputError(
            f"`data` must be a path, a table, Transactions or lists of items; found {type(data).__name__}."
        )
    ids = row_labels(data) if _library(data) == "pandas" and hasattr(data, "index") else None
    if isinstance(data, Mapping):
        data, ids = data.values(), np.fromiter(data, object, len(data))
    data = data.to_pylist() if hasattr(data, "to_pylist") else data.to_list() if hasattr(data, "to_list") else data
    if reading.layout in TEXT_LAYOUTS:
        return replace(document_transactions(texts_from(map(_as_text, data)), reading), ids=ids)
    if replace(reading, layout=None) != Reading() or reading.layout not in (None, "basket"):
        raise InputError("lists of items are baskets already. To name columns or choose a layout, pass a DataFrame.")
    return replace(Transactions.from_lists(data), ids=ids)


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Iterable):
        raise InputError(f"each text must be a string; found {excerpt(value)}.")
    return "" if value is None or (value == value) is not True else str(value)


def require_rules(rules: Any) -> Rules:
    rules = getattr(rules, "rules", rules)
    if not isinstance(rules, Rules):
        raise InputError(f"expected Rules, as mine_rules returns; found {type(rules).__name__}.")
    return rules


@contextmanager
def source_of(data: Any, client: Any, partitions: int | None, reading: Mapping[str, Any]) -> Iterator[Source]:
    """Baskets in memory, or on a cluster when a client, a scheduler's address or a number of workers is given."""
    if hasattr(data, "narrowed"):  # a source already
        yield data
        return
    if client is None:
        if partitions is not None:
            raise InputError("`partitions=` is for a cluster: pass `client=` too.")
        yield _nonempty(InMemory(to_transactions(data, **reading)))
        return
    from wekabridge.partitioned.cluster import connected
    from wekabridge.partitioned.source import OnCluster

    if not isinstance(data, str | os.PathLike) and not _library(data).startswith("dask"):
        raise InputError(
            "a cluster reads files, a Dask bag or a Dask DataFrame. For data in memory, leave out `client=`."
        )
    pieces = partitions if partitions is None else require_whole("partitions", partitions)
    with connected(client) as own:
        yield _nonempty(OnCluster.read(own, data, Reading.of(reading), pieces))


def _nonempty(source: Source) -> Source:
    if not source.n:
        raise InputError("the data has no baskets.")
    return source
