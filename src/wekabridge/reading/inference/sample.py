"""The first rows of a source, and what each of their columns is like. Inference sees nothing else."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, groupby, pairwise, zip_longest
from typing import cast

from wekabridge.errors import InputError, excerpt
from wekabridge.formats.tables import MISSING, Column, Grid, Table
from wekabridge.reading.conditions import Condition, conditions_of
from wekabridge.reading.kinds import MOMENT, NO_NUMBER, TOTAL, are_numbers, truths
from wekabridge.reading.lists import Split, split_of
from wekabridge.reading.names import is_all, is_index_name, positions, role_of, slot_stem
from wekabridge.reading.options import Names, ReadOptions

Rows = list[list[str]]
_CODE = re.compile(r"(\D{0,12})(\d[\d_/-]*)\D{0,2}")
_DIGIT = re.compile(r"\d")
_FILLERS = NO_NUMBER | {"?", "-", "0"}


def code_prefix(value: str) -> str | None:
    """What precedes the digits of a code such as `T100`; None for a word."""
    found = _CODE.fullmatch(value)
    return found[1] if found else None


def novelty(cells: Iterable[str]) -> float:
    """The chance that one more cell holds a value that no other does, after Good and Turing."""
    counts = Counter(filter(None, cells))
    return (sum(count == 1 for count in counts.values()) + 0.5) / (counts.total() + 1)


def is_new(cells: Iterable[str], rows: Rows) -> bool:
    return set(filter(None, cells)).isdisjoint(chain.from_iterable(rows))


def filled(row: Sequence[str]) -> int:
    """How many cells are not blank."""
    return len(row) - row.count("")


def is_packed(row: Sequence[str]) -> bool:
    """Whether only the end of a row is blank."""
    return all(row[: filled(row)])


def groups(columns: Sequence[Profile]) -> int:
    """How many rows differ in these columns."""
    return len(set(zip(*(column.cells for column in columns), strict=True)))


def repeat(ids: Sequence[Profile]) -> bool:
    return bool(ids) and groups(ids) < len(ids[0].cells)


def repeats_a_value(row: Sequence[str]) -> bool:
    return len({*row, ""}) - 1 < filled(row)


def filler_of(rows: Rows) -> str | None:
    """A text such as NA that pads rows to one width: it stands only at their ends, and in some row twice."""
    twice = (row[-1] for row in rows if row and row[-1] in _FILLERS and (row[-1] == "?" or row[-2:-1] == row[-1:]))
    filler = next(twice, None)
    if filler is None or len(set(map(len, rows))) > 1:
        return None
    is_padding = all(filler not in row[: len(row) - row.count(filler)] and row[0] != filler for row in rows)
    return filler if is_padding else None


class Profile:
    """One column of a sample. A missing cell is an empty text."""

    def __init__(self, sample: Sample, position: int, name: str) -> None:
        self.sample, self.position, self.name = sample, position, name

    @cached_property
    def column(self) -> Column | None:
        """Where the source has types of its own."""
        return self.sample.chunk.column(self.position) if isinstance(self.sample.chunk, Table) else None

    @cached_property
    def cells(self) -> Sequence[str]:
        if self.column is not None:
            return list(map(str, self.column.cells(missing="").tolist()))
        cells = self.sample.by_column[self.position]
        return ["" if cell in MISSING else cell for cell in cells] if "?" in cells else cells

    @cached_property
    def values(self) -> list[str]:
        """The declared labels, or else the distinct cells."""
        if self.column is not None and (self.column.declared or self.is_nested):
            return list(map(str, self.column.values.tolist()))
        return [value for value in dict.fromkeys(self.cells) if value]

    @cached_property
    def role(self) -> str | None:
        has_name = self.is_frame_index or (self.sample.has_header and (self.name or not self.position))
        return role_of(self.name) if has_name else None

    @property
    def is_frame_index(self) -> bool:
        return self.position >= self.sample.width

    @property
    def is_index(self) -> bool:
        """The row labels that pandas or R saved."""
        if not self.sample.has_header or not is_index_name(self.name):
            return False
        return self.position == 0 if not self.name else self.position < 3 and not self.is_flag

    @property
    def is_declared(self) -> bool:
        return self.column is not None and self.column.declared

    @property
    def is_nested(self) -> bool:
        return self.column is not None and self.column.lists is not None

    @cached_property
    def is_unique(self) -> bool:
        return len(set(self.cells)) == len(self.cells) and "" not in self.cells

    @cached_property
    def is_flag(self) -> bool:
        """Says yes or no, or has one declared label."""
        if self.column is None and truths(filter(None, self.cells[:1])) is None and self.cells[0] not in _FILLERS:
            return False
        is_mark = self.is_declared and len(self.values) == 1 and self.role != "item"
        said = [value for value in self.values if value not in NO_NUMBER]
        return not self.is_nested and (truths(said) is not None or is_mark)

    @cached_property
    def is_number(self) -> bool:
        if self.column is not None:
            return self.column.numbers is not None and bool(self.values)
        return are_numbers([value for value in self.values if value not in NO_NUMBER], self.sample.decimal_comma)

    @cached_property
    def has_fractions(self) -> bool:
        return self.is_number and re.search(r"[.,]\d*[1-9]", " ".join(self.values)) is not None

    @cached_property
    def is_moment(self) -> bool:
        """Dates or times of day."""
        return bool(self.values) and not self.is_nested and all(map(MOMENT.fullmatch, self.values))

    @cached_property
    def is_coded(self) -> bool:
        """Whole numbers, or codes such as T100."""
        if not self.values or self.is_nested or self.has_fractions or self.is_moment:
            return False
        return self.is_number or all(_DIGIT.search(value) and value.count(" ") < 2 for value in self.values)

    @cached_property
    def runs(self) -> list[str]:
        """The value of each run of equal cells."""
        return [value for value, _ in groupby(filter(None, self.cells))]

    @property
    def is_grouped(self) -> bool:
        """Rows of one value follow each other, but for a stray one."""
        return len(self.runs) <= 1.1 * len(set(self.runs))

    @cached_property
    def steps(self) -> set[int]:
        """By how much the number in each run's code exceeds the last. Empty unless the codes have one prefix."""
        codes = [_CODE.fullmatch(value) for value in self.runs] if self.is_coded else []
        numbers = [int("".join(filter(str.isdecimal, code[2][-18:]))) for code in codes if code]
        alike = len(numbers) == len(codes) and len({code[1] for code in codes if code}) == 1
        return {later - earlier for earlier, later in pairwise(numbers)} if alike else set()

    @property
    def is_rising(self) -> bool:
        return min(self.steps, default=0) > 0

    @property
    def has_labels(self) -> bool:
        """Words that recur, and that would therefore make items."""
        return not (self.is_coded or self.is_number or self.is_moment or self.is_unique)

    @property
    def counts_rows(self) -> bool:
        return self.is_unique and self.steps == {1}

    @cached_property
    def split(self) -> Split | None:
        """How the cells fall into items, if they may be lists."""
        stated = self.sample.options.get("item_separator")
        if self.is_nested or (not stated and (self.is_number or self.is_moment)):
            return None
        return split_of(self.values, stated)


