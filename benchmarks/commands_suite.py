"""Start-up times, and a large result through each way out."""

import os
import subprocess
import sys
import tempfile
from functools import partial

import wekabridge as wb
from benchmarks.harness import SCRATCH, Table, data, duration, timed

TINY = [
    "describe arff/eight_baskets.csv",
    "itemsets arff/eight_baskets.csv --min-count 2",
    "rules arff/eight_baskets.csv --min-count 2 --format csv",
    "weka arff/eight_baskets.arff --engine native",
    "check arff/eight_baskets.csv --rules {}/rules.csv",
    "convert arff/eight_baskets.csv {}/eight.arff",
    "similar arff/eight_baskets.csv",
    "resilient arff/sequences.txt",
    "cluster arff/boxes.arff -k 3",
    "report arff/eight_baskets.csv -o {}/report.html",
]


def _command(words, **environment):
    command = [sys.executable, "-m", "wekabridge", *words.format(SCRATCH).split()]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)


def _first_call():
    script = "import time, wekabridge as wb; mine = wb.mine_itemsets\n"
    script += "t = time.perf_counter(); mine('arff/shop.csv', min_count=2); print(time.perf_counter() - t)"
    with tempfile.TemporaryDirectory() as cache:
        run = partial(
            subprocess.run,
            [sys.executable, "-c", script],
            capture_output=True,
            check=True,
            env=os.environ | {"NUMBA_CACHE_DIR": cache},
        )
        return [float(run().stdout) for _ in range(2)]


def tables():
    wb.write_results(wb.mine_rules("arff/eight_baskets.csv", min_count=2), SCRATCH / "rules.csv")
    rows = Table("Start-up", "Time", "Target")
    for name, seconds, target in zip(
        ("First mining call ever", "First mining call of a later process"),
        _first_call(),
        (10, 0.5),
        strict=True,
    ):
        rows.add(name, duration(seconds) + ", **missed**" * (seconds > target), f"{target} s")
    for words in ["--help", *TINY]:
        _command(words)
        seconds, target = timed(partial(_command, words)).seconds, 0.3 if words == "--help" else 1.5
        rows.add(
            f"`wekabridge {words.split()[0]}`",
            duration(seconds) + ", **missed**" * (seconds > target),
            f"{target} s",
        )
    rules = wb.mine_rules(data("fimi/chess.dat"), min_count=2400, min_confidence=0.9)
    ways = Table(f"{len(rules):,} rules", "Out", "Loaded again")
    ways.add("`.to_pandas()`", duration(timed(rules.to_pandas).seconds), "")
    ways.add("`.to_text()`", duration(timed(rules.to_text).seconds), "")
    for suffix in ("parquet", "csv", "json", "xlsx"):
        path, saved = SCRATCH / f"many.{suffix}", rules[:100_000] if suffix == "xlsx" else rules
        out, back = timed(partial(wb.write_results, saved, path)), timed(partial(wb.read_results, path), len)
        assert back.digest == len(saved)
        ways.add(
            suffix + ", the first 100,000" * (saved is not rules),
            duration(out.seconds),
            duration(back.seconds),
        )
        path.unlink()
    return str(rows), str(ways)
