"""A set of items in one cell: as a JSON array for programs, or as plain names for people."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.texts import Pieces, Texts, texts_from
from wekabridge.errors import InputError, excerpt
from wekabridge.model.vocabulary import Item, Vocabulary, used_names
from wekabridge.runtime.kernels import Array

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,400})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false")
_NEEDS_QUOTES = re.compile(r'^[\s"\[]|^<r>|\s$|,|[\x00-\x1f\x7f-\x9f]|^\??$')
_NAME = re.compile(r'\s*("(?:[^"\\]|\\.)*"|[^,]+?)\s*(?:,|$)')


def is_savable(name: Item) -> bool:
    return isinstance(name, str | int) or (isinstance(name, float) and math.isfinite(name))


def require_savable(vocabulary: Vocabulary, used: Array) -> None:
    for name in vocabulary.array[np.flatnonzero(used)].tolist():
        if not is_savable(name):
            raise InputError(
                f"the item {excerpt(name)} is a {type(name).__name__}, and would not load again as one. Saved items "
                "are texts or numbers: convert them with str() before mining."
            )


def json_name(name: Item) -> str:
    return json.dumps(name, ensure_ascii=False)


def json_sets(sets: Ragged, vocabulary: Vocabulary) -> Texts:
    """A cell that starts with [ is never a formula."""
    return _joined(sets, vocabulary, json_name, ",", "[", "]")


def plain_set_texts(sets: Ragged, vocabulary: Vocabulary, *, has_numbers: bool) -> Texts:
    """`bread, milk`. A name is in quotes only where it would otherwise load as something else."""

    def plain(name: Item) -> str:
        is_plain = isinstance(name, str) and not _NEEDS_QUOTES.search(name)
        return str(name) if is_plain and not (has_numbers and _NUMBER.fullmatch(str(name))) else json_name(name)

    return _joined(sets, vocabulary, plain, ", ")


def json_of_plain_set(cell: str, *, has_numbers: bool) -> str:
    if cell.startswith("["):
        return cell
    names = _NAME.findall(cell)
    are_json = (name.startswith('"') or (has_numbers and _NUMBER.fullmatch(name)) for name in names)
    return f"[{','.join(name if is_json else json_name(name) for name, is_json in zip(names, are_json, strict=True))}]"


def _joined(sets: Ragged, vocabulary: Vocabulary, spell: Callable[[Item], str], *marks: str) -> Texts:
    rows, names = used_names(sets, vocabulary)
    return Pieces(texts_from(map(spell, names))).join(rows, *marks)
