"""The one ARFF tokenizer, and the kernels that run it over a header and over rows.

The text is a writable copy that ends in a line break; escapes are undone in place.
"""

from __future__ import annotations

import numpy as np

from wekabridge.arrays.spans import SHORT, same_bytes, span_key
from wekabridge.runtime.intrinsics import load_word, scramble, unsigned, unsigned32, widened
from wekabridge.runtime.kernels import Array, helper, kernel
from wekabridge.storage.attributes import KINDS, NOMINAL, NUMERIC, STRING

WORD, QUOTED, OPEN, CLOSE, LINE_END, _SPACE, _COMMENT = range(7)
FINE, BAD_LABEL, SHORT_ROW, SURPLUS, BAD_INDEX, BAD_SPARSE, BAD_WEIGHT, STRAY_BRACE, PERCENT = range(9)
# What `scan_rows` reports, besides the problem.
ROWS, CELLS, DEFERRED, UNORDERED, PROBLEM_AT, PROBLEM_STOP, PROBLEM_COLUMN = range(7)
WEIGHT_CELL = -1  # a deferred token's cell is WEIGHT_CELL - row when it is a row's weight

_CLASSES = np.full(256, WORD, np.uint8)
_CLASSES[:33] = _SPACE
for _characters, _class in (
    (b",", _SPACE),
    (b"\r\n", LINE_END),
    (b"%", _COMMENT),
    (b"'\"", QUOTED),
    (b"{", OPEN),
    (b"}", CLOSE),
):
    _CLASSES[list(_characters)] = _class
_ESCAPES = np.zeros(256, np.uint8)
_ESCAPES[list(b"nrtabfv\\'\"%\n\r")] = list(b"\n\r\t\a\b\f\v\\'\"%\n\r")
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])
_NOMINAL, _NUMERIC, _STRING = (KINDS.index(kind) for kind in (NOMINAL, NUMERIC, STRING))
_BACKSLASH, _PERCENT, _QUESTION, _COMMA, _ZERO, _DOT, _MINUS = b"\\%?,0.-"
_AT_DATA = int.from_bytes(b"@data", "little")
_LOWER_CASE = int.from_bytes(b"\0    ", "little")


@helper
def _byte(text: Array, at: int) -> int:
    return widened(text[unsigned(at)])


@helper
def _class_at(text: Array, at: int) -> int:
    return _byte(_CLASSES, _byte(text, at))


@helper
def _unquote(text: Array, at: int, end: int) -> tuple[int, int]:
    """Returns where the content stops and where scanning goes on. The line's end closes an open quote."""
    mark = _byte(text, at)
    at += 1
    stop = at
    while True:
        byte = _byte(text, at)
        if byte == mark:
            return stop, at + 1
        if byte == 10 or byte == 13:
            return stop, at
        at += 1
        if byte == _BACKSLASH and at < end:
            digit = _byte(text, at) - _ZERO
            if 0 <= digit <= 7:
                last = at + (3 if digit < 4 else 2)
                byte = 0
                while at < last and 0 <= _byte(text, at) - _ZERO <= 7:
                    byte = byte * 8 + _byte(text, at) - _ZERO
                    at += 1
                if byte > 127:
                    text[stop] = 0xC0 | byte >> 6
                    stop += 1
                    byte = 0x80 | byte & 0x3F
            elif _ESCAPES[digit + _ZERO]:
                byte = _byte(_ESCAPES, digit + _ZERO)
                at += 1
        text[unsigned(stop)] = byte
        stop += 1


@helper
def _next_token(text: Array, at: int, end: int) -> tuple[int, int, int, int]:
    """The kind of the next token, its content's span, and where scanning goes on."""
    kind = _class_at(text, at)
    while kind == _SPACE:
        at += 1
        kind = _class_at(text, at)
    start = at
    if kind == WORD:
        at += 1
        while _class_at(text, at) == WORD:
            at += 1
        return WORD, start, at, at + (_byte(text, at) == _COMMA)
    if kind == QUOTED:
        stop, at = _unquote(text, at, end)
        return QUOTED, start + 1, stop, at
    if kind == _COMMENT:
        while _class_at(text, at) != LINE_END:
            at += 1
        kind = LINE_END
    return kind, start, at + 1, at + 1


@helper
def _plain_number(text: Array, at: int, stop: int) -> float:
    """A decimal that one exact multiplication or division gives; NaN for anything harder."""
    negative = _byte(text, at) == _MINUS
    at += negative
    first = at
    value = 0
    point = -1
    while at < stop and at - first < 18:
        digit = _byte(text, at) - _ZERO
        if 0 <= digit <= 9:
            value = value * 10 + digit
        elif digit == _DOT - _ZERO and point < 0:
            point = at
        else:
            return np.nan
        at += 1
    if at < stop or value > 1 << 53 or at - first == (point >= 0):
        return np.nan
    number: float = value / _POWERS_OF_TEN[unsigned(0 if point < 0 else stop - point - 1)]
    return -number if negative else number


