"""The outcome of a check."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from wekabridge.arrays.texts import Texts
from wekabridge.display.tables import PREVIEW_ROWS, html_table
from wekabridge.display.words import plural
from wekabridge.errors import InputError
from wekabridge.model.results import REPORTED
from wekabridge.model.rule_arrays import numeric_columns, rule_texts
from wekabridge.model.rules import Rules
from wekabridge.model.settings import Settings
from wekabridge.runtime.kernels import Array
from wekabridge.verify import wording
from wekabridge.verify.ledger import Ledger, Unchecked

if TYPE_CHECKING:
    import pandas as pd

MOST_FINDINGS_OF_A_KIND = 1000
_INTERNAL = ("claimed", "numbers", "agrees", "parts", "differing", "has_compared_rules")
Outcome = Literal["agreed", "disagreed", "unchecked"]


@dataclass(frozen=True)
class Finding:
    """A place where the claim contradicts the data. `rule` is the rule's number, if it is about a listed one.

    >>> print(Finding(3, "count", 10, 9, "the data has changed", "a => b"))
    rule 3 (a => b): count is given as 10, but is 9. Likely cause: the data has changed.
    """

    rule: int | None
    field: str
    claimed: object
    recounted: object
    cause: str
    rule_text: str = ""

    def __str__(self) -> str:
        return wording.finding_text(self.rule, self.rule_text, self.field, self.claimed, self.recounted, self.cause)


@dataclass(frozen=True, eq=False, repr=False)
class CheckReport:
    """`.ok` is true when something was compared and there are no `.findings`. `.unchecked` lists what was not.

    `.notes` explain what is right by the tool's own definition. Of several `.runs`, `.rules` are those of the first.

    >>> import wekabridge as wb
    >>> baskets = [["a", "b"], ["a", "b"], ["c"]]
    >>> report = wb.check(baskets, "1. a=t 2 ==> b=t 2    <conf:(1)> lift:(1.5) lev:(0.22) [0] conv:(0.67)")
    >>> report.ok, report.complete
    (True, None)
    """

    rules: Rules  # the claimed rules, with the counts of the data
    claimed: Mapping[str, Array]
    numbers: Array
    agrees: Array  # for each rule, whether every value of it does
    findings: list[Finding]
    notes: list[str]
    tool: str
    scope: str  # what the list was checked for completeness under; empty if it was not
    complete: bool | None  # None when completeness was not checked
    missing: Rules | None = None  # the rules that the list lacks
    equal: int = 0  # of the claim's numbers
    different: int = 0
    unchecked: list[Unchecked] = field(default_factory=list)
    is_excerpt: bool = False
    place: str = ""  # of a run among several: its file or line
    parts: tuple[CheckReport, ...] = ()
    differing: Mapping[str, Array] = field(default_factory=dict)  # for each field of `claimed`, the rows where it does
    has_compared_rules: bool = True

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name not in _INTERNAL]

    def _rows_of_findings(self) -> list[tuple[Finding, int]]:
        """Those that are about one of the listed rules, each with its row. Numbers may repeat."""
        numbered = [finding for finding in self.findings if finding.rule is not None]
        rows = np.flatnonzero(np.isin(self.numbers, [finding.rule or 0 for finding in numbered]))
        texts = rule_texts(self.rules._take(rows)).to_pylist() if len(rows) else []
        row_of = {(number, ""): row for number, row in zip(self.numbers[rows].tolist(), rows.tolist(), strict=True)}
        row_of |= dict(zip(zip(self.numbers[rows].tolist(), texts, strict=True), rows.tolist(), strict=True))
        keyed = ((finding, (finding.rule, finding.rule_text)) for finding in numbered)
        return [(finding, row_of[key]) for finding, key in keyed if key in row_of]

    @property
    def runs(self) -> list[CheckReport]:
        """One report for each run in the claim."""
        return list(self.parts or [self])

    @property
    def outcome(self) -> Outcome:
        """Unchecked where nothing was compared, in the claim or in one of its runs."""
        if self.findings or self.different:
            return "disagreed"
        return "agreed" if all(run.equal for run in self.runs) else "unchecked"

    @property
    def ok(self) -> bool:
        return self.outcome == "agreed"

    @property
    def settings(self) -> Settings:
        return self.rules.settings

    def __bool__(self) -> bool:
        return self.ok

    def to_pandas(self) -> pd.DataFrame:
        """A row a rule: our recount, the tool's values as `reported_...`, and `ok`.

        Returns
        -------
        A frame.

        Examples
        --------
        >>> report = wb.check([["a", "b"], ["c"]], "1. a=t 1 ==> b=t 1    conf:(1)")
        >>> report.to_pandas()["ok"].tolist()
        [True]
        """
        if self.parts:
            import pandas as pd

            return pd.concat(run.to_pandas().assign(run=number) for number, run in enumerate(self.parts, 1))
        frame = self.rules.to_pandas().assign(**compared_columns(self), ok=without_fault(self))
        return frame.set_axis(self.numbers).rename_axis("rule")

    def verdict(self) -> str:
        """The outcome in a line.

        Returns
        -------
        The text.

        Examples
        --------
        >>> report = wb.check([["a", "b"], ["c"]], "1. a=t 1 ==> b=t 1    conf:(1)")
        >>> report.verdict()
        "AGREED: Weka's 1 rule (3 numbers equal, 0 different, 1 unchecked). It is an excerpt, ..."
        """
        rules = plural(sum(len(run.rules) for run in self.runs), "rule")
        what = f"{rules} of {len(self.parts)} runs" if self.parts else f"{self.tool}'s {rules}"
        unchecked = sum(each.count for each in self.unchecked)
        tally = f"({plural(self.equal, 'number')} equal, {self.different:,} different, {unchecked:,} unchecked)"
        if self.outcome == "disagreed":
            return f"DISAGREED: {plural(len(self.findings), 'finding')} in {what} {tally}."
        if self.outcome == "unchecked":
            run = next(run for run in self.runs if not run.equal)
            where = f" in the run at {run.place}" if self.parts else ""
            why = f": {run.unchecked[0].reason}" if run.unchecked else ""
            return f"NO VERDICT: nothing could be compared{where} {tally}{why}."
        if self.complete and not self.parts and not len(self.rules):
            return f"AGREED: with these settings there is no rule, so there was nothing to check but that {tally}."
        scope = "The list is complete for these settings." if self.complete else "Completeness was not checked."
        extent = "It is an excerpt, so the list is partial. " if self.is_excerpt else ""
        return f"AGREED: {what} {tally}. {extent}{scope}"

    def explain(self, number: int) -> str:
        """One rule worked out from its 2x2 table, formula by formula.

        Parameters
        ----------
        number : the rule's, as the claim gives it.

        Returns
        -------
        The text.

        Examples
        --------
        >>> report = wb.check([["a", "b"], ["c"]], "1. a=t 1 ==> b=t 1    conf:(1)")
        >>> report.explain(1).splitlines()[0]
        'Rule 1: a => b'
        """
        rows = np.flatnonzero(self.numbers == number)
        if not len(rows):
            raise InputError(f"there is no rule {number} to explain; the claim has {plural(len(self.rules), 'rule')}.")
        claimed = {name: float(values[rows[0]]) for name, values in self.claimed.items()}
        return wording.worked_rule(number, self.rules[rows[:1]], claimed, self.tool)

    def to_text(self, rows: int | None = PREVIEW_ROWS) -> str:
        """The first rules, those that disagree before all others, then findings, notes and the verdict.

        Parameters
        ----------
        rows : how many rules to show; None for all.

        Returns
        -------
        The text.

        Examples
        --------
        >>> report = wb.check([["a", "b"], ["c"]], "1. a=t 1 ==> b=t 1    conf:(1)")
        >>> report.to_text().splitlines()[0]
        'Weka against 2 rows of data'
        """
        if self.parts:
            runs = (f"Run {number}, {run.place}\n\n{run.to_text(rows)}" for number, run in enumerate(self.parts, 1))
            return "\n\n".join([*runs, wording.wrapped(self.verdict())])
        is_sound = without_fault(self)
        shown = np.sort(np.argsort(is_sound, kind="stable")[:rows])
        claimed = {name: values[shown] for name, values in self.claimed.items()}
        findings = [str(finding) for finding in self.findings[: None if rows is None else max(rows, 10)]]
        if len(findings) < len(self.findings):
            findings.append(f"... and {len(self.findings) - len(findings):,} more")
        table = wording.comparison(self.rules[shown], self.numbers[shown], claimed, is_sound[shown], self.tool)
        left_out = len(self.rules) - len(shown)
        more = f"... and {plural(left_out, 'more rule')}" if len(shown) and left_out else ""
        scope = f" ({self.scope})" if self.scope else ""
        heading = f"{self.tool}{scope} against {plural(self.rules.n, 'row')} of data"
        blocks = [
            wording.wrapped(heading),
            table,
            more,
            wording.bullets("Findings", findings),
            wording.bullets("Not checked", unchecked_lines(self.unchecked)),
            wording.bullets("Notes", self.notes),
        ]
        return "\n\n".join(block for block in [*blocks, wording.wrapped(self.verdict())] if block)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        if self.parts:
            return "".join([*(run._repr_html_() for run in self.parts), f"<p>{html.escape(self.verdict())}</p>"])
        first = self.rules[:PREVIEW_ROWS]
        columns: dict[str, Array | Texts] = {"rule": rule_texts(first)}
        for name in wording.SHOWN_MEASURES:
            columns[name] = first.measure(name)
            if (theirs := wording.claimed_as(name, self.tool)) in self.claimed:
                columns[f"{self.tool}: {theirs}"] = self.claimed[theirs][:PREVIEW_ROWS]
        remarks = "".join(
            f"<li>{html.escape(str(each))}</li>"
            for each in (*self.findings[:PREVIEW_ROWS], *unchecked_lines(self.unchecked), *self.notes)
        )
        return html_table(self.verdict(), columns) + f"<ul>{remarks}</ul>"


def without_fault(report: CheckReport) -> Array:
    """For each rule, whether its values agree and it belongs in the list."""
    is_sound = report.agrees.copy()
    is_sound[[row for _, row in report._rows_of_findings()]] = False
    return is_sound


def compared_columns(report: CheckReport) -> dict[str, Array]:
    """Our values, then the tool's as `reported_...`."""
    counts = {
        "antecedent_count": report.rules.antecedent_counts,
        "consequent_count": report.rules.consequent_counts,
    }
    reported = {REPORTED + name.removeprefix(REPORTED): values for name, values in report.claimed.items()}
    return numeric_columns(report.rules, "weka_conviction") | counts | reported


