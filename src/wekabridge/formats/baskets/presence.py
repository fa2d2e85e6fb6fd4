"""Which items the cells of a one-hot or nominal table stand for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from wekabridge.errors import InputError, excerpt, listing
from wekabridge.formats.baskets.bins import bin_values, bins_by_column
from wekabridge.formats.baskets.lists import clean_names
from wekabridge.formats.options import Reading
from wekabridge.formats.tabular.columns import NESTED, Column, rows_of_pairs, select
from wekabridge.model.attributes import item_name, truth
from wekabridge.model.dataset import require_distinct
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item, Vocabulary
from wekabridge.runtime.kernels import Array


def marks_presence(column: Column) -> bool:
    """One label, as in t/? or 1/blank. In an undeclared column the label has to say yes."""
    if column.declared:
        return len(column.values) == 1
    return column.truths is not None and all(column.truths)


def is_flag(column: Column) -> bool:
    return column.truths is not None or marks_presence(column)


def is_onehot(columns: Sequence[Column]) -> bool:
    if all(map(is_flag, columns)):
        return True
    if all(len(column.values) <= 1 for column in columns):  # a mark such as x, or the column's own name
        marks = {str(value).lower() for column in columns for value in column.values if str(value) != column.name}
        return len(marks) <= 1 and len(columns) > 1 and any(column.counts.sum() < column.height for column in columns)
    if not all(_is_quantity(column) for column in columns):
        return False
    bought = sum(int(column.counts[column.numbers > 0].sum()) for column in columns if column.numbers is not None)
    return len(columns) > 1 and 2 * bought < len(columns) * columns[0].height


def _is_quantity(column: Column) -> bool:
    numbers = column.numbers
    return not len(column.values) or (
        numbers is not None and bool(((numbers >= 0) & (numbers == np.rint(numbers))).all())
    )


def _is_nearly_binary(column: Column) -> bool:
    spelled = [str(value) if value is not False else "0" for value in column.values[:50]]
    binary = np.array([value in ("0", "0.0", "1", "1.0", "True") for value in spelled], bool)
    return not {"0", "0.0"}.isdisjoint(spelled) and 4 * column.counts[:50][binary].sum() >= 3 * column.counts.sum()


def refuse_mostly_binary(columns: Sequence[Column]) -> None:
    if 2 * sum(map(_is_nearly_binary, columns)) > len(columns):
        others = [column.name for column in columns if not is_flag(column)]
        raise InputError(
            f"it is mostly 0 and 1, but {listing(others)} also hold other values. If 1 means that an "
            "item is present, pass "
            '`layout="onehot"`; to make 0 an item as well, pass `layout="table"`. '
            "Name an id column with `id=`, and leave columns out with `ignore=`."
        )


@dataclass
class _Items:
    names: list[Item] = field(default_factory=list)
    origins: list[tuple[str, str]] = field(default_factory=list)

    def add(self, column: Column, labels: Sequence[str], label_of_value: Array, *, bare: bool) -> Array:
        """The item of each value. A label that no row has makes no item."""
        used = np.unique(label_of_value[(label_of_value >= 0) & (column.counts > 0)])
        ids = np.full(len(labels) + 1, -1)
        ids[used] = len(self.names) + np.arange(len(used))
        for label in map(labels.__getitem__, used.tolist()):
            self.names.append(item_name(column.name, label, marks_presence=bare))
            self.origins.append((column.name, label))
        found: Array = ids[label_of_value]
        return found


def table_items(columns: Sequence[Column], reading: Reading) -> tuple[Vocabulary, list[Array]]:
    """The vocabulary, and for each column the item of each of its values, or -1. Only counts are consulted."""
    bins, as_labels = bins_by_column(columns, reading), select(columns, reading.nominal, "nominal")
    onehot = reading.layout == "onehot"
    unusable = [
        column for column in columns
        if column not in as_labels and column not in bins and len(column.values)
        and (column.truths is None if column.numbers is not None and not onehot else _is_unlabelled(column))
    ]  # fmt: skip
    if unusable:
        raise InputError(
            f"the columns {listing([column.name for column in unusable])} hold numbers, dates or nested values, "
            'not labels. Cut numbers into ranges with `bins=3` (or `bins="count:3"`, or edges), take them as labels '
            'with `nominal=`, read them as quantities with `layout="onehot"`, or leave them out with `ignore=`. '
            "If each row is one line of an order, pass `id=` and `item=`."
        )
    items, mappings = _Items(), []
    for column in columns:
        if column in bins:
            assert column.numbers is not None
            labels, places = bin_values(column.name, column.numbers, column.counts, bins[column])
            mappings.append(items.add(column, labels, places, bare=False))
        elif column not in as_labels and (present := _present_values(column, onehot)) is not None:
            label = str(column.values[present][0]) if present.any() and column.numbers is None else "1"
            mappings.append(items.add(column, [label], present - 1, bare=True))
        else:
            mappings.append(items.add(column, *_labels(column, reading.lowercase), bare=False))
    require_distinct(items.names, "item")
    return Vocabulary(tuple(items.names), tuple(items.origins)), mappings


def _is_unlabelled(column: Column) -> bool:
    first = column.values[0]
    return first is NESTED or (not column.declared and isinstance(first, date | list | tuple | set | dict | np.ndarray))


def _labels(column: Column, lowercase: bool) -> tuple[list[str], Array]:
    if column.declared:
        return list(map(str, column.values)), np.arange(len(column.values))
    vocabulary, ids = Vocabulary.sorted_from(clean_names(map(str, column.values), lowercase=lowercase))
    return vocabulary.texts, ids


def _present_values(column: Column, onehot: bool) -> Array | None:
    """Which values mean present, if the column is about one item."""
    if marks_presence(column) and not (onehot and column.truths == [False]):
        return np.ones(len(column.values), bool)
    if not onehot:
        return None
    if column.truths is not None:
        return np.array(column.truths, bool)
    if column.numbers is not None:
        if (column.numbers < 0).any():
            raise InputError(
                f"column {excerpt(column.name)} holds {column.numbers.min():g}, which is not a quantity. "
                "Correct it, or leave the column out with `ignore=`."
            )
        present: Array = column.numbers > 0
        return present
    odd = np.array([truth(value) is None for value in column.values], bool)
    if 2 * column.counts[odd].sum() < column.counts.sum():
        raise InputError(
            f"column {excerpt(column.name)} says yes or no, except for {listing(column.values[odd])}. "
            "Correct those cells, or take the column as labels with `nominal=`."
        )
    return np.ones(1, bool) if len(column.values) == 1 else None


def table_transactions(columns: Sequence[Column], height: int, reading: Reading) -> Transactions:
    vocabulary, mappings = table_items(columns, reading)
    pairs = [column.holders(mapping) for column, mapping in zip(columns, mappings, strict=True)]
    return Transactions(rows_of_pairs(pairs, height), vocabulary)