@helper
def _label_slot(labels: tuple[Array, ...], column: int, text: Array, start: int, stop: int) -> int:
    """The slot of the hash table that holds this label of this attribute, or the free one where it would be."""
    table, keys, bases, pool, pool_starts = labels
    key = span_key(text, start, stop)
    mask = len(table) - 1
    slot = scramble(key ^ column << 24) & mask
    low, high = bases[unsigned(column)], bases[unsigned(column + 1)]
    while True:
        label = table[unsigned(slot)]
        if label < 0:
            return slot
        if (keys[unsigned32(label)] == key) & (low <= label) & (label < high) and (
            stop - start <= SHORT or same_bytes(text, start, stop, pool, pool_starts[label], pool_starts[label + 1])
        ):
            return slot
        slot = (slot + 1) & mask


@kernel
def index_labels(labels: tuple[Array, ...]) -> None:
    table, keys, bases, pool, pool_starts = labels
    for column in range(len(bases) - 1):
        for label in range(bases[column], bases[column + 1]):
            start, stop = int(pool_starts[label]), int(pool_starts[label + 1])
            keys[label] = span_key(pool, start, stop)
            table[_label_slot(labels, column, pool, start, stop)] = label


@kernel
def scan_header(text: Array, end: int, tokens: Array) -> int:
    """List (kind, start, stop) up to and including a line's opening `@data`. Returns how many."""
    at = count = 0
    opens_line = True
    while at <= end:
        kind, start, stop, at = _next_token(text, at, end)
        if kind != LINE_END or not opens_line:
            tokens[count, 0], tokens[count, 1], tokens[count, 2] = kind, start, stop
            count += 1
        is_five_letters = opens_line and kind == WORD and stop - start == 5
        if is_five_letters and (load_word(text, start) | _LOWER_CASE) & 0xFFFFFFFFFF == _AT_DATA:
            break
        opens_line = kind == LINE_END
    return count


@kernel
def scan_rows(
    text: Array, end: int, kinds: Array, labels: tuple[Array, ...], values: Array, columns: Array,
    row_ends: Array, row_places: Array, weights: Array, dense_rows: Array, deferred: Array, report: Array,
) -> int:  # fmt: skip
    """Fill in cells and rows. Texts, dates and hard numbers are listed in `deferred`: cell, start, stop."""
    width = len(kinds)
    table, bases = labels[0], labels[2]
    at = rows = cells = waiting = 0
    while at <= end:
        row_place = at
        column, listed = -1, 0
        sparse = closed = False
        weight_step = 0  # how many tokens of a trailing {weight} have been seen
        weights[rows] = 1.0
        while True:
            kind, start, stop, at = _next_token(text, at, end)
            problem = FINE
            if kind == LINE_END:
                if weight_step % 3:
                    problem = BAD_WEIGHT
                elif closed or (listed == 0 and not sparse):
                    break
                else:
                    problem = BAD_SPARSE if sparse else SHORT_ROW
            elif closed:
                weight_step += 1
                if weight_step > 3 or (weight_step == 1 and kind != OPEN):
                    problem = SURPLUS
                elif weight_step == 2 and kind <= QUOTED:
                    deferred[0, waiting], deferred[1, waiting], deferred[2, waiting] = (
                        WEIGHT_CELL - rows,
                        start,
                        stop,
                    )
                    waiting += 1
                elif weight_step > 1 and (weight_step == 2 or kind != CLOSE):
                    problem = BAD_WEIGHT
            elif kind > QUOTED:
                if kind == OPEN and listed == 0 and not sparse:
                    sparse = True
                elif kind == CLOSE and sparse and listed % 2 == 0:
                    closed = True
                else:
                    problem = BAD_SPARSE if sparse else STRAY_BRACE
            elif sparse and listed % 2 == 0:
                index = 0
                for position in range(start, stop):
                    digit = _byte(text, position) - _ZERO
                    index = min(index * 10 + digit, width) if 0 <= digit <= 9 else width
                if index >= width or start == stop:
                    problem = BAD_INDEX
                report[UNORDERED] |= index <= column
                column = index
                listed += 1
            else:
                column += not sparse
                listed += 1
                closed = listed == width and not sparse
                column_kind = kinds[unsigned(column)]
                missing = (kind == WORD) & (stop - start == 1) & (_byte(text, start) == _QUESTION)
                if column_kind == _NOMINAL:
                    value = -1.0
                    if not missing:
                        label = table[unsigned(_label_slot(labels, column, text, start, stop))]
                        value = label - bases[unsigned(column)]
                        problem = BAD_LABEL if label < 0 else FINE
                else:
                    value = _plain_number(text, start, stop) if column_kind == _NUMERIC and start < stop else np.nan
                    if value != value and not missing:
                        deferred[0, waiting], deferred[1, waiting], deferred[2, waiting] = cells, start, stop
                        waiting += 1
                if _byte(text, stop) == _PERCENT and kind == WORD:
                    # After a number or a label, `%word` is plainly a comment; `50%` is not.
                    bare = _class_at(text, stop + 1) == LINE_END or _byte(text, stop + 1) == _COMMA
                    problem = PERCENT if bare or column_kind == _STRING or problem else FINE
                values[unsigned(cells)], columns[unsigned(cells)] = value, column
                cells += 1
            if problem:
                report[PROBLEM_AT], report[PROBLEM_STOP], report[PROBLEM_COLUMN] = start, stop, column
                report[ROWS], report[CELLS], report[DEFERRED] = rows, cells, waiting
                return problem
        if closed:
            row_ends[rows + 1], row_places[rows], dense_rows[rows] = cells, row_place, not sparse
            rows += 1
    report[ROWS], report[CELLS], report[DEFERRED] = rows, cells, waiting
    return FINE
