"""Saved itemsets and rules. Every row carries its counts, and a header the rest, so a result loads again whole."""
