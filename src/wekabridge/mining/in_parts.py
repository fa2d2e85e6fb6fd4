"""Searching baskets part by part, in the two passes of the SON method. The parts may be on a cluster or in memory."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.arrays.set_index import SetIndex
from wekabridge.mining.requests import Budget, Request, fixed_order
from wekabridge.mining.search import search
from wekabridge.runtime.kernels import Array

# Below this count in a part, chance makes far more sets frequent there than are frequent overall.
LEAST_LOCAL_COUNT = 30


class Parts(Protocol):
    """Each method takes one argument for each part, and answers for each in order."""

    @property
    def heights(self) -> Sequence[int]: ...
    def mine(self, is_frequent: Array, requests: Sequence[Request]) -> Iterable[tuple[Ragged, Array]]: ...
    def count(self, sets: Sequence[Ragged]) -> Iterable[Array]: ...


def mine_part(rows: Ragged, is_frequent: Array, request: Request) -> tuple[Ragged, Array]:
    """Without the items that are infrequent overall."""
    sets, counts = search(rows, rows.value_counts(len(is_frequent)) * is_frequent, request)
    return sets.as_sets(), counts


def frequent_in_parts(parts: Parts, frequencies: Array, request: Request, limit: int) -> tuple[Ragged, Array]:
    """All the frequent sets that `chosen_among` needs for the request. `limit` is for the candidates."""
    least, longest = request.min_count, request.max_size
    if longest is not None and request.kind != "frequent":
        longest += 1  # whether a set is closed or maximal depends on its supersets of one item more
    request = Request(least, "frequent", request.min_size, longest, limit)
    # A frequent set reaches its share of the count in at least one part.
    n = sum(parts.heights)
    shares = [max(1, -(-least * height // n)) for height in parts.heights]
    mined = parts.mine(frequencies >= least, [replace(request, min_count=share) for share in shares])
    index, found = SetIndex(), []
    for (sets, counts), share in zip(mined, shares, strict=True):
        found.append((index.add(sets), counts, share))
        Budget(request).spend(index.size // 2)
    totals, ceilings = np.zeros(index.size, np.int64), np.full(index.size, sum(shares) - len(shares))
    for nodes, counts, share in found:
        totals[nodes] += counts
        ceilings[nodes] += counts - (share - 1)
    # Only a part that did not report a candidate has to count it.
    candidates = np.flatnonzero((ceilings >= least) & (totals > 0))
    unknown = [np.setdiff1d(candidates, nodes, assume_unique=True) for nodes, _, _ in found]
    for nodes, counts in zip(unknown, parts.count(list(map(index.sets, unknown))), strict=True):
        totals[nodes] += counts
    frequent = candidates[totals[candidates] >= least]
    return index.sets(frequent), totals[frequent]


def chosen_among(sets: Ragged, counts: Array, frequencies: Array, request: Request) -> tuple[Ragged, Array]:
    """Of the frequent sets, those of the request's kind and size, in the order of a single search."""
    kept = sets.sizes <= (request.max_size or len(frequencies))
    if request.kind != "frequent":
        best = _best_superset_counts(sets, counts)
        kept &= best == 0 if request.kind == "maximal" else best < counts
    Budget(request).spend(int(kept.sum()))
    sets, counts = sets.take(np.flatnonzero(kept)), counts[kept]
    order = fixed_order(sets, frequencies)
    return sets.take(order), counts[order]


def _best_superset_counts(sets: Ragged, counts: Array) -> Array:
    """For each set, the largest count among these sets of one item more; 0 if there is none."""
    index, sizes = SetIndex(), sets.sizes
    nodes = index.add(sets)
    best = np.zeros(index.size, np.int64)
    for place in range(sizes.max(initial=0)):
        rows = np.flatnonzero(sizes > place)
        longer = sets.take(rows)
        subsets = index.add(Ragged(offsets(longer.sizes - 1), np.delete(longer.indices, longer.indptr[:-1] + place)))
        np.maximum.at(best, subsets[subsets < len(best)], counts[rows][subsets < len(best)])
    return best[nodes]
