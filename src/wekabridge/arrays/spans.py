"""Stretches of bytes: looking them up, numbering the distinct ones, and copying them out."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

import numpy as np
import pyarrow as pa

from wekabridge.arrays.ragged import Growing, Ragged, looked_up, offsets
from wekabridge.arrays.texts import Texts, text_buffers, texts_from_buffers
from wekabridge.runtime.intrinsics import WORD_PADDING, copy_word, load_word, scramble, unsigned, unsigned32
from wekabridge.runtime.kernels import Array, helper, kernel
from wekabridge.runtime.threads import map_all, spans

SHORT = 7  # a span of up to this many bytes is its own key


def padded(data: bytes | memoryview) -> Array:
    """A writable copy that ends in a line break, with room to read whole words past the end."""
    return np.frombuffer(bytearray().join([data, b"\n", WORD_PADDING]), np.uint8)


def spans_of(texts: Texts) -> tuple[Array, Array, Array]:
    starts, content = text_buffers(texts)
    return padded(content), starts[:-1].astype(np.int32), starts[1:].astype(np.int32)


def copy_spans(text: Array, starts: Array, stops: Array) -> Texts:
    ends = offsets(stops - starts)
    out = np.empty(ends[-1] + 8, np.uint8)
    _copy_spans(text, np.ascontiguousarray(starts), ends, out)
    return texts_from_buffers(ends, out)


def number_spans(text: Array, starts: Array, stops: Array) -> tuple[Array, Texts]:
    """A code for each span, in order of first appearance, and the distinct texts."""
    codes = np.empty(len(starts), np.int32)
    capacity = min(1 << 15, 4 << len(starts).bit_length())
    while True:
        keys, firsts = np.empty(capacity // 2, np.int64), np.empty((2, capacity // 2), np.int32)
        distinct = _number_spans(
            text, starts, stops, np.full(capacity, -1, np.int32), keys, firsts[0], firsts[1], codes
        )
        if distinct >= 0:
            return codes, copy_spans(text, *firsts[:, :distinct])
        capacity = min(16 * capacity, 4 << len(starts).bit_length())


def merge_numbered(parts: Iterable[tuple[Ragged, Texts]]) -> tuple[Ragged, Texts]:
    """Rows that each part numbered by its own texts, as one run of rows over the distinct texts of all."""
    remaining = iter(parts)
    first, second = next(remaining), next(remaining, None)
    if second is None:
        return first
    all_ends, all_codes, starts, own_texts = Growing(np.int64), Growing(np.int32), [0], []
    all_ends.add(np.zeros(1))
    for rows, own in chain([first, second], remaining):
        all_ends.add(rows.indptr[1:] + starts[-1])
        all_codes.add(rows.indices)
        starts.append(starts[-1] + len(rows.indices))
        own_texts.append(own)
    mapping, texts = number_spans(*spans_of(pa.concat_arrays(own_texts)))
    codes, bases = all_codes.array(), offsets(np.array(list(map(len, own_texts))))

    def recode(span: tuple[int, int]) -> None:
        for at in range(*span):
            own_codes = codes[starts[at] : starts[at + 1]]
            looked_up(mapping[bases[at] :], own_codes, own_codes)

    map_all(recode, spans(len(own_texts), len(codes), grain=1_000_000))
    return Ragged(all_ends.array(), codes), texts


@helper
def span_key(text: Array, start: int, stop: int) -> int:
    size = stop - start
    if size <= SHORT:
        return load_word(text, start) & ((1 << 8 * size) - 1) | size << 56
    key = size
    for position in range(start, stop - 8, 8):
        key = scramble(key ^ load_word(text, position))
    return scramble(key ^ load_word(text, stop - 8)) | 1 << 62


@helper
def same_bytes(text: Array, start: int, stop: int, other: Array, other_start: int, other_stop: int) -> bool:
    """For spans longer than SHORT."""
    if stop - start != other_stop - other_start:
        return False
    differing = load_word(text, stop - 8) ^ load_word(other, other_stop - 8)
    for offset in range(0, stop - start - 8, 8):
        differing |= load_word(text, start + offset) ^ load_word(other, other_start + offset)
    return differing == 0


@kernel
def _number_spans(
    text: Array,
    starts: Array,
    stops: Array,
    table: Array,
    keys: Array,
    own_starts: Array,
    own_stops: Array,
    codes: Array,
) -> int:
    """Returns the number of distinct spans, or -1 when the table is too small."""
    mask = len(table) - 1
    distinct = 0
    for span in range(len(starts)):
        start, stop = int(starts[span]), int(stops[span])
        key = span_key(text, start, stop)
        slot = scramble(key) & mask
        while True:
            code = table[unsigned(slot)]
            if code < 0:
                if distinct == len(keys):
                    return -1
                code = table[slot] = distinct
                keys[code], own_starts[code], own_stops[code] = key, start, stop
                distinct += 1
                break
            if keys[unsigned32(code)] == key and (
                stop - start <= SHORT or same_bytes(text, start, stop, text, own_starts[code], own_stops[code])
            ):
                break
            slot = (slot + 1) & mask
        codes[span] = code
    return distinct


@kernel
def _copy_spans(text: Array, starts: Array, ends: Array, out: Array) -> None:
    for span in range(len(starts)):
        for offset in range(0, ends[span + 1] - ends[span], 8):
            copy_word(out, ends[span] + offset, text, starts[span] + offset)
