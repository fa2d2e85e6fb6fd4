"""Numbers as exports write money: 2.55, £2.55, 2,55 €, 1,234.50 or (3.00)."""

from __future__ import annotations

import re

import numpy as np

from wekabridge.formats.tables import Column
from wekabridge.reading.kinds import NO_NUMBER
from wekabridge.runtime.kernels import Array

_UNIT = r"(?:[^\W\d]{0,3}[$£€¥₹₩₺₽]|[^\W\d]{1,4}\.?)?\s*"
_PRICE = re.compile(
    rf"(\()?([-−+])?{_UNIT}([-−])?(\d[\d.,'’ \xa0\u202f]*|[.,]\d+)(?<=\d)([eE][-+]?\d+)?\s*{_UNIT}([-)])?"
)
_SPACING = str.maketrans("", "", "'’ \xa0\u202f")


def numbers_in(column: Column, decimal_comma: bool) -> tuple[Array, int | None]:
    """For each value its number, or NaN; and the first value that some row has and that is no number."""
    if column.numbers is not None:
        return column.numbers, next(iter(np.flatnonzero(np.isinf(column.numbers)).tolist()), None)
    cells = [str(value).strip() for value in column.values.tolist()]
    parsed = list(map(_PRICE.fullmatch, cells))
    digits = [found[4].translate(_SPACING) if found else "" for found in parsed]
    point = _decimal_mark(digits, decimal_comma)
    thousands = ",."[point == ","]
    well_formed = re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}})(?:[{point}]\d+)?")
    numbers, odd = np.full(len(cells), np.nan), None
    for at, (found, own) in enumerate(zip(parsed, digits, strict=True)):
        if found and well_formed.fullmatch(own):
            is_negative = found[1] or found[3] or found[6] or found[2] in ("-", "−")
            numbers[at] = float(own.replace(thousands, "").replace(point, ".") + (found[5] or ""))
            numbers[at] *= -1 if is_negative else 1
        elif odd is None and cells[at] not in NO_NUMBER and column.counts[at]:
            odd = at
    return numbers, odd


def _decimal_mark(numbers: list[str], decimal_comma: bool) -> str:
    """A last mark that is not before exactly three digits, or that follows another or a lone 0, settles it."""
    for number in numbers:
        if found := re.search(r"([.,])(?:\d{1,2}|\d{4,})$|^0?([.,])|\.\d+(,)|,\d+(\.)", number):
            return found[found.lastindex or 1]
    return "," if decimal_comma and not any("." in number for number in numbers) else "."
