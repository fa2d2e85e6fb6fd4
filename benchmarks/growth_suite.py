"""Every public function on wide, long, dense and skewed baskets, at two sizes ten times apart."""

import io
import os
import warnings
from functools import cached_property, partial

import numpy as np

import wekabridge as wb
from benchmarks.harness import SCRATCH, Table, duration, isolated, ratio

PATIENCE_SECONDS = 20


def _baskets(shape, scale):
    """At `scale` 10 there are ten times the entries. A pattern is planted, so that every job has work."""
    rng = np.random.default_rng(0)
    if shape == "wide":  # ever more distinct items, in as many baskets
        rows = rng.integers(5000 * scale, size=(500, 30 * scale))
    elif shape == "long":
        rows = rng.integers(100, size=(10_000 * scale, 5))
    elif shape == "dense":
        rows = np.arange(16) * 2 + (rng.random((3000 * scale, 16)) < 0.25)
    else:  # a few items in most baskets, a long tail, and one basket that holds it all
        rows = np.minimum(rng.zipf(1.4, size=(5000 * scale, 6)), 1000 * scale)
    baskets = [[f"i{item}" for item in dict.fromkeys(row)] for row in rows.tolist()]
    for basket in baskets[::3]:
        basket += ["tea", "milk", "sugar"]
    return baskets + [[f"i{item}" for item in range(1000 * scale)]] * (shape == "skewed")


class Inputs:
    """Made when a job asks, before it is timed."""

    def __init__(self, shape, scale):
        self.lists = _baskets(shape, scale)
        self.baskets = wb.to_transactions(self.lists)
        self.itemsets = wb.mine_itemsets(self.baskets, min_support=0.1, max_size=4)
        self.rules = wb.mine_rules(self.baskets, min_support=0.1, min_confidence=0.5, max_size=4)

    @cached_property
    def points(self):
        return np.random.default_rng(0).normal(size=(len(self.baskets), 2)) + 5 * (self.baskets.rows.sizes % 2)[:, None]

    @cached_property
    def categories(self):
        return {item: item[:2] for item in self.baskets.items}

    def saved(self, name, write, what, **options):
        write(what, SCRATCH / name, **options)
        return SCRATCH / name

    @cached_property
    def csv(self):
        return self.saved("growth.csv", wb.write_transactions, self.baskets)

    @cached_property
    def arff(self):
        return self.saved("growth.arff", wb.write_arff, self.baskets, sparse=True)


