"""Writing Transactions in the basket, long and one-hot layouts, and as ARFF."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.texts import Pieces, side_by_side, text_buffers, texts_from
from wekabridge.errors import InputError, excerpt, listing
from wekabridge.formats.arff.writing import arff_chunks
from wekabridge.formats.delimited.writing import csv_fields, delimited_chunks, header_line
from wekabridge.formats.registry import has_schema, is_text, write_table
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.reading.spelling import clean_names
from wekabridge.storage.tables import require_distinct
from wekabridge.writing.arff_baskets import MOST_DENSE_CELLS, dataset_of_baskets

SEPARATORS = {".tsv": "\t", ".dat": " "}
ENTRIES_AT_ONCE = 1_000_000


def arff_of_baskets(parts: Iterable[Transactions], relation: str, sparse: bool) -> Iterator[bytes | memoryview]:
    """The parts share one vocabulary."""
    pieces = (piece for part in parts for piece in _pieces(part, None if sparse else MOST_DENSE_CELLS // 4))
    return arff_chunks(dataset_of_baskets(piece, relation, sparse=sparse) for piece in pieces)


def _pieces(baskets: Transactions, most_cells: int | None) -> Iterator[Transactions]:
    step = max(1, len(baskets) if most_cells is None else most_cells // max(len(baskets.vocabulary), 1))
    for start in range(0, max(len(baskets), 1), step):
        stop = min(start + step, len(baskets))
        ids = None if baskets.ids is None else baskets.ids[start:stop]
        yield Transactions(baskets.rows.between(start, stop), baskets.vocabulary, ids)


def separator_of(layout: str, suffix: str) -> str:
    """Spaces separate only the items of baskets, never columns."""
    separator = SEPARATORS.get(suffix, ",")
    return "," if separator == " " and layout != "basket" else separator


def write_baskets(parts: Iterable[Transactions], stream: IO[bytes], layout: str, suffix: str) -> None:
    """The parts share one vocabulary. Spreadsheets and Parquet take a single part."""
    remaining = iter(parts)
    first = next(remaining)
    _require_readable_names(first.vocabulary)
    if not is_text(suffix):
        table = _table(first, layout, suffix, 0)
        write_table(table, stream, suffix, header=layout != "basket")
        return
    separator, written = separator_of(layout, suffix), 0
    for part in chain([first], remaining):
        if layout == "basket":
            stream.writelines(_basket_lines(part, separator, written))
            written += len(part)
            continue
        for piece in _pieces(part, 4 * ENTRIES_AT_ONCE if layout == "onehot" else None):
            if layout == "onehot":
                stream.writelines(_onehot_lines(piece, separator, header=not written))
            else:
                stream.writelines(delimited_chunks(_table(piece, layout, suffix, written), separator, not written))
            written += len(piece)


def _require_readable_names(vocabulary: Vocabulary) -> None:
    cleaned = clean_names(vocabulary.texts, {})
    for name, read in zip(vocabulary.texts, cleaned, strict=True):
        if (read != name and read != normalize("NFC", name)) or "\0" in name or name == "```":
            raise InputError(
                f"the item {excerpt(name)} would not read back the same, because basket files trim their items and "
                "drop invisible characters. Rename it, or write ARFF."
            )
    require_distinct(cleaned, "item")


def _require_no_empty(baskets: Transactions, before: int) -> None:
    if len(empty := np.flatnonzero(baskets.rows.sizes == 0)):
        raise InputError(
            f"basket {before + empty[0] + 1} is empty, and the basket layout cannot hold an empty basket: a blank line "
            "is not one. Write the long or onehot layout, or ARFF."
        )


def _basket_lines(baskets: Transactions, separator: str, before: int) -> Iterator[memoryview]:
    _require_no_empty(baskets, before)
    # With no separator in sight, a reader takes spaces for separators.
    spaces_mislead = separator == " " or not (baskets.rows.sizes[:100] > 1).any()
    names = Pieces(csv_fields(texts_from(baskets.vocabulary.texts), " " if spaces_mislead else ""))
    step = max(1, ENTRIES_AT_ONCE * len(baskets) // max(len(baskets.rows.indices), 1))
    for start in range(0, len(baskets), step):
        rows = baskets.rows.between(start, min(start + step, len(baskets)))
        yield text_buffers(names.join(rows, separator, closing="\n"))[1]


def _ids(baskets: Transactions, before: int) -> pa.Array:
    """Their own, or else their numbers after the `before` that were written already."""
    if baskets.ids is None:
        return pa.array(np.arange(len(baskets)) + before + 1)
    ids = baskets.ids.tolist()
    return texts_from(" ".join(map(str, each)) if isinstance(each, tuple) else str(each) for each in ids)


def onehot_id_name(baskets: Transactions) -> str:
    names = ("id", "basket id", "transaction id", "tid")
    for name in names:
        if name not in baskets.vocabulary.texts:
            return name
    raise InputError(
        f"the items {listing(names)} leave no name for the column of ids. Rename one, or write order lines."
    )


def _onehot_lines(baskets: Transactions, separator: str, *, header: bool) -> Iterator[memoryview]:
    width, has_ids = len(baskets.vocabulary), baskets.ids is not None
    if header:
        id_names = [onehot_id_name(baskets)] if has_ids else []
        yield header_line(id_names + baskets.vocabulary.texts, separator, " ")
    flags = np.zeros((len(baskets), width), np.int32)
    flags[baskets.rows.row_numbers(), baskets.rows.indices] = 1
    lines = Pieces(texts_from("01")).join(Ragged.from_matrix(flags), separator, closing="\n")
    if has_ids:
        lines = side_by_side(len(baskets), csv_fields(_ids(baskets, 0)), separator, lines)
    yield text_buffers(lines)[1]


def _table(baskets: Transactions, layout: str, suffix: str, before: int) -> pa.Table:
    rows, names = baskets.rows, texts_from(baskets.vocabulary.texts)
    if layout == "onehot":
        flags = baskets.to_onehot().to_numpy().T
        ids = {} if baskets.ids is None else {onehot_id_name(baskets): _ids(baskets, before)}
        return pa.table(ids | dict(zip(baskets.vocabulary.texts, flags, strict=True)))
    if layout == "long":
        labels = _ids(baskets, before)
        if len(labels.unique()) < len(labels):
            raise InputError("baskets share an id, so order lines would merge them. Write another layout.")
        if "?" in baskets.vocabulary.texts:
            raise InputError("the item '?' would read back as missing from order lines. Write another layout.")
        codes = baskets.to_long()["item"].cat.codes.to_numpy()
        items = pa.DictionaryArray.from_arrays(pa.array(codes, pa.int32(), mask=codes < 0), names)
        return pa.table({"id": labels.take(np.repeat(np.arange(len(rows)), np.maximum(rows.sizes, 1))), "item": items})
    if has_schema(suffix):
        ids = {} if baskets.ids is None else {"id": _ids(baskets, before)}
        return pa.table(ids | {"items": pa.LargeListArray.from_arrays(rows.indptr, names.take(rows.indices))})
    _require_no_empty(baskets, before)
    return pa.table({str(at): names.take(pa.array(slot, mask=slot < 0)) for at, slot in enumerate(rows.to_padded().T)})
