"""Itemsets with their counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.set_index import distinct_rows
from wekabridge.display.tables import Columns
from wekabridge.display.words import plural
from wekabridge.errors import require_choice
from wekabridge.model.categories import Categories
from wekabridge.model.results import Result, counted_on, frozensets
from wekabridge.model.thresholds import least_count
from wekabridge.model.transactions import Transactions, count_in
from wekabridge.model.vocabulary import Item, Items, set_texts
from wekabridge.runtime.kernels import Array

if TYPE_CHECKING:
    import pandas as pd


class Itemset(NamedTuple):
    items: frozenset[Item]
    count: int  # type: ignore[assignment]
    support: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Itemsets(Result[Itemset]):
    """Itemsets and the number of baskets that hold each.

    Mined itemsets come in a fixed order: by their rarest item, commonest first, then by their next rarest
    item, and so on. A set therefore follows all of its subsets.

    >>> import wekabridge as wb
    >>> wb.mine_itemsets([["a", "b"], ["a"]], min_count=1)
    Itemsets: 3 frequent itemsets in 2 baskets
    support  count  itemset
     1.0000      2  a
     0.5000      1  b
     0.5000      1  a, b
    """

    sets: Ragged  # item ids, in any order within a row
    kind: str = "frequent"

    _COMPARED = ("support",)

    def _measure(self, name: str) -> Array:
        require_choice("by", name, ["support", "count", "size", *self.annotations])
        if name == "support":
            return self.counts / self.n
        return self.sets.sizes if name == "size" else {"count": self.counts, **self.annotations}[name]

    def filter(
        self,
        *,
        containing: Items | None = None,
        without: Items | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        min_support: float | None = None,
        min_count: int | None = None,
    ) -> Itemsets:
        """The itemsets that hold all of `containing`, none of `without`, and pass the thresholds."""
        kept = self._holding(self.sets, containing=containing, without=without)
        kept &= self._within_sizes(min_size, max_size)
        kept &= self.counts >= (least_count(self.n, min_support, min_count) or 0)
        return self._kept(
            np.flatnonzero(kept), "filter", containing=containing, without=without,
            min_size=min_size, max_size=max_size, min_support=min_support, min_count=min_count,
        )  # fmt: skip

    def roll_up(self, categories: Categories) -> Itemsets:
        """The distinct itemsets that result from replacing items by categories, recounted."""
        itemsets, rolled, category_of = self._rolled(categories)
        sets = self.sets.as_sets(category_of)
        sets = sets.take(np.sort(distinct_rows(sets)[0]))
        return counted_on(replace(itemsets, sets=sets, kind="given"), rolled)

    def to_pandas(self) -> pd.DataFrame:
        """Columns `support`, `itemsets` (frozensets) and `count`, as mlxtend names them."""
        import pandas as pd

        sets = pd.Series(frozensets(self.sets, self.vocabulary), dtype=object, copy=False)
        return pd.DataFrame(
            {"support": self.measure("support"), "itemsets": sets, "count": self.counts, **self.annotations}
        )

    def _caption(self) -> str:
        return f"Itemsets: {plural(len(self), f'{self.kind} itemset')} in {plural(self.n, 'basket')}"

    def _columns(self, rows: int) -> Columns:
        first = self[:rows]
        numbers = {"support": first.measure("support"), "count": first.counts, **first.annotations}
        return numbers | {"itemset": set_texts(first.sets, self.vocabulary)}

    def _used_items(self) -> Array:
        return self.sets.value_counts(len(self.vocabulary)) > 0

    def _set_columns(self) -> dict[str, Ragged]:
        return {"itemsets": self.sets}

    def _count_columns(self) -> Sequence[Array]:
        return [self.counts]

    def _taken(self, rows: Array) -> dict[str, Any]:
        return {"sets": self.sets.take(rows)}

    def _joined(self, other: Itemsets) -> dict[str, Any]:
        return {"sets": Ragged.concatenate([self.sets, other.sets])}

    def _counts_in(self, baskets: Transactions) -> dict[str, Any]:
        return {"counts": count_in(baskets, self.sets)}

    def _records(self) -> list[Itemset]:
        sets = frozensets(self.sets, self.vocabulary)
        return list(map(Itemset, sets, self.counts.tolist(), self.measure("support").tolist()))
