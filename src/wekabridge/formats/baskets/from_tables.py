"""Transactions from a table with named columns, in any layout."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekabridge.errors import InputError, excerpt, listing
from wekabridge.formats.baskets.documents import document_transactions
from wekabridge.formats.baskets.from_matrices import without_unused
from wekabridge.formats.baskets.layouts import basket_numbers, resolve
from wekabridge.formats.baskets.lists import clean_names, split_cells
from wekabridge.formats.baskets.presence import (
    is_flag,
    is_onehot,
    marks_presence,
    refuse_mostly_binary,
    table_transactions,
)
from wekabridge.formats.options import SEPARATOR_NAMES, TEXT_LAYOUTS, Reading
from wekabridge.formats.tabular.columns import Column, column_texts, columns_of_dataset, rows_of_pairs, select
from wekabridge.formats.tabular.tables import Table
from wekabridge.model.attributes import truth
from wekabridge.model.cells import SparseCells
from wekabridge.model.dataset import Dataset
from wekabridge.model.ragged import Ragged, offsets
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item, Vocabulary
from wekabridge.runtime.garbage import collection_paused
from wekabridge.runtime.kernels import Array

MAX_REPEATED_ROWS = 100_000_000


def is_attribute_table(table: Table, asked: Reading, resolved: Reading) -> bool:
    """Whether making baskets of a table would lose something that nobody asked to lose, such as quantities."""
    guessed = resolved.layout == "onehot" and asked.layout is None
    return resolved.layout == "table" or (
        guessed and any(column.numbers is not None and not is_flag(column) for column in item_columns(table, resolved))
    )


def item_columns(table: Table, reading: Reading) -> list[Column]:
    """The columns that a resolved reading takes items from."""
    others = select(table.columns, reading.id, "id") + select(table.columns, reading.ignore, "ignore")
    return select(table.columns, reading.item, "item") or [each for each in table.columns if each not in others]


def build(table: Table, reading: Reading) -> Transactions:
    ids, items = select(table.columns, reading.id, "id"), item_columns(table, reading)
    owners = firsts = np.arange(table.height)
    _refuse_total_row(table, [table.columns[0], *ids], items)
    if reading.layout == "long":
        _require_ids(table, ids)
        owners, firsts = basket_numbers(ids)
    if reading.layout in TEXT_LAYOUTS:
        baskets = document_transactions(column_texts(items[0]), reading)
    elif reading.layout in ("onehot", "table"):
        baskets = table_transactions(items, table.height, reading)
    else:
        baskets = _listed_items(items, owners, len(firsts), reading)
    if not ids and table.index is not None:
        ids = [table.index]
    return replace(baskets, ids=_id_values(ids, firsts), reading=describe(reading))


def _refuse_total_row(table: Table, labelling: Sequence[Column], items: Sequence[Column]) -> None:
    for column in labelling if table.lines is not None and table.height > 1 else ():
        last = str(column.cells(slice(-1, None))[0])
        if column not in items and re.fullmatch(r"(grand )?totals?:?|sum", last.lower()):
            raise InputError(
                f"the last row, {excerpt(last)}, is a sum and not a basket. Remove it.", line=int(table.lines[-1])
            )


def _require_ids(table: Table, ids: Sequence[Column]) -> None:
    for column in ids:
        if len(gaps := np.flatnonzero(column.dense_codes() < 0)):
            line = None if table.lines is None else int(table.lines[gaps[0]])
            raise InputError(
                f"{'the row' if line else f'row {gaps[0]}'} has no {excerpt(column.name)}, so it belongs to no "
                "basket. Fill in the id or remove the row.",
                line=line,
            )


def _id_values(ids: Sequence[Column], rows: Array) -> Array | None:
    parts = [column.cells(rows) for column in ids]
    if len(parts) > 1:
        return np.fromiter(zip(*parts, strict=True), object, len(rows))
    return parts[0] if parts else None


def _listed_items(columns: Sequence[Column], owners: Array, height: int, reading: Reading) -> Transactions:
    names: list[Item | None] = []
    pairs = []
    for column in columns:
        by_value, own = split_cells(column.values, reading.item_separator)
        cells = by_value.take(column.dense_codes())
        pairs.append((np.repeat(owners, cells.sizes), cells.indices + len(names)))
        names += own
    return Transactions.from_codes(rows_of_pairs(pairs, height), clean_names(names, lowercase=reading.lowercase))


def describe(reading: Reading) -> str:
    items, ids = ([reading.item] if isinstance(reading.item, str | int) else reading.item or ()), reading.id
    how = {
        "long": f"order lines with the item in {listing(items)}",
        "onehot": "a one-hot table",
        "table": "a table of attribute=value items",
        "basket": f"a basket a row, from {listing(items, 3)}",
    }.get(str(reading.layout), f"the {reading.layout} in {listing(items)}")
    if reading.item_separator:
        how += f", split at each {SEPARATOR_NAMES.get(reading.item_separator, repr(reading.item_separator))}"
    return how + (f", id {listing(ids)}" if isinstance(ids, tuple) and ids else "")


def table_of_dataset(data: Dataset, *, listed_means_present: bool | None = None) -> Table:
    columns = columns_of_dataset(data)
    if lists_only_presence(data) if listed_means_present is None else listed_means_present:
        columns = [
            replace(column, default=-1) if column.declared and marks_presence(column) else column for column in columns
        ]
    return Table(columns)


def unary_cells_listed(data: Dataset) -> tuple[bool, bool]:
    """Whether the sparse rows list a label, and a `?`, for any one-label attribute."""
    if not isinstance(data.cells, SparseCells):
        return False, False
    unary = (data.schema.label_counts == 1)[data.cells.stored.indices]
    values = data.cells.values[unary & ~np.repeat(data.cells.dense_rows, data.cells.stored.sizes)]
    return bool((values == 0).any()), bool((values < 0).any())


def lists_only_presence(data: Dataset) -> bool:
    """To Weka an omitted one-label cell is present too; whoever lists `t` and never `?` cannot mean that."""
    return unary_cells_listed(data) == (True, False)


def repeated_rows(weights: Array | None, reading: Reading) -> Array | None:
    """The rows, each as often as it weighs; None when every row counts once."""
    if weights is None or reading.weights == "ignore":
        return None
    if reading.weights is None:
        raise InputError(
            'its rows have weights, which baskets cannot. Pass `weights="repeat"` to repeat each row that many '
            'times, or `weights="ignore"`.'
        )
    if not ((weights >= 0) & (weights == np.rint(weights))).all() or weights.sum() > MAX_REPEATED_ROWS:
        raise InputError(f'`weights="repeat"` needs whole weights that add up to at most {MAX_REPEATED_ROWS:,}.')
    return np.repeat(np.arange(len(weights)), weights.astype(np.int64))


def weighted(baskets: Transactions, weights: Array | None, reading: Reading) -> Transactions:
    rows = repeated_rows(weights, reading)
    if rows is not None and weights is not None and len(weights) != len(baskets):
        raise InputError('`weights="repeat"` needs one basket a row, and these rows are order lines.')
    return baskets if rows is None else baskets[rows]


@collection_paused()
def natural_of_dataset(data: Dataset, reading: Reading, tables_too: bool) -> Dataset | Transactions:
    if tables_too and reading.layout in (None, "table") and reading.item is None:
        return data
    plain = replace(reading, layout=reading.layout or "onehot", weights=None, encoding=None) == Reading("onehot")
    if plain and isinstance(data.cells, SparseCells) and is_sparse_basket_table(data):
        return weighted(_listed_baskets(data, data.cells), data.weights, reading)
    table = table_of_dataset(data)
    return weighted(build(table, resolve_declared(table, reading)), data.weights, reading)


def is_sparse_basket_table(data: Dataset) -> bool:
    """Sparse, with every attribute declared absent first and present second, as in {f,t}."""
    lists = {attribute.labels for attribute in data.attributes}
    return data.sparse and all(list(map(truth, labels)) == [False, True] for labels in lists)


def _listed_baskets(data: Dataset, cells: SparseCells) -> Transactions:
    """Such a table is baskets already, however wide it is."""
    present = cells.values == 1
    rows = Ragged(offsets(present)[cells.stored.indptr], cells.stored.indices[present])
    origins = tuple((attribute.name, attribute.labels[1]) for attribute in data.attributes)
    vocabulary = Vocabulary(tuple(attribute.name for attribute in data.attributes), origins)
    return without_unused(rows, vocabulary, rows.value_counts(len(vocabulary)))


def resolve_declared(table: Table, reading: Reading) -> Reading:
    unstated = reading.layout is None and reading.item is None and reading.id is None
    if unstated and all(column.declared for column in table.columns):
        reading = _declared_layout(table, reading)
    return resolve(table.columns, reading)


def _declared_layout(table: Table, reading: Reading) -> Reading:
    """Declared attributes make a record a row, unless they are just an id and an item."""
    ignored = select(table.columns, reading.ignore, "ignore")
    columns = [column for column in table.columns if column not in ignored]
    try:
        found = resolve(table.columns, reading)
    except InputError:
        refuse_mostly_binary(columns)
        return replace(reading, layout="table")
    if found.layout in ("onehot", "table") or (found.layout == "long" and found.id and len(columns) == 2):
        return found
    return replace(reading, layout="onehot" if is_onehot(columns) else "table")
