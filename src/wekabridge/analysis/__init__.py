"""Summaries, similarity and clustering."""
