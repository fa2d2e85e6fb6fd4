"""Baskets on a Dask cluster, searched in two passes in the manner of SON."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from wekabridge.arrays.counting import count_sets
from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.arrays.set_index import SetIndex
from wekabridge.errors import InputError, LimitError, warn
from wekabridge.formats.arff.header import Header
from wekabridge.mining.itemsets import narrow_rows
from wekabridge.mining.requests import Budget, Request, fixed_order
from wekabridge.mining.search import search
from wekabridge.model.settings import Provenance
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.partitioned.cluster import results, submit, worker_threads
from wekabridge.partitioned.groups import Packed, are_fair_samples, dealt_at_random, group_count, packed, unpacked
from wekabridge.partitioned.loading import read_groups
from wekabridge.reading.files import description
from wekabridge.reading.likeness import likeness_of, provenance_of
from wekabridge.reading.options import ReadOptions
from wekabridge.reading.route import data_name
from wekabridge.runtime.kernels import Array

MAX_CANDIDATES = 20_000_000
# Below this count in a group, chance makes far more sets frequent there than are frequent overall.
LEAST_LOCAL_COUNT = 30
MOST_MERGED_ENTRIES = 64_000_000


@dataclass(frozen=True)
class OnCluster:
    client: Any
    groups: list[Any]
    vocabulary: Vocabulary
    heights: Array
    frequencies: Array
    header: Header | None = None  # of an ARFF file
    provenance: Provenance = field(default_factory=Provenance)
    baskets: None = None

    @classmethod
    def of_groups(cls, client: Any, groups: list[Any], vocabulary: Vocabulary) -> OnCluster:
        heights, frequencies = [], np.zeros(len(vocabulary), np.int64)
        for height, own in results(
            client, [submit(client, _measure, group, len(vocabulary)) for group in groups], "reading"
        ):
            heights.append(height)
            frequencies += own
        return cls(client, groups, vocabulary, np.array(heights), frequencies)

    @classmethod
    def of_data(cls, client: Any, data: Any, reading: ReadOptions, partitions: int | None) -> OnCluster:
        if "like" in reading and likeness_of(reading["like"]).provenance.roll_ups:
            raise InputError("items are rolled up into categories in memory, not on a cluster. Leave out `client=`.")
        for name in sorted(reading.keys() & {"value", "group"})[:1]:
            raise InputError(f"`{name}=` works in memory, not on a cluster. Leave out `client=`, or that option.")
        groups, vocabulary, header, plan = read_groups(client, data, reading, partitions)
        if plan.amounts:
            warn("the `value=` of `like=` works in memory only, so on the cluster the results have no values.")
        provenance = replace(provenance_of(description(plan, None), plan.options, reading), data=data_name(data))
        return replace(cls.of_groups(client, groups, vocabulary), header=header, provenance=provenance)

    def in_terms_of(self, vocabulary: Vocabulary) -> OnCluster:
        ids = self.vocabulary.ids_in(vocabulary)
        groups = [submit(self.client, _rename, group, ids, len(vocabulary)) for group in self.groups]
        return OnCluster.of_groups(self.client, groups, vocabulary)

    @property
    def n(self) -> int:
        return int(self.heights.sum())

    def narrowed(self, required: Array, dropped: Array) -> OnCluster:
        groups = [submit(self.client, _narrow, group, len(self.vocabulary), required, dropped) for group in self.groups]
        return OnCluster.of_groups(self.client, groups, self.vocabulary)

    def count(self, sets: Ragged) -> Array:
        asked = submit(self.client, _same, packed(sets, len(self.vocabulary)))
        tasks = [submit(self.client, _count, [group], len(self.vocabulary), asked) for group in self.groups]
        return sum(results(self.client, tasks, "counting"), np.zeros(len(sets), np.int64))

    def search(self, request: Request) -> tuple[Ragged, Array]:
        if not (self.frequencies >= request.min_count).any():
            return Ragged.from_lists([]), np.zeros(0, np.int64)
        # Whether a set is closed or maximal depends on its supersets of one item more.
        longest = request.max_size and request.max_size + (request.kind != "frequent")
        limit = min(MAX_CANDIDATES, 4 * request.limit) if request.kind == "frequent" else MAX_CANDIDATES
        try:
            sets, counts = self._frequent_in_fair_groups(
                Request(request.min_count, "frequent", request.min_size, longest, limit)
            )
        except LimitError:
            raise LimitError(
                f"on a cluster every frequent itemset is a candidate, whatever the kind, and at a count of "
                f"{request.min_count:,} they pass the limit of {limit:,}. Raise the support or set `max_size=`."
            ) from None
        kept = sets.sizes <= (request.max_size or len(self.vocabulary))
        if request.kind != "frequent":
            best = _best_superset_counts(sets, counts)
            kept &= best == 0 if request.kind == "maximal" else best < counts
        Budget(request).spend(int(kept.sum()))
        sets, counts = sets.take(np.flatnonzero(kept)), counts[kept]
        order = fixed_order(sets, self.frequencies)
        return sets.take(order), counts[order]

    @cached_property
    def _group_count(self) -> int:
        return group_count(self.client, int(self.frequencies.sum()))

    @cached_property
    def _seems_fair(self) -> bool:
        keeps_all_busy = len(self.groups) >= worker_threads(self.client)
        return keeps_all_busy and are_fair_samples(self.client, self.groups, self.frequencies / self.n)

    @cached_property
    def _dealt(self) -> OnCluster:
        groups = dealt_at_random(self.client, self.groups, self._group_count, len(self.vocabulary))
        return OnCluster.of_groups(self.client, groups, self.vocabulary)

    def _frequent_in_fair_groups(self, request: Request) -> tuple[Ragged, Array]:
        """The result is the same in any groups. Dealing only saves candidates, so it is left out where it can be."""
        if self._seems_fair:
            with suppress(LimitError):  # items that are spread evenly can still come together in one place
                return self._frequent(request)
        return self._dealt._frequent(request)

    def _frequent(self, request: Request) -> tuple[Ragged, Array]:
        width, least = len(self.vocabulary), request.min_count
        fitting = -(-int(self.frequencies.sum()) // MOST_MERGED_ENTRIES)
        wanted = max(min(least // LEAST_LOCAL_COUNT, self._group_count), fitting, 1)
        runs = np.array_split(np.arange(len(self.groups)), min(wanted, len(self.groups)))
        bundles = [[self.groups[at] for at in run] for run in runs]
        # A frequent set reaches its share of the count in at least one bundle.
        shares = [max(1, -(-least * int(self.heights[run].sum()) // self.n)) for run in runs]
        is_frequent = self.frequencies >= least
        tasks = [
            submit(self.client, _mine, bundle, is_frequent, replace(request, min_count=share))
            for bundle, share in zip(bundles, shares, strict=True)
        ]
        index, found = SetIndex(), []
        for (sets, counts), share in zip(results(self.client, tasks, "mining"), shares, strict=True):
            found.append((index.add(unpacked(sets)), counts, share))
            Budget(request).spend(index.size // 2)
        totals, ceilings = np.zeros(index.size, np.int64), np.full(index.size, sum(shares) - len(shares))
        for nodes, counts, share in found:
            totals[nodes] += counts
            ceilings[nodes] += counts - (share - 1)
        # Only a bundle that did not report a candidate has to count it.
        candidates = np.flatnonzero((ceilings >= least) & (totals > 0))
        unknown = [np.setdiff1d(candidates, nodes, assume_unique=True) for nodes, _, _ in found]
        recounts = [
            submit(self.client, _count, bundle, width, packed(index.sets(nodes), width))
            for bundle, nodes in zip(bundles, unknown, strict=True)
        ]
        for nodes, counts in zip(unknown, results(self.client, recounts, "counting"), strict=True):
            totals[nodes] += counts
        frequent = candidates[totals[candidates] >= least]
        return index.sets(frequent), totals[frequent]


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


def _same(value: Any) -> Any:
    return value


def _measure(group: Packed, width: int) -> tuple[int, Array]:
    return len(group[0]), unpacked(group).value_counts(width)


def _narrow(group: Packed, width: int, required: Array, dropped: Array) -> Packed:
    return packed(narrow_rows(unpacked(group), width, required, dropped), width)


def _rename(group: Packed, ids: Array, width: int) -> Packed:
    return packed(unpacked(group).as_sets(ids), width)


def _count(bundle: list[Packed], width: int, sets: Packed) -> Array:
    return count_sets(unpacked(*bundle), width, unpacked(sets))


def _mine(bundle: list[Packed], is_frequent: Array, request: Request) -> tuple[Packed, Array]:
    rows, width = unpacked(*bundle), len(is_frequent)
    sets, counts = search(rows, rows.value_counts(width) * is_frequent, request)
    return packed(sets.as_sets(), width), counts
