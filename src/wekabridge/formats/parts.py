"""Reading data in parts that are never held together, with the same result as reading it whole.

A plan is made from the first rows. A first pass surveys each part; the surveys settle one vocabulary; a
second pass gives each part's baskets in that vocabulary.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from wekabridge.errors import InputError
from wekabridge.formats.arff.header import Header
from wekabridge.formats.arff.reading import arff_parts, stacked
from wekabridge.formats.baskets.documents import document_transactions, lines_of
from wekabridge.formats.baskets.from_grids import GridPlan, apply_plan, counted_rows, plan_grid
from wekabridge.formats.baskets.from_tables import (
    build,
    is_attribute_table,
    item_columns,
    lists_only_presence,
    resolve_declared,
    table_of_dataset,
    unary_cells_listed,
    weighted,
)  # fmt: skip
from wekabridge.formats.baskets.presence import is_onehot, refuse_mostly_binary, table_items
from wekabridge.formats.loading import Content
from wekabridge.formats.options import Reading
from wekabridge.formats.sources import Block, joined_while
from wekabridge.formats.tabular.columns import Column, columns_of_grid, rows_of_pairs, select, with_numbers
from wekabridge.formats.tabular.dialects import spmf_names
from wekabridge.formats.tabular.grid import Dialect, grid_parts, merged, parse_grid
from wekabridge.formats.tabular.tables import Table
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item, Vocabulary
from wekabridge.runtime.kernels import Array

HEAD_BLOCKS = 2


@dataclass(frozen=True)
class Records:
    """A part in the one-hot or table layout, whose items depend on the values of all parts."""

    columns: list[Column]
    height: int
    weights: Array | None = None
    ids: Array | None = None


Part = Transactions | Records
Survey = tuple[Item, ...] | list[Column]


@dataclass(frozen=True)
class Plan:
    asked: Reading
    resolved: Reading
    header: Header | None = None
    listed_means_present: bool = False
    grid: GridPlan | None = None
    dialect: Dialect | None = None
    stays_a_table: bool = False  # unless baskets are asked for

    @property
    def has_records(self) -> bool:
        return self.resolved.layout in ("onehot", "table")

    def read_blocks(self, blocks: Iterator[Block], *, is_first: bool) -> Part:
        if self.header is not None:
            data = stacked(arff_parts(blocks, None if is_first else self.header))
            if self.listed_means_present and unary_cells_listed(data)[1]:
                raise InputError(
                    "its one-label attributes list t in some sparse rows and ? in others. Declare them {f,t}."
                )
            return self.read_table(table_of_dataset(data, listed_means_present=self.listed_means_present), data.weights)
        if self.grid is None or self.dialect is None:
            return document_transactions(lines_of(blocks, (self.asked.skip_rows or 0) * is_first), self.resolved)
        grid = parse_grid(blocks, self.dialect if is_first else replace(self.dialect, skipped_lines=0))
        body = grid.without_first(min(len(grid), self.grid.first_row) * is_first)
        if not self.has_records or self.grid.names is None:
            return apply_plan(body, self.grid)
        columns = columns_of_grid(counted_rows(body, self.grid), self.grid.names)
        return self.read_table(Table([column for column in columns if column.name or len(column.values)]))

    def read_table(self, table: Table, weights: Array | None = None) -> Part:
        if not self.has_records:
            return weighted(build(table, self.resolved), weights, self.resolved)
        ids = select(table.columns, self.resolved.id, "id")[:1]
        labels = ids[0].cells() if ids else None
        return Records(item_columns(table, self.resolved), table.height, weights, labels)


def plan_content(content: Content) -> Plan:
    """From the first megabyte or so of a text or ARFF file."""
    reading = content.settled_reading()
    if content.format == "arff":
        data = stacked(islice(arff_parts(content.blocks), HEAD_BLOCKS))
        resolved = resolve_declared(table_of_dataset(data), reading)
        trap = lists_only_presence(data)
        stays = not trap and reading.layout in (None, "table") and reading.item is None
        return Plan(reading, resolved, Header(data.relation, data.attributes), trap, stays_a_table=stays)
    if content.holds_a_document_a_line(reading):
        return Plan(reading, reading)
    head = merged(islice(grid_parts(content.blocks, content.dialect), HEAD_BLOCKS))
    grid, table = plan_grid(head, content.dialect.separator, reading, spmf_names(content.head.data))
    stays = table is not None and is_attribute_table(table, reading, grid.reading)
    return Plan(reading, grid.reading, grid=grid, dialect=content.dialect, stays_a_table=stays)


def in_groups(blocks: Iterator[Block], size: int, unfinished: Any) -> Iterator[list[Block]]:
    """Runs of `size` blocks that end where a row does."""
    whole = joined_while(blocks, unfinished)
    while group := list(islice(whole, size)):
        yield group


def survey(part: Part) -> Survey:
    if isinstance(part, Transactions):
        return part.items
    return [_counted(column, column.counts, column.height) for column in part.columns]


def _counted(column: Column, counts: Array, height: int) -> Column:
    """A column that knows its values and their counts, and has no rows."""
    bare = replace(column, codes=np.arange(len(column.values)), rows=None, default=-1, height=height)
    bare.__dict__["counts"] = counts
    return bare


@dataclass(frozen=True)
class Coding:
    """The vocabulary of all parts, and for record layouts the item of each column's values."""

    vocabulary: Vocabulary
    reading: Reading
    items_by_value: list[dict[Any, int]] | None = None

    def baskets(self, part: Part) -> Transactions:
        if isinstance(part, Transactions):
            rows = part.rows.as_sets(part.vocabulary.ids_in(self.vocabulary))
            return Transactions(rows, self.vocabulary, part.ids)
        pairs = [
            column.holders(np.array([items.get(value, -1) for value in column.values], np.int32))
            for column, items in zip(part.columns, self.items_by_value or [], strict=True)
        ]
        baskets = Transactions(rows_of_pairs(pairs, part.height), self.vocabulary, part.ids)
        return weighted(baskets, part.weights, self.reading)


