"""A table as baskets of (attribute, label) items: as it is meant, and as each of Weka's miners sees it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.errors import InputError, listing
from wekabridge.model.dataset import Dataset
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.reading.one_label import lists_only_presence
from wekabridge.runtime.kernels import Array, kernel
from wekabridge.runtime.threads import map_all, spans
from wekabridge.storage.attributes import NOMINAL, Attribute, item_name, truth
from wekabridge.storage.cells import DenseCells, SparseCells, require_dense_fits
from wekabridge.storage.tables import stored_column
from wekabridge.weka.options import APRIORI, FPGROWTH, Options


def label_vocabulary(attributes: Sequence[Attribute]) -> Vocabulary:
    """Every label of every attribute, in Weka's order."""
    lists = {attribute.labels for attribute in attributes}
    all_flags = all(
        len(labels) < 2 or (len(labels) == 2 and set(map(truth, labels)) == {True, False}) for labels in lists
    )
    origins = tuple((attribute.name, label) for attribute in attributes for label in attribute.labels)
    names = tuple(
        item_name(each.name, label, marks_presence=len(each.labels) == 1 or (all_flags and bool(truth(label))))
        for each in attributes
        for label in each.labels
    )
    return Vocabulary(names, origins, {each.name: each.labels for each in attributes if len(each.labels) != 1})


def require_minable(data: Dataset, options: Options) -> None:
    """What Weka would refuse, refused with a remedy."""
    if others := [attribute.name for attribute in data.attributes if attribute.kind != NOMINAL]:
        raise InputError(
            f"Weka's miners take nominal attributes only, and {listing(others)} are not. "
            "Cut numbers into ranges with `bins=3`, or leave columns out with `ignore=`."
        )
    if not len(data):
        raise InputError("the data has no rows, so there is nothing to mine.")
    if options.drop_missing_columns and not any(
        (stored_column(data, at) >= 0).any() for at in range(data.schema.width)
    ):
        raise InputError("every cell is missing, so -R leaves no column to mine. Check the file, or leave -R out.")
    if data.weights is not None or any(attribute.weight != 1 for attribute in data.attributes):
        raise InputError(
            'Weka\'s miners refuse weights. Pass `weights="repeat"` to repeat rows, or `weights="ignore"`.'
        )
    many = [attribute.name for attribute in data.attributes if len(attribute.labels) > 2]
    if many and options.algorithm == FPGROWTH:
        raise InputError(f"FPGrowth takes attributes of one or two labels, and {listing(many)} have more. Use Apriori.")
    if options.transactions_with and not _weka_selects_a_row(data, options):
        raise InputError(
            f"Weka finds no row for -transactions {options.transactions_with}, and would stop. That option "
            "changes no rule anyway: leave it out, or use -rules."
        )


def named_attributes(data: Dataset, names: str) -> list[int]:
    """Weka only warns about a name that it does not know."""
    known = {attribute.name: at for at, attribute in enumerate(data.attributes)}
    return [known[name.strip()] for name in names.split(",") if name.strip() in known]


def holds_named(found: Array, wanted: list[int], options: Options) -> Array:
    """Whether holding `found` of the wanted attributes is enough."""
    return np.asarray(found > 0 if options.use_or and wanted else found == len(wanted))


def _weka_selects_a_row(data: Dataset, options: Options) -> bool:
    wanted, found = named_attributes(data, options.transactions_with), np.zeros(len(data), int)
    dense = data.cells.dense_rows if isinstance(data.cells, SparseCells) else True
    for cells in (stored_column(data, position) for position in set(wanted)):
        # Here a missing cell of a dense row counts as the first label.
        found += np.where(dense, np.maximum(cells, 0) == options.present_label - 1, cells != 0)
    return bool(holds_named(found, wanted, options).any())


