"""The parts of the page that need no script. Every text is escaped here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from html import escape

from wekabridge.display.words import printable

MOST_ENTRIES = 1000


def text(words: object) -> str:
    return escape(printable(words))


def section(heading: str, *parts: str, kind: str = "") -> str:
    """`parts` are HTML. With none there is no section."""
    if not any(parts):
        return ""
    head = f"<h2>{text(heading)}</h2>" if heading else ""
    return f'<section class="{kind}">{head}{"".join(parts)}</section>'


def paragraph(words: str, kind: str = "") -> str:
    return f'<p class="{kind}">{text(words)}</p>' if words else ""


def opener(markup: str, kind: str, number: int) -> str:
    """It leads to the rule of a finding or of a row."""
    return f'<button type="button" class="opens" data-{kind}="{number}">{markup}</button>'


def listed(entries: Sequence[str], shown: int = 10, tag: str = "ul") -> str:
    """Of HTML. The later entries are folded away."""
    if not entries:
        return ""
    items = [f"<li>{entry}</li>" for entry in entries[:MOST_ENTRIES]]
    html = f"<{tag}>{''.join(items[:shown])}</{tag}>"
    if rest := items[shown:]:
        later = f'<{tag} start="{shown + 1}">{"".join(rest)}</{tag}>'
        html += f"<details><summary>{len(rest):,} more</summary>{later}</details>"
    if len(entries) > MOST_ENTRIES:
        html += paragraph(f"{len(entries) - MOST_ENTRIES:,} more are not listed.")
    return html


def facts(entries: Sequence[tuple[str, str]]) -> str:
    lines = (f"<div><dt>{text(name)}</dt><dd>{text(value)}</dd></div>" for name, value in entries if value)
    return f'<dl class="settings">{"".join(lines)}</dl>'


def table(columns: Mapping[str, Sequence[object]], words: Sequence[str], faults: Sequence[bool] = ()) -> str:
    """The columns that are named in `words` hold text, and the others numbers."""
    kinds = [f'class="words {name.lower()}"' if name in words else f'data-title="{text(name)}"' for name in columns]
    head = "".join(f'<th scope="col" {kind}>{text(name)}</th>' for name, kind in zip(columns, kinds, strict=True))
    lines = []
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        own = "".join(f"<td {kind}>{text(cell)}</td>" for cell, kind in zip(cells, kinds, strict=True))
        row_kind = "fault" if faults and faults[row] else ""
        lines.append(f'<tr class="{row_kind}">{own}</tr>')
    rows = f"<thead><tr>{head}</tr></thead><tbody>{''.join(lines)}</tbody>"
    return f'<div class="scrolls"><table class="listed cards">{rows}</table></div>'


def bars(heading: str, counts: Mapping[str, int]) -> str:
    most = max([*counts.values(), 1])
    lines = "".join(
        f'<tr><td>{text(name)}</td><td><span style="width:{count / most:.1%}"></span></td><td>{count:,}</td></tr>'
        for name, count in counts.items()
    )
    return f'<div><h3>{text(heading)}</h3><table class="bars">{lines}</table></div>'
