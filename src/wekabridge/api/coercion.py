"""From whatever a caller passes as `data` to one of the model types."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from wekabridge.errors import InputError, excerpt, require_whole, warn
from wekabridge.formats.sources import is_source
from wekabridge.mining.itemsets import InMemory
from wekabridge.mining.requests import Source
from wekabridge.model.dataset import Dataset
from wekabridge.model.inputs import Cluster, Data
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.results import VALUE, AnyResult, Result, require_baskets_known, value_column
from wekabridge.model.rules import Rules
from wekabridge.model.settings import Provenance
from wekabridge.model.transactions import Transactions
from wekabridge.reading.inference.choice import ResultsGivenError
from wekabridge.reading.likeness import before_opening, likeness_of
from wekabridge.reading.memory import is_tabular, library_of
from wekabridge.reading.options import ReadOptions, checked, names_a_table, takes_read_options
from wekabridge.reading.route import read, read_baskets
from wekabridge.writing.arff_baskets import dataset_of_baskets, is_too_wide_for_dense


@takes_read_options
def to_transactions(data: Data, **reading: Unpack[ReadOptions]) -> Transactions:
    """Baskets from lists, a mapping, a frame, a Dataset, a sparse matrix, live Instances or a file.

    Parameters
    ----------
    data : any of those. For a matrix, `item=` names its columns.
    reading : the reading options below.

    Returns
    -------
    Transactions, whose `.reading` says how the data was read.

    Examples
    --------
    >>> import pandas as pd
    >>> orders = pd.DataFrame({"order": [1, 1, 2], "item": ["tea", "milk", "tea"]})
    >>> to_transactions(orders).to_lists()
    [['milk', 'tea'], ['tea']]
    """
    data = without_java(data)
    return read_baskets(data, reading_of(data, reading))


@takes_read_options
def to_dataset(data: Data, **reading: Unpack[ReadOptions]) -> Dataset:
    """A table from a frame, a matrix, live Instances, a table file, or baskets (as `{t}` attributes).

    Parameters
    ----------
    data : any of those.
    reading : the reading options below.

    Returns
    -------
    A Dataset.

    Examples
    --------
    >>> to_dataset(to_transactions([["tea"], []])).to_lists()
    [['t'], [None]]
    """
    data = without_java(data)
    options = reading_of(data, reading)
    if isinstance(data, list | tuple | np.ndarray) and "layout" not in options and _is_number_matrix(data):
        data, options = np.reshape(data, (len(data), -1)), {**options, "layout": "table"}
    is_table = is_source(data) or is_tabular(data) or options.get("layout") == "table"
    found = read(data, options, "always" if is_table and names_a_table(options) else "never")
    return found if isinstance(found, Dataset) else dataset_of_baskets(found, sparse=is_too_wide_for_dense(found))


def emoji_transactions(texts: Data, *, keep: str | Collection[str] | None = None) -> Transactions:
    """One basket of whole emoji for each text.

    Parameters
    ----------
    texts : a list of texts, a file with one on each line, or a folder of them.
    keep : the emoji to keep, or "food-drink" or "food-drink-105".

    Returns
    -------
    Transactions.

    Examples
    --------
    >>> emoji_transactions(["pizza night 🍕🍺🎉", "no food"], keep="food-drink").to_lists()
    [['🍕', '🍺'], []]
    """
    if isinstance(texts, str) and not os.path.exists(texts):
        raise InputError(f"{excerpt(texts)} is not a file. For a single text, pass a list of one.")
    return to_transactions(texts, layout="emoji", keep=keep)


def reading_of(data: object, reading: Mapping[str, object]) -> ReadOptions:
    """The caller's reading options, checked, with those that `like=` adds before the data is opened."""
    if isinstance(data, Result):
        raise InputError(f"{type(data).__name__} are results, not data. Give the data that they were mined from.")
    options = checked(reading)
    return before_opening(data, options, likeness_of(loaded(options["like"]))) if "like" in options else options


def read_like(data: Data, result: Result[Any], **reading: Unpack[ReadOptions]) -> Transactions:
    has_settings = result.knows_all_items or result.provenance.read_as or result.provenance.thresholds
    if not has_settings and (is_source(data) or is_tabular(data)):
        warn(
            "these results were saved without their settings, or lost them in another program. The data is read "
            "without the options of the first, and a value beyond the last bin is in none."
        )
    return to_transactions(data, **reading | ReadOptions(like=result))


def recorded(result: AnyResult, provenance: Provenance) -> AnyResult:
    """A result as callers get it: it has its values, knows how it was made, and can read other data alike."""
    columns = dict(result.annotations)
    if VALUE not in columns:
        columns |= value_column(result, result.source)
    return replace(result, provenance=provenance, reader=read_like, annotations=columns)


def _is_number_matrix(data: object) -> bool:
    try:
        matrix = np.asarray(data)
    except ValueError:  # ragged
        return False
    return matrix.size > 0 and matrix.ndim in (1, 2) and matrix.dtype.kind in "iuf"


def is_live(value: object) -> bool:
    return library_of(value) == "weka" and hasattr(value, "jobject")


def without_java(data: Any) -> Any:
    if not is_live(data):
        return data
    from wekabridge.weka.instances import dataset_from
    from wekabridge.weka.java_objects import copy_table

    return dataset_from(copy_table(data.jobject))


def loaded(result: Any) -> Any:
    if not is_source(result):
        return result
    from wekabridge.reading.saved_results import read_result

    found = read_result(result)
    return recorded(found, found.provenance)


def baskets_or_results(source: Any, options: ReadOptions, taken: type[AnyResult]) -> Transactions | AnyResult:
    """A file of saved results of this kind is loaded as those."""
    try:
        return read_baskets(source, options)
    except ResultsGivenError as error:
        if options or hasattr(source, "read") or not isinstance(found := loaded(source), taken):
            raise error from None
        return found


def require_rules(rules: object, job: str = "a plot") -> Rules:
    rules = loaded(rules)
    rules = getattr(rules, "rules", rules)
    if not isinstance(rules, Rules):
        raise InputError(f"expected Rules, as mine_rules returns; found {type(rules).__name__}.")
    require_baskets_known(rules, [job])
    return rules


def require_itemsets(itemsets: object) -> Itemsets:
    itemsets = loaded(itemsets)
    if not isinstance(itemsets, Itemsets):
        raise InputError(f"expected Itemsets, as mine_itemsets returns; found {type(itemsets).__name__}.")
    return itemsets


@contextmanager
def source_of(
    data: Any, client: Cluster | None, partitions: int | None, reading: Mapping[str, Any]
) -> Iterator[Source]:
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

    if not isinstance(data, str | os.PathLike) and not library_of(data).startswith("dask"):
        raise InputError(
            "a cluster reads files, a Dask bag or a Dask DataFrame. For data in memory, leave out `client=`."
        )
    pieces = partitions if partitions is None else require_whole("partitions", partitions)
    with connected(client) as own:
        yield _nonempty(OnCluster.of_data(own, data, reading_of(data, reading), pieces))


def _nonempty(source: Source) -> Source:
    if not source.n:
        raise InputError("the data has no baskets.")
    return source
