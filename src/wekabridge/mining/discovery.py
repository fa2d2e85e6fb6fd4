"""The best itemsets that no split explains, found with no threshold.

A bar on the measure starts at the best that is possible and comes down. At each height the screened search
lists every itemset that could reach it, and those are judged on all their splits.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from wekabridge.arrays.ordering import last_item_first_keys, order_by
from wekabridge.arrays.ragged import Ragged, inverse
from wekabridge.arrays.subsets import subset_total
from wekabridge.mining import search_screen
from wekabridge.mining.effort import Effort, Trials
from wekabridge.mining.itemsets import InMemory
from wekabridge.mining.requests import DEFAULT_LIMIT, Request, ranked_items
from wekabridge.mining.root import build_root
from wekabridge.mining.search import screened_search
from wekabridge.mining.themes import Themes
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import progress
from wekabridge.statistics import bounds
from wekabridge.statistics.significance import Direction, log_factorials
from wekabridge.statistics.splits import Splits, Strength, every_split, log_levels, neutral, one_item_splits

FIRST_STRIDE, LONGEST_STRIDE = 2.0, 4.0  # by which the bar is divided
SIZES_WITH_A_LEVEL = 64
JUDGED_AT_ONCE = 1 << 19  # subsets; it bounds the memory, and the wait after Ctrl-C


@dataclass(frozen=True)
class Question:
    k: int
    by: Strength
    alpha: float
    varied: bool
    direction: Direction
    max_size: int | None
    limit: int


def best_itemsets(source: InMemory, question: Question) -> tuple[Ragged, Array]:
    """Best first, with their counts. Ties go to the smaller p-value, then to fewer items, then to the fixed order."""
    if np.count_nonzero(source.frequencies) < 2:
        return Ragged.from_lists([]), np.zeros(0, np.int64)
    refusal = (
        f"proving which {question.k:,} findings are the best takes more work than `limit={question.limit}` allows. "
        "To narrow the search, set `max_size=3` or ask for fewer with `k=`; or raise the limit."
    )
    search, trials = _Search(source, question), Trials(question.limit, len(source.baskets.rows.indices), refusal)
    bar, stride, cost = search.highest_strength(), FIRST_STRIDE, 0
    lowest = search.lowest_useful_bar()
    with progress(question.k, "discovering") as advance:
        while len(search.counts) < question.k and bar > 0:
            lower = bar / stride if bar / stride > lowest else 0
            known = len(search.counts)
            if trials.finishes(partial(search.settle_down_to, lower)):
                is_stagnant = trials.first_allowance // 8 < trials.last_cost < 1.5 * cost
                is_steep = trials.last_cost > max(trials.first_allowance // 4, 4 * cost)
                if is_stagnant:
                    stride = stride**2
                elif not is_steep:
                    stride = min(stride**2, LONGEST_STRIDE)
                bar, cost = lower, trials.last_cost
            elif lower:
                stride = math.sqrt(stride)
            else:  # with no bar there was too much to rank
                stride, lowest = math.sqrt(max(bar * source.n, 1)), 1 / source.n
            advance(len(search.counts) - known)
    return search.sets, search.counts


class _Search:
    def __init__(self, source: InMemory, question: Question) -> None:
        self.source, self.question, width = source, question, len(source.vocabulary)
        self.item_of_rank = ranked_items(source.frequencies, 1)
        self.rank_of = inverse(self.item_of_rank, width)
        self.root = build_root(source.baskets.rows, self.rank_of, source.frequencies[self.item_of_rank], "frequent")
        self.levels = log_levels(question.alpha, width, min(width, SIZES_WITH_A_LEVEL))
        self.log_factorials = log_factorials(source.n)
        self.themes = Themes(source, question.direction)
        self.sets, self.counts = Ragged.from_lists([]), np.zeros(0, np.int64)

    def highest_strength(self) -> float:
        by, n, counts = self.question.by, self.source.n, np.unique(self.root.counts)
        if self.question.direction == "negative":
            return 0.25 if by == "leverage" else 1.0
        return float(bounds.ceilings(by, counts, None, n).max()) - neutral(by)

    def lowest_useful_bar(self) -> float:
        """Under it the last trial has no bar. Strengths under 1/n are all but nothing, and a bar on the information
        ends no more branches than significance does once it asks for less."""
        n = self.source.n
        if self.question.by != "mutual_information":
            return 1 / n
        least_surprise = -float(self.levels[2:].max()) * math.log(10)
        return max(1, (least_surprise + math.log(2 * n) / 2) / math.log(2)) / n

    def settle_down_to(self, bar: float, effort: Effort) -> None:
        """Take every finding whose strength reaches the bar, until there are k."""
        request = Request(max_size=self.question.max_size, limit=max(self.question.limit, DEFAULT_LIMIT), effort=effort)
        sets, counts = screened_search(self.root, self.item_of_rank, request, self._screen(bounds.lowered(bar)))
        sets, counts = self._ranked(sets.as_sets(), counts, bar, effort)
        if self.question.varied:
            rows = self.themes.pick(sets, self.question.k - len(self.counts))
            self.sets = Ragged.concatenate([self.sets, sets.take(rows)])
            self.counts = np.concatenate([self.counts, counts[rows]])
        else:
            self.sets, self.counts = sets.between(0, min(self.question.k, len(sets))), counts[: self.question.k]

    def _screen(self, bar: float) -> search_screen.Screen:
        by, n = self.question.by, self.source.n
        # A p-value is at least the probability of its table. That is at most sqrt(2n) / 2^(n * information).
        informative = n * bar * math.log(2) - math.log(2 * n) / 2 if by == "mutual_information" else -math.inf
        return search_screen.Screen(
            direction=search_screen.POSITIVE if self.question.direction == "positive" else search_screen.NEGATIVE,
            n=n,
            least_gap=float(n * bar) if by == "leverage" else 0.0,
            least_share=float(bar) if by == "lift" else 0.0,
            least_surprise=np.maximum(-self.levels * math.log(10), informative) - 1e-4,
            log_factorials=self.log_factorials,
            frequencies=self.root.counts,
            themes=self.themes.marks[self.item_of_rank],
        )

    def _ranked(self, sets: Ragged, counts: Array, bar: float, effort: Effort) -> tuple[Ragged, Array]:
        source, direction, count = self.source, self.question.direction, self.source.count

        def passing(rows: Array, splits: Splits) -> tuple[Array, Array, Array]:
            strengths = bounds.comparable(splits.strengths(self.question.by))
            strong = np.flatnonzero((strengths >= bar) & (strengths > 0))
            log_p, sizes = splits.take(strong).log_p_values(), sets.sizes[rows[strong]]
            sure = log_p <= self.levels[np.minimum(sizes, len(self.levels) - 1)]
            return rows[strong[sure]], strengths[strong[sure]], log_p[sure]

        # The splits with one item rule most sets out, and there are far fewer of them.
        rows = np.flatnonzero(self.themes.are_new(sets))
        effort.spend_on_counting(int(sets.sizes[rows].sum()), int(self.root.counts[0]))
        survivors = []
        for part in _in_parts(rows, sets.sizes[rows]):
            splits = one_item_splits(sets.take(part), counts[part], count, source.frequencies, source.n, direction)
            survivors.append(passing(part, splits)[0])
        rows = np.concatenate(survivors)
        effort.spend_on_counting(subset_total(sets.take(rows)), int(self.root.counts[0]))
        judged = []
        for part in _in_parts(rows, 1 << sets.sizes[rows]):
            splits, is_redundant = every_split(sets.take(part), counts[part], count, source.n, direction)
            judged.append(passing(part[~is_redundant], splits.take(np.flatnonzero(~is_redundant))))
        rows, strengths, log_p = map(np.concatenate, zip(*judged, strict=True))
        sets, counts = sets.take(rows), counts[rows]
        keys = [-strengths, bounds.comparable(log_p), sets.sizes, *last_item_first_keys(sets, self.rank_of)]
        order = order_by(keys, len(rows))
        return sets.take(order), counts[order]


def _in_parts(rows: Array, costs: Array) -> list[Array]:
    return np.split(rows, np.searchsorted(np.cumsum(costs), np.arange(JUDGED_AT_ONCE, costs.sum(), JUDGED_AT_ONCE)))
