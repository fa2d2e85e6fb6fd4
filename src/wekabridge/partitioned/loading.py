"""Having the workers read the data into groups of baskets, all in one vocabulary."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from wekabridge.errors import InputError
from wekabridge.formats.arff.header import Header
from wekabridge.formats.frames import FrameTable
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item, Vocabulary
from wekabridge.partitioned import inputs
from wekabridge.partitioned.cluster import fetch, results, shared, submit
from wekabridge.partitioned.groups import Packed, dealt_by_order, group_count, packed, unpacked
from wekabridge.partitioned.planning import pieces_of
from wekabridge.reading.execution import execute
from wekabridge.reading.items import warn_of_twins
from wekabridge.reading.likeness import carried_exclusions
from wekabridge.reading.options import TEXT_LAYOUTS, ReadOptions
from wekabridge.reading.parts import Coding, Part, Records, Survey, settle, survey
from wekabridge.reading.plans import Plan
from wekabridge.reading.tidying import Sightings, labelled, without_excluded
from wekabridge.runtime.kernels import Array

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client, Future


@dataclass(frozen=True)
class _Items:
    """No tuple, so that Dask does not go through all the names."""

    names: tuple[Item, ...]


class _Partition(NamedTuple):
    """As a worker holds it until the vocabulary is settled. A tuple, so that Dask can weigh and spill its arrays."""

    rows: Packed | Records
    seen: Sightings
    items: _Items = _Items(())  # of packed rows
    order_ids: Array | None = None


class _Summary(NamedTuple):
    """What the client learns of a partition."""

    survey: Survey
    entries: int
    seen: Sightings


@dataclass(frozen=True)
class _Recoding:
    """From a partition's own items to those of all. No tuple, so that Dask does not search it for futures."""

    coding: Coding
    tidy_ids: Array | None


def read_groups(
    client: Client, data: Any, reading: ReadOptions, partitions: int | None
) -> tuple[list[Future], Vocabulary, Header | None, Plan]:
    """Futures of packed groups, and their one vocabulary. The client sees names and counts, never baskets."""
    try:
        stored, plan, header = _start_reading(client, data, reading, partitions, careful=False)
        summaries = _summaries(client, stored)
    except InputError:
        if not isinstance(data, str | os.PathLike):
            raise
        # A quick cut can fall inside a quoted value and knows no line numbers; a careful one settles both.
        stored, plan, header = _start_reading(client, data, reading, partitions, careful=True)
        summaries = _summaries(client, stored)
    coding = settle((each.survey for each in summaries), plan)
    if plan.layout not in TEXT_LAYOUTS:
        warn_of_twins(coding.vocabulary.names)
    vocabulary, ids = _tidied(coding.vocabulary, (each.seen for each in summaries), plan, reading)
    recoding = shared(client, _Recoding(coding, ids))
    if plan.layout != "long":
        return [submit(client, _recoded, part, recoding) for part in stored], vocabulary, header, plan
    orders = [submit(client, _recoded_with_ids, part, recoding) for part in stored]
    count = group_count(client, sum(each.entries for each in summaries))
    return dealt_by_order(client, orders, count, len(vocabulary)), vocabulary, header, plan


def _tidied(
    vocabulary: Vocabulary, sightings: Iterable[Sightings], plan: Plan, reading: ReadOptions
) -> tuple[Vocabulary, Array | None]:
    """After `label=` and `exclude=`, with the new ids if any."""
    seen, ids = Sightings(), None
    for each in sightings:
        seen.add(each)
    seen.report()
    if plan.label is not None:
        vocabulary, ids = labelled(vocabulary, seen)
    if "exclude" in reading:
        vocabulary, kept, _ = without_excluded(vocabulary, reading, carried_exclusions(reading))
        ids = kept if ids is None else kept[ids]
    return vocabulary, ids


def _start_reading(
    client: Client, data: Any, reading: ReadOptions, partitions: int | None, *, careful: bool
) -> tuple[list[Future], Plan, Header | None]:
    if isinstance(data, str | os.PathLike):
        pieces = pieces_of(client, os.fspath(data), reading, partitions, careful=careful)
        return [submit(client, _read_piece, piece) for piece in pieces], pieces[0].plan, pieces[0].header
    parts = client.compute(data.to_delayed())
    if hasattr(data, "columns"):
        heads: list[pd.DataFrame] = []
        while len(heads) < len(parts) and sum(map(len, heads)) < inputs.HEAD_ROWS:
            heads.append(fetch(client, inputs.frame_head, parts[len(heads)]))
        plan = inputs.plan_frames(heads, reading)
        return [submit(client, _read_frame, frame, plan) for frame in parts], plan, None
    if reading.keys() - {"like", "exclude"}:
        raise InputError("a Dask bag holds one collection of items for each basket, and takes no reading options.")
    return [submit(client, _read_lists, part) for part in parts], Plan({}, "basket", ""), None


def _read_piece(piece: inputs.Piece) -> _Partition:
    seen = Sightings()
    return _stored(piece.read(seen), seen, piece.plan.layout)


def _read_frame(frame: pd.DataFrame, plan: Plan) -> _Partition:
    seen = Sightings()
    return _stored(execute(plan, FrameTable(frame), seen), seen, plan.layout)


def _read_lists(lists: Iterable[Iterable[Item]]) -> _Partition:
    return _stored(Transactions.from_lists(lists), Sightings(), "basket")


def _stored(part: Part, seen: Sightings, layout: str) -> _Partition:
    if isinstance(part, Records):
        return _Partition(part, seen)
    order_ids = part.ids if layout == "long" else None
    return _Partition(packed(part.rows, len(part.items)), seen, _Items(part.items), order_ids)


def _summaries(client: Client, stored: list[Future]) -> list[_Summary]:
    return list(results(client, [submit(client, _summary, part) for part in stored], "reading"))


def _summary(partition: _Partition) -> _Summary:
    if isinstance(partition.rows, Records):
        entries = sum(int(column.counts.sum()) for column in partition.rows.columns)
        return _Summary(survey(partition.rows), entries, partition.seen)
    sizes, items = partition.rows
    return _Summary(partition.items.names, len(sizes) + len(items), partition.seen)


def _recoded(partition: _Partition, recoding: _Recoding) -> Packed:
    part: Part
    if isinstance(partition.rows, Records):
        part = partition.rows
    else:
        part = Transactions(unpacked(partition.rows), Vocabulary(partition.items.names))
    rows = recoding.coding.baskets(part).rows
    if recoding.tidy_ids is not None:
        rows = rows.as_sets(recoding.tidy_ids)
    return packed(rows, len(recoding.coding.vocabulary))


def _recoded_with_ids(partition: _Partition, recoding: _Recoding) -> tuple[Packed, Array | None]:
    return _recoded(partition, recoding), partition.order_ids
