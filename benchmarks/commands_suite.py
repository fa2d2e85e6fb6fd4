"""Whole processes, first runs among them, and a large result through each way out and back."""

import json
import sys
from functools import partial

import pandas as pd

import wekabridge as wb
from benchmarks.harness import SCRATCH, Table, data, duration, isolated, process_medians, ratio, timed
from wekabridge.runtime.garbage import collection_paused

TINY = [
    "describe arff/eight_baskets.csv",
    "itemsets arff/eight_baskets.csv --min-count 2",
    "rules arff/eight_baskets.csv --min-count 2 --format csv",
    "weka arff/eight_baskets.arff --engine native",
    "check arff/eight_baskets.csv --rules {}/rules.csv",
    "convert arff/eight_baskets.csv {}/eight.arff",
    "discover arff/eight_baskets.csv",
    "similar arff/eight_baskets.csv",
    "resilient arff/sequences.txt",
    "cluster arff/boxes.arff -k 3",
    "report arff/eight_baskets.csv -o {}/report.html",
]


OUR_SCRIPT = "import sys, wekabridge as wb; assert wb.read_arff(sys.argv[1]).to_pandas().shape == (14, 5)"
LIAC_SCRIPT = """
import sys, arff, pandas
found = arff.load(open(sys.argv[1]))
assert pandas.DataFrame(found["data"], columns=[name for name, _ in found["attributes"]]).shape == (14, 5)
"""


def _first_runs():
    wb.write_results(wb.mine_rules("arff/eight_baskets.csv", min_count=2), SCRATCH / "rules.csv")
    rows, weather = Table("Process", "First run", "Later runs", "Ratio"), data("weka/weather.nominal.arff")
    small = [(f"`wekabridge {words.split()[0]}`", words, 5) for words in ["--help", *TINY]]
    groceries = f"rules {data('baskets/groceries.csv')} --min-count 10"
    large = "`wekabridge rules` on groceries, which has to compile", groceries, 1
    for name, words, runs in [*small, large]:
        command = [sys.executable, "-m", "wekabridge", *words.format(SCRATCH).split()]
        process_medians((command, False), runs=1)
        cold, warm = process_medians((command, True), (command, False), runs=runs)
        rows.add(name, duration(cold), duration(warm), ratio(cold / warm))
    ours, theirs = ([sys.executable, "-c", script, weather] for script in (OUR_SCRIPT, LIAC_SCRIPT))
    cold, warm, liac = process_medians((ours, True), (ours, False), (theirs, False), runs=15)
    beside = f"{ratio(cold / liac)} and {ratio(warm / liac)} the {duration(liac)} of liac-arff with pandas"
    rows.add("A script that reads 14 rows of ARFF into pandas", duration(cold), duration(warm), beside)
    return str(rows)


@collection_paused()
def _with_pandas(path):
    """The quickest way that we know: each distinct cell of a CSV is parsed once, and the collector is paused."""
    if path.suffix == ".json":
        frame = pd.DataFrame(json.loads(path.read_bytes())["rules"])
        return frame.assign(**{side: frame[side].map(frozenset) for side in ("antecedents", "consequents")})
    frame = pd.read_csv(path, dtype={"settings": str})
    for side in ("antecedents", "consequents"):
        codes, distinct = frame[side].factorize()
        frame[side] = pd.Series([frozenset(json.loads(cell)) for cell in distinct]).to_numpy()[codes]
    return frame


def _digest(frame):
    return len(frame), int((frame["antecedents"].map(len) * frame["count"]).sum())


def _ways_out():
    rules = wb.mine_rules(data("fimi/chess.dat"), min_count=2400, min_confidence=0.9)
    ways = Table(f"{len(rules):,} rules", "Out", "Loaded again", "pandas, with the sets", "Ratio")
    ways.add("`.to_pandas()`", duration(timed(rules.to_pandas).seconds), "", "", "")
    ways.add("`.to_text()`", duration(timed(rules.to_text).seconds), "", "", "")
    for suffix in ("parquet", "csv", "json", "xlsx"):
        path, saved = SCRATCH / f"many.{suffix}", rules[:100_000] if suffix == "xlsx" else rules
        out = timed(partial(wb.write_results, saved, path))
        back, beside = timed(partial(wb.read_results, path), lambda own: _digest(own.to_pandas())), ("", "")
        assert back.digest == _digest(saved.to_pandas())
        if suffix in ("csv", "json"):
            theirs = isolated(lambda path=path: (partial(_with_pandas, path), _digest))
            assert theirs.digest == back.digest
            beside = duration(theirs.seconds), ratio(theirs.seconds / back.seconds)
        name = suffix + ", the first 100,000" * (saved is not rules)
        ways.add(name, duration(out.seconds), duration(back.seconds), *beside)
        path.unlink()
    return str(ways)


def tables():
    return _first_runs(), _ways_out()
