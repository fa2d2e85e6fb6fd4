"""Mining and counting itemsets natively, in memory or on a Dask cluster."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Unpack, cast

import numpy as np

from wekabridge.api.coercion import (
    recorded,
    require_itemsets,
    source_of,
    to_transactions,
)
from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import InputError, require_whole, warn
from wekabridge.formats.sources import is_source
from wekabridge.mining import itemsets as itemset_mining
from wekabridge.mining import top_itemsets
from wekabridge.mining.apriori import AprioriSteps, Method, Sets, plain_sets, run_apriori
from wekabridge.mining.requests import DEFAULT_LIMIT, Kind, Request, Source
from wekabridge.model.inputs import Cluster, Data
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.matching import matched
from wekabridge.model.thresholds import least_count
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item, Vocabulary
from wekabridge.reading.options import ReadOptions, takes_read_options
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import using_threads


def require_threshold(min_support: float | None, min_count: int | None, top: int | None = None) -> None:
    """Before the data is read, so that a mistake costs no wait."""
    if least_count(1, min_support, min_count) is None and top is None:
        raise InputError(
            "say how frequent: `min_support=0.01` (a share of the baskets), `min_count=10` or `top=20`. "
            "Or use discover, which needs no threshold."
        )
    if top is not None:
        require_whole("top", top)


@takes_read_options
def mine_itemsets(
    data: Data,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    kind: Kind = "frequent",
    min_size: int = 1,
    max_size: int | None = None,
    top: int | None = None,
    limit: int = DEFAULT_LIMIT,
    threads: int | None = None,
    client: Cluster | None = None,
    partitions: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Itemsets:
    """The frequent, closed or maximal itemsets. The empty set is never listed.

    Parameters
    ----------
    data : baskets in any form that `to_transactions` takes.
    min_support, min_count : the threshold, as a share or a number of baskets. Both are exact.
    kind : closed and maximal refer to all itemsets, whatever the sizes asked for.
    min_size, max_size : leave out shorter or longer sets.
    top : the most frequent ones, largest count first. Ties go to fewer items, then to the fixed order.
    limit : more itemsets than this is a `LimitError`.
    threads : all cores by default. The result does not depend on it.
    client, partitions : a Dask client, a scheduler's address or a number of local workers; and a file's pieces.
    reading : the reading options below.

    Returns
    -------
    Itemsets, in a fixed order.

    Examples
    --------
    >>> mine_itemsets("arff/eight_baskets.csv", min_count=4, min_size=2)
    Itemsets: 2 frequent itemsets in 8 baskets
    support  count  itemset
     0.5000      4  b, c
     0.5000      4  b, m
    """
    require_threshold(min_support, min_count, top)
    request = Request(1, kind, min_size, max_size, limit)
    with using_threads(threads), source_of(data, client, partitions, reading) as source:
        count = least_count(source.n, min_support, min_count)
        request = replace(request, min_count=count or 1)
        if top is None:
            found = itemset_mining.mine(source, request)
        else:
            found = top_itemsets.mine_top(source, request, top, has_threshold=count is not None)
        thresholds = {"min_support": min_support, "min_count": count, "kind": kind, "top": top}
        thresholds |= {"min_size": min_size, "max_size": max_size}
        return recorded(top_itemsets.explain_if_empty(found, source, request), source.provenance.mined(thresholds))


def ids_in_source(source: Source, sets: Ragged, vocabulary: Vocabulary, *, are_typed: bool = False) -> Array:
    ids, lacking = matched(vocabulary, sets.value_counts(len(vocabulary)) > 0, source.vocabulary, are_typed=are_typed)
    if lacking:
        warn(lacking)
    return ids


@takes_read_options
def count_itemsets(
    data: Data,
    itemsets: Sets | str | os.PathLike[str],
    *,
    threads: int | None = None,
    client: Cluster | None = None,
    partitions: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Array:
    """How many baskets hold each itemset, in the order given. An unknown item is in no basket, and gets a warning.

    Parameters
    ----------
    data : baskets in any form that `to_transactions` takes.
    itemsets : Itemsets, their file, or a list of sets of items.
    threads : all cores by default. The result does not depend on it.
    client, partitions : a Dask client, a scheduler's address or a number of local workers; and a file's pieces.
    reading : the reading options below.

    Returns
    -------
    An array of counts.

    Examples
    --------
    >>> count_itemsets("arff/eight_baskets.csv", [{"m", "b"}, {"m", "b", "c"}]).tolist()
    [4, 2]
    """
    if isinstance(itemsets, Itemsets) or is_source(itemsets):
        reading.setdefault("like", found := require_itemsets(itemsets))
        asked = Transactions(found.sets, found.vocabulary)
    else:
        asked = Transactions.from_lists(cast(Iterable[Collection[Item]], itemsets))
    with using_threads(threads), source_of(data, client, partitions, reading) as source:
        asked = to_transactions(asked, lowercase=bool(source.provenance.reading.get("lowercase")))
        sets, ids = asked.rows, ids_in_source(source, asked.rows, asked.vocabulary, are_typed=True)
        return np.where(sets.row_sums(ids < 0) > 0, 0, source.count(sets.as_sets(ids)))


@takes_read_options
def scan_candidates(
    data: Data,
    candidates: Sets,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    **reading: Unpack[ReadOptions],
) -> dict[frozenset[Item], int]:
    """The candidates that reach the support, with their counts.

    Parameters
    ----------
    data : baskets in any form that `to_transactions` takes.
    candidates : Itemsets, or a list of sets of items.
    min_support, min_count : the threshold, as a share or a number of baskets. Both are exact.
    reading : the reading options below.

    Returns
    -------
    A dict from each frequent candidate to its count.

    Examples
    --------
    >>> scan_candidates([["a", "b"], ["a"]], [{"a"}, {"b"}], min_support=0.6)
    {frozenset({'a'}): 2}
    """
    require_threshold(min_support, min_count)
    if isinstance(candidates, Itemsets):
        reading.setdefault("like", candidates)
    baskets, sets = to_transactions(data, **reading), plain_sets(candidates)
    least, counts = least_count(len(baskets), min_support, min_count), count_itemsets(baskets, sets).tolist()
    return {each: count for each, count in zip(sets, counts, strict=True) if count >= least}


@takes_read_options
def apriori_steps(
    data: Data,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    max_size: int | None = None,
    method: Method = "join",
    **reading: Unpack[ReadOptions],
) -> AprioriSteps:
    """Apriori level by level: `.levels` has the candidates, those pruned and why, the counts and the survivors.

    Parameters
    ----------
    data : baskets in any form that `to_transactions` takes.
    min_support, min_count : the threshold, as a share or a number of baskets. Both are exact.
    max_size : the last level.
    method : that of `generate_candidates`.
    reading : the reading options below.

    Returns
    -------
    The steps, whose `.itemsets` equals what `mine_itemsets` gives.

    Examples
    --------
    >>> apriori_steps([["a", "b"], ["a", "b"], ["c"]], min_count=2)
    Apriori on 3 baskets, minimum count 2
    Level 1: 3 candidates, 0 pruned, 2 frequent
      frequent    {a}: count 2
      frequent    {b}: count 2
      too rare    {c}: count 1
    Level 2: 1 candidate, 0 pruned, 1 frequent
      frequent    {a, b}: count 2
    3 frequent itemsets
    """
    require_threshold(min_support, min_count)
    baskets = to_transactions(data, **reading)
    longest = max_size if max_size is None else require_whole("max_size", max_size)
    steps = run_apriori(baskets, least_count(len(baskets), min_support, min_count) or 1, method, longest)
    thresholds = {"min_support": min_support, "min_count": steps.min_count, "max_size": max_size}
    return replace(steps, itemsets=recorded(steps.itemsets, baskets.provenance.mined(thresholds)))
