"""All use of what Numba does not promise to keep. `pyproject.toml` allows only the versions that this was tested on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.compiler import Compiler
from numba.extending import lower_builtin, type_callable

# Without Numba's runtime there is no reference counting in inner loops. Callers allocate every array.
KERNEL_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True}
HELPER_OPTIONS = KERNEL_OPTIONS | {"no_cpython_wrapper": True}

# For emitting LLVM's instructions.
declared_function = cgutils.get_or_insert_function
variable = cgutils.alloca_once_value
loop = cgutils.for_range_slice
is_nonzero = cgutils.is_true


def announcing_pipeline(announce: Callable[[], None]) -> type:
    """Numba's own compiler, which calls `announce` first. Unlike a listener, it never sees other people's functions."""

    class Announcing(Compiler):  # type: ignore[misc]
        def define_pipelines(self) -> object:
            announce()
            return super().define_pipelines()

    return Announcing


def lower_as(function: Callable[..., int], emit: Callable[..., Any]) -> None:
    """`emit` gets arrays as data pointers and integers as int64, and returns an int64."""

    def typer(*arguments: Any) -> Any:
        return types.int64

    typer.__wrapped__ = function  # type: ignore[attr-defined]
    type_callable(function)(lambda context: typer)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        plain = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else context.cast(builder, value, kind, types.int64)
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        return emit(builder, *plain)

    lower_builtin(function, types.VarArg(types.Any))(lower)
