"""Saving baskets or a table. Each function returns its notes on what reading the file back will need."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

from wekabridge.formats.arff.writing import arff_chunks
from wekabridge.formats.registry import write_table
from wekabridge.formats.targets import Target, writing
from wekabridge.model.dataset import Dataset
from wekabridge.model.transactions import Transactions
from wekabridge.reading.options import WrittenLayout
from wekabridge.writing.baskets import arff_of_baskets, write_baskets
from wekabridge.writing.read_back import note_on_baskets, note_on_table
from wekabridge.writing.tables import arrow_table


def save_baskets(
    parts: Iterable[Transactions],
    target: Target,
    suffix: str,
    layout: WrittenLayout = "basket",
    *,
    sparse: bool,
    relation: str = "baskets",
) -> list[str]:
    """The parts share one vocabulary."""
    remaining = iter(parts)
    first = next(remaining)
    if not len(first):  # a part may be just a header
        remaining = filter(len, remaining)
        first = next(remaining, first)
    # Attributes that only mark presence leave nothing to infer.
    is_declared = suffix == ".arff" and (sparse or first.vocabulary.origins is None)
    note = None if is_declared else note_on_baskets(first, layout, suffix)
    with writing(target) as stream:
        if suffix == ".arff":
            stream.writelines(arff_of_baskets(chain([first], remaining), relation, sparse))
        else:
            write_baskets(chain([first], remaining), stream, layout, suffix)
    return [note] if note else []


def save_table(data: Dataset, target: Target, suffix: str, sparse: bool | None = None) -> list[str]:
    note = note_on_table(data, suffix)
    with writing(target) as stream:
        if suffix == ".arff":
            stream.writelines(arff_chunks([data], sparse))
        else:
            write_table(arrow_table(data, suffix), stream, suffix)
    return [note] if note else []
