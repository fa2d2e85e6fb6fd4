"""Frequent, closed and maximal itemsets: from a file, and from the peers' own objects."""

from functools import partial

import wekabridge as wb
from benchmarks import generated, peers
from benchmarks.harness import OURS, Table, data, duration, front_runners, geometric_mean, isolated, race, ratio, versus

KINDS = ("frequent", "closed", "maximal")


def cases():
    named = {
        "fimi/chess.dat": (2200, 1600), "fimi/connect.dat.gz": (60000, 54000), "fimi/T10I4D100K.dat": (200, 20),
        "fimi/retail.dat": (90, 9), "baskets/groceries.csv": (10, 3),
    }  # fmt: skip
    for name, counts in named.items():
        yield from ((data(name).name.partition(".")[0], data(name), count) for count in counts)
    yield "dense, 300,000 rows", generated.dense_records(300_000), 120_000
    yield "5 million baskets", generated.market_baskets(5_000_000), 2500


def warm():
    for baskets in ("arff/shop.csv", [[at % 700, at % 701] for at in range(3000)]):
        wb.mine_itemsets(baskets, min_count=2)


def from_file(path, load, mine, digest):
    return lambda: mine(load(path)), digest


def from_memory(path, load, mine, digest):
    return partial(mine, load(path)), digest


def tables():
    files = Table(
        "Data",
        "Count",
        "Kind",
        "Itemsets",
        "From file",
        "Fastest peer",
        "Ratio",
        "From lists, to pyfim",
        "From a frame, to rusket",
    )
    memory = Table("Data", "Count", "Kind", "Peak", "Leanest peer", "Ratio", "Two threads, to one")
    disputes = Table("Data", "Count", "Kind", "Itemsets, by us and pyfim", "Left out for another result")
    ratios = {"file": [], "lists": [], "frame": []}
    best_on_sparse = {}
    warm()
    for name, path, count in cases():
        height = len(wb.read_transactions(path))
        for kind in KINDS:
            ours = partial(wb.mine_itemsets, min_count=count, kind=kind), peers.digest_itemsets
            miners, differing = peers.miners(kind, count, height), {}
            if height > 1_000_000:
                miners = {label: miners[label] for label in ("pyfim fpgrowth", *best_on_sparse[kind])}
            timings = race(
                partial(from_file, path, lambda path: path, *ours),
                {label: partial(from_file, path, *each) for label, each in miners.items()},
                differing=differing,
            )
            assert "pyfim fpgrowth" in timings, "pyfim must confirm our result"
            if name == "T10I4D100K":
                best_on_sparse.setdefault(kind, front_runners(timings))
            value, cells = versus(timings, 2)
            ratios["file"].append(value)
            for form, load in (("lists", peers.load_lists), ("frame", peers.load_frame)):
                own = [
                    label for label, each in miners.items() if each[0] is load and label.startswith(("pyfim", "rusket"))
                ]
                # The algorithms that were too slow from the file are not tried again, unless all were.
                own = [label for label in own if label in timings] or own[:1]
                in_memory = own and race(
                    partial(from_memory, path, load, *ours),
                    {label: partial(from_memory, path, *miners[label]) for label in own},
                    patience=20,
                    differing=differing,
                )
                ratios[form] += [versus(in_memory, 1)[0]] if len(in_memory) > 1 else []
                absence = "" if not own else "another result" if own[0] in differing else "over 20 s"
                cells.append(ratio(ratios[form][-1], 1) if len(in_memory) > 1 else absence)
            files.add(name, f"{count:,}", kind, f"{timings[OURS].digest[0]:,}", *cells)
            if differing:
                others = ", ".join(f"{label}: {digest[0]:,}" for label, digest in differing.items())
                disputes.add(name, f"{count:,}", kind, f"{timings[OURS].digest[0]:,}", others)
            if timings[OURS].digest[0] > 100_000 or height > 100_000:
                _add_memory(memory, (name, f"{count:,}", kind), timings, path, ours[0])
    means = [ratio(geometric_mean(ratios[form]), target) for form, target in (("file", 4), ("lists", 2), ("frame", 2))]
    files.add("**Geometric mean**", "", "", "", "", "", *means)
    return str(files), str(memory), str(disputes)


def _add_memory(table, case, timings, path, mine):
    leanest = min((label for label in timings if label != OURS), key=lambda label: timings[label].peak_mb)
    one, two = (
        isolated(partial(from_memory, path, wb.read_transactions, partial(mine, threads=count), len))
        for count in (1, 2)
    )
    peaks = timings[OURS].peak_mb, timings[leanest].peak_mb
    speed_up = f"{ratio(one.seconds / two.seconds, 1.7)} ({duration(two.seconds)})"
    table.add(
        *case,
        f"{peaks[0]:,.0f} MB",
        f"{peaks[1]:,.0f} MB {leanest}",
        ratio(peaks[0] / peaks[1], 1, at_most=True),
        speed_up,
    )
