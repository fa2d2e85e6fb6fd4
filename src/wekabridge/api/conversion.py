"""From one file to another."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Unpack, cast

import numpy as np

from wekabridge.api.coercion import reading_of
from wekabridge.display.words import plural
from wekabridge.errors import InputError, require_choice
from wekabridge.formats.arff.format import DatasetTable
from wekabridge.formats.arff.reading import arff_parts
from wekabridge.formats.arff.writing import arff_chunks
from wekabridge.formats.registry import WRITERS, is_text
from wekabridge.formats.same_files import require_different
from wekabridge.formats.sources import Source, name_of, stem_of, suffix_of
from wekabridge.formats.targets import Target, writing
from wekabridge.model.dataset import Dataset
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import as_items
from wekabridge.reading import streaming
from wekabridge.reading.files import open_content, ways_of
from wekabridge.reading.inference.choice import Tables, infer
from wekabridge.reading.one_label import lists_only_presence
from wekabridge.reading.options import ABOUT_BASKETS, WRITTEN_LAYOUTS, ReadOptions, WrittenLayout, takes_read_options
from wekabridge.reading.route import is_declared_table, read, read_baskets
from wekabridge.writing.arff_baskets import MOST_DENSE_CELLS, dataset_of_baskets
from wekabridge.writing.files import save_baskets, save_table

if TYPE_CHECKING:
    from wekabridge.verify.read_back import ReadBack

_BASKET_SUFFIXES = (".txt", ".dat", ".basket")


@dataclass(frozen=True)
class Conversion:
    """How the source was read, what was written, and with `verify` what each reader made of it."""

    read: str
    written: str
    read_backs: tuple[ReadBack, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return all(each.agrees is not False for each in self.read_backs)


@takes_read_options
def convert(
    source: Source,
    target: Target,
    *,
    to_layout: WrittenLayout | None = None,
    sparse: bool | None = None,
    verify: bool = False,
    filters: Sequence[str] = (),
    class_column: str | int | None = None,
    **reading: Unpack[ReadOptions],
) -> Conversion:
    """Convert between ARFF, tables and basket files. The target's extension picks the file type.

    Large basket and ARFF files are streamed.

    Parameters
    ----------
    source : a path, an http(s) URL or an open file.
    target : a path or an open file. It is written whole or not at all.
    to_layout : write baskets in this layout. Without it or a .txt or .dat target, a table stays a table.
    sparse : the form of ARFF rows.
    verify : read a written ARFF file back with Weka and liac-arff.
    filters, class_column : Weka's filters to run on the way, as `apply_filters` takes them.
    reading : the reading options below.

    Returns
    -------
    What was `.read` and `.written`, the `.read_backs`, and whether they are `.ok`.

    Examples
    --------
    >>> convert("arff/eight_baskets.csv", folder / "eight.arff").written
    '8 baskets of 5 items as dense ARFF'
    """
    options, suffix = reading_of(source, reading), suffix_of(target)
    if suffix not in (".arff", *WRITERS, *_BASKET_SUFFIXES):
        known = ", ".join((".arff", *WRITERS, *_BASKET_SUFFIXES))
        raise InputError(f"the name must end in one of {known}, which says what to write.", name_of(target))
    if suffix != ".arff" and (sparse or verify):
        raise InputError("`sparse=True` and `verify=True` apply to ARFF output only.")
    require_different(source, target)
    leaves_arff = suffix_of(source) == ".arff" != suffix and not (to_layout or options.keys() & {"id", "item", "keep"})
    if leaves_arff and options.get("layout") in (*WRITTEN_LAYOUTS, "emoji"):
        # ARFF declares its own layout, so a layout given with it is the output's.
        to_layout = cast(WrittenLayout, str(options.pop("layout")).replace("emoji", "basket"))
    to_layout = to_layout or ("basket" if suffix in _BASKET_SUFFIXES else None)
    if to_layout is not None:
        require_choice("to_layout", to_layout, WRITTEN_LAYOUTS)
    job = _Job(source, target, options, to_layout, sparse)
    can_stream = (
        not (verify or filters or options.keys() & {"like", "where", *ABOUT_BASKETS} or options.get("layout") == "weka")
        and is_text(suffix)
        and streaming.is_large_file(source)
    )
    if can_stream and (streamed := job.streamed()) is not None:
        return streamed
    if filters:
        from wekabridge.api.weka import apply_filters

        filtered = apply_filters(source, *map(str, as_items(filters)), class_column=class_column, **options)
        data = read(filtered, {}, job.tables)
    else:
        data = read(source, options, job.tables)
    if isinstance(data, Dataset) and job.needs_baskets(data):
        data, job = read_baskets(data, {}), replace(job, layout="onehot")
    if isinstance(data, Dataset):
        done = job.write_table(data)
    else:
        done = job.write_baskets([data], len(data), len(data.items), data.reading)
        if verify:
            data = dataset_of_baskets(data, stem_of(source), sparse=job.is_sparse(len(data), len(data.items)))
    if not verify:
        return done
    from wekabridge.api.weka import verify_arff

    return replace(done, read_backs=verify_arff(target, data))


@dataclass(frozen=True)
class _Job:
    source: Source
    target: Target
    options: ReadOptions
    layout: WrittenLayout | None
    sparse: bool | None

    @property
    def tables(self) -> Tables:
        return "natural" if self.layout is None else "never"

    def is_sparse(self, baskets: int, items: int) -> bool:
        return baskets * items > MOST_DENSE_CELLS if self.sparse is None else self.sparse

    def needs_baskets(self, data: Dataset) -> bool:
        """Whether Weka would misread it as a table. In sparse rows FPGrowth takes a listed ? for present."""
        labels = data.schema.label_counts
        suits_fpgrowth = np.isin(labels, (1, 2)).all()
        return lists_only_presence(data) or bool(self.sparse and suits_fpgrowth and (labels == 1).any())

    def write_table(self, data: Dataset) -> Conversion:
        notes = save_table(data, self.target, suffix_of(self.target), self.sparse)
        written = f"{plural(len(data), 'row')} of {plural(len(data.attributes), 'attribute')}"
        return Conversion("a table", written, notes=tuple(notes))

    def write_baskets(self, parts: Iterable[Transactions], height: int, width: int, reading: str) -> Conversion:
        suffix, layout, sparse = suffix_of(self.target), self.layout or "basket", self.is_sparse(height, width)
        notes = save_baskets(parts, self.target, suffix, layout, sparse=sparse, relation=stem_of(self.source))
        form = f"as {'sparse' if sparse else 'dense'} ARFF" if suffix == ".arff" else f"in the {layout} layout"
        return Conversion(reading, f"{plural(height, 'basket')} of {plural(width, 'item')} {form}", notes=tuple(notes))

    def streamed(self) -> Conversion | None:
        """None where the whole data is needed at once: order lines, and tables that stay tables outside ARFF."""
        with open_content(self.source, self.options) as content:
            ways = ways_of(content, self.options)
            first = ways[0].first
            if isinstance(first, DatasetTable) and is_declared_table(first, self.options, self.tables):
                if self.needs_baskets(first.data):
                    return replace(self, layout="onehot").streamed()
                return self._streamed_table(len(first.names))
            plan, cells = infer(ways, self.options, self.tables)
        if cells.parser is None or plan.layout == "long" or (plan.stays_a_table and self.layout is None):
            return None
        if plan.ids and self.layout == "long":  # two baskets of one id would merge, however far apart
            return None
        baskets = streaming.BasketStream(self.source, self.options, cells.parser, plan)
        return self.write_baskets(baskets, baskets.height, len(baskets.coding.vocabulary), baskets.reading)

    def _streamed_table(self, width: int) -> Conversion | None:
        if suffix_of(self.target) != ".arff" or self.options.keys() - {"encoding"}:
            return None
        with open_content(self.source, self.options) as content, writing(self.target) as stream:
            stream.writelines(arff_chunks(arff_parts(content.blocks()), self.sparse))
        return Conversion("a table", f"all rows of {plural(width, 'attribute')}")
