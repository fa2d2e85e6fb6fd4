"""Plotly figures of baskets and rules. Plotly draws emoji, which Matplotlib's fonts lack."""

from __future__ import annotations

import html
from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from wekabridge.analysis.summary import size_ranges
from wekabridge.display.words import printable
from wekabridge.errors import import_extra, require_whole
from wekabridge.model.rule_arrays import compacted
from wekabridge.model.rules import Rules
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import set_texts
from wekabridge.runtime.kernels import Array

if TYPE_CHECKING:
    from plotly.graph_objects import Bar, Figure, Scatter

MOST_CONSEQUENTS, EXACT_SIZES = 10, 32
INK, MUTED = "#2f6690", "#9aa7b3"
SCALE = [[0, "#cfe1ee"], [0.35, "#5b9bc8"], [0.7, "#f0a04b"], [1, "#b8322a"]]


def _plotly() -> ModuleType:
    module: ModuleType = import_extra("plotly.graph_objects", "plots")
    return module


def _literal(text: object, width: int = 400) -> str:
    """Plotly reads tags in any label."""
    spelled = printable(text)
    return html.escape(spelled if len(spelled) <= width else spelled[: width - 1] + "…", quote=False)


def _figure(traces: list[Bar | Scatter], title: str, **layout: object) -> Figure:
    figure = _plotly().Figure(traces)
    margin = {"l": 60, "r": 20, "t": 50, "b": 50}
    figure.update_layout(
        template="plotly_white", title={"text": title, "font_size": 15}, margin=margin, showlegend=False
    )
    return figure.update_xaxes(automargin=True).update_yaxes(automargin=True).update_layout(**layout)


