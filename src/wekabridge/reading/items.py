"""Which items the cells stand for, and how they are spelled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import InputError, excerpt, listing, warn
from wekabridge.formats.arff.format import NESTED
from wekabridge.formats.tables import Column
from wekabridge.model.vocabulary import Item, Vocabulary
from wekabridge.reading.bins import bin_values, treatments
from wekabridge.reading.kinds import narrowed, truths
from wekabridge.reading.options import ReadOptions, folds_names
from wekabridge.reading.plans import Plan
from wekabridge.reading.spelling import clean_names
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import item_name, truth


def warn_of_twins(items: Sequence[Item], order_ids: Array | None = None) -> None:
    """Names that differ only in letter case, or in the width of their letters, are seldom meant to."""
    ids = () if order_ids is None else order_ids.tolist()
    for names, noun in ((items, "items"), (ids, "orders")):
        texts = list(map(str, names)) if names and not isinstance(names[-1], int | float) else []
        joined = "\0".join(texts)
        folds = {"fold_width": narrowed} | ({"lowercase": str.lower} if noun == "items" else {})
        for option, fold in folds.items():
            seen: dict[str, str] = {}
            twins = ((first, text) for text in texts if (first := seen.setdefault(fold(text), text)) != text)
            if fold(joined) != joined and (pair := next(twins, None)):
                warn(f"{' and '.join(map(excerpt, pair))} count as different {noun}; `{option}=True` makes them one.")


@dataclass
class _Items:
    options: ReadOptions
    ids: dict[Item, int] = field(default_factory=dict)
    origins: list[tuple[str, str]] = field(default_factory=list)
    attributes: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def add(self, column: Column, labels: Sequence[str], label_of_value: Array, counts: Array, *, bare: bool) -> Array:
        """The item of each value. A label that no row has makes no item."""
        folds, attribute = folds_names(self.options), str(column.name)
        if not bare:
            self.attributes[attribute] = tuple(labels)
        ids = np.full(len(labels) + 1, -1)
        for at in sorted(set(label_of_value[(label_of_value >= 0) & (counts > 0)].tolist())):
            name = column.name if bare else item_name(attribute, labels[at], marks_presence=False)
            name = clean_names([name], self.options)[0] if folds and bare else name
            if name not in self.ids:
                self.origins.append((attribute, labels[at]))
            elif not folds:
                raise InputError(f"more than one item is called {excerpt(name)}. Rename one of them.")
            ids[at] = self.ids.setdefault(name, len(self.ids))
        found: Array = ids[label_of_value]
        return found


def table_items(columns: Sequence[tuple[Column, Array]], plan: Plan) -> tuple[Vocabulary, list[Array]]:
    """The vocabulary, and for each column the item of each of its values, or -1. Only counts are consulted."""
    bins, as_labels = treatments([column for column, _ in columns], plan.items, plan.names, plan.options)
    onehot = plan.layout == "onehot"
    unusable = [
        each.name for each, _ in columns if each not in bins and _has_no_labels(each, each in as_labels, onehot)
    ]
    if unusable:
        raise InputError(
            f"the columns {listing(unusable)} hold numbers, dates or nested values, not labels. Cut numbers into "
            'ranges with `bins=3` (or `bins="count:3"`, or edges), take them as labels with `nominal=`, read them as '
            'quantities with `layout="onehot"`, or leave them out with `ignore=`.'
        )
    items, mappings = _Items(plan.options), []
    for column, counts in columns:
        if column in bins and column.numbers is not None:
            labels, places = bin_values(str(column.name), column.numbers, counts, bins[column])
            mappings.append(items.add(column, labels, places, counts, bare=False))
        elif column not in as_labels and (present := _present_values(column, counts, onehot)) is not None:
            label = str(column.values[present][0]) if present.any() and column.numbers is None else "1"
            mappings.append(items.add(column, [label], present - 1, counts, bare=True))
        else:
            mappings.append(items.add(column, *labels_of(column, plan.options), counts, bare=False))
    return Vocabulary(tuple(items.ids), tuple(items.origins), items.attributes), mappings


def _has_no_labels(column: Column, is_nominal: bool, onehot: bool) -> bool:
    if column.lists is not None:
        return True
    if not len(column.values) or is_nominal:
        return False
    if column.numbers is not None:
        return not onehot and truths(column.values) is None
    return column.values[0] is NESTED or (not column.declared and isinstance(column.values[0], date))


def labels_of(column: Column, options: ReadOptions) -> tuple[list[str], Array]:
    """The labels, and that of each value. Declared ones keep their order and their spelling."""
    spelled = list(map(str, column.values.tolist()))
    if not column.declared:
        vocabulary, ids = Vocabulary.sorted_from(clean_names(spelled, options))
        return vocabulary.texts, ids
    if folds_names(options):
        spelled = [str(label or "") for label in clean_names(spelled, options)]
    places: dict[str, int] = {}
    ids = np.array([places.setdefault(label, len(places)) for label in spelled], np.int32)
    return list(places), ids


def _present_values(column: Column, counts: Array, onehot: bool) -> Array | None:
    """Which values mean present, if the column is about one item."""
    if not len(column.values) and not onehot:
        return None
    said = truths(column.values)
    # One label, as in t/? or 1/blank. In an undeclared column the label has to say yes.
    marks_presence = len(column.values) == 1 if column.declared else said is not None and all(said)
    if marks_presence and not (onehot and said == [False]):
        return np.ones(len(column.values), bool)
    if not onehot:
        return None
    if said is not None:
        return np.array(said, bool)
    if column.numbers is not None:
        if (column.numbers < 0).any():
            raise InputError(
                f"column {excerpt(column.name)} holds {column.numbers.min():g}, which is not a quantity. "
                "Correct it, or leave the column out with `ignore=`."
            )
        present: Array = column.numbers > 0
        return present
    odd = np.array([truth(value) is None for value in column.values], bool)
    if 2 * counts[odd].sum() < counts.sum():
        raise InputError(
            f"column {excerpt(column.name)} says yes or no, except for {listing(column.values[odd])}. "
            "Correct those cells, or take the column as labels with `nominal=`."
        )
    return np.ones(len(odd), bool) if len({str(value).lower() for value in column.values}) == 1 else None


def rows_of_pairs(pairs: Sequence[tuple[Array, Array]], height: int) -> Ragged:
    """From each column's (rows, items)."""
    rows, items = (
        np.concatenate([np.zeros(0, np.int32), *(pair[side] for pair in pairs)], dtype=np.int32, casting="same_kind")
        for side in (0, 1)
    )
    return Ragged.from_pairs(rows, items, height)
