"""From one file to another."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from wekabridge.api.coercion import natural
from wekabridge.api.files import write_arff, write_table
from wekabridge.errors import InputError, require_choice
from wekabridge.formats import streaming
from wekabridge.formats.arff.writing import arff_chunks
from wekabridge.formats.baskets.encoding import MOST_DENSE_CELLS, dataset_of_baskets
from wekabridge.formats.baskets.from_grids import describe_plan
from wekabridge.formats.baskets.from_tables import describe, lists_only_presence
from wekabridge.formats.baskets.writing import arff_of_baskets, write_baskets
from wekabridge.formats.options import WRITTEN_LAYOUTS, Reading
from wekabridge.formats.same_files import require_different
from wekabridge.formats.sources import Source, name_of, naming_errors, stem_of, suffix_of
from wekabridge.formats.tabular.preparing import prepared
from wekabridge.formats.tabular.writing import TABLE_SUFFIXES
from wekabridge.formats.targets import Target, writing
from wekabridge.model.dataset import Dataset
from wekabridge.model.display import plural
from wekabridge.model.transactions import Transactions

_SPARSE_ONE_LABEL = (
    "To keep the table, sparse rows list ? for each absent one-label attribute, which FPGrowth takes for present. "
    'For compact baskets that both miners read right, add `to_layout="onehot"`.'
)
_BASKET_SUFFIXES = (".txt", ".dat", ".basket")


@dataclass(frozen=True)
class Conversion:
    """How the source was read, what was written, and with `verify` what each reader made of it."""

    read: str
    written: str
    read_backs: tuple[Any, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return all(each.agrees is not False for each in self.read_backs)


def convert(
    source: Source,
    target: Target,
    *,
    to_layout: str | None = None,
    sparse: bool | None = None,
    verify: bool = False,
    **reading: Any,
) -> Conversion:
    """Convert between ARFF, tables and basket files. The target's extension picks the file type.

    A table of attributes stays a table, unless `to_layout` (basket, long, onehot) or a .txt or .dat target
    asks for baskets. `verify` reads a written ARFF file back with Weka and liac-arff. Large basket and ARFF
    files are streamed. The other options are those of `read_transactions`.

    >>> convert("arff/eight_baskets.csv", folder / "eight.arff").written
    '8 baskets of 5 items as dense ARFF'
    """
    options, suffix = Reading.of(reading), suffix_of(target)
    if suffix not in (".arff", *TABLE_SUFFIXES, *_BASKET_SUFFIXES):
        known = ", ".join((".arff", *TABLE_SUFFIXES, *_BASKET_SUFFIXES))
        raise InputError(f"the name must end in one of {known}, which says what to write.", name_of(target))
    if suffix != ".arff" and (sparse or verify):
        raise InputError("`sparse=True` and `verify=True` apply to ARFF output only.")
    require_different(source, target)
    leaves_arff = suffix_of(source) == ".arff" != suffix and not (to_layout or options.named_columns or options.keep)
    if leaves_arff and options.layout in (*WRITTEN_LAYOUTS, "emoji"):
        # ARFF declares its own layout, so a layout given with it is the output's.
        options, to_layout = replace(options, layout=None), str(options.layout).replace("emoji", "basket")
    to_layout = to_layout or ("basket" if suffix in _BASKET_SUFFIXES else None)
    if to_layout is not None:
        require_choice("to_layout", to_layout, WRITTEN_LAYOUTS)
    if not verify and suffix not in (".xlsx", ".parquet") and streaming.is_large_file(source):
        streamed = _streamed(source, target, options, to_layout, sparse)
        if streamed is not None:
            return streamed
    data = natural(source, options, tables_too=to_layout is None)
    if isinstance(data, Dataset) and lists_only_presence(data):
        data, to_layout = natural(data, options, tables_too=False), "onehot"
    if isinstance(data, Dataset):
        with naming_errors(name_of(source)):
            data = prepared(data, options)
        done = _write_table(data, target, sparse)
    else:
        sparse = _sparse_or_not(sparse, len(data), len(data.items))
        written = _write_baskets([data], len(data), len(data.items), source, target, to_layout, sparse)
        done = Conversion(data.reading, written)
        data = dataset_of_baskets(data, stem_of(source), sparse=sparse) if verify else data
    if not verify:
        return done
    from wekabridge.api.weka import verify_arff

    return replace(done, read_backs=verify_arff(target, data))


def _sparse_or_not(sparse: bool | None, baskets: int, items: int) -> bool:
    return baskets * items > MOST_DENSE_CELLS if sparse is None else sparse


def _write_table(data: Dataset, target: Target, sparse: bool | None) -> Conversion:
    if suffix_of(target) == ".arff":
        write_arff(data, target, sparse=sparse)
    else:
        write_table(data, target)
    written = f"{plural(len(data), 'row')} of {plural(len(data.attributes), 'attribute')}"
    is_trap = sparse and (data.schema.label_counts == 1).any()
    return Conversion("a table", written, notes=(_SPARSE_ONE_LABEL,) * bool(is_trap))


def _write_baskets(
    parts: Iterable[Transactions],
    height: int,
    width: int,
    source: Source,
    target: Target,
    layout: str | None,
    sparse: bool,
) -> str:
    with writing(target) as stream:
        if suffix_of(target) == ".arff":
            stream.writelines(arff_of_baskets(parts, stem_of(source), sparse))
            form = f"as {'sparse' if sparse else 'dense'} ARFF"
        else:
            write_baskets(parts, stream, layout or "basket", suffix_of(target))
            form = f"in the {layout or 'basket'} layout"
    return f"{plural(height, 'basket')} of {plural(width, 'item')} {form}"


def _streamed(
    source: Any, target: Target, options: Reading, to_layout: str | None, sparse: bool | None
) -> Conversion | None:
    """None where the whole data is needed at once: order lines, and tables that stay tables outside ARFF."""
    if suffix_of(source) == suffix_of(target) == ".arff" and replace(options, encoding=None) == Reading():
        head = next(streaming.table_parts(source, options))
        if not lists_only_presence(head):
            with writing(target) as stream:
                stream.writelines(arff_chunks(streaming.table_parts(source, options), sparse))
            return Conversion("a table", f"all rows of {plural(len(head.attributes), 'attribute')}")
    if (
        suffix_of(source) == ".arff"
        and to_layout is None
        and options.layout in (None, "table")
        and suffix_of(target) != ".arff"
    ):
        return None
    plan = streaming.plan_file(source, options)
    if plan is None or plan.resolved.layout == "long" or (plan.stays_a_table and to_layout is None):
        return None
    with naming_errors(name_of(source)):
        baskets = streaming.BasketStream(source, plan)
    if plan.resolved.layout != baskets.coding.reading.layout and to_layout is None:
        return None
    height, width = baskets.height, len(baskets.coding.vocabulary)
    written = _write_baskets(baskets, height, width, source, target, to_layout, _sparse_or_not(sparse, height, width))
    return Conversion(describe_plan(plan.grid) if plan.grid else describe(baskets.coding.reading), written)
