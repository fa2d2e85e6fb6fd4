"""The items that a set of baskets, itemsets or rules is written in."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from wekabridge.arrays.ordering import sorted_names
from wekabridge.arrays.ragged import Ragged, inverse
from wekabridge.arrays.texts import Pieces, Texts, arrow_numbers, picked_cells, texts_from
from wekabridge.display.words import printable
from wekabridge.errors import InputError, excerpt, nearest_hint
from wekabridge.model.labels import are_flags, edges_of, label_for_present, label_like
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import truth

Item = Hashable
Items = Item | Iterable[Item]
VARIATION_SELECTOR = "\ufe0f"


def _plain(text: str) -> str:
    return text.strip() if text.isascii() else normalize("NFC", text.replace(VARIATION_SELECTOR, "")).strip()


def as_items(items: Item | Iterable[Item]) -> list[Item]:
    """Lets one item stand for a list of one."""
    listed = list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]
    for item in listed:
        if not isinstance(item, Hashable):
            raise InputError(f"expected an item, or a list of items; found {excerpt(item)} among them.")
    return listed


@dataclass(frozen=True)
class Vocabulary:
    """Item names by id. An item is a bare name, or a label of an attribute and then named `attribute=label`."""

    names: tuple[Item, ...]
    origins: tuple[tuple[str, str], ...] | None = None  # the column and the cell of each item of a table
    # Those whose labels are items, with every label, even one that no row has.
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    # By name, where items are shown by a description. The code is then what makes two items the same.
    codes: Mapping[Item, Item] = field(default_factory=dict, hash=False)

    @classmethod
    def sorted_from(cls, names: Sequence[Item | None]) -> tuple[Vocabulary, Array]:
        """The distinct names in natural order, and the id of each given name (-1 for None)."""
        ordered, ids = sorted_names(names)
        return cls(ordered), ids

    def __len__(self) -> int:
        return len(self.names)

    def __reduce__(self) -> tuple[object, ...]:
        return Vocabulary, (self.names, self.origins, self.attributes, self.codes)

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
        return {_plain(text): at for at, text in enumerate(self.texts)}

    @cached_property
    def meanings(self) -> list[tuple[str, str | None]]:
        """Each item's attribute and label, or its bare name and None."""
        return [self._meaning(text, at) if "=" in text else (text, None) for at, text in enumerate(self.texts)]

    def _meaning(self, text: str, at: int) -> tuple[str, str | None]:
        if self.origins and self.origins[at][1]:
            return self.origins[at] if text == "=".join(self.origins[at]) else (text, None)
        if text in self.attributes:
            return text, None
        cuts = [place for place, letter in enumerate(text) if letter == "=" and 0 < place < len(text) - 1]
        cut = next((place for place in cuts if text[:place] in self.attributes), cuts[0] if cuts else None)
        return (text, None) if cut is None else (text[:cut], text[cut + 1 :])

    @cached_property
    def _labels(self) -> dict[str, tuple[str, tuple[str, ...]]]:
        """An attribute's name and labels, by that name and by it in lower case."""
        named: dict[str, list[str]] = {}
        for attribute, label in self.meanings:
            if label is not None:
                named.setdefault(attribute, []).append(label)
        found = {name: (name, tuple(labels)) for name, labels in named.items()}
        for name, labels in self.attributes.items():
            found[name] = name, tuple(dict.fromkeys([*labels, *named.get(name, ())]))
        return {name.lower(): own for name, own in found.items()} | found

    def _attribute_like(self, name: str) -> tuple[str, tuple[str, ...]] | None:
        return self._labels.get(name) or self._labels.get(name.lower())

    def labels_of(self, attribute: str) -> tuple[str, ...] | None:
        found = self._attribute_like(attribute)
        return found and found[1]

    @cached_property
    def edges(self) -> dict[str, tuple[float, ...]]:
        """Of each attribute whose labels are bins."""
        return {name: edges for name, labels in self.attributes.items() if (edges := edges_of(labels))}

    def find(self, name: Item) -> int:
        """The id of an item that a caller names, or -1."""
        found = self._ids.get(name)
        return int(Vocabulary((name,)).ids_in(self)[0]) if found is None else found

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
        """For each of these items, its id in `other`, or -1. No two get the same.

        `7` is "7", emoji match in either form, and `milk`, `milk=t` and `milk=1` of a yes/no column are one item.
        """
        if self is not other and (self.codes or other.codes):
            return self._ids_by_code(other)
        if self is other or self.names == other.names:
            return np.arange(len(self), dtype=np.int32)
        ids = np.fromiter(map(other._ids.get, self.names, repeat(-1)), np.int32, len(self))
        is_taken = other.mask(ids[ids >= 0])
        if is_taken.all():
            return ids
        for item in np.flatnonzero(ids < 0).tolist():
            found = other._ids_by_spelling.get(_plain(self.texts[item]), -1)
            if found < 0:
                found = self._counterpart(item, other)
            if found >= 0 and not is_taken[found]:
                ids[item], is_taken[found] = found, True
        return ids

    def ids_of_spellings(self, other: Vocabulary) -> Array:
        """As `ids_in`, for names that a caller typed, of which several may mean one item."""
        ids = self.ids_in(other)
        while len(left := np.flatnonzero(ids < 0)) and len(left) < len(self):
            ids[left] = self.take(left).ids_in(other)
            if (ids[left] < 0).all():
                break
        return ids

    @cached_property
    def _by_code(self) -> Vocabulary:
        return replace(self, names=tuple(self.codes.get(name, name) for name in self.names), codes={})

    @cached_property
    def _by_description(self) -> Vocabulary:
        return replace(self, codes={})

    def _ids_by_code(self, other: Vocabulary) -> Array:
        """Names with no codes of their own may be either."""
        ids = self._by_code.ids_in(other._by_code)
        if self.codes and other.codes:
            return ids
        described = self._by_description.ids_in(other._by_description)
        return np.where((ids < 0) & ~np.isin(described, ids), described, ids)

    def _counterpart(self, item: int, other: Vocabulary) -> int:
        text = self.texts[item]
        attribute, label = (text, None) if text in other.attributes else self.meanings[item]
        name, theirs = other._attribute_like(attribute) or (attribute, ())
        if label is None:
            alike = label_for_present(theirs)
        else:
            own = self.labels_of(attribute) or ()
            bare = other._ids_by_spelling.get(_plain(name), -1)
            mark = other.origins[bare][1] if bare >= 0 and other.origins else ""
            is_present = label == label_for_present(own) and (not mark or truth(mark)) and truth(label)
            if bare >= 0 and (is_present or (label == mark and (not truth(label) or len(own) < 3))):
                return bare
            alike = label_like(label, own, theirs)
        return -1 if alike is None else other._ids_by_spelling.get(_plain(f"{name}={alike}"), -1)

    def take(self, ids: Array) -> Vocabulary:
        chosen = ids.tolist()
        origins = self.origins and tuple(map(self.origins.__getitem__, chosen))
        return Vocabulary(tuple(map(self.names.__getitem__, chosen)), origins, self.attributes, self.codes)


