"""The partitioned route: growth, overhead, and beside Spark."""

import logging
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from distributed import Client, LocalCluster

import wekabridge as wb
from benchmarks import generated, peers
from benchmarks.harness import SCRATCH, Table, data, duration, isolated, memory_mb, ratio, timed

SUPPORT = 0.0005


def _spark(path, count, height):
    from pyspark.ml.fpm import FPGrowth
    from pyspark.sql import SparkSession, functions

    settings = (
        SparkSession.builder.master("local[*]").config("spark.driver.memory", "12g").config("spark.ui.enabled", "false")
    )
    spark = (
        settings.config("spark.driver.bindAddress", "127.0.0.1").config("spark.driver.host", "127.0.0.1").getOrCreate()
    )

    def mine(file, support):
        baskets = (
            spark.read.text(str(file)).select(functions.split(functions.trim("value"), " ").alias("items")).cache()
        )
        return FPGrowth(minSupport=support).fit(baskets).freqItemsets.collect()

    # Its JVM is warmed by the same job on a tenth of the rows.
    mine(data("fimi/T10I4D100K.dat"), (count - 0.5) / height)
    start = time.perf_counter()
    found = mine(path, (count - 0.5) / height)
    seconds = time.perf_counter() - start
    spark.stop()
    return seconds, peers.digest_sets([row["items"] for row in found], [row["freq"] for row in found])


def _sorted(path):
    def write(file, rng):
        file.writelines(sorted(path.read_bytes().splitlines(keepends=True)))

    return generated.cached(f"sorted-{path.name}", write)


def _in_partitions(address, path, partitions):
    """For a process of its own, which is then the client and nothing else."""
    from distributed import get_task_stream

    with Client(address) as client, get_task_stream(client) as tasks:
        before, start = memory_mb("VmRSS"), time.perf_counter()
        Path("/proc/self/clear_refs").write_text("5")
        found = wb.mine_itemsets(path, min_support=SUPPORT, client=client, partitions=partitions)
        seconds, peak = time.perf_counter() - start, memory_mb("VmHWM") - before
    return seconds, peak, len(tasks.data), peers.digest_itemsets(found)


def _growth(client, path, expected):
    rows = Table("Partitions", "Tasks", "For each partition", "The client's peak", "Time")
    for partitions in (20, 200, 2000):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            job = process.submit(_in_partitions, client.scheduler.address, path, partitions)
            seconds, peak, tasks, digest = job.result()
        assert digest == expected
        rows.add(f"{partitions:,}", f"{tasks:,}", f"{tasks / partitions:.1f}", f"{peak:.0f} MB", duration(seconds))
    return str(rows)


def tables():
    paths = {f"{millions} million": generated.market_baskets(millions * 1_000_000) for millions in (5, 10, 25)}
    paths["5 million, sorted"] = _sorted(paths["5 million"])
    million = generated.cached(
        "T10I4D100K-10.dat", lambda file, rng: file.write(data("fimi/T10I4D100K.dat").read_bytes() * 10)
    )
    mine = partial(wb.mine_itemsets, min_support=SUPPORT)
    mine(data("fimi/retail.dat")).recount(data("fimi/retail.dat"))
    in_memory = {
        size: isolated(lambda size=size: (partial(mine, paths[size]), peers.digest_itemsets)) for size in paths
    }
    streamed = isolated(lambda: (partial(wb.convert, paths["25 million"], SCRATCH / "streamed.arff", sparse=True), str))
    (SCRATCH / "streamed.arff").unlink()
    rows = Table("Baskets", "File", "Two workers of 1.5 GB", "A million baskets", "In memory", "Overhead")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.ERROR}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit="1.5GB", **local) as cluster,
        Client(cluster) as client,
    ):
        for path in (million, _sorted(million)):
            mine(path, client=client)
        for size, path in paths.items():
            own, whole = timed(partial(mine, path, client=client), peers.digest_itemsets), in_memory[size]
            assert own.digest == whole.digest
            cells = (
                duration(own.seconds),
                duration(own.seconds / int(size.split()[0])),
                f"{duration(whole.seconds)}, {whole.peak_mb:,.0f} MB",
            )
            rows.add(
                size,
                f"{path.stat().st_size / 1e6:,.0f} MB",
                *cells,
                ratio(own.seconds / whole.seconds),
            )
        ours = timed(partial(wb.mine_itemsets, million, min_support=0.001, client=client), peers.digest_itemsets)
        growth = _growth(client, paths["5 million, sorted"], in_memory["5 million"].digest)
    seconds, digest = _spark(million, 1000, 1_000_000)
    assert digest == ours.digest
    others = Table("Job", "wekabridge", "Beside", "Ratio")
    others.add(
        "T10I4D100K ten times over, support 0.001",
        duration(ours.seconds),
        f"{duration(seconds)} Spark",
        ratio(seconds / ours.seconds),
    )
    others.add(
        "Converting the 25 million baskets to sparse ARFF",
        f"{duration(streamed.seconds)}, {streamed.peak_mb:.0f} MB",
        "",
        "",
    )
    return str(rows), growth, str(others)
