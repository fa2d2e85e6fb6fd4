"""Itemsets with their counts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple, Unpack

import numpy as np

from wekabridge.arrays.counting import SetCounter
from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.set_index import distinct_rows
from wekabridge.arrays.texts import texts_from
from wekabridge.display.tables import Columns
from wekabridge.display.words import plural
from wekabridge.errors import require_choice
from wekabridge.model.categories import Categories
from wekabridge.model.findings import RULE, finding_columns
from wekabridge.model.measure_names import ColumnBounds
from wekabridge.model.python_sets import each_frozenset
from wekabridge.model.results import Result, counted_on, require_baskets_known, supports
from wekabridge.model.settings import given
from wekabridge.model.thresholds import least_count
from wekabridge.model.transactions import Transactions, count_in
from wekabridge.model.vocabulary import Item, Items, Vocabulary, as_items, set_texts
from wekabridge.runtime.kernels import Array

ITEMSET_KINDS = ("frequent", "closed", "maximal", "resilient", "discovered", "given")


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
            return supports(self.counts, self.n)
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
        **bounds: Unpack[ColumnBounds],
    ) -> Itemsets:
        """The itemsets that hold all of `containing`, none of `without`, and pass the thresholds.

        Parameters
        ----------
        containing, without : an item, or several.
        min_size, max_size : the number of items.
        min_support, min_count : the threshold, as a share or a number of baskets. Both are exact.
        bounds : `min_` or `max_` and a further column, such as the `lift` of findings or `value`.

        Returns
        -------
        Itemsets.

        Examples
        --------
        >>> itemsets = wb.mine_itemsets([["a", "b"], ["a"]], min_count=1)
        >>> len(itemsets.filter(containing="b"))
        2
        """
        require_baskets_known(self, given({"min_support": min_support}))
        kept = self._holding_all(self.sets, containing, "containing")
        kept &= self._holding_none(self.sets, without, "without")
        kept &= self._within_sizes(min_size, max_size) & self._within_bounds(bounds)
        kept &= self.counts >= (least_count(self.n, min_support, min_count) or 0)
        return self._kept(
            np.flatnonzero(kept), "filter", containing=containing, without=without,
            min_size=min_size, max_size=max_size, min_support=min_support, min_count=min_count, **bounds,
        )  # fmt: skip

    def roll_up(self, categories: Categories) -> Itemsets:
        """The distinct itemsets that result from replacing items by categories, recounted.

        Parameters
        ----------
        categories : from item to category. Other items keep their names, with a warning.

        Returns
        -------
        Itemsets.

        Examples
        --------
        >>> itemsets = wb.mine_itemsets([["a", "b"], ["a"]], min_count=1)
        >>> list(itemsets.roll_up({"a": "x", "b": "x"}))
        [Itemset(items=frozenset({'x'}), count=2, support=1.0)]
        """
        itemsets, rolled, category_of = self._rolled(categories)
        sets = self.sets.as_sets(category_of)
        sets = sets.take(np.sort(distinct_rows(sets)[0]))
        return counted_on(replace(itemsets, sets=sets, kind="given"), rolled)

    def _caption(self) -> str:
        return f"Itemsets: {plural(len(self), f'{self.kind} itemset')} in {self._baskets_text()}"

    def _columns(self, rows: int) -> Columns:
        first = self[:rows]
        if RULE in self.annotations:  # it names the items and their counts
            numbers = {name: own for name, own in first._shown_numbers().items() if name not in ("support", "leverage")}
            return numbers | {RULE: texts_from(first.annotations[RULE])}
        return first._shown_numbers() | {"itemset": set_texts(first.sets, self.vocabulary)}

    def _frame_columns(
        self,
        spell: Callable[[Ragged, Vocabulary], Any],
        take: Callable[[Any, Array], Any],
        further: str | Sequence[str],
    ) -> dict[str, Any]:
        columns = {"support": self.measure("support"), "itemsets": spell(self.sets, self.vocabulary)}
        return columns | {
            str(name): self.measure(str(name)) for name in ["count", *as_items(further), *self.annotations]
        }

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

    def _columns_from(self, baskets: Transactions) -> dict[str, Array]:
        if self.kind != "discovered":
            return super()._columns_from(baskets)
        is_negative = self.provenance.thresholds.get("direction") == "negative"
        counter = SetCounter(baskets.rows, baskets.frequencies)
        columns = finding_columns(counter, self.vocabulary, self.sets, "negative" if is_negative else "positive")
        return columns | super()._columns_from(baskets)

    def _whole_sets(self) -> Ragged:
        return self.sets

    def _records(self) -> Iterator[Itemset]:
        sets = each_frozenset(self.sets, self.vocabulary)
        fields = zip(sets, self.counts.tolist(), self.measure("support").tolist(), strict=True)
        return map(tuple.__new__, repeat(Itemset), fields)  # Itemset() itself runs Python code for each
