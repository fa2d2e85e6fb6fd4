"""Turning the text of rows into a Dataset."""

from __future__ import annotations

import re
import threading
from contextlib import suppress
from functools import cached_property

import numpy as np
import pyarrow as pa

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.spans import copy_spans, padded
from wekabridge.arrays.texts import Texts, encode_texts, side_by_side, text_buffers, texts_from
from wekabridge.errors import excerpt
from wekabridge.formats.arff import problems, tokens
from wekabridge.formats.arff.header import Header
from wekabridge.formats.arff.problems import RowError
from wekabridge.model.dataset import Dataset
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import DATE, KINDS, NUMERIC, RELATIONAL, STRING
from wekabridge.storage.cells import Cells, DenseCells, Schema, SparseCells, sparse_from_entries
from wekabridge.storage.dates import parse_dates
from wekabridge.storage.tables import Bags

_JAVA_DECIMAL = re.compile(
    r"([+-]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d+)?|inf|infinity|nan))(?:(?<=[\d.])[fd])?", re.I | re.A
)
_JAVA_HEX = re.compile(r"([+-]?0x(?:[\da-f]++\.?[\da-f]*+|\.[\da-f]+)p[+-]?\d+)[fd]?", re.I | re.A)
FEW_NUMBERS = 64  # so few are parsed sooner one by one than Arrow's kernels are loaded