def _ticks(labels: Sequence[object], width: int) -> dict[str, object]:
    """Positions with labels, because labels that look like numbers, or are cut alike, would merge."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [_literal(label, width) for label in labels],
        "zeroline": False,
    }


def _strongest(rules: Rules, top: int, title: str) -> tuple[Rules, str]:
    shown = compacted(rules.top(top, "lift"))
    if len(shown) < len(rules):
        title += f"<br><sup>the top {len(shown):,} of {len(rules):,} rules by lift</sup>"
    return shown, title


def _varied(rules: Rules, top: int, title: str) -> tuple[Rules, str]:
    """Each consequent's strongest rule, then each one's second, and so on: the top by lift tend to be alike."""
    ranked = rules.sort("lift")
    by_consequent = np.argsort(ranked.consequents, kind="stable")
    grouped, turns = ranked.consequents[by_consequent], np.empty(len(rules), np.int64)
    turns[by_consequent] = np.arange(len(rules)) - np.searchsorted(grouped, grouped)
    strongest = np.isin(ranked.consequents, ranked.consequents[turns == 0][: max(MOST_CONSEQUENTS, top // 2)])
    shown = compacted(ranked[np.sort(np.lexsort([turns, ~strongest])[: require_whole("top", top)])])
    if len(shown) < len(rules):
        title += f" ({len(shown):,} of {len(rules):,} rules: each consequent's highest lifts)"
    return shown, title


def _hover_texts(rules: Rules) -> list[str]:
    sides = [
        set_texts(rules.sides.take(own), rules.vocabulary).to_pylist() for own in (rules.antecedents, rules.consequents)
    ]
    columns = [rules.measure(name).tolist() for name in ("support", "confidence", "lift")]
    return [
        f"{_literal(left, 100)}<br>=> {_literal(right, 100)}<br>"
        f"support {support:.4f}, confidence {confidence:.3f}, lift {lift:.2f}"
        for left, right, support, confidence, lift in zip(*sides, *columns, strict=True)
    ]


def _lift_colours(rules: Rules) -> dict[str, object]:
    return {
        "color": rules.measure("lift"),
        "colorscale": SCALE,
        "colorbar": {"title": "lift", "thickness": 12},
    }


def item_frequencies(baskets: Transactions, top: int) -> Figure:
    items = np.argsort(-baskets.frequencies, kind="stable")[: require_whole("top", top)]
    names, counts = baskets.vocabulary.array[items].tolist(), baskets.frequencies[items]
    hover = [f"{_literal(name)}: {count:,} baskets" for name, count in zip(names, counts.tolist(), strict=True)]
    bars = _plotly().Bar(
        x=counts / max(len(baskets), 1), orientation="h", marker_color=INK, hovertext=hover, hoverinfo="text"
    )
    title = (
        f"The {len(items)} most frequent of {len(baskets.items):,} items"
        if len(items) < len(baskets.items)
        else "Item frequencies"
    )
    return _figure([bars], title, xaxis_title="support", yaxis=_ticks(names, 30) | {"autorange": "reversed"})


def basket_sizes(baskets: Transactions) -> Figure:
    counts = size_ranges(baskets, EXACT_SIZES)
    bars = _plotly().Bar(
        x=list(counts),
        y=list(counts.values()),
        marker_color=INK,
        hovertemplate="%{y:,} baskets of %{x} items<extra></extra>",
    )
    return _figure(
        [bars], "Basket sizes", xaxis={"title": "items in the basket", "type": "category"}, yaxis_title="baskets"
    )


def rule_scatter(rules: Rules, top: int) -> Figure:
    shown, title = _strongest(rules, top, "Support against confidence")
    shown = shown[::-1]  # the strongest are drawn last, on top
    points = _plotly().Scatter(
        x=shown.measure("support"),
        y=shown.measure("confidence"),
        mode="markers",
        hoverinfo="text",
        hovertext=_hover_texts(shown),
        marker=_lift_colours(shown) | {"size": 7 if len(shown) > 300 else 10, "opacity": 0.85},
    )
    return _figure([points], title, xaxis_title="support", yaxis_title="confidence")


def rule_matrix(rules: Rules, top: int) -> Figure:
    shown, title = _varied(rules, top, "Antecedents by consequents")
    names = set_texts(shown.sides, shown.vocabulary).to_pylist()
    rows, columns = (list(dict.fromkeys(sides.tolist())) for sides in (shown.antecedents, shown.consequents))
    cells = _plotly().Scatter(
        x=list(map(columns.index, shown.consequents.tolist())), y=list(map(rows.index, shown.antecedents.tolist())),
        mode="markers", hoverinfo="text", hovertext=_hover_texts(shown),
        marker=_lift_colours(shown) | {"symbol": "square", "size": 14},
    )  # fmt: skip
    return _figure(
        [cells],
        title,
        xaxis=_ticks([names[side] for side in columns], 26)
        | {"title": "consequent", "range": [-0.6, len(columns) - 0.4]},
        yaxis=_ticks([names[side] for side in rows], 80) | {"range": [len(rows) - 0.4, -0.6]},
    )


def rule_graph(rules: Rules, top: int) -> Figure:
    """Items point to the rules that they are antecedents of, and rules point to their consequents."""
    shown, title = _varied(rules, top, "Rule graph")
    left, right = shown.sides.take(shown.antecedents), shown.sides.take(shown.consequents)
    items, nodes = np.unique(np.append(left.indices, right.indices), return_inverse=True)
    item_nodes = np.split(nodes + len(shown), [len(left.indices)])
    tails, heads = np.append(item_nodes[0], right.row_numbers()), np.append(left.row_numbers(), item_nodes[1])
    places, go = _spring_layout(len(shown) + len(items), tails, heads), _plotly()
    lines = np.stack([places[tails], places[heads], np.full((len(tails), 2), np.nan)], axis=1).reshape(-1, 2)
    arrow = {
        "symbol": "arrow",
        "angleref": "previous",
        "size": np.tile([0, 9, 0], len(tails)),
        "standoff": 7,
        "color": MUTED,
    }
    names = [_literal(name, 24) for name in shown.vocabulary.array[items]]
    rule_places, item_places = places[: len(shown)].T, places[len(shown) :].T
    traces = [
        go.Scatter(
            x=lines[:, 0],
            y=lines[:, 1],
            mode="lines+markers",
            line={"color": MUTED, "width": 0.8},
            marker=arrow,
            hoverinfo="skip",
        ),
        go.Scatter(
            x=rule_places[0],
            y=rule_places[1],
            mode="markers",
            hovertext=_hover_texts(shown),
            hoverinfo="text",
            marker=_lift_colours(shown) | {"size": 13},
        ),
        go.Scatter(
            x=item_places[0],
            y=item_places[1],
            mode="markers+text",
            text=names,
            textposition="top center",
            hoverinfo="skip",
            marker={"size": 6, "color": "#22303c"},
            textfont={"size": 13, "color": "#22303c"},
            cliponaxis=False,
        ),
    ]
    return _figure(traces, title, xaxis_visible=False, yaxis_visible=False)


def _spring_layout(count: int, tails: Array, heads: Array) -> Array:
    """Busy nodes repel each other harder, or the commonest items and their labels would pile up."""
    places = np.random.default_rng(0).normal(size=(count, 2)) * 3
    charges = np.sqrt(np.bincount(np.append(tails, heads), minlength=count))[:, None]
    for step in np.linspace(1.0, 0.01, 400):
        apart = places[:, None] - places
        push = apart * charges / ((apart**2).sum(axis=2, keepdims=True) + 1e-3)
        forces = push.sum(axis=1) * charges - 0.35 * places * charges**2
        pull = (places[heads] - places[tails]) * 1.5
        np.add.at(forces, tails, pull)
        np.add.at(forces, heads, -pull)
        places += step * forces / np.maximum(np.linalg.norm(forces, axis=1, keepdims=True), 1.0)
    return places
