"""One HTML file that works offline: Plotly for the figures, and DataTables (as itables bundles it) for the rules."""

from __future__ import annotations

import base64
import html
import json
import re
from collections.abc import Sequence
from importlib import resources
from typing import Any

import numpy as np

from wekabridge.analysis.summary import main_facts, summarize
from wekabridge.display.words import plural
from wekabridge.errors import import_extra
from wekabridge.model.rule_arrays import compacted, numeric_columns
from wekabridge.model.rules import Rules
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import set_texts
from wekabridge.report import figures
from wekabridge.runtime.kernels import Array
from wekabridge.verify.findings import CheckReport, unchecked_lines
from wekabridge.verify.wording import SHOWN_MEASURES, claimed_as

MOST_TABLE_RULES = 50_000
MOST_REMARKS = 200
_TITLES = {"mutual_information": "MI (bits)", "weka_conviction": "conviction, Weka's formula"}


def _numbers(title: str, values: Array, *, reported: bool = False) -> dict[str, Any]:
    cells = values.astype(object)
    cells[np.isnan(values)], cells[np.isinf(values)] = None, "inf"
    kind = "real" if values.dtype.kind == "f" else "whole"
    return {
        "title": _TITLES.get(title, title.replace("_", " ")),
        "kind": kind,
        "reported": reported,
        "values": cells.tolist(),
    }


def _side_columns(rules: Rules) -> list[dict[str, Any]]:
    rules = compacted(rules)
    sides = np.array(set_texts(rules.sides, rules.vocabulary).to_pylist(), object)
    return [
        {"title": title, "kind": "text", "values": sides[rows].tolist()}
        for title, rows in (("antecedent", rules.antecedents), ("consequent", rules.consequents))
    ]


def rules_page(rules: Rules, baskets: Transactions | None, title: str) -> str:
    shown = rules.top(MOST_TABLE_RULES, "lift")
    numbers = {name: values for name, values in numeric_columns(shown).items() if " support" not in name}
    columns = _side_columns(shown) + [_numbers(name, values) for name, values in numbers.items()]
    extent = (
        "Sorted by lift."
        if len(shown) == len(rules)
        else f"Only the {len(shown):,} with the highest lift are shown, of {len(rules):,}."
    )
    lead = f"{plural(len(rules), 'association rule')} in {plural(rules.n, 'basket')}"
    return _page(title, lead, _card("Notes", rules.notes), rules, baskets, columns, extent)


def check_page(report: CheckReport, baskets: Transactions | None, title: str) -> str:
    rows = np.sort(np.argsort(report.agrees, kind="stable")[:MOST_TABLE_RULES])
    shown, columns = report.rules[rows], [_numbers("rule", report.numbers[rows])]
    columns += _side_columns(shown)
    for name in ("count", *SHOWN_MEASURES):
        columns.append(_numbers(name, shown.measure(name)))
        if (theirs := claimed_as(name, report.tool)) in report.claimed:
            columns.append(_numbers(f"{report.tool}: {theirs}", report.claimed[theirs][rows], reported=True))
    columns.append({"title": "agrees", "kind": "text", "values": np.where(report.agrees[rows], "yes", "no").tolist()})
    extent = f"{report.tool}'s values are in blue, each beside the recount."
    extent += f" Only {len(shown):,} of the {len(report.rules):,} rules are shown." * (len(shown) < len(report.rules))
    verdict = f'<div class="card {"agreed" if report.ok else "disagreed"}"><b>{html.escape(report.verdict())}</b></div>'
    runs = [f"{run.place}: {run.verdict()}" for run in report.parts]
    remarks = (
        verdict + _card("Runs, of which the first is shown", runs) + _card("Findings", list(map(str, report.findings)))
    )
    remarks += _card("Not checked", unchecked_lines(report.unchecked)) + _card("Notes", report.notes)
    lead = f"{report.tool}{report.scope and f' ({report.scope})'}, recounted from the data"
    return _page(title, lead, remarks, report.rules[report.rules.counts > 0], baskets, columns, extent)


def _card(heading: str, entries: Sequence[str]) -> str:
    more = [f"... and {len(entries) - MOST_REMARKS:,} more"] * (len(entries) > MOST_REMARKS)
    items = "".join(f"<li>{html.escape(entry)}</li>" for entry in [*entries[:MOST_REMARKS], *more])
    return f'<div class="card"><h2>{heading}</h2><ul>{items}</ul></div>' if items else ""


def _page(
    title: str,
    lead: str,
    remarks: str,
    rules: Rules,
    baskets: Transactions | None,
    columns: list[dict[str, Any]],
    extent: str,
) -> str:
    facts = {"baskets": f"{rules.n:,}"} if baskets is None else main_facts(summarize(baskets, 0))
    drawn = [] if baskets is None else [figures.item_frequencies(baskets, 18), figures.basket_sizes(baskets)]
    if len(rules):
        drawn += [
            figures.rule_scatter(rules, 6000),
            figures.rule_matrix(rules, 18),
            figures.rule_graph(rules, 20),
        ]
    content = json.dumps(
        {"columns": columns, "figures": [json.loads(figure.to_json()) for figure in drawn]}, allow_nan=False
    )
    bundle = resources.files(import_extra("itables", "plots")) / "html"
    parts = {
        "title": html.escape(title),
        "lead": html.escape(lead),
        "remarks": remarks,
        "extent": html.escape(extent),
        "facts": "".join(
            f'<div class="card"><b>{value}</b><span>{name}</span></div>'
            for name, value in (facts | {"rules": f"{len(rules):,}"}).items()
        ),
        "content": content.replace("<", "\\u003c"),  # no item can close the script element
        "plotly": import_extra("plotly.offline", "plots").get_plotlyjs(),
        "table_style": (bundle / "dt_bundle.css").read_text("utf-8"),
        "table_script": base64.b64encode((bundle / "dt_bundle.js").read_bytes()).decode(),
    }
    template = (resources.files("wekabridge.report") / "page.html").read_text("utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda found: parts[found[1]], template)
