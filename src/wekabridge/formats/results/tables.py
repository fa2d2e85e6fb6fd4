"""The rows of a saved result."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.texts import Texts, pick, picked_cells, table_of_arrays, texts_from
from wekabridge.formats.results.names import json_sets, require_savable
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.measure_names import MeasureNames
from wekabridge.model.results import known_catalog_size
from wekabridge.model.rules import Rules
from wekabridge.model.vocabulary import Vocabulary, set_lists
from wekabridge.runtime.kernels import Array

if TYPE_CHECKING:
    import pyarrow as pa

SET_COLUMNS = ("itemsets", "antecedents", "consequents")


def result_table(
    result: Itemsets | Rules,
    measures: MeasureNames = (),
    spell: Callable[[Ragged, Vocabulary], Texts] = json_sets,
    further: Mapping[str, Array] | None = None,
) -> pa.Table:
    """The frame's columns, and the counts that it lacks. `spell` makes a column of sets."""
    require_savable(result.vocabulary, result._used_items())
    columns = result._frame_columns(spell, partial(picked_cells, shares=spell is not set_lists), measures)
    baskets = np.full(len(result), result.n)
    if isinstance(result, Itemsets):
        columns |= {"kind": pick(texts_from([result.kind]), np.zeros(len(result))), "baskets": baskets}
    else:
        columns |= dict(result.annotations)
        columns |= {"antecedent_count": result.antecedent_counts, "consequent_count": result.consequent_counts}
        columns |= {"baskets": baskets, "distinct_items": np.full(len(result), known_catalog_size(result))}
    return table_of_arrays(columns | dict(further or {}))
