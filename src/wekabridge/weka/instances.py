"""Model types from the plain copies of Weka's objects."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.arrays.texts import texts_from
from wekabridge.formats.arff.reading import stacked
from wekabridge.model.dataset import Dataset, without_rows
from wekabridge.model.results import REPORTED
from wekabridge.model.rules import Rules, rules_from_sides
from wekabridge.storage.attributes import DATE, RELATIONAL, STRING, Attribute
from wekabridge.storage.cells import Cells, DenseCells, Schema, SparseCells
from wekabridge.storage.dates import has_zone
from wekabridge.storage.tables import Bags
from wekabridge.weka.views import label_vocabulary

Plain = dict[str, Any]


def attributes_from(plain: Sequence[Plain]) -> tuple[Attribute, ...]:
    return tuple(replace(Attribute(**each), children=attributes_from(each.get("children", ()))) for each in plain)


def dataset_from(plain: Plain) -> Dataset:
    attributes = attributes_from(plain["attributes"])
    schema = Schema(attributes)
    # Weka does not store a sparse cell that points to the first text or bag.
    pointing = np.isnan(schema.omitted) & np.isin(
        np.arange(schema.width), [at for at, own in plain["pointed_to"].items() if len(own)]
    )
    stored = Ragged(offsets(plain["sizes"]), plain["columns"])
    listed = SparseCells(stored, plain["values"].copy(), plain["dense_rows"]).listing(pointing, 0)
    columns, values = listed.stored.indices, listed.values
    values[np.isnan(values) & schema.nominal[columns]] = -1
    texts: list[str] = []
    bags = {}
    for position, pointed_to in plain["pointed_to"].items():
        attribute, own = attributes[position], columns == position
        if attribute.kind == STRING:
            values[own] += len(texts)
            texts += pointed_to
        elif attribute.kind == DATE and not has_zone(attribute.date_format):
            values[own] += pointed_to
        elif attribute.kind == RELATIONAL:
            bags[position] = _bags(attribute, pointed_to)
    cells: Cells = listed
    if plain["dense_rows"].all():
        cells = DenseCells.from_matrix(values.reshape(len(plain["sizes"]), schema.width), schema)
    return Dataset(plain["relation"], attributes, cells, texts_from(texts), bags, plain["weights"])


def _bags(attribute: Attribute, plain: Sequence[Plain]) -> Bags:
    tables = [replace(dataset_from(each), relation=attribute.name) for each in plain]
    empty = without_rows(attribute.name, attribute.children)
    return Bags(stacked(tables or [empty]), offsets(np.array([len(table) for table in tables], np.int64)))


def rules_from(plain: Plain, attributes: tuple[Attribute, ...]) -> Rules:
    """Weka's rules over every label of `attributes`. A count that Weka does not give is -1."""
    starts = Schema(attributes).label_starts
    sides = [
        Ragged(offsets(sizes), starts[columns] + labels)
        for sizes, columns, labels in (plain["antecedents"], plain["consequents"])
    ]
    return rules_from_sides(
        *sides,
        counts=plain["counts"],
        antecedent_counts=plain["antecedent_counts"],
        consequent_counts=plain.get("consequent_counts", np.full(len(plain["counts"]), -1)),
        n=plain["n"],
        vocabulary=label_vocabulary(attributes),
        annotations={REPORTED + name: values for name, values in plain["metrics"].items()},
    )
