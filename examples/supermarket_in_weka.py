"""Run Weka on a basket ARFF and read its rules: python examples/supermarket_in_weka.py [FILE.arff]"""

import sys

import wekabridge as wb

data = wb.read_arff(sys.argv[1] if len(sys.argv) > 1 else "arff/shop.arff")

print("By confidence:")
for rule in wb.run_weka(data, "-N 5").rules:
    print(f"  {sorted(rule.antecedent)} ({rule.antecedent_count}) => {sorted(rule.consequent)} ({rule.count})")

by_lift = wb.run_weka(data, "-N 5 -T 1")
print(f"\nBy lift:\n{by_lift.rules}\n{wb.check(data, by_lift).verdict()}")

# -Z ignores each attribute's first label: absence in {f,t}, but the only label in {t}.
with_z = wb.run_weka(data, "-N 5 -Z")
print(f"\nWith -Z: {len(with_z.rules)} rules.", *with_z.notes)
