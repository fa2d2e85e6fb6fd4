"""Categories in place of items."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Protocol

from wekabridge.arrays.item_lists import is_missing
from wekabridge.errors import InputError, excerpt
from wekabridge.model.vocabulary import Item, Vocabulary
from wekabridge.runtime.kernels import Array


class Categories(Protocol):
    """From item to category: a dict, or a pandas Series."""

    def items(self) -> Iterable[tuple[Item, Item]]: ...


def category_pairs(categories: Categories) -> dict[Item, Item]:
    """Without the items whose category is missing."""
    if not callable(getattr(categories, "items", None)):
        raise InputError(f"categories must map items to categories; found {type(categories).__name__}.")
    for item, category in categories.items():
        if not isinstance(category, Hashable):
            raise InputError(f"an item has one category; found {excerpt(category)} for {excerpt(item)}.")
    return {item: category for item, category in categories.items() if not is_missing(category)}


def category_names(
    vocabulary: Vocabulary, categories: Mapping[Item, Item], spelling: Vocabulary | None = None
) -> list[Item | None]:
    """The category of each item. `spelling` is the vocabulary that the categories were given for, if another."""
    found: list[Item | None] = [None] * len(vocabulary)
    attributes = (vocabulary if spelling is None else spelling).attributes
    ids = Vocabulary(tuple(categories), attributes=attributes).ids_in(vocabulary)
    for at, category in zip(ids.tolist(), categories.values(), strict=True):
        if at >= 0:
            found[at] = category
    return found


def category_vocabulary(vocabulary: Vocabulary, found: list[Item | None]) -> tuple[Vocabulary, Array]:
    """And the id in it of each item. One with no category keeps its name, and so its attribute."""
    names = [name if category is None else category for name, category in zip(vocabulary.names, found, strict=True)]
    rolled, ids = Vocabulary.sorted_from(names)
    codes = {name: code for name, code in vocabulary.codes.items() if name in rolled._ids}
    return replace(rolled, attributes=vocabulary.attributes, codes=codes), ids


def as_setting(categories: Mapping[Item, Item]) -> dict[Item, Item]:
    return {item: each if isinstance(each, str | int | float) else str(each) for item, each in categories.items()}
