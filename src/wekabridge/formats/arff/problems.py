"""What to tell the user about a row that cannot be read."""

from __future__ import annotations

import re
from collections.abc import Sequence

from wekabridge.errors import excerpt, listing, nearest_hint
from wekabridge.formats.arff import tokens
from wekabridge.storage.attributes import DATE, Attribute

_EMPTY_FIELD = re.compile(r"(^|,)\s*(,|$)")


class RowError(Exception):
    """A problem at a byte of some rows. Whoever knows where the rows came from adds the line."""

    def __init__(self, problem: str, position: int) -> None:
        self.problem, self.position = problem, position


def line_around(data: bytes, position: int) -> tuple[str, str]:
    """The line that holds a position, and its part from there on."""
    start = max(data.rfind(b"\n", 0, position), data.rfind(b"\r", 0, position)) + 1
    rest = re.split(rb"[\r\n]", data[position : position + 2000], maxsplit=1)[0]
    return (data[max(start, position - 2000) : position] + rest).decode(errors="replace"), rest.decode(errors="replace")


def _row_hint(line: str) -> str:
    if _EMPTY_FIELD.search(line):
        return " ARFF has no empty values: write ? for a missing one."
    return " Separate values with commas, not semicolons." if ";" in line and "," not in line else ""


def bad_value(attribute: Attribute, token: str, line: str) -> str:
    if attribute.kind == DATE:
        return (
            f"attribute {excerpt(attribute.name)} takes real dates in the pattern {attribute.date_format}, with "
            f"nothing after them (Weka would silently drop that); found {excerpt(token)}. Correct the date, or "
            "declare a pattern that covers all of it, and quote dates that hold spaces."
        )
    return f"attribute {excerpt(attribute.name)} takes numbers; found {excerpt(token)}." + (
        _row_hint(line) or " Write a number with a decimal point, or ? for a missing one."
    )


def describe(problem: int, attributes: Sequence[Attribute], column: int, token: str, line: str, rest: str) -> str:
    width = len(attributes)
    if problem == tokens.BAD_LABEL:
        attribute = attributes[column]
        hint = _row_hint(line) or nearest_hint(token, attribute.labels[:5000])
        return (
            f"{excerpt(token)} is not a label of attribute {excerpt(attribute.name)}, which has "
            f"{listing(attribute.labels, 8) or 'none'}.{hint or ' Declare it, or write ? for a missing value.'}"
        )
    if problem == tokens.SHORT_ROW:
        hint = _row_hint(line) or " Add the rest, with ? for missing ones; an unquoted % or ' hides what follows it."
        return f"the row has {column + 1} values for {width} attributes.{hint}"
    if problem == tokens.SURPLUS:
        return (
            f"the row holds more values than its {width} attributes: Weka would silently drop {excerpt(rest)} or "
            "start a new row with it. Put a value that holds spaces, commas or quotes in quotes, as in 'whole milk' "
            "or 'O\\'Brien'; write decimals with a point; give each row its own line."
        )
    if problem == tokens.PERCENT:
        return (
            f"an unquoted % starts a comment, so Weka would silently drop {excerpt(rest[len(token) :])}. "
            f"Quote the value, as in '{token[:40]}%', or put a space before the comment."
        )
    return {
        tokens.BAD_INDEX: f"{excerpt(token)} is not a sparse index here; indices start at 0 and end at {width - 1}.",
        tokens.BAD_SPARSE: "a sparse row is {index value, index value, ...} and ends with } on its line; "
        f"found {excerpt(line)}.",
        tokens.BAD_WEIGHT: f"a row's weight is one number in curly braces, as in {{2.5}}; found {excerpt(line)}.",
        tokens.STRAY_BRACE: f"found {token} after {column + 1} of {width} values. Quote values that hold braces.",
    }[problem]
