"""Dates in Java's SimpleDateFormat patterns, as milliseconds since 1970. A time without a zone is UTC."""

from __future__ import annotations

import re
from datetime import date
from functools import lru_cache

import numpy as np

from wekabridge.arrays.texts import Texts, pick, side_by_side, texts_from
from wekabridge.errors import InputError, excerpt
from wekabridge.runtime.kernels import Array

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
    "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7,
    "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_RANGES = {
    "y": (1, 9999), "M": (1, 12), "d": (1, 31), "D": (1, 366), "H": (0, 23), "k": (1, 24), "K": (0, 11),
    "h": (1, 12), "m": (0, 59), "s": (0, 59), "S": (0, 999), "u": (1, 7),
}  # fmt: skip
_ZONE_LETTERS = "zZX"
_DAY = 86_400_000
_INVALID = -(10**9)


@lru_cache(maxsize=256)
def pattern_parts(pattern: str) -> tuple[tuple[str, int], ...]:
    """(letter, repeats) for a field, and (text, 0) for a literal."""
    parts = []
    for found in re.finditer(r"([A-Za-z])\1*|'((?:[^']|'')*)'|[^A-Za-z']+|'", pattern):
        if found[0] == "'" or (found[1] and found[1] not in f"{''.join(_RANGES)}{_ZONE_LETTERS}LEa"):
            raise InputError(
                f"the date pattern {excerpt(pattern)} has {excerpt(found[0])}, which is not supported. "
                "Use the letters y M d D H h k K m s S a E u z Z X, and quote other text."
            )
        if found[1]:
            parts.append((found[1].replace("L", "M"), len(found[0])))
        elif found[2] is None:
            parts.append((found[0], 0))
        else:  # quoted text, where '' is one quote
            parts.append((found[2].replace("''", "'") or "'", 0))
    if len(parts) > 100:
        raise InputError(f"the date pattern {excerpt(pattern)} has more than 100 parts.")
    return tuple(parts)


def has_zone(pattern: str) -> bool:
    return any(repeats and letter in _ZONE_LETTERS for letter, repeats in pattern_parts(pattern))


def _is_number(letter: str, repeats: int) -> bool:
    return repeats > 0 and letter in _RANGES and not (letter == "M" and repeats > 2)


def _expression(pattern: str) -> str:
    parts, pieces = pattern_parts(pattern), []
    for at, (letter, repeats) in enumerate(parts):
        if not repeats:
            pieces.append("".join(f"\\x{{{ord(character):x}}}" for character in letter))
            continue
        if letter in _ZONE_LETTERS:
            field = r"(?:GMT)?[+-]\d{1,2}(?::?\d\d)?|[A-Za-z]+"
        elif _is_number(letter, repeats):
            touches_number = at + 1 < len(parts) and _is_number(*parts[at + 1])
            most_digits = min(repeats, 9) if touches_number else 9
            field = rf"\d{{1,{most_digits}}}"
        else:
            field = "[A-Za-z]+"
        pieces.append(rf"[ \t]*(?P<f{at}>{field})")
    return f"^(?P<whole>{''.join(pieces)})[ \t]*$"


def _field_value(letter: str, repeats: int, text: str) -> int:
    if letter in _ZONE_LETTERS:
        if shift := re.fullmatch(r"(?:GMT)?([+-])(\d{1,2}):?(\d\d)?", text):
            minutes = 60 * int(shift[2]) + int(shift[3] or 0)
            return -minutes if shift[1] == "-" else minutes
        return 60 * _ZONE_HOURS.get(text.upper(), _INVALID)
    if not _is_number(letter, repeats):
        names = {"M": _MONTHS, "E": _WEEKDAYS, "a": ["AM", "PM"]}[letter]
        return next(
            (at + 1 for at, name in enumerate(names) if text.lower() in (name.lower(), name[:3].lower())),
            _INVALID,
        )
    value = int(text or _INVALID)
    if letter == "y" and repeats <= 2 and len(text) == 2:
        earliest = date.today().year - 80  # Java's window for two-digit years
        value = earliest + (value - earliest) % 100
    return value if _RANGES[letter][0] <= value <= _RANGES[letter][1] else _INVALID


def parse_dates(texts: Texts, pattern: str) -> Array:
    """NaN where a text does not match the pattern in full, or names no real moment."""
    import pyarrow.compute as pc

    found = pc.extract_regex(texts, _expression(pattern))
    valid = found.is_valid().to_numpy(zero_copy_only=False).copy()
    fields: dict[str, Array | int] = {"y": 1970, "M": 1, "d": 1, "m": 0, "s": 0, "S": 0, "a": 1, "z": 0}
    for at, (letter, repeats) in enumerate(pattern_parts(pattern)):
        if repeats:
            distinct = found.field(f"f{at}").dictionary_encode(null_encoding="encode")
            values = [_field_value(letter, repeats, text or "") for text in distinct.dictionary.to_pylist()]
            column = np.array(values, np.int64)[distinct.indices.to_numpy()]
            valid &= column > _INVALID
            fields["z" if letter in _ZONE_LETTERS else letter] = np.where(column > _INVALID, column, 1)
    months = np.broadcast_to((fields["y"] - 1970) * 12 + fields["M"] - 1, len(texts)).astype("datetime64[M]")
    start = months.astype("datetime64[Y]") if "D" in fields else months
    days = start.astype("datetime64[D]") + np.asarray(fields.get("D", fields["d"]) - 1).astype("timedelta64[D]")
    valid &= days.astype(start.dtype) == start
    half_day_hour = fields.get("h", fields.get("K", 0)) % 12 + 12 * (fields["a"] - 1)
    minutes = fields.get("H", fields.get("k", half_day_hour)) % 24 * 60 + fields["m"] - fields["z"]
    return np.where(valid, days.astype(np.int64) * _DAY + (minutes * 60 + fields["s"]) * 1000 + fields["S"], np.nan)


def format_dates(milliseconds: Array, pattern: str) -> Texts:
    whole = milliseconds.astype(np.int64)
    days = (whole // _DAY).astype("datetime64[D]")
    months, years, hours = days.astype("datetime64[M]"), days.astype("datetime64[Y]"), whole // 3_600_000 % 24
    weekdays = (whole // _DAY + 3) % 7 + 1
    fields = {
        "y": years.astype(int) + 1970, "M": months.astype(int) % 12 + 1, "d": (days - months).astype(int) + 1,
        "D": (days - years).astype(int) + 1, "H": hours, "k": (hours - 1) % 24 + 1, "K": hours % 12,
        "h": (hours - 1) % 12 + 1, "m": whole // 60_000 % 60, "s": whole // 1000 % 60, "S": whole % 1000,
        "u": weekdays, "E": weekdays, "a": hours // 12,
    }  # fmt: skip
    columns: list[Texts | str] = [""]
    for letter, repeats in pattern_parts(pattern):
        if not repeats or letter in _ZONE_LETTERS:
            columns.append({"z": "UTC", "Z": "+0000", "X": "Z"}[letter] if repeats else letter)
        else:
            distinct, place = np.unique(fields[letter], return_inverse=True)
            columns.append(pick(texts_from(_field_text(letter, repeats, value) for value in distinct.tolist()), place))
    return side_by_side(len(whole), *columns)


def _field_text(letter: str, repeats: int, value: int) -> str:
    if letter == "a":
        return "PM" if value else "AM"
    if not _is_number(letter, repeats):
        name = (_MONTHS if letter == "M" else _WEEKDAYS)[value - 1]
        return name if repeats > 3 else name[:3]
    return str(value % 100 if (letter, repeats) == ("y", 2) else value).zfill(repeats)
