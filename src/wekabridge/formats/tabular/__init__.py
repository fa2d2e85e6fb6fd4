"""Delimited text, spreadsheets and frames, as rows and columns."""
