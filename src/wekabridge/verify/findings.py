"""The outcome of a check."""

from __future__ import annotations

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    import pandas as pd

MOST_FINDINGS_OF_A_KIND = 1000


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
    """`.ok` is true when there are no `.findings`. `.notes` explain what is right by the tool's own definition.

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

    @property
    def ok(self) -> bool:
        return not self.findings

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
        frame = self.rules.to_pandas().assign(**compared_columns(self), ok=self.agrees)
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
        "AGREED: every count and metric of Weka's 1 rule matches the data. Completeness was not checked."
        """
        rules = plural(len(self.rules), "rule")
        if self.findings:
            return f"DISAGREED: {plural(len(self.findings), 'finding')} in {self.tool}'s {rules}."
        if not len(self.rules):
            return f"{self.tool} found no rule, so there was nothing to check."
        scope = "The list is complete for these settings." if self.complete else "Completeness was not checked."
        return f"AGREED: every count and metric of {self.tool}'s {rules} matches the data. {scope}"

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
        shown = np.sort(np.argsort(self.agrees, kind="stable")[:rows])
        claimed = {name: values[shown] for name, values in self.claimed.items()}
        findings = [str(finding) for finding in self.findings[: None if rows is None else max(rows, 10)]]
        if len(findings) < len(self.findings):
            findings.append(f"... and {len(self.findings) - len(findings):,} more")
        table = wording.comparison(self.rules[shown], self.numbers[shown], claimed, self.agrees[shown], self.tool)
        more = f"... and {plural(len(self.rules) - len(shown), 'more rule')}, all checked" * (
            0 < len(shown) < len(self.rules)
        )
        heading = f"{self.tool}{self.scope and f' ({self.scope})'} against {plural(self.rules.n, 'row')} of data"
        blocks = [
            wording.wrapped(heading),
            table,
            more,
            wording.bullets("Findings", findings),
            wording.bullets("Notes", self.notes),
        ]
        return "\n\n".join(block for block in [*blocks, wording.wrapped(self.verdict())] if block)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        first = self.rules[:PREVIEW_ROWS]
        columns: dict[str, Array | Texts] = {"rule": rule_texts(first)}
        for name in wording.SHOWN_MEASURES:
            columns[name] = first.measure(name)
            if (theirs := wording.claimed_as(name, self.tool)) in self.claimed:
                columns[f"{self.tool}: {theirs}"] = self.claimed[theirs][:PREVIEW_ROWS]
        remarks = "".join(f"<li>{html.escape(str(each))}</li>" for each in (*self.findings[:PREVIEW_ROWS], *self.notes))
        return html_table(self.verdict(), columns) + f"<ul>{remarks}</ul>"


def compared_columns(report: CheckReport) -> dict[str, Array]:
    """Our values, then the tool's as `reported_...`."""
    counts = {
        "antecedent_count": report.rules.antecedent_counts,
        "consequent_count": report.rules.consequent_counts,
    }
    reported = {REPORTED + name: values for name, values in report.claimed.items()}
    return numeric_columns(report.rules, "weka_conviction") | counts | reported
