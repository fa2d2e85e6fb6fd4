"""Cluster a table and compare with its last column: python examples/em_clustering.py [FILE [K]]"""

import sys

import wekabridge as wb

data = wb.read_table(sys.argv[1] if len(sys.argv) > 1 else "arff/boxes.arff")
print(wb.fit_mixture(data, int(sys.argv[2]) if len(sys.argv) > 2 else 3, label=data.attributes[-1].name))
