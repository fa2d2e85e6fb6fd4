"""One data set's items in another, so that a count of 0 always means that the baskets were looked at."""

from __future__ import annotations

import numpy as np

from wekabridge.errors import InputError, excerpt, listing, nearest_hint
from wekabridge.model.labels import are_flags, edges_of, label_for_present, range_of
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.runtime.kernels import Array

MOST_ITEMS_SEARCHED_FOR_A_HINT = 2_000


class OtherReadingError(InputError):
    """The data was read so that it could not have some item."""


def matched(
    own: Vocabulary, used: Array, other: Vocabulary, *, needs_columns: bool = True, are_typed: bool = False
) -> tuple[Array, str]:
    """The id in `other` of each item, or -1; and a note on the `used` ones that it lacks.

    It is an error if the other data was read so that it could not have them.
    """
    ids = own.ids_of_spellings(other) if are_typed else own.ids_in(other)
    lacking = np.flatnonzero(used & (ids < 0)).tolist()
    for item in lacking:
        if problem := _why_unreadable(own, item, other, needs_columns):
            raise OtherReadingError(problem)
    if not lacking:
        return ids, ""
    names = [own.names[item] for item in lacking]
    # What is meant is among the items that nothing else matched.
    spare = other.array[~other.mask(ids[ids >= 0])]
    hint = nearest_hint(names[0], spare) if len(spare) <= MOST_ITEMS_SEARCHED_FOR_A_HINT else ""
    if hint:
        hint = f" The nearest to {excerpt(names[0])} is {hint.removeprefix(' Did you mean ')[:-1]}."
    which = "one" if len(names) > 1 else "it"
    return ids, f"the data has no {listing(names)}, so whatever holds {which} counts 0.{hint}"


def _why_unreadable(own: Vocabulary, item: int, other: Vocabulary, needs_columns: bool) -> str | None:
    attribute, label = own.meanings[item]
    mine, theirs = own.labels_of(attribute), other.labels_of(attribute)
    lacks = f"this reading of the data has no such item as {excerpt(own.names[item])}"
    remedy = "Read it with `like=` and the result; or, if Weka's filters made the items, filter it in the same way."
    if label is None:
        if attribute not in other.attributes or are_flags(theirs or ()):
            return None
        return (
            f"{lacks}: {excerpt(attribute)} holds {listing(theirs or (), 6)}, not just yes and no. Correct those "
            'cells, or pass `layout="onehot"` if they are quantities.'
        )
    if theirs is None:
        if label == label_for_present(mine or ()) and are_flags(mine or ()):
            return None
        if other.find(attribute) >= 0:
            return f"{lacks}: it keeps only where {excerpt(attribute)} is present. {remedy}"
        if needs_columns and attribute in own.attributes:
            return f"{lacks}: it has no column {excerpt(attribute)}. Add it, or filter out what names it."
        return None
    if _is_cut_otherwise(label, mine or (), theirs):
        return f"{lacks}: {excerpt(attribute)} is not cut at the same edges, but gives {listing(theirs, 4)}. {remedy}"
    return None


def _is_cut_otherwise(label: str, mine: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    if label in theirs or not theirs:
        return False
    own, others = range_of(label), list(map(range_of, theirs))
    if own is None:
        return all(others)
    if edges_of(mine) and edges_of(theirs):
        return True
    return any(other is None or (other[0] < own[1] and own[0] < other[1]) for other in others)


def united(own: Vocabulary, ids: Array, other: Vocabulary) -> tuple[Vocabulary, Array]:
    """These items and then the rest of `other`, where they have these `ids`; and the new id of each of its items."""
    places = np.full(len(other), -1, np.int32)
    places[ids[ids >= 0]] = np.flatnonzero(ids >= 0)
    further = np.flatnonzero(places < 0)
    if not len(further):
        return own, places
    places[further] = len(own) + np.arange(len(further))
    # A label of an own attribute is spelled as that spells it, even if none of these items has it.
    rest = other.take(further)
    labels = (f"{name}={label}" for name, labels in own.attributes.items() for label in labels)
    spare = Vocabulary(tuple(name for name in labels if name not in own._ids), attributes=own.attributes)
    names = list(rest.names)
    for name, at in zip(spare.names, spare.ids_in(rest).tolist(), strict=True):
        if at >= 0:
            names[at] = name
    codes = dict(own.codes)
    if other.codes:
        for at, name in enumerate(names):
            code = other.codes.get(name, name)
            names[at] = f"{name} ({code})" if name in own._ids else name
            codes[names[at]] = code
    return Vocabulary((*own.names, *names), None, {**other.attributes, **own.attributes}, codes), places
