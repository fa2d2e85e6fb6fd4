"""The formats. The content picks the reader, not the name; the target's extension picks the writer.

A format is a module with `NAME`, the `OPTIONS` that apply to it, `recognises(content)` and `read(content)`. One
that can be written adds `SUFFIXES` and `write(table, stream, suffix, header)`, and `HAS_SCHEMA = True` if its files
declare the names and types of their columns, lists included.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from types import ModuleType
from typing import IO, Any

from wekabridge.errors import InputError
from wekabridge.formats import foreign, json_text, parquet, spmf, workbook
from wekabridge.formats.arff import format as arff
from wekabridge.formats.content import Content, FormatOptions
from wekabridge.formats.delimited import format as delimited

# The first that recognises the content reads it.
FORMATS = (parquet, workbook, foreign, arff, json_text, spmf, delimited)
WRITERS = {suffix: each for each in reversed(FORMATS) for suffix in getattr(each, "SUFFIXES", ())}


def is_text(suffix: str) -> bool:
    """Whether such a file is written as delimited lines, and so can be written part by part."""
    return WRITERS.get(suffix, delimited) is delimited


def has_schema(suffix: str) -> bool:
    return getattr(WRITERS.get(suffix), "HAS_SCHEMA", False)


def format_of(content: Content) -> ModuleType:
    found = next(each for each in FORMATS if each.recognises(content))
    refuse_other_options(content.options, found.OPTIONS, found.NAME)
    return found


def refuse_other_options(options: Mapping[str, object], allowed: Collection[str], what: str) -> None:
    for name in FormatOptions.__annotations__:
        names_its_columns = name == "header" and options.get(name)
        if name in options and name not in allowed and not names_its_columns:
            raise InputError(f"`{name}=` does not apply to {what}. Leave it out.")


def write_table(table: Any, stream: IO[bytes], suffix: str, *, header: bool = True) -> None:
    """An Arrow table, as CSV unless the suffix says otherwise."""
    WRITERS.get(suffix, delimited).write(table, stream, suffix, header)
