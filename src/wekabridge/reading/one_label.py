"""Sparse ARFF of baskets, whose omitted cells mean one thing to its author and may mean another to Weka."""

from __future__ import annotations

import numpy as np

from wekabridge.model.dataset import Dataset
from wekabridge.storage.attributes import truth
from wekabridge.storage.cells import SparseCells

ONLY_PRESENCE = (True, False)


def unary_cells_listed(data: Dataset) -> tuple[bool, bool]:
    """Whether the sparse rows list a label, and a `?`, for any one-label attribute."""
    if not isinstance(data.cells, SparseCells):
        return False, False
    unary = (data.schema.label_counts == 1)[data.cells.stored.indices]
    values = data.cells.values[unary & ~np.repeat(data.cells.dense_rows, data.cells.stored.sizes)]
    return bool((values == 0).any()), bool((values < 0).any())


def lists_only_presence(data: Dataset) -> bool:
    """To Weka an omitted one-label cell is present too; whoever lists `t` and never `?` cannot mean that."""
    return unary_cells_listed(data) == ONLY_PRESENCE


def is_sparse_basket_table(data: Dataset) -> bool:
    """Sparse, with every attribute declared absent first and present second, as in {f,t}."""
    lists = {attribute.labels for attribute in data.attributes}
    return data.sparse and all(list(map(truth, labels)) == [False, True] for labels in lists)