class Sample:
    """A Table, or the `rows` of a Grid from `first_line` on, under one choice of header."""

    def __init__(
        self,
        chunk: Grid | Table,
        options: ReadOptions,
        rows: Rows,
        header: list[str] | None = None,
        first_line: int = 0,
    ) -> None:
        # Where no other row holds a name, a row like the header is the header of a file that was joined on.
        others = [row for row in rows if row != header] if header and len(header) > 1 else []
        self.repeats_header = bool(others) and is_new((header or [])[:2], others)
        rows = others if self.repeats_header else rows
        if len(rows) > 2 and rows[-1] and TOTAL.fullmatch(rows[-1][0]) and header:
            rows = rows[:-1]  # refused when the rows are read, as it is at the end of a long file
        self.chunk, self.options, self.rows, self.header, self.first_line = chunk, options, rows, header, first_line
        self.decimal_comma, self.filler = isinstance(chunk, Grid) and chunk.decimal_comma, filler_of(rows)
        if isinstance(chunk, Table):
            self.names, self.width = list(map(str, chunk.names)), len(chunk.names) - chunk.index_levels
            self.has_header = list(chunk.names[: self.width]) != list(range(self.width))
        else:
            widest = max(map(len, rows), default=0)
            self.names = list(map(str, range(1, widest + 1))) if header is None else _column_names(header, rows)
            self.width, self.has_header = len(self.names), header is not None
        self.profiles = [Profile(self, position, name) for position, name in enumerate(self.names)]
        self.ids, self.items, self.ignored, self.quantity = map(self.stated, ("id", "item", "ignore", "quantity"))
        self.conditions = conditions_of(options.get("where"), self.names, "where")
        self.amounts, self.label = self.stated("value"), self.stated("label")
        grouping = conditions_of(options.get("group"), self.names, "group")
        grouped = [self.profiles[grouping[0].position]] if grouping else self.stated("group")[:1]
        self.group: Condition | int | None = None
        if grouping:
            self.group = grouping[0]
        elif grouped:
            self.group = grouped[0].position
        # These say something about a basket or an item, and are neither.
        self.beside = [each for each in (*self.amounts, *self.label, *grouped) if each not in self.items]
        named = [*self.ids, *self.items, *self.ignored, *self.quantity]
        if twice := [column for column in named if named.count(column) > 1]:
            raise InputError(
                f"{excerpt(twice[0].name)} is named twice among `id=`, `item=`, `ignore=` and `quantity=`. "
                "A column has one part."
            )
        # The columns whose part is open: those with a name or a value, which the caller did not set aside.
        aside = {*self.ids, *self.ignored, *self.quantity, *self.beside}
        self.columns = [
            each for each in self.profiles[: self.width] if each not in aside and (each.name or each.values)
        ]

    def stated(self, option: str) -> list[Profile]:
        """The columns that an option names. `bins` names them only as a mapping, and "all" names none."""
        names = cast(Names | None, self.options.get(option))
        if (option == "bins" and not isinstance(names, Mapping)) or (option == "nominal" and is_all(names, self.names)):
            return []
        return [self.profiles[at] for at in positions(self.names, names, option)]

    def __len__(self) -> int:
        return len(self.chunk) if isinstance(self.chunk, Table) else len(self.rows)

    @cached_property
    def by_column(self) -> list[Sequence[str]]:
        columns: list[Sequence[str]] = list(zip_longest(*self.rows, fillvalue=""))
        return columns + [("",) * len(self)] * (self.width - len(columns))

    @cached_property
    def overflow(self) -> float:
        """The share of rows with cells past the header's last name."""
        return sum(any(row[self.width :]) for row in self.rows) / max(len(self), 1) if self.header else 0

    @cached_property
    def is_ragged(self) -> bool:
        """Whether the rows differ in length too much to be those of a table."""
        if self.header is not None:
            return self.overflow > 0.1
        lengths = Counter(map(len, self.rows))
        return bool(lengths) and max(lengths.values()) < 0.95 * len(self)

    @cached_property
    def slots(self) -> list[Profile]:
        """The columns that are named in a run, as `Item 1` and `Item 2` are."""
        run = slot_stem([column.name for column in self.columns]) if self.has_header else None
        return self.columns[run[1] :] if run else []

    @property
    def has_item_slots(self) -> bool:
        """`Item 1` and `Item 2` hold items, where `V1` and `V2` may hold anything."""
        return bool(self.slots) and role_of(self.slots[0].name.rstrip("01")) == "item"

    def rows_of(self, columns: Sequence[Profile]) -> Rows:
        """Without any filler."""
        if self.header is None and self.rows and self.filler is None and len(columns) == self.width:
            return self.rows
        rows = zip(*(column.cells for column in columns), strict=True)
        return [["" if cell == self.filler else cell for cell in row] if self.filler else list(row) for row in rows]


def _column_names(header: list[str], rows: Rows) -> list[str]:
    names = [name.strip() for name in header]
    labels = {row[0] for row in rows if len(row) == len(names) + 1}
    if len(names) > 1 and len(labels) == len(rows) and any(row[-1] for row in rows):
        # R writes no name above its row names. Under `TID,items`, though, they are the ids of pairs.
        is_pairs = role_of(names[0]) in ("order", "id") and not any(re.search(r"\d", row[1]) for row in rows)
        return names if is_pairs else ["", *names]
    while len(names) > 1 and not names[-1]:
        has_cell = [any(row[len(names) - 1 : len(names)]) for row in rows]
        if any(has_cell) and (all(has_cell) or (len(names) > 3 and all(names[1:-1]))):
            break  # a column that only lacks its name
        names.pop()
    return names
