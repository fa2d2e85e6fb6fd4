"""A table as baskets of (attribute, label) items, as Weka's miners take it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.model.dataset import Dataset
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.reading.one_label import lists_only_presence
from wekabridge.runtime.intrinsics import unsigned
from wekabridge.runtime.kernels import Array, kernel
from wekabridge.runtime.threads import map_all, spans
from wekabridge.storage.attributes import Attribute, item_name, truth
from wekabridge.storage.cells import DenseCells, require_dense_fits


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
        _collect_labels(part.ravel(), part.shape[1], starts, kept, indptr, items)
        return Ragged(indptr, items[: indptr[-1]])

    return Ragged.concatenate(map_all(collect, spans(len(codes), codes.size // 4)))


@kernel
def _collect_labels(codes: Array, width: int, starts: Array, kept: Array, indptr: Array, items: Array) -> None:
    filled = 0
    for row in range(len(indptr) - 1):
        line = codes[row * width : (row + 1) * width]
        for column in range(len(line)):
            label = starts[column] + max(line[column], 0)
            items[unsigned(filled)] = label
            filled += (line[column] >= 0) & kept[unsigned(label)]
        indptr[row + 1] = filled


def meant_rows(data: Dataset, kept: Array) -> Ragged:
    """The table as its author means it, which is what counts are checked against."""
    return label_rows(data, kept, data.schema.label_counts > 1 if lists_only_presence(data) else None)


ONE_LABEL_TRAP = (
    "this sparse file makes Weka see {}: an omitted cell holds the first label, and these attributes have only one. "
    "Declare them {{f,t}}, as `wekabridge convert` does"
)
