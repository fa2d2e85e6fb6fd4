"""A reading that the sample's values support, more or less."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

from wekabridge.reading.inference.sample import Profile
from wekabridge.reading.lists import Split
from wekabridge.reading.options import Layout, ReadOptions


class Support(IntEnum):
    """Only the best-supported candidates stand. The others are offered when the caller is asked."""

    POSSIBLE = 1
    LIKELY = 2
    EVIDENT = 3


POSSIBLE, LIKELY, EVIDENT = Support.POSSIBLE, Support.LIKELY, Support.EVIDENT


@dataclass(frozen=True)
class Candidate:
    layout: Layout
    support: Support
    ids: Sequence[Profile] = ()
    items: Sequence[Profile] = ()  # none for all the columns that have no other part
    ignored: Sequence[Profile] = ()
    split: Split | None = None
    quantity: Sequence[Profile] = ()
    options: ReadOptions = field(default_factory=ReadOptions)  # any further ones that it needs

    def at_most(self, support: Support) -> Candidate:
        return self if self.support <= support else replace(self, support=support)
