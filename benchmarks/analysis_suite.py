"""Similarity and resilient itemsets."""

import warnings
from collections import Counter, defaultdict
from functools import partial

import numpy as np
from sklearn.neighbors import NearestNeighbors

import wekabridge as wb
from benchmarks.harness import Table, data, duration, isolated, race, versus

MIN_COUNT, EPSILON = 200, 1


def _brute_force_neighbours(flags):
    with warnings.catch_warnings(action="ignore"):
        return (
            NearestNeighbors(n_neighbors=5, metric="jaccard", algorithm="brute", n_jobs=-1).fit(flags).kneighbors()[0]
        )


def _has_window(sequence, items, budget):
    held, outliers, left = Counter(), 0, 0
    for item in sequence:
        if item in items:
            held[item] += 1
        else:
            outliers += 1
        while outliers > budget:
            leaving, left = sequence[left], left + 1
            if leaving not in items:
                outliers -= 1
            elif held[leaving] == 1:
                del held[leaving]
            else:
                held[leaving] -= 1
        if len(held) == len(items):
            return True
    return False


def _plain_python(sequences):
    """Eclat on Python sets, then a sliding window over the sequences that hold each itemset."""
    holders, found = defaultdict(set), {}
    for at, sequence in enumerate(sequences):
        for item in sequence:
            holders[item].add(at)

    def extend(prefix, candidates):
        for at, (item, rows) in enumerate(candidates):
            items = prefix | {item}
            count = (
                sum(_has_window(sequences[row], items, EPSILON * len(items)) for row in rows) if prefix else len(rows)
            )
            if count >= MIN_COUNT:
                found[items] = count
            extend(
                items,
                [(other, both) for other, own in candidates[at + 1 :] if len(both := rows & own) >= MIN_COUNT],
            )

    extend(frozenset(), [each for each in holders.items() if len(each[1]) >= MIN_COUNT])
    return found


def _sequences():
    rng, popularity = np.random.default_rng(0), 1 / (np.arange(400) + 60.0)
    sequences = rng.choice(400, (10_000, 50), p=popularity / popularity.sum())
    for row, pattern in zip(sequences, rng.integers(20, size=10_000), strict=True):
        start = rng.integers(44)
        row[start + np.sort(rng.choice(6, 3, replace=False))] = [pattern, 100 + pattern, 200 + pattern]
    return sequences.tolist()


def tables():
    rows, groceries = (
        Table("Job", "wekabridge", "Peer", "Ratio"),
        wb.read_transactions(data("baskets/groceries.csv")),
    )
    wb.most_similar(groceries[:50])
    wb.resilient_itemsets([[1, 2]] * 2000, min_count=1, epsilon=0)
    timings = race(
        lambda: (partial(wb.most_similar, groceries), lambda found: found["jaccard"].round(6).tolist()),
        {
            "scikit-learn": lambda: (
                partial(_brute_force_neighbours, groceries.to_onehot().to_numpy()),
                lambda found: (1 - found).round(6).ravel().tolist(),
            )
        },
    )
    rows.add("5 nearest of every basket, groceries", *versus(timings)[1])
    retail = isolated(lambda: (partial(wb.most_similar, data("fimi/retail.dat")), len))
    rows.add("The same, retail", f"{duration(retail.seconds)}, {retail.peak_mb:.0f} MB", "", "")
    sequences = _sequences()
    timings = race(
        lambda: (
            partial(wb.resilient_itemsets, sequences, min_count=MIN_COUNT, epsilon=EPSILON),
            lambda found: {each.items: each.count for each in found},
        ),
        {"plain Python": lambda: (partial(_plain_python, sequences), dict)},
    )
    rows.add("Resilient itemsets, 10,000 sequences of 50", *versus(timings)[1])
    return [str(rows)]
