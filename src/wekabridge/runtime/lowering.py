"""The LLVM instructions that stand for each function of `intrinsics.py` in a compiled kernel."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir

from wekabridge.runtime import intrinsics
from wekabridge.runtime.intrinsics import GOLDEN, LANES
from wekabridge.runtime.numba_internals import declared_function, is_nonzero, loop, lower_as, variable

CASTS = {"unsigned": np.uint64, "unsigned32": np.uint32, "widened": np.int64}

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


def _emit_load_word(builder: Any, text: Any, at: Any) -> Any:
    return builder.load(_address(builder, text, at, _I64), align=1)


def _emit_copy(kind: Any, builder: Any, out: Any, at: Any, source: Any, start: Any) -> Any:
    value = builder.load(_address(builder, source, start, kind), align=1)
    builder.store(value, _address(builder, out, at, kind), align=1)
    return at


def _emit_prefetch(builder: Any, array: Any, at: Any) -> Any:
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), _address(builder, array, at, _I8), *map(_I32, (0, 3, 1)))
    return at


def _emit_scramble(builder: Any, key: Any) -> Any:
    product = builder.mul(builder.xor(key, builder.lshr(key, _I64(29))), _I64(GOLDEN))
    return builder.xor(product, builder.lshr(product, _I64(32)))


def _emit_bit(builder: Any, position: Any) -> Any:
    return builder.shl(_I64(1), builder.and_(position, _I64(63)))


def _emit_lowest_bit(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.IntType(1)(1))


def register() -> None:
    lower_as(intrinsics.intersect, _emit_intersect)
    lower_as(intrinsics.intersect_counting_lost, partial(_emit_intersect, lost=True))
    lower_as(intrinsics.count_common, lambda builder, *arguments: _emit_intersect(builder, None, None, *arguments))
    lower_as(intrinsics.lies_within, _emit_lies_within)
    lower_as(intrinsics.load_word, _emit_load_word)
    lower_as(intrinsics.copy_word, partial(_emit_copy, _I64))
    lower_as(intrinsics.copy_vector, partial(_emit_copy, _VECTOR))
    lower_as(intrinsics.prefetch, _emit_prefetch)
    lower_as(intrinsics.scramble, _emit_scramble)
    lower_as(intrinsics.bit, _emit_bit)
    lower_as(intrinsics.lowest_bit, _emit_lowest_bit)
