"""The four data types, and the counting and selection that need nothing else."""
