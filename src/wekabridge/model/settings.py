"""How baskets and results came to be."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import TypeAlias, TypedDict

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"
Arguments: TypeAlias = dict[str, Json]


class Settings(TypedDict):
    """What `.settings` holds. It is plain JSON, and is saved with a result."""

    data: str | None  # the file's name without its folder, or a table's relation
    read_as: str
    reading: Arguments  # the options that repeat the reading
    bins: Arguments  # the edges of each column that was cut
    preparation: list[Arguments]  # what was done to the baskets before they were mined
    thresholds: Arguments
    steps: list[Arguments]  # what was done since, each named under "step"


def as_json(value: object) -> Json:
    """Whatever JSON lacks becomes text."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else str(float(value))
    if isinstance(value, Mapping):
        return {str(name): as_json(own) for name, own in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(as_json, value), key=str)
    return list(map(as_json, value)) if isinstance(value, Iterable) and not isinstance(value, bytes) else str(value)


def given(arguments: Mapping[str, object]) -> Arguments:
    return {name: as_json(value) for name, value in arguments.items() if value is not None}


@dataclass(frozen=True)
class Provenance:
    """The settings, but for the bins, which belong to the items."""

    data: str | None = None
    read_as: str = ""
    reading: Arguments = field(default_factory=dict)
    stated: tuple[str, ...] = ()  # the options of `reading` that the caller gave; the rest were inferred
    preparation: tuple[Arguments, ...] = ()
    thresholds: Arguments = field(default_factory=dict)
    steps: tuple[Arguments, ...] = ()

    def then(self, step: str, /, **arguments: object) -> Provenance:
        return replace(self, steps=(*self.steps, {"step": step, **given(arguments)}))

    def mined(self, thresholds: Mapping[str, object]) -> Provenance:
        """From that of the baskets, that of a result."""
        return replace(self, preparation=self.steps, thresholds=given(thresholds), steps=())

    @property
    def roll_ups(self) -> list[Arguments]:
        """The categories of each roll-up, in order."""
        found = (step.get("categories") for step in (*self.preparation, *self.steps))
        return [categories for categories in found if isinstance(categories, dict)]

    def settings(self, edges: Mapping[str, tuple[float, ...]]) -> Settings:
        return Settings(
            data=self.data,
            read_as=self.read_as,
            reading=deepcopy(self.reading),
            bins=given(edges),
            preparation=deepcopy(list(self.preparation)),
            thresholds=deepcopy(self.thresholds),
            steps=deepcopy(list(self.steps)),
        )
