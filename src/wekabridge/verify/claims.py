"""What a tool says about some rules, in one form whatever it was read from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import excerpt
from wekabridge.model.results import REPORTED
from wekabridge.model.rule_arrays import compacted, count_table
from wekabridge.model.rules import Rules, rules_from_sides
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.runtime.kernels import Array
from wekabridge.verify.findings import Finding
from wekabridge.verify.spellings import Items, Spellings
from wekabridge.weka.apriori import Apriori
from wekabridge.weka.options import METRICS
from wekabridge.weka.pasted import Paste, PastedRule, Split

COUNT_FIELDS = ("antecedent_count", "consequent_count", "count")


@dataclass(frozen=True)
class Claim:
    rules: Rules  # only the items matter
    values: Mapping[str, Array]  # by field; NaN where the tool is silent
    tool: str = "Weka"
    printed: bool = False  # rounded to Weka's two decimals
    numbers: Array | None = None  # what the tool calls each rule, if not 1, 2, 3
    n: int | None = None
    findings: list[Finding] = field(default_factory=list)

    def in_terms_of(self, vocabulary: Vocabulary) -> Claim:
        """Items that the vocabulary lacks get ids after its own."""
        own = self.rules.vocabulary
        ids = own.ids_in(vocabulary)
        unknown = np.flatnonzero((ids < 0) & (compacted(self.rules).sides.value_counts(len(own)) > 0))
        ids[unknown] = len(vocabulary) + np.arange(len(unknown))
        names = tuple(own.names[item] for item in unknown)
        origins = vocabulary.origins and vocabulary.origins + tuple((str(name), "") for name in names)
        extended = Vocabulary(vocabulary.names + names, origins, vocabulary.attributes) if names else vocabulary
        return replace(self, rules=replace(self.rules, sides=self.rules.sides.as_sets(ids), vocabulary=extended))


def claim_of_rules(rules: Rules, tool: str, *, consequent_counts_known: bool = True) -> Claim:
    values = dict(zip(COUNT_FIELDS, count_table(rules)[:3], strict=True))
    if not consequent_counts_known:
        del values["consequent_count"]
    if not rules.n:  # the other counts were not given
        values = {"count": rules.counts}
    values |= {name.removeprefix(REPORTED): own for name, own in rules.annotations.items() if name.startswith(REPORTED)}
    return Claim(rules, values, tool, n=(rules.n or None) if len(rules) else None)


def claim_of_paste(paste: Paste, vocabulary: Vocabulary, *, exact_header: bool) -> Claim:
    spellings = Spellings.of_weka(vocabulary, exact_header=exact_header)
    findings = [
        Finding(
            None,
            "text",
            excerpt(text, 100),
            None,
            f"line {line} looks like a rule but cannot be read; paste it whole",
        )
        for line, text in paste.unreadable
    ]
    numbers = np.array(
        [at + 1 if rule.number is None else rule.number for at, rule in enumerate(paste.rules)], np.int64
    )
    chosen: list[tuple[Split, Items, Items]] = []
    for number, rule in zip(numbers.tolist(), paste.rules, strict=True):
        readings = _readings(rule, spellings, in_column_order=paste.algorithm == Apriori.NAME)
        if len(readings) > 1:
            cause = "the names in the data allow more than one reading of this rule; check a run instead of its text"
            findings.append(Finding(number, "items", f"{len(readings)} readings", None, cause))
        split = rule.splits[0]
        guess = partial(spellings.guess, separator=rule.separator)
        chosen.append(readings[0] if readings else (split, guess(split.antecedent), guess(split.consequent)))
    sides = Ragged.from_lists([each[1] for each in chosen]), Ragged.from_lists([each[2] for each in chosen])
    values = {
        "antecedent_count": np.array([each[0].antecedent_count for each in chosen], np.int64),
        "count": np.array([each[0].count for each in chosen], np.int64),
    }
    for name in (*METRICS, "excess"):
        if any(name in rule.metrics for rule in paste.rules):
            values[name] = np.array([rule.metrics.get(name, np.nan) for rule in paste.rules])
    rules = rules_from_sides(*sides, n=1, vocabulary=spellings.extended_vocabulary())
    rows = paste.header.get("rows") if paste.filter is None else None
    return Claim(rules, values, "Weka", True, numbers, None if rows is None else int(rows), findings)


def _readings(rule: PastedRule, spellings: Spellings, *, in_column_order: bool) -> list[tuple[Split, Items, Items]]:
    readings = [
        (split, antecedent, consequent)
        for split in rule.splits
        for antecedent in spellings.readings(split.antecedent, rule.separator)
        for consequent in spellings.readings(split.consequent, rule.separator)
    ]
    if len(readings) < 2:
        return readings
    origins = spellings.vocabulary.origins or ()
    possible = [
        (split, left, right)
        for split, left, right in readings
        if len({origins[item][0] for item in left + right}) == len(left + right)
        and (not in_column_order or (sorted(left), sorted(right)) == (list(left), list(right)))
    ]
    return possible or readings
