"""Model types from the plain copies of Weka's objects."""

from __future__ import annotations

from collections.abc import Sequence, Sized
from dataclasses import replace

import numpy as np

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.arrays.texts import texts_from
from wekabridge.formats.arff.reading import stacked
from wekabridge.model.dataset import Dataset, without_rows
from wekabridge.model.results import REPORTED
from wekabridge.model.rules import Rules, rules_from_sides
from wekabridge.storage.attributes import DEFAULT_DATE_FORMAT, Attribute
from wekabridge.storage.cells import Cells, DenseCells, Schema, SparseCells
from wekabridge.storage.dates import has_zone
from wekabridge.storage.tables import Bags
from wekabridge.weka.plain import PlainAttribute, PlainRules, PlainTable
from wekabridge.weka.views import label_vocabulary


def attributes_from(plain: Sequence[PlainAttribute]) -> tuple[Attribute, ...]:
    return tuple(
        Attribute(
            name=each["name"],
            kind=each["kind"],
            labels=each.get("labels", ()),
            date_format=each.get("date_format", DEFAULT_DATE_FORMAT),
            children=attributes_from(each.get("children", ())),
            weight=each["weight"],
        )
        for each in plain
    )


def dataset_from(plain: PlainTable) -> Dataset:
    attributes = attributes_from(plain["attributes"])
    schema = Schema(attributes)
    # Weka does not store a sparse cell that points to the first text or bag.
    pointed_to: dict[int, Sized] = {**plain["texts"], **plain["bags"], **plain["zone_offsets"]}
    has_targets = np.isin(np.arange(schema.width), [at for at, own in pointed_to.items() if len(own)])
    pointing = np.isnan(schema.omitted) & has_targets
    stored = Ragged(offsets(plain["sizes"]), plain["columns"])
    listed = SparseCells(stored, plain["values"].copy(), plain["dense_rows"]).listing(pointing, 0)
    columns, values = listed.stored.indices, listed.values
    values[np.isnan(values) & schema.nominal[columns]] = -1
    texts: list[str] = []
    for position, own in plain["texts"].items():
        values[columns == position] += len(texts)
        texts += own
    for position, zone_offsets in plain["zone_offsets"].items():
        if not has_zone(attributes[position].date_format):
            values[columns == position] += zone_offsets
    bags = {position: _bags(attributes[position], tables) for position, tables in plain["bags"].items()}
    cells: Cells = listed
    if plain["dense_rows"].all():
        cells = DenseCells.from_matrix(values.reshape(len(plain["sizes"]), schema.width), schema)
    return Dataset(plain["relation"], attributes, cells, texts_from(texts), bags, plain["weights"])


def _bags(attribute: Attribute, plain: Sequence[PlainTable]) -> Bags:
    tables = [replace(dataset_from(each), relation=attribute.name) for each in plain]
    empty = without_rows(attribute.name, attribute.children)
    return Bags(stacked(tables or [empty]), offsets(np.array([len(table) for table in tables], np.int64)))


def rules_from(plain: PlainRules, attributes: tuple[Attribute, ...]) -> Rules:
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
