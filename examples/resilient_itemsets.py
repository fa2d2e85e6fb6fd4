"""Itemsets that occur close together in sequences: python examples/resilient_itemsets.py [FILE]"""

import sys

import wekabridge as wb

print(wb.resilient_itemsets(sys.argv[1] if len(sys.argv) > 1 else "arff/sequences.txt").to_text())

sequence = "ABBBBBCDEAFBC"
print(f"\nIn {sequence}, for A, B and C:")
print("  shortest:       ", wb.shortest_window(sequence, "ABC"))
print("  fewest outliers:", wb.fewest_outlier_window(sequence, "ABC"))
