"""Frequent, closed and maximal itemsets of any source."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.display.words import plural
from wekabridge.errors import InputError
from wekabridge.mining.requests import Request, Source
from wekabridge.mining.search import search
from wekabridge.mining.top import most_frequent
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.settings import Provenance
from wekabridge.model.transactions import Transactions, count_in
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

    def search(self, request: Request) -> tuple[Ragged, Array]:
        return search(self.baskets.rows, self.frequencies, request)

    def count(self, sets: Ragged) -> Array:
        return count_in(self.baskets, sets)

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


def mine_top(source: Source, request: Request, k: int, *, has_threshold: bool) -> Itemsets:
    if request.kind != "maximal":
        return most_frequent(lambda attempt: mine(source, attempt), source, request, k)
    if not has_threshold:
        raise InputError(
            "which itemsets are maximal depends on the threshold, so `top=` needs `min_support=` or "
            '`min_count=` here. With `kind="closed"` it needs neither.'
        )
    return mine(source, request).sort("size", ascending=True).top(k)


def explain_if_empty(found: Itemsets, source: Source, request: Request) -> Itemsets:
    if len(found):
        return found
    best = int(source.frequencies.max(initial=0))
    if best < request.min_count:
        return replace(found, notes=(no_support_note("itemset", best, source.n, request.min_count),))
    if request.kind == "frequent" and request.min_size <= 4:
        rarer = mine_top(source, replace(request, min_count=1), 1, has_threshold=True)
        what = f"itemset of {request.min_size} or more items"
        return replace(found, notes=(no_support_note(what, rarer.counts.max(initial=0), source.n, request.min_count),))
    note = f"no {request.kind} itemset has the size asked for; the best support of an item is {best / source.n:.4g}"
    return replace(found, notes=(note,))


def no_support_note(what: str, best: int, n: int, min_count: int) -> str:
    return (
        f"no {what} is in {plural(min_count, 'basket')} or more; "
        f"the best support is {best / max(n, 1):.4g} ({best:,} of {plural(n, 'basket')})"
    )
