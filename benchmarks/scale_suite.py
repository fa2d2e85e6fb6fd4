"""The partitioned route: growth, overhead, and beside Spark."""

import logging
import time
from functools import partial

from distributed import Client, LocalCluster

import wekabridge as wb
from benchmarks import generated, peers
from benchmarks.harness import SCRATCH, Table, data, duration, isolated, ratio, timed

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

    mine(data("fimi/chess.dat"), 0.9)
    start = time.perf_counter()
    found = mine(path, (count - 0.5) / height)
    seconds = time.perf_counter() - start
    spark.stop()
    return seconds, peers.digest_sets([row["items"] for row in found], [row["freq"] for row in found])


def tables():
    paths = {millions: generated.market_baskets(millions * 1_000_000) for millions in (5, 10, 25, 50)}
    million = generated.cached(
        "T10I4D100K-10.dat", lambda file, rng: file.write(data("fimi/T10I4D100K.dat").read_bytes() * 10)
    )
    mine = partial(wb.mine_itemsets, min_support=SUPPORT)
    mine(data("fimi/retail.dat"))
    in_memory = {
        size: isolated(lambda size=size: (partial(mine, paths[size]), peers.digest_itemsets)) for size in paths
    }
    streamed = isolated(lambda: (partial(wb.convert, paths[25], SCRATCH / "streamed.arff", sparse=True), str))
    (SCRATCH / "streamed.arff").unlink()
    rows = Table("Baskets", "File", "Two workers of 1.5 GB", "A million baskets", "In memory", "Overhead")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.ERROR}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit="1.5GB", **local) as cluster,
        Client(cluster) as client,
    ):
        mine(million, client=client)
        for size, path in paths.items():
            own, whole = timed(partial(mine, path, client=client), peers.digest_itemsets), in_memory[size]
            assert own.digest == whole.digest
            cells = (
                duration(own.seconds),
                duration(own.seconds / size),
                f"{duration(whole.seconds)}, {whole.peak_mb:,.0f} MB",
            )
            rows.add(
                f"{size} million",
                f"{path.stat().st_size / 1e6:,.0f} MB",
                *cells,
                ratio(own.seconds / whole.seconds, 2.5, at_most=True),
            )
        ours = timed(partial(wb.mine_itemsets, million, min_support=0.001, client=client), peers.digest_itemsets)
    seconds, digest = _spark(million, 1000, 1_000_000)
    assert digest == ours.digest
    others = Table("Job", "wekabridge", "Beside", "Ratio", "Target")
    others.add(
        "T10I4D100K ten times over, support 0.001",
        duration(ours.seconds),
        f"{duration(seconds)} Spark",
        ratio(seconds / ours.seconds, 30),
        "30x",
    )
    others.add(
        "Converting the 25 million baskets to sparse ARFF",
        f"{duration(streamed.seconds)}, {streamed.peak_mb:.0f} MB",
        "",
        "",
        "bounded memory",
    )
    return str(rows), str(others)
