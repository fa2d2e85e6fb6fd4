"""Chunks of cells: a Grid, whose rows are texts with no names yet, or a Table of named columns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from wekabridge.arrays.ragged import Growing, Ragged, inverse, offsets
from wekabridge.arrays.spans import merge_numbered, number_spans, spans_of
from wekabridge.arrays.texts import Texts, texts_from
from wekabridge.model.dataset import Dataset
from wekabridge.runtime.kernels import Array

SAMPLE_ROWS = 1000  # a reading is inferred from at most this many rows
MISSING = ("", "?")


@dataclass(frozen=True, eq=False)
class Column:
    """`codes` point into the distinct `values`, with -1 for missing. A sparse column lists only `rows`."""

    name: Hashable
    values: Array
    codes: Array
    height: int
    numbers: Array | None = None  # the values as floats, when the column is numeric
    declared: bool = False  # the values are declared labels, used or not
    rows: Array | None = None
    default: int = -1  # the code of the rows that a sparse column omits
    lists: Ragged | None = None  # in place of `codes`, where each cell is a list of values

    @cached_property
    def counts(self) -> Array:
        counts = np.bincount(self.codes.astype(np.int32) + 1, minlength=len(self.values) + 1)
        counts[self.default + 1] += self.height - len(self.codes)
        return counts[1:]

    def dense_codes(self) -> Array:
        if self.rows is None:
            return self.codes
        codes = np.full(self.height, self.default, np.int32)
        codes[self.rows] = self.codes
        return codes

    def cells(self, rows: Array | slice = slice(None), missing: str | None = None) -> Array:
        cells: Array = np.append(self.values, np.full(1, missing, object))[self.dense_codes()[rows]]
        return cells

    def keeping(self, kept: Array) -> Column:
        """With only the values at these positions. The others become missing."""
        codes = inverse(kept, len(self.values) + 1)
        return replace(self, values=self.values[kept], codes=codes.take(self.codes), default=int(codes[self.default]))

    def take(self, rows: Array) -> Column:
        """Dense, and without the values that are then neither used nor declared."""
        lists = None if self.lists is None else self.lists.take(rows)
        taken = replace(self, codes=self.dense_codes()[rows], height=len(rows), rows=None, default=-1, lists=lists)
        if self.declared or lists is not None:
            return taken
        used = np.flatnonzero(taken.counts)
        return replace(taken.keeping(used), numbers=None if self.numbers is None else self.numbers[used])

    def holders(self, item_of_value: Array) -> tuple[Array, Array]:
        """The rows whose value maps to an item, and those items."""
        lookup = np.append(item_of_value, -1).astype(np.int32)
        listed = self.rows if lookup[self.default] < 0 else None  # where the omitted rows hold no item
        items = lookup.take(self.dense_codes() if listed is None else self.codes)
        found = np.flatnonzero(items >= 0)
        return (found if listed is None else listed[found]), items[found]


class Table(ABC):
    """Named columns, each made when it is asked for."""

    names: Sequence[Hashable]
    index_levels = 0  # how many of the last names are those of a frame's index
    lines: Array | None = None  # the line of each row, when it came from a file

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def column(self, position: int) -> Column: ...

    @abstractmethod
    def head(self, rows: int) -> Table: ...

    @abstractmethod
    def dataset(self, relation: str) -> Dataset: ...

    def row_labels(self) -> Array | None:
        return None


@dataclass(frozen=True, eq=False)
class Utilities:
    """SPMF's: a number for each cell of the rows on these lines."""

    lines: Array
    rows: Ragged  # positions in `numbers`
    numbers: Array

    def on(self, lines: Array) -> Array:
        return np.asarray(self.numbers[self.rows.take(np.searchsorted(self.lines, lines)).indices])