def attribute_groups(vocabulary: Vocabulary, *, with_flags: bool) -> Array:
    """For each item, the first label of its attribute, or else itself. `with_flags` groups yes and no too."""
    groups = np.arange(len(vocabulary))
    if not vocabulary.attributes:
        return groups
    firsts: dict[str, int] = {}
    for item, (attribute, label) in enumerate(vocabulary.meanings):
        if label is not None and (with_flags or not are_flags(vocabulary.attributes.get(attribute, ()))):
            groups[item] = firsts.setdefault(attribute, item)
    return groups


def used_names(sets: Ragged, vocabulary: Vocabulary) -> tuple[Ragged, list[Item]]:
    """The sets as ascending positions among only the names that they use."""
    used = np.flatnonzero(sets.value_counts(len(vocabulary)))
    return sets.as_sets(inverse(used, len(vocabulary))), [vocabulary.names[item] for item in used.tolist()]


def set_texts(sets: Ragged, vocabulary: Vocabulary, separator: str = ", ") -> Texts:
    rows, names = used_names(sets, vocabulary)
    return Pieces(texts_from(map(printable, names))).join(rows, separator)


def is_int64(name: Item) -> bool:
    return type(name) is int and abs(name) < 2**63


def set_lists(sets: Ragged, vocabulary: Vocabulary, *, shares: bool = False) -> pa.LargeListArray:
    """An Arrow list has one type, so items are texts unless all are integers or all are floats.

    With `shares` the texts are a dictionary, and none is copied.
    """
    rows, names = used_names(sets, vocabulary)
    are_numbers = names and (all(map(is_int64, names)) or all(type(name) is float for name in names))
    values = arrow_numbers(np.array(names)) if are_numbers else texts_from(map(str, names))
    items = picked_cells(values, rows.indices, shares=shares and not are_numbers)
    return pa.LargeListArray.from_arrays(arrow_numbers(rows.indptr), items)


def same_sets(sets: Ragged, vocabulary: Vocabulary, others: Ragged, other_vocabulary: Vocabulary) -> bool:
    """Row by row, and by the very names of the items."""
    ids = np.fromiter(map(other_vocabulary._ids.get, vocabulary.names, repeat(-1)), np.int32, len(vocabulary))
    return np.array_equal(sets.indptr, others.indptr) and sets.as_sets(ids) == others.as_sets()