def unchecked_lines(unchecked: Sequence[Unchecked]) -> list[str]:
    """Each reason once."""
    fields: dict[str, list[str]] = {}
    for each in unchecked:
        fields.setdefault(each.reason, []).append(each.field)
    return [f"{', '.join(dict.fromkeys(names))}: {reason}." for reason, names in fields.items()]


def with_account(report: CheckReport, ledger: Ledger) -> CheckReport:
    return replace(
        report,
        equal=ledger.equal,
        different=ledger.different,
        unchecked=ledger.unchecked,
        differing={name: ledger.differs(name) for name in report.claimed},
        has_compared_rules=any(map(ledger.has_compared, report.claimed)),
    )


def combined(reports: Sequence[CheckReport]) -> CheckReport:
    runs = [run for report in reports for run in report.runs]
    if len(runs) == 1:
        return runs[0]
    judged = [run.complete for run in runs if not run.is_excerpt]
    complete = None
    if False in judged:
        complete = False
    elif judged and all(judged):
        complete = True
    return replace(
        runs[0],
        findings=[finding for run in runs for finding in run.findings],
        notes=list(dict.fromkeys(note for run in runs for note in run.notes)),
        complete=complete,
        equal=sum(run.equal for run in runs),
        different=sum(run.different for run in runs),
        unchecked=[each for run in runs for each in run.unchecked],
        is_excerpt=not judged,
        place="",
        parts=tuple(runs),
    )
