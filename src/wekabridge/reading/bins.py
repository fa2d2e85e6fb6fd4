"""Cutting a numeric column into labelled intervals."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np

from wekabridge.errors import InputError, excerpt
from wekabridge.formats.tables import Column
from wekabridge.model.labels import bin_labels, range_of
from wekabridge.reading.kinds import truths
from wekabridge.reading.names import is_all, positions
from wekabridge.reading.options import Bins, Names, ReadOptions
from wekabridge.runtime.kernels import Array

MAX_BINS = 10_000


class KnownEdges(tuple[float, ...]):
    """Those of other data. A column that is cut already is left as it is."""


class OpenEdges(KnownEdges):
    """The outer bins also take the values beyond their ends."""


def treatments(
    columns: Sequence[Column], at: Sequence[int], names: Sequence[str], options: ReadOptions
) -> tuple[dict[Column, Bins], set[Column]]:
    """Which columns to cut, and which to take as labels. They stand `at` these positions among all the `names`."""
    by_position, bins = dict(zip(at, columns, strict=True)), options.get("bins")

    def named(given: Names | None, argument: str) -> list[Column]:
        for position in (chosen := positions(names, given, argument)):
            if position not in by_position:
                raise InputError(f"`{argument}=` names {excerpt(names[position])}, which is an id or is left out.")
        return [by_position[position] for position in chosen]

    numeric = [column for column in columns if column.numbers is not None and truths(column.values) is None]
    as_labels = numeric if is_all(options.get("nominal"), names) else named(options.get("nominal"), "nominal")
    if not isinstance(bins, Mapping):
        if bins is not None:
            _inner_edges(np.zeros(1), np.ones(1), bins)  # a mistake is one even where there is nothing to cut
        return {column: bins for column in numeric if bins is not None and column not in as_labels}, set(as_labels)
    cut = dict(zip(named(list(bins), "bins"), bins.values(), strict=True))
    for column in [column for column in cut if column.numbers is None]:
        if not isinstance(cut.pop(column), KnownEdges) or not all(map(range_of, map(str, column.values))):
            raise InputError(f"`bins=` names {excerpt(column.name)}, which does not hold numbers.")
        as_labels.append(column)
    return cut, set(as_labels) - set(cut)


def bin_values(name: str, numbers: Array, counts: Array, bins: Bins) -> tuple[list[str], Array]:
    """The intervals' labels, in order, and the interval of each distinct number. Intervals close on the right."""
    edges, given = _inner_edges(numbers, counts, bins)
    places = np.searchsorted(edges, numbers, side="left")
    if given is None:
        return bin_labels([numbers.min(), *_shortened(edges, numbers, places), numbers.max()]), places
    outside = numbers[(numbers < given[0]) | (numbers > given[1])]
    if len(outside) and not isinstance(bins, OpenEdges):
        raise InputError(
            f"column {excerpt(name)} has the value {outside[0]:g}, outside the `bins=` edges {given[0]:g} to "
            f"{given[1]:g}. Give the outer edges too; -inf and inf will do."
        )
    return bin_labels([given[0], *edges, given[1]]), places


def _shortened(edges: Array, numbers: Array, places: Array) -> Array:
    """To as few digits as keep every value on its own side."""
    for digits in range(4, 17):
        printed = np.array([float(f"{edge:.{digits}g}") for edge in edges])
        if len(set(printed)) == len(edges) and np.array_equal(np.searchsorted(printed, numbers), places):
            return printed
    return edges


def _inner_edges(numbers: Array, counts: Array, bins: Bins) -> tuple[Array, tuple[float, float] | None]:
    if isinstance(bins, KnownEdges):
        return np.array(bins[1:-1]), (bins[0], bins[-1])
    named = re.fullmatch(r"(?:(width|count):)?(\d+)", str(bins)) if isinstance(bins, str | int | np.integer) else None
    if named and 1 <= int(named[2]) <= MAX_BINS:
        pieces = int(named[2])
        if named[1] == "count":
            order = np.argsort(numbers)
            reached = np.cumsum(counts[order]) * pieces
            edges = numbers[order][np.searchsorted(reached, np.arange(1, pieces) * counts.sum())]
        else:
            finite = np.append(numbers[np.isfinite(numbers)], [] if np.isfinite(numbers).any() else [0])
            # Rounded, so that a value that is exactly on an edge stays in the interval that the label names.
            edges = np.array(
                [float(f"{edge:.15g}") for edge in np.linspace(finite.min(), finite.max(), pieces + 1)[1:-1]]
            )
        return np.unique(edges[edges < numbers.max()]), None
    try:
        edges = np.array(bins.split(",") if isinstance(bins, str) else bins, float)
    except (TypeError, ValueError):
        edges = np.zeros(0)
    if edges.ndim != 1 or len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise InputError(
            f'`bins=` takes a number of equal-width bins (1 to {MAX_BINS:,}), "count:3" for three of equal count, '
            f"or rising edges such as 0,18,65,120; found {bins!r}."
        )
    return edges[1:-1], (edges[0], edges[-1])