NATIVE = {"options": "-M 0.2 -N 100 -Z", "engine": "native"}
JOBS = {
    "to_transactions": lambda x: partial(wb.to_transactions, x.lists),
    "emoji_transactions": lambda x: partial(wb.emoji_transactions, [" 🍕 ".join(each) for each in x.lists]),
    "read_transactions": lambda x: partial(wb.read_transactions, x.csv, layout="basket", header=False),
    "read_transactions, order lines": lambda x: partial(
        wb.read_transactions, x.saved("growth-lines.csv", wb.write_transactions, x.baskets, layout="long")
    ),
    "write_transactions": lambda x: partial(wb.write_transactions, x.baskets, SCRATCH / "growth-out.csv"),
    "read_arff": lambda x: partial(wb.read_arff, x.arff),
    "write_arff, sparse": lambda x: partial(wb.write_arff, x.baskets, io.BytesIO(), sparse=True),
    "read_table": lambda x: partial(wb.read_table, x.arff),
    "write_table": lambda x: partial(wb.write_table, wb.read_arff(x.arff), SCRATCH / "growth-out.arff"),
    "convert": lambda x: partial(wb.convert, x.arff, SCRATCH / "growth-out.csv", to_layout="basket"),
    "to_dataset": lambda x: partial(wb.to_dataset, x.baskets),
    "transpose": lambda x: x.baskets.transpose,
    "to_long": lambda x: x.baskets.to_long,
    "scan_candidates": lambda x: partial(wb.scan_candidates, x.baskets, x.lists[:200], min_count=2),
    "plots.basket_sizes": lambda x: partial(wb.plots.basket_sizes, x.baskets),
    "plots.item_frequencies": lambda x: partial(wb.plots.item_frequencies, x.baskets),
    "plots.rule_graph": lambda x: partial(wb.plots.rule_graph, x.rules),
    "describe": lambda x: partial(wb.describe, x.baskets),
    "mine_itemsets": lambda x: partial(wb.mine_itemsets, x.baskets, min_support=0.1, max_size=4),
    "mine_itemsets, closed": lambda x: partial(wb.mine_itemsets, x.baskets, min_support=0.1, kind="closed"),
    "mine_itemsets, top": lambda x: partial(wb.mine_itemsets, x.baskets, top=100),
    "mine_rules": lambda x: partial(wb.mine_rules, x.baskets, min_support=0.1, max_size=4),
    "mine_rules, top by leverage": lambda x: partial(wb.mine_rules, x.baskets, top=10, by="leverage"),
    "discover": lambda x: partial(wb.discover, x.baskets),
    "count_itemsets": lambda x: partial(wb.count_itemsets, x.baskets, x.lists[:200]),
    "apriori_steps": lambda x: partial(wb.apriori_steps, x.baskets, min_support=0.3),
    "resilient_itemsets": lambda x: partial(wb.resilient_itemsets, x.lists, min_support=0.3, epsilon=0.5),
    "most_similar, to one": lambda x: partial(wb.most_similar, x.baskets, 0),
    "similar_pairs, of 2,000": lambda x: partial(wb.similar_pairs, x.baskets[:2000], min_similarity=0.9),
    "compare": lambda x: partial(wb.compare, x.baskets[::2], x.baskets[1::2]),
    "compare_items": lambda x: partial(wb.compare_items, x.baskets[::2], x.baskets[1::2]),
    "evaluate": lambda x: partial(wb.evaluate, x.rules, x.baskets),
    "recommend": lambda x: partial(x.rules.recommend, x.lists),
    "recount": lambda x: partial(x.rules.recount, x.baskets),
    "roll_up": lambda x: partial(x.rules.roll_up, x.categories),
    "significant": lambda x: x.rules.significant,
    "without_redundant": lambda x: x.rules.without_redundant,
    "to_pandas": lambda x: x.rules.to_pandas,
    "write_results": lambda x: partial(wb.write_results, x.rules, SCRATCH / "growth-rules.csv"),
    "read_results": lambda x: partial(wb.read_results, x.saved("growth-rules.csv", wb.write_results, x.rules)),
    "write_report": lambda x: partial(wb.write_report, x.rules, SCRATCH / "growth.html"),
    "run_weka, native": lambda x: partial(wb.run_weka, x.arff, **NATIVE),
    "check, a run": lambda x: partial(wb.check, x.arff, wb.run_weka(x.arff, **NATIVE)),
    "check, a table": lambda x: partial(wb.check, x.baskets, x.rules.to_pandas()),
    "fit_mixture": lambda x: partial(wb.fit_mixture, x.points, 2, restarts=2),
}


def tables():
    warnings.simplefilter("ignore")
    chosen = {name: job for name, job in JOBS.items() if os.environ.get("JOB", "") in name}
    tiny = Inputs("long", 1)
    for job in chosen.values():
        job(tiny)()
    shapes = ("wide", "long", "dense", "skewed")
    inputs = {shape: [Inputs(shape, scale) for scale in (1, 10)] for shape in shapes}
    rows = Table("Function", *shapes)
    for name, job in chosen.items():
        cells = []
        for shape in shapes:
            small, large = (isolated(lambda job=job, own=own: (job(own),), PATIENCE_SECONDS) for own in inputs[shape])
            growth = small and large and f"{ratio(large.seconds / small.seconds)}, {duration(large.seconds)}"
            cells.append(growth or "no result")
        rows.add(name, *cells)
    return [str(rows)]
