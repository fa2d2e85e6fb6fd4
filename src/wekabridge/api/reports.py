"""The HTML report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from wekabridge.api.coercion import loaded, require_rules, to_transactions
from wekabridge.api.discovery import discover
from wekabridge.arrays.counting import SetCounter
from wekabridge.errors import InputError, LimitError
from wekabridge.formats.sources import Source
from wekabridge.formats.targets import Target, writing
from wekabridge.model.findings import telling_splits
from wekabridge.model.inputs import Data
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.results import counted_on
from wekabridge.model.rules import Rules, rules_from_sides
from wekabridge.model.transactions import Transactions
from wekabridge.report.page import Page
from wekabridge.report.rules_page import rules_page
from wekabridge.verify.findings import CheckReport

if TYPE_CHECKING:
    import pandas as pd

    from wekabridge.weka.runs import WekaRun

Reported: TypeAlias = "Rules | Itemsets | WekaRun | CheckReport | pd.DataFrame | Sequence[pd.DataFrame] | Source"


def write_report(rules: Reported, target: Target, *, data: Data | None = None, title: str | None = None) -> None:
    """One HTML file that works offline, in which a reader can explore the rules. It needs the `plots` extra.

    Parameters
    ----------
    rules : Rules or findings, or their file; a run; a check; the frame of `check_all`; or that of `compare`, alone or
        in a list with that of `compare_items`.
    target : a path or an open file. It is written whole or not at all.
    data : the baskets, if the result no longer knows its own. They give the findings and the summary.
    title : that of the page.

    Returns
    -------
    None.

    Examples
    --------
    >>> write_report(wb.mine_rules("arff/eight_baskets.csv", min_count=2), folder / "report.html")
    """
    chunks = _page(loaded(rules), data, title).chunks()
    with writing(target) as stream:
        stream.writelines(chunks)


def _page(shown: Reported, data: Data | None, title: str | None) -> Page:
    frames = shown if isinstance(shown, list | tuple) else [shown]
    if frames and all(hasattr(each, "attrs") for each in frames):
        return _page_of_frames(frames, title)
    if isinstance(shown, CheckReport):
        from wekabridge.report.check_page import check_page

        return check_page(shown, None if data is None else to_transactions(data, like=shown), title)
    if isinstance(shown, Itemsets) and shown.kind == "discovered":
        findings = shown
        if shown.source is None:
            if data is None:
                raise InputError("a report of saved findings needs their baskets: pass `data=`.")
            findings = replace(shown.recount(data), provenance=shown.provenance)
        told = _telling_rules(findings)
        return rules_page(told, findings.source, (findings, told), title)
    rules = require_rules(shown, "a report")
    baskets = rules.source if data is None else to_transactions(data, like=rules)
    if baskets is None or not len(baskets):
        return rules_page(rules, None, None, title)
    found = _findings_in(baskets)
    return rules_page(rules, baskets, None if found is None else (found, _telling_rules(found)), title)


def _findings_in(baskets: Transactions) -> Itemsets | None:
    """The page must not wait for a hard search. It says if the size was limited."""
    for max_size in (None, 3, 2):
        try:
            return discover(baskets, max_size=max_size, limit=1)
        except LimitError:
            continue
    return None


def _telling_rules(findings: Itemsets) -> Rules:
    baskets = findings.source
    assert baskets is not None
    left, right = telling_splits(SetCounter(baskets.rows, baskets.frequencies), findings.sets)
    rules = rules_from_sides(left, right, n=findings.n, vocabulary=findings.vocabulary, provenance=findings.provenance)
    return counted_on(rules, baskets)


def _page_of_frames(frames: Sequence[pd.DataFrame], title: str | None) -> Page:
    if "first_finding" in frames[0]:
        from wekabridge.report.check_page import grades_page

        return grades_page(frames[0], title)
    if "lift_a" in frames[0]:
        from wekabridge.report.comparison_page import comparison_page

        return comparison_page(frames[0], frames[1] if len(frames) > 1 else None, title)
    raise InputError(
        "a frame in a report must be that of check_all or of compare. For another tool's rules, use check."
    )
