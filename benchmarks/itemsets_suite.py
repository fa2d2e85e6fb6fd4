"""Frequent, closed and maximal itemsets: from a file to what the caller holds, and from the peers' own objects."""

from collections import defaultdict
from functools import partial

import pandas as pd

import wekabridge as wb
from benchmarks import generated, peers
from benchmarks.harness import (
    OURS,
    Table,
    data,
    duration,
    fastest_peer,
    front_runners,
    geometric_mean,
    isolated,
    race,
    ratio,
    timed,
    versus,
)
from wekabridge.runtime.garbage import collection_paused

KINDS = ("frequent", "closed", "maximal")
FORMS = ("Arrow", "Polars", "pandas with lists", "pandas with frozensets", "A loop", "From lists", "From a frame")
MANY_BASKETS = 1_000_000


def cases():
    named = {
        "fimi/chess.dat": (2200, 1600), "fimi/connect.dat.gz": (60000, 54000), "fimi/T10I4D100K.dat": (200, 20),
        "fimi/retail.dat": (90, 9), "baskets/groceries.csv": (10, 3),
    }  # fmt: skip
    for name, counts in named.items():
        yield from ((data(name).name.partition(".")[0], data(name), count) for count in counts)
    yield "dense, 300,000 rows", generated.dense_records(300_000), 120_000
    yield "5 million baskets", generated.market_baskets(5_000_000), 2500


def _warm():
    for baskets in ("arff/shop.csv", [[at % 700, at % 701] for at in range(3000)]):
        found = wb.mine_itemsets(baskets, min_count=2)
        found.recount(baskets).to_pandas(sets="lists")  # not Polars, whose threads would not survive a fork


def _loop(found):
    total = 0
    for itemset in found:
        total += len(itemset.items) * itemset.count
    return total


def _peers_loop(found):
    total = 0
    for items, count in found:
        total += len(frozenset(items)) * count
    return total


@collection_paused()
def _peers_frame(found):
    """With the collector paused, as ours is."""
    if isinstance(found, list):
        return pd.DataFrame({"itemsets": [frozenset(each[0]) for each in found], "count": [each[1] for each in found]})
    if isinstance(found["itemsets"].dtype, pd.ArrowDtype):
        return found.assign(itemsets=list(map(frozenset, found["itemsets"].array.__arrow_array__().to_pylist())))
    return found


def _peers_later_steps(found):
    """A peer's time for a form is that of its own result, plus the best time of this step."""
    steps = {}
    if isinstance(found, list | pd.DataFrame):
        steps["pandas with frozensets"] = timed(partial(_peers_frame, found), _frame_digest)
    if isinstance(found, list):
        steps["A loop"] = timed(partial(_peers_loop, found), int)
    return steps


def _frame_digest(frame):
    return len(frame), sum(map(len, frame["itemsets"]))


def _from_file(path, load, mine, *checks):
    return lambda: mine(load(path)), *checks


def _from_memory(path, load, mine, digest):
    return partial(mine, load(path)), digest


def _other_forms(path, mine, timings):
    """Each of ours is timed from the file."""
    native, ratios = timings[fastest_peer(timings)].seconds, {}
    for form, convert, digest in (
        ("Polars", wb.Itemsets.to_polars, len),
        ("pandas with lists", partial(wb.Itemsets.to_pandas, sets="lists"), len),
        ("pandas with frozensets", wb.Itemsets.to_pandas, _frame_digest),
        ("A loop", _loop, int),
    ):
        ours = isolated(partial(_from_file, path, mine, convert, digest))
        steps = [(own.seconds, own.afterwards[form]) for own in timings.values() if form in (own.afterwards or ())]
        assert ours.digest == (steps[0][1].digest if steps else timings[OURS].digest[0])
        ratios[form] = min((first + step.seconds for first, step in steps), default=native) / ours.seconds
    return ratios


