"""Putting the parts of a source in one vocabulary. A source in memory is the case of one part.

A first pass surveys each part. The surveys settle a coding, and that gives each part's baskets.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wekabridge.errors import InputError
from wekabridge.formats.tables import Column
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item, Vocabulary
from wekabridge.reading.items import rows_of_pairs, table_items
from wekabridge.reading.kinds import NO_NUMBER, typed
from wekabridge.reading.options import ReadOptions, folds_names
from wekabridge.reading.plans import Plan
from wekabridge.runtime.kernels import Array

MAX_REPEATED_ROWS = 100_000_000


@dataclass(frozen=True)
class Records:
    """A part in the one-hot or table layout, whose items depend on the values of all parts."""

    columns: list[Column]
    height: int
    weights: Array | None = None
    ids: Array | None = None
    groups: Array | None = None

    def __len__(self) -> int:
        return self.height


Part = Transactions | Records
Survey = tuple[Item, ...] | list[tuple[Column, Array]]  # the items, or each column's values with their counts


def survey(part: Part) -> Survey:
    if isinstance(part, Transactions):
        return part.items
    return [(_without_rows(column), column.counts) for column in part.columns]


def _without_rows(column: Column) -> Column:
    lists = None if column.lists is None else column.lists.between(0, 0)
    return Column(
        column.name, column.values, np.arange(len(column.values)), 0, column.numbers, column.declared, lists=lists
    )


@dataclass(frozen=True)
class Coding:
    vocabulary: Vocabulary
    options: ReadOptions
    items_by_value: Sequence[dict[Hashable, int]] = ()  # for each column of Records

    def baskets(self, part: Part) -> Transactions:
        if isinstance(part, Transactions):
            return Transactions(part.rows.as_sets(part.vocabulary.ids_in(self.vocabulary)), self.vocabulary, part.ids)
        pairs = [
            column.holders(np.array([items.get(value, -1) for value in column.values.tolist()], np.int32))
            for column, items in zip(part.columns, self.items_by_value, strict=True)
        ]
        rows = rows_of_pairs(pairs, part.height)
        rows = rows.as_sets() if folds_names(self.options) else rows  # columns may have merged
        return weighted(Transactions(rows, self.vocabulary, part.ids, groups=part.groups), part.weights, self.options)


def settle(surveys: Iterable[Survey], plan: Plan) -> Coding:
    names: dict[Item, None] = {}
    columns: list[tuple[Column, Array]] = []
    for each in surveys:
        if isinstance(each, tuple):
            names |= dict.fromkeys(each)
        elif columns and [column.name for column, _ in each] != [column.name for column, _ in columns]:
            raise InputError("the parts of the data have different columns.")
        else:
            columns = [_merged(*pair) for pair in zip(columns, each, strict=True)] if columns else each
    if plan.layout not in ("onehot", "table"):
        return Coding(Vocabulary.sorted_from(list(names))[0], plan.options)
    if plan.is_text or "bins" in plan.options:
        retyped = [(_typed(column, plan), counts) for column, counts in columns]
        columns = [(column, counts[column.codes >= 0]) for column, counts in retyped]
    vocabulary, mappings = table_items(columns, plan)
    by_value = [
        dict(zip(column.values.tolist(), own.tolist(), strict=True))
        for (column, _), own in zip(columns, mappings, strict=True)
    ]
    return Coding(vocabulary, plan.options, by_value)


def _typed(column: Column, plan: Plan) -> Column:
    """A frame's texts are taken for numbers only where bins are asked for."""
    values, bins = column.values.tolist(), plan.options.get("bins")
    if column.declared or column.lists is not None or not all(isinstance(value, str) for value in values):
        return column
    if isinstance(bins, Mapping) and column.name in bins and NO_NUMBER.issuperset(values):
        return column.keeping(np.zeros(0, np.int64))
    return typed(column, plan.decimal_comma)


def _merged(*pair: tuple[Column, Array]) -> tuple[Column, Array]:
    counts: Counter[Hashable] = Counter()
    for column, own in pair:
        counts.update(dict(zip(column.values.tolist(), own.tolist(), strict=True)))
    values = np.fromiter(counts, object, len(counts))
    numeric = len(values) > 0 and all(column.numbers is not None or not len(column.values) for column, _ in pair)
    whole = replace(pair[0][0], values=values, numbers=values.astype(float) if numeric else None)
    return _without_rows(whole), np.fromiter(counts.values(), np.int64)


def baskets_of(part: Part, plan: Plan) -> Transactions:
    """Of a source that is one part."""
    return part if isinstance(part, Transactions) else settle([survey(part)], plan).baskets(part)


def repeated_rows(weights: Array | None, options: ReadOptions) -> Array | None:
    """The rows, each as often as it weighs; None when every row counts once."""
    if weights is None or options.get("weights") == "ignore":
        return None
    if "weights" not in options:
        raise InputError(
            'its rows have weights, which baskets cannot. Pass `weights="repeat"` to repeat each row that many '
            'times, or `weights="ignore"`.'
        )
    if not ((weights >= 0) & (weights == np.rint(weights))).all() or weights.sum() > MAX_REPEATED_ROWS:
        raise InputError(f'`weights="repeat"` needs whole weights that add up to at most {MAX_REPEATED_ROWS:,}.')
    return np.repeat(np.arange(len(weights)), weights.astype(np.int64))


def weighted(baskets: Transactions, weights: Array | None, options: ReadOptions) -> Transactions:
    rows = repeated_rows(weights, options)
    return baskets if rows is None else baskets[rows]
