"""A user's script, which `test_surface.py` gives to strict mypy. It is not run."""

import io
import sys
from pathlib import Path

import numpy as np

import wekabridge as wb

lists = [["milk", "tea"], ["tea"]]
categories = {"milk": "drinks"} | wb.read_categories("categories.csv", header=True)
baskets = wb.read_transactions(Path("orders.csv"), id="order", item=["item"], layout="long")
table = wb.read_arff(io.StringIO("")) or wb.read_table("iris.csv", bins={"size": [0, 1.5]})
table = wb.Dataset.from_liac(wb.Dataset.from_pandas(table.to_pandas()).to_liac())
baskets = wb.to_transactions(np.eye(2)) or wb.emoji_transactions(["🍕"]) or wb.Transactions.from_lists({1: ["tea"]})
print(baskets[0][0], baskets[:2].transpose().to_lists(), baskets.to_onehot(), baskets.to_long(), baskets.item_counts())
print(baskets.roll_up(categories).unmapped(categories), baskets.settings["data"], wb.to_dataset(lists).to_lists())

itemsets = wb.mine_itemsets(lists, min_support=0.5, kind="closed", client=2)
rules = wb.mine_rules(itemsets, min_count=1, min_lift=1.2, in_consequent="tea", lowercase=True)
rules = rules.filter(min_confidence=0.5).without_redundant().significant(correction="holm").sort(["lift", "count"])
rules = rules.recount(table).roll_up(categories).top(3, "lift").head()[rules.measure("size") > 1]
lift: float = rules[0].lift + sum(itemset.support for itemset in itemsets.filter(max_size=2))
print(wb.discover("arff/shop.csv", 5, by="lift", direction="negative")["rule"])
orders = wb.read_transactions("orders.csv", where={"Country": ["France"]}, value=["Qty", "Price"], group="Region")
print(wb.compare(orders), wb.compare_items(orders, lists), rules.basket_ids(0), rules.filter(min_value=9).sort("value"))
evaluation: wb.Evaluation = wb.evaluate(rules, orders, k=3)
print(rules.p_values(), rules.recommend(["tea"]), rules["lift"], rules.to_text(), wb.measures.lift(0.5, 0.5, 0.5))
print(rules.to_pandas("phi"), rules.to_arrow(), rules.to_polars(), rules.to_markdown() + rules.to_latex(["jaccard"]))
print(wb.to_transactions("held out.csv", like=rules), wb.count_itemsets(baskets, [{"tea"}]).tolist())

candidates = wb.prune_candidates(wb.generate_candidates(itemsets, method="join"), itemsets)
print(wb.scan_candidates(lists, candidates, min_count=1), wb.apriori_steps(lists, min_count=1).levels)
print(wb.describe(baskets).mean_size, wb.most_similar(baskets, 0), wb.similar_pairs(baskets, min_similarity=0.5))
print(wb.jaccard("ab", "b"), wb.shortest_window("abc", "a"), wb.fewest_outlier_window("abc", "a"))
print(wb.resilient_itemsets([[1, 2]], min_count=1, epsilon=0), wb.fit_mixture(table, 2, choose_by="nmi").nmi)

table = wb.apply_filters(table, "Remove -R 1", class_column="class")
run = wb.run_weka(table, "-N 5", algorithm="fpgrowth", engine="native")
report = wb.check(table, run) or wb.check("shop.csv", rules, min_support=0.1)
print(report.verdict(), report.explain(1), run.settings["thresholds"], wb.verify_arff("a.arff"), wb.to_instances(table))
print(wb.check_all(table, "submissions"), report.runs[0].unchecked[0].reason)
wb.close_weka()

wb.write_arff(table, sys.stdout, sparse=True)
wb.write_table(table, "table.xlsx")
wb.write_transactions(baskets, "baskets.csv", layout="onehot")
wb.write_results(wb.read_results("rules.csv"), "rules.xlsx", measures=["phi"])
wb.write_report(report, "report.html", data=baskets)
print(wb.convert("a.csv", "a.arff", to_layout="long").ok)
print(wb.plots.item_frequencies(baskets), wb.plots.basket_sizes(lists), wb.plots.rule_scatter(rules))
print(wb.plots.rule_matrix(rules), wb.plots.rule_graph(run.rules))

wb.mine_itemsets(lists, min_count=1, kind="closd")  # type: ignore[arg-type]
wb.mine_itemsets(lists, min_suport=0.1)  # type: ignore[call-arg]
wb.mine_itemsets(7, min_count=1)  # type: ignore[arg-type]
wb.mine_rules(lists, min_count=1, min_lfit=2)  # type: ignore[call-arg]
wb.read_transactions("a.csv", layout="one-hot")  # type: ignore[arg-type]
wb.read_transactions("a.csv", seperator=";")  # type: ignore[call-arg]
wb.run_weka(table, engine="jvm")  # type: ignore[arg-type]
wb.check(table, min_confidense=0.5)  # type: ignore[call-arg]
rules.filter(min_lfit=2)  # type: ignore[call-arg]
rules.significant(correction="hom")  # type: ignore[arg-type]
rules.sort("lfit")  # type: ignore[arg-type]
print(rules.settings["treshold"])  # type: ignore[typeddict-item]
