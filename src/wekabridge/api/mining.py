"""Mining itemsets and rules natively, in memory or on a Dask cluster."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, Unpack, cast

import numpy as np

from wekabridge.api.coercion import (
    baskets_or_itemsets,
    reading_of,
    recorded,
    require_itemsets,
    source_of,
    to_transactions,
)
from wekabridge.api.options import RuleOptions
from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import InputError, require_whole, warn
from wekabridge.formats.results.header import MOST_BASKETS
from wekabridge.formats.sources import is_source
from wekabridge.mining import itemsets as itemset_mining
from wekabridge.mining import rules as rule_mining
from wekabridge.mining.apriori import AprioriSteps, Method, Sets, plain_sets, run_apriori
from wekabridge.mining.requests import DEFAULT_LIMIT, Kind, Request, Source
from wekabridge.mining.top import most_frequent
from wekabridge.model.inputs import Cluster, Data
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.matching import matched
from wekabridge.model.results import require_baskets_known
from wekabridge.model.rule_arrays import count_table
from wekabridge.model.rules import Rules
from wekabridge.model.settings import given
from wekabridge.model.thresholds import Bounds, least_count
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item, Items, Vocabulary, as_items
from wekabridge.reading.options import ReadOptions, checked, takes_read_options
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import using_threads
from wekabridge.statistics.significance import are_possible

DEFAULT_CONFIDENCE = 0.8


def _require_threshold(min_support: float | None, min_count: int | None, top: int | None = None) -> None:
    """Before the data is read, so that a mistake costs no wait."""
    if least_count(1, min_support, min_count) is None and top is None:
        raise InputError("say how frequent: `min_support=0.01` (a share of the baskets), `min_count=10` or `top=20`.")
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
    _require_threshold(min_support, min_count, top)
    request = Request(1, kind, min_size, max_size, limit)
    with using_threads(threads), source_of(data, client, partitions, reading) as source:
        count = least_count(source.n, min_support, min_count)
        request = replace(request, min_count=count or 1)
        if top is None:
            found = itemset_mining.mine(source, request)
        else:
            found = itemset_mining.mine_top(source, request, top, has_threshold=count is not None)
        thresholds = {"min_support": min_support, "min_count": count, "kind": kind, "top": top}
        thresholds |= {"min_size": min_size, "max_size": max_size}
        return recorded(itemset_mining.explain_if_empty(found, source, request), source.provenance.mined(thresholds))


@takes_read_options
def mine_rules(
    data: Data,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float | None = None,
    min_size: int = 2,
    max_size: int | None = None,
    min_antecedent_size: int = 1,
    max_antecedent_size: int | None = None,
    min_consequent_size: int = 1,
    max_consequent_size: int | None = None,
    in_antecedent: Items = (),
    in_consequent: Items = (),
    not_in_antecedent: Items = (),
    not_in_consequent: Items = (),
    top: int | None = None,
    itemsets: Itemsets | str | os.PathLike[str] | None = None,
    limit: int = DEFAULT_LIMIT,
    threads: int | None = None,
    client: Cluster | None = None,
    partitions: int | None = None,
    **options: Unpack[RuleOptions],
) -> Rules:
    """Association rules, with consequents of any size.

    Parameters
    ----------
    data : baskets in any form, or Itemsets, saved or not, each of which is then split into rules.
    min_support, min_count : the threshold, as a share or a number of baskets. Both are exact.
    min_confidence : 0.8 by default, or 0 when a threshold on another measure of interest is given.
    min_size, max_size : the items on both sides together.
    min_antecedent_size, max_antecedent_size, min_consequent_size, max_consequent_size : those on one side.
    in_antecedent, in_consequent : items that the side must all hold.
    not_in_antecedent, not_in_consequent : items that it must not.
    top : the most frequent rules that pass the other thresholds.
    itemsets : split these, recounted on `data`, instead of mining.
    limit : more rules than this is a `LimitError`.
    threads : all cores by default. The result does not depend on it.
    client, partitions : a Dask client, a scheduler's address or a number of local workers; and a file's pieces.
    options : `min_` or `max_` and any measure, such as `min_lift=2`; and the reading options below.

    Returns
    -------
    Rules, in the order of their itemsets.

    Examples
    --------
    >>> mine_rules("arff/eight_baskets.csv", min_count=3, min_lift=1.1, in_consequent="j")
    Rules: 1 rule in 8 baskets
    support  confidence    lift  count  rule
     0.3750      0.6000  1.2000      3  c => j
    """
    rest: dict[str, Any] = dict(options)
    thresholds = {name: rest.pop(name) for name in options if name.startswith(("min_", "max_"))}
    reading = checked(rest)
    if min_confidence is None:
        of_interest = any(value is not None and name != "max_support" for name, value in thresholds.items())
        min_confidence = 0 if of_interest else DEFAULT_CONFIDENCE
    shape = rule_mining.Shape(
        Bounds(thresholds | {"min_confidence": min_confidence or None}).keep,
        min_confidence,
        _size_range("antecedent", min_antecedent_size, max_antecedent_size),
        _size_range("consequent", min_consequent_size, max_consequent_size),
    )
    items = {
        "in_antecedent": in_antecedent, "in_consequent": in_consequent,
        "not_in_antecedent": not_in_antecedent, "not_in_consequent": not_in_consequent,
    }  # fmt: skip
    items = {name: [] if own is None else as_items(own) for name, own in items.items()}
    request = Request(1, "frequent", min_size, max_size, limit)
    asked = {
        "min_support": min_support, "min_count": min_count, "min_confidence": min_confidence, **thresholds, "top": top,
        "min_size": None if min_size == 2 else min_size, "max_size": max_size,
        "min_antecedent_size": None if min_antecedent_size == 1 else min_antecedent_size,
        "max_antecedent_size": max_antecedent_size,
        "min_consequent_size": None if min_consequent_size == 1 else min_consequent_size,
        "max_consequent_size": max_consequent_size,
    } | {name: own or None for name, own in items.items()}  # fmt: skip
    if client is None and itemsets is None and is_source(data):
        with using_threads(threads):
            data, reading = baskets_or_itemsets(data, reading_of(data, reading)), {}
    if isinstance(data, Itemsets):
        unusable = {**reading, "client": client, "partitions": partitions, "itemsets": itemsets}
        for name in (name for name, value in unusable.items() if value is not None):
            raise InputError(f"`{name}=` does not apply to Itemsets, which are mined already. Leave it out.")
        itemsets = data
    itemsets = None if itemsets is None else require_itemsets(itemsets)
    if itemsets is None:
        _require_threshold(min_support, min_count, top)
    with using_threads(threads):
        if itemsets is not None and isinstance(data, Itemsets):
            require_baskets_known(itemsets, given({"min_support": min_support, **thresholds}))
            own = None if itemsets.source is None else itemset_mining.InMemory(itemsets.source)
            request = replace(request, min_count=_count_within(itemsets, min_support, min_count))
            rules = _split(itemsets, request, _with_items(shape, items, itemsets.vocabulary), own, top)
            return recorded(rules, itemsets.provenance.then("mine_rules", **asked))
        with source_of(data, client, partitions, {"like": itemsets} | dict(reading)) as source:
            request = replace(request, min_count=least_count(source.n, min_support, min_count) or 1)
            shape = _with_items(shape, items, source.vocabulary)
            if itemsets is not None:
                rules = _split(_recounted(itemsets, source), request, shape, source, top)
                asked["itemsets"] = itemsets.provenance.thresholds
            else:
                rules = _mined_rules(source, request, shape, top)
            return recorded(rules, source.provenance.mined(asked))


def _count_within(itemsets: Itemsets, min_support: float | None, min_count: int | None) -> int:
    asked, own = least_count(itemsets.n, min_support, min_count), itemsets.provenance.thresholds.get("min_count")
    is_as_mined = not any(step["step"] in ("recount", "roll_up") for step in itemsets.provenance.steps)
    if asked is not None and isinstance(own, int) and asked < own and is_as_mined:
        raise InputError(
            f"these itemsets were mined down to a count of {own:,}, so they lack the rules down to {asked:,}. "
            "Leave the support out, or mine the data."
        )
    return asked or 1


def _mined_rules(source: Source, request: Request, shape: rule_mining.Shape, top: int | None) -> Rules:
    def mine(attempt: Request) -> Rules:
        return rule_mining.mine_rules(source, attempt, shape)

    found = mine(request) if top is None else most_frequent(mine, source, request, top)
    return rule_mining.explain_if_empty(found, source, request)


def _size_range(side: str, least: int, most: int | None) -> tuple[int, int]:
    least = require_whole(f"min_{side}_size", least)
    return least, rule_mining.ANY_SIZE if most is None else min(
        require_whole(f"max_{side}_size", most, least), rule_mining.ANY_SIZE
    )


def _with_items(shape: rule_mining.Shape, items: dict[str, Items], vocabulary: Vocabulary) -> rule_mining.Shape:
    ids: dict[str, Any] = {name: vocabulary.require(own, name) for name, own in items.items()}
    return replace(shape, **ids)


def _split(
    itemsets: Itemsets, request: Request, shape: rule_mining.Shape, source: Source | None, top: int | None
) -> Rules:
    if itemsets.kind == "resilient":
        raise InputError("resilient counts are not basket counts. Use mine_rules(sequences, itemsets=itemsets).")
    rules = rule_mining.rules_from(itemsets, request, shape, source.count if source else None)
    if source is None and not are_possible(*count_table(rules)[:3], rules.n or 2 * MOST_BASKETS).all():
        raise InputError("the counts of these itemsets contradict each other. Use mine_rules(data, itemsets=itemsets).")
    return rules if top is None else rules.sort("size", ascending=True).top(top)


def _recounted(itemsets: Itemsets, source: Source) -> Itemsets:
    """Those of the itemsets whose items the source has, in its vocabulary and with its counts."""
    ids = _ids_in(source, itemsets.sets, itemsets.vocabulary)
    sets = itemsets.sets.take(np.flatnonzero(itemsets.sets.row_sums(ids < 0) == 0)).as_sets(ids)
    return Itemsets(
        sets=sets, counts=source.count(sets), n=source.n, vocabulary=source.vocabulary, source=source.baskets
    )


def _ids_in(source: Source, sets: Ragged, vocabulary: Vocabulary) -> Array:
    ids, lacking = matched(vocabulary, sets.value_counts(len(vocabulary)) > 0, source.vocabulary)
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
        sets, ids = asked.rows, _ids_in(source, asked.rows, asked.vocabulary)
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
    _require_threshold(min_support, min_count)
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
    _require_threshold(min_support, min_count)
    baskets = to_transactions(data, **reading)
    longest = max_size if max_size is None else require_whole("max_size", max_size)
    steps = run_apriori(baskets, least_count(len(baskets), min_support, min_count) or 1, method, longest)
    thresholds = {"min_support": min_support, "min_count": steps.min_count, "max_size": max_size}
    return replace(steps, itemsets=recorded(steps.itemsets, baskets.provenance.mined(thresholds)))
