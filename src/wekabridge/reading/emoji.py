"""Finding whole emoji in texts. The `emoji` package supplies Unicode's list."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.spans import merge_numbered, number_spans, spans_of
from wekabridge.arrays.texts import Texts, text_buffers, texts_from
from wekabridge.errors import InputError, excerpt
from wekabridge.model.transactions import Transactions, baskets_from_codes
from wekabridge.reading.food_drink import CLASSIC_105, UNICODE_GROUP
from wekabridge.runtime.intrinsics import load_word, unsigned, widened
from wekabridge.runtime.kernels import Array, helper, kernel
from wekabridge.runtime.threads import map_all, spans

_OTHER, _PICTURE, _SKIN, _REGION, _KEY, _SELECTOR, _TAG, _JOINER, _KEYCAP = range(9)
_NAMED_SETS = {"food-drink": [UNICODE_GROUP, CLASSIC_105], "food-drink-105": [CLASSIC_105]}
_NO_SELECTORS = dict.fromkeys((0xFE0E, 0xFE0F))
_HIGH_BITS = int.from_bytes(b"\x80" * 8, "little", signed=True)


@cache
def _unicode_tables() -> tuple[Array, dict[str, str]]:
    """The class of each code point of two planes, and each emoji's standard spelling by its selector-free one."""
    import emoji

    classes = np.zeros(0x20000, np.uint8)
    classes[[point for point in set(map(ord, "".join(emoji.EMOJI_DATA))) if point < len(classes)]] = _PICTURE
    classes[0x1F3FB:0x1F400], classes[0x1F1E6:0x1F200] = _SKIN, _REGION
    classes[list(b"0123456789#*")], classes[list(_NO_SELECTORS)] = _KEY, _SELECTOR
    classes[0x200D], classes[0x20E3] = _JOINER, _KEYCAP
    standard = [each for each, data in emoji.EMOJI_DATA.items() if data["status"] <= emoji.STATUS["fully_qualified"]]
    return classes, {each.translate(_NO_SELECTORS): each for each in standard}


def find_emoji(texts: Texts) -> tuple[Ragged, list[str]]:
    """Each text's emoji, in order, as positions in a list of standard spellings."""
    classes, spellings = _unicode_tables()

    def scan(span: tuple[int, int]) -> tuple[Ragged, Texts]:
        text, starts, stops = spans_of(texts[span[0] : span[1]])
        found, row_ends = np.empty((2, len(text) // 2), np.int32), np.zeros(len(starts) + 1, np.int64)
        _scan_emoji(text, starts, stops, classes, found[0], found[1], row_ends)
        codes, distinct = number_spans(text, *found[:, : row_ends[-1]])
        return Ragged(row_ends, codes), distinct

    rows, distinct = merge_numbered(map_all(scan, spans(len(texts), len(text_buffers(texts)[1]), grain=500_000)))
    bare = [sequence.translate(_NO_SELECTORS) for sequence in distinct.to_pylist()]
    return rows, [spellings.get(sequence, sequence) for sequence in bare]


def emoji_baskets(texts: Texts, keep: str | Collection[str] | None) -> Transactions:
    rows, names = find_emoji(texts)
    kept = set(names) if keep is None else _kept_emoji(keep)
    return baskets_from_codes(rows, [name if name in kept else None for name in names])


def _kept_emoji(keep: str | Collection[str]) -> set[str]:
    given = _NAMED_SETS.get(keep, [keep]) if isinstance(keep, str) else list(keep)
    rows, names = find_emoji(texts_from(given))
    if not rows.sizes.all():
        found = given[int(np.argmin(rows.sizes))]
        raise InputError(f'`keep=` takes emoji, "food-drink" or "food-drink-105"; found {excerpt(found)}.')
    return set(names)


@helper
def _character(text: Array, at: int, stop: int, classes: Array) -> tuple[int, int]:
    """The class of the UTF-8 character at `at`, and where the next one starts."""
    if at >= stop:
        return _OTHER, at
    point = widened(text[unsigned(at)])
    size = 1 + (point >= 0xC0) + (point >= 0xE0) + (point >= 0xF0)
    if size > 1:
        point &= 0x7F >> size
        for offset in range(1, size):
            point = point << 6 | widened(text[unsigned(at + offset)] & 0x3F)
    if point >= len(classes):
        return _TAG if 0xE0020 <= point < 0xE0080 else _OTHER, at + int(size)
    return int(classes[unsigned(point)]), at + int(size)


@kernel
def _scan_emoji(
    text: Array,
    starts: Array,
    stops: Array,
    classes: Array,
    found_starts: Array,
    found_stops: Array,
    row_ends: Array,
) -> None:
    count = 0
    for row in range(len(starts)):
        at, stop = int(starts[row]), int(stops[row])
        while at < stop:
            if not load_word(text, at) & _HIGH_BITS:
                at += 7  # the last of these ASCII bytes might start a keycap
                continue
            start = at
            kind, at = _character(text, at, stop, classes)
            if kind == _OTHER or kind > _KEY:
                continue
            following, after = _character(text, at, stop, classes)
            if kind == _KEY and following == _SELECTOR:
                following, after = _character(text, after, stop, classes)
            if kind >= _REGION:
                if following != (_REGION if kind == _REGION else _KEYCAP):
                    continue
                at = after
            else:
                while True:
                    if following == _JOINER:
                        following, after = _character(text, after, stop, classes)
                        if following != _PICTURE:
                            break
                    elif following != _SELECTOR and following != _TAG and (following != _SKIN or kind == _SKIN):
                        break
                    kind = kind if following == _SELECTOR else following
                    at = after
                    following, after = _character(text, at, stop, classes)
            found_starts[count], found_stops[count] = start, at
            count += 1
        row_ends[row + 1] = count
