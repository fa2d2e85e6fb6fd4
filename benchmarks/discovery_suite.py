"""The best itemsets, rules and subgroups, with no threshold."""

import json
import subprocess
import sys
from functools import partial

import numpy as np

import wekabridge as wb
from benchmarks.harness import SCRATCH, Table, data, duration, geometric_mean, isolated, ratio, timed

# OPUS Miner 0.1-1 is in no registry. Its seconds on one thread of this machine, and the best value that it finds.
OPUS = {
    "baskets/groceries.csv": {"leverage": (0.027, 0.0262914), "lift": (0.19, 28.1)},
    "fimi/chess.dat": {"leverage": (0.70, 0.134915), "lift": (0.027, 18.2629)},
    "fimi/T10I4D100K.dat": {"leverage": (1.38, 0.0114949), "lift": (0.098, 2605.04)},
    "fimi/retail.dat": {"leverage": (0.87, 0.055841), "lift": (2.7, 22040.5)},
}
PATIENCE = 30
IN_PYSUBGROUP = """
import json, sys, time
import pandas as pd, pysubgroup as ps
frame = pd.read_csv(sys.argv[1])
selectors = [ps.EqualitySelector(name, True) for name in frame if not name.startswith("total=")]
task = ps.SubgroupDiscoveryTask(frame, ps.BinaryTarget("total=high", True), selectors, ps.WRAccQF(), 20, 4)
times = []
for algorithm in [ps.DFS, ps.Apriori] * 3:
    start = time.perf_counter()
    found = algorithm().execute(task)
    times.append(time.perf_counter() - start)
print(json.dumps([min(times), found.to_dataframe()["quality"].tolist()]))
"""


def _itemsets():
    rows, ratios = Table("Best 100 itemsets", "By", "wekabridge", "OPUS Miner", "Ratio"), []
    for name, stated in OPUS.items():
        baskets = wb.read_transactions(data(name))
        for by, (seconds, best) in stated.items():
            ours = timed(partial(wb.discover, baskets, 100, by=by, varied=False), lambda found, by=by: found[by][0])
            assert np.isclose(ours.digest, best, rtol=1e-5, atol=0)
            ratios.append(seconds / ours.seconds)
            rows.add(data(name).stem, by, duration(ours.seconds), duration(seconds), ratio(ratios[-1]))
    rows.add("Geometric mean", "", "", "", ratio(geometric_mean(ratios)))
    return str(rows)


def _unbeaten(rules):
    """Of (antecedent, consequent, MI), best first, the MI of those that no more general one matches."""
    antecedents = {}
    for antecedent, consequent, value in rules:
        earlier = antecedents.setdefault(consequent, [])
        if not any(each < antecedent for each in earlier):
            earlier.append(antecedent)
            yield round(value, 8)


def _best_unbeaten(baskets, least):
    """Those that reach this value; with none, the best 100."""
    options, top = {"by": "mutual_information", "max_size": 4, "max_consequent_size": 1, "min_lift": 1}, 400
    while True:
        frame = wb.mine_rules(baskets, top=top, **options).to_pandas()
        values = list(_unbeaten(frame[["antecedents", "consequents", "mutual_information"]].itertuples(index=False)))
        if least is None and len(values) >= 100:
            return values[:100]
        if least is not None and frame["mutual_information"].min() < least - 1e-8:
            return [value for value in values if value >= least]
        top *= 10


def _kingfisher(baskets):
    import kingfisher_bnb

    lists, last = baskets.rows.to_lists(np.arange(len(baskets.items))), len(baskets.items) - 1
    options = {"q": 100, "l_max": 4, "t_type": 1, "m_threshold": 0.0, "measure_type": 4}

    def digest(rules):
        positive = (rule for rule in rules if rule.frequency_xa * len(lists) > rule.frequency_x * rule.frequency_a)
        return list(_unbeaten((set(rule.antecedent), rule.consequent, -rule.measure_value) for rule in positive))

    return partial(kingfisher_bnb.find_rules_from_data, data=lists, k=last, **options), digest


def _rules():
    rows, ratios = (
        Table("Best rules of up to four items by MI", "Rules: ours, its", "wekabridge", "kingfisher-bnb", "Ratio"),
        [],
    )
    for name in OPUS:
        baskets = wb.read_transactions(data(name))
        peer = isolated(partial(_kingfisher, baskets), PATIENCE)
        ours = timed(partial(_best_unbeaten, baskets, peer and peer.digest[-1]), list)
        assert peer is None or set(peer.digest) <= set(ours.digest)
        seconds, over = (peer.seconds, "") if peer else (PATIENCE, "over ")
        ratios.append(seconds / ours.seconds)
        found = f"{len(ours.digest)}, {len(peer.digest) if peer else 'none'}"
        times = duration(ours.seconds), over + duration(seconds)
        rows.add(data(name).stem, found, *times, over + ratio(ratios[-1]))
    rows.add("Geometric mean", "", "", "", "at least " + ratio(geometric_mean(ratios)))
    return str(rows)


def _pysubgroup(baskets):
    """It pins an old NumPy, so it gets an environment of its own."""
    python, table = SCRATCH / "pysubgroup" / "bin" / "python", SCRATCH / "subgroups.csv"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "pysubgroup"], check=True, stdout=sys.stderr)
    baskets.to_onehot().to_csv(table, index=False)
    printed = subprocess.run([python, "-c", IN_PYSUBGROUP, table], check=True, stdout=subprocess.PIPE).stdout
    return json.loads(printed.splitlines()[-1])


def _others():
    rows, baskets = Table("Job", "wekabridge", "Beside", "Ratio"), wb.read_transactions(data("weka/supermarket.arff"))
    options = {"consequent": "total=high", "top": 20, "by": "leverage", "max_antecedent_size": 4}
    ours = timed(partial(wb.mine_rules, baskets, **options), lambda rules: rules["leverage"])
    seconds, qualities = _pysubgroup(baskets)
    assert np.allclose(ours.digest, qualities)
    job = "Best 20 subgroups of up to four items, supermarket"
    rows.add(job, duration(ours.seconds), f"{duration(seconds)} pysubgroup", ratio(seconds / ours.seconds))

    def command(name):
        words = [name, data("baskets/online_retail.csv.gz"), "--item", "Description", "--id", "InvoiceNo"]
        run = partial(subprocess.run, [sys.executable, "-m", "wekabridge", *words, "--quantity", "Quantity"])
        run(check=True, capture_output=True)
        return timed(partial(run, check=True, capture_output=True)).seconds

    discover, describe = command("discover"), command("describe")
    share = ratio(discover / describe) + " the time"
    rows.add("`wekabridge discover`, Online Retail", duration(discover), f"{duration(describe)} `describe`", share)
    return str(rows)


def tables():
    return _itemsets(), _rules(), _others()
