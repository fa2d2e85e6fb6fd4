"""Numeric columns as the labels that some rules print, where nothing says which filter made them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekabridge.model.dataset import Dataset
from wekabridge.model.labels import range_of
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import NOMINAL, NUMERIC, STRING, Attribute
from wekabridge.storage.tables import decoded_column, dense_cells, stored_column

MOST_BINS = 100
ROUNDED_EDGE = 2.1e-6  # Weka rounds data to six decimals when it saves it, and edges when it prints them
_UNPRINTED = "(other)"
_LABEL = r"'?[\[(]-?(?:inf|[\d.E]+)(?:-|\.\.)-?(?:inf|[\d.E]+)[\])]'?|'All'|-?\d+(?:\.\d+)?(?=[ ,|;\n]|$)"


def with_printed_labels(data: Dataset, sides: str) -> Dataset:
    """All nominal. A number that no printed label covers is missing, so only those labels can be counted."""
    attributes, columns = [], []
    for position, attribute in enumerate(data.attributes):
        cells, labels = stored_column(data, position), attribute.labels
        if attribute.kind == NUMERIC:
            printed = re.findall(rf"(?<![^ ,|;\n]){re.escape(' '.join(attribute.name.split()))}=({_LABEL})", sides)
            labels = tuple(dict.fromkeys(printed))
            cells = _codes(cells, labels)
            if len(labels) == 1:  # or the label would stand for presence, and the item be named by its column alone
                labels += (_UNPRINTED,)
        elif attribute.kind != NOMINAL:
            texts = decoded_column(data, position) if attribute.kind == STRING else [None] * len(data)
            places = {text: at for at, text in enumerate(dict.fromkeys(filter(None, texts)))}
            cells, labels = np.array([places.get(text, -1) for text in texts]), tuple(places)
        attributes.append(Attribute(attribute.name, NOMINAL, labels))
        columns.append(cells)
    return replace(data, attributes=tuple(attributes), cells=dense_cells(attributes, columns), bags={}, weights=None)


def interval_not_among(printed: Dataset, filtered: Sequence[Dataset]) -> str | None:
    """A printed interval that is unlike every label of its attribute in these tables, as an item."""
    for attribute in printed.attributes:
        namesakes = [own for table in filtered for own in table.attributes if own.name == attribute.name]
        ranges = [bounds for own in namesakes for bounds in map(range_of, own.labels) if bounds]
        for label in attribute.labels if ranges else ():
            bounds = range_of(label)
            if bounds and not np.isclose(ranges, bounds, rtol=0, atol=ROUNDED_EDGE).all(axis=1).any():
                return f"{attribute.name}={label}"
    return None


def _codes(numbers: Array, labels: Sequence[str]) -> Array:
    codes = np.full(len(numbers), -1)
    exact = _equal_width_edges(numbers, {edge for own in map(range_of, labels) if own for edge in own})
    for code, label in enumerate(labels):
        if bounds := range_of(label):
            low, high = (exact.get(edge, edge) for edge in bounds)
            holds = ((numbers >= low) if label[0] == "[" else (numbers > low)) & (numbers <= high)
        else:
            holds = ~np.isnan(numbers) if label == "'All'" else np.round(numbers, 6) == float(label)
        codes[holds] = code
    return codes


def _equal_width_edges(numbers: Array, printed: set[float]) -> dict[float, float]:
    """Weka prints 0.3 for an edge at 0.29999999999999993, which a value of 0.3 lies above."""
    edges, known = [edge for edge in printed if np.isfinite(edge)], numbers[np.isfinite(numbers)]
    if not edges or not len(known):
        return {}
    for bins in range(2, MOST_BINS + 1):
        cuts = known.min() + (known.max() - known.min()) / bins * np.arange(1, bins)
        nearest = {edge: float(cuts[np.abs(cuts - edge).argmin()]) for edge in edges}
        if all(abs(edge - cut) < 5.1e-7 for edge, cut in nearest.items()):
            return nearest
    return {}
