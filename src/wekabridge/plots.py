"""Plotly figures of baskets and rules. They need the `plots` extra."""

from wekabridge.api.plots import basket_sizes, item_frequencies, rule_graph, rule_matrix, rule_scatter

__all__ = ["basket_sizes", "item_frequencies", "rule_graph", "rule_matrix", "rule_scatter"]
