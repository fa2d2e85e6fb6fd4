"""Tables to and from liac-arff's dictionaries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from wekabridge.arrays.texts import texts_from
from wekabridge.errors import InputError, excerpt
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import NOMINAL, NUMERIC, STRING, Attribute
from wekabridge.storage.cells import SparseCells, sparse_from_entries
from wekabridge.storage.tables import Cell, StoredTable, decoded_rows, dense_cells, require_distinct

_KINDS = {"NUMERIC": NUMERIC, "REAL": NUMERIC, "INTEGER": NUMERIC, "STRING": STRING}


class LiacDocument(TypedDict):
    description: str
    relation: str
    attributes: list[tuple[str, str | list[str]]]
    data: list[list[Cell]] | list[dict[int, Cell]]


def unsupported_by_liac(data: StoredTable) -> str | None:
    if data.weights is not None or any(attribute.weight != 1 for attribute in data.attributes):
        return "weights"
    kinds = {attribute.kind for attribute in data.attributes} - {NUMERIC, NOMINAL, STRING}
    return f"{min(kinds)} attributes" if kinds else None


def liac_from_table(data: StoredTable) -> LiacDocument:
    if lacking := unsupported_by_liac(data):
        raise InputError(f"liac-arff has no {lacking}. Use .to_pandas() or write_arff for this table.")
    attributes: list[tuple[str, str | list[str]]] = [
        (each.name, list(each.labels) if each.kind == NOMINAL else each.kind.upper()) for each in data.attributes
    ]
    rows = _dictionaries(data, data.cells) if isinstance(data.cells, SparseCells) else decoded_rows(data)
    return {"description": "", "relation": data.relation, "attributes": attributes, "data": rows}


def _dictionaries(data: StoredTable, cells: SparseCells) -> list[dict[int, Cell]]:
    columns, schema = cells.stored.indices, data.schema
    labels = np.array([label for attribute in data.attributes for label in attribute.labels], object)
    values = cells.values.astype(object)
    missing = np.isnan(cells.values) | (schema.nominal[columns] & (cells.values < 0))
    nominal, text = schema.nominal[columns] & ~missing, schema.of_kind(STRING)[columns] & ~missing
    values[nominal] = labels[schema.label_starts[columns[nominal]] + cells.values[nominal].astype(int)]
    values[text] = np.array(data.texts.to_pylist(), object)[cells.values[text].astype(int)]
    values[missing] = None
    unlisted = dict.fromkeys(np.flatnonzero(schema.of_kind(STRING)).tolist())
    keys, listed = columns.tolist(), values.tolist()
    return [
        unlisted | dict(zip(keys[start:stop], listed[start:stop], strict=True))
        for start, stop in pairwise(cells.stored.indptr.tolist())
    ]


def table_from_liac(document: Mapping[str, Any]) -> StoredTable:
    if not {"relation", "attributes"} <= document.keys():
        raise InputError("a liac-arff dictionary has the keys relation, attributes and data.")
    attributes = tuple(_attribute(name, kind) for name, kind in document["attributes"])
    require_distinct([attribute.name for attribute in attributes], "attribute")
    rows, texts = document.get("data", []), list[str]()
    if hasattr(rows, "tocoo"):
        entries = rows.tocoo()
        return _sparse(document, attributes, entries.row, entries.col, entries.data, rows.shape[0])
    if isinstance(rows, tuple) and len(rows) == 3 and all(isinstance(at, int) for at in [*rows[1], *rows[2]]):
        return _sparse(document, attributes, rows[1], rows[2], rows[0], max(rows[1], default=-1) + 1)
    rows = list(rows)
    if rows and isinstance(rows[0], Mapping):
        numbers = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        keys, values = [key for row in rows for key in row], [value for row in rows for value in row.values()]
        return _sparse(document, attributes, numbers, keys, values, len(rows))
    if set(map(len, rows)) - {len(attributes)}:
        raise InputError(f"every row must have {len(attributes)} values, one for each attribute.")
    given = list(zip(*rows, strict=True)) or [()] * len(attributes)
    columns = [_cells(attribute, values, texts) for attribute, values in zip(attributes, given, strict=True)]
    return StoredTable(document["relation"], attributes, dense_cells(attributes, columns), texts_from(texts))


def _sparse(
    document: Mapping[str, Any],
    attributes: tuple[Attribute, ...],
    rows: ArrayLike,
    columns: ArrayLike,
    given: ArrayLike,
    height: int,
) -> StoredTable:
    columns, given, texts = np.array(columns, int), np.array(given, object), list[str]()
    if len(columns) and not 0 <= columns.min() <= columns.max() < len(attributes):
        raise InputError(f"sparse indices must be from 0 to {len(attributes) - 1}.")
    order = np.argsort(columns, kind="stable")
    values = np.empty(len(columns))
    cuts = np.searchsorted(columns[order], np.arange(len(attributes) + 1))
    for attribute, (start, stop) in zip(attributes, pairwise(cuts), strict=True):
        values[order[start:stop]] = _cells(attribute, given[order[start:stop]].tolist(), texts)
    cells = sparse_from_entries(np.array(rows, int), columns, values, np.zeros(height, bool))
    return StoredTable(document["relation"], attributes, cells, texts_from(texts))


def _attribute(name: str, kind: str | Iterable[object]) -> Attribute:
    if not isinstance(kind, str):
        labels = tuple("?" if label is None else str(label) for label in kind)
        require_distinct(labels, f"label of {excerpt(name)}")
        return Attribute(name, NOMINAL, labels)
    if kind.upper() not in _KINDS:
        raise InputError(f"attribute {excerpt(name)} has the type {excerpt(kind)}; use {', '.join(_KINDS)} or labels.")
    return Attribute(name, _KINDS[kind.upper()])


def _cells(attribute: Attribute, values: Sequence[object], texts: list[str]) -> Array:
    if attribute.kind == STRING:
        known = np.array([value is not None for value in values], bool)
        places = np.where(known, len(texts) + np.cumsum(known) - 1, np.nan)
        texts.extend(str(value) for value in values if value is not None)
        return places
    # liac-arff's encode_nominal=True gives positions in place of labels.
    codes: dict[object, int] = {None: -1, **{at: at for at in range(len(attribute.labels))}}
    codes.update((label, at) for at, label in enumerate(attribute.labels))
    try:
        return np.array(values, float) if attribute.kind == NUMERIC else np.array(list(map(codes.__getitem__, values)))
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(f"{attribute.kind} attribute {excerpt(attribute.name)} cannot hold a value: {error}") from None
