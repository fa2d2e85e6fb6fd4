"""A basket for each text: its emoji, its words or its sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from wekabridge.errors import InputError
from wekabridge.formats.baskets.emoji import emoji_baskets, find_emoji
from wekabridge.formats.options import Reading
from wekabridge.formats.sources import Block, read_text, require_text
from wekabridge.model.item_lists import encode_arrow_lists
from wekabridge.model.spans import copy_spans, padded
from wekabridge.model.texts import Texts, texts_from
from wekabridge.model.transactions import Transactions
from wekabridge.runtime.kernels import Array

_BREAK = "\x1e"


def document_transactions(texts: Texts, reading: Reading) -> Transactions:
    if reading.layout == "emoji":
        baskets = emoji_baskets(texts, reading.keep)
    else:
        baskets = _words(texts) if reading.layout == "words" else _sentences(texts)
    return replace(baskets, texts=texts, reading=f"the {reading.layout} of each text")


def _words(texts: Texts) -> Transactions:
    import pyarrow.compute as pc

    rows, names = encode_arrow_lists(pc.split_pattern_regex(pc.utf8_lower(texts), r"[^\pL\pN\pM'’]+"))
    return Transactions.from_codes(rows, [str(name).replace("’", "'").strip("'") or None for name in names])


def _sentences(texts: Texts) -> Transactions:
    import pyarrow.compute as pc

    ends = r"""([.!?…]["')”’]*)\s+|([。！？])|\r?\n\s*\n"""
    marked = pc.replace_substring_regex(texts, ends, rf"\1\2{_BREAK}")
    rows, names = encode_arrow_lists(pc.split_pattern(marked, _BREAK))
    return Transactions.from_codes(rows, [" ".join(str(name).split()) or None for name in names])


def lines_of(blocks: Iterator[Block], skip: int = 0) -> Texts:
    """The lines that are not blank. Only LF and CR end a line."""
    parts = [texts_from([])]
    for block in blocks:
        text = padded(require_text(block).data)
        stops = np.flatnonzero((text == 10) | (text == 13)).astype(np.int32)
        starts = np.append(np.int32(0), stops[:-1] + 1)
        kept = np.maximum.reduceat(text[: stops[-1] + 1], starts) > 32
        if block.first_line <= skip:
            kept &= starts >= sum(map(len, block.data.splitlines(keepends=True)[: skip - block.first_line + 1]))
        parts.append(copy_spans(text, starts[kept], stops[kept]))
    return pa.concat_arrays(parts)


def folder_transactions(folder: Path, reading: Reading) -> Transactions:
    """Each file of a folder is one document, with its name as its id."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    if not files:
        raise InputError("the folder holds no files.", str(folder))
    baskets = document_transactions(texts_from(read_text(path, reading.encoding) for path in files), reading)
    return replace(baskets, ids=np.array([path.name for path in files], object))


def emoji_layout(lines: list[str]) -> str | None:
    """`emoji` for lines of nothing else, and None for lines that read well as baskets. Raises for prose."""
    found: Array = find_emoji(texts_from(lines))[0].sizes
    if 2 * np.count_nonzero(found) <= len(lines):
        return None
    worded = [line for line in lines if re.search(r"[^\W\d]{2}", line)]
    if not worded:
        return "emoji"
    if 2 * sum(len(re.split(r"[,;\t|]", line)) < len(line.split()) / 2 for line in worded) > len(lines):
        raise InputError(
            'its lines look like texts with emoji. Pass `layout="emoji"` or `layout="words"`, or, if they list '
            'items, `layout="basket"`.'
        )
    return None
