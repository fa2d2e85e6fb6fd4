"""Delimited text in the registry. It takes any text that no other format claims."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa

from wekabridge.arrays.spans import copy_spans, padded
from wekabridge.arrays.texts import texts_from
from wekabridge.errors import InputError
from wekabridge.formats.content import Cells, Content, FormatOptions, Parser
from wekabridge.formats.decoding import Block, require_text
from wekabridge.formats.delimited.dialects import SEPARATOR_NAMES, dialects
from wekabridge.formats.tables import Documents

NAME, OPTIONS, SUFFIXES = "text", ("separator", "header", "skip_rows", "encoding"), (".csv", ".tsv")


def recognises(content: Content) -> bool:
    return True


def read(content: Content, *, reads_ahead: bool = True) -> list[Cells]:
    found, ways = dialects(content.head, content.options), []
    for dialect in found:
        try:
            first, whole = dialect.first_and_whole(content, reads_ahead=reads_ahead and len(found) == 1)
        except InputError:  # a quote that never closes rules a rival separator out
            if dialect is found[0]:
                raise
            continue
        options: FormatOptions = {"separator": dialect.separator} if len(found) > 1 else {}
        how = "" if dialect.rewrite else f"{SEPARATOR_NAMES.get(dialect.separator, dialect.separator)}-separated"
        ways.append(Cells(first, whole, options, how, dialect))
    return ways


def write(table: pa.Table, stream: IO[bytes], suffix: str, header: bool) -> None:
    from wekabridge.formats.delimited.writing import delimited_chunks

    stream.writelines(delimited_chunks(table, "\t" if suffix == ".tsv" else ",", header))


def read_lines(content: Content) -> Cells:
    """The text with no separator at all: each line that is not blank is one document."""
    parser = _Lines()
    first = parser.parse(iter([content.head]), is_first=True)
    return Cells(first, lambda: parser.parse(content.blocks(), is_first=True), parser=parser)


class _Lines(Parser):
    def parse(self, blocks: Iterator[Block], *, is_first: bool) -> Documents:
        parts = [texts_from([])]
        for block in blocks:
            text = padded(require_text(block).data)
            stops = np.flatnonzero((text == 10) | (text == 13)).astype(np.int32)  # nothing else ends a line
            starts = np.append(np.int32(0), stops[:-1] + 1)
            kept = np.maximum.reduceat(text[: stops[-1] + 1], starts) > 32
            parts.append(copy_spans(text, starts[kept], stops[kept]))
        return Documents(pa.concat_arrays(parts))
