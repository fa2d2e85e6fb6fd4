"""Checking Weka: every value recounted, and the list compared with a native replay of the run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wekabridge.errors import InputError, LimitError
from wekabridge.mining.itemsets import InMemory
from wekabridge.mining.requests import Source
from wekabridge.model.dataset import Dataset
from wekabridge.model.results import counted_on
from wekabridge.model.rule_arrays import count_table, unions
from wekabridge.model.rules import Rules
from wekabridge.model.transactions import Transactions, count_in, in_terms_of
from wekabridge.verify import surprises
from wekabridge.verify.claims import Claim, claim_of_paste, claim_of_rules
from wekabridge.verify.findings import CheckReport, Finding
from wekabridge.verify.lists import difference, duplicate_findings, out_of_order
from wekabridge.verify.values import OTHER_DATA, Recount, recount, rule_findings
from wekabridge.weka.algorithms import class_name, miner_for
from wekabridge.weka.apriori import Apriori
from wekabridge.weka.arithmetic import weka_metric
from wekabridge.weka.options import Options
from wekabridge.weka.pasted import Paste
from wekabridge.weka.replay import Replay
from wekabridge.weka.runs import WekaRun
from wekabridge.weka.views import label_vocabulary, meant_rows

_IMPUTING_FILTER = "ReplaceMissingValues"


@dataclass(frozen=True)
class Expectation:
    """What a run should give. Nothing here needs Weka's answer, so it can be worked out while Weka runs."""

    data: Dataset
    options: Options | None
    exact_header: bool = True  # Weka saw the columns and labels in this order, so even ties have a known order

    elsewhere: Source | None = None  # the rows, when they are on a cluster and `data` is just their header

    @cached_property
    def replay(self) -> Replay | str:
        """The replay, or why there is none."""
        if self.options is None:
            return "the options are not known. Paste the Scheme: line too, or pass `options=`"
        try:
            miner = miner_for(self.data, self.options)
            if self.elsewhere is None:
                miner.require_minable()
                return miner.run()
            dropped = np.flatnonzero(~miner.minable_labels())
            return miner_for(self.data, self.options, self.elsewhere.narrowed(dropped[:0], dropped)).run()
        except LimitError as error:
            return str(error).rstrip(".")

    @cached_property
    def notes(self) -> list[str]:
        if isinstance(self.replay, str):
            return [f"Completeness was not checked: {self.replay}."]
        return list(surprises.notes_on_run(self.replay))


def check_run(run: WekaRun, expectation: Expectation) -> CheckReport:
    claim = claim_of_rules(run.rules, "Weka", consequent_counts_known=not run.parsed_options.class_rules)
    shown = 0 if run.text.endswith(Apriori.FOUND_NOTHING) else len(run.rules)
    report = _check(claim, expectation, run.parsed_options, shown, run.notes)
    replay = expectation.replay
    if report.ok and isinstance(replay, Replay) and expectation.exact_header and not run.text.endswith(replay.text):
        pairs = zip(run.text.splitlines()[::-1], replay.text.splitlines()[::-1], strict=False)
        found, expected = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
        if found.isascii() or not expected.isascii():  # some locales print other digits and signs
            return replace(report, findings=[Finding(None, "printed line", found, expected, OTHER_DATA)])
    return report


def check_paste(paste: Paste, expectation: Expectation) -> CheckReport:
    vocabulary = label_vocabulary(expectation.data.attributes)
    claim = claim_of_paste(paste, vocabulary, exact_header=expectation.exact_header)
    miner = expectation.options or Options(paste.algorithm or Apriori.NAME)
    report = _check(claim, expectation, miner, len(paste.rules), ())
    findings = list(report.findings) or list(_text_findings(paste, report, expectation))
    if not paste.rules and not findings:
        agreed = " With these options Weka does find none." * bool(report.complete)
        raise InputError(f"the text holds no rule, so nothing could be verified.{agreed}")
    return replace(report, findings=findings)


def _check(claim: Claim, expectation: Expectation, miner: Options, shown: int, notes: Sequence[str]) -> CheckReport:
    data, options, replay = expectation.data, expectation.options, expectation.replay
    vocabulary = label_vocabulary(data.attributes)
    claim, trap = claim.in_terms_of(vocabulary), miner_for(data, miner).sparse_trap()
    used = claim.rules.sides.value_counts(len(claim.rules.vocabulary))[: len(vocabulary)] > 0
    # Only the labels that rules name: all first labels of a wide sparse table would fill the memory.
    truth = expectation.elsewhere or InMemory(Transactions(meant_rows(data, used), vocabulary))

    def cause_of(wrong: Rules) -> str:
        seen = in_terms_of(Transactions(miner_for(data, miner).seen_rows(), vocabulary), wrong.vocabulary)
        stated = claim.values["count"][difference(wrong, claim.rules).places]
        return trap if trap and np.array_equal(count_in(seen, unions(wrong)), stated) else ""

    checked = recount(claim, len(vocabulary), truth.n, truth.count, cause_of if trap else None)
    findings = [*checked.findings, *duplicate_findings(checked)]
    complete = missing = None
    if isinstance(replay, Replay):
        told = [Finding(None, *each) for each in replay.miner.contradictions(replay, shown)]
        hidden = claim.printed and not shown and bool(told)  # Weka itself left its rules out of the text
        gaps, missing = ([], None) if hidden else _list_findings(checked, replay, expectation.exact_header)
        if trap and not findings and not gaps:
            gaps, missing = _lost_to_trap(checked, replay, trap)
        findings, complete = findings + gaps + told, not gaps and not hidden
    remarks = [*notes, *surprises.notes_on_values(checked.rules, options, miner.algorithm == Apriori.NAME)]
    remarks += expectation.notes if complete is not False else []
    settings = f"{class_name(miner).rpartition('.')[2]}, {str(miner) or 'default options'}" if options else ""
    return CheckReport(
        checked.rules, claim.values, checked.numbers, checked.agrees, findings, remarks,
        "Weka", settings, complete, missing,
    )  # fmt: skip


