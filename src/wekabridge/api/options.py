"""The keywords that some functions take beside the reading options, spelled out for type checkers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from wekabridge.model.measure_names import FurtherBounds
from wekabridge.reading.options import ReadOptions


class RuleOptions(ReadOptions, FurtherBounds):
    """How to read the data, and a bound on any measure."""


class CheckOptions(RuleOptions, total=False):
    """All that a table of rules may have been mined with."""

    min_support: float | None
    min_count: int | None
    min_confidence: float | None
    min_size: int
    max_size: int | None
    min_antecedent_size: int
    max_antecedent_size: int | None
    min_consequent_size: int
    max_consequent_size: int | None
    in_antecedent: Hashable | Iterable[Hashable]
    in_consequent: Hashable | Iterable[Hashable]
    not_in_antecedent: Hashable | Iterable[Hashable]
    any_in_antecedent: Hashable | Iterable[Hashable]
    any_in_consequent: Hashable | Iterable[Hashable]
    consequent: Hashable | Iterable[Hashable]
    not_in_consequent: Hashable | Iterable[Hashable]
