"""The report of a comparison."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from wekabridge.display.words import percent, plural
from wekabridge.model.rules import rules_from_sides
from wekabridge.model.transactions import Transactions
from wekabridge.report import markup
from wekabridge.report.basis import basis
from wekabridge.report.content import COUNTS, MOST_RULES, Content
from wekabridge.report.page import Page

if TYPE_CHECKING:
    import pandas as pd

SHOWN_RULES, SHOWN_ITEMS = 8, 10
_COUNT_COLUMNS = ("antecedent_count", "consequent_count", "count", "baskets")
_P_HELP = "How often chance alone would give so large a difference, after allowing for all that were tried."
_NONE_DIFFERS = "No association differs by more than chance explains."


def comparison_page(rules: pd.DataFrame, items: pd.DataFrame | None, title: str | None) -> Page:
    sizes, shown = rules.attrs.get("baskets", {}), rules.iloc[:MOST_RULES]
    groups = "; ".join(f"{name}: {plural(size, 'basket')}" for name, size in sizes.items())
    entries = [markup.opener(_sentence(shown.iloc[row]), "row", row) for row in range(min(len(shown), SHOWN_RULES))]
    how = "These differ by more than chance explains, and by more than one of their items being commoner would."
    answer = markup.paragraph(how, "quiet") if entries else markup.paragraph(_NONE_DIFFERS)
    sections = [
        markup.section("Associations that differ", answer, markup.listed(entries, tag="ol")),
        "" if items is None else _items(items),
        basis(rules.attrs["settings"], None, [("Groups", groups)]) if "settings" in rules.attrs else "",
    ]
    first, second = list(sizes) if len(sizes) == 2 else ("the group", "the rest")
    extent = f"In a cell {first} is on top, and below it in italics {second}. Brackets hold 95% intervals."
    if len(rules) > MOST_RULES:
        extent += f" This page lacks the {len(rules) - MOST_RULES:,} rules with the highest p-values."
    lead = f"{plural(len(rules), 'association')} that {'differs' if len(rules) == 1 else 'differ'}"
    heading = f"{first} against {second}" if len(sizes) == 2 else "Each group against the rest"
    return Page(title or heading, lead, sections, _content(shown, first, second), extent)


def _sentence(row: pd.Series) -> str:
    left, right = (
        " and ".join(f'<span class="item">{markup.text(name)}</span>' for name in sorted(map(str, row[side])))
        for side in ("antecedents", "consequents")
    )
    shares = (
        f"{percent(row[f'confidence_{side}'])} in {markup.text(row[f'group_{side}'])} (lift {row[f'lift_{side}']:.3g})"
        for side in "ab"
    )
    return f"Of the baskets with {left}, those that also have {right} are {' and '.join(shares)}."


def _items(items: pd.DataFrame) -> str:
    entries = [
        f'<span class="item">{markup.text(row.item)}</span> is in {percent(row.support_a)} of the baskets in '
        f"{markup.text(row.group_a)}, and {percent(row.support_b)} in {markup.text(row.group_b)}."
        for row in items.itertuples()
    ]
    return markup.section(
        "Items that are merely commoner in one", markup.listed(entries, SHOWN_ITEMS) or markup.paragraph("None.")
    )


def _content(frame: pd.DataFrame, first: str, second: str) -> Content:
    sides = Transactions.from_lists([*frame["antecedents"], *frame["consequents"]])
    left, right = sides.rows.between(0, len(frame)), sides.rows.between(len(frame), len(sides))
    content = Content.of_rules([rules_from_sides(left, right, n=1, vocabulary=sides.vocabulary)])
    content = replace(content, plots=("scatter",), sort="", beside_name=second)
    for prefix, side, name in (("", "a", first), ("other_", "b", second)):
        content.arrays |= {
            prefix + key: frame[f"{column}_{side}"].to_numpy(np.int64)
            for key, column in zip(COUNTS, _COUNT_COLUMNS, strict=True)
        }
        content.add_labels(f"{prefix}group", list(map(str, frame[f"group_{side}"])))
        content.described[f"{prefix}lift"] = {"axis": f"Lift in {markup.text(name)}"}
        for measure in ("confidence", "lift"):
            content.arrays |= {
                f"{prefix}{measure}_{end}": frame[f"{measure}_{side}_{end}"].to_numpy(float) for end in ("low", "high")
            }
    content.facet = "group"
    if first not in content.labels["group"]:
        content.leading = [{"key": "group", "title": "Group"}]
    content.add(
        "adjusted_p_value", frame["log10_adjusted_p_value"].to_numpy(float), "Adjusted p", _P_HELP, "probability"
    )
    content.columns = [{"key": key, "beside": f"other_{key}"} for key in ("count", "confidence", "lift")]
    content.columns.append({"key": "adjusted_p_value"})
    return content
