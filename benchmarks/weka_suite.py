"""Driving Weka, checking it, and the native engine, on supermarket.arff."""

import os
import random
import sys
from functools import partial

import wekabridge as wb
from benchmarks.harness import SCRATCH, Table, data, duration, process_medians, ratio, timed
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
    wb.check(table, wb.run_weka(table, engine="native"))  # so that the warm runs find every kernel cached
    rows = Table("Job", "wekabridge", "Beside", "Ratio")
    warm, cold, bare = process_medians(
        ([*CHECK, path], False), ([*CHECK, path], True), ([sys.executable, "-c", BARE_SCRIPT, path], False)
    )
    beside = f"{duration(bare)}, a bare wrapper script"
    rows.add("The whole `check` command", duration(warm), beside, f"{ratio(warm / bare)} the time")
    rows.add("The same as a first run", duration(cold), "the same", f"{ratio(cold / bare)} the time")
    vote = data("weka/vote.arff")
    # The command's status is 0 only if every submission agrees.
    grading = [*CHECK, vote, "--rules", _submissions(vote), "-o", SCRATCH / "grades.xlsx"]
    every, one = process_medians((grading, False), ([*CHECK, vote], False), runs=5)
    rows.add(
        "Grading 200 submissions on vote.arff, a third with filters",
        duration(every),
        f"{duration(one)}, one `check` command",
        f"{ratio(every / one)} the time",
    )
    for name, own, options, algorithm in (
        ("Apriori, defaults", table, "", "apriori"),
        (f"Apriori, `{MANY}`", table, MANY, "apriori"),
        ("Apriori, ten times the rows", wb.read_arff(SCRATCH / "supermarket-10.arff"), "", "apriori"),
        ("FPGrowth, defaults", table, "", "fpgrowth"),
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
            ratio(java / native.seconds),
        )
        if own is table and algorithm == "apriori":
            full = timed(partial(wb.check, own, runs[0]), lambda report: report.ok and report.complete)
            assert full.digest
            rows.add(
                f"Full check of {name}",
                duration(full.seconds),
                "the same",
                f"{full.seconds / java:.1%}",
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
            )
    wb.close_weka()
    server.start_jvm()
    ours, theirs = _extraction(table)
    rows.add(
        "Getting those rules out of Java",
        duration(ours),
        f"{duration(theirs)}, the wrapper's objects",
        ratio(theirs / ours),
    )
    return [str(rows)]
