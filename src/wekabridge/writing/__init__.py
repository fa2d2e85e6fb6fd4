"""Baskets and tables laid out as files that read back the same."""