def _from_their_objects(path, mine, miners, timings, differing):
    ratios = {}
    for form, load in (("From lists", peers.load_lists), ("From a frame", peers.load_frame)):
        own = [label for label, each in miners.items() if each[0] is load and label.startswith(("pyfim", "rusket"))]
        # The algorithms that were too slow from the file are not tried again, unless all were.
        own = [label for label in own if label in timings] or own[:1]
        contenders = {label: partial(_from_memory, path, *miners[label]) for label in own}
        ours = partial(_from_memory, path, load, mine, peers.digest_itemsets)
        if own and len(in_memory := race(ours, contenders, patience=5, differing=differing)) > 1:
            ratios[form] = versus(in_memory)[0]
    return ratios


def tables():
    files = Table("Data", "Count", "Kind", "Itemsets", "To Arrow", "Fastest peer", *FORMS)
    memory = Table("Data", "Count", "Kind", "Peak", "To the file", "Leanest peer", "Ratio", "Two threads, to one")
    disputes = Table("Data", "Count", "Kind", "Itemsets, by us and pyfim", "Left out for another result")
    all_ratios, best_on_sparse = defaultdict(list), {}
    _warm()
    for name, path, count in cases():
        height = len(wb.read_transactions(path))
        for kind in KINDS:
            mine, case = partial(wb.mine_itemsets, min_count=count, kind=kind), (name, f"{count:,}", kind)
            miners, differing = peers.miners(kind, count, height), {}
            if height > MANY_BASKETS:
                confirming = next((each for each in best_on_sparse[kind] if each.startswith("pyfim")), "pyfim eclat")
                miners = {label: miners[label] for label in (confirming, *best_on_sparse[kind])}
            timings = race(
                partial(_from_file, path, mine, wb.Itemsets.to_arrow, peers.digest_arrow),
                {label: partial(_from_file, path, *each, _peers_later_steps) for label, each in miners.items()},
                differing=differing,
            )
            assert any(label.startswith("pyfim") for label in timings), "pyfim must confirm our result"
            if name == "T10I4D100K":
                best_on_sparse.setdefault(kind, front_runners(timings))
            arrow, cells = versus(timings)
            ratios = {"Arrow": arrow} | _other_forms(path, mine, timings)
            if height <= MANY_BASKETS:
                ratios |= _from_their_objects(path, mine, miners, timings, differing)
            for form, value in ratios.items():
                all_ratios[form].append(value)
            found = timings[OURS].digest[0]
            files.add(
                *case, f"{found:,}", *cells[:2], *(ratio(ratios[form]) if form in ratios else "" for form in FORMS)
            )
            if differing:
                others = ", ".join(f"{label}: {digest[0]:,}" for label, digest in differing.items())
                disputes.add(*case, f"{found:,}", others)
            if found > 100_000 or height > 100_000:
                _add_memory(memory, case, timings, path, mine)
    for label, summary in (("**Geometric mean**", geometric_mean), ("**Lowest**", min), ("**Highest**", max)):
        files.add(label, *[""] * 5, *(ratio(summary(all_ratios[form])) for form in FORMS))
    return str(files), str(memory), str(disputes)


def _add_memory(table, case, timings, path, mine):
    leanest = min((label for label in timings if label != OURS), key=lambda label: timings[label].peak_mb)
    one, two = (
        isolated(partial(_from_memory, path, wb.read_transactions, partial(mine, threads=count), len))
        for count in (1, 2)
    )
    peak, theirs, file_mb = timings[OURS].peak_mb, timings[leanest].peak_mb, path.stat().st_size / 2**20
    table.add(
        *case,
        f"{peak:,.0f} MB",
        ratio(peak / file_mb) if file_mb > 100 else "",
        f"{theirs:,.0f} MB {leanest}",
        ratio(peak / theirs),
        f"{ratio(one.seconds / two.seconds)} ({duration(two.seconds)})",
    )
