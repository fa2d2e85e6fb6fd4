"""A plan: all that is needed to read any chunk of a source, without its first rows."""

from __future__ import annotations

from dataclasses import dataclass, field

from wekabridge.errors import AmbiguousError
from wekabridge.reading.conditions import Condition
from wekabridge.reading.lists import Split
from wekabridge.reading.options import ReadOptions


@dataclass(frozen=True)
class Plan:
    options: ReadOptions  # those that give this reading with nothing left to infer
    layout: str
    description: str
    names: tuple[str, ...] = ()
    ids: tuple[int, ...] = ()
    items: tuple[int, ...] = ()
    left_out: tuple[int, ...] | None = None  # where every other cell of a row is an item, however long the row
    quantity: int | None = None
    conditions: tuple[Condition, ...] = ()
    amounts: tuple[int, ...] = ()
    label: int | None = None
    group: int | Condition | None = None
    split: Split | None = None
    may_hide_lists: bool = False  # one item a basket so far, as at the top of a file that is sorted by size
    # Of a Grid:
    is_text: bool = False  # so that the types of its columns are still to be found
    first_line: int = 0
    has_header: bool = False
    has_coded_ids: bool = False  # such as T100, beside which a word is a remark
    repeated_header: tuple[str, ...] = ()  # a row like this is the header of a file that was joined on
    filler: str | None = None
    whole_numbers: bool = False  # 12.0 is the item 12, as pandas saves a column with gaps
    keeps_blank_rows: bool = False
    decimal_comma: bool = False
    # Of ARFF: whether the first sparse rows list a label, and a ?, for one-label attributes.
    unary_listed: tuple[bool, bool] = (False, False)
    stays_a_table: bool = False  # unless baskets are asked for
    # For each column that may hold quantities, what to ask if one is negative.
    on_returns: dict[int, AmbiguousError] = field(default_factory=dict)