def _list_findings(checked: Recount, replay: Replay, exact: bool) -> tuple[list[Finding], Rules]:
    expected, options = replay.rules, replay.miner.options
    found = difference(checked.rules, expected)
    missing, surplus, listed = found.missing, found.surplus, np.flatnonzero(found.places >= 0)
    ranks = found.places[listed]
    if not exact and len(expected):
        # Column order breaks Weka's ties, so rules that tie may trade places, at the cut too.
        values, own = (
            weka_metric(options.metric, *count_table(expected)),
            weka_metric(options.metric, *count_table(checked.rules)),
        )
        ranks = -own[listed]
        tied = surplus[(own[surplus] == values[-1]) & (difference(checked.rules[surplus], replay.passing).places >= 0)]
        cut = missing[values[missing] == values[-1]][: len(tied)]
        missing, surplus = np.setdiff1d(missing, cut), np.setdiff1d(surplus, tied[: len(cut)])
    beyond = f"with these options Weka does not list it (its last cycle needs a count of {replay.cycles[-1].count})"
    findings = rule_findings(
        expected,
        None,
        missing,
        lambda row: ("missing", None, None, f"with these options it is rule {row + 1}"),
    )
    findings += rule_findings(checked.rules, checked.numbers, surplus, lambda row: ("surplus", None, None, beyond))
    findings += rule_findings(
        checked.rules, checked.numbers, listed[out_of_order(ranks)],
        lambda row: ("order", None, None, f"with these options it is rule {found.places[row] + 1}"),
    )  # fmt: skip
    return findings, expected[missing]


def _lost_to_trap(checked: Recount, replay: Replay, trap: str) -> tuple[list[Finding], Rules]:
    """Weka's list follows from what it saw; this is what it would have listed, had it seen the data right."""
    data, options = replay.miner.data, replay.miner.options
    meant = (
        miner_for(
            data,
            options,
            InMemory(Transactions(meant_rows(data, replay.miner.minable_labels()), label_vocabulary(data.attributes))),
        )
        .run()
        .rules
    )
    lost = difference(checked.rules, meant).missing
    return rule_findings(meant, None, lost, lambda row: ("missing", None, None, trap)), meant[lost]


def _text_findings(paste: Paste, report: CheckReport, expectation: Expectation) -> Iterator[Finding]:
    """What the text's own numbering, order and header give away."""
    numbers, rules, replay = report.numbers, report.rules, expectation.replay
    if paste.models > 1 or len(paste.ranked_by) > 1 or any(rule.number is None for rule in paste.rules):
        return
    for row in np.flatnonzero(np.diff(numbers) != 1)[:1]:
        yield Finding(
            int(numbers[row + 1]),
            "order",
            None,
            None,
            f"it follows rule {numbers[row]}; a line was lost or moved",
        )
    metric = next(iter(paste.ranked_by), "confidence")
    values = weka_metric(metric, *count_table(rules))
    unranked = f"Weka lists rules by falling {metric}"
    yield from rule_findings(rules, numbers, out_of_order(-values), lambda row: ("order", None, None, unranked))
    low = np.flatnonzero(values < paste.header.get("minimum metric", -np.inf) - 0.00501)
    yield from rule_findings(
        rules,
        numbers,
        low,
        lambda row: ("surplus", None, None, f"its {metric} is below the header's minimum"),
    )
    expected: dict[str, float] = {"rules shown": len(rules)} if len(rules) else {}
    if isinstance(replay, Replay):
        expected |= replay.figures
    for name in expected.keys() & paste.header.keys():
        if paste.header[name] != expected[name] and paste.header[name]:
            yield Finding(
                None,
                name,
                paste.header[name],
                float(expected[name]),
                "the text was edited, or the options or the data differ",
            )


def with_filter_remarks(report: CheckReport, original: Dataset, filter_spec: str) -> CheckReport:
    """The rules hold in the filtered table. If the filter invented values, say what that changed."""
    notes = [f"The rules were checked against the table that Weka's filter made ({filter_spec}).", *report.notes]
    vocabulary = label_vocabulary(original.attributes)
    if _IMPUTING_FILTER not in filter_spec or (report.rules.vocabulary.ids_in(vocabulary) < 0).any():
        return replace(report, notes=notes)
    unfiltered = Transactions(meant_rows(original, np.ones(len(vocabulary), bool)), vocabulary)
    real, rules = counted_on(report.rules, unfiltered), report.rules
    changed = np.flatnonzero(real.counts != rules.counts)
    cause = (
        f"the filter {_IMPUTING_FILTER} filled in missing cells, and Weka counted those as if they had been observed"
    )
    if "MultiFilter" not in filter_spec or filter_spec.count("-F") > 1:  # the user chose it
        return replace(report, notes=notes + [f"In {len(changed)} of the rules, {cause}."] * bool(len(changed)))
    cause += "; it is what a FilteredAssociator uses unless given -F"
    findings = rule_findings(
        rules,
        report.numbers,
        changed,
        lambda row: ("count", int(rules.counts[row]), int(real.counts[row]), cause),
    )
    return replace(report, notes=notes, findings=report.findings + findings)
