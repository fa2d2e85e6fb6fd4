"""The one type inference: whether a column's values are flags, numbers, dates or labels."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from wekabridge.arrays.texts import texts_from
from wekabridge.errors import InputError, excerpt
from wekabridge.formats.tables import Column
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import truth
from wekabridge.storage.dates import parse_dates

# Among numbers or flags, these are missing. Elsewhere they are labels.
NO_NUMBER = frozenset({"NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A", "None", "<NA>"})
# Leading zeros and more digits than a float holds mark a code, not a number.
_NUMBER = r"[+-]?(?:(?:0|[1-9]\d{0,14})|(?:0|[1-9]\d*)?[.]\d+|[1-9]\d*[.]|\d[.]?\d*[eE][+-]?\d+|[Ii]nf(?:inity)?)"
_NUMBERS = [re.compile(f"(?:{each}\n)*+", re.ASCII) for each in (_NUMBER, _NUMBER.replace("[.]", "[.,]"))]
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d)?(\.\d{3})?(Z|[+-]\d\d:?\d\d)?)?")
MOMENT = re.compile(r"(?:\d{1,4}([-/.])\d\d?\1\d{2,4}|\d\d?[- ][^\W\d]{3,9}[- ]\d{2,4})(?:[T ].*)?|\d\d?:\d\d\b.*")
TOTAL = re.compile(r"(?i)(?:grand |sub)?totals?:?|sum|summe|gesamt|итого:?|合计|合計")
_FULL_WIDTH = re.compile("[\u3000\uff01-\uffee]+")


def are_numbers(values: Collection[str], decimal_comma: bool) -> bool:
    pattern = _NUMBERS[decimal_comma]
    if not values or not pattern.fullmatch(f"{next(iter(values))}\n"):
        return False
    lines = "\n".join(values) + "\n"
    return pattern.fullmatch(lines) is not None and lines.count("\n") == len(values)


def truths(values: Iterable[object]) -> list[bool] | None:
    """What each value says, if all say yes or no."""
    said, initials = [], set()
    for value in values:
        if (own := truth(value)) is None:
            return None
        said.append(own)
        initials.add(str(value).lower())
    return None if {"y", "t"} <= initials else said  # ya and tidak, not yes and true


def typed(column: Column, decimal_comma: bool) -> Column:
    """A column of texts, with its numbers if they all are."""
    known = [at for at, value in enumerate(column.values.tolist()) if value not in NO_NUMBER]
    without = column if len(known) == len(column.values) else column.keeping(np.array(known, np.int64))
    spelled = without.values.tolist()
    if mark := thousands_mark(spelled, decimal_comma):
        return replace(without, numbers=np.array(" ".join(spelled).replace(mark, "").split(), float))
    if are_numbers(spelled, decimal_comma):
        return replace(without, numbers=np.array(" ".join(spelled).replace(",", ".").split(), float))
    if spelled and are_numbers([narrowed(spelled[0])], True) and are_numbers([*map(narrowed, spelled)], decimal_comma):
        raise InputError(f"column {excerpt(column.name)} has full-width digits. Pass `fold_width=True` to read them.")
    return without if truths(spelled) else column


def thousands_mark(spelled: list[str], decimal_comma: bool) -> str | None:
    """In `950` beside `1,200`, which are whole numbers: whatever drops the zeros of 950 would not keep those of 1.2."""
    for mark in ",." if decimal_comma else ",":
        grouped = re.compile(rf"-?(?:0|[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})*)", re.ASCII)
        if all(map(grouped.fullmatch, spelled)):
            marked, bare = [each for each in spelled if mark in each], [each for each in spelled if mark not in each]
            keeps_zeros = bool(bare) and any(each.endswith("0") for each in marked)
            has_hundreds = 2 * sum(len(each) > 2 for each in bare) > len(bare)
            if marked and ((keeps_zeros and has_hundreds) or (mark == "," and (keeps_zeros or has_hundreds))):
                return mark
    return None


def narrowed(text: str) -> str:
    """With full-width letters, digits and spaces as ordinary ones."""
    return text if text.isascii() else _FULL_WIDTH.sub(lambda found: normalize("NFKC", found[0]), text)


def as_dates(spelled: list[str]) -> tuple[str, Array] | None:
    """The pattern and the milliseconds, if all are ISO dates. Spreadsheets leave out a time of midnight."""
    longest = max(spelled, key=len, default="")
    found = _ISO_DATE.fullmatch(longest)
    if not found or min(map(len, spelled)) < 10:
        return None
    clock = "'T'HH:mm" if found[1] == "T" else " HH:mm"
    parts = zip((clock, ":ss", ".SSS", "XXX"), found.groups(), strict=True)
    pattern = "yyyy-MM-dd" + "".join(part for part, present in parts if present)
    midnight = longest[:11]
    if not found[4]:  # with a zone, midnight is not known
        midnight += "00:00:00.000"[: max(len(longest) - 11, 0)]
    moments = parse_dates(texts_from(text + midnight[len(text) :] for text in spelled), pattern)
    return None if np.isnan(moments).any() else (pattern, moments)
