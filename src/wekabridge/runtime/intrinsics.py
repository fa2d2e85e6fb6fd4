"""Casts and machine operations, as uncompiled kernels run them. `lowering.py` has their compiled forms."""

from __future__ import annotations

import operator
from struct import Struct
from typing import Any, TypeAlias

View: TypeAlias = Any  # an array in a compiled kernel, and its memoryview here

LANES = 8  # bitsets are padded to whole vectors of this many 64-bit words
WORD_PADDING = bytes(8)  # lets `load_word` start at the last byte of a text
GOLDEN = 0x1E3779B97F4A7C15
_read_word = Struct("<q").unpack_from

# Compiled, an unsigned index skips the check for a negative one. NumPy's own casts would be slow uncompiled.
unsigned = unsigned32 = operator.index
widened = int  # any integer as an int64


def _bitset(bits: View, start: int, words: int) -> int:
    return int.from_bytes(bits[start : start + words], "little")


def intersect(out: View, at: int, bits: View, first: int, second: int, words: int) -> int:
    """Write the AND of two bitsets to `out[at:]` and count its ones."""
    both = _bitset(bits, first, words) & _bitset(bits, second, words)
    if words:
        memoryview(out[at : at + words]).cast("B")[:] = both.to_bytes(8 * words, "little")
    return both.bit_count()


def intersect_counting_lost(out: View, at: int, bits: View, first: int, second: int, words: int) -> int:
    """The same, but count the ones of the first bitset that the AND loses."""
    return _bitset(bits, first, words).bit_count() - intersect(out, at, bits, first, second, words)


def count_common(bits: View, first: int, second: int, words: int) -> int:
    return (_bitset(bits, first, words) & _bitset(bits, second, words)).bit_count()


def lies_within(bits: View, inner: int, outer: int, words: int) -> int:
    """Whether every one of the first bitset is in the second. Compiled, it stops at the first that is not."""
    return int(not _bitset(bits, inner, words) & ~_bitset(bits, outer, words))


def load_word(text: View, at: int) -> int:
    """Eight bytes as one little-endian integer."""
    word: int = _read_word(text, at)[0]
    return word


def copy_word(out: View, at: int, source: View, start: int) -> int:
    """Eight bytes."""
    out[at : at + 8] = source[start : start + 8]
    return at


def copy_vector(out: View, at: int, source: View, start: int) -> int:
    """As many bytes as a vector has."""
    count = 8 * LANES // out.itemsize
    out[at : at + count] = source[start : start + count]
    return at


def prefetch(array: View, at: int) -> int:
    """Ask for the cache line of `array[at]` ahead of its use."""
    return at


def scramble(key: int) -> int:
    """A hash whose low bits depend on every bit of the key."""
    unsigned = key & 0xFFFFFFFFFFFFFFFF
    product = (unsigned ^ unsigned >> 29) * GOLDEN & 0xFFFFFFFFFFFFFFFF
    mixed = product ^ product >> 32
    return mixed - (mixed >> 63 << 64)


def bit(position: int) -> int:
    """The int64 with only bit `position % 64` set."""
    return 1 << position % 64 if position % 64 < 63 else -(2**63)


def lowest_bit(word: int) -> int:
    """The position of the lowest set bit of a word that is not 0."""
    return (word & -word).bit_length() - 1
