"""The HTML report."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wekabridge.api.coercion import require_rules, to_transactions
from wekabridge.formats.sources import Source
from wekabridge.formats.targets import Target, writing
from wekabridge.model.inputs import Data
from wekabridge.model.rules import Rules
from wekabridge.report.page import check_page, rules_page
from wekabridge.verify.findings import CheckReport

if TYPE_CHECKING:
    from wekabridge.weka.runs import WekaRun


def write_report(
    rules: Rules | WekaRun | CheckReport | Source, target: Target, *, data: Data | None = None, title: str | None = None
) -> None:
    """One HTML file that works offline, for rules, a Weka run or a check. It needs the `plots` extra.

    Parameters
    ----------
    rules : Rules, their file, a run or a check.
    target : a path or an open file. It is written whole or not at all.
    data : the baskets to summarise, if the rules no longer know theirs.
    title : that of the page.

    Returns
    -------
    None.

    Examples
    --------
    >>> write_report(wb.mine_rules("arff/eight_baskets.csv", min_count=2), folder / "report.html")
    """
    rules = rules if isinstance(rules, CheckReport) else require_rules(rules)
    baskets = require_rules(rules).source if data is None else to_transactions(data)
    if isinstance(rules, CheckReport):
        page = check_page(rules, baskets, title or "Check of association rules")
    else:
        page = rules_page(require_rules(rules), baskets, title or "Association rules")
    with writing(target) as stream:
        stream.write(page.encode(errors="replace"))
