"""`layout="weka"`: a CSV as Weka's own loader reads it, with no inference and nothing trimmed.

Where that loader would stop, as at a doubled quote or an apostrophe within a word, the cell is read as it is meant.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from wekabridge.arrays.texts import texts_from
from wekabridge.errors import InputError
from wekabridge.formats.content import Content
from wekabridge.formats.decoding import decoded_text
from wekabridge.model.dataset import Dataset
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import NOMINAL, NUMERIC, STRING, Attribute
from wekabridge.storage.tables import dense_cells

_JAVA_NUMBER = re.compile(r"[+-]?(?:NaN|Infinity|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[dDfF]?)", re.ASCII)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def weka_table(content: Content) -> Dataset:
    first = 1 + (content.options.get("skip_rows") or 0)
    numbered = enumerate(re.split(r"\r\n?|\n", decoded_text(content.blocks())), first)
    lines = {number: line for number, line in numbered if line}
    if not lines:
        raise InputError("it is empty. Expected a table with a header.")
    header = next(iter(lines.values()))
    separator = content.options.get("separator") or max(",;\t", key=header.count)
    names, *rows = (_cells(line, separator) for line in lines.values())
    for number, row in zip(list(lines)[1:], rows, strict=True):
        if len(row) != len(names):
            raise InputError(
                f"the row has {len(row)} values but the header has {len(names)}, so Weka could not load it. If the "
                'rows are baskets, leave `layout="weka"` out.',
                line=number,
            )
    texts: list[str] = []
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    attributes, cells = zip(*(_column(*each, texts) for each in zip(names, columns, strict=True)), strict=True)
    return Dataset(content.stem, attributes, dense_cells(attributes, cells), texts_from(texts))


def _cells(line: str, separator: str) -> list[str]:
    if '"' not in line and "'" not in line:
        return line.split(separator)
    mark = re.escape(separator)
    cell = rf"""{mark}(?:"((?:[^"\\]|\\.|"")*)"|'((?:[^'\\]|\\.)*)'|([^{mark}]*))(?={mark}|$)"""
    return [
        bare if bare is not None else _unescaped(single if double is None else double.replace('""', '"'))
        for double, single, bare in (found.groups() for found in re.finditer(cell, separator + line))
    ]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text) if "\\" in text else text


def _column(name: str, cells: Sequence[str], texts: list[str]) -> tuple[Attribute, Array]:
    """The first value decides: after a word all are labels, and after a number any word makes all strings."""
    values = [value for value in dict.fromkeys(cells) if value.strip() and value != "?"]
    places = {value: at for at, value in enumerate(values)}
    codes = np.fromiter((places.get(cell, -1) for cell in cells), np.int64, len(cells))
    if values and not _JAVA_NUMBER.fullmatch(values[0].strip()):
        return Attribute(name, NOMINAL, tuple(values)), codes
    if values and all(_JAVA_NUMBER.fullmatch(value.strip()) for value in values):
        numbers = [float(re.sub(r"(?<=[\d.])[dDfF]$", "", value.strip())) for value in values]
        return Attribute(name, NUMERIC), np.array([*numbers, np.nan])[codes]
    positions = np.where(codes < 0, np.nan, codes + len(texts))
    texts += values
    return Attribute(name, STRING), positions
