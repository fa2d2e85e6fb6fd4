"""Frequent, closed and maximal itemsets of any source."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekabridge.arrays.counting import SetCounter
from wekabridge.arrays.ragged import Ragged
from wekabridge.mining.requests import Request, Source
from wekabridge.mining.search import search
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.settings import Provenance
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.runtime.kernels import Array


@dataclass(frozen=True)
class InMemory:
    baskets: Transactions

    @property
    def n(self) -> int:
        return len(self.baskets)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.baskets.vocabulary

    @property
    def frequencies(self) -> Array:
        return self.baskets.frequencies

    @property
    def provenance(self) -> Provenance:
        return self.baskets.provenance

    @cached_property
    def counter(self) -> SetCounter:
        return SetCounter(self.baskets.rows, self.frequencies)

    def search(self, request: Request) -> tuple[Ragged, Array]:
        return search(self.baskets.rows, self.frequencies, request)

    def count(self, sets: Ragged) -> Array:
        return self.counter.count(sets)

    def narrowed(self, required: Array, dropped: Array) -> InMemory:
        rows = narrow_rows(self.baskets.rows, len(self.vocabulary), required, dropped)
        return InMemory(Transactions(rows, self.vocabulary))


def narrow_rows(rows: Ragged, width: int, required: Array, dropped: Array) -> Ragged:
    mapping = np.arange(width)
    mapping[required] = -1
    if len(required):
        rows = rows.take(np.flatnonzero(rows.row_sums(mapping < 0) == len(required)))
    mapping[dropped] = -1
    return rows.as_sets(mapping)


def mine(source: Source, request: Request) -> Itemsets:
    sets, counts = source.search(request)
    return Itemsets(
        sets=sets,
        counts=counts,
        n=source.n,
        vocabulary=source.vocabulary,
        kind=request.kind,
        source=source.baskets,
    )
