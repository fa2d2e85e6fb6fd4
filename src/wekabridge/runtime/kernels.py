"""How kernels are compiled: lazily, cached, without the GIL and without allocation."""

from __future__ import annotations

import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, cast

import numba
import numpy as np
from numpy.typing import NDArray

from wekabridge.runtime.numba_internals import HELPER_OPTIONS, KERNEL_OPTIONS, Function, announcing_pipeline

Array: TypeAlias = NDArray[Any]

_OPTIONS = {"nogil": True, "error_model": "numpy"}
_PACKAGE = Path(__file__).parents[1]


def helper(function: Function) -> Function:
    """A function that only kernels call, inlined into them."""
    return cast(Function, numba.njit(**_OPTIONS, **HELPER_OPTIONS, forceinline=True)(function))


def kernel(function: Function) -> Function:
    """A compiled function that Python calls with arrays and scalars."""
    # Numba notices edits to a kernel's own file only, but helpers and constants may come from any.
    function.__qualname__ += f"_{_stamp()}"
    options = {**_OPTIONS, **KERNEL_OPTIONS, "pipeline_class": _PIPELINE}
    try:
        compiled = numba.njit(**options, cache=True)(function)
    except RuntimeError:  # neither the install nor the user's cache folder is writable
        compiled = numba.njit(**options)(function)
    return cast(Function, compiled)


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


def grown(array: Array, least: int, keep: int | None = None) -> Array:
    """A larger array that starts with the first `keep` values of this one."""
    larger = aligned_empty(max(least, 2 * len(array)), array.dtype)
    kept = array[:keep]
    larger[: len(kept)] = kept
    return larger


def aligned_empty(size: int, dtype: Any) -> Array:
    """Starts on a cache line, so that no vector load straddles two."""
    width = np.dtype(dtype).itemsize
    spare = np.empty(size + 64 // width, dtype)
    start = -spare.ctypes.data % 64 // width
    return spare[start : start + size]
