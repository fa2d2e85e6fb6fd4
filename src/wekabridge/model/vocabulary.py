"""The items that a set of baskets, itemsets or rules is written in."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wekabridge.arrays.ordering import sorted_names
from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.texts import Pieces, Texts, texts_from
from wekabridge.display.words import printable
from wekabridge.errors import InputError, excerpt, nearest_hint
from wekabridge.runtime.kernels import Array

Item = Hashable
Items = Item | Iterable[Item]
VARIATION_SELECTOR = "\ufe0f"


def as_items(items: Item | Iterable[Item]) -> list[Item]:
    """Lets one item stand for a list of one."""
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


@dataclass(frozen=True)
class Vocabulary:
    """Item names by id. Items from a table also keep their attribute and label, in `origins`."""

    names: tuple[Item, ...]
    origins: tuple[tuple[str, str], ...] | None = None

    @classmethod
    def sorted_from(cls, names: Sequence[Item | None]) -> tuple[Vocabulary, Array]:
        """The distinct names in natural order, and the id of each given name (-1 for None)."""
        ordered, ids = sorted_names(names)
        return cls(ordered), ids

    def __len__(self) -> int:
        return len(self.names)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.names, self.origins)

    @cached_property
    def array(self) -> Array:
        return np.fromiter(self.names, object, len(self.names))

    @cached_property
    def texts(self) -> list[str]:
        return list(map(str, self.names))

    @cached_property
    def _ids(self) -> dict[Item, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def _ids_by_spelling(self) -> dict[str, int]:
        ids = {"=".join(origin): at for at, origin in enumerate(self.origins or ())}
        return ids | {text.replace(VARIATION_SELECTOR, ""): at for at, text in enumerate(self.texts)}

    def find(self, name: Item) -> int:
        """The id of an item, or -1. `7` finds "7", `milk=t` finds `milk`, and emoji match in either form."""
        found = self._ids.get(name)
        if found is None:
            return self._ids_by_spelling.get(str(name).replace(VARIATION_SELECTOR, ""), -1)
        return found

    def require(self, items: Item | Iterable[Item], argument: str) -> Array:
        """The distinct ids of the items that a caller named."""
        names = as_items(items)
        for name in names:
            if self.find(name) < 0:
                raise InputError(
                    f"`{argument}=` names {excerpt(name)}, which is not an item of this data."
                    + nearest_hint(name, self.names)
                )
        return np.array(sorted(set(map(self.find, names))), np.int32)

    def mask(self, ids: Array) -> Array:
        chosen = np.zeros(len(self), bool)
        chosen[ids] = True
        return chosen

    def ids_in(self, other: Vocabulary) -> Array:
        """For each of these items, its id in `other`, or -1."""
        if self is other or self == other:
            return np.arange(len(self), dtype=np.int32)
        by_origin = {origin: at for at, origin in enumerate(other.origins or ())}
        origins = self.origins or [("", "")] * len(self)
        ids = [
            by_origin[origin] if origin in by_origin else other.find(name)
            for name, origin in zip(self.names, origins, strict=True)
        ]
        return np.array(ids, np.int32)

    def take(self, ids: Array) -> Vocabulary:
        chosen = ids.tolist()
        origins = self.origins and tuple(map(self.origins.__getitem__, chosen))
        return Vocabulary(tuple(map(self.names.__getitem__, chosen)), origins)


def set_texts(sets: Ragged, vocabulary: Vocabulary, separator: str = ", ") -> Texts:
    used = np.flatnonzero(sets.value_counts(len(vocabulary)))
    names = texts_from(printable(vocabulary.names[item]) for item in used.tolist())
    return Pieces(names).join(sets.as_sets(np.searchsorted(used, np.arange(len(vocabulary)))), separator)
