"""Association rules with their counts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.set_index import distinct_rows
from wekabridge.errors import InputError, require_whole
from wekabridge.model.results import catalog_size, counted_on, frozensets
from wekabridge.model.rule_arrays import RuleArrays, compacted, count_table, numeric_columns, unions
from wekabridge.model.thresholds import Bounds, least_count, require_number, simplest_fraction
from wekabridge.model.transactions import Transactions, ids_or_positions, in_terms_of
from wekabridge.model.vocabulary import Item, Items, as_items
from wekabridge.runtime.kernels import Array
from wekabridge.statistics import significance
from wekabridge.statistics.recommendation import best_rules_by_item
from wekabridge.statistics.redundancy import improves_on_general_rules

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rules(RuleArrays):
    """Rules, each as two item sets and three counts. Every measure derives from the counts.

    Mined rules follow the order of their itemsets (see `Itemsets`); Weka's rules keep Weka's order.

    >>> import wekabridge as wb
    >>> rules = wb.mine_rules([["a", "b"], ["a", "b"], ["a"], ["c"]], min_count=2)
    >>> rules
    Rules: 1 rule in 4 baskets
    support  confidence    lift  count  rule
     0.5000      1.0000  1.3333      2  b => a
    >>> rules[0].leverage
    0.125
    """

    def filter(
        self,
        *,
        containing: Items | None = None,
        without: Items | None = None,
        in_antecedent: Items | None = None,
        not_in_antecedent: Items | None = None,
        in_consequent: Items | None = None,
        not_in_consequent: Items | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        min_count: int | None = None,
        **thresholds: float | None,
    ) -> Rules:
        """The rules that have all required items, no excluded one, and pass thresholds such as `min_lift=2`."""
        kept = Bounds(thresholds).keep(*count_table(self)) & self._within_sizes(min_size, max_size)
        kept &= self.counts >= (least_count(self.n, None, min_count) or 0)
        left = self._holding(self.sides, in_antecedent=in_antecedent, not_in_antecedent=not_in_antecedent)
        right = self._holding(self.sides, in_consequent=in_consequent, not_in_consequent=not_in_consequent)
        if containing is not None or without is not None:
            kept &= self._holding(unions(self), containing=containing, without=without)
        return self._take(np.flatnonzero(kept & left[self.antecedents] & right[self.consequents]))

    def without_redundant(self, min_improvement: float = 0.0) -> Rules:
        """Drop each rule that a more general one here, with the same consequent, matches in confidence.

        With `min_improvement`, a rule must also beat every such rule by at least that much.
        """
        require_number("min_improvement", min_improvement)
        if not 0 <= min_improvement <= 1:
            raise InputError(f"`min_improvement=` must be from 0 to 1; found {min_improvement}.")
        kept = improves_on_general_rules(
            self.sides.take(self.antecedents),
            self.consequents,
            self.antecedent_counts,
            self.counts,
            simplest_fraction(min_improvement),
        )
        return self._take(np.flatnonzero(kept))

    def p_values(self, *, test: str = "fisher", correction: str = "none") -> Array:
        """One p-value a rule: `fisher` (one-sided) or `chi_squared`. Corrections are as in `significant`."""
        raw = significance.p_values(test, *count_table(self))
        return significance.corrected(raw, correction, self.measure("size"), catalog_size(self))

    def significant(self, alpha: float = 0.05, *, test: str = "fisher", correction: str = "search") -> Rules:
        """The positive associations whose corrected p-value is at most `alpha`.

        `search` corrects for every rule that the items could have formed, so it holds for rules picked on
        the same data. `bonferroni`, `holm` and `bh` correct for these rules only: use them after `recount`
        on held-out baskets. `none` leaves the p-values raw.
        """
        require_number("alpha", alpha)
        if not 0 < alpha <= 1:
            raise InputError(f"the significance level must be above 0 and at most 1; found {alpha}.")
        raw = significance.p_values(test, *count_table(self))
        adjusted = significance.corrected(raw, correction, self.measure("size"), catalog_size(self))
        tested = replace(self, annotations={**self.annotations, "p_value": raw, "adjusted_p_value": adjusted})
        return tested._take(np.flatnonzero((adjusted <= alpha) & (self.measure("leverage") > 0)))

    def recommend(
        self,
        baskets: Transactions | Iterable[Item] | Iterable[Iterable[Item]],
        *,
        k: int = 5,
        by: str = "confidence",
    ) -> pd.DataFrame:
        """For one basket or many, up to `k` items that it lacks, best first, each with the rule behind it."""
        import pandas as pd

        if not isinstance(baskets, Transactions):
            given: list[Any] = as_items(baskets)  # type: ignore[arg-type]
            many = bool(given) and isinstance(given[0], Iterable) and not isinstance(given[0], str)
            baskets = Transactions.from_lists(given if many else [given])
        ranked = compacted(self.sort(list(dict.fromkeys([by, "confidence", "lift", "support"]))))
        owners, items, rows = best_rules_by_item(
            in_terms_of(baskets, self.vocabulary).rows,
            ranked.sides.take(ranked.antecedents),
            ranked.sides.take(ranked.consequents),
            len(self.vocabulary),
            require_whole("k", k),
        )
        sets = frozensets(ranked.sides, self.vocabulary)
        return pd.DataFrame(
            {"basket": ids_or_positions(baskets)[owners], "item": self.vocabulary.array[items]}
            | {"antecedents": sets[ranked.antecedents[rows]], "consequents": sets[ranked.consequents[rows]]}
            | {name: ranked.measure(name)[rows] for name in ("confidence", "lift", "support", by)}
        )

    def roll_up(self, categories: Mapping[Any, Item]) -> Rules:
        """The distinct rules between categories, recounted. Those with a category on both sides are dropped."""
        rolled, category_of = self._rolled_source(categories)
        sides = self.sides.as_sets(category_of)
        merged = rules_from_sides(
            sides.take(self.antecedents), sides.take(self.consequents), n=self.n, vocabulary=rolled.vocabulary
        )
        first = np.sort(np.unique(merged.antecedents * len(merged.sides) + merged.consequents, return_index=True)[1])
        apart = unions(merged).sizes == merged.measure("size")
        return counted_on(merged._take(first[apart[first]]), rolled)

    def to_pandas(self, measures: str | Sequence[str] = ()) -> pd.DataFrame:
        """mlxtend's columns, then `mutual_information`, `count`, and any further `measures` by name."""
        import pandas as pd

        rules = compacted(self)
        sets = frozensets(rules.sides, self.vocabulary)
        sides = {"antecedents": rules.antecedents, "consequents": rules.consequents}
        columns = {name: pd.Series(sets.take(rows), dtype=object, copy=False) for name, rows in sides.items()}
        numbers = numeric_columns(self, measures) | {name: values.copy() for name, values in self._stored()}
        return pd.DataFrame(columns | numbers, copy=False)


def rules_from_sides(antecedents: Ragged, consequents: Ragged, **fields: Any) -> Rules:
    """Rules from one row of item ids for each side. Counts that are not given are 0."""
    both = Ragged.concatenate([antecedents, consequents]).as_sets()
    first, place = distinct_rows(both)
    zeros = np.zeros(len(antecedents), np.int64)
    counts: dict[str, Any] = dict.fromkeys(("counts", "antecedent_counts", "consequent_counts"), zeros)
    left, right = np.split(place, 2)
    return Rules(sides=both.take(first), antecedents=left, consequents=right, **counts | fields)
