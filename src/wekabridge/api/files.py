"""Reading and writing files. A source is a path, an http(s) URL or an open file; `.gz` works both ways."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Unpack, cast

from wekabridge.api.coercion import loaded, to_dataset, to_transactions
from wekabridge.errors import InputError, listing, require_choice, warn
from wekabridge.formats import registry
from wekabridge.formats.arff.reading import parse_arff
from wekabridge.formats.content import FormatOptions
from wekabridge.formats.decoding import Decoder
from wekabridge.formats.sources import (
    URL_TIMEOUT_SECONDS,
    Source,
    is_source,
    name_of,
    opened,
    required_source,
    suffix_of,
)
from wekabridge.formats.targets import Target, writing
from wekabridge.model.dataset import Dataset
from wekabridge.model.inputs import Data
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.measure_names import MeasureNames
from wekabridge.model.rules import Rules
from wekabridge.model.transactions import Transactions
from wekabridge.reading.files import plain_rows
from wekabridge.reading.options import (
    WRITTEN_LAYOUTS,
    ReadOptions,
    WrittenLayout,
    checked,
    names_a_table,
    takes_read_options,
)
from wekabridge.writing.arff_baskets import is_too_wide_for_dense

if TYPE_CHECKING:
    import pyarrow as pa

    from wekabridge.verify.findings import CheckReport
    from wekabridge.weka.runs import WekaRun


def read_arff(source: Source, *, encoding: str | None = None, timeout: float = URL_TIMEOUT_SECONDS) -> Dataset:
    """An ARFF file as Weka reads it. A row of which Weka would silently drop a part is an error.

    Parameters
    ----------
    source : a path, an http(s) URL or an open file.
    encoding : worked out from the text by default.
    timeout : the seconds that a URL may stay silent.

    Returns
    -------
    A Dataset.

    Examples
    --------
    >>> len(read_arff("arff/eight_baskets.arff"))
    8
    """
    with opened(source, timeout) as file:
        return parse_arff(Decoder(encoding or file.charset).blocks(file.stream))


def write_arff(data: Data, target: Target, *, sparse: bool | None = None) -> None:
    """Write a Dataset or a frame without loss, or baskets so that Weka finds presence-only rules.

    Parameters
    ----------
    data : a Dataset, a frame, live Instances, or baskets.
    target : a path or an open file. It is written whole or not at all.
    sparse : None keeps a Dataset's form, and writes baskets dense unless that takes over 100 million cells.

    Returns
    -------
    None.

    Examples
    --------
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
    from wekabridge.writing.files import save_baskets, save_table

    if isinstance(data, Dataset) or hasattr(data, "columns") or hasattr(data, "jobject"):
        return _warn_of(save_table(to_dataset(data), target, ".arff", sparse))
    baskets = to_transactions(data)
    sparse = is_too_wide_for_dense(baskets) if sparse is None else sparse
    return _warn_of(save_baskets([baskets], target, ".arff", sparse=sparse))


def _warn_of(notes: Sequence[str]) -> None:
    for note in notes:
        warn(note)


@takes_read_options
def read_table(source: Source, **reading: Unpack[ReadOptions]) -> Dataset:
    """An ARFF, CSV, TSV, xlsx or Parquet table, with numbers and ISO dates recognised.

    Parameters
    ----------
    source : a path, an http(s) URL or an open file.
    reading : the reading options below.

    Returns
    -------
    A Dataset.

    Examples
    --------
    >>> import io
    >>> read_table(io.StringIO("size;colour\\n1,5;red\\n")).to_lists()
    [[1.5, 'red']]
    """
    if not names_a_table(checked(reading)):
        raise InputError("`item=`, `quantity=` and the like ask for baskets. Leave them out, or use read_transactions.")
    return to_dataset(required_source(source), **reading)


def write_table(data: Data, target: Target) -> None:
    """Write a table as CSV, TSV, xlsx, Parquet or ARFF, by the target's extension.

    Parameters
    ----------
    data : anything that `to_dataset` takes.
    target : a path or an open file. It is written whole or not at all.

    Returns
    -------
    None.

    Examples
    --------
    >>> import sys
    >>> write_table(to_transactions([["tea"], ["milk"]]), sys.stdout)
    milk,tea
    ,t
    t,
    """
    from wekabridge.writing.files import save_table

    _warn_of(save_table(to_dataset(data), target, _suffix_among(target, (*registry.WRITERS, ".arff"))))


@takes_read_options
def read_transactions(source: Source, **reading: Unpack[ReadOptions]) -> Transactions:
    """Baskets from any supported file. Where one reading is evident no option is needed, and `.reading` says which.

    Where several fit, an `AmbiguousError` offers the options of each.

    Parameters
    ----------
    source : a path, an http(s) URL or an open file.
    reading : the reading options below.

    Returns
    -------
    Transactions.

    Examples
    --------
    >>> read_transactions("arff/eight_baskets.csv").item_counts().to_dict()
    {'b': 6, 'c': 5, 'm': 5, 'j': 4, 'p': 2}
    """
    return to_transactions(required_source(source), **reading)


