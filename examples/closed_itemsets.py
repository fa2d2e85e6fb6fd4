"""How much closed and maximal itemsets condense: python examples/closed_itemsets.py [FILE [MIN_COUNT]]"""

import sys

import wekabridge as wb

baskets = wb.read_transactions(sys.argv[1] if len(sys.argv) > 1 else "arff/eight_baskets.csv")
min_count = int(sys.argv[2]) if len(sys.argv) > 2 else max(2, len(baskets) // 10)

for kind in ("frequent", "closed", "maximal"):
    print(wb.mine_itemsets(baskets, min_count=min_count, kind=kind).sort("support"), end="\n\n")
