"""Cells that hold a whole basket, as `milk|bread`, `['milk', 'bread']` or a real list."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from unicodedata import normalize

import numpy as np

from wekabridge.formats.tabular.columns import Column
from wekabridge.model.item_lists import encode_lists
from wekabridge.model.ragged import Ragged
from wekabridge.model.vocabulary import Item
from wekabridge.runtime.kernels import Array

SAMPLE_CELLS = 2000
_INVISIBLE = "\ufeff\u200b"  # a byte order mark from joined files, and a zero-width space from the web
_BRACKETS = ("[]", "{}")
_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


def holds_lists(column: Column) -> bool:
    return len(column.values) > 0 and isinstance(column.values[0], _COLLECTIONS)


def is_bracketed(text: str) -> bool:
    return text[:1] + text[-1:] in _BRACKETS


def list_separator(values: Array, *, must_shrink: bool = False) -> str | None:
    """The mark that splits these distinct cells, if any.

    Lists draw on fewer items than there are distinct lists; names with a space or a comma in them do not.
    """
    texts = [value for value in values[:SAMPLE_CELLS] if isinstance(value, str)]
    if texts and all(map(is_bracketed, texts)):
        return ","
    reach = {mark: sum(mark in text.strip() for text in texts) for mark in "|;,\t\n"}
    best = max(reach, key=reach.__getitem__)
    mark = best if reach[best] else " "
    parts = [part.strip() for text in texts for part in text.split(mark)]
    shrinks = len(set(parts)) < len(texts) or 2 * len(set(parts)) <= len(parts)
    return mark if (shrinks or (mark != " " and not must_shrink)) and len(parts) > len(texts) else None


def clean_names(names: Iterable[Item | None], *, lowercase: bool = False) -> list[Item | None]:
    """Texts are trimmed and their accents composed, so that equal-looking names are one. An empty one is no item."""

    def clean(name: str) -> str | None:
        name = name.strip() if name.isascii() else normalize("NFC", name.strip(_INVISIBLE).strip().replace("\xa0", " "))
        return (name.lower() if lowercase else name) or None

    return [clean(name) if isinstance(name, str) else name for name in names]


def split_cells(values: Array, separator: str | None) -> tuple[Ragged, list[Item | None]]:
    """The items of each distinct cell, and a last, empty row for missing cells."""
    if separator is None and not (len(values) and isinstance(values[0], _COLLECTIONS)):
        return Ragged(np.append(np.arange(len(values) + 1), len(values)), np.arange(len(values))), values.tolist()
    bracketed = all(isinstance(value, str) and is_bracketed(value) for value in values)
    return encode_lists([*(_items(value, separator, bracketed) for value in values), []])


def _items(cell: Any, separator: str | None, bracketed: bool) -> Any:
    if not isinstance(cell, str):
        return cell if isinstance(cell, _COLLECTIONS) else [cell]
    if bracketed and ("'" in cell or '"' in cell):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return list(map(str, ast.literal_eval(cell)))
    return (cell[1:-1] if bracketed else cell).split(separator) if separator else [cell]
