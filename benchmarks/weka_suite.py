"""Driving Weka, checking it, and the native engine, on supermarket.arff."""

import os
import random
import subprocess
import sys
import time
from functools import partial

import wekabridge as wb
from benchmarks.harness import SCRATCH, Table, data, duration, ratio, timed
from wekabridge.formats.arff.writing import arff_bytes
from wekabridge.weka import instances, java_objects, server

CHECK = [sys.executable, "-m", "wekabridge", "check"]
MANY = "-N 100000 -C 0.7"
BARE_SCRIPT = """
import sys
import weka.core.jvm as jvm
from weka.associations import Associator
from weka.core.converters import Loader
jvm.start()
associator = Associator(classname="weka.associations.Apriori")
associator.build_associations(Loader(classname="weka.core.converters.ArffLoader").load_file(sys.argv[1]))
print(associator)
jvm.stop()
"""


def _medians(*commands):
    """Of interleaved runs, because a JVM's start varies."""
    times = [[], []]
    for _ in range(7):
        for own, command in zip(times, commands, strict=True):
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            own.append(time.perf_counter() - start)
    return [sorted(own)[3] for own in times]


def _submissions(path, count=200):
    """A folder of Explorer outputs, each with options of its own, and a third of them with filters of their own."""
    folder, rng, original = SCRATCH / "submissions", random.Random(0), wb.read_arff(path)
    folder.mkdir(exist_ok=True)
    for number in range(count):
        removed = ",".join(map(str, sorted(rng.sample(range(1, 18), 3))))
        filters = [f"Remove -R {removed}", "ReplaceMissingValues"][: rng.randint(1, 2)] if number % 3 == 0 else []
        table, algorithm = wb.apply_filters(original, *filters), rng.choice(["Apriori", "Apriori", "FPGrowth"])
        options = f"-N {rng.randint(5, 30)} -M {rng.choice([0.1, 0.2, 0.3])} {rng.choice(['-C 0.8', '-C 0.9', '-T 1'])}"
        text = wb.run_weka(table, options, algorithm=algorithm, engine="native").text
        head = f"Scheme: weka.associations.{algorithm} {options}\nRelation: {table.relation}\nInstances: {len(table)}"
        (folder / f"{number}.txt").write_text(f"{head}\n{text}")
    return folder


def _through_the_wrapper(associator):
    return [
        (
            *(
                [f"{item.attribute.name}={item.item_value}" for item in side]
                for side in (rule.premise, rule.consequence)
            ),
            rule.premise_support,
            rule.consequence_support,
            rule.total_support,
            list(rule.metric_values),
        )
        for rule in associator.association_rules()
    ]


def _extraction(table):
    from weka.associations import Associator
    from weka.core.dataset import Instances

    live = java_objects.read_instances(arff_bytes(table))
    associator = Associator(classname="weka.associations.Apriori", options=MANY.split())
    associator.build_associations(Instances(live))
    ours = timed(
        lambda: instances.rules_from(java_objects.copy_rules(associator.jobject, live), table.attributes),
        lambda rules: rules.counts.tolist(),
    )
    theirs = timed(partial(_through_the_wrapper, associator), lambda rules: [rule[4] for rule in rules])
    assert ours.digest == theirs.digest
    return ours.seconds, theirs.seconds


def tables():
    os.environ["WEKA_HOME"] = str(SCRATCH)
    path = data("weka/supermarket.arff")
    table, text = wb.read_arff(path), path.read_text()
    (SCRATCH / "supermarket-10.arff").write_text(text + text.partition("@data")[2] * 9)
    rows = Table("Job", "wekabridge", "Beside", "Ratio", "Target")
    ours, bare = _medians([*CHECK, path], [sys.executable, "-c", BARE_SCRIPT, path])
    rows.add(
        "The whole `check` command",
        duration(ours),
        f"{duration(bare)}, a bare wrapper script",
        ratio(ours / bare, 1.25, at_most=True),
        "at most 1.25x",
    )
    vote = data("weka/vote.arff")
    # The command's status is 0 only if every submission agrees.
    every, one = _medians([*CHECK, vote, "--rules", _submissions(vote), "-o", SCRATCH / "grades.xlsx"], [*CHECK, vote])
    rows.add(
        "Grading 200 submissions on vote.arff, a third with filters",
        duration(every),
        f"{duration(one)}, one `check` command",
        ratio(every / one, 5, at_most=True),
        "at most 5x",
    )
    for name, own, options, algorithm, target in (
        ("Apriori, defaults", table, "", "apriori", 100),
        (f"Apriori, `{MANY}`", table, MANY, "apriori", 100),
        ("Apriori, ten times the rows", wb.read_arff(SCRATCH / "supermarket-10.arff"), "", "apriori", 100),
        ("FPGrowth, defaults", table, "", "fpgrowth", 20),
    ):
        runs = [wb.run_weka(own, options, algorithm=algorithm) for _ in range(2)]
        java, mine = (
            min(run.seconds for run in runs),
            partial(wb.run_weka, own, options, algorithm=algorithm, engine="native"),
        )
        native, printed = timed(mine, lambda run: run.text), timed(lambda mine=mine: mine().text)
        assert native.digest == runs[0].text
        rows.add(
            f"Native {name}",
            f"{duration(native.seconds)} ({duration(printed.seconds)} with its text)",
            f"{duration(java)}, Weka's mining",
            ratio(java / native.seconds, target),
            f"{target}x",
        )
        if own is table and algorithm == "apriori":
            full = timed(partial(wb.check, own, runs[0]), lambda report: report.ok and report.complete)
            assert full.digest
            rows.add(
                f"Full check of {name}",
                duration(full.seconds),
                "the same",
                f"{full.seconds / java:.1%}",
                "under 10%",
            )
        if options:
            recount = timed(
                lambda rules=runs[0].rules: rules.recount(wb.to_transactions(table)),
                lambda rules: rules.counts.tolist(),
            )
            assert recount.digest == runs[0].rules.counts.tolist()
            rows.add(
                f"Recount of its {len(runs[0].rules):,} rules",
                duration(recount.seconds),
                "the same",
                f"{recount.seconds / java:.1%}",
                "under 3%",
            )
    wb.close_weka()
    server.start_jvm()
    ours, theirs = _extraction(table)
    rows.add(
        "Getting those rules out of Java",
        duration(ours),
        f"{duration(theirs)}, the wrapper's objects",
        ratio(theirs / ours, 5),
        "5x",
    )
    return [str(rows)]
