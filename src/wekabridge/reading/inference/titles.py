"""Where the rows start: under which titles, and under a header or not."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from wekabridge.reading.inference.headers import DATA, EITHER, HEADER, header_choices
from wekabridge.reading.inference.sample import Rows, filled, is_new
from wekabridge.reading.options import ReadOptions, named_columns

MOST_TITLE_ROWS = 10


class Start(NamedTuple):
    titles: int  # rows above the header, or above the data
    has_header: bool


def starts(rows: Rows, lines: Sequence[int], options: ReadOptions, *, expected: bool) -> list[Start]:
    """Those that the rows allow. With `expected`, a first row is a header unless its values say otherwise."""
    stated, named, may_skip = options.get("header"), named_columns(options), "skip_rows" not in options
    if named and stated is not False:
        searched = rows[: 1 + MOST_TITLE_ROWS] if may_skip else rows[:1]
        folded = ({cell.lower() for cell in row} for row in searched)
        return [Start(next((at for at, cells in enumerate(folded) if named <= cells), 0), True)]

    def under(titles: int) -> list[Start]:
        choices = header_choices(rows[titles:], expected=expected) if stated is None else (stated,)
        is_lone = not any(rows[titles][1:]) and stated is None and choices != DATA and not expected
        if is_lone and may_skip and any(filled(row) > 1 for row in rows):
            # One name over several columns names none of them, and may stand above the real header.
            below = [Start(titles + 1, own) for own in header_choices(rows[titles + 1 :])]
            return [*below, Start(titles, False)] if choices == EITHER else below
        return [Start(titles, own) for own in choices]

    if not may_skip or not is_new(rows[0], rows[1:]):
        return under(0)
    narrow, set_off = _narrow_rows(rows), _rows_above_gap(rows, lines)
    if 1 in (narrow, set_off) and any(rows[0][1:]) and header_choices(rows) == HEADER != header_choices(rows[1:]):
        return under(0)  # a short header, or one over a blank line
    title_counts = [] if stated is False else [count for count in (set_off, narrow) if count]
    for titles in title_counts:
        is_even = len(set(map(len, rows[titles:]))) == 1 and (expected or len(rows) > titles + 3)
        needs_header = expected or (stated and header_choices(rows) != HEADER)
        is_table = needs_header and is_even and is_new(rows[titles], rows[titles + 1 :])
        if is_table or header_choices(rows[titles:]) == HEADER:
            return [Start(titles, True)]
    return list(dict.fromkeys([*under(set_off), *under(0)])) if set_off else under(0)


def _narrow_rows(rows: Rows) -> int:
    """How many narrow rows, whose text never recurs, stand above the first row of full width."""
    widest = max(map(filled, rows[MOST_TITLE_ROWS:] or rows[-1:]))
    full = max(2, widest) if widest < 4 else widest - 1  # a saved index has no name
    count = next((at for at, row in enumerate(rows[: MOST_TITLE_ROWS + 1]) if filled(row) >= full), 0)
    return count if is_new(chain(*rows[:count]), rows[count:]) else 0


def _rows_above_gap(rows: Rows, lines: Sequence[int]) -> int:
    """How many rows, whose text never recurs, are set off from the rest by the last blank line near the top."""
    gaps = [at for at in range(1, min(len(rows), 4 * MOST_TITLE_ROWS)) if lines[at] > lines[at - 1] + 1]
    if not gaps or gaps[-1] > MOST_TITLE_ROWS or len(gaps) > 2 or len(rows) - gaps[-1] < 3:
        return 0
    above = list(filter(None, chain(*rows[: gaps[-1]])))
    is_wordy = any(" " in cell for cell in above) or len(above) > 2 * gaps[-1] or len(rows) > MOST_TITLE_ROWS
    return gaps[-1] if is_wordy and is_new(above, rows[gaps[-1] :]) else 0
