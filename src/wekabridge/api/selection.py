"""Mining and choosing rules in one call, in the order that gives each step the rules that it needs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from wekabridge import measures
from wekabridge.api.coercion import baskets_or_results, read_like, reading_of, to_transactions
from wekabridge.api.files import read_categories
from wekabridge.api.recommending import has_support, recommending_limits
from wekabridge.api.rule_mining import mine_rules
from wekabridge.errors import InputError
from wekabridge.formats.sources import Source
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.measure_names import MeasureName
from wekabridge.model.results import Result
from wekabridge.model.rules import Rules
from wekabridge.model.significant import Significance
from wekabridge.model.thresholds import NO_SUPPORT
from wekabridge.model.transactions import Transactions
from wekabridge.statistics.significance import Correction, Direction, Test

DEFAULT_RULES = 1000
DEFAULT_THRESHOLDS = {"min_confidence": 0.25, "min_lift": 1.2}


@dataclass(frozen=True)
class Selection:
    """Which of the mined rules to keep."""

    top: int | None = None
    sort: MeasureName | None = None
    non_redundant: bool = False
    min_improvement: float | None = None
    significant: float | None = None
    test: Test = "fisher"
    correction: Correction = "search"
    direction: Direction = "positive"
    productive: bool = True
    categories: Source | None = None
    recount: Source | None = None
    recount_where: Mapping[str, object] | None = None
    recommend: Sequence[str] = ()

    @property
    def significance(self) -> Significance | None:
        if self.significant is None:
            if self.direction == "negative":
                raise InputError("`direction=` belongs to the test: give `significant=0.05` too.")
            return None
        return Significance(self.significant, self.test, self.correction, self.direction, self.productive)

    @property
    def shown_order(self) -> MeasureName | None:
        """What a table for people is sorted by, unless the rules are in an order that was asked for."""
        return None if self.sort or self.top else "lift"


def _with_defaults(limits: Mapping[str, Any], selection: Selection) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The commands need no threshold. The notes say what was chosen in place of one."""
    bounded = {name[4:] for name in limits if name.startswith(("min_", "max_"))} & measures.BY_NAME.keys() - {"support"}
    if selection.recommend:
        return (dict(limits) if bounded and has_support(limits) else recommending_limits(limits)), ()
    if has_support(limits) or selection.top is not None:
        return dict(limits), ()
    chosen = {} if bounded else DEFAULT_THRESHOLDS
    if selection.direction == "negative":
        chosen = {"max_size": limits.get("max_size", 2)}
    thresholds = " and ".join(f"`{name}={own}`" for name, own in chosen.items())
    passing = f" with {thresholds}" if chosen else ""
    note = (
        f"{NO_SUPPORT}: taking the {DEFAULT_RULES:,} most frequent rules{passing}. "
        "For the few that matter, use discover."
    )
    return {**limits, **chosen, "top": DEFAULT_RULES}, (note,)


def selected_rules(
    source: Source,
    reading: Mapping[str, Any],
    limits: Mapping[str, Any],
    selection: Selection,
    on_read: Callable[[Source, Transactions | Itemsets | Rules], None],
) -> Rules:
    """`limits` are the other arguments of `mine_rules`. `on_read` hears of each file before the work on it starts."""
    significance = selection.significance
    data: Source | Transactions | Itemsets | Rules = source
    if "client" in limits:
        if selection.categories:
            raise InputError("`categories=` works in memory, not on a cluster.")
        limits = {**limits, **reading}
    elif selection.categories:
        baskets = to_transactions(source, **reading)
        on_read(source, baskets)
        data = baskets.roll_up(read_categories(selection.categories))
    else:
        found = baskets_or_results(source, reading_of(source, reading), Result)
        data = cast(Transactions | Itemsets | Rules, found)
        on_read(source, data)
    if isinstance(data, Rules):
        return _narrowed(data, limits, selection, on_read)
    if isinstance(data, Itemsets):  # they were mined with a support
        limits = {"min_count": None, **limits}
    limits, notes = _with_defaults(limits, selection)
    limits |= {"non_redundant": selection.non_redundant, "min_improvement": selection.min_improvement}
    if selection.recommend and isinstance(data, Transactions) and "top" in limits:
        # The most frequent rules might say nothing about this basket.
        others = np.setdiff1d(np.arange(len(data.items)), list(map(data.vocabulary.find, selection.recommend)))
        limits["not_in_antecedent"] = [*limits.get("not_in_antecedent", ()), *data.vocabulary.array[others]]

    # Other data, and columns such as p-values, can rank only the rules that have been mined.
    ranks_in_search = selection.sort in (None, "count", "value", *measures.BY_NAME)
    if selection.sort == "value" and selection.top is None and "top" in limits:
        raise InputError("the most frequent rules need not be worth most, so give a floor: `min_support=0.01`.")
    if selection.top is not None and (not has_support(limits) or (ranks_in_search and selection.recount is None)):
        limits |= {"top": selection.top, "by": selection.sort if ranks_in_search else None}
    if selection.recount is None:
        mined = rules = mine_rules(data, significant=significance, **limits)
    else:
        # A cut that the search makes must not fill its places with flukes, which the other data would then reject.
        first_test = replace(significance, correction="search") if significance and "top" in limits else None
        mined = mine_rules(data, significant=first_test, **limits)
        rules = _recounted(mined, selection, on_read)
        if significance:
            rules = significance.apply(rules)
    is_ranked = "by" in limits and ranks_in_search and selection.recount is None
    if not is_ranked:
        rules = _ranked(rules, selection)
    return replace(rules, notes=(*notes, *mined.notes))


def _recounted(rules: Rules, selection: Selection, on_read: Callable[[Source, Transactions], None]) -> Rules:
    if selection.recount is None:
        return rules
    other = read_like(selection.recount, rules, where=selection.recount_where)
    on_read(selection.recount, other)
    return rules.recount(other)


def _ranked(rules: Rules, selection: Selection) -> Rules:
    if not selection.sort and not selection.top:
        return rules
    return rules.top(selection.top or max(len(rules), 1), selection.sort or "support")


def _narrowed(
    rules: Rules, limits: Mapping[str, Any], selection: Selection, on_read: Callable[[Source, Transactions], None]
) -> Rules:
    """Saved rules, after the same choices."""
    for name in limits:
        if name.endswith(("antecedent_size", "consequent_size")) or name in ("limit", "partitions"):
            raise InputError(f"`{name}=` is for mining, and these rules are mined already. Leave it out.")
    if asked := {name: own for name, own in limits.items() if name != "threads"}:
        rules = rules.filter(**asked)
    if selection.non_redundant or selection.min_improvement is not None:
        rules = rules.without_redundant(selection.min_improvement or 0)
    rules = _recounted(rules, selection, on_read)
    if selection.significance:
        rules = selection.significance.apply(rules)
    return _ranked(rules, selection)
