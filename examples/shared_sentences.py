"""Documents that share sentences: python examples/shared_sentences.py [FILE or FOLDER]"""

import sys

import wekabridge as wb

documents = wb.read_transactions(sys.argv[1] if len(sys.argv) > 1 else "arff/documents.txt", layout="sentences")

# Transposed, each sentence is a basket of the documents that hold it.
for group in wb.mine_itemsets(documents.transpose(), min_count=3, min_size=2, kind="closed").top(10, by="count"):
    print(f"documents {sorted(group.items)} share {group.count} sentences")
