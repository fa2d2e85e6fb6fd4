"""How kernels are compiled: lazily, cached, without the GIL and without allocation."""

from __future__ import annotations

import sys
import threading
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime there is no reference counting in inner loops. Callers allocate every array.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy"}
_helper_files = {str(Path(__file__).with_name("intrinsics.py"))}


def helper(function: Function) -> Function:
    """A function that only kernels call, inlined into them."""
    _helper_files.add(function.__code__.co_filename)
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def kernel(function: Function) -> Function:
    """A compiled function that Python calls with arrays and scalars."""
    # Numba notices edits to the kernel's own file only, so the cache name covers the helpers it imports.
    imported = (getattr(value, "py_func", value) for value in function.__globals__.values())
    files = {value.__code__.co_filename for value in imported if type(value) is type(function)}
    stamp = sum(map(_checksum, files & _helper_files))
    function.__qualname__ += f"_{stamp:x}"
    try:
        compiled = numba.njit(**_OPTIONS, no_cfunc_wrapper=True, cache=True)(function)
    except RuntimeError:  # neither the install nor the user's cache folder is writable
        compiled = numba.njit(**_OPTIONS, no_cfunc_wrapper=True)(function)
    return cast(Function, compiled)


@cache
def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the first call's pause, once in a process."""

    said = threading.Event()

    def on_start(self, started: Any) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("wekabridge.")
        if ours and not self.said.is_set():
            self.said.set()
            print("wekabridge: compiling for this machine (a few seconds, once)", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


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
