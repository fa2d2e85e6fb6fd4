"""Numbers as exports write money: 2.55, £2.55, 2,55 €, 1,234.50 or (3.00)."""

from __future__ import annotations

import re
from collections.abc import Collection

import numpy as np

from wekabridge.formats.tables import Column
from wekabridge.reading.kinds import NO_NUMBER, are_numbers, thousands_mark
from wekabridge.runtime.kernels import Array

# Other letters change the amount: 50p, 1.5k, 12 CR.
_CURRENCY = r"[A-Z]{0,3}[$£€¥₹₩₺₽₪₫₱₴฿円元원￥]|[A-Z]{3}|(?i:kr|zł|kč|ft|lei|fr|rs|rp|rm|tl|руб|грн|лв|euros?)\.?|R"
_PRICE = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[-−+])?(?P<before>{_CURRENCY})?\s*(?P<minus>[-−])?"
    r"(?P<digits>\d[\d.,'’ \xa0\u202f]*|[.,]\d+)(?<=\d)(?:[.,][-–]+)?(?P<exponent>[eE][-+]?\d+)?"
    rf"\s*(?P<after>{_CURRENCY})?\s*(?P<last>[-)])?"
)
_ACCOUNTING_ZERO = re.compile(rf"(?:{_CURRENCY})\s*-|-\s*(?:{_CURRENCY})")
_WRITTEN_WITH_A_POINT = frozenset("$£¥₹₩円元원￥")
_SPACING = str.maketrans("", "", "'’ \xa0\u202f")


Prices = dict[str, re.Match[str]]


def prices_in(column: Column) -> Prices:
    """Each text that has the form of a price, taken apart."""
    if column.numbers is not None:
        return {}
    texts = (value for value in column.values.tolist() if isinstance(value, str))
    return {text: found for text in texts if (found := _PRICE.fullmatch(text.strip()))}


def numbers_in(column: Column, prices: Prices, decimal_comma: bool) -> tuple[Array, int | None]:
    """For each value its number, or NaN; and the first value that some row has and that is no number.

    The marks are told from the `prices`, which are those of all rows even where `column` has only some.
    """
    if column.numbers is not None:
        infinite = np.flatnonzero(np.isinf(column.numbers))
        return column.numbers, int(infinite[0]) if len(infinite) else None
    point = _decimal_mark(prices.values(), decimal_comma)
    thousands = "." if point == "," else ","
    well_formed = re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}})(?:[{point}]\d+)?")
    numbers, odd = np.full(len(column.values), np.nan), None
    for at, value in enumerate(column.values.tolist()):
        cell = str(value).strip()
        found = prices.get(value) if isinstance(value, str) else _PRICE.fullmatch(cell)
        # A worksheet's true number 2.125 looks like thousands among texts such as 1,50.
        is_unclear = point == "," and not decimal_comma and "." in cell and are_numbers([cell], False)
        if isinstance(value, float) and np.isfinite(value):
            numbers[at] = value
        elif found and not is_unclear and well_formed.fullmatch(digits := found["digits"].translate(_SPACING)):
            is_negative = found["bracket"] or found["minus"] or found["last"] or found["sign"] in ("-", "−")
            number = float(digits.replace(thousands, "").replace(point, ".") + (found["exponent"] or ""))
            numbers[at] = -number if is_negative else number
        elif _ACCOUNTING_ZERO.fullmatch(cell):
            numbers[at] = 0
        elif odd is None and cell not in NO_NUMBER and column.counts[at]:
            odd = at
    return numbers, odd


def currencies_in(column: Column, prices: Prices) -> dict[str, int]:
    """Each with a value that has it."""
    if not prices:
        return {}
    currencies = {}
    for at, value in enumerate(column.values.tolist()):
        if isinstance(value, str) and value in prices and (currency := _currency(prices[value])) and column.counts[at]:
            currencies[currency] = at
    return currencies


def _currency(price: re.Match[str]) -> str:
    return (price["before"] or price["after"] or "").upper().rstrip(".")


def _decimal_mark(prices: Collection[re.Match[str]], decimal_comma: bool) -> str:
    """A last mark that is not before exactly three digits, or that follows another or a lone 0, settles it."""
    numbers = [price["digits"].translate(_SPACING) for price in prices]
    for number in numbers:
        if found := re.search(r"([.,])(?:\d{1,2}|\d{4,})$|^0?([.,])|\.\d+(,)|,\d+(\.)", number):
            return found[found.lastindex or 1]
    currencies = set(map(_currency, prices)) - {""}
    # A format that prints a currency prints the same decimals each time, so beside 54 € there are none in 2.320 €.
    are_whole = bool(currencies) and any(map(str.isdecimal, numbers))
    for mark, other in (",.", ".,"):
        most = max((number.count(mark) for number in numbers), default=0)
        if most > 1 or (most and are_whole) or mark == thousands_mark(numbers, decimal_comma):
            return other
    has_point = currencies & _WRITTEN_WITH_A_POINT or any("." in number for number in numbers)
    return "," if decimal_comma and not has_point else "."
