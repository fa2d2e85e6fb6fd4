"""Conditions on a column, as `where=` and `group=` give them."""

from __future__ import annotations

import operator
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from wekabridge.errors import InputError, excerpt
from wekabridge.formats.tables import Column
from wekabridge.reading.kinds import NO_NUMBER, are_numbers
from wekabridge.reading.names import positions
from wekabridge.reading.options import ReadOptions, split_condition
from wekabridge.reading.prices import numbers_in, prices_in
from wekabridge.reading.spelling import clean_names
from wekabridge.runtime.kernels import Array

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CLOCK = re.compile(r"(?i)(?<![\d:])(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)?\s*([ap]m)?")
_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?(?:Z|[-+]\d\d(?::?\d\d)?)$")
_DAY = re.compile(r"\d{4}-\d\d(?:-\d\d)?")


@dataclass(frozen=True)
class Condition:
    position: int
    name: str
    sign: str  # =, != or one of _ORDERS
    values: tuple[str | None, ...]  # None is a missing cell

    def __str__(self) -> str:
        values = " or ".join("missing" if value is None else value for value in self.values)
        return f"{self.name} {self.sign} {values}"

    @property
    def is_a_comparison(self) -> bool:
        return self.sign in _ORDERS

    @property
    def compares_moments(self) -> bool:
        return self.is_a_comparison and not are_numbers([str(self.values[0]).strip()], False)

    def test(self, column: Column, options: ReadOptions, decimal_comma: bool) -> tuple[Array, set[str | None]]:
        """Which rows meet it, and which of its values some row has."""
        if column.lists is not None:
            raise InputError(f"the cells of {excerpt(self.name)} are lists, which no condition can test.")
        if self.is_a_comparison:
            return np.append(self._compare(column, decimal_comma), False)[column.dense_codes()], set(self.values)
        cells = [*clean_names(map(str, column.values.tolist()), options), None]
        is_used = np.append(column.counts > 0, column.counts.sum() < column.height)
        matches, met = np.zeros(len(cells), bool), set[str | None]()
        for value, wanted in zip(self.values, clean_names(self.values, options), strict=True):
            own = _equal_cells(cells, wanted, decimal_comma) & is_used
            matches |= own
            if own.any():
                met.add(value)
        return (matches == (self.sign == "="))[column.dense_codes()], met

    def _compare(self, column: Column, decimal_comma: bool) -> Array:
        holds, limit = _ORDERS[self.sign], str(self.values[0]).strip()
        if not self.compares_moments:
            numbers, odd = numbers_in(column, prices_in(column), decimal_comma)
            if odd is None:
                return np.asarray(holds(numbers, float(limit)))
            raise InputError(f"{excerpt(self.name)} holds {excerpt(column.values[odd])}, which is not a number.")
        is_clock = _CLOCK.fullmatch(limit) is not None
        if not is_clock and not _DAY.match(limit):
            raise InputError(f"{excerpt(limit)} is no number, date such as 2024-03-31, or time such as 12:00.")
        passes = np.zeros(len(column.values), bool)
        for at in np.flatnonzero(column.counts).tolist():
            if (cell := str(column.values[at])) in NO_NUMBER:
                continue
            if not (_CLOCK.search(cell) if is_clock else _DAY.match(cell)):
                what = "time of day" if is_clock else "date such as 2024-03-31"
                raise InputError(f"{excerpt(self.name)} holds {excerpt(cell)}, which has no {what}.")
            if _OFFSET.search(limit):
                passes[at] = holds(self._instant(cell), self._instant(limit))
                continue
            # A day stands for all of it, so the last day of a range is within it.
            own, other = (_seconds(cell), _seconds(limit)) if is_clock else (_iso(cell)[: len(limit)], _iso(limit))
            passes[at] = holds(own, other)
        return passes

    def _instant(self, moment: str) -> datetime:
        with suppress(ValueError):
            if (instant := datetime.fromisoformat(moment)).tzinfo:
                return instant
        raise InputError(f"{self} has a time zone, and {excerpt(moment)} has none. Leave the zone out.")


def _equal_cells(cells: Sequence[Hashable], wanted: Hashable, decimal_comma: bool) -> Array:
    """17850 is the cell 17850.0 too, and a day is every moment of it."""
    if isinstance(wanted, str) and are_numbers([wanted], False):
        is_number = [isinstance(cell, str) and are_numbers([cell], decimal_comma) for cell in cells]
        numbers = [
            float(str(cell).replace(",", ".")) if own else np.nan for cell, own in zip(cells, is_number, strict=True)
        ]
        return np.asarray(np.array(numbers) == float(wanted))
    if isinstance(wanted, str) and _DAY.fullmatch(wanted):
        return np.array([cell == wanted or re.match(rf"{wanted}[-T ]\d", str(cell)) is not None for cell in cells])
    return np.array([cell == wanted for cell in cells])


def _iso(moment: str) -> str:
    return moment.replace("T", " ", 1)


def _seconds(moment: str) -> int:
    hours, minutes, seconds, half = _CLOCK.findall(moment)[0]
    hour = int(hours)
    if half:
        hour = hour % 12 + (12 if half.lower() == "pm" else 0)
    return 3600 * hour + 60 * int(minutes) + int(seconds or 0)


def conditions_of(given: object, names: Sequence[str], argument: str) -> tuple[Condition, ...]:
    if not isinstance(given, Mapping):
        return ()
    found = []
    for key, wanted in given.items():
        name, sign = (str(key), "=") if str(key) in names else split_condition(key)
        listed = list(wanted) if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
        if not listed or (sign in _ORDERS and len(listed) > 1):
            raise InputError(f"`{argument}=` needs one value for {excerpt(key)}; found {len(listed)}.")
        (position,) = positions(names, name, argument)
        values = tuple(None if value is None or value != value or value == "" else str(value) for value in listed)
        found.append(Condition(position, names[position], sign, values))
    return tuple(found)
