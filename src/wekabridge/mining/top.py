"""The best k results, with no threshold given.

Two searches take turns: one lowers the count, and the other goes through the sizes, each in the fixed order.
What either finds raises the bar for both, and the search ends once nothing that they have left out can enter.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from wekabridge.errors import LimitError
from wekabridge.mining.effort import Effort, Trials
from wekabridge.mining.requests import DEFAULT_LIMIT, Request
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import progress

FIRST_COUNT_RATIO, LEAST_COUNT_RATIO = 0.8, 0.25
RANKS_GROWTH, ADVICE_MARGIN = 4, 12


class Contest(ABC):
    """Holds the best results so far."""

    frequencies: Array  # of the items, which they rank
    highest_count: int

    @abstractmethod
    def least_count(self, size: int, rank: int) -> int:
        """That with which a result can still enter, if it has `size` items and one from `rank` on, or more items."""

    @abstractmethod
    def leading_counts(self) -> Array: ...

    @abstractmethod
    def enter(self, request: Request) -> bool:
        """Mine, and keep the best. Returns False if no itemset of the least size or more is that frequent."""


class _Searches:
    """All results with `count` baskets or more are entered; so are those before (`size`, `rank`)."""

    def __init__(self, contest: Contest, request: Request, trials: Trials) -> None:
        self.contest, self.request, self.trials = contest, request, trials
        self.count, self.size, self.rank = contest.highest_count + 1, request.min_size, 0
        self.count_ratio, self.next_rank = FIRST_COUNT_RATIO, math.inf
        self.needed = request.min_count  # the least count that can still enter
        self.has_leapt = self.is_exhausted = False

    def _finishes(self, request: Request) -> bool:
        def attempt(effort: Effort) -> None:
            is_possible = self.contest.enter(replace(request, min_size=self.size, effort=effort))
            self.is_exhausted = not is_possible and request.min_count <= self.needed and request.ranks is None

        return self.trials.finishes(attempt)

    def is_done(self) -> bool:
        self.needed = self.contest.least_count(self.size, self.rank)
        return self.is_exhausted or self.needed >= self.count or self.size > (self.request.max_size or self.size)

    def advice(self) -> str:
        reached = []
        if self.size > self.request.min_size:
            reached.append(f"`max_size={self.size - 1}`")
        # Without rarer results the bar could be lower, and the search dearer.
        if (
            self.contest.leading_counts().min(initial=self.count) >= self.count
            and self.count <= self.contest.highest_count
        ):
            reached.append(f"`min_count={self.count}`")
        return f" Try {' or '.join(reached)}." if reached else ""

    def lower_the_count(self) -> None:
        if self.needed > self.request.min_count and not self.has_leapt:  # there is a bar, so the end is in sight
            self.count_ratio, self.has_leapt = LEAST_COUNT_RATIO, True
        count = max(self.needed, min(self.count - 1, math.ceil(self.count * self.count_ratio)))
        if self._finishes(replace(self.request, min_count=count)):
            self.count, self.count_ratio = count, max(self.count_ratio**2, LEAST_COUNT_RATIO)
        else:
            self.count_ratio = max(self.count_ratio, math.sqrt(count / self.count))

    def go_through_the_sizes(self) -> None:
        items = int(np.count_nonzero(self.contest.frequencies >= self.needed))
        ranks = int(self.next_rank) if self.next_rank < items else None
        if not self._finishes(replace(self.request, min_count=self.needed, max_size=self.size, ranks=ranks)):
            self.next_rank = max(self.rank + 1, math.isqrt((ranks or items) * max(self.rank, self.size)))
        elif ranks is None:
            self.size, self.rank, self.next_rank = self.size + 1, 0, math.inf
        else:
            self.rank, self.next_rank = ranks, min(RANKS_GROWTH * ranks, ranks + RANKS_GROWTH * (ranks - self.rank))


def run(contest: Contest, request: Request, trials: Trials, *, counts_first: bool) -> None:
    searches = _Searches(contest, replace(request, limit=max(request.limit, DEFAULT_LIMIT)), trials)
    on_counts, on_sizes = (0, trials.first_allowance) if counts_first else (1, 0)
    advice = ""
    try:
        with progress(None, "searching") as advance:
            while not searches.is_done():
                if on_counts <= on_sizes:
                    searches.lower_the_count()
                    on_counts += trials.last_cost
                else:
                    searches.go_through_the_sizes()
                    on_sizes += trials.last_cost
                # What took a small part of the allowance is sure to fit when it is asked for alone.
                if trials.whole.spent * ADVICE_MARGIN < trials.whole.allowed:
                    advice = searches.advice()
                advance(1)
    except LimitError as error:
        raise LimitError(f"{error}{advice}") from None


def rarest_rank(items: Array, rank_of: Array) -> int:
    """Where in the fixed order a set with these items comes."""
    return int(rank_of[items].max(initial=-1))