def write_transactions(baskets: Data, target: Target, *, layout: WrittenLayout = "basket") -> None:
    """Write baskets in the `basket`, `long` or `onehot` layout. The target's extension picks the file type.

    Where reading the file back will need options, a warning names them.

    Parameters
    ----------
    baskets : in any form that `to_transactions` takes.
    target : a path or an open file. It is written whole or not at all.
    layout : a basket a line, a line for each item of a basket, or a column for each item.

    Returns
    -------
    None.

    Examples
    --------
    >>> import sys
    >>> write_transactions([["milk", "tea"], []], sys.stdout, layout="long")
    id,item
    1,milk
    1,tea
    2,
    """
    from wekabridge.writing.files import save_baskets

    require_choice("layout", layout, WRITTEN_LAYOUTS)
    baskets = to_transactions(baskets)
    _warn_of(save_baskets([baskets], target, suffix_of(target), layout, sparse=is_too_wide_for_dense(baskets)))


def write_results(
    results: Itemsets | Rules | WekaRun | CheckReport, target: Target, *, measures: MeasureNames = ()
) -> None:
    """Save itemsets or rules as CSV, TSV, JSON, Parquet or xlsx, by the target's extension.

    .md and .tex give a table for a document, which does not load again.

    Parameters
    ----------
    results : Itemsets or Rules, or the rules of a run or a check.
    target : a path or an open file. It is written whole or not at all.
    measures : further columns by name, such as "jaccard".

    Returns
    -------
    None.

    Examples
    --------
    >>> import sys
    >>> write_results(wb.mine_itemsets([[7], []], min_count=1), sys.stdout)
    support,itemsets,count,kind,baskets,settings
    0.5,[7],1,frequent,2,"{""version"":2,...}"
    """
    from wekabridge.formats.results.writing import RESULT_SUFFIXES, write_result

    results = getattr(results, "rules", results)
    if not isinstance(results, Itemsets | Rules):
        raise InputError(f"write_results takes Itemsets or Rules; found {type(results).__name__}.")
    suffix = _suffix_among(target, RESULT_SUFFIXES)
    with writing(target) as stream:
        write_result(results, stream, suffix, measures)


def read_results(source: Source) -> Itemsets | Rules:
    """Itemsets or rules that `write_results` saved, with the same items, counts and settings; or SPMF's output.

    Counts that cannot be are an `InputError` with their line.

    Parameters
    ----------
    source : a path, an http(s) URL or an open file.

    Returns
    -------
    Itemsets or Rules.

    Examples
    --------
    >>> import io
    >>> read_results(io.StringIO("itemsets,count,baskets\\n[7],1,2\\n"))[0]
    Itemset(items=frozenset({7}), count=1, support=0.5)
    """
    return cast(Itemsets | Rules, loaded(required_source(source)))


def read_categories(source: Source, **reading: Unpack[FormatOptions]) -> dict[str, str]:
    """A mapping for `roll_up`, from a file of two columns: item and category. A header does no harm.

    Parameters
    ----------
    source : a path, an http(s) URL or an open file.
    reading : `separator`, `header`, `skip_rows`, `sheet` or `encoding`.

    Returns
    -------
    A dict from item to category.

    Examples
    --------
    >>> import io
    >>> read_categories(io.StringIO("milk,dairy\\ntea,drinks\\n"))
    {'milk': 'dairy', 'tea': 'drinks'}
    """
    options = checked(reading)
    for name in options:
        if name not in FormatOptions.__annotations__:
            raise InputError(f"`{name}=` does not apply to a file of categories. Leave it out.")
    with plain_rows(source, options) as grid:
        if options.get("header") and len(grid):
            grid = grid.from_line(int(grid.lines[0]) + 1)
        categories: dict[str, str] = {}
        for line, row in zip(grid.lines.tolist(), grid.to_lists(), strict=True):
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


def write_records(table: pa.Table, target: Target, suffix: str) -> None:
    """An Arrow table for a program to read. `suffix` picks the format for an open file."""
    from wekabridge.formats.records import json_records
    from wekabridge.formats.results.tables import SET_COLUMNS
    from wekabridge.formats.results.writing import RESULT_SUFFIXES

    suffix = suffix if hasattr(target, "write") else _suffix_among(target, RESULT_SUFFIXES)
    with writing(target) as stream:
        if suffix == ".json":
            stream.writelines(chain(json_records(table, SET_COLUMNS), [b"\n"]))
        else:
            registry.write_table(table, stream, suffix)
