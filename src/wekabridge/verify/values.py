"""Claimed counts and measures against a recount."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import excerpt, nearest_hint
from wekabridge.model.results import REPORTED
from wekabridge.model.rule_arrays import count_table, counts_by, rule_texts, unions
from wekabridge.model.rules import Rules
from wekabridge.runtime.kernels import Array
from wekabridge.verify.claims import COUNT_FIELDS, Claim
from wekabridge.verify.findings import MOST_FINDINGS_OF_A_KIND, Finding
from wekabridge.verify.ledger import Ledger
from wekabridge.weka.arithmetic import excess_rows, hundredths, weka_metric
from wekabridge.weka.options import METRICS
from wekabridge.weka.pasted import ROWS

OTHER_DATA = "the rules were mined from other data, or the data or the rules were edited since"
Counter = Callable[[Ragged], Array]
FEW_RULES, MOST_UNKNOWN_ITEMS = 3, 10


@dataclass(frozen=True)
class Recount:
    rules: Rules
    numbers: Array
    agrees: Array
    findings: list[Finding]
    ledger: Ledger
    names_unknown_items: bool

    @property
    def is_of_other_data(self) -> bool:
        return 2 * int(self.agrees.sum()) < len(self.agrees)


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


def list_faults(
    rules: Rules, numbers: Array | None, rows: Array, field: str, cause: str | Callable[[int], str]
) -> list[Finding]:
    """Findings about whole rules, such as missing or surplus, which have no value to compare."""
    return rule_findings(
        rules, numbers, rows, lambda row: (field, None, None, cause(row) if callable(cause) else cause)
    )


def are_most(wrong: int, total: int) -> bool:
    """Whether so many are wrong that one cause is behind them."""
    return wrong > FEW_RULES and 2 * wrong >= total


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
    ledger, findings = claim.ledger(), list(claim.findings)
    if claim.n is not None:
        ledger.compare(ROWS, claim.n == n)
        if claim.n != n:
            findings.append(Finding(None, ROWS, claim.n, n, OTHER_DATA))
    is_faulty = _item_faults(rules, numbers, is_unknown, findings)
    actual = {name: actual_values(name, rules, claim.tool) for name in claim.values}
    differs = {name: ~_matches(name, claim.values[name], actual[name], claim) & ~is_faulty for name in actual}
    for name, own in differs.items():
        ledger.compare(name, ~own, ~is_faulty)
        ledger.excuse(name, "its rule names an item that the data lacks, or one on both sides")
    counted = [name for name in differs if name in COUNT_FIELDS or "support" in name]
    is_miscounted = np.logical_or.reduce([np.zeros(len(rules), bool), *(differs[name] for name in counted)])
    miscounted = np.flatnonzero(is_miscounted)
    cause = OTHER_DATA
    if cause_of is not None and len(miscounted):
        cause = cause_of(claim.rules[miscounted]) or OTHER_DATA

    def add_findings(name: str, rows: Array, why: str) -> None:
        claimed, own = claim.values[name], actual[name]
        findings.extend(
            rule_findings(rules, numbers, rows, lambda row: (name, claimed[row].item(), own[row].item(), why))
        )

    is_told_once = are_most(len(miscounted), len(rules))
    for name in sorted(differs, key=lambda name: name not in counted):
        if len(miscounted) and not is_told_once:
            is_news = differs[name] & is_miscounted
            if name not in counted:
                is_news &= ~_follows_from_counts(name, claim, rules)
            add_findings(name, np.flatnonzero(is_news), cause)
        if name in counted or claim.n not in (None, n):
            why = cause
        else:
            why = f"the value was edited, or {claim.tool} defines {name} differently"
        add_findings(name, np.flatnonzero(differs[name] & ~is_miscounted), why)
    if is_told_once:
        name = next(name for name in counted if differs[name][miscounted[0]])
        why = f"{cause}. The counts of {len(miscounted):,} of the {len(rules):,} rules differ"
        add_findings(name, miscounted[:1], why)
    findings.sort(key=lambda finding: finding.rule or 0)
    agrees = ~np.logical_or.reduce([is_faulty, *differs.values()])
    return Recount(rules, numbers, agrees, findings, ledger, bool(is_faulty.any()))


def _follows_from_counts(name: str, claim: Claim, rules: Rules) -> Array:
    """Whether each value is what the claim's own counts give, so that it adds nothing to their being wrong."""
    counts: dict[str, Any] = {
        f"{field}s": np.nan_to_num(claim.values[field]) for field in COUNT_FIELDS if field in claim.values
    }
    with np.errstate(all="ignore"):
        return _matches(name, claim.values[name], actual_values(name, replace(rules, **counts), claim.tool), claim)


