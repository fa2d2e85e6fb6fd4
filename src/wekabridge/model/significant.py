"""Keeping the rules that chance does not explain."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import get_args

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.set_index import SetIndex
from wekabridge.errors import InputError, require_choice
from wekabridge.model.results import LOGARITHM, catalog_size, require_baskets_known
from wekabridge.model.rule_arrays import AnyRules, RuleArrays, count_table, unions
from wekabridge.model.thresholds import require_number
from wekabridge.model.transactions import count_in
from wekabridge.runtime.kernels import Array
from wekabridge.statistics.productivity import weakest_item_log_p_values
from wekabridge.statistics.significance import Correction, Direction, Test, corrected, goes_in, log_level, log_p_values


def require_level(alpha: float) -> None:
    require_number("alpha", alpha)
    if not 0 < alpha <= 1:
        raise InputError(f"the significance level must be above 0 and at most 1; found {alpha}.")


@dataclass(frozen=True)
class Significance:
    """The arguments of `Rules.significant`."""

    alpha: float = 0.05
    test: Test = "fisher"
    correction: Correction = "search"
    direction: Direction = "positive"
    productive: bool = True

    def __post_init__(self) -> None:
        require_level(self.alpha)
        for name, choices in (("test", Test), ("correction", Correction), ("direction", Direction)):
            require_choice(name, getattr(self, name), get_args(choices))

    @property
    def judges_each_rule_alone(self) -> bool:
        return self.correction in ("search", "none")

    def log_p_values(self, rules: RuleArrays) -> tuple[Array, Array]:
        """Raw and corrected."""
        require_baskets_known(rules, ["a p-value"])
        if self.correction == "search" and rules.searched_items == 0:
            raise InputError(
                "the file does not say how many items the data had, and a correction for only those that it names "
                "would be too lenient. Call .recount(data) first, or mine_rules(data, itemsets=itemsets)."
            )
        raw = log_p_values(self.test, self.direction, *count_table(rules))
        return raw, self._corrected(raw, rules)

    def _corrected(self, raw: Array, rules: RuleArrays) -> Array:
        return corrected(raw, self.correction, rules.measure("size"), catalog_size(rules))

    def apply(self, rules: AnyRules, count: Callable[[Ragged], Array] | None = None) -> AnyRules:
        """`count` counts rows of item ids; by default on the rules' own baskets."""
        raw, adjusted = self.log_p_values(rules)
        level = log_level(self.alpha)
        kept = (adjusted <= level) & goes_in(self.direction, *count_table(rules))
        if self.productive:
            # Holm's and Benjamini and Hochberg's corrections depend on the rank among all rules.
            rows = np.flatnonzero(kept if self.judges_each_rule_alone else raw <= level)
            tested, weakest = rules._take(rows), raw.copy()
            sides = rules.sides.take(tested.antecedents), rules.sides.take(tested.consequents)
            count = count or (partial(_looked_up, rules) if rules.source is None else partial(count_in, rules.source))
            items = weakest_item_log_p_values(self.test, self.direction, sides, count_table(tested), count)
            weakest[rows] = np.maximum(raw[rows], items)
            kept &= self._corrected(weakest, rules) <= level
        columns = {"p_value": 10**raw, "adjusted_p_value": 10**adjusted}
        columns |= {f"{LOGARITHM}p_value": raw, f"{LOGARITHM}adjusted_p_value": adjusted}
        annotated = replace(rules, annotations={**rules.annotations, **columns})
        return annotated._kept(np.flatnonzero(kept), "significant", **asdict(self))


def _looked_up(rules: RuleArrays, sets: Ragged) -> Array:
    """Counts that the rules themselves hold."""
    index = SetIndex()
    known = index.add(Ragged.concatenate([*rules._set_columns().values(), unions(rules)]))
    asked = index.add(sets)
    counts = np.full(index.size, -1)
    counts[known] = np.concatenate(count_table(rules)[:3])
    if (counts[asked] < 0).any():
        raise InputError(
            "testing each item of a rule takes the counts of shorter rules, which these lack. Supply the baskets: "
            "rules.recount(data).significant(), or on a cluster mine_rules(data, significant=0.05). To test each "
            "rule only as a whole, pass `productive=False`."
        )
    return np.asarray(counts[asked])
