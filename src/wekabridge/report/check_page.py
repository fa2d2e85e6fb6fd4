"""The reports of a check, and of a class's grades."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.display.words import plural
from wekabridge.model.results import REPORTED
from wekabridge.model.rule_arrays import rule_texts
from wekabridge.model.rules import Rules, rules_from_sides
from wekabridge.model.settings import Settings
from wekabridge.model.transactions import Transactions
from wekabridge.report import markup
from wekabridge.report.basis import basis
from wekabridge.report.content import COUNTS, MOST_RULES, Content
from wekabridge.report.page import Page
from wekabridge.runtime.kernels import Array
from wekabridge.verify.findings import CheckReport, unchecked_lines
from wekabridge.verify.values import actual_values

if TYPE_CHECKING:
    import pandas as pd

_AGREES, _UNCHECKED = "✓ numbers agree", "? not compared"
_DIFFERS, _MISSING, _UNREADABLE = "✗ differs", "✗ missing", "✗ unreadable"
_BY_FIELD = {"items": "✗ unknown item", "surplus": "✗ surplus", "duplicate": "✗ duplicate", "order": "✗ out of order"}
_VERDICTS = [_AGREES, _UNCHECKED, _DIFFERS, _MISSING, _UNREADABLE, *_BY_FIELD.values()]
_ALWAYS_SHOWN = ("count", "confidence", "lift", "conviction", "mutual_information")
_OWN_COLUMNS = {
    "antecedent_count": ("Left side", "How many baskets hold the left side.", "whole"),
    "consequent_count": ("Right side", "How many baskets hold the right side.", "whole"),
    "antecedent support": ("Left support", "The share of all baskets that hold the left side.", "real"),
    "consequent support": ("Right support", "The share of all baskets that hold the right side.", "real"),
    "excess": ("Excess", "Weka's bracket: how many more baskets hold both sides than chance gives.", "whole"),
}  # fmt: skip
_ORDER = [
    "antecedent_count", "consequent_count", "count", "antecedent support", "consequent support", "support",
    "confidence", "lift", "leverage", "excess", "weka_conviction", "conviction",
]  # fmt: skip


@dataclass(frozen=True)
class _Rows:
    """Of one run: its own rules, those that it lacks, or its lines that could not be read."""

    run: str
    rules: Rules
    verdicts: Array
    numbers: Array
    given: dict[str, Array]
    differing: dict[str, Array]
    remarks: dict[int, list[str]]

    def take(self, rows: Array) -> _Rows:
        places = dict(zip(rows.tolist(), range(len(rows)), strict=True)) if self.remarks else {}
        given, differing = ({key: own[rows] for key, own in each.items()} for each in (self.given, self.differing))
        remarks = {places[row]: own for row, own in self.remarks.items() if row in places}
        return _Rows(
            self.run, self.rules._take(rows), self.verdicts[rows], self.numbers[rows], given, differing, remarks
        )


def check_page(report: CheckReport, baskets: Transactions | None, title: str | None) -> Page:
    names = [f"Run {number}" for number in range(1, len(report.runs) + 1)]
    parts = [rows for name, run in zip(names, report.runs, strict=True) for rows in _rows_of(name, run)]
    parts, lacking = _within_the_limit(parts)
    content = _content(parts, report)
    row_of = {(run, text): row for run, row, texts in _remarks(parts) for text in texts}
    findings = []
    for name, run in zip(names, report.runs, strict=True):
        for text in map(str, run.findings):
            words = markup.text(f"{name}: {text}" if report.parts else text)
            row = row_of.get((name, text))
            findings.append(words if row is None else markup.opener(words, "row", row))
    settings, verdict = report.settings, markup.paragraph(report.verdict(), "verdict-line")
    sections = [
        markup.section("", verdict, markup.listed(findings), _runs(names, report.parts), kind=report.outcome),
        markup.section("Not checked", markup.listed(list(map(markup.text, unchecked_lines(report.unchecked))))),
        markup.section("Notes", markup.listed(list(map(markup.text, report.notes)))),
        basis(settings | {"thresholds": {}}, baskets, _what_was_checked(report)),
    ]
    rounding = " Weka rounds to two decimals, so its 1 may be a recount of 0.9953." if report.tool == "Weka" else ""
    given = sum(len(run.rules) for run in report.runs)
    rows = ""
    for kind, words in ((_MISSING, "that should be there"), (_UNREADABLE, "that could not be read")):
        if count := np.count_nonzero(content.arrays["verdict"] == _VERDICTS.index(kind)):
            rows += f", and {count:,} {words}"
    extent = (
        f"There is a row for each of the {plural(given, 'rule')} given{rows}. In a cell the recount is on top, and "
        f"below it in italics what was given, with ≠ where they differ.{rounding} {lacking}"
    )
    lead = f"The numbers of {report.tool}, each counted again from the data"
    return Page(title or f"Check of {settings['data'] or 'association rules'}", lead, sections, content, extent.strip())


def _remarks(parts: list[_Rows]) -> Iterator[tuple[str, int, list[str]]]:
    """Each with its run, and its row on the page."""
    first = 0
    for part in parts:
        for row, texts in part.remarks.items():
            yield part.run, first + row, texts
        first += len(part.rules)


def _what_was_checked(report: CheckReport) -> list[tuple[str, str]]:
    claims = dict.fromkeys(str(run.settings["thresholds"].get("claim", "")) for run in report.runs)
    scopes = dict.fromkeys(run.scope for run in report.runs if run.scope)
    return [
        ("Checked", ", ".join(filter(None, claims)) or f"rules of {report.tool}"),
        *(("Under", each) for each in scopes),
    ]


def _runs(names: list[str], runs: Sequence[CheckReport]) -> str:
    if not runs:
        return ""
    columns = {
        "Run": [f"{name}, {run.place}" for name, run in zip(names, runs, strict=True)],
        "Verdict": [run.verdict() for run in runs],
    }
    return markup.table(columns, list(columns), [not run.ok for run in runs]).replace('"words verdict"', '"words"')


def _rows_of(name: str, run: CheckReport) -> list[_Rows]:
    def key_of(field: str) -> str:
        is_wekas = field.removeprefix(REPORTED) == "conviction" and (run.tool == "Weka" or field.startswith(REPORTED))
        return "weka_conviction" if is_wekas else field.removeprefix(REPORTED)

    verdicts = np.where(run.agrees, _VERDICTS.index(_AGREES), _VERDICTS.index(_DIFFERS))
    if not run.has_compared_rules:
        verdicts[:] = _VERDICTS.index(_UNCHECKED)
    remarks: dict[int, list[str]] = {}
    for finding, row in run._rows_of_findings():
        remarks.setdefault(row, []).append(str(finding))
        if finding.field in _BY_FIELD and (finding.field == "items" or run.agrees[row]):
            verdicts[row] = _VERDICTS.index(_BY_FIELD[finding.field])
    given, differing = ({key_of(field): own for field, own in each.items()} for each in (run.claimed, run.differing))
    parts = [_Rows(name, run.rules, verdicts, run.numbers.astype(float), given, differing, remarks)]
    if run.missing is not None and len(run.missing):
        told = {finding.rule_text: str(finding) for finding in run.findings if finding.field == "missing"}
        texts = rule_texts(run.missing._take(np.arange(min(len(told), len(run.missing))))).to_pylist()
        parts.append(
            _bare(name, run.missing, _MISSING, {row: [told[own]] for row, own in enumerate(texts) if own in told})
        )
    if lines := [str(finding) for finding in run.findings if finding.field == "text"]:
        nothing = Ragged.from_lists([[]] * len(lines))
        blank = rules_from_sides(nothing, nothing, n=0, vocabulary=run.rules.vocabulary)
        parts.append(_bare(name, blank, _UNREADABLE, {row: [line] for row, line in enumerate(lines)}))
    return parts


def _bare(run: str, rules: Rules, verdict: str, remarks: dict[int, list[str]]) -> _Rows:
    return _Rows(
        run, rules, np.full(len(rules), _VERDICTS.index(verdict)), np.full(len(rules), np.nan), {}, {}, remarks
    )


def _within_the_limit(parts: list[_Rows]) -> tuple[list[_Rows], str]:
    """Disagreements go last of all."""
    is_sound = np.concatenate([part.verdicts < _VERDICTS.index(_DIFFERS) for part in parts])
    if len(is_sound) <= MOST_RULES:
        return parts, ""
    is_kept = np.zeros(len(is_sound), bool)
    is_kept[np.argsort(is_sound, kind="stable")[:MOST_RULES]] = True
    pieces = np.split(is_kept, np.cumsum([len(part.rules) for part in parts])[:-1])
    sound, faulty = (int(np.count_nonzero(~is_kept & own)) for own in (is_sound, ~is_sound))
    lacking = f"This page lacks the last {sound:,} rows that agree"
    if faulty:
        lacking += f", and the last {faulty:,} that do not"
    return [part.take(np.flatnonzero(own)) for part, own in zip(parts, pieces, strict=True)], f"{lacking}."


def _content(parts: list[_Rows], report: CheckReport) -> Content:
    content = replace(
        Content.of_rules([part.rules for part in parts]), plots=(), sort="", noun="row", beside_name=report.tool
    )
    content.arrays["verdict"], content.labels["verdict"] = np.concatenate([part.verdicts for part in parts]), _VERDICTS
    content.first_fault, content.leading = _VERDICTS.index(_DIFFERS), [{"key": "verdict", "title": "Verdict"}]
    is_counted = content.arrays["verdict"] != _VERDICTS.index(_BY_FIELD["items"])
    content.arrays |= {name: content.arrays[name] * is_counted for name in COUNTS}  # the page leaves these blank
    if report.parts:
        content.add_labels("run", [part.run for part in parts for _ in range(len(part.rules))], "Run")
        content.facet = "run"
    content.arrays["number"] = np.concatenate([part.numbers for part in parts])
    content.leading.append({"key": "number", "title": "No."})
    keys = {key for part in parts for key in part.given}
    shown = {*keys, *_ALWAYS_SHOWN}
    for key in [*(key for key in _ORDER if key in shown), *sorted(shown.difference(_ORDER))]:
        name = key.replace(" ", "_")
        if key in _OWN_COLUMNS:
            recounted = np.concatenate([_recounted(key, part.rules) for part in parts])
            content.add(name, np.where(is_counted, recounted, np.nan), *_OWN_COLUMNS[key])
        column = {"key": name}
        if key in keys:
            given = [part.given.get(key, np.full(len(part.rules), np.nan)) for part in parts]
            differing = [part.differing.get(key, np.zeros(len(part.rules), bool)) for part in parts]
            column["beside"], column["differs"] = f"given_{name}", f"differs_{name}"
            content.arrays[column["beside"]] = np.concatenate(given, dtype=float)
            content.arrays[column["differs"]] = np.concatenate(differing)
            content.described[column["beside"]] = {"format": "asGiven"}
        content.columns.append(column)
    content.remarks = {row: texts for _, row, texts in _remarks(parts)}
    return content


def _recounted(field: str, rules: Rules) -> Array:
    return actual_values(field, rules, "Weka").astype(float) if rules.n else np.full(len(rules), np.nan)


def grades_page(grades: pd.DataFrame, title: str | None) -> Page:
    marks = {"agreed": "✓ agreed", "disagreed": "✗ disagreed", "unchecked": "? no verdict"}
    counts = grades["verdict"].value_counts()
    tally = ", ".join(f"{counts.get(name, 0):,} {mark[2:]}" for name, mark in marks.items())
    columns: dict[str, Sequence[object]] = {
        "File": grades["file"].tolist(),
        "Verdict": grades["verdict"].map(marks).tolist(),
    }
    columns |= {
        name.replace("_", " ").capitalize(): grades[name].tolist()
        for name in ("runs", "rules", "findings", "unchecked_numbers")
    }
    columns["Whole list"] = ["yes" if each else "no" for each in grades["complete"]]
    columns["First finding"] = grades["first_finding"].tolist()
    meaning = (
        "Agreed: every number that could be compared matches a recount. Disagreed: at least one does not. No verdict: "
        "nothing could be compared. An unchecked number was neither confirmed nor refuted. Whole list: a run of the "
        "file has all the rules that its options give."
    )
    table = markup.table(columns, ["File", "Verdict", "First finding"], (grades["verdict"] == "disagreed").tolist())
    settings: Settings | None = grades.attrs.get("settings")
    sections = [
        markup.section(
            "",
            markup.paragraph(f"{plural(len(grades), 'file')}: {tally}.", "verdict-line"),
            markup.paragraph(meaning, "quiet"),
            table,
        ),
        basis(settings | {"thresholds": {}}, None) if settings else "",
    ]
    return Page(title or "Check of a class's work", "The numbers of each file, counted again from the data", sections)