@dataclass(frozen=True, eq=False)
class Grid:
    rows: Ragged  # positions in `texts`; blank lines are left out
    texts: Texts
    lines: Array  # the line that each row starts on
    decimal_comma: bool = False  # whether 1,5 is a number here
    utilities: Utilities | None = None
    is_merged: bool = False  # from the parts of a file, for one reading, which may therefore overwrite `rows`

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[str]], first_line: int = 1) -> Grid:
        codes, texts = number_spans(*spans_of(texts_from(cell for row in rows for cell in row)))
        sizes = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls(Ragged(offsets(sizes), codes), texts, np.arange(len(rows)) + first_line)

    @classmethod
    def merged(cls, parts: Iterable[Grid]) -> Grid:
        remaining = iter(parts)
        first, second = next(remaining, None), next(remaining, None)
        if first is None or second is None:
            return cls.from_lists([]) if first is None else first
        lines = Growing(first.lines.dtype)

        def cells_of(grid: Grid) -> tuple[Ragged, Texts]:
            lines.add(grid.lines)
            return grid.rows, grid.texts

        rows, texts = merge_numbered(map(cells_of, chain([first, second], remaining)))
        return replace(first, rows=rows, texts=texts, lines=lines.array(), is_merged=True)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def values(self) -> Array:
        return np.fromiter(self.texts.to_pylist(), object, len(self.texts))

    @cached_property
    def _is_value(self) -> Array:
        return np.append(are_present(self.values), False)

    @cached_property
    def _width(self) -> int | None:
        """That of all rows, if they have one."""
        sizes = self.rows.sizes
        return int(sizes[0]) if len(sizes) and (sizes == sizes[0]).all() else None

    def codes_at(self, position: int) -> Array:
        """One cell of each row, with -1 for a row that ends before it."""
        if self._width is not None and position < self._width:
            return np.ascontiguousarray(self.rows.indices[position :: self._width])
        codes, reaching = np.full(len(self), -1, np.int32), np.flatnonzero(self.rows.sizes > position)
        codes[reaching] = self.rows.indices[self.rows.indptr[reaching] + position]
        return codes

    def column(self, position: int, name: Hashable = "") -> Column:
        """Of texts. An empty cell, `?` and the end of a short row are missing."""
        codes, seen = self.codes_at(position), np.zeros(len(self.texts) + 1, bool)
        seen[codes] = True
        return Column(name, self.values, codes, len(self)).keeping(np.flatnonzero(seen & self._is_value))

    def to_lists(self) -> list[list[str]]:
        return self.rows.to_lists(self.values)

    def respelled(self, spell: Callable[[str], str]) -> Grid:
        codes, texts = number_spans(*spans_of(texts_from(map(spell, self.values))))
        return replace(self, rows=Ragged(self.rows.indptr, codes.take(self.rows.indices)), texts=texts)

    def head(self, rows: int) -> Grid:
        if rows >= len(self):
            return self
        first = self.rows.between(0, rows)
        texts = self.texts[: int(first.indices.max(initial=-1)) + 1]  # codes rise in order of first appearance
        return replace(self, rows=first, texts=texts, lines=self.lines[:rows])

    def from_line(self, line: int) -> Grid:
        above = int(self.lines.searchsorted(line))
        return replace(self, rows=self.rows.between(above, len(self)), lines=self.lines[above:]) if above else self

    def take(self, rows: Array) -> Grid:
        return self if len(rows) == len(self) else replace(self, rows=self.rows.take(rows), lines=self.lines[rows])

    def without_blank_rows(self) -> Grid:
        """Without rows of nothing but separators, as spreadsheets save an empty one, or a pasted code fence."""
        text, starts, stops = spans_of(self.texts)
        is_fence = (stops - starts == 3) & (text[starts] == ord("`")) & (text[stops - 1] == ord("`"))
        filled = (stops > starts) & ~is_fence
        if filled.all():
            return self
        return self.take(np.flatnonzero((self.rows.row_sums(filled) > 0) | (self.rows.sizes == 0)))


@dataclass(frozen=True, eq=False)
class Documents:
    """Whole texts, such as the lines of a file."""

    texts: Texts
    ids: Array | None = None

    def __len__(self) -> int:
        return len(self.texts)

    def head(self, rows: int) -> Documents:
        return Documents(self.texts[:rows])


Chunk = Grid | Table | Documents


def are_present(values: Array) -> Array:
    present: Array = (values != MISSING[0]) & (values != MISSING[1])
    return present


def whole_where_possible(numbers: Array) -> Array:
    whole = bool(np.all((np.abs(numbers) < 2**53) & (numbers == np.rint(numbers))))
    return (numbers.astype(np.int64) if whole else numbers).astype(object)
