"""Quick readers for CSV and JSON results that are still as they were written. They give None for any other file."""

from __future__ import annotations

import json
import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from wekabridge.formats.content import Content
from wekabridge.formats.results.header import SETTINGS
from wekabridge.formats.results.tables import SET_COLUMNS
from wekabridge.formats.sources import is_remote
from wekabridge.runtime.threads import map_lazily, thread_count

_OWN_COLUMNS = re.compile(rb"(?:antecedents|support),[\w ,]+,baskets,(?:\w+,)*%s\r?\n" % SETTINGS.encode())
_TEXT_COLUMNS = (*SET_COLUMNS, "kind", SETTINGS)
CSV_BLOCK_BYTES = 1 << 23


def csv_table(content: Content, is_needed: Callable[[str], bool]) -> pa.Table | None:
    """Each row is one line, and texts are dictionaries."""
    from pyarrow import csv

    first_line = _OWN_COLUMNS.match(content.head.data)
    if first_line is None or content.path is None or is_remote(content.path):
        return None
    names = first_line[0].decode().strip().split(",")
    if len(set(names)) < len(names):
        return None
    texts = pa.dictionary(pa.int32(), pa.string())
    types = {name: texts if name in _TEXT_COLUMNS else pa.float64() for name in names if is_needed(name)}
    try:
        table = csv.read_csv(
            pa.OSFile(content.path),
            csv.ReadOptions(use_threads=thread_count() > 1, block_size=CSV_BLOCK_BYTES),
            csv.ParseOptions(ignore_empty_lines=False),
            csv.ConvertOptions(column_types=types, include_columns=list(types)),
        )
    except pa.ArrowException:
        return None
    # A row with no number of baskets is an empty line, or damage that the careful reader explains better.
    return None if table["baskets"].null_count else table


def json_table(blocks: list[bytes], is_needed: Callable[[str], bool]) -> tuple[pa.Table, dict[str, object]] | None:
    """The rows and the header. Our files have a record on each line, which Arrow can parse."""
    from pyarrow import json as arrow_json

    opening, _, rest = blocks[0].partition(b"\n")
    if not opening.endswith(b"[") or not b"".join(blocks[-2:]).rstrip(b"}\n").endswith(b"}\n]"):
        return None
    blocks = [rest, *blocks[1:]]
    blocks[-1] = blocks[-1][: blocks[-1].rfind(b"]")]

    def parse(block: bytes) -> pa.Table:
        text = np.frombuffer(block, np.uint8).copy()
        line_ends = np.flatnonzero(text == ord("\n")) - 1
        text[line_ends[text[line_ends] == ord(",")]] = ord(" ")
        return arrow_json.read_json(pa.BufferReader(pa.py_buffer(text)), whole_block, options)

    try:
        document = json.loads(opening + (b"]" if opening == b"[" else b"]}"))
        first = json.loads(rest[: rest.find(b"\n")].removesuffix(b","))
        schema = pa.schema({name: _type_of(cell) for name, cell in first.items() if is_needed(name)})
        options = arrow_json.ParseOptions(schema, unexpected_field_behavior="ignore")
        whole_block = arrow_json.ReadOptions(use_threads=False, block_size=max(map(len, blocks)) + 1)
        return pa.concat_tables(map_lazily(parse, filter(None, blocks))), document or {}
    except (ValueError, AttributeError, RecursionError, pa.ArrowException):  # as with items of mixed types
        return None


def _type_of(cell: object) -> pa.DataType:
    """Declared, or Arrow would turn an item such as "2024-03-01" into a date."""
    if isinstance(cell, list):
        return pa.list_(pa.int64() if cell and type(cell[0]) is int else pa.string())
    return pa.string() if isinstance(cell, str) else pa.float64()
