"""Exception types.

Messages put arguments in backticks, as in `min_count=3`, so that the command line can respell them as flags.
"""

from __future__ import annotations

import difflib
import importlib
import json
import re
import sys
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any


class WekabridgeError(Exception):
    """Base of every error that this package raises on purpose.

    >>> issubclass(InputError, WekabridgeError)
    True
    """


class InputError(WekabridgeError, ValueError):
    """A file, table or argument that cannot be used as given.

    >>> print(InputError("found 3 values, expected 2", "shop.arff", 7))
    shop.arff, line 7: found 3 values, expected 2
    """

    def __init__(self, problem: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(problem, source, line)
        self.problem = problem
        self.source = source
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.source, self.line and f"line {self.line}") if part)
        return f"{place}: {self.problem}" if place else self.problem


class AmbiguousError(InputError):
    """Data that can be read in more than one way. `readings` has the complete options of each, likeliest first.

    >>> import io, wekabridge as wb
    >>> text = "B12,milk\\nB6,milk,tea\\nB1,tea\\n"
    >>> try:
    ...     wb.read_transactions(io.StringIO(text))
    ... except AmbiguousError as error:
    ...     [wb.read_transactions(io.StringIO(text), **options)[0] for options in error.readings[:2]]
    [['B12', 'milk'], ['milk']]
    """

    def __init__(
        self, problem: str, source: str | None = None, line: int | None = None, readings: Sequence[Any] = ()
    ) -> None:
        super().__init__(problem, source, line)
        self.readings: list[dict[str, Any]] = list(readings)


class OutputError(WekabridgeError, OSError):
    """A file that could not be written. What was there before is untouched.

    >>> issubclass(OutputError, OSError)
    True
    """


class LimitError(WekabridgeError):
    """A job past a stated limit. The message names the limit and the ways to narrow the job.

    >>> issubclass(LimitError, WekabridgeError)
    True
    """


class WekaError(WekabridgeError):
    """Java is missing, or Weka refused the job, timed out, ran out of memory or was killed.

    >>> issubclass(WekaError, WekabridgeError)
    True
    """


class MissingExtraError(WekabridgeError, ImportError):
    """An optional dependency is not installed. The message gives the install command.

    >>> issubclass(MissingExtraError, ImportError)
    True
    """


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        from importlib.metadata import requires

        # The packages themselves are named, so that the command works however wekabridge was installed.
        declared = (each.partition(";") for each in requires("wekabridge") or ())
        packages = [f'"{package.strip()}"' for package, _, marker in declared if re.search(rf"\b{extra}\b", marker)]
        raise MissingExtraError(
            f"this needs {module.partition('.')[0]}, of the `{extra}` extra. Run: pip install {' '.join(packages)}"
        ) from error


def warn(message: str) -> None:
    """A warning that points at the caller's line, however deep in the package it arises."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("wekabridge.", "contextlib")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def as_arguments(options: Mapping[str, object]) -> str:
    """Options as Python arguments in backticks, ready to paste."""

    def literal(value: object) -> str:
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(literal, value))}]"
        spelled = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
        return spelled.replace("`", "\\x60")

    return "`" + ", ".join(f"{name}={literal(value)}" for name, value in options.items()) + "`"


def excerpt(text: object, width: int = 60) -> str:
    """Users' text, quoted and kept short enough for a message."""
    spelled = str(text)
    return repr(spelled if len(spelled) <= width else spelled[: width - 3] + "...")


def listing(names: Collection[object], most: int = 12) -> str:
    shown = [excerpt(name, 40) for name in islice(names, most)]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def nearest_hint(name: object, known: Iterable[object]) -> str:
    by_folded = {str(candidate).casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(str(name).casefold()[:200], by_folded, n=1, cutoff=0.5)
    return f" Did you mean {excerpt(by_folded[close[0]])}?" if close else ""


def require_choice(argument: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"`{argument}=` must be one of {', '.join(choices)}; found {value!r}.")


def require_whole(argument: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"`{argument}=` must be a whole number of at least {least}; found {value!r}.")
    return int(value)
