"""Checking a table of rules against the data, read as the tool that made them read it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from wekabridge.api.coercion import source_of, to_dataset
from wekabridge.api.rule_mining import mine_rules
from wekabridge.api.weka_tables import recorded_check, reopened
from wekabridge.errors import InputError
from wekabridge.formats.sources import is_source
from wekabridge.mining.requests import Source
from wekabridge.model.inputs import Cluster, Data
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.matching import OtherReadingError
from wekabridge.model.rules import Rules
from wekabridge.model.vocabulary import Item
from wekabridge.reading.memory import is_tabular
from wekabridge.reading.options import ReadOptions
from wekabridge.verify.claims import Claim, claim_of_rules
from wekabridge.verify.findings import CheckReport
from wekabridge.verify.table_check import check_rules, claim_of_frame

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class TableChecker:
    data: object
    reading: Mapping[str, object]
    thresholds: Mapping[str, object]
    client: Cluster | None
    partitions: int | None

    def check(self, rules: Rules | pd.DataFrame, like: Itemsets | Rules | None) -> CheckReport:
        """`like` has the items of a table that this package saved."""
        # Other tools take no for an item too, which a one-hot reading drops.
        may_be_labels = like is None and "layout" not in self.reading
        try:
            report = self._check_table_as(rules, {"like": like, **self.reading})
        except OtherReadingError:
            if not may_be_labels:
                raise
            return self._check_table_as(rules, {"layout": "table", **self.reading})
        if may_be_labels and not report.ok and report.rules.provenance.reading.get("layout") == "onehot":
            with suppress(InputError):
                as_labels = self._check_table_as(rules, {"layout": "table", **self.reading})
                return max(report, as_labels, key=_agreeing_rules)
        return report

    def _check_table_as(self, rules: Rules | pd.DataFrame, reading: Mapping[str, object]) -> CheckReport:

        with source_of(reopened(self.data), self.client, self.partitions, reading) as source:

            def checked(claim: Claim) -> CheckReport:
                defaults = {"max_consequent_size": 1, "max_size": 10} if claim.tool == "arules" else {}
                thresholds: dict[str, Any] = {**defaults, **self.thresholds} if self.thresholds else {}
                expect = partial(mine_rules, cast(Data, source), **thresholds) if thresholds else None
                return check_rules(
                    claim, source, expect, ", ".join(f"{name} {own}" for name, own in thresholds.items())
                )

            if isinstance(rules, Rules):
                return recorded_check(checked(_claim_of_own_rules(rules)), source.provenance)
            report = checked(claim_of_frame(rules, source.vocabulary))
            if report.tool == "mlxtend" and 2 * report.agrees.sum() <= len(report.agrees):  # use_colnames=False
                by_position = checked(claim_of_frame(rules, source.vocabulary, self._one_hot_columns(source)))
                report = max(report, by_position, key=_agreeing_rules)
            return recorded_check(report, source.provenance)

    def _one_hot_columns(self, source: Source) -> Sequence[Item]:
        """Those of the frame that mlxtend was given. Its encoder sorts the items of baskets."""
        read = source.provenance.reading
        if read.get("layout") != "onehot" or self.client or not (is_source(self.data) or is_tabular(self.data)):
            names = source.vocabulary.names
            return sorted(names, key=str) if all(isinstance(name, str) for name in names) else names
        aside = {name: read[name] for name in ("id", "ignore", "header") if name in read}
        options = cast(ReadOptions, {**aside, **self.reading, "layout": "table"})
        return [each.name for each in to_dataset(reopened(self.data), **options).attributes]


def _agreeing_rules(report: CheckReport) -> int:
    return int(report.agrees.sum())


def _claim_of_own_rules(rules: Rules) -> Claim:
    if not len(rules):
        raise InputError("the table holds no rule, so nothing could be verified.")
    if not rules.n:
        return claim_of_rules(rules, "SPMF")
    return claim_of_rules(rules, "Weka" if "reported_confidence" in rules.annotations else "wekabridge")
