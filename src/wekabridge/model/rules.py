"""Association rules with their counts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from wekabridge import measures
from wekabridge.arrays.ragged import Ragged, inverse
from wekabridge.arrays.set_index import distinct_rows
from wekabridge.arrays.texts import Pieces, Texts
from wekabridge.display.tables import Columns
from wekabridge.display.words import plural
from wekabridge.errors import InputError, require_choice, require_whole
from wekabridge.model.results import Items, Result, frozensets
from wekabridge.model.thresholds import Bounds, least_count, require_number, simplest_fraction
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item, as_items, set_texts
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import map_all, spans
from wekabridge.statistics import significance
from wekabridge.statistics.recommendation import best_rules_by_item
from wekabridge.statistics.redundancy import improves_on_general_rules

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_MEASURES = ("support", "confidence", "lift", "leverage", "conviction", "mutual_information")
RULES_AT_ONCE = 16_384
REPORTED = "reported_"  # starts the annotations that keep another tool's own values


@dataclass(frozen=True)
class Rule:
    """One rule. Every measure is an attribute, as in `rule.lift`."""

    antecedent: frozenset[Item]
    consequent: frozenset[Item]
    antecedent_count: int
    consequent_count: int
    count: int
    n: int

    def __getattr__(self, name: str) -> float:
        if name not in measures.BY_NAME:
            raise AttributeError(name)
        return float(measures.BY_NAME[name](self.antecedent_count, self.consequent_count, self.count, self.n))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rules(Result):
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

    sides: Ragged  # distinct item sets, ids ascending, shared among the rules
    antecedents: Array  # rows of `sides`
    consequents: Array
    antecedent_counts: Array
    consequent_counts: Array

    _INTERNAL = frozenset({"sides", "antecedents", "consequents", "vocabulary", "source"})
    _COMPARED = ("support", "confidence", "lift")

    @classmethod
    def from_sides(cls, antecedents: Ragged, consequents: Ragged, **fields: Any) -> Rules:
        """Rules from one row of item ids for each side. Counts that are not given are 0."""
        both = Ragged.concatenate([antecedents, consequents]).as_sets()
        first, place = distinct_rows(both)
        zeros = np.zeros(len(antecedents), np.int64)
        counts: dict[str, Any] = dict.fromkeys(("counts", "antecedent_counts", "consequent_counts"), zeros)
        left, right = np.split(place, 2)
        return cls(sides=both.take(first), antecedents=left, consequents=right, **counts | fields)

    @property
    def table(self) -> tuple[Array, Array, Array, int]:
        """The four counts that every measure takes."""
        return self.antecedent_counts, self.consequent_counts, self.counts, self.n

    def measure(self, name: str) -> Array:
        return self._measured([name])[name]

    def _measured(self, names: Sequence[str]) -> dict[str, Array]:
        stored = {"count": self.counts, **self.annotations}
        for name in names:
            require_choice("by", name, [*measures.BY_NAME, "size", *stored])
        if "size" in names:
            stored["size"] = self.sides.sizes[self.antecedents] + self.sides.sizes[self.consequents]
        derived = [name for name in names if name not in stored]
        values = np.empty((len(derived), len(self)))

        def fill(span: tuple[int, int]) -> None:
            # In pieces that stay in the processor's cache.
            for start in range(*span, RULES_AT_ONCE):
                part = slice(start, min(start + RULES_AT_ONCE, span[1]))
                a, b, ab = (counts[part].astype(float) for counts in self.table[:3])
                for row, name in enumerate(derived):
                    values[row, part] = measures.evaluate(name, a, b, ab, self.n)

        map_all(fill, spans(len(self), len(self) * len(derived)))
        columns = stored | dict(zip(derived, values, strict=True))
        return {name: columns[name] for name in names}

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
        kept = Bounds(thresholds).keep(*self.table) & self._within_sizes(min_size, max_size)
        kept &= self.counts >= (least_count(self.n, None, min_count) or 0)
        left = self._holding(self.sides, in_antecedent=in_antecedent, not_in_antecedent=not_in_antecedent)
        right = self._holding(self.sides, in_consequent=in_consequent, not_in_consequent=not_in_consequent)
        if containing is not None or without is not None:
            kept &= self._holding(self.unions(), containing=containing, without=without)
        return self.take(np.flatnonzero(kept & left[self.antecedents] & right[self.consequents]))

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
        return self.take(np.flatnonzero(kept))

    def p_values(self, *, test: str = "fisher", correction: str = "none") -> Array:
        """One p-value a rule: `fisher` (one-sided) or `chi_squared`. Corrections are as in `significant`."""
        raw = significance.p_values(test, *self.table)
        return significance.corrected(raw, correction, self.measure("size"), self.catalog_size)

    def significant(self, alpha: float = 0.05, *, test: str = "fisher", correction: str = "search") -> Rules:
        """The positive associations whose corrected p-value is at most `alpha`.

        `search` corrects for every rule that the items could have formed, so it holds for rules picked on
        the same data. `bonferroni`, `holm` and `bh` correct for these rules only: use them after `recount`
        on held-out baskets. `none` leaves the p-values raw.
        """
        require_number("alpha", alpha)
        if not 0 < alpha <= 1:
            raise InputError(f"the significance level must be above 0 and at most 1; found {alpha}.")
        raw = significance.p_values(test, *self.table)
        adjusted = significance.corrected(raw, correction, self.measure("size"), self.catalog_size)
        tested = replace(self, annotations={**self.annotations, "p_value": raw, "adjusted_p_value": adjusted})
        return tested.take(np.flatnonzero((adjusted <= alpha) & (self.measure("leverage") > 0)))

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
        ranked = self.sort(list(dict.fromkeys([by, "confidence", "lift", "support"]))).compacted()
        owners, items, rows = best_rules_by_item(
            baskets.in_terms_of(self.vocabulary).rows,
            ranked.sides.take(ranked.antecedents),
            ranked.sides.take(ranked.consequents),
            len(self.vocabulary),
            require_whole("k", k),
        )
        sets = frozensets(ranked.sides, self.vocabulary)
        return pd.DataFrame(
            {"basket": baskets.labels[owners], "item": self.vocabulary.array[items]}
            | {"antecedents": sets[ranked.antecedents[rows]], "consequents": sets[ranked.consequents[rows]]}
            | {name: ranked.measure(name)[rows] for name in ("confidence", "lift", "support", by)}
        )

    def roll_up(self, categories: Mapping[Any, Item]) -> Rules:
        """The distinct rules between categories, recounted. Those with a category on both sides are dropped."""
        rolled, category_of = self._rolled_source(categories)
        sides = self.sides.as_sets(category_of)
        merged = Rules.from_sides(
            sides.take(self.antecedents), sides.take(self.consequents), n=self.n, vocabulary=rolled.vocabulary
        )
        first = np.sort(np.unique(merged.antecedents * len(merged.sides) + merged.consequents, return_index=True)[1])
        apart = merged.unions().sizes == merged.measure("size")
        return merged.take(first[apart[first]]).counted_on(rolled)

    def unions(self) -> Ragged:
        """The items of both sides of each rule."""
        return self.sides.take(self.antecedents).beside(self.sides.take(self.consequents)).as_sets()

    def numeric_columns(self, further: str | Sequence[str] = ()) -> dict[str, Array]:
        own = [name for name in self.annotations if not name.startswith(REPORTED)]
        names = [*DEFAULT_MEASURES, "count", *([further] if isinstance(further, str) else further), *own]
        return {
            "antecedent support": self.antecedent_counts / self.n,
            "consequent support": self.consequent_counts / self.n,
        } | self._measured(names)

    def to_pandas(self, measures: str | Sequence[str] = ()) -> pd.DataFrame:
        """mlxtend's columns, then `mutual_information`, `count`, and any further `measures` by name."""
        import pandas as pd

        rules = self.compacted()
        sets = frozensets(rules.sides, self.vocabulary)
        sides = {"antecedents": rules.antecedents, "consequents": rules.consequents}
        columns = {name: pd.Series(sets.take(rows), dtype=object, copy=False) for name, rows in sides.items()}
        numbers = self.numeric_columns(measures) | {name: values.copy() for name, values in self._stored()}
        return pd.DataFrame(columns | numbers, copy=False)

    def texts(self) -> Texts:
        """Each rule as `a, b => c`."""
        rules = self.compacted()
        pairs = Ragged.from_matrix(np.column_stack([rules.antecedents, rules.consequents]))
        return Pieces(set_texts(rules.sides, self.vocabulary)).join(pairs, " => ")

    def _caption(self) -> str:
        return f"Rules: {plural(len(self), 'rule')} in {plural(self.n, 'basket')}"

    def _stored(self) -> list[tuple[str, Array]]:
        """Columns that a frame must not share with these rules."""
        own = [(name, values) for name, values in self.annotations.items() if not name.startswith(REPORTED)]
        return [("count", self.counts), *own]

    def compacted(self) -> Rules:
        """Without the sides that no rule uses any more."""
        used = np.zeros(len(self.sides), bool)
        used[self.antecedents] = used[self.consequents] = True
        if used.all():
            return self
        kept = np.flatnonzero(used)
        place = inverse(kept, len(used))
        return replace(
            self,
            sides=self.sides.take(kept),
            antecedents=place[self.antecedents],
            consequents=place[self.consequents],
        )

    def _columns(self, rows: int) -> Columns:
        first = self[:rows]
        numbers = {name: first.measure(name) for name in self._COMPARED} | dict(first._stored())
        return numbers | {"rule": first.texts()}

    def _taken(self, rows: Array) -> dict[str, Any]:
        names = ("antecedents", "consequents", "antecedent_counts", "consequent_counts")
        return {name: getattr(self, name)[rows] for name in names}

    def _joined(self, other: Rules) -> dict[str, Any]:
        both = Ragged.concatenate([self.sides, other.sides])
        first, place = distinct_rows(both)
        mine, theirs = place[: len(self.sides)], place[len(self.sides) :]
        return {
            "sides": both.take(first),
            "antecedents": np.concatenate([mine[self.antecedents], theirs[other.antecedents]]),
            "consequents": np.concatenate([mine[self.consequents], theirs[other.consequents]]),
            "antecedent_counts": np.concatenate([self.antecedent_counts, other.antecedent_counts]),
            "consequent_counts": np.concatenate([self.consequent_counts, other.consequent_counts]),
        }

    def _counts_in(self, baskets: Transactions) -> dict[str, Any]:
        return self.counts_by(baskets.count)

    def counts_by(self, count: Any) -> dict[str, Any]:
        """The three count fields, from a function that counts rows of item ids."""
        rules = self.compacted()
        asked = Ragged.concatenate([rules.sides, rules.unions()])
        first, place = distinct_rows(asked)
        counts = count(asked.take(first))[place]
        return {
            "antecedent_counts": counts[rules.antecedents],
            "consequent_counts": counts[rules.consequents],
            "counts": counts[len(rules.sides) :],
        }

    def _records(self) -> list[Rule]:
        sides = [frozensets(self.sides.take(rows), self.vocabulary) for rows in (self.antecedents, self.consequents)]
        return list(map(Rule, *sides, *(counts.tolist() for counts in self.table[:3]), [self.n] * len(self)))
