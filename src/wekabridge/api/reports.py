"""The HTML report."""

from __future__ import annotations

from typing import Any

from wekabridge.api.coercion import require_rules, to_transactions
from wekabridge.formats.targets import Target, writing
from wekabridge.report.page import check_page, rules_page
from wekabridge.verify.findings import CheckReport


def write_report(rules: Any, target: Target, *, data: Any = None, title: str | None = None) -> None:
    """One HTML file that works offline, for rules, a Weka run or a check. It needs the `plots` extra.

    The data is summarised when the rules still know their baskets, or when it is given.

    >>> import wekabridge as wb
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