def settle(surveys: Iterable[Survey], asked: Reading, resolved: Reading, separator: str | None) -> Coding:
    """`separator` is that of a text file, whose columns are still untyped."""
    names: dict[Item, None] = {}
    columns: list[Column] = []
    for each in surveys:
        if isinstance(each, tuple):
            names |= dict.fromkeys(each)
        elif columns and [column.name for column in each] != [column.name for column in columns]:
            raise InputError("the parts of the data have different columns.")
        else:
            columns = [_merged(pair) for pair in zip(columns, each, strict=True)] if columns else each
    if not columns:
        return Coding(Vocabulary.sorted_from(list(names))[0], resolved)
    typed = [column if separator is None else _typed(column, separator) for column in columns]
    if asked.layout is None and asked.bins is None and asked.nominal is None:
        resolved = replace(resolved, layout="onehot" if is_onehot(typed) else "table")
        if resolved.layout == "table":
            refuse_mostly_binary(typed)
    vocabulary, mappings = table_items(typed, resolved)
    by_value = [
        dict(zip(column.values, own.tolist(), strict=True)) for column, own in zip(typed, mappings, strict=True)
    ]
    return Coding(vocabulary, resolved, by_value)


def _merged(pair: Sequence[Column]) -> Column:
    counts: dict[Any, int] = {}
    for column in pair:
        for value, count in zip(column.values, column.counts.tolist(), strict=True):
            counts[value] = counts.get(value, 0) + count
    values = np.fromiter(counts, object, len(counts))
    numeric = len(values) > 0 and all(column.numbers is not None or not len(column.values) for column in pair)
    whole = replace(pair[0], values=values, numbers=values.astype(float) if numeric else None)
    return _counted(whole, np.fromiter(counts.values(), np.int64), sum(column.height for column in pair))


def _typed(column: Column, separator: str) -> Column:
    typed = with_numbers(column, separator)
    return _counted(typed, column.counts[typed.codes >= 0], column.height)