def label_rows(data: Dataset, kept: Array, omitted_kept: Array | None = None) -> Ragged:
    """Each row's labels among the `kept` ones. `omitted_kept` says for which attributes an omitted cell counts."""
    schema, cells = data.schema, data.cells
    starts = schema.label_starts[:-1]
    if isinstance(cells, DenseCells):
        return _dense_label_rows(cells.codes, starts[schema.nominal], kept)
    labelled = schema.label_counts > 0
    implied = labelled & np.append(kept, False)[starts] & (True if omitted_kept is None else omitted_kept)
    columns, rows = cells.stored.indices, cells.stored.row_numbers()
    known = schema.nominal[columns] & (cells.values >= 0)
    items = starts[columns[known]] + cells.values[known].astype(np.int64)
    listed = Ragged(offsets(known)[cells.stored.indptr], items).as_sets(np.where(kept, np.arange(len(kept)), -1))
    if not implied.any():
        return listed
    require_dense_fits(len(data), int(implied.sum()))
    codes = np.zeros((len(data), implied.sum()), np.int8)
    codes[rows[implied[columns]], (np.cumsum(implied) - 1)[columns[implied[columns]]]] = -1
    return listed.beside(_dense_label_rows(codes, starts[implied], kept)).as_sets()


def _dense_label_rows(codes: Array, starts: Array, kept: Array) -> Ragged:
    codes, kept = np.ascontiguousarray(codes).view(), np.append(kept, False)
    codes.flags.writeable = False

    def collect(span: tuple[int, int]) -> Ragged:
        part = codes[span[0] : span[1]]
        indptr, items = np.zeros(len(part) + 1, np.int64), np.empty(np.count_nonzero(part >= 0) + 1, np.int32)
        _collect_labels(part, starts, kept, indptr, items)
        return Ragged(indptr, items[: indptr[-1]])

    return Ragged.concatenate(map_all(collect, spans(len(codes), codes.size // 4)))


@kernel
def _collect_labels(codes: Array, starts: Array, kept: Array, indptr: Array, items: Array) -> None:
    filled = 0
    for row in range(len(codes)):
        line = codes[row]
        for column in range(len(line)):
            label = starts[column] + max(line[column], 0)
            items[np.uint64(filled)] = label
            filled += (line[column] >= 0) & kept[np.uint64(label)]
        indptr[row + 1] = filled


def meant_rows(data: Dataset, kept: Array) -> Ragged:
    """The table as its author means it, which is what counts are checked against."""
    return label_rows(data, kept, data.schema.label_counts > 1 if lists_only_presence(data) else None)


def minable_labels(data: Dataset, options: Options) -> Array:
    """Which labels can be items under these options."""
    schema = data.schema
    firsts, sizes = (
        schema.label_starts[:-1][schema.label_counts > 0],
        schema.label_counts[schema.label_counts > 0],
    )
    kept = np.full(schema.label_starts[-1], options.algorithm == APRIORI)
    if options.algorithm == FPGROWTH:
        kept[firsts + np.minimum(options.present_label, sizes) - 1] = True
    elif options.skip_first_labels and not options.class_rules:
        kept[firsts] = False
    return kept


def mined_view(data: Dataset, options: Options, *, as_meant: bool = False) -> Transactions:
    """The baskets that Weka's miner works on, traps included, or those that it should have."""
    kept, cells = minable_labels(data, options), data.cells
    if as_meant:
        rows = meant_rows(data, kept)
    elif options.algorithm == APRIORI or not isinstance(cells, SparseCells):
        rows = label_rows(data, kept)
    else:
        # In a sparse row FPGrowth takes any stored cell for present, and Weka never stores a first label.
        columns = cells.stored.indices
        item_of = np.full(data.schema.width, -1)
        item_of[data.schema.label_counts > 0] = np.flatnonzero(kept)
        as_dense = item_of[columns] == data.schema.label_starts[columns] + cells.values
        present = np.where(
            np.repeat(cells.dense_rows, cells.stored.sizes), as_dense & (cells.values >= 0), cells.values != 0
        )
        present &= item_of[columns] >= 0
        rows = Ragged(offsets(present)[cells.stored.indptr], item_of[columns[present]])
    return Transactions(rows, label_vocabulary(data.attributes))
