"""Baskets of items."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from wekabridge.arrays.counting import count_sets
from wekabridge.arrays.item_lists import encode_lists
from wekabridge.arrays.ragged import Ragged, frozen
from wekabridge.arrays.texts import Texts, pick
from wekabridge.display.tables import Columns
from wekabridge.display.words import plural
from wekabridge.errors import InputError, listing
from wekabridge.model.previewed import Picked, Previewed, row_numbers
from wekabridge.model.vocabulary import Item, Vocabulary, set_texts
from wekabridge.runtime.kernels import Array

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Transactions(Previewed):
    """Immutable baskets over one vocabulary. Empty baskets count.

    `ids` holds the baskets' ids where the source had them, and `reading` says how the source was read.

    >>> baskets = Transactions.from_lists([["milk", "bread"], ["milk"], []])
    >>> len(baskets), baskets.items, baskets.to_lists()
    (3, ('bread', 'milk'), [['bread', 'milk'], ['milk'], []])
    """

    rows: Ragged  # item ids, ascending within a basket
    vocabulary: Vocabulary
    ids: Array | None = None
    reading: str = ""
    texts: Texts | None = None  # the documents, where each basket was made from one

    _INTERNAL = frozenset({"rows", "vocabulary", "texts", "frequencies"})

    @classmethod
    def from_lists(cls, baskets: Iterable[Iterable[Item]] | Mapping[Any, Iterable[Item]]) -> Transactions:
        """From collections of items, or a mapping from id to items. None and NaN are not items."""
        if isinstance(baskets, Mapping):
            return replace(cls.from_lists(baskets.values()), ids=np.fromiter(baskets, object, len(baskets)))
        return baskets_from_codes(*encode_lists(baskets))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[list[Item]]:
        return iter(self.to_lists())

    @overload
    def __getitem__(self, key: int) -> list[Item]: ...
    @overload
    def __getitem__(self, key: Picked) -> Transactions: ...

    def __getitem__(self, key: int | Picked) -> list[Item] | Transactions:
        """One basket as a list, or Transactions for a slice, positions or a mask."""
        if isinstance(key, int | np.integer):
            return [self.items[item] for item in self.rows[range(len(self))[key]].tolist()]
        chosen = row_numbers(key, len(self))
        ids = None if self.ids is None else self.ids[chosen]
        texts = None if self.texts is None else pick(self.texts, chosen)
        return replace(self, rows=self.rows.take(chosen), ids=ids, texts=texts)

    @property
    def items(self) -> tuple[Item, ...]:
        return self.vocabulary.names

    @cached_property
    def frequencies(self) -> Array:
        """The number of baskets that hold each item, by item id."""
        return frozen(self.rows.value_counts(len(self.vocabulary)), np.int64)

    def item_counts(self) -> pd.Series:
        """How many baskets hold each item, largest first."""
        import pandas as pd

        order = np.argsort(-self.frequencies, kind="stable")
        index = pd.Index(self.vocabulary.array[order].tolist(), name="item", tupleize_cols=False)
        return pd.Series(self.frequencies[order], index=index, name="count")

    def to_lists(self) -> list[list[Item]]:
        return self.rows.to_lists(self.vocabulary.array)

    def to_onehot(self, *, sparse: bool = False) -> pd.DataFrame:
        """A frame of booleans with a column for each item, as mlxtend takes."""
        import pandas as pd

        shape = len(self), len(self.vocabulary)
        index = None if self.ids is None else pd.Index(self.ids, name="id", tupleize_cols=False)
        if sparse:
            from scipy.sparse import csr_matrix

            cells = np.ones(len(self.rows.indices), bool), self.rows.indices.copy(), self.rows.indptr.copy()
            return pd.DataFrame.sparse.from_spmatrix(csr_matrix(cells, shape), index, list(self.items))
        matrix = np.zeros(shape, bool)
        matrix[self.rows.row_numbers(), self.rows.indices] = True
        return pd.DataFrame(matrix, index, list(self.items), copy=False)

    def to_long(self) -> pd.DataFrame:
        """Columns `id` and `item`. An empty basket is one row with a missing item."""
        import pandas as pd

        spans = np.maximum(self.rows.sizes, 1)
        codes = np.full(spans.sum(), -1, np.int32)
        codes[np.repeat(self.rows.sizes > 0, spans)] = self.rows.indices
        names = pd.Index(list(self.items), tupleize_cols=False)
        return pd.DataFrame(
            {"id": np.repeat(ids_or_positions(self), spans), "item": pd.Categorical.from_codes(codes, names)}
        )

    def transpose(self) -> Transactions:
        """Items become baskets, and baskets (by id, or else position) become items."""
        flipped = baskets_from_codes(self.rows.transposed(len(self.vocabulary)), ids_or_positions(self).tolist())
        return replace(flipped, ids=self.vocabulary.array)

    def unmapped(self, categories: Mapping[Any, Item]) -> list[Item]:
        """The items that `categories` does not cover."""
        found = _category_names(self.vocabulary, categories)
        return [name for name, category in zip(self.items, found, strict=True) if category is None]

    def roll_up(self, categories: Mapping[Any, Item]) -> Transactions:
        """Replace items by their categories, matched by name. Unmapped items stay, with a warning."""
        return roll_up(self, categories)[0]

    def _caption(self) -> str:
        return f"Transactions: {plural(len(self), 'basket')}, {plural(len(self.vocabulary), 'item')}"

    def _columns(self, rows: int) -> Columns:
        first = self.rows.between(0, rows)
        return {"size": first.sizes, "items": set_texts(first, self.vocabulary)}


def baskets_from_codes(rows: Ragged, names: Sequence[Item | None]) -> Transactions:
    """From rows of positions in `names`, in any order and with repeats. A name of None is no item."""
    vocabulary, ids = Vocabulary.sorted_from(names)
    return Transactions(rows.as_sets(ids), vocabulary)


def count_in(baskets: Transactions, sets: Ragged) -> Array:
    """How many baskets hold each row of item ids."""
    return count_sets(baskets.rows, len(baskets.vocabulary), sets)


def ids_or_positions(baskets: Transactions) -> Array:
    return np.arange(len(baskets)) if baskets.ids is None else baskets.ids


def in_terms_of(baskets: Transactions, vocabulary: Vocabulary) -> Transactions:
    """The same baskets over another vocabulary. Items that it lacks are dropped."""
    if vocabulary == baskets.vocabulary:
        return baskets
    here = vocabulary.ids_in(baskets.vocabulary)
    mapping = np.full(len(baskets.vocabulary), -1)
    mapping[here[here >= 0]] = np.flatnonzero(here >= 0)
    return replace(baskets, rows=baskets.rows.as_sets(mapping), vocabulary=vocabulary)


def _category_names(vocabulary: Vocabulary, categories: Mapping[Any, Item]) -> list[Item | None]:
    if not hasattr(categories, "items"):
        raise InputError(f"categories must map items to categories; found {type(categories).__name__}.")
    found: list[Item | None] = [None] * len(vocabulary)
    for item, category in categories.items():
        at = vocabulary.find(item)
        if at < 0 and isinstance(item, str):
            at = vocabulary.find(item.strip())
        if at >= 0 and category == category:
            found[at] = category
    return found


def roll_up(baskets: Transactions, categories: Mapping[Any, Item]) -> tuple[Transactions, Array]:
    """The baskets in categories, and the category id of each item."""
    pairs = list(zip(baskets.items, _category_names(baskets.vocabulary, categories), strict=True))
    if unmapped := [name for name, category in pairs if category is None]:
        warnings.warn(f"no category for {listing(unmapped)}; they keep their own names", stacklevel=3)
    vocabulary, ids = Vocabulary.sorted_from([name if category is None else category for name, category in pairs])
    return replace(baskets, rows=baskets.rows.as_sets(ids), vocabulary=vocabulary), ids
