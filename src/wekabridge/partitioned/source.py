"""Baskets on a Dask cluster, as a source to search and count."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wekabridge.arrays.counting import count_sets
from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import InputError, LimitError, warn
from wekabridge.formats.arff.header import Header
from wekabridge.mining.in_parts import LEAST_LOCAL_COUNT, chosen_among, frequent_in_parts, mine_part
from wekabridge.mining.itemsets import narrow_rows
from wekabridge.mining.requests import Request
from wekabridge.model.inputs import Data
from wekabridge.model.settings import Provenance
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.partitioned.cluster import results, shared, submit, worker_threads
from wekabridge.partitioned.groups import Packed, are_fair_samples, dealt_at_random, group_count, packed, unpacked
from wekabridge.partitioned.loading import read_groups
from wekabridge.reading.files import description
from wekabridge.reading.likeness import likeness_of, provenance_of
from wekabridge.reading.options import ReadOptions
from wekabridge.reading.route import data_name
from wekabridge.runtime.kernels import Array

if TYPE_CHECKING:
    from distributed import Client, Future

MAX_CANDIDATES = 20_000_000
MOST_MERGED_ENTRIES = 64_000_000


@dataclass(frozen=True)
class OnCluster:
    client: Client
    groups: list[Future]
    vocabulary: Vocabulary
    heights: Array
    frequencies: Array
    header: Header | None = None  # of an ARFF file
    provenance: Provenance = field(default_factory=Provenance)
    baskets: None = None

    @classmethod
    def of_groups(cls, client: Client, groups: list[Future], vocabulary: Vocabulary) -> OnCluster:
        heights, frequencies = [], np.zeros(len(vocabulary), np.int64)
        tasks = [submit(client, _measure, group, len(vocabulary)) for group in groups]
        for height, own in results(client, tasks, "reading"):
            heights.append(height)
            frequencies += own
        return cls(client, groups, vocabulary, np.array(heights), frequencies)

    @classmethod
    def of_data(cls, client: Client, data: Data, reading: ReadOptions, partitions: int | None) -> OnCluster:
        if "like" in reading and likeness_of(reading["like"]).provenance.roll_ups:
            raise InputError("items are rolled up into categories in memory, not on a cluster. Leave out `client=`.")
        for name in ("group", "value"):
            if name in reading:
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
        asked = shared(self.client, packed(sets, len(self.vocabulary)))
        tasks = [submit(self.client, _count, [group], len(self.vocabulary), asked) for group in self.groups]
        return sum(results(self.client, tasks, "counting"), np.zeros(len(sets), np.int64))

    def search(self, request: Request) -> tuple[Ragged, Array]:
        if not (self.frequencies >= request.min_count).any():
            return Ragged.from_lists([]), np.zeros(0, np.int64)
        limit = min(MAX_CANDIDATES, 4 * request.limit) if request.kind == "frequent" else MAX_CANDIDATES
        try:
            sets, counts = self._frequent(request, limit)
        except LimitError:
            raise LimitError(
                f"on a cluster every frequent itemset is a candidate, whatever the kind, and at a count of "
                f"{request.min_count:,} they pass the limit of {limit:,}. Raise the support or set `max_size=`."
            ) from None
        return chosen_among(sets, counts, self.frequencies, request)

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

    def _frequent(self, request: Request, limit: int) -> tuple[Ragged, Array]:
        """The result is the same in any groups. Dealing only saves candidates, so it is left out where it can be."""
        if self._seems_fair:
            with suppress(LimitError):  # items that are spread evenly can still come together in one place
                return frequent_in_parts(self._bundled(request.min_count), self.frequencies, request, limit)
        return frequent_in_parts(self._dealt._bundled(request.min_count), self.frequencies, request, limit)

    def _bundled(self, min_count: int) -> _Bundles:
        fitting = -(-int(self.frequencies.sum()) // MOST_MERGED_ENTRIES)
        wanted = max(min(min_count // LEAST_LOCAL_COUNT, self._group_count), fitting, 1)
        runs = np.array_split(np.arange(len(self.groups)), min(wanted, len(self.groups)))
        bundles = [[self.groups[at] for at in run] for run in runs]
        return _Bundles(self.client, bundles, [int(self.heights[run].sum()) for run in runs], len(self.vocabulary))


@dataclass(frozen=True)
class _Bundles:
    """Runs of groups, each of which one task takes as a part."""

    client: Client
    bundles: list[list[Future]]
    heights: list[int]
    width: int

    def mine(self, is_frequent: Array, requests: Sequence[Request]) -> Iterator[tuple[Ragged, Array]]:
        sent = shared(self.client, is_frequent)
        tasks = [
            submit(self.client, _mine, bundle, sent, request)
            for bundle, request in zip(self.bundles, requests, strict=True)
        ]
        return ((unpacked(sets), counts) for sets, counts in results(self.client, tasks, "mining"))

    def count(self, sets: Sequence[Ragged]) -> Iterator[Array]:
        tasks = [
            submit(self.client, _count, bundle, self.width, packed(own, self.width))
            for bundle, own in zip(self.bundles, sets, strict=True)
        ]
        return results(self.client, tasks, "counting")


def _measure(group: Packed, width: int) -> tuple[int, Array]:
    return len(group[0]), unpacked(group).value_counts(width)


def _narrow(group: Packed, width: int, required: Array, dropped: Array) -> Packed:
    return packed(narrow_rows(unpacked(group), width, required, dropped), width)


def _rename(group: Packed, ids: Array, width: int) -> Packed:
    return packed(unpacked(group).as_sets(ids), width)


def _count(bundle: list[Packed], width: int, sets: Packed) -> Array:
    return count_sets(unpacked(*bundle), width, unpacked(sets))


def _mine(bundle: list[Packed], is_frequent: Array, request: Request) -> tuple[Packed, Array]:
    sets, counts = mine_part(unpacked(*bundle), is_frequent, request)
    return packed(sets, len(is_frequent)), counts
