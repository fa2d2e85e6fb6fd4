"""Transactions from delimited text or a worksheet: a basket a line, or a table under a header."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from wekabridge.errors import InputError, excerpt, listing
from wekabridge.formats.baskets.from_tables import build, describe
from wekabridge.formats.baskets.layouts import resolve
from wekabridge.formats.baskets.lists import clean_names, is_bracketed, list_separator
from wekabridge.formats.baskets.presence import marks_presence
from wekabridge.formats.options import SEPARATOR_NAMES, Reading
from wekabridge.formats.tabular.columns import positions
from wekabridge.formats.tabular.grid import Grid
from wekabridge.formats.tabular.headers import NUMBER, Rows, find_header, sample_rows
from wekabridge.formats.tabular.names import code_prefix, names_an_id, names_an_item
from wekabridge.formats.tabular.tables import Table, column_names, table_of_grid
from wekabridge.model.ragged import Ragged, offsets
from wekabridge.model.transactions import Transactions


@dataclass(frozen=True)
class GridPlan:
    """What the first rows settle, so that later parts of the file can be read without them."""

    reading: Reading
    separator: str
    first_row: int  # rows before this one are titles and the header
    names: tuple[str, ...] | None = None  # None for a basket a line
    id_position: int | None = None
    dropped: tuple[int, ...] = ()
    bracketed: bool = False
    renamed: Mapping[str, str] = field(default_factory=dict)
    keeps_blank_rows: bool = False


def plan_grid(
    grid: Grid, separator: str, reading: Reading, renamed: Mapping[str, str]
) -> tuple[GridPlan, Table | None]:
    if not len(grid):
        raise InputError("it is empty. Expected baskets, one a line, or a table with a header.")
    by_name = any(not str(name).isdigit() for name in reading.named_columns)
    expected = by_name or reading.layout in ("onehot", "table") or reading.bins is not None
    header_row = find_header(grid, reading, expected=expected)
    first_row = 0 if header_row is None else header_row + 1
    body, plan = grid.without_first(first_row), GridPlan(reading, separator, first_row, renamed=renamed)
    header = None if header_row is None else grid.sample(first_row)[-1]
    if reading.layout in (None, "basket") and reading.item is None and (lines := _as_lines(body, header, plan)):
        return lines, None
    width = int(body.rows.sizes.max(initial=1))
    names = column_names(header, body) if header else [str(at + 1) for at in range(width)]
    plan = replace(plan, names=tuple(names))
    table = table_of_plan(body, plan)
    plan = replace(plan, reading=resolve(table.columns, reading))
    # Where a blank cell means absent, a row of blank cells is an empty basket.
    if plan.reading.layout == "onehot" and not plan.reading.id and all(map(marks_presence, table.columns)):
        return replace(plan, keeps_blank_rows=not any(row.count("?") for row in sample_rows(body))), None
    return plan, table


def table_of_plan(body: Grid, plan: GridPlan) -> Table:
    assert plan.names is not None
    return table_of_grid(counted_rows(body, plan), plan.names, plan.separator)


def counted_rows(body: Grid, plan: GridPlan) -> Grid:
    return body if plan.keeps_blank_rows else body.without_blank_rows()


def apply_plan(body: Grid, plan: GridPlan, table: Table | None = None) -> Transactions:
    if plan.names is not None:
        return build(table or table_of_plan(body, plan), plan.reading)
    body = body.without_blank_rows()
    rows, ids, names = body.rows, None, body.values.tolist()
    if plan.id_position is not None:
        ids = body.values[rows.indices[rows.indptr[:-1] + np.minimum(plan.id_position, rows.sizes - 1)]]
    if plan.dropped:
        kept = ~np.isin(np.arange(len(rows.indices)) - np.repeat(rows.indptr[:-1], rows.sizes), plan.dropped)
        rows = Ragged(offsets(kept)[rows.indptr], rows.indices[kept])
    if plan.dropped or plan.first_row:  # ids and header names are in the dictionary too
        names = body.used_values(rows)
    if plan.bracketed:
        names = [name and name.strip("[]{} ").strip("'\"") for name in names]
    if plan.renamed:
        names = [plan.renamed.get(name, name) for name in names]
    return replace(
        Transactions.from_codes(rows, clean_names(names, lowercase=plan.reading.lowercase)),
        ids=ids,
        reading=describe_plan(plan),
    )


def describe_plan(plan: GridPlan) -> str:
    if plan.names is not None:
        return describe(plan.reading)
    how = "a basket a line" + (
        f", {SEPARATOR_NAMES.get(plan.separator, plan.separator)}-separated" if plan.separator else ""
    )
    how += ", under a header" if plan.first_row else ""
    how += "" if plan.id_position is None else f", id in column {plan.id_position + 1}"
    others = [str(at + 1) for at in plan.dropped if at != plan.id_position]
    return how + (f", column {' and '.join(others)} left out" if others else "")


def _as_lines(body: Grid, header: list[str] | None, plan: GridPlan) -> GridPlan | None:
    """The plan for a basket a line, or None if the columns have to be looked at."""
    reading, rows = plan.reading, [row for row in sample_rows(body, 600) if any(row)]
    widest = int(body.rows.sizes.max(initial=0))
    if header is not None:
        overflows = widest > len(header) + 1 or (widest > len(header) and len(set(map(len, rows))) > 1)
        if not overflows or not (len(header) == 1 or names_an_item(header[-1]) or reading.layout):
            return None
    elif widest == 1 and _holds_lists(body, reading):
        return None
    names = header or [str(at + 1) for at in range(widest)]
    ids, dropped = positions(names, reading.id, "id"), positions(names, reading.ignore, "ignore")
    if reading.id is None and 0 not in dropped and rows:
        if _starts_with_count(rows):
            dropped.append(0)
        elif (header and len(header) > 1 and names_an_id(header[0])) or _starts_with_id(rows):
            ids = [0]
    if header is None and reading.layout is None and not dropped:
        if ids and widest == 2 and reading.id is not None:
            return None
        _refuse_other_readings(rows, ids, plan.separator)
    bracketed = bool(rows) and all(is_bracketed(row[0][:1] + row[-1][-1:]) for row in rows)
    bracketed = bracketed and not all(is_bracketed(cell) for row in rows for cell in row)
    return replace(plan, id_position=ids[0] if ids else None, dropped=(*ids, *dropped), bracketed=bracketed)


def _holds_lists(column: Grid, reading: Reading) -> bool:
    """Whether the cells of a single column are whole baskets."""
    if reading.item_separator or list_separator(column.values, must_shrink=True) not in (None, " "):
        return True
    if reading.layout is None and (mark := list_separator(column.values)) not in (None, " "):
        raise InputError(
            f"each line is one cell, and some hold {mark!r}. If that separates items, pass "
            f'`item_separator="{SEPARATOR_NAMES.get(str(mark), mark)}"`; if it is part of a name, '
            'pass `layout="basket"`.'
        )
    return False


def _starts_with_count(rows: Rows) -> bool:
    counted = all(row[0] == str(len(row) - row.count("") - 1) for row in rows)
    return counted and len(rows) > 2 and not all(cell.isdigit() for row in rows for cell in row if cell)


def _codes_unlike_the_rest(rows: Rows) -> bool:
    prefixes = {code_prefix(row[0].rstrip(":")) for row in rows}
    others = {cell for row in rows for cell in row[1:] if cell}
    return (
        len(prefixes) == 1 and None not in prefixes and bool(others) and prefixes.isdisjoint(map(code_prefix, others))
    )


def _starts_with_id(rows: Rows) -> bool:
    return len(rows) > 1 and len({row[0] for row in rows}) == len(rows) and _codes_unlike_the_rest(rows)


def _refuse_other_readings(rows: Rows, ids: list[int], separator: str) -> None:
    if len(rows) < 3 or len(set(map(len, rows))) > 1:
        return
    if len(rows[0]) == 2 and not ids and (_codes_unlike_the_rest(rows) or _counts_up_in_runs(rows)):
        raise InputError(
            f"it has two columns and no header, starting {listing(rows[0])}. If the first is an order's id, pass "
            '`layout="long"`; if each line is a basket of two items, pass `layout="basket"`.'
        )
    cells = [[cell for cell in row if cell] for row in rows]
    decimals = any("." in cell and NUMBER.fullmatch(cell) for cell in cells[0])
    if decimals or (len(rows[0]) > 2 and 2 * sum(len(set(row)) < len(row) for row in cells) > len(rows)):
        usual = Counter(cells[0]).most_common(1)[0][0]
        raise InputError(
            f"its rows hold values such as {excerpt(usual)} as a table does, but it has no header. Add one, or pass "
            '`header=False` with `layout="table"` or `layout="onehot"`. If the rows are baskets, '
            'pass `layout="basket"`.'
        )


def _counts_up_in_runs(rows: Rows) -> bool:
    if len(rows) < 10 or not all(row[0].isdecimal() and len(row[0]) < 19 for row in rows):
        return False
    steps = np.diff([int(row[0]) for row in rows])
    return bool((steps >= 0).all() and 0.05 < np.mean(steps > 0) < 0.9)


def has_text_header(grid: Grid, reading: Reading) -> bool:
    """Whether a CSV of documents has named columns, or is just one document a line."""
    return find_header(grid, replace(reading, layout="basket")) is not None
