"""Compiling a kernel with Numba: cached, without the GIL and without allocation. Importing this is slow."""

from __future__ import annotations

import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba

from wekabridge.runtime import lowering
from wekabridge.runtime.numba_internals import HELPER_OPTIONS, KERNEL_OPTIONS, announcing_pipeline

_OPTIONS = {"nogil": True, "error_model": "numpy"}
_PACKAGE = Path(__file__).parents[1]
# Compiling takes about this long once, for each function, and for each byte of its bytecode.
_SECONDS_TO_START, _SECONDS_A_FUNCTION, _SECONDS_A_BYTE = 0.3, 0.05, 0.00015

lowering.register()


class Compiled:
    """A kernel's machine code, which its first call loads from the cache or makes."""

    def __init__(self, function: FunctionType) -> None:
        own = _with_compiled_helpers(function)
        # Numba notices edits to a kernel's own file only, but helpers and constants may come from any.
        own.__qualname__ += f"_{_stamp()}"
        options = {**_OPTIONS, **KERNEL_OPTIONS, "pipeline_class": _PIPELINE}
        try:
            self.call: Any = numba.njit(**options, cache=True)(own)
        except RuntimeError:  # neither the install nor the user's cache folder is writable
            self.call = numba.njit(**options)(own)
        self._function, self._name = function, own.__qualname__

    def seconds_to_get(self) -> float:
        """A rough guess."""
        folder = self.call.stats.cache_path
        if folder and any(Path(folder).glob(f"*.{self._name}-*.nbi")):
            return 0.0
        parts = _with_all_helpers(self._function)
        size = sum(len(part.__code__.co_code) for part in parts)
        to_start = 0.0 if _before_first_compilation.cache_info().currsize else _SECONDS_TO_START
        return to_start + _SECONDS_A_FUNCTION * len(parts) + _SECONDS_A_BYTE * size


def _helpers_of(function: FunctionType) -> dict[str, FunctionType]:
    named = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    return {
        name: each for name, each in named.items() if isinstance(each, FunctionType) and hasattr(each, "is_inlined")
    }


def _with_all_helpers(function: FunctionType) -> set[FunctionType]:
    return {function}.union(*map(_with_all_helpers, _helpers_of(function).values()))


def _with_compiled_helpers(function: FunctionType) -> FunctionType:
    """A copy, since the original goes on calling the helpers as plain Python."""
    helpers = {name: _compiled_helper(each) for name, each in _helpers_of(function).items()}
    return FunctionType(function.__code__, function.__globals__ | lowering.CASTS | helpers)


@cache
def _compiled_helper(function: FunctionType) -> Any:
    return numba.njit(**_OPTIONS, **HELPER_OPTIONS, forceinline=vars(function)["is_inlined"])(
        _with_compiled_helpers(function)
    )


@cache
def _stamp() -> str:
    """Of all the package's source."""
    checksum = 0
    for folder, inner, names in os.walk(_PACKAGE):
        inner[:] = sorted(set(inner) - {"__pycache__"})
        for name in sorted(name for name in names if name.endswith(".py")):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                checksum = zlib.crc32(file.read(), checksum)
    return f"{checksum:08x}"


@cache
def _before_first_compilation() -> None:
    print("wekabridge: compiling for this machine (a few seconds, once)", file=sys.stderr)
    for path in _PACKAGE.rglob("__pycache__/*.nb[ci]"):
        if _stamp() not in path.name:  # left by another version
            with suppress(OSError):
                path.unlink()


_PIPELINE = announcing_pipeline(_before_first_compilation)
