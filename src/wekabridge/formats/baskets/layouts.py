"""Deciding which layout a table with named columns has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

import numpy as np

from wekabridge.errors import InputError
from wekabridge.formats.baskets.lists import holds_lists, list_separator
from wekabridge.formats.baskets.presence import is_flag, is_onehot, refuse_mostly_binary
from wekabridge.formats.options import TEXT_LAYOUTS, Reading
from wekabridge.formats.tabular.columns import Column, select
from wekabridge.formats.tabular.names import (
    code_prefix,
    names_a_slot,
    names_a_text,
    names_an_id,
    names_an_item,
)
from wekabridge.formats.tabular.tables import describe_columns

ROWS_THAT_PROVE_AN_ID = 20


def resolve(columns: Sequence[Column], reading: Reading) -> Reading:
    """The reading with its layout, id and item filled in. Raises where two readings are plausible."""
    ignored, items = select(columns, reading.ignore, "ignore"), select(columns, reading.item, "item")
    columns = [column for column in columns if column not in ignored]
    named = select(columns, reading.nominal, "nominal") + items
    ids = select(columns, reading.id, "id") if reading.id is not None else likely_ids(columns, named, reading)
    rest = [column for column in columns if column not in ids]
    if not rest:
        raise InputError(f"no column is left to hold items; the columns are {describe_columns(columns) or 'empty'}.")
    layout = reading.layout or _evident_layout(columns, ids, rest, items, reading)
    if layout == "long":
        ids, items = _order_columns(columns, ids, rest, items, reading)
    elif layout in TEXT_LAYOUTS:
        items = items or _text_column(columns, rest)
    elif layout == "basket" and not items:
        lists = [column for column in rest if holds_lists(column) or (len(rest) > 1 and _is_list_column(column))]
        items = lists if len(lists) == 1 else [column for column in rest if not _counts_the_others(column, rest)]
    separator = reading.item_separator
    if layout == "basket" and len(items) == 1:
        separator = separator or list_separator(items[0].values)
    names = [tuple(column.name for column in chosen) for chosen in (ids, items)]
    return replace(reading, layout=layout, id=names[0], item=names[1] or None, item_separator=separator)


def likely_ids(columns: Sequence[Column], named: list[Column], reading: Reading) -> list[Column]:
    if len(columns) < 2:
        return []
    free = [column for column in columns if column not in named and len(column.values)]
    ids = [column for column in free if names_an_id(column.name) and _has_id_values(column)]
    first = columns[0]
    if ids or first not in free or is_flag(first) or not first.all_distinct or first.height < 3:
        return ids
    if reading.layout in TEXT_LAYOUTS or names_a_slot(first.name) or names_an_item(first.name) or holds_lists(first):
        return []
    beside_flags = all(map(is_flag, columns[1:]))
    if first.numbers is not None:
        steps = np.diff(first.numbers[first.dense_codes()])
        counts_up = (steps == 1).all() and first.height >= ROWS_THAT_PROVE_AN_ID and reading.bins is None
        return [first] if counts_up or (beside_flags and (steps > 0).all()) else []
    coded = None not in map(code_prefix, first.values[:100])
    return [first] if beside_flags or coded or first.height >= ROWS_THAT_PROVE_AN_ID else []


def _has_id_values(column: Column) -> bool:
    """Tells an id from an item called `basket`, or from a label column called `customer`."""
    if is_flag(column):
        return column.all_distinct and column.height <= 2 and column.numbers is not None
    if column.numbers is not None:
        return bool(2 * column.counts[column.numbers != 0].sum() >= column.height)
    return column.all_distinct or all(any(map(str.isdigit, str(value))) for value in column.values[:100])


def _evident_layout(
    columns: Sequence[Column], ids: list[Column], rest: list[Column], items: list[Column], reading: Reading
) -> str:
    repeats = bool(ids) and all(column.counts.max(initial=0) > 1 for column in ids)
    if items:
        return _long_unless_lists(columns, items[0]) if repeats and len(items) == 1 else "basket"
    if reading.bins is not None or reading.nominal is not None:
        return "table"
    if is_onehot(rest):
        return "onehot"
    if len(rest) > 3 and 2 * sum(map(is_flag, rest)) > len(rest) and not any(names_an_item(each.name) for each in rest):
        refuse_mostly_binary(rest)
        return "table"
    slots = [column for column in rest if not _counts_the_others(column, rest)]
    if all(names_a_slot(column.name) for column in slots) and _shares_values(slots) is not False:
        return "basket"
    if any(map(holds_lists, rest)) or (len(rest) == 1 and not repeats):
        return "basket"
    if repeats:
        return _long_unless_lists(columns, rest[0]) if len(rest) == 1 else "long"
    named = [column for column in rest if names_an_item(column.name)]
    if len(named) == 1 and _is_list_column(named[0]):
        return "basket"
    if len(named) == 1 and len(columns) == 2:
        return "long"
    if named or _shares_values(rest) or (len(columns) == 2 and not ids and _runs_of_codes(columns[0])):
        _refuse(columns)
    refuse_mostly_binary(rest)
    return "table"


def _is_list_column(column: Column) -> bool:
    return names_an_item(column.name) and not names_a_slot(column.name) and list_separator(column.values) is not None


def _long_unless_lists(columns: Sequence[Column], item: Column) -> str:
    if holds_lists(item) or list_separator(item.values, must_shrink=True) not in (None, " "):
        raise InputError(
            f"ids repeat, and the cells of {item.name!r} look like lists. For one basket a row, pass "
            '`layout="basket"`; to join the rows of an id, pass `layout="long"`, with `item_separator=` to split cells.'
        )
    return "long"


def _shares_values(columns: Sequence[Column]) -> bool | None:
    """True if the columns look like slots that baskets are packed into, False if they cannot be, else None."""
    if len(columns) < 2:
        return None
    rows = list(
        zip(
            *(column.cells(slice(500)) for column in columns[:200]),
            strict=True,
        )
    )
    cells = [[str(cell) for cell in row if cell is not None] for row in rows]
    if 4 * sum(len(set(row)) < len(row) for row in cells) > len(cells) or any(column.declared for column in columns):
        return False
    packed = all(None not in row[: len(filled)] for row, filled in zip(rows, cells, strict=True))
    distinct = sum(len(set(map(str, column)) - {"None"}) for column in zip(*rows, strict=True))
    shared = 4 * len({cell for row in cells for cell in row}) <= 3 * distinct
    labels = all(column.numbers is None and column.truths is None for column in columns if len(column.values))
    return True if packed and shared and labels else None


def _counts_the_others(column: Column, columns: Sequence[Column]) -> bool:
    """A first column that holds the number of items in its row."""
    if column is not columns[0] or column.numbers is None or len(columns) < 2:
        return False
    if all(other.numbers is not None for other in columns[1:] if len(other.values)):
        return False
    filled = sum((other.dense_codes() >= 0).astype(np.int32) for other in columns[1:])
    return bool(np.array_equal(np.append(column.numbers, -1)[column.dense_codes()], filled))


def _runs_of_codes(column: Column) -> bool:
    codes = column.dense_codes()
    grouped = np.count_nonzero(np.diff(codes)) + 1 == len(column.values) < column.height
    return grouped and not is_flag(column) and None not in map(code_prefix, column.values[:100])


def _order_columns(
    columns: Sequence[Column], ids: list[Column], rest: list[Column], items: list[Column], reading: Reading
) -> tuple[list[Column], list[Column]]:
    if not ids and len(columns) == 2:
        items = items or [column for column in columns if names_an_item(column.name)][-1:] or [columns[1]]
        return [column for column in columns if column not in items], items
    if not ids or (len(ids) > 1 and reading.id is None):
        _refuse(columns)
    if reading.id is not None and (items or len(rest) == 1):
        return ids, items or rest
    # A date that changes within an id suggests that the id alone does not make a basket.
    owners = basket_numbers(ids)[0]
    varying = [column for column in rest if _varies(column, owners)] or rest
    candidates = [column for column in varying if column.numbers is None or names_an_item(column.name)] or varying
    if items and not any(column not in items and _holds_dates(column) for column in candidates):
        return ids, items
    if len(candidates) > 1:
        _refuse(columns)
    return ids, items or candidates


def _holds_dates(column: Column) -> bool:
    return "date" in column.name.lower() or "day" in column.name.lower()


def _varies(column: Column, owners: np.ndarray) -> bool:
    codes, one_of = column.dense_codes(), np.zeros(owners.max(initial=0) + 1, np.int64)
    one_of[owners] = codes
    return bool((one_of[owners] != codes).any())


def basket_numbers(ids: Sequence[Column]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's basket, numbered in order of first appearance, and the first row of each basket."""
    keys, size = np.zeros(ids[0].height, np.int64), 1
    for column in ids:
        keys, size = (
            keys * (len(column.values) + 1) + column.dense_codes() + 1,
            size * (len(column.values) + 1),
        )
        if size > 4 * len(keys):
            keys, size = np.unique(keys, return_inverse=True)[1], len(keys)
    first_of = np.full(size, len(keys))
    np.minimum.at(first_of, keys, np.arange(len(keys)))
    firsts = np.sort(first_of[first_of < len(keys)])
    number_of = np.empty(size, np.int32)
    number_of[keys[firsts]] = np.arange(len(firsts))
    return number_of[keys], firsts


def _text_column(columns: Sequence[Column], rest: list[Column]) -> list[Column]:
    texts = [column for column in rest if column.numbers is None and not (column.declared and len(rest) > 1)]
    chosen = [column for column in columns if names_a_text(column.name) and column.numbers is None] or texts
    if len(chosen) != 1:
        raise InputError(f"name the column that holds the texts with `item=`; there are {describe_columns(columns)}.")
    return chosen


def _refuse(columns: Sequence[Column]) -> NoReturn:
    raise InputError(
        f"it can be read in more than one way. The columns are {describe_columns(columns)}. If each row is one line "
        "of an order, pass `id=` (one column or several) and `item=`. If each row lists a basket's items, pass "
        '`layout="basket"`. If each row is a record of attributes, pass `layout="table"`.'
    )
