"""Writing a table as ARFF, without loss."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.texts import (
    Pieces,
    Texts,
    encode_texts,
    number_texts,
    pick,
    side_by_side,
    text_buffers,
    texts_from,
)  # fmt: skip
from wekabridge.errors import InputError, excerpt
from wekabridge.formats.arff.spelling import quoted, spell_header
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import map_lazily
from wekabridge.storage.attributes import DATE, DEFAULT_DATE_FORMAT, KINDS, NUMERIC, RELATIONAL, STRING
from wekabridge.storage.cells import DenseCells, SparseCells
from wekabridge.storage.dates import format_dates, has_zone, parse_dates
from wekabridge.storage.tables import StoredTable, rows_between, stored_cell_count, stored_column

CELLS_AT_ONCE = 200_000
_MISSING, _INFINITY, _MINUS_INFINITY = range(3)
_SPECIALS = ("?", "Infinity", "-Infinity")


def arff_chunks(parts: Iterable[StoredTable], sparse: bool | None = None) -> Iterator[bytes | memoryview]:
    """The header, then the rows of tables that share it. `sparse=None` keeps each row's form."""
    remaining = iter(parts)
    first = _with_exact_date_patterns(next(remaining))
    yield encode_texts([spell_header(first.relation, first.attributes)])[1]
    speller = _RowSpeller(first, sparse)

    def slices() -> Iterator[StoredTable]:
        for part in chain([first], remaining):
            per_row = speller.schema.width if sparse is False else -(-stored_cell_count(part) // max(len(part), 1))
            step = max(1, max(CELLS_AT_ONCE, len(speller.labels)) // max(per_row, 1))
            yield from (rows_between(part, start, start + step) for start in range(0, len(part), step))

    yield from map_lazily(lambda part: text_buffers(speller.rows(part, "\n"))[1], slices())


def arff_bytes(data: StoredTable) -> bytes:
    return b"".join(arff_chunks([data]))


def _with_exact_date_patterns(data: StoredTable) -> StoredTable:
    """A pattern too coarse for its column's values gives way to one that holds them all."""
    attributes = list(data.attributes)
    for position in np.flatnonzero(data.schema.of_kind(DATE)).tolist():
        attribute, moments = attributes[position], stored_column(data, position)
        moments = moments[~np.isnan(moments)]
        full = DEFAULT_DATE_FORMAT + ".SSS" + ("Z" if has_zone(attribute.date_format) else "")
        for pattern in (attribute.date_format, full):
            if np.array_equal(parse_dates(format_dates(moments, pattern), pattern), moments):
                attributes[position] = replace(attribute, date_format=pattern)
                break
        else:
            raise InputError(f"attribute {excerpt(attribute.name)} has dates outside the years 1 to 9999.")
    bags = {at: replace(own, rows=_with_exact_date_patterns(own.rows)) for at, own in data.bags.items()}
    for position, own in bags.items():
        attributes[position] = replace(attributes[position], children=own.rows.attributes)
    return replace(data, attributes=tuple(attributes), bags=bags) if bags or data.schema.of_kind(DATE).any() else data


class _RowSpeller:
    """Every cell becomes the id of a piece of text, and one kernel joins the pieces."""

    def __init__(self, model: StoredTable, sparse: bool | None) -> None:
        self.attributes, self.schema, self.sparse = model.attributes, model.schema, sparse
        # A "?" stands before each attribute's labels, so that the code -1 finds it.
        spelled = quoted(texts_from(label for attribute in model.attributes for label in attribute.labels))
        nominal = np.flatnonzero(self.schema.nominal)
        order = np.insert(np.arange(len(spelled)) + len(_SPECIALS), self.schema.label_starts[nominal], _MISSING)
        order = np.concatenate([np.arange(len(_SPECIALS)), order])
        self.labels = Pieces(texts_from(_SPECIALS), spelled).join(Ragged.from_matrix(order[:, None]))
        self.label_bases = (self.schema.label_starts[:-1] + self.schema.place + 1 + len(_SPECIALS)).astype(np.int32)
        self.nested = {position: _RowSpeller(bags.rows, None) for position, bags in model.bags.items()}

    @cached_property
    def _indices(self) -> Texts:
        """`7 ` for the first cell of a sparse row, then `,7 ` for the others."""
        return texts_from(f"{comma}{index} " for comma in ("", ",") for index in range(self.schema.width))

    def rows(self, part: StoredTable, ending: str) -> Texts:
        closing = ending if part.weights is None else ""
        cells = part.cells
        if self.sparse is False or (self.sparse is None and isinstance(cells, DenseCells)):
            lines = self._dense(part, cells.to_dense(self.schema), closing)
        else:
            # Weka invents a value for a string that a sparse row omits, so those are written as missing.
            listed = cells.to_sparse(self.schema).listing(np.isnan(self.schema.omitted), np.nan)
            lines = self._sparse(part, listed, closing)
        if part.weights is None:
            return lines
        marks = side_by_side(len(part), ",{", number_texts(part.weights), "}")
        ids = np.where(part.weights == 1, len(part), np.arange(len(part)))
        return side_by_side(
            len(part), lines, Pieces(marks, texts_from([""])).join(Ragged.from_matrix(ids[:, None])), ending
        )

    def _dense(self, part: StoredTable, cells: DenseCells, closing: str) -> Texts:
        nominal, pools = self.schema.nominal, [self.labels]
        ids = cells.codes + self.label_bases[nominal]
        if not nominal.all():
            others = self._other_ids(part, np.tile(np.flatnonzero(~nominal), len(cells)), cells.numbers.ravel(), pools)
            order = np.where(nominal, 0, ids.shape[1]) + self.schema.place
            ids = np.hstack([ids, others.reshape(cells.numbers.shape)]).take(order, axis=1)
        return Pieces(*pools).join(Ragged.from_matrix(ids), ",", closing=closing)

    def _sparse(self, part: StoredTable, cells: SparseCells, closing: str) -> Texts:
        columns, indptr, pools = cells.stored.indices, cells.stored.indptr, [self.labels, self._indices]
        nominal = self.schema.nominal[columns]
        ids = np.empty((len(columns), 2), np.int32)
        ids[:, 0] = columns + (len(self.labels) + self.schema.width)
        ids[indptr[:-1][cells.stored.sizes > 0], 0] -= self.schema.width
        if nominal.any():
            ids[nominal, 1] = self.label_bases[columns[nominal]] + cells.values[nominal].astype(np.int32)
        if not nominal.all():
            ids[~nominal, 1] = self._other_ids(part, columns[~nominal], cells.values[~nominal], pools)
        lines = Pieces(*pools).join(Ragged(2 * indptr, ids.ravel()), "", "{", "}" + closing)
        if self.sparse or not cells.dense_rows.any():
            return lines
        rows = np.flatnonzero(cells.dense_rows)
        values = cells.values[np.repeat(cells.dense_rows, cells.stored.sizes)].reshape(len(rows), -1)
        order = np.arange(len(cells))
        order[rows] = len(cells) + np.arange(len(rows))
        dense_lines = self._dense(part, DenseCells.from_matrix(values, self.schema), closing)
        return Pieces(lines, dense_lines).join(Ragged.from_matrix(order[:, None]))

    def _other_ids(self, part: StoredTable, columns: Array, values: Array, pools: list[Texts]) -> Array:
        """Piece ids of cells that are not nominal. Their texts are added to `pools`."""
        finite = np.isfinite(values)
        ids = np.zeros(len(values), np.int32)
        ids[~finite] = np.select([values[~finite] > 0, values[~finite] < 0], [_INFINITY, _MINUS_INFINITY], _MISSING)
        kinds = self.schema.kinds[columns]
        groups = [kinds == KINDS.index(NUMERIC), kinds == KINDS.index(STRING)]
        groups += [columns == at for at in np.flatnonzero(self.schema.of_kind(DATE) | self.schema.of_kind(RELATIONAL))]
        for group in groups:
            cells = np.flatnonzero(group & finite)
            if len(cells):
                spelled, places = self._spell(part, int(columns[cells[0]]), values[cells])
                ids[cells] = sum(map(len, pools)) + (np.arange(len(cells)) if places is None else places)
                pools.append(spelled)
        return ids

    def _spell(self, part: StoredTable, position: int, values: Array) -> tuple[Texts, Array | None]:
        """The texts of some cells of one kind, and each cell's place among them if that is not its own."""
        attribute = self.attributes[position]
        if attribute.kind == NUMERIC:
            low, high = values.min(), values.max()
            if high - low < len(values) / 4 and high < 2**31 and not np.signbit(values).any():
                whole = values.astype(np.int32)
                if np.array_equal(whole, values):  # counts and codes: each is spelled once
                    return number_texts(np.arange(int(low), int(high) + 1)), whole - int(low)
            return number_texts(values), None
        if attribute.kind == STRING:
            return quoted(pick(part.texts, values)), None
        if attribute.kind == DATE:
            return quoted(format_dates(values, attribute.date_format)), None
        bags, chosen = part.bags[position], values.astype(np.int64)
        starts = bags.starts[chosen.min() : chosen.max() + 2]
        lines = self.nested[position].rows(rows_between(bags.rows, starts[0], starts[-1]), "")
        spelled = Pieces(lines).join(Ragged(starts - starts[0], np.arange(len(lines))), "\n")
        return quoted(spelled), chosen - chosen.min()
