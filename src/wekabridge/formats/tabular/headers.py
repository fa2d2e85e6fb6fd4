"""Telling a header, and any title above it, from the data."""

from __future__ import annotations

import re
from collections import Counter
from itertools import zip_longest

import numpy as np

from wekabridge.errors import InputError, listing
from wekabridge.formats.options import Reading
from wekabridge.formats.tabular.grid import Grid
from wekabridge.formats.tabular.names import names_a_slot, names_a_text, names_an_id, names_an_item
from wekabridge.model.attributes import truth

SAMPLE_CELLS, MOST_TITLE_ROWS = 20_000, 10
NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?")
Rows = list[list[str]]


def sample_rows(grid: Grid, cells: int = SAMPLE_CELLS) -> Rows:
    return grid.sample(max(30, int(grid.rows.indptr.searchsorted(cells))))


def find_header(grid: Grid, reading: Reading, *, expected: bool = False) -> int | None:
    """The row that holds the column names, or None. `expected` settles doubts in favour of a header."""
    if reading.header is False or not len(grid):
        return None
    if not expected and not reading.header and _is_plainly_baskets(grid):
        return None
    sample = sample_rows(grid)
    places = [at for at, row in enumerate(sample) if any(row)]
    rows = [sample[at] for at in places]
    if not rows:
        return None
    titles = 0 if reading.skip_rows is not None else _title_rows(rows)
    if titles and (reading.header or _is_header(rows[titles:], reading) or (expected and _is_even(rows[titles + 1 :]))):
        return places[titles]
    if reading.header or expected:
        return places[0]
    verdict = _is_header(rows, reading)
    if verdict is None and reading.layout != "basket":
        raise InputError(
            f"the first row may be a header or a basket: {listing(rows[0])}. Pass `header=True` or `header=False`.",
            line=int(grid.lines[places[0]]),
        )
    if not verdict and reading.skip_rows is None:
        _refuse_title_over_baskets(rows, [int(grid.lines[at]) for at in places])
    return places[0] if verdict else None


def _is_plainly_baskets(grid: Grid) -> bool:
    """The common cases, settled from a few rows: all numbers, or ragged rows whose first one recurs."""
    rows = grid.sample(30)
    if all("".join(row).isdigit() for row in rows):
        return not _is_flag_matrix(rows[1:])
    if _is_even(rows[MOST_TITLE_ROWS:]) or not rows[MOST_TITLE_ROWS:] or "" in rows[0]:
        return False
    first = grid.rows[0]
    return bool(np.isin(first, grid.rows.indices[len(first) : SAMPLE_CELLS]).all())


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _is_even(rows: Rows) -> bool:
    return len(set(map(len, rows))) == 1


def _title_rows(rows: Rows) -> int:
    """How many narrow rows, whose text never recurs, stand above the first row of full width."""
    widest = max(map(_filled, rows[MOST_TITLE_ROWS:] or rows[-1:]))
    for count, row in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        full = _filled(row) >= max(2, widest) or (_filled(row) >= max(3, widest - 1))
        if full or (count and len(row) == 1 and names_an_item(row[0])):
            above = {cell for title in rows[:count] for cell in title} - {""}
            return count if above.isdisjoint(cell for later in rows[count:] for cell in later) else 0
    return 0


def _is_flag_matrix(rows: Rows) -> bool:
    values = {cell for row in rows for cell in row[1:]}
    flags = all(cell in ("", "?") or truth(cell) is not None for cell in values)
    return flags and _is_even(rows) and len(rows[0]) > 2 and bool(values - {""})


def _is_header(rows: Rows, reading: Reading) -> bool | None:
    """None when both readings are plausible."""
    first, body = rows[0], rows[1:]
    names, values = [cell for cell in first if cell], Counter(cell for row in body for cell in row if cell)
    new = [name for name in names if name not in values]
    if len(set(names)) < len(names) and not any(map(names_an_id, new)) and len(new) < len(names):
        return False
    if any(_is_telling(name, values) for name in new) and (len(new) == len(names) or _is_even(body)):
        return True
    if not body:
        return False
    counting = names in ([str(at) for at in range(start, start + len(names))] for start in (0, 1))
    if _is_flag_matrix(body):
        return not _is_flag_matrix(rows) or counting
    if all(map(NUMBER.fullmatch, names)):
        return (
            counting
            and len(names) > 1
            and _is_even(rows)
            and any(not NUMBER.fullmatch(row[-1] or row[1]) for row in body)
        )
    if len(first) == 1 or max(map(len, body)) > len(first) + 1:
        return False
    columns = [set(column) - {"", "?"} for column in zip_longest(*body, fillvalue="")]
    if _is_even(body) and all(column <= {name} for name, column in zip(first, columns, strict=False)):
        return None if any("" in row[:-1] for row in body) else False  # each column holds only its own name
    if len(new) < len(names):
        return False
    if not _is_even(body):
        lone = sum(count == 1 for count in values.values()) / values.total()
        return None if len(first) >= max(map(len, body)) and len(body) >= 20 and lone < 0.2 else False
    if reading.layout == "basket":
        return False
    if any(column and all(NUMBER.fullmatch(cell) or truth(cell) is not None for cell in column) for column in columns):
        return True
    if max(values.values(), default=0) < 2:
        return False
    apart = sum(map(len, columns)) == len(values) and any(len(column) > 1 for column in columns)
    repeating = any(len(set(row) - {""}) < _filled(row) for row in body)
    return True if repeating or (apart and len(body) >= 5) else None


def _is_telling(name: str, values: Counter[str]) -> bool:
    """A name such as `Item` or `Order ID`, unless the data is named that way too, as in `item7`."""
    numbered = names_a_slot(name) and not name.isdigit()
    if numbered:
        stem = name.rstrip("0123456789").lower()
        return names_an_item(name) and not any(value.lower().startswith(stem) for value in values)
    everyday = name.lower() in ("basket", "cart", "ticket", "stock", "goods", "bill", "post", "index")
    return (
        not everyday and not re.search(r"\d", name) and (names_an_id(name) or names_an_item(name) or names_a_text(name))
    )


def _refuse_title_over_baskets(rows: Rows, lines: list[int]) -> None:
    """Above baskets with no header, a line set off by the only gap might be a title or a basket."""
    gaps = [at for at in range(1, len(lines)) if lines[at] > lines[at - 1] + 1]
    if len(gaps) != 1 or gaps[0] > 3 or len(rows) - gaps[0] < 3:
        return
    above = [cell for row in rows[: gaps[0]] for cell in row if cell]
    is_wordy = any(" " in cell for cell in above) or len(above) > 2 * gaps[0]
    if is_wordy and set(above).isdisjoint(cell for row in rows[gaps[0] :] for cell in row):
        raise InputError(
            f"{listing(above)} may be a title or a basket. Pass `skip_rows={lines[gaps[0]] - 1}` to leave "
            "it out, or `skip_rows=0` to keep it.",
            line=lines[0],
        )
