"""Reading and writing files. A source is a path, an http(s) URL or an open file; `.gz` works both ways."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any

from wekabridge.api.coercion import to_dataset, to_transactions
from wekabridge.errors import InputError, listing, require_choice
from wekabridge.formats.arff.reading import parse_arff
from wekabridge.formats.arff.writing import arff_chunks
from wekabridge.formats.baskets.encoding import is_too_wide_for_dense
from wekabridge.formats.loading import Content, load_dataset, load_transactions
from wekabridge.formats.options import WRITTEN_LAYOUTS, Reading
from wekabridge.formats.sources import (
    URL_TIMEOUT_SECONDS,
    Source,
    is_source,
    name_of,
    opened,
    suffix_of,
    text_blocks,
)
from wekabridge.formats.targets import Target, writing
from wekabridge.model.dataset import Dataset
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.rules import Rules
from wekabridge.model.transactions import Transactions


def read_arff(source: Source, *, encoding: str | None = None, timeout: float = URL_TIMEOUT_SECONDS) -> Dataset:
    """An ARFF file as Weka reads it. A row of which Weka would silently drop a part is an error.

    >>> len(read_arff("arff/eight_baskets.arff"))
    8
    """
    with opened(source, timeout) as stream:
        return parse_arff(text_blocks(stream, encoding))


def write_arff(data: Any, target: Target, *, sparse: bool | None = None) -> None:
    """Write a Dataset or a frame without loss, or baskets so that Weka finds presence-only rules.

    `sparse=None` keeps a Dataset's form, and writes baskets dense unless that takes over 100 million cells.

    >>> import sys
    >>> write_arff([["milk", "tea"], ["tea"]], sys.stdout, sparse=True)
    @relation baskets
    @attribute milk {f,t}
    @attribute tea {f,t}
    @data
    {0 t,1 t}
    {1 t}
    """
    if is_source(data):
        raise InputError("write_arff takes the data first and the target second. From file to file, use convert.")
    if isinstance(data, Dataset) or hasattr(data, "columns") or hasattr(data, "jobject"):
        chunks = arff_chunks([to_dataset(data)], sparse)
    else:
        from wekabridge.formats.baskets.writing import arff_of_baskets

        baskets = to_transactions(data)
        chunks = arff_of_baskets([baskets], "baskets", is_too_wide_for_dense(baskets) if sparse is None else sparse)
    with writing(target) as stream:
        stream.writelines(chunks)


def read_table(source: Source, **reading: Any) -> Dataset:
    """An ARFF, CSV, TSV, xlsx or Parquet table, with numbers and ISO dates recognised.

    >>> import io
    >>> read_table(io.StringIO("size;colour\\n1,5;red\\n")).to_lists()
    [[1.5, 'red']]
    """
    return load_dataset(source, Reading.of(reading))


def write_table(data: Any, target: Target) -> None:
    """Write a table as CSV, TSV, xlsx, Parquet or ARFF, by the target's extension.

    >>> import sys
    >>> write_table(to_transactions([["tea"], ["milk"]]), sys.stdout)
    milk,tea
    ,t
    t,
    """
    from wekabridge.formats.tabular import writing as tables

    table, suffix = to_dataset(data), _suffix_among(target, (*tables.TABLE_SUFFIXES, ".arff"))
    if suffix == ".arff":
        return write_arff(table, target)
    arrow = tables.arrow_table(table, suffix)
    with writing(target) as stream:
        return tables.write_table(arrow, stream, suffix)


def read_transactions(source: Source, **reading: Any) -> Transactions:
    """Baskets from any supported file. Where the layout is evident, no option is needed.

    Parameters
    ----------
    layout : basket, long, onehot, table, emoji, words or sentences.
    id, item, ignore, nominal : a column's name, or several. Without a header, columns are numbered from 1.
    bins : for numeric columns, a number of equal-width bins, "count:3", or edges; or a mapping by column.
    keep : the emoji to keep, or "food-drink".
    lowercase : make `Milk` and `milk` one item.
    weights : "repeat" or "ignore", for rows that have weights.
    separator, item_separator, header, skip_rows, sheet, encoding : override what is worked out from the file.

    Examples
    --------
    >>> read_transactions("arff/eight_baskets.csv").item_counts().to_dict()
    {'b': 6, 'c': 5, 'm': 5, 'j': 4, 'p': 2}
    """
    return load_transactions(source, Reading.of(reading))


def write_transactions(baskets: Any, target: Target, *, layout: str = "basket") -> None:
    """Write baskets in the `basket`, `long` or `onehot` layout. The target's extension picks the file type.

    >>> import sys
    >>> write_transactions([["milk", "tea"], []], sys.stdout, layout="long")
    id,item
    1,milk
    1,tea
    2,
    """
    from wekabridge.formats.baskets.writing import write_baskets

    require_choice("layout", layout, WRITTEN_LAYOUTS)
    baskets = to_transactions(baskets)
    if suffix_of(target) == ".arff":
        return write_arff(baskets, target)
    with writing(target) as stream:
        return write_baskets([baskets], stream, layout, suffix_of(target))


def write_results(results: Itemsets | Rules, target: Target, *, measures: Sequence[str] = ()) -> None:
    """Save itemsets or rules as CSV, TSV, JSON, Parquet or xlsx, by the target's extension.

    >>> import sys, wekabridge as wb
    >>> write_results(wb.mine_itemsets([[7], []], min_count=1), sys.stdout)
    support,itemsets,count,kind,baskets
    0.5,[7],1,frequent,2
    """
    from wekabridge.formats.results import RESULT_SUFFIXES, write_result

    results = getattr(results, "rules", results)
    if not isinstance(results, Itemsets | Rules):
        raise InputError(f"write_results takes Itemsets or Rules; found {type(results).__name__}.")
    suffix = _suffix_among(target, RESULT_SUFFIXES)
    with writing(target) as stream:
        write_result(results, stream, suffix, measures)


def read_results(source: Source) -> Itemsets | Rules:
    """Itemsets or rules that `write_results` saved, with the same items and counts.

    >>> import io
    >>> read_results(io.StringIO("itemsets,count,baskets\\n[7],1,2\\n"))[0]
    Itemset(items=frozenset({7}), count=1, support=0.5)
    """
    from wekabridge.formats.saved_results import read_result

    return read_result(source)


def read_categories(source: Source, **reading: Any) -> dict[str, str]:
    """A mapping for `roll_up`, from a file of two columns: item and category. A header does no harm.

    >>> import io
    >>> read_categories(io.StringIO("milk,dairy\\ntea,drinks\\n"))
    {'milk': 'dairy', 'tea': 'drinks'}
    """
    with opened(source) as stream:
        grid = Content(source, stream, Reading.of({"layout": "table"} | reading)).grid()[0].without_blank_rows()
        categories: dict[str, str] = {}
        for line, row in zip(grid.lines.tolist(), grid.sample(len(grid)), strict=True):
            cells = [cell.strip() for cell in row if cell.strip()]
            if len(cells) > 2 or (len(cells) == 2 and categories.setdefault(*cells) != cells[1]):
                raise InputError(f"expected each item once, with one category; found {listing(cells)}.", line=line)
        return categories


def _suffix_among(target: Target, suffixes: Sequence[str]) -> str:
    """An open file with no telling name gets CSV."""
    if suffix_of(target) in suffixes:
        return suffix_of(target)
    if hasattr(target, "write"):
        return ".csv"
    raise InputError(f"the name must end in one of {', '.join(suffixes)}, which says what to write.", name_of(target))


def write_records(table: Any, target: Target, suffix: str) -> None:
    """An Arrow table for a program to read. `suffix` picks the format for an open file."""
    from wekabridge.formats.results import RESULT_SUFFIXES, json_records
    from wekabridge.formats.tabular.writing import write_table as write_columns

    suffix = suffix if hasattr(target, "write") else _suffix_among(target, RESULT_SUFFIXES)
    with writing(target) as stream:
        if suffix == ".json":
            stream.writelines(chain(json_records(table), [b"\n"]))
        else:
            write_columns(table, stream, suffix)
