"""Plotly figures of baskets and rules, as `wekabridge.plots`. They need the `plots` extra."""

from __future__ import annotations

from typing import Any, Unpack

from wekabridge.api.coercion import require_rules, to_transactions
from wekabridge.model.rules import Rules
from wekabridge.reading.options import ReadOptions, takes_read_options
from wekabridge.report import figures


@takes_read_options
def item_frequencies(data: Any, *, top: int = 20, **reading: Unpack[ReadOptions]) -> Any:
    """The support of the most frequent items.

    >>> item_frequencies([["a", "b"], ["a"]]).layout.yaxis.ticktext
    ('a', 'b')
    """
    return figures.item_frequencies(to_transactions(data, **reading), top)


@takes_read_options
def basket_sizes(data: Any, **reading: Unpack[ReadOptions]) -> Any:
    """How many baskets have each size.

    >>> basket_sizes([["a", "b"], ["a"]]).layout.title.text
    'Basket sizes'
    """
    return figures.basket_sizes(to_transactions(data, **reading))


def rule_scatter(rules: Rules, *, top: int = 6000) -> Any:
    """Support against confidence, coloured by lift. The title says when only the `top` by lift are drawn.

    >>> import wekabridge as wb
    >>> rule_scatter(wb.mine_rules([["a", "b"]], min_count=1)).layout.title.text
    'Support against confidence'
    """
    return figures.rule_scatter(require_rules(rules), top)


def rule_matrix(rules: Rules, *, top: int = 20) -> Any:
    """Antecedents by consequents, for `top` rules: the highest lifts of each consequent.

    >>> import wekabridge as wb
    >>> rule_matrix(wb.mine_rules([["a", "b"]], min_count=1), top=1).layout.title.text
    "Antecedents by consequents (1 of 2 rules: each consequent's highest lifts)"
    """
    return figures.rule_matrix(require_rules(rules), top)


def rule_graph(rules: Rules, *, top: int = 20) -> Any:
    """Items joined through `top` rules: the highest lifts of each consequent.

    >>> import wekabridge as wb
    >>> rule_graph(wb.mine_rules([["a", "b"]], min_count=1)).data[2].text
    ('a', 'b')
    """
    return figures.rule_graph(require_rules(rules), top)
