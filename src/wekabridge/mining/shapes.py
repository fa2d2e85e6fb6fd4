"""Which splits of an itemset are wanted as rules."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.mining.rule_kernel import ANTECEDENT_ONLY, CONSEQUENT_ONLY
from wekabridge.model.rule_arrays import count_table
from wekabridge.model.rules import Rules
from wekabridge.runtime.kernels import Array
from wekabridge.statistics.bounds import most_antecedent_counts

ANY_SIZE = 2**31
RuleTest = Callable[[Array, Array, Array, int], Array]


def _no_items() -> Array:
    return np.zeros(0, np.int32)


@dataclass(frozen=True)
class Shape:
    """`keep` has the last word on the measures; `floors`, their least values, only prune."""

    keep: RuleTest
    floors: Mapping[str, float] = field(default_factory=dict)
    antecedent_sizes: tuple[int, int] = (1, ANY_SIZE)
    consequent_sizes: tuple[int, int] = (1, ANY_SIZE)
    in_antecedent: Array = field(default_factory=_no_items)
    in_consequent: Array = field(default_factory=_no_items)
    not_in_antecedent: Array = field(default_factory=_no_items)
    not_in_consequent: Array = field(default_factory=_no_items)
    any_in_antecedent: Array = field(default_factory=_no_items)
    any_in_consequent: Array = field(default_factory=_no_items)
    consequent_count: int | None = None  # where `in_consequent` is the whole of every consequent

    @property
    def required(self) -> Array:
        return np.union1d(self.in_antecedent, self.in_consequent)

    @property
    def sizes(self) -> tuple[int, int]:
        """The fewest and the most items of a rule."""
        left = max(self.antecedent_sizes[0], len(self.in_antecedent))
        right = max(self.consequent_sizes[0], len(self.in_consequent))
        return left + right, min(self.antecedent_sizes[1] + self.consequent_sizes[1], ANY_SIZE)

    def roles(self, width: int) -> Array:
        roles = np.zeros(width, np.uint8)
        if self.consequent_count is not None:
            roles[:] = ANTECEDENT_ONLY
            roles[self.in_consequent] = 0
        roles[np.concatenate([self.in_antecedent, self.not_in_consequent])] |= ANTECEDENT_ONLY
        roles[np.concatenate([self.in_consequent, self.not_in_antecedent])] |= CONSEQUENT_ONLY
        return roles

    def most_antecedent_counts(self, counts: Array, n: int) -> Array:
        """For rules of these counts, how common an antecedent can be and still reach the floors."""
        return most_antecedent_counts(self.floors, counts, self.consequent_count, n)

    def may_split(self, sets: Ragged, width: int) -> Array:
        """Which itemsets hold the items that are asked for."""
        kept = _holds(sets, width, self.required) == len(self.required)
        for some in (self.any_in_antecedent, self.any_in_consequent):
            if len(some):
                kept &= _holds(sets, width, some) > 0
        return np.asarray(kept)

    def fits_antecedent(self, sides: Ragged, width: int) -> Array:
        items = self.in_antecedent, self.not_in_antecedent, self.any_in_antecedent
        return _fits(sides, width, self.antecedent_sizes, *items)

    def fits_consequent(self, sides: Ragged, width: int) -> Array:
        items = self.in_consequent, self.not_in_consequent, self.any_in_consequent
        return _fits(sides, width, self.consequent_sizes, *items)

    def has_sides_of(self, rules: Rules) -> Array:
        left = self.fits_antecedent(rules.sides, len(rules.vocabulary))
        right = self.fits_consequent(rules.sides, len(rules.vocabulary))
        return np.asarray(left[rules.antecedents] & right[rules.consequents])

    def allows(self, rules: Rules) -> Array:
        return np.asarray(self.has_sides_of(rules) & self.keep(*count_table(rules)))


def _holds(sets: Ragged, width: int, items: Array) -> Array:
    """How many of the items each set holds."""
    return sets.row_sums(np.bincount(items, minlength=width)) if len(items) else np.zeros(len(sets), np.int8)


def _fits(sides: Ragged, width: int, sizes: tuple[int, int], every: Array, none: Array, some: Array) -> Array:
    kept = (sides.sizes >= sizes[0]) & (sides.sizes <= sizes[1])
    kept &= (_holds(sides, width, every) == len(every)) & (_holds(sides, width, none) == 0)
    if len(some):
        kept &= _holds(sides, width, some) > 0
    return np.asarray(kept)