class RowParser:
    """Parses blocks of rows for one header, from any number of threads."""

    def __init__(self, header: Header) -> None:
        self.header, self.schema = header, Schema(header.attributes)
        starts, pool = encode_texts(label for attribute in header.attributes for label in attribute.labels)
        table = np.full(4 << len(starts).bit_length(), -1, np.int32)
        self._labels = table, np.empty(len(starts), np.int64), self.schema.label_starts, padded(pool), starts
        tokens.index_labels(self._labels)
        self._scratch = threading.local()

    @cached_property
    def _nested(self) -> dict[int, RowParser]:
        relational = np.flatnonzero(self.schema.of_kind(RELATIONAL)).tolist()
        attributes = self.header.attributes
        return {at: RowParser(Header(attributes[at].name, attributes[at].children)) for at in relational}

    def _buffers(self, size: int) -> tuple[Array, ...]:
        # Kept between blocks: fresh memory would cost more in page faults than the parsing does.
        if getattr(self._scratch, "size", 0) < size:
            self._scratch.size = size = size + size // 4
            kinds = (np.float64, np.int32, np.int64, np.int32, np.float64, np.bool_)
            self._scratch.buffers = (*(np.empty(size, kind) for kind in kinds), np.empty((3, size), np.int32))
        buffers: tuple[Array, ...] = self._scratch.buffers
        return buffers

    def parse(self, data: bytes) -> tuple[Dataset, Array]:
        """The rows, and the byte at which each starts."""
        text, report = padded(data), np.zeros(7, np.int64)
        values, columns, row_ends, places, weights, dense_rows, deferred = self._buffers(len(data) + 2)
        row_ends[0] = 0
        problem = tokens.scan_rows(
            text,
            len(data),
            self.schema.kinds,
            self._labels,
            values,
            columns,
            row_ends,
            places,
            weights,
            dense_rows,
            deferred,
            report,
        )
        rows, count, waiting, unordered, at, stop, column = report.tolist()
        values, columns = values[:count], columns[:count]
        texts, bags = self._resolve(data, text, deferred[:, :waiting], values, columns, weights)
        if problem:
            token = text[at:stop].tobytes().decode(errors="replace")
            line, rest = problems.line_around(data, at)
            raise RowError(problems.describe(problem, self.header.attributes, column, token, line, rest), at)
        cells: Cells
        if dense_rows[:rows].all():
            cells = DenseCells.from_matrix(values.reshape(rows, self.schema.width), self.schema)
        else:
            stored = Ragged(row_ends[: rows + 1].copy(), columns.copy())
            cells = SparseCells(stored, values.copy(), dense_rows[:rows].copy())
            cells = _in_order(cells, places) if unordered else cells
        return Dataset(*self.header, cells, texts, bags, weights[:rows].copy()), places[:rows].copy()

    def _resolve(
        self, data: bytes, text: Array, deferred: Array, values: Array, columns: Array, weights: Array
    ) -> tuple[Texts, dict[int, Bags]]:
        """Fill in the cells that the kernel left open."""
        attributes = self.header.attributes
        weighing = deferred[0] < 0
        if weighing.any():
            rows, starts, stops = deferred.compress(weighing, axis=1)
            weights[tokens.WEIGHT_CELL - rows], bad = _numbers(spelled := copy_spans(text, starts, stops))
            if bad >= 0:
                raise RowError(f"a row's weight must be a number; found {excerpt(spelled[bad])}.", starts[bad])
            deferred = deferred.compress(~weighing, axis=1)
        owners = columns[deferred[0]]
        kinds = self.schema.kinds[owners]
        # Numbers and strings are each handled in one go; dates and bags attribute by attribute.
        groups = np.where(kinds <= KINDS.index(STRING), -1 - kinds.astype(np.int32), owners)
        texts, bags = texts_from([]), {}
        for group in np.flatnonzero(np.bincount(groups + len(KINDS))) - len(KINDS):
            cells, starts, stops = deferred.compress(groups == group, axis=1)
            attribute, spelled, bad = attributes[columns[cells[0]]], copy_spans(text, starts, stops), -1
            if attribute.kind == NUMERIC:
                values[cells], bad = _numbers(spelled)
            elif attribute.kind == DATE:
                values[cells] = moments = parse_dates(spelled, attribute.date_format)
                bad = int(np.argmax(np.isnan(moments))) if np.isnan(moments).any() else -1
            elif attribute.kind == STRING:
                values[cells], texts = np.arange(len(cells)), spelled
            else:
                values[cells], bags[int(group)] = np.arange(len(cells)), self._bags(int(group), spelled, starts)
            if bad >= 0:
                line = problems.line_around(data, starts[bad])[0]
                raise RowError(
                    problems.bad_value(attributes[columns[cells[bad]]], spelled[bad].as_py(), line),
                    starts[bad],
                )
        for position in self._nested.keys() - bags.keys():
            bags[position] = self._bags(position, texts_from([]), np.zeros(0))
        return texts, bags

    def _bags(self, position: int, spelled: Texts, places: Array) -> Bags:
        starts, content = text_buffers(side_by_side(len(spelled), spelled, "\n"))
        try:
            rows, row_places = self._nested[position].parse(bytes(content))
        except RowError as error:
            bag = min(int(np.searchsorted(starts, error.position, side="right")), len(places)) - 1
            name = excerpt(self.header.attributes[position].name)
            raise RowError(f"inside {name}: {error.problem}", places[bag]) from None
        return Bags(rows, np.searchsorted(row_places, starts))


def _in_order(cells: SparseCells, places: Array) -> SparseCells:
    rows = cells.stored.row_numbers()
    cells = sparse_from_entries(rows, cells.stored.indices, cells.values, cells.dense_rows)
    repeated = np.flatnonzero((np.diff(cells.stored.indices) == 0) & (np.diff(rows) == 0))
    if len(repeated):
        index = cells.stored.indices[repeated[0]]
        raise RowError(f"the sparse row lists index {index} twice. Keep one of them.", places[rows[repeated[0]]])
    return cells


def _numbers(spelled: Texts) -> tuple[Array, int]:
    """The values, and the position of the first text that is no number, or -1."""
    if len(spelled) > FEW_NUMBERS:
        with suppress(pa.ArrowInvalid):
            return np.frombuffer(spelled.cast(pa.float64()).buffers()[1], np.float64, len(spelled)), -1
    values = np.zeros(len(spelled))
    for at, text in enumerate(spelled.to_pylist()):
        if found := _JAVA_DECIMAL.fullmatch(text.strip()):
            values[at] = float(found[1])
        elif found := _JAVA_HEX.fullmatch(text.strip()):
            try:
                values[at] = float.fromhex(found[1])
            except OverflowError:
                values[at] = -np.inf if text.startswith("-") else np.inf
        else:
            return values, at
    return values, -1
