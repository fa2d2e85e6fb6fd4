"""Machine operations that Numba does not offer. Each has a plain twin that runs when the JIT is off."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir

from wekabridge.runtime.kernels import Array
from wekabridge.runtime.numba_internals import declared_function, is_nonzero, loop, lowered_by, variable

LANES = 8  # bitsets are padded to whole vectors of this many 64-bit words
WORD_PADDING = bytes(8)  # lets `load_word` start at the last byte of a text

_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_I64, LANES)


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(declared_function(builder.module, signature, name), arguments)


def _address(builder: Any, array: Any, at: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(array, [at]), kind.as_pointer())


def _load_vector(builder: Any, bits: Any, start: Any, word: Any) -> Any:
    return builder.load(_address(builder, bits, builder.add(start, word), _VECTOR), align=8)


def _emit_intersect(
    builder: Any, out: Any, at: Any, bits: Any, first: Any, second: Any, words: Any, lost: bool = False
) -> Any:
    total = variable(builder, ir.Constant(_VECTOR, [0] * LANES))
    with loop(builder, _I64(0), words, _I64(LANES)) as (word, _):
        own = _load_vector(builder, bits, first, word)
        both = builder.and_(own, _load_vector(builder, bits, second, word))
        if out is not None:
            builder.store(both, _address(builder, out, builder.add(at, word), _VECTOR), align=8)
        ones = _call(builder, f"llvm.ctpop.v{LANES}i64", _VECTOR, builder.xor(own, both) if lost else both)
        builder.store(builder.add(builder.load(total), ones), total)
    return _call(builder, f"llvm.vector.reduce.add.v{LANES}i64", _I64, builder.load(total))


@lowered_by(_emit_intersect)
def intersect(out: Array, at: int, bits: Array, first: int, second: int, words: int) -> int:
    """Write the AND of two bitsets to `out[at:]` and count its ones."""
    out[at : at + words] = bits[first : first + words] & bits[second : second + words]
    return count_common(out, at, at, words)


@lowered_by(partial(_emit_intersect, lost=True))
def intersect_counting_lost(out: Array, at: int, bits: Array, first: int, second: int, words: int) -> int:
    """The same, but count the ones of the first bitset that the AND loses."""
    return count_common(bits, first, first, words) - intersect(out, at, bits, first, second, words)


@lowered_by(lambda builder, *arguments: _emit_intersect(builder, None, None, *arguments))
def count_common(bits: Array, first: int, second: int, words: int) -> int:
    both = bits[first : first + words] & bits[second : second + words]
    return int(np.bitwise_count(both.view(np.uint64)).sum())


def _emit_lies_within(builder: Any, bits: Any, inner: Any, outer: Any, words: Any) -> Any:
    answer, done = variable(builder, _I64(1)), builder.append_basic_block()
    with loop(builder, _I64(0), words, _I64(LANES)) as (word, _):
        own, other = _load_vector(builder, bits, inner, word), _load_vector(builder, bits, outer, word)
        differing = builder.bitcast(builder.icmp_unsigned("!=", builder.and_(own, other), own), ir.IntType(LANES))
        with builder.if_then(is_nonzero(builder, differing)):
            builder.store(_I64(0), answer)
            builder.branch(done)
    builder.branch(done)
    builder.position_at_end(done)
    return builder.load(answer)


@lowered_by(_emit_lies_within)
def lies_within(bits: Array, inner: int, outer: int, words: int) -> int:
    """Whether every one of the first bitset is in the second. It stops at the first that is not."""
    return int(count_common(bits, inner, outer, words) == count_common(bits, inner, inner, words))


def _emit_load_word(builder: Any, text: Any, at: Any) -> Any:
    return builder.load(_address(builder, text, at, _I64), align=1)


@lowered_by(_emit_load_word)
def load_word(text: Array, at: int) -> int:
    """Eight bytes as one little-endian integer."""
    return int(text[at : at + 8].view(np.int64)[0])


def _copier(kind: Any, size: int) -> Callable[[Array, int, Array, int], int]:
    def emit(builder: Any, out: Any, at: Any, source: Any, start: Any) -> Any:
        value = builder.load(_address(builder, source, start, kind), align=1)
        builder.store(value, _address(builder, out, at, kind), align=1)
        return at

    @lowered_by(emit)
    def copy(out: Array, at: int, source: Array, start: int) -> int:
        count = size // out.itemsize
        out[at : at + count] = source[start : start + count]
        return at

    return copy


copy_word = _copier(_I64, 8)
copy_vector = _copier(_VECTOR, 8 * LANES)


def _emit_prefetch(builder: Any, array: Any, at: Any) -> Any:
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), _address(builder, array, at, _I8), *map(_I32, (0, 3, 1)))
    return at


@lowered_by(_emit_prefetch)
def prefetch(array: Array, at: int) -> int:
    """Ask for the cache line of `array[at]` ahead of its use."""
    return at


_GOLDEN = 0x1E3779B97F4A7C15


def _emit_scramble(builder: Any, key: Any) -> Any:
    product = builder.mul(builder.xor(key, builder.lshr(key, _I64(29))), _I64(_GOLDEN))
    return builder.xor(product, builder.lshr(product, _I64(32)))


@lowered_by(_emit_scramble)
def scramble(key: int) -> int:
    """A hash whose low bits depend on every bit of the key."""
    unsigned = int(key) % 2**64
    product = (unsigned ^ unsigned >> 29) * _GOLDEN % 2**64
    return ((product ^ product >> 32) + 2**63) % 2**64 - 2**63


def _emit_bit(builder: Any, position: Any) -> Any:
    return builder.shl(_I64(1), builder.and_(position, _I64(63)))


@lowered_by(_emit_bit)
def bit(position: int) -> int:
    """The int64 with only bit `position % 64` set."""
    return 1 << int(position) % 64 if position % 64 < 63 else -(2**63)


def _emit_lowest_bit(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.IntType(1)(1))


@lowered_by(_emit_lowest_bit)
def lowest_bit(word: int) -> int:
    """The position of the lowest set bit of a word that is not 0."""
    return (int(word) & -int(word)).bit_length() - 1
