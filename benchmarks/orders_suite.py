"""From an order export to rules with their values, and recommending."""

import gzip
import warnings
from functools import partial, reduce

import fim
import numpy as np
import pandas as pd
from scipy import sparse

import wekabridge as wb
from benchmarks.harness import SCRATCH, Table, data, duration, isolated, race, ratio, timed, versus
from wekabridge.api.recommending import recommending_limits
from wekabridge.model.results import value_column

LINES = {"id": "InvoiceNo", "item": "StockCode", "quantity": "Quantity"}
MONEY = LINES | {"value": ["Quantity", "UnitPrice"]}
MIN_COUNT, MIN_CONFIDENCE = 100, 0.5
REAL_DATA = {
    "baskets/online_retail.csv.gz": LINES,
    "baskets/groceries.csv": {},
    "fimi/retail.dat": {},
    "baskets/BreadBasket_DMS.csv": {"id": "Transaction", "item": "Item"},
    "baskets/BikeMarketBasket.tsv": {"id": "Order Number", "item": "Product"},
    "baskets/store_data.csv": {},
}


def _ours(path, min_count=MIN_COUNT):
    return wb.mine_rules(
        path, **MONEY, min_count=min_count, min_confidence=MIN_CONFIDENCE, max_consequent_size=1
    ).to_pandas()


def _by_pandas_and_pyfim(path):
    columns = ["InvoiceNo", "StockCode", "Quantity", "UnitPrice"]
    lines = pd.read_csv(path, usecols=columns, dtype={"InvoiceNo": str, "StockCode": str}).query("Quantity > 0")
    orders, (items, codes) = lines["InvoiceNo"].factorize()[0], lines["StockCode"].factorize()
    amounts = sparse.coo_array((lines["Quantity"] * lines["UnitPrice"], (orders, items))).toarray(order="F")
    held = np.zeros(amounts.shape, bool, order="F")
    held[orders, items] = True
    baskets = pd.Series(items).groupby(orders).agg(list).tolist()
    options = {"target": "r", "supp": -MIN_COUNT, "conf": 100 * MIN_CONFIDENCE, "zmin": 2, "report": "acl", "mode": "o"}
    values, rows = {}, []
    for right, left, *measures in fim.fpgrowth(baskets, **options):
        whole = frozenset([right, *left])
        if whole not in values:
            behind = np.flatnonzero(reduce(np.logical_and, (held[:, item] for item in whole)))
            values[whole] = sum(amounts[behind, item].sum() for item in whole)
        rows.append((frozenset(codes[item] for item in left), frozenset([codes[right]]), *measures, values[whole]))
    return pd.DataFrame(rows, columns=["antecedents", "consequents", "count", "confidence", "lift", "value"])


def _digest(frame):
    return len(frame), int(frame["count"].sum()), round(frame["value"].sum())


def _ten_times(path):
    """The same orders under ten sets of numbers."""
    larger = SCRATCH / "orders_10.csv.gz"
    if not larger.exists():
        header, *lines = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
        with gzip.open(larger, "wb", compresslevel=6) as file:
            file.write(header)
            for copy in range(10):
                file.write(b"".join(b"%d%s" % (copy + 1, line) for line in lines))
    return larger


def _money():
    rows, path = Table("Online Retail", "wekabridge", "Beside", "Ratio"), data("baskets/online_retail.csv.gz")
    _ours(path)
    timings = race(
        lambda: (partial(_ours, path), _digest),
        {"pandas and pyfim": lambda: (partial(_by_pandas_and_pyfim, path), _digest)},
    )
    once = timings["wekabridge"]
    rows.add(f"From the file to {once.digest[0]:,} rules with their values", *versus(timings)[1])

    reading, baskets = timed(partial(pd.read_csv, path)).seconds, wb.read_transactions(path, **MONEY)
    rules = wb.mine_rules(baskets, top=100_000, min_confidence=MIN_CONFIDENCE)
    recommending = wb.mine_rules(baskets, **recommending_limits({}))
    for job, run in (
        ("The values of 100,000 rules", partial(value_column, rules, baskets)),
        ("`evaluate` of 100,000 rules on 20,000 baskets", partial(wb.evaluate, recommending, baskets[:20_000])),
    ):
        seconds = timed(run).seconds
        rows.add(job, duration(seconds), f"{duration(reading)} `read_csv`", ratio(reading / seconds))

    ten = _ten_times(path)
    larger = isolated(lambda: (partial(_ours, ten, 10 * MIN_COUNT), _digest))
    assert larger.digest[:2] == (once.digest[0], 10 * once.digest[1])
    growth = f"{ratio(larger.seconds / once.seconds)} the time, {ratio(larger.peak_mb / once.peak_mb)} the memory"
    rows.add("The first job on ten times the rows", duration(larger.seconds), "", growth)
    return str(rows)


def _hit_rates():
    variants = {
        "The default": ({}, {}),
        "No best sellers": ({}, {"fill": False}),
        "By lift": ({}, {"by": "lift"}),
        "By leverage": ({}, {"by": "leverage"}),
        "10,000 rules": ({"top": 10_000}, {}),
        "Three items": ({"max_size": 3, "max_consequent_size": 1}, {}),
        "Confidence 0.8": ({"min_confidence": 0.8}, {"fill": False}),
    }
    rows = Table("Hits at five", "Best sellers", *variants)
    for name, reading in REAL_DATA.items():
        baskets = wb.read_transactions(data(name), **reading)
        order, cut = np.random.default_rng(0).permutation(len(baskets)), len(baskets) * 4 // 5
        results = [
            wb.evaluate(
                wb.mine_rules(baskets[order[:cut]], **recommending_limits(limits)), baskets[order[cut:]], **options
            )
            for limits, options in variants.values()
        ]
        rates = [results[0].baseline_hit_rate, *(each.hit_rate for each in results)]
        rows.add(data(name).name.partition(".")[0], *(f"{rate:.1%}" for rate in rates))
    return str(rows)


def tables():
    warnings.simplefilter("ignore")
    return _money(), _hit_rates()
