"""The k most frequent itemsets."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from wekabridge.arrays.ragged import inverse
from wekabridge.arrays.set_index import distinct_rows
from wekabridge.display.words import plural
from wekabridge.errors import InputError
from wekabridge.mining import top
from wekabridge.mining.effort import Trials
from wekabridge.mining.itemsets import mine
from wekabridge.mining.requests import Request, Source, fixed_order, ranked_items
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.results import followed_by
from wekabridge.runtime.kernels import Array


def mine_top(source: Source, request: Request, k: int, *, has_threshold: bool) -> Itemsets:
    """Ties at the cut go to fewer items, then to the fixed order."""
    if request.kind == "maximal":
        if not has_threshold:
            raise InputError(
                "which itemsets are maximal depends on the threshold, so `top=` needs `min_support=` or "
                '`min_count=` here. With `kind="closed"` it needs neither.'
            )
        return mine(source, request).sort("size", ascending=True).top(k)
    refusal = (
        f"finding the {k:,} most frequent itemsets takes more work than `limit={request.limit}` allows. "
        "Ask for fewer, lower `min_size=`, set `max_size=`, or raise the limit."
    )
    contest = _MostFrequent(source, request, k)
    top.run(contest, request, Trials(request.limit, int(source.frequencies.sum()), refusal), counts_first=True)
    return contest.leaders


class _MostFrequent(top.Contest):
    def __init__(self, source: Source, request: Request, k: int) -> None:
        self.source, self.request, self.k = source, request, k
        self.frequencies, self.highest_count = source.frequencies, int(source.frequencies.max(initial=0))
        self.rank_of = inverse(ranked_items(source.frequencies, 0))
        self.leaders = mine(source, replace(request, min_count=self.highest_count + 1))

    def least_count(self, size: int, rank: int) -> int:
        if len(self.leaders) < self.k:
            return self.request.min_count
        last = self.leaders.sets[self.k - 1]
        loses_a_tie = (size, rank) > (len(last), top.rarest_rank(last, self.rank_of))
        return int(self.leaders.counts[-1]) + loses_a_tie

    def leading_counts(self) -> Array:
        return self.leaders.counts

    def enter(self, request: Request) -> bool:
        found = mine(self.source, request)
        both = followed_by(self.leaders, found.sort("size", ascending=True).top(self.k))
        both = both._take(distinct_rows(both.sets.as_sets())[0])
        self.leaders = both._take(fixed_order(both.sets, self.frequencies)).sort("size", ascending=True).top(self.k)
        # A closed set need not have a closed subset of one item fewer.
        can_skip_a_size = request.kind == "closed" and request.min_size < np.count_nonzero(self.frequencies)
        return bool(len(found) or can_skip_a_size)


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
