"""Comparing two data sets, or the groups of one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd

from wekabridge.analysis.comparison import Columns, Contrast, differing_items, differing_rules
from wekabridge.api.coercion import to_transactions
from wekabridge.arrays.counting import SetCounter
from wekabridge.arrays.ragged import Ragged
from wekabridge.display.words import plural
from wekabridge.errors import InputError, require_whole, warn
from wekabridge.formats.sources import is_source
from wekabridge.mining.requests import Request
from wekabridge.mining.search import search
from wekabridge.model.inputs import Data
from wekabridge.model.matching import matched, united
from wekabridge.model.significant import require_level
from wekabridge.model.transactions import Transactions
from wekabridge.reading.line_details import OTHERS
from wekabridge.reading.memory import is_tabular
from wekabridge.reading.options import ReadOptions, checked, takes_read_options
from wekabridge.runtime.threads import using_threads

MOST_GROUPS, MOST_CANDIDATES = 200, 20_000_000


@takes_read_options
def compare(
    a: Data,
    b: Data | None = None,
    *,
    alpha: float = 0.05,
    min_count: int = 10,
    max_size: int = 2,
    threads: int | None = None,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """The rules whose strength differs. An item that is merely commoner in one group is left to `compare_items`.

    Parameters
    ----------
    a, b : two data sets; or one with `group=`, of whose groups each is compared with the rest.
    alpha : the chance of any false row is at most this.
    min_count, max_size : which itemsets are tested, by their count in both groups together and their size.
    threads : all cores by default. The result does not depend on it.
    reading : the reading options below.

    Returns
    -------
    A frame, surest first: `group_a`, `group_b`, `antecedents`, `consequents`; for each group the counts, and
    `confidence_a`, `lift_a` and so on, with `_low` and `_high` for their 95% intervals; and `adjusted_p_value`.

    Examples
    --------
    >>> together, apart = [["a", "b"], []] * 40, [["a", "b"], ["a"], ["b"], []] * 20
    >>> compare(together, apart)[["lift_a", "lift_b"]].to_numpy().tolist()
    [[2.0, 1.0]]
    """
    require_level(alpha)
    request = Request(min_count, min_size=2, max_size=require_whole("max_size", max_size, 2), limit=MOST_CANDIDATES)
    with using_threads(threads):
        baskets, contrasts = _contrasts(a, b, reading)
        sets, counts = search(baskets.rows, baskets.frequencies, request)
        parts = list(differing_rules(baskets, contrasts, sets, counts, alpha))
    return _frame(parts, baskets, contrasts, {"alpha": alpha, "min_count": min_count, "max_size": max_size})


@takes_read_options
def compare_items(
    a: Data, b: Data | None = None, *, alpha: float = 0.05, **reading: Unpack[ReadOptions]
) -> pd.DataFrame:
    """The items that are commoner in one group.

    Parameters
    ----------
    a, b, alpha : as in `compare`.
    reading : the reading options below.

    Returns
    -------
    A frame, surest first: `group_a`, `group_b`, `item`, each group's count and support, and `adjusted_p_value`.

    Examples
    --------
    >>> compare_items([["tea", "milk"]] * 20, [["milk"]] * 20)["item"].tolist()
    ['tea']
    """
    require_level(alpha)
    baskets, contrasts = _contrasts(a, b, reading)
    return _frame(differing_items(baskets, contrasts, alpha), baskets, contrasts, {"alpha": alpha})


def _frame(
    parts: Iterable[Columns], baskets: Transactions, contrasts: list[Contrast], asked: dict[str, float]
) -> pd.DataFrame:
    frame = pd.concat(map(pd.DataFrame, parts)).sort_values("log10_adjusted_p_value", kind="stable", ignore_index=True)
    sizes = {str(name): int(size) for each in contrasts for name, (size,) in zip(each.names, each.sizes, strict=True)}
    if len(contrasts) > 1:  # each has another rest
        del sizes[OTHERS]
    frame.attrs = {"settings": baskets.provenance.mined(asked).settings(baskets.vocabulary.edges), "baskets": sizes}
    return frame


def _contrasts(a: Data, b: Data | None, reading: ReadOptions) -> tuple[Transactions, list[Contrast]]:
    first = to_transactions(a, **reading)
    if b is not None:
        if reading.get("group") is not None:
            raise InputError("give two data sets, or one with `group=`; not both.")
        return _two_data_sets(first, b, reading)
    if first.groups is None:
        raise InputError("say what to compare: a second data set, or the column that sorts baskets with `group=`.")
    codes, names = pd.factorize(first.groups)
    if (codes < 0).any():
        warn(f"{plural(int((codes < 0).sum()), 'basket')} with no group took no part.")
        first, codes = first[codes >= 0], codes[codes >= 0]
    if not 2 <= len(names) <= MOST_GROUPS:
        raise InputError(
            f"the baskets are in {plural(len(names), 'group')}, and from 2 to {MOST_GROUPS} can be compared. "
            """For dates, times or numbers give a condition, as in `group={"Time <": "12:00"}`."""
        )
    counter = SetCounter(first.rows, first.frequencies)
    if len(names) > 2:
        return first, [Contrast((name, OTHERS), counter, np.flatnonzero(codes == at)) for at, name in enumerate(names)]
    own = int(names[0] == OTHERS)
    return first, [Contrast((names[own], names[1 - own]), counter, np.flatnonzero(codes == own))]


def second_like(first: Transactions, data: Data, reading: Mapping[str, object]) -> Transactions:
    """With the same options, and bins at the same edges."""
    stated = {}
    if is_source(data) or is_tabular(data):
        stated = {name: own for name, own in reading.items() if name != "bins"}
    return to_transactions(data, **checked({**stated, "like": first}))


def _two_data_sets(first: Transactions, b: Data, reading: ReadOptions) -> tuple[Transactions, list[Contrast]]:
    second = second_like(first, b, reading)
    if not len(first) or not len(second):
        raise InputError("one of the data sets has no baskets.")
    ids, _ = matched(first.vocabulary, first.frequencies > 0, second.vocabulary)
    vocabulary, places = united(first.vocabulary, ids, second.vocabulary)
    rows = Ragged.concatenate([first.rows, second.rows.as_sets(places)])
    names = first.provenance.data or "a", second.provenance.data or "b"
    both = Transactions(rows, vocabulary, provenance=replace(first.provenance, data=" and ".join(names)))
    counter = SetCounter(rows, both.frequencies)
    return both, [Contrast(names if names[0] != names[1] else ("a", "b"), counter, np.arange(len(first)))]
