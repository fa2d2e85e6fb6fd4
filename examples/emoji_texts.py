"""Mine the emoji of texts, one a line: python examples/emoji_texts.py [FILE.txt]"""

import sys

import wekabridge as wb

posts = wb.read_transactions(sys.argv[1] if len(sys.argv) > 1 else "arff/emoji_posts.txt", keep="food-drink")
print(wb.describe(posts, top=5), wb.mine_itemsets(posts, min_support=0.02, min_size=3, max_size=3), sep="\n\n")

pairs = [itemset.items for itemset in wb.mine_itemsets(posts, min_support=0.02, min_size=2, max_size=2)]
candidates = wb.generate_candidates(pairs, method="extend")
unpruned = wb.prune_candidates(candidates, pairs)
frequent = wb.scan_candidates(posts, unpruned, min_support=0.02)
print(
    f"\n{len(pairs)} pairs give {len(candidates)} candidates; {len(unpruned)} pass pruning, {len(frequent)} the scan.\n"
)

rules = wb.mine_rules(posts, min_support=0.02, min_lift=3).top(5, by="mutual_information")
print(rules.to_pandas()[["antecedents", "consequents", "lift", "mutual_information"]].to_string())

print(f"\nMost like {posts[0]}:\n{wb.most_similar(posts, 0, k=3)[['jaccard', 'text']].to_string()}")
