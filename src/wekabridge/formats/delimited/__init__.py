"""Text whose cells are set apart by a separator: CSV, TSV, FIMI and their kin."""
