"""From baskets to a DataFrame of rules, and working with many rules beside R's arules."""

import shutil
import subprocess
from functools import partial

import mlxtend.frequent_patterns as mlxtend
import numpy as np
import rusket

import wekabridge as wb
from benchmarks import peers
from benchmarks.harness import SCRATCH, Table, data, duration, race, ratio, timed, versus
from wekabridge.model.rule_arrays import rule_texts

COLUMNS = [
    "antecedent support",
    "consequent support",
    "support",
    "confidence",
    "lift",
    "leverage",
    "conviction",
]
IN_R = """
suppressMessages(library(arules))
arguments <- commandArgs(TRUE)
baskets <- read.transactions(arguments[1], sep = ",", quote = "")
settings <- list(support = 2.5 / length(baskets), confidence = 0.49999, minlen = 2, maxlen = 50, maxtime = 0)
rules <- apriori(baskets, parameter = settings, control = list(verbose = FALSE))
best <- function(job) min(replicate(3, system.time(job())[["elapsed"]]))
fisher <- function() interestMeasure(rules, "fishersExactTest", baskets)
cat(best(function() is.redundant(rules)), best(fisher))
found <- data.frame(rules = labels(rules), redundant = is.redundant(rules), p = fisher(), quality(rules))
write.csv(found, arguments[2], row.names = FALSE)
"""


def _digest(height, frame):
    counts = [np.rint(frame[name].to_numpy(float) * height).astype(np.int64) for name in COLUMNS[:3]]
    return len(frame), int((counts[0] * 7 + counts[1] * 3 + counts[2] ** 2).sum())


def _to_frame():
    rows = Table("Data", "Count", "Confidence", "Rules", "To a DataFrame", "Faster peer", "Ratio")
    for name, count, confidence in (
        ("fimi/chess.dat", 2400, 0.9),
        ("fimi/T10I4D100K.dat", 100, 0.5),
        ("baskets/groceries.csv", 3, 0.5),
    ):
        frame = peers.load_frame(data(name))
        digest, support = partial(_digest, len(frame)), (count - 0.5) / len(frame)
        options = {"num_itemsets": len(frame), "min_threshold": confidence - 1e-9, "return_metrics": COLUMNS}

        def ours(frame=frame, count=count, confidence=confidence):
            return wb.mine_rules(frame, min_count=count, min_confidence=confidence).to_pandas()

        def theirs(library, frame=frame, support=support, options=options):
            return library.association_rules(library.fpgrowth(frame, min_support=support, use_colnames=True), **options)

        contenders = {
            name: lambda own=own, digest=digest, theirs=theirs: (partial(theirs, own), digest)
            for name, own in (("rusket", rusket), ("mlxtend", mlxtend))
        }
        timings = race(lambda ours=ours, digest=digest: (ours, digest), contenders)
        rows.add(
            data(name).stem,
            count,
            confidence,
            f"{timings['wekabridge'].digest[0]:,}",
            *versus(timings)[1],
        )
    return str(rows)


def _beside_arules():
    import pandas as pd

    rows, path = Table("Job", "wekabridge", "Beside", "Ratio"), data("baskets/groceries.csv")
    baskets = wb.read_transactions(path)
    rules = wb.mine_rules(baskets, min_count=3, min_confidence=0.5, max_consequent_size=1)
    if shutil.which("Rscript"):
        printed = subprocess.run(
            ["Rscript", "-e", IN_R, path, SCRATCH / "arules.csv"], check=True, capture_output=True, text=True
        )
        theirs = pd.read_csv(SCRATCH / "arules.csv").set_index("rules")
        assert wb.check(baskets, SCRATCH / "arules.csv", min_count=3, min_confidence=0.5).ok

        def keys(labels):
            return [
                (frozenset(left.strip("{}").replace(", ", ",").split(",")), right.strip("{}"))
                for left, right in (each.split(" => ") for each in labels)
            ]

        pruning, testing = (
            timed(rules.without_redundant, lambda kept: set(keys(rule_texts(kept).to_pylist()))),
            timed(rules.p_values, lambda p: p),
        )
        assert pruning.digest == set(keys(theirs.index[~theirs["redundant"]]))
        by_rule = dict(zip(keys(theirs.index), theirs["p"], strict=True))
        assert np.allclose(
            testing.digest, [by_rule[key] for key in keys(rule_texts(rules).to_pylist())], rtol=1e-7, atol=0
        )
        jobs = (f"Redundancy among {len(rules):,} rules", pruning), ("Their Fisher p-values", testing)
        for (job, ours), seconds in zip(jobs, map(float, printed.stdout.split()), strict=True):
            rows.add(
                job,
                duration(ours.seconds),
                f"{duration(seconds)} arules",
                ratio(seconds / ours.seconds),
            )
    else:
        rows.add("Redundancy and p-values", "", "not run: Rscript with arules is not on PATH", "")
    frequent = wb.mine_rules(baskets, top=10_000, min_confidence=0.1)
    lists = (baskets.to_lists() * 11)[:100_000]
    rows.add(
        "Recommending for 100,000 baskets from 10,000 rules",
        duration(timed(partial(frequent.recommend, lists)).seconds),
        "",
        "",
    )
    return str(rows)


def tables():
    wb.mine_rules(wb.read_transactions("arff/shop.csv").to_onehot(), min_count=2).to_pandas()
    return _to_frame(), _beside_arules()
