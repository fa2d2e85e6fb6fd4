"""The tests that a rule must pass before it is ranked: redundancy and significance."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.subsets import all_subsets, subset_total
from wekabridge.mining.effort import STEPS_A_RULE, Effort
from wekabridge.mining.requests import Request, Source
from wekabridge.mining.rules import RuleMiner
from wekabridge.model.results import followed_by
from wekabridge.model.rule_arrays import counts_by
from wekabridge.model.rules import Rules, rules_from_sides
from wekabridge.model.significant import Significance
from wekabridge.runtime.kernels import Array
from wekabridge.statistics.significance import least_significant_count, log_level, log_search_factor


@dataclass(frozen=True)
class Sieve:
    min_improvement: float | None = None  # None keeps redundant rules
    significance: Significance | None = None

    @property
    def judges_each_rule_alone(self) -> bool:
        return self.significance is None or self.significance.judges_each_rule_alone

    def apply(self, rules: Rules, source: Source | None) -> Rules:
        """To all the rules of a search at once."""
        if self.min_improvement is not None:
            rules = rules.without_redundant(self.min_improvement)
        return self.significance.apply(rules, source.count if source else None) if self.significance else rules

    def passing(self, rules: Rules, miner: RuleMiner, request: Request, effort: Effort) -> Rules:
        """Those of some rules that `apply` would keep among all that the request gives."""
        highest = int(miner.source.frequencies.max(initial=0))

        def count(sets: Ragged) -> Array:
            effort.spend_on_counting(len(sets), highest)
            return miner.source.count(sets)

        if self.significance:
            effort.spend(STEPS_A_RULE * int(rules.measure("size").sum()))
            rules = replace(self.significance.apply(rules, count), annotations={})
        if self.min_improvement is None or not len(rules):
            return rules
        antecedents = rules.sides.take(rules.antecedents)
        effort.spend_on_counting(subset_total(antecedents), highest)
        subsets, starts = all_subsets(antecedents)
        owners = np.repeat(np.arange(len(rules)), np.diff(starts))
        shorter = np.flatnonzero((subsets.sizes > 0) & (subsets.sizes < antecedents.sizes[owners]))
        consequents = rules.sides.take(rules.consequents[owners[shorter]])
        general = rules_from_sides(subsets.take(shorter), consequents, n=rules.n, vocabulary=rules.vocabulary)
        general = replace(general, **counts_by(general, count))
        general = general._take(
            np.flatnonzero(miner.shape.allows(general) & (general.measure("size") >= request.min_size))
        )
        numbered = followed_by(rules, general)
        numbered = replace(numbered, annotations={"row": np.arange(len(numbered))})
        kept = numbered.without_redundant(self.min_improvement).annotations["row"]
        return rules._take(kept[kept < len(rules)])

    def least_count(self, source: Source, size: int) -> int:
        """That of a significant rule of this size or more."""
        asked = self.significance
        if asked is None or (asked.test, asked.direction) != ("fisher", "positive"):
            return 1
        level = log_level(asked.alpha)
        if asked.correction == "search":
            sizes = range(size, max(size, len(source.vocabulary)) + 1)
            level -= min(log_search_factor(len(source.vocabulary), each) for each in (sizes[0], sizes[-1]))
        # An item that shares its side is tested among the baskets of another.
        among = int(source.frequencies.max(initial=0)) if asked.productive and size > 2 else source.n
        return least_significant_count(among, level)
