"""The best k rules by any measure."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from wekabridge.arrays.ordering import last_item_first_keys, order_by, packed_keys
from wekabridge.arrays.ragged import inverse
from wekabridge.mining import top
from wekabridge.mining.effort import STEPS_A_RULE, Effort, Trials
from wekabridge.mining.opposed import opposed_rules
from wekabridge.mining.requests import Request, Source, ranked_items
from wekabridge.mining.rules import RuleMiner
from wekabridge.mining.shapes import Shape
from wekabridge.mining.sieve import Sieve
from wekabridge.model.results import followed_by
from wekabridge.model.rule_arrays import compacted, first_of_each, unions
from wekabridge.model.rules import Rules
from wekabridge.runtime.kernels import Array
from wekabridge.statistics import bounds

BATCH_GROWTH = 4


@dataclass(frozen=True)
class Ranking:
    """Ties go to the higher count, then to fewer items, then to the order of `mine_rules`."""

    k: int
    by: str = "support"

    def values(self, rules: Rules) -> Array:
        return bounds.comparable(rules._ranks(self.by).astype(float))

    def keys(self, rules: Rules) -> list[Array]:
        return [-self.values(rules), -rules.counts, rules.measure("size")]

    def best_of(self, rules: Rules) -> Rules:
        """Of rules that are in the order that decides the last ties."""
        return rules._take(order_by(self.keys(rules), len(rules))[: self.k])


def best_rules(source: Source, request: Request, shape: Shape, ranking: Ranking, sieve: Sieve) -> Rules:
    refusal = (
        f"finding the best {ranking.k:,} rules by {ranking.by} takes more work than `limit={request.limit}` allows. "
        "Use discover, which needs no threshold; or narrow the search by size, support or `consequent=`."
    )
    trials = Trials(request.limit, int(source.frequencies.sum()), refusal)
    fewest, most = shape.sizes
    longest = min(request.max_size or most, most)
    contest = _BestRules(RuleMiner(source, shape), request, ranking, sieve)
    if max(request.min_size, fewest) <= longest:
        sized = replace(request, min_size=max(request.min_size, fewest), max_size=longest)
        top.run(contest, sized, trials, counts_first=ranking.by == "support")
        if ranking.by in bounds.TWO_SIDED and contest.bar > 0 and not _are_positive(shape, sieve):
            last = replace(sized, effort=trials.whole)
            for rules in opposed_rules(source, last, shape, ranking.by, contest.bar):
                contest.consider(rules, trials.whole)
    return contest.leaders


def _are_positive(shape: Shape, sieve: Sieve) -> bool:
    neutral = {"lift": 1, "conviction": 1, "leverage": 0}
    is_tested = sieve.significance is not None and sieve.significance.direction == "positive"
    return is_tested or any(shape.floors.get(name, -1) >= value for name, value in neutral.items())


class _BestRules(top.Contest):
    def __init__(self, miner: RuleMiner, request: Request, ranking: Ranking, sieve: Sieve) -> None:
        self.miner, self.request, self.ranking, self.sieve = miner, request, ranking, sieve
        shape, n = miner.shape, miner.source.n
        self.frequencies = miner.within.frequencies
        self.highest_count = miner.within.n if len(shape.required) else int(self.frequencies.max(initial=0))
        self.rank_of = inverse(ranked_items(self.frequencies, 0))
        self.leaders = miner.rules(replace(request, min_count=self.highest_count + 1))
        # The counts at which a rule can reach the thresholds, and the best that it can then be.
        counts = np.arange(request.min_count, self.highest_count + 1)
        for name, floor in shape.floors.items():
            counts = counts[~(bounds.ceilings(name, counts, shape.consequent_count, n) < bounds.lowered(floor))]
        self.counts = counts
        self.ceilings = bounds.comparable(bounds.ceilings(ranking.by, counts, shape.consequent_count, n))
        self.bar = -np.inf  # the value of the last leader, once there are k

    def least_count(self, size: int, rank: int) -> int:
        can_enter = self.counts >= self.sieve.least_count(self.miner.source, size)
        if len(self.leaders) == self.ranking.k:
            last = unions(self.leaders._take(np.array([-1])))[0]
            last_rank = top.rarest_rank(np.setdiff1d(last, self.miner.shape.required), self.rank_of)
            loses_a_tie = (size, rank) > (len(last), last_rank)
            wins_a_tie = self.counts >= self.leaders.counts[-1] + loses_a_tie
            can_enter &= (self.ceilings > self.bar) | ((self.ceilings == self.bar) & wins_a_tie)
        return int(self.counts[can_enter].min(initial=self.highest_count + 1))

    def leading_counts(self) -> Array:
        return self.leaders.counts

    def enter(self, request: Request) -> bool:
        itemsets, shape, by = self.miner.itemsets(request), self.miner.shape, self.ranking.by
        if self.bar > (0 if by in bounds.TWO_SIDED else -np.inf):
            shape = replace(shape, floors={**shape.floors, by: max(self.bar, shape.floors.get(by, -np.inf))})
        assert request.effort is not None
        self.consider(self.miner.split(itemsets, request, shape), request.effort)
        return bool(itemsets.sets.sizes.max(initial=0) >= request.min_size)

    def consider(self, rules: Rules, effort: Effort) -> None:
        """Best first, in growing batches, since the sieve is dear and few rules need to go through it."""
        effort.spend(STEPS_A_RULE * len(rules))
        k, values, leaders = self.ranking.k, self.ranking.values(rules), self.leaders
        waiting, batch_size = np.flatnonzero(values >= self.bar), k
        while len(waiting):
            is_next = _first_few([-values[waiting], -rules.counts[waiting]], batch_size)
            batch, waiting = compacted(rules._take(waiting[is_next])), waiting[~is_next]
            effort.spend(STEPS_A_RULE * len(batch))
            passed = self.sieve.passing(batch, self.miner, self.request, effort)
            self.leaders = leaders = compacted(self.ranking.best_of(self._in_order(followed_by(leaders, passed))))
            if len(leaders) == k:
                self.bar = self.ranking.values(leaders)[-1]
                is_tied = (values[waiting] == self.bar) & (rules.counts[waiting] >= leaders.counts[-1])
                waiting = waiting[(values[waiting] > self.bar) | is_tied]
            batch_size *= BATCH_GROWTH

    def _in_order(self, rules: Rules) -> Rules:
        """Each once, in the order of `mine_rules`: by itemset, and then by the items of the consequent."""
        rules = rules._take(first_of_each(rules))
        itemset_keys = last_item_first_keys(unions(rules), self.rank_of)
        consequents = rules.sides.take(rules.consequents).to_padded() + 1
        return rules._take(order_by([*itemset_keys, *packed_keys(consequents, len(self.rank_of) + 1)], len(rules)))


def _first_few(keys: list[Array], count: int) -> Array:
    """Which rows are among the first `count` by these keys, or tie with one of those."""
    is_first, is_tied = np.zeros(len(keys[0]), bool), np.ones(len(keys[0]), bool)
    for key in keys:
        room, tied = count - int(is_first.sum()), key[is_tied]
        if len(tied) > room:
            cut = np.partition(tied, room - 1)[room - 1]
            is_first |= is_tied & (key < cut)
            is_tied &= key == cut
    return is_first | is_tied
