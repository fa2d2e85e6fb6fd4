"""Mining and choosing rules in one call, in the order that gives each step the rules that it needs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from wekabridge.api.coercion import baskets_or_itemsets, read_like, reading_of, to_transactions
from wekabridge.api.files import read_categories
from wekabridge.api.mining import mine_rules
from wekabridge.errors import InputError
from wekabridge.formats.sources import Source
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.measure_names import MeasureName
from wekabridge.model.rules import Rules
from wekabridge.model.transactions import Transactions
from wekabridge.statistics.significance import Correction, Test

REPORTED_RULES = 1000
REPORT_THRESHOLDS = {"min_confidence": 0.25, "min_lift": 1.2}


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
    categories: Source | None = None
    recount: Source | None = None

    @property
    def prunes(self) -> bool:
        return self.non_redundant or self.min_improvement is not None

    @property
    def shown_order(self) -> str | None:
        """What a table for people is sorted by, unless the rules are in an order that was asked for."""
        return None if self.sort or self.top else "lift"


def with_report_defaults(limits: Mapping[str, Any], selection: Selection) -> tuple[dict[str, Any], str]:
    """A report needs no threshold. The text says which were chosen."""
    if limits.keys() & {"min_support", "min_count"} or selection.top:
        return dict(limits), ""
    if limits.keys() & REPORT_THRESHOLDS.keys():
        return {**limits, "top": REPORTED_RULES}, ""
    confidence, lift = REPORT_THRESHOLDS.values()
    return {**limits, **REPORT_THRESHOLDS, "top": REPORTED_RULES}, (
        f"No thresholds given: taking the {REPORTED_RULES:,} most frequent rules with confidence {confidence} and "
        f"lift {lift} or more."
    )


def selected_rules(
    source: Source,
    reading: Mapping[str, Any],
    limits: Mapping[str, Any],
    selection: Selection,
    on_read: Callable[[Source, Transactions | Itemsets], None],
) -> Rules:
    """`limits` are the other arguments of `mine_rules`. `on_read` hears of each file before the work on it starts."""
    data: Source | Transactions | Itemsets = source
    if "client" in limits:
        if selection.categories:
            raise InputError("`categories=` works in memory, not on a cluster.")
        limits = {**limits, **reading}
    elif selection.categories:
        on_read(source, baskets := to_transactions(source, **reading))
        data = baskets.roll_up(read_categories(selection.categories))
    else:
        on_read(source, data := baskets_or_itemsets(source, reading_of(source, reading)))
    has_support = bool(limits.keys() & {"min_support", "min_count"})
    ranks_later = has_support and (selection.sort or selection.prunes or selection.significant is not None)
    mined = rules = mine_rules(data, **{"top": None if ranks_later else selection.top, **limits})
    if selection.prunes:
        rules = rules.without_redundant(selection.min_improvement or 0)
    if selection.recount is not None:
        on_read(selection.recount, other := read_like(selection.recount, rules))
        rules = rules.recount(other)
    if selection.significant is not None:
        rules = rules.significant(selection.significant, test=selection.test, correction=selection.correction)
    if selection.sort or selection.top:
        rules = rules.top(selection.top or max(len(rules), 1), selection.sort or "support")
    return replace(rules, notes=mined.notes)
