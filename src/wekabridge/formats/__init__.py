"""Bytes to chunks of cells, and back. Nothing here knows what a basket is."""
