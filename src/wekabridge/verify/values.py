"""Claimed counts and measures against a recount."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import excerpt, nearest_hint
from wekabridge.model.rule_arrays import count_table, counts_by, rule_texts, unions
from wekabridge.model.rules import Rules
from wekabridge.runtime.kernels import Array
from wekabridge.verify.claims import COUNT_FIELDS, Claim
from wekabridge.verify.findings import MOST_FINDINGS_OF_A_KIND, Finding
from wekabridge.weka.arithmetic import excess_rows, hundredths, weka_metric

OTHER_DATA = "the rules were mined from other data, or the data or the rules were edited since"
Counter = Callable[[Ragged], Array]


@dataclass(frozen=True)
class Recount:
    rules: Rules
    numbers: Array
    agrees: Array
    findings: list[Finding]


def rule_findings(
    rules: Rules, numbers: Array | None, rows: Array, make: Callable[[int], tuple[str, object, object, str]]
) -> list[Finding]:
    """A finding for each of these rules, up to a limit, and then one for all the rest."""
    shown = rows[:MOST_FINDINGS_OF_A_KIND]
    texts = rule_texts(rules[shown]).to_pylist() if len(shown) else []
    findings = [
        Finding(None if numbers is None else int(numbers[row]), *make(row), text)
        for row, text in zip(shown.tolist(), texts, strict=True)
    ]
    if len(rows) > len(shown):
        findings.append(
            replace(findings[-1], rule=None, rule_text=f"{len(rows) - len(shown):,} more rules, such as the last")
        )
    return findings


def recount(
    claim: Claim, known: int, n: int, count: Counter, cause_of: Callable[[Rules], str] | None = None
) -> Recount:
    """Items with an id of `known` or more are not in the data. `cause_of` explains wrong counts of some rules."""
    vocabulary = claim.rules.vocabulary
    is_unknown = np.arange(len(vocabulary)) >= known

    def count_known(sets: Ragged) -> Array:
        counts, possible = np.zeros(len(sets), np.int64), np.flatnonzero(sets.row_sums(is_unknown) == 0)
        counts[possible] = count(sets.take(possible))
        return counts

    counts = counts_by(claim.rules, count_known if is_unknown.any() else count)
    rules = replace(claim.rules, n=n, annotations={}, source=None, notes=(), **counts)
    numbers = np.arange(1, len(rules) + 1) if claim.numbers is None else claim.numbers
    findings = list(claim.findings)
    if claim.n not in (None, n):
        findings.append(Finding(None, "number of rows", claim.n, n, OTHER_DATA))
    wrong = _item_faults(rules, numbers, is_unknown, findings)
    for name in sorted(claim.values, key=lambda name: name not in COUNT_FIELDS):
        claimed, actual = claim.values[name], _actual(name, rules, claim.tool)
        # Once a rule's items or counts are wrong, its metrics have nothing to add.
        rows = np.flatnonzero(
            ~_matches(name, claimed, actual, claim) & ~(wrong == 2 if name in COUNT_FIELDS else wrong > 0)
        )
        if not len(rows):
            continue
        if name in COUNT_FIELDS or "support" in name:
            wrong[rows] = 1
            cause = (cause_of and cause_of(claim.rules[rows])) or OTHER_DATA
        else:
            cause = f"the value was edited, or {claim.tool} defines {name} differently"
            cause = OTHER_DATA if claim.n not in (None, n) else cause
        findings += _value_findings(rules, numbers, rows, name, claimed, actual, cause)
        wrong[rows] = np.where(wrong[rows], wrong[rows], -1)
    findings.sort(key=lambda finding: finding.rule or 0)
    return Recount(rules, numbers, wrong == 0, findings)


def _value_findings(
    rules: Rules, numbers: Array, rows: Array, name: str, claimed: Array, actual: Array, cause: str
) -> list[Finding]:
    return rule_findings(rules, numbers, rows, lambda row: (name, claimed[row].item(), actual[row].item(), cause))


def _item_faults(rules: Rules, numbers: Array, is_unknown: Array, findings: list[Finding]) -> Array:
    """2 for each rule that names an unknown item, or one item on both sides; else 0."""
    both, names = unions(rules), rules.vocabulary.names
    faulty = (both.row_sums(is_unknown) > 0) | (both.sizes < rules.measure("size"))
    faulty |= rules.sides.sizes[rules.consequents] == 0
    hints: dict[int, str] = {}

    def describe(row: int) -> tuple[str, object, object, str]:
        item = next((item for item in both[row].tolist() if is_unknown[item]), None)
        if item is None:
            return "items", None, None, "the consequent is empty, or an item stands on both sides"
        if item not in hints:
            hints[item] = _why_unknown(str(names[item]), names[: int((~is_unknown).sum())] if len(hints) < 20 else ())
        return "items", names[item], None, hints[item]

    findings += rule_findings(rules, numbers, np.flatnonzero(faulty), describe)
    return 2 * faulty.astype(np.int8)


def _why_unknown(name: str, known: Sequence[object]) -> str:
    for candidate in map(str, known):
        if "\\" in candidate and candidate.replace("\\", "") == name.replace("\\", ""):
            return (
                f"the file spells it {excerpt(candidate)}, and Weka drops the backslash of an escape that ARFF does "
                "not define; double the backslash"
            )
    return ("the data has no such item." + nearest_hint(name, known)).rstrip(".").replace("?", "")


def _actual(name: str, rules: Rules, tool: str) -> Array:
    if name in COUNT_FIELDS:
        return count_table(rules)[:3][COUNT_FIELDS.index(name)]
    if name == "excess":
        return excess_rows(weka_metric("leverage", *count_table(rules)), rules.n)
    if name in ("antecedent support", "consequent support"):
        return (rules.antecedent_counts if name[0] == "a" else rules.consequent_counts) / rules.n
    return weka_metric(name, *count_table(rules)) if tool == "Weka" else rules.measure(name)


def _matches(name: str, claimed: Array, actual: Array, claim: Claim) -> Array:
    with np.errstate(invalid="ignore"):
        matches: Array = np.isnan(claimed) | (claimed == actual)
        if name in (*COUNT_FIELDS, "excess") or matches.all():
            return matches
        if claim.printed:
            # Older versions of Weka round a decimal tie up even where the binary value lies below it.
            finite, cents = np.nan_to_num(actual, posinf=0), np.round(claimed * 100, 6)
            options = np.copysign(hundredths(finite), finite), np.floor(finite * 100 + 0.5)
            return np.asarray(matches | (np.isfinite(actual) & ((cents == options[0]) | (cents == options[1]))))
        slack = 1e-12 if claim.tool == "Weka" else 1e-9
        rounding = 0.0 if claim.tool == "Weka" else _rounding_error(claimed)
        close: Array = np.abs(claimed - actual) <= slack * (np.abs(actual) + 1e-3) + rounding
        return matches | (close & np.isfinite(actual))


def _rounding_error(column: Array) -> Array | float:
    """Half a unit of the last digit that a column shows, in decimals or in significant digits."""
    shown = np.isfinite(column) & (column != 0)
    scales = np.ones(len(column))
    scales[shown] = 10.0 ** np.floor(np.log10(np.abs(column[shown])))
    errors = np.zeros(len(column))
    for unit, first in ((np.ones(len(column)), 2), (scales, 3)):
        scaled = column[shown] / unit[shown]
        for digits in range(first, 9):
            if np.allclose(np.round(scaled, digits), scaled, rtol=1e-14, atol=0):
                errors = np.maximum(errors, 0.5 * 10.0**-digits * unit)
                break
    return errors
