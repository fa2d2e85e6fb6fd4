"""A Dataset with columns left out, binned or taken as labels, as a Reading asks."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from wekabridge.errors import InputError, excerpt
from wekabridge.formats.baskets.bins import bin_values, bins_by_column
from wekabridge.formats.baskets.from_tables import repeated_rows
from wekabridge.formats.options import Reading
from wekabridge.formats.tabular.columns import columns_of_dataset, select
from wekabridge.model.attributes import NOMINAL, NUMERIC, STRING, Attribute
from wekabridge.model.dataset import Dataset, nominal_column


def prepared(data: Dataset, reading: Reading, *, as_labels: bool = False) -> Dataset:
    """With `as_labels`, strings and columns of 0 and 1 become nominal too, as Weka's miners need."""
    asked = any(
        each not in (None, ()) for each in (reading.id, reading.ignore, reading.bins, reading.nominal, reading.weights)
    )
    if not asked and not (as_labels and not data.schema.nominal.all()):
        return data
    columns = columns_of_dataset(data)
    dropped = select(columns, reading.ignore, "ignore") + select(columns, reading.id, "id")
    bins, labelled = bins_by_column(columns, reading), select(columns, reading.nominal, "nominal")
    rows = repeated_rows(data.weights, reading) if reading.weights else None
    attributes: list[Attribute] = []
    cells, bags = [], {}
    for position, (attribute, column) in enumerate(zip(data.attributes, columns, strict=True)):
        if column in dropped:
            continue
        own = data.column(position)
        simple = attribute.kind == STRING or (attribute.kind == NUMERIC and column.truths is not None)
        if column in bins and column.numbers is not None:
            labels, places = bin_values(column.name, column.numbers, column.counts, bins[column])
            attribute, own = (
                Attribute(column.name, NOMINAL, tuple(labels)),
                np.append(places, -1)[column.dense_codes()],
            )
        elif attribute.kind != NOMINAL and (column in labelled or (as_labels and simple)):
            attribute, own = nominal_column(column.name, list(map(str, column.values)), column.dense_codes())
        elif position in data.bags:
            bags[len(attributes)] = data.bags[position]
        attributes.append(replace(attribute, weight=1.0) if reading.weights else attribute)
        cells.append(own if rows is None else own[rows])
    if not attributes:
        raise InputError(f"no column of {excerpt(data.relation)} is left.")
    weights = None if reading.weights else data.weights
    table = Dataset.from_columns(data.relation, attributes, cells, texts=data.texts, bags=bags, weights=weights)
    return replace(table, cells=table.cells.to_sparse(table.schema)) if data.sparse else table
