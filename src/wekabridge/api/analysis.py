"""Summaries, similarity, resilient itemsets and clustering."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Literal, Unpack, cast

import numpy as np

from wekabridge.analysis import mixture, similarity
from wekabridge.analysis.summary import Summary, summarize
from wekabridge.api.coercion import recorded, to_dataset, to_transactions
from wekabridge.arrays.item_lists import encode_lists
from wekabridge.errors import InputError, require_whole
from wekabridge.formats.sources import Source, is_source
from wekabridge.mining.requests import DEFAULT_LIMIT, Request
from wekabridge.mining.resilient import mine_resilient
from wekabridge.model.inputs import Data
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.settings import Provenance
from wekabridge.model.thresholds import least_count, require_number
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item, as_items, set_texts
from wekabridge.reading.names import positions
from wekabridge.reading.options import ReadOptions, takes_read_options
from wekabridge.reading.route import data_name
from wekabridge.reading.sequences import read_sequences, sequences_from
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import using_threads

if TYPE_CHECKING:
    import pandas as pd


@takes_read_options
def describe(data: Data, *, top: int = 10, **reading: Unpack[ReadOptions]) -> Summary:
    """Baskets, distinct items, sizes, density, the first baskets, top items, and the items that reach some supports.

    Parameters
    ----------
    data : baskets in any form that `to_transactions` takes.
    top : how many items to list.
    reading : the reading options below.

    Returns
    -------
    A summary that prints itself, with each figure as an attribute.

    Examples
    --------
    >>> summary = describe("arff/eight_baskets.csv", top=1)
    >>> summary.baskets, summary.items, summary.mean_size, summary.top_items
    (8, 5, 2.75, {'b': 6})
    """
    return summarize(to_transactions(data, **reading), require_whole("top", top, 0))


@takes_read_options
def most_similar(
    data: Data,
    query: int | Collection[Item] | None = None,
    *,
    k: int = 5,
    threads: int | None = None,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """The `k` baskets with the highest Jaccard similarity to a query, or to every basket when it is None.

    Parameters
    ----------
    data : baskets in any form that `to_transactions` takes.
    query : a position, from 0, or a collection of items.
    k : how many neighbours. A basket is not its own, and ties go to the earlier one.
    threads : all cores by default. The result does not depend on it.
    reading : the reading options below.

    Returns
    -------
    A frame with `basket`, `jaccard` and `items`.

    Examples
    --------
    >>> most_similar([["a", "b"], ["c"], ["a"]], 0, k=1)
       basket  jaccard items
    0       2      0.5     a
    """
    baskets, k = to_transactions(data, **reading), require_whole("k", k)
    if not len(baskets):
        raise InputError("the data has no baskets.")
    if query is None:
        with using_threads(threads):
            return _pair_frame(baskets, *similarity.nearest_to_each(baskets, k))
    if isinstance(query, int | np.integer):
        if not 0 <= query < len(baskets):
            raise InputError(
                f"the query {query} is not a position among the baskets, which run from 0 to {len(baskets) - 1}."
            )
        items = baskets.rows[int(query)]
        return _pair_frame(baskets, None, *similarity.nearest_to(baskets, items, len(items), k, int(query)))
    names = set(as_items(query))
    ids = np.array([baskets.vocabulary.find(name) for name in names], np.int32)
    if names and (ids < 0).all():
        baskets.vocabulary.require(names, "query")
    items = np.unique(ids[ids >= 0])
    return _pair_frame(
        baskets, None, *similarity.nearest_to(baskets, items, len(items) + int((ids < 0).sum()), k, None)
    )


@takes_read_options
def similar_pairs(
    data: Data, *, min_similarity: float, threads: int | None = None, **reading: Unpack[ReadOptions]
) -> pd.DataFrame:
    """Every pair of baskets whose Jaccard similarity reaches the threshold, most similar first.

    Parameters
    ----------
    data : baskets in any form that `to_transactions` takes.
    min_similarity : above 0, and at most 1.
    threads : all cores by default. The result does not depend on it.
    reading : the reading options below.

    Returns
    -------
    A frame with `query`, `basket`, `jaccard` and `items`.

    Examples
    --------
    >>> similar_pairs([["a", "b"], ["c"], ["a"]], min_similarity=0.5)
       query  basket  jaccard items
    0      0       2      0.5     a
    """
    require_number("min_similarity", min_similarity)
    if not 0 < min_similarity <= 1:
        raise InputError(f"`min_similarity=` must be above 0 and at most 1; found {min_similarity}.")
    baskets = to_transactions(data, **reading)
    with using_threads(threads):
        return _pair_frame(baskets, *similarity.pairs_above(baskets, min_similarity))


def _pair_frame(baskets: Transactions, queries: Array | None, others: Array, values: Array) -> pd.DataFrame:
    import pandas as pd

    columns: dict[str, Array] = {}

    def add(name: str, query_name: str, by_basket: Array) -> None:
        if queries is not None:
            columns[query_name] = by_basket[queries]
        columns[name] = by_basket[others]

    if queries is not None:
        columns["query"] = queries
    columns |= {"basket": others, "jaccard": values}
    if baskets.ids is not None:
        add("id", "query_id", baskets.ids)
    shown, place = np.unique(others, return_inverse=True)
    columns["items"] = np.array(set_texts(baskets.rows.take(shown), baskets.vocabulary).to_pylist(), object)[place]
    if baskets.texts is not None:
        add("text", "query_text", np.array(baskets.texts.to_pylist(), object))
    return pd.DataFrame(
        {name: pd.Series(own, dtype=own.dtype, copy=False) for name, own in columns.items()}, copy=False
    )


def resilient_itemsets(
    sequences: Source | Iterable[Iterable[Item]],
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    epsilon: float | None = None,
    max_size: int | None = None,
    limit: int = DEFAULT_LIMIT,
    threads: int | None = None,
    encoding: str | None = None,
) -> Itemsets:
    """The itemsets that enough sequences hold within a window of at most `epsilon * size` outliers.

    Parameters
    ----------
    sequences : ordered and with repeats, or a file whose first line gives the support and epsilon.
    min_support, min_count : the threshold, as a share or a number of sequences.
    epsilon : the outliers allowed for each item of the itemset.
    max_size, limit : leave out longer sets; more itemsets than the limit is a `LimitError`.
    threads : all cores by default. The result does not depend on it.
    encoding : the file's.

    Returns
    -------
    Itemsets.

    Examples
    --------
    >>> found = resilient_itemsets([[1, 9, 2], [1, 2]], min_support=1.0, epsilon=0.5)
    >>> [sorted(itemset.items) for itemset in found]
    [[1], [2], [1, 2]]
    """
    has_support = min_support is not None or min_count is not None
    if isinstance(sequences, Transactions):
        raise InputError("Transactions keep neither order nor repeats. Pass the sequences as lists, or their file.")
    if is_source(sequences):
        found = read_sequences(cast(Source, sequences), encoding, thresholds_given=has_support and epsilon is not None)
    else:
        listed = cast("Iterable[Iterable[Item]]", sequences)
        found = sequences_from(*encode_lists([list(each) if isinstance(each, str) else each for each in listed]))
    epsilon = found.epsilon if epsilon is None else epsilon
    count = least_count(len(found.rows), min_support if has_support else found.min_support, min_count)
    if count is None or epsilon is None or not len(found.rows):
        raise InputError("resilient itemsets need at least one sequence, `min_support=` and `epsilon=`.")
    with using_threads(threads):
        itemsets = mine_resilient(found.rows, found.vocabulary, Request(count, max_size=max_size, limit=limit), epsilon)
    thresholds = {"min_support": min_support, "min_count": count, "epsilon": epsilon, "max_size": max_size}
    return recorded(itemsets, Provenance(data_name(sequences), "sequences").mined(thresholds))


@takes_read_options
def fit_mixture(  # type: ignore[misc]  # `label` is its own, and not the reading option
    data: Data,
    k: int,
    *,
    label: str | None = None,
    restarts: int = 20,
    seed: int = 0,
    ridge: float = 1e-6,
    choose_by: Literal["likelihood", "nmi"] = "likelihood",
    **reading: Unpack[ReadOptions],
) -> mixture.Mixture:
    """EM clustering of the numeric columns into `k` Gaussians with full covariances.

    Parameters
    ----------
    data : anything that `to_dataset` takes.
    k : the number of clusters.
    label : the column of true classes.
    restarts, seed : each restart begins at `k` random rows.
    ridge : a share of each column's variance, added to keep the covariances regular.
    choose_by : how the best restart that did not collapse is chosen; nmi is agreement with `label`.
    reading : the reading options below.

    Returns
    -------
    The `.means`, `.covariances`, `.priors` and `.sizes`, and each row's cluster in `.labels`.

    Examples
    --------
    >>> fit_mixture([[0.0], [0.2], [0.1], [5.0], [5.3]], 2).sizes.tolist()
    [3, 2]
    """
    table = to_dataset(data, **reading)
    position = positions([attribute.name for attribute in table.attributes], label, "label")
    return mixture.fit(table, position[0] if position else None, k, restarts, seed, ridge, choose_by)
