"""Plotly figures of baskets and rules, as `wekabridge.plots`. They need the `plots` extra."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from wekabridge.api.coercion import require_rules, to_transactions
from wekabridge.model.inputs import Data
from wekabridge.model.rules import Rules
from wekabridge.reading.options import ReadOptions, takes_read_options
from wekabridge.report import figures

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@takes_read_options
def item_frequencies(data: Data, *, top: int = 20, **reading: Unpack[ReadOptions]) -> Figure:
    """The support of the most frequent items.

    Parameters
    ----------
    data : baskets in any form that `to_transactions` takes.
    top : how many items.
    reading : the reading options below.

    Returns
    -------
    A Plotly figure.

    Examples
    --------
    >>> item_frequencies([["a", "b"], ["a"]]).layout.yaxis.ticktext
    ('a', 'b')
    """
    return figures.item_frequencies(to_transactions(data, **reading), top)


@takes_read_options
def basket_sizes(data: Data, **reading: Unpack[ReadOptions]) -> Figure:
    """How many baskets have each size.

    Parameters
    ----------
    data : baskets in any form that `to_transactions` takes.
    reading : the reading options below.

    Returns
    -------
    A Plotly figure.

    Examples
    --------
    >>> basket_sizes([["a", "b"], ["a"]]).layout.title.text
    'Basket sizes'
    """
    return figures.basket_sizes(to_transactions(data, **reading))


def rule_scatter(rules: Rules, *, top: int = 6000) -> Figure:
    """Support against confidence, coloured by lift. The title says when only the `top` by lift are drawn.

    Parameters
    ----------
    rules : those to draw.
    top : how many at most.

    Returns
    -------
    A Plotly figure.

    Examples
    --------
    >>> rule_scatter(wb.mine_rules([["a", "b"]], min_count=1)).layout.title.text
    'Support against confidence'
    """
    return figures.rule_scatter(require_rules(rules), top)


def rule_matrix(rules: Rules, *, top: int = 20) -> Figure:
    """Antecedents by consequents, for `top` rules: the highest lifts of each consequent.

    Parameters
    ----------
    rules : those to draw.
    top : how many at most.

    Returns
    -------
    A Plotly figure.

    Examples
    --------
    >>> rule_matrix(wb.mine_rules([["a", "b"]], min_count=1), top=1).layout.title.text
    "Antecedents by consequents (1 of 2 rules: each consequent's highest lifts)"
    """
    return figures.rule_matrix(require_rules(rules), top)


def rule_graph(rules: Rules, *, top: int = 20) -> Figure:
    """Items joined through `top` rules: the highest lifts of each consequent.

    Parameters
    ----------
    rules : those to draw.
    top : how many at most.

    Returns
    -------
    A Plotly figure.

    Examples
    --------
    >>> rule_graph(wb.mine_rules([["a", "b"]], min_count=1)).data[2].text
    ('a', 'b')
    """
    return figures.rule_graph(require_rules(rules), top)