def _item_faults(rules: Rules, numbers: Array, is_unknown: Array, findings: list[Finding]) -> Array:
    """Which rules name an unknown item, or one item on both sides. Each unknown item is one finding."""
    both, names = unions(rules), rules.vocabulary.names
    is_malformed = (both.sizes < rules.measure("size")) | (rules.sides.sizes[rules.consequents] == 0)
    cause = "the consequent is empty, or an item stands on both sides"
    findings += list_faults(rules, numbers, np.flatnonzero(is_malformed), "items", cause)
    unknown = np.flatnonzero(is_unknown & (both.value_counts(len(names)) > 0)).tolist()
    if not unknown:
        return np.asarray(is_malformed)
    holders, known = both.transposed(len(names)), names[: int((~is_unknown).sum())]
    told, untold = unknown[:MOST_UNKNOWN_ITEMS], unknown[MOST_UNKNOWN_ITEMS:]
    for item in told:
        rows, why = holders[item], _why_unknown(str(names[item]), known)
        if len(rows) > 1:
            why += f". {len(rows):,} rules name it"
        if untold and item == told[-1]:
            why += f". The data lacks {len(untold):,} more of the items too"
        findings.append(
            Finding(int(numbers[rows[0]]), "items", names[item], None, why, rule_texts(rules[rows[:1]])[0].as_py())
        )
    return np.asarray(is_malformed | (both.row_sums(is_unknown) > 0))


def _why_unknown(name: str, known: Sequence[object]) -> str:
    for candidate in map(str, known):
        if "\\" in candidate and candidate.replace("\\", "") == name.replace("\\", ""):
            return (
                f"the file spells it {excerpt(candidate)}, and Weka drops the backslash of an escape that ARFF does "
                "not define; double the backslash"
            )
    return ("the data has no such item." + nearest_hint(name, known)).rstrip(".").replace("?", "")


def actual_values(name: str, rules: Rules, tool: str) -> Array:
    if name in COUNT_FIELDS:
        return count_table(rules)[:3][COUNT_FIELDS.index(name)]
    if name == "excess":
        return excess_rows(weka_metric("leverage", *count_table(rules)), rules.n)
    if name == "antecedent support":
        return rules.antecedent_counts / rules.n
    if name == "consequent support":
        return rules.consequent_counts / rules.n
    if name.startswith(REPORTED):  # in a saved run or check
        name = name.removeprefix(REPORTED)
        return actual_values(name, rules, "Weka" if name in METRICS else tool)
    return weka_metric(name, *count_table(rules)) if tool == "Weka" else rules.measure(name)


def _matches(name: str, claimed: Array, actual: Array, claim: Claim) -> Array:
    with np.errstate(invalid="ignore"):
        matches: Array = np.isnan(claimed) | (claimed == actual)
        if name.removeprefix(REPORTED) in (*COUNT_FIELDS, "excess") or matches.all():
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
    for unit in (np.ones(len(column)), scales):
        scaled = column[shown] / unit[shown]
        for digits in range(2, 13):
            if np.allclose(np.round(scaled, digits), scaled, rtol=1e-15, atol=0):
                errors = np.maximum(errors, 0.5 * 10.0**-digits * unit)
                break
    # A float32 keeps seven digits, however it is widened or printed.
    with np.errstate(over="ignore"):
        narrow = column[shown].astype(np.float32)
    is_narrow = np.array_equal(narrow, column[shown]) or np.array_equal(
        narrow[:200].astype(str).astype(float), column[shown][:200]
    )
    return np.maximum(errors, np.where(shown, np.abs(column), 0) * 2.0**-23 * is_narrow)
