"""Driving Weka, checking it, and the native engine, on supermarket.arff."""

import os
import subprocess
import sys
import time
from functools import partial

import wekabridge as wb
from benchmarks.harness import SCRATCH, Table, data, duration, ratio, timed
from wekabridge.formats.arff.writing import arff_bytes
from wekabridge.weka import instances, java_objects, server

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


def _whole_commands(path):
    """Medians of interleaved runs, because a JVM's start varies."""
    commands = [
        [sys.executable, "-m", "wekabridge", "check", path],
        [sys.executable, "-c", BARE_SCRIPT, path],
    ]
    times = [[], []]
    for _ in range(7):
        for own, command in zip(times, commands, strict=True):
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            own.append(time.perf_counter() - start)
    return [sorted(own)[3] for own in times]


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
    ours, bare = _whole_commands(path)
    rows.add(
        "The whole `check` command",
        duration(ours),
        f"{duration(bare)}, a bare wrapper script",
        ratio(ours / bare, 1.25, at_most=True),
        "at most 1.25x",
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
