"""Having the workers read the data into groups of baskets, all in one vocabulary."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from wekabridge.errors import InputError
from wekabridge.formats.arff.header import Header
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.partitioned import inputs
from wekabridge.partitioned.cluster import fetch, results, submit
from wekabridge.partitioned.groups import Packed, dealt_by_order, group_count, packed, unpacked
from wekabridge.partitioned.planning import pieces_of
from wekabridge.reading.items import warn_of_twins
from wekabridge.reading.likeness import carried_exclusions
from wekabridge.reading.options import TEXT_LAYOUTS, ReadOptions
from wekabridge.reading.parts import Coding, Part, Records, Survey, settle, survey
from wekabridge.reading.plans import Plan
from wekabridge.reading.tidying import Sightings, labelled, without_excluded
from wekabridge.runtime.kernels import Array


@dataclass(frozen=True)
class _Boxed:
    """Keeps Dask from searching a long list for futures."""

    value: Any


def _read(reader: Any, *arguments: Any) -> Any:
    part: Part = reader(*arguments, seen := Sightings())
    if isinstance(part, Records):
        return part, seen
    return (packed(part.rows, len(part.items)), _Boxed(part.items), part.ids if _is_long(arguments) else None), seen


def _is_long(arguments: Sequence[Any]) -> bool:
    plan = getattr(arguments[-1], "plan", arguments[-1])
    return isinstance(plan, Plan) and plan.layout == "long"


def _survey(read: Any) -> tuple[Survey, int, Sightings]:
    stored, seen = read
    if isinstance(stored, Records):
        return survey(stored), sum(int(column.counts.sum()) for column in stored.columns), seen
    return stored[1].value, len(stored[0][0]) + len(stored[0][1]), seen


def _recoded(read: Any, shared: tuple[Coding, Array | None]) -> Packed:
    (stored, _), (coding, tidy_ids) = read, shared
    part = stored if isinstance(stored, Records) else Transactions(unpacked(stored[0]), Vocabulary(stored[1].value))
    rows = coding.baskets(part).rows
    return packed(rows if tidy_ids is None else rows.as_sets(tidy_ids), len(coding.vocabulary))


def _recoded_with_ids(read: Any, shared: tuple[Coding, Array | None]) -> tuple[Packed, Array]:
    return _recoded(read, shared), read[0][2]


def read_groups(
    client: Any, data: Any, reading: ReadOptions, partitions: int | None
) -> tuple[list[Any], Vocabulary, Header | None, Plan]:
    """Futures of packed groups, and their one vocabulary. The client sees names and counts, never baskets."""
    try:
        stored, surveys, plan, header = _surveyed(client, data, reading, partitions, careful=False)
    except InputError:
        if not isinstance(data, str | os.PathLike):
            raise
        # A quick cut can fall inside a quoted value and knows no line numbers; a careful one settles both.
        stored, surveys, plan, header = _surveyed(client, data, reading, partitions, careful=True)
    coding = settle(map(itemgetter(0), surveys), plan)
    if plan.layout not in TEXT_LAYOUTS:
        warn_of_twins(coding.vocabulary.names)
    vocabulary, ids = _tidied(coding.vocabulary, map(itemgetter(2), surveys), plan, reading)
    shared = submit(client, _unboxed, _Boxed((coding, ids)))
    if plan.layout != "long":
        return [submit(client, _recoded, part, shared) for part in stored], vocabulary, header, plan
    orders = [submit(client, _recoded_with_ids, part, shared) for part in stored]
    count = group_count(client, sum(map(itemgetter(1), surveys)))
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


def _unboxed(boxed: _Boxed) -> Any:
    return boxed.value


def _surveyed(
    client: Any, data: Any, reading: ReadOptions, partitions: int | None, *, careful: bool
) -> tuple[list[Any], list[tuple[Survey, int, Sightings]], Plan, Header | None]:
    if isinstance(data, str | os.PathLike):
        pieces = pieces_of(client, os.fspath(data), reading, partitions, careful=careful)
        plan, header = pieces[0].plan, pieces[0].header
        stored = [submit(client, _read, inputs.Piece.read, piece) for piece in pieces]
    else:
        own, header = client.compute(data.to_delayed()), None
        if hasattr(data, "columns"):
            heads: list[Any] = []
            while len(heads) < len(own) and sum(map(len, heads)) < inputs.HEAD_ROWS:
                heads.append(fetch(client, inputs.frame_head, own[len(heads)]))
            plan = inputs.plan_frames(heads, reading)
            stored = [submit(client, _read, inputs.read_frame, frame, plan) for frame in own]
        elif reading.keys() - {"like", "exclude"}:
            raise InputError("a Dask bag holds one collection of items for each basket, and takes no reading options.")
        else:
            plan, stored = (
                Plan({}, "basket", ""),
                [submit(client, _read, inputs.read_lists, part) for part in own],
            )
    return stored, list(results(client, [submit(client, _survey, part) for part in stored], "reading")), plan, header
