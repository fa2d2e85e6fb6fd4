"""What itemsets and rules have in common: counts out of `n` baskets, and ways to select among them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import InputError, require_whole
from wekabridge.model.previewed import Picked, Previewed, row_numbers
from wekabridge.model.transactions import Transactions, in_terms_of, roll_up
from wekabridge.model.vocabulary import Item, Items, Vocabulary
from wekabridge.runtime.garbage import collection_paused
from wekabridge.runtime.kernels import Array

Record = TypeVar("Record")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Previewed, Generic[Record]):
    counts: Array
    n: int
    vocabulary: Vocabulary
    annotations: Mapping[str, Array] = field(default_factory=dict)  # further columns, such as p-values
    source: Transactions | None = None  # the baskets that were counted, while they are at hand
    notes: tuple[str, ...] = ()
    searched_items: int = 0  # of a loaded result, whose vocabulary has only the items that it names

    _COMPARED: ClassVar[tuple[str, ...]]

    def __len__(self) -> int:
        return len(self.counts)

    def __iter__(self) -> Iterator[Record]:
        for start in range(0, len(self), 10_000):
            yield from self[start : start + 10_000]._records()

    @overload
    def __getitem__(self, key: int) -> Record: ...
    @overload
    def __getitem__(self, key: Picked) -> Self: ...

    def __getitem__(self, key: int | Picked) -> Record | Self:
        """One record, or the same type for a slice, positions or a mask."""
        if isinstance(key, int | np.integer):
            return self._take(np.array([range(len(self))[key]]))._records()[0]
        return self._take(row_numbers(key, len(self)))

    def _take(self, rows: Array) -> Self:
        """The rows at these positions, in this order."""
        annotations = {name: values[rows] for name, values in self.annotations.items()}
        return replace(self, counts=self.counts[rows], annotations=annotations, notes=(), **self._taken(rows))

    def measure(self, name: str) -> Array:
        """One value a row: a measure, `count`, `size` or an annotation."""
        return self._measure(name)

    def sort(self, by: str | Sequence[str] = "support", *, ascending: bool = False) -> Self:
        """Largest first, by one measure or several. Ties keep their order, and NaN goes last."""
        keys = [self.measure(name) for name in ([by] if isinstance(by, str) else by)]
        return self._take(np.lexsort([key if ascending else -key for key in reversed(keys)]))

    def top(self, k: int, by: str = "support") -> Self:
        """The `k` rows with the largest measure, largest first."""
        k = require_whole("top", k)
        values = -self.measure(by)
        cut = np.partition(values, k - 1)[k - 1] if k < len(self) else np.nan
        contenders = np.flatnonzero(~(values > cut))
        return self._take(contenders[np.argsort(values[contenders], kind="stable")[:k]])

    def recount(self, other: Transactions) -> Self:
        """The same rows counted on other baskets, with the former measures beside them as `original_...`."""
        if not isinstance(other, Transactions) or not len(other):
            raise InputError("recount takes Transactions with at least one basket: use to_transactions(data).")
        before = {f"original_{name}": self.measure(name) for name in self._COMPARED}
        return replace(counted_on(self, other), annotations=before)

    def _rolled_source(self, categories: Mapping[Any, Item]) -> tuple[Transactions, Array]:
        """The source in categories, and the category id of each item."""
        if self.source is None:
            raise InputError("rolling up needs the baskets: call .recount(baskets) first.")
        return roll_up(self.source, categories)

    def _within_sizes(self, min_size: int | None, max_size: int | None) -> Array:
        sizes = self.measure("size")
        kept: Array = sizes >= (1 if min_size is None else require_whole("min_size", min_size))
        return kept if max_size is None else kept & (sizes <= require_whole("max_size", max_size))

    def _holding(self, sets: Ragged, **wanted: Items | None) -> Array:
        """Which sets hold all of the first argument's items, and none of the second's."""
        kept = np.ones(len(sets), bool)
        for needs_all, (argument, items) in zip((True, False), wanted.items(), strict=True):
            if items is not None:
                ids = self.vocabulary.require(items, argument)
                kept &= sets.row_sums(self.vocabulary.mask(ids)) == (len(ids) if needs_all else 0)
        return kept

    def _measure(self, name: str) -> Array:
        raise NotImplementedError

    def _taken(self, rows: Array) -> dict[str, Any]:
        raise NotImplementedError

    def _joined(self, other: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _counts_in(self, baskets: Transactions) -> dict[str, Any]:
        raise NotImplementedError

    def _records(self) -> list[Record]:
        raise NotImplementedError


AnyResult = TypeVar("AnyResult", bound=Result[Any])


def followed_by(first: AnyResult, second: AnyResult) -> AnyResult:
    """The rows of two results of one search."""
    return replace(first, counts=np.concatenate([first.counts, second.counts]), **first._joined(second))


def counted_on(result: AnyResult, baskets: Transactions) -> AnyResult:
    baskets = in_terms_of(baskets, result.vocabulary)
    return replace(result, n=len(baskets), source=baskets, annotations={}, notes=(), **result._counts_in(baskets))


def catalog_size(result: Result[Any]) -> int:
    """How many distinct items the data had."""
    return max(result.searched_items, len(result.vocabulary))


@collection_paused()
def frozensets(sets: Ragged, vocabulary: Vocabulary) -> Array:
    out, sizes = np.empty(len(sets), object), sets.sizes
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        rows = np.flatnonzero(sizes == size)
        names = iter(vocabulary.array[sets.take(rows).indices].tolist())
        groups = zip(*[names] * size, strict=True) if size else [()] * len(rows)
        out[rows] = np.fromiter(map(frozenset, groups), object, len(rows))
    return out
