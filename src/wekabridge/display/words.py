"""Counts and users' text within a line."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Sequence

from wekabridge.errors import excerpt

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    """Control characters spelled out, so that an item can neither break a line nor steer the terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def shown_width(text: str) -> int:
    """In a terminal, where emoji and East Asian letters take two places and accents none."""
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in ("W", "F") else 1 for letter in spacing)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Whole, but never rounded to none or all."""
    nearest_end = min(share, 1 - share)
    digits = 0 if nearest_end == 0 or nearest_end >= 0.01 else -math.floor(math.log10(100 * nearest_end))
    return f"{share:.{digits}%}"


def basket_text(items: Sequence[object], most: int = 6) -> str:
    """Quoted, so that the ends of each item show."""
    shown = [excerpt(item, 30) for item in items[:most]]
    if len(items) > most:
        shown.append(f"and {len(items) - most:,} more")
    return f"[{', '.join(shown)}]"
