"""A basket for each text: its emoji, its words or its sentences."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from wekabridge.arrays.item_lists import encode_arrow_lists
from wekabridge.arrays.texts import Texts, texts_from
from wekabridge.errors import InputError, excerpt
from wekabridge.formats.decoding import read_text
from wekabridge.formats.tables import Documents
from wekabridge.model.transactions import Transactions, baskets_from_codes
from wekabridge.reading.emoji import emoji_baskets, find_emoji
from wekabridge.reading.options import ReadOptions, folds_names
from wekabridge.reading.spelling import clean_names

_BREAK = "\x1e"
_EMOJI_BYTES = re.compile(rb"\xf0\x9f|\xe2[\x8c-\xad]|\xef\xb8\x8f")


def document_transactions(texts: Texts, options: ReadOptions) -> Transactions:
    if options["layout"] == "emoji":
        return replace(emoji_baskets(texts, options.get("keep")), texts=texts)
    baskets = _words(texts) if options["layout"] == "words" else _sentences(texts)
    if folds_names(options):
        baskets = baskets_from_codes(baskets.rows, clean_names(baskets.items, options))
    return replace(baskets, texts=texts)


def _words(texts: Texts) -> Transactions:
    import pyarrow.compute as pc

    rows, names = encode_arrow_lists(pc.split_pattern_regex(pc.utf8_lower(texts), r"[^\pL\pN\pM'’]+"))
    return baskets_from_codes(rows, [str(name).replace("’", "'").strip("'") or None for name in names])


def _sentences(texts: Texts) -> Transactions:
    import pyarrow.compute as pc

    ends = r"""([.!?…]["')”’]*)\s+|([。！？])|\r?\n\s*\n"""
    marked = pc.replace_substring_regex(texts, ends, rf"\1\2{_BREAK}")
    rows, names = encode_arrow_lists(pc.split_pattern(marked, _BREAK))
    return baskets_from_codes(rows, [" ".join(str(name).split()) or None for name in names])


def folder_documents(folder: Path, encoding: str | None) -> Documents:
    """Each file is one document, with its name as its id."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    if not files:
        raise InputError("the folder holds no files.", str(folder))
    return Documents(
        texts_from(read_text(path, encoding) for path in files), np.array([each.name for each in files], object)
    )


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Iterable):
        raise InputError(f"each text must be a string; found {excerpt(value)}.")
    return "" if value is None or (value == value) is not True else str(value)


def layouts_of_emoji_lines(head: bytes) -> tuple[str, ...]:
    """For lines of nothing but emoji, that layout; for prose with emoji, each that it might have; else none."""
    raw = [line for line in head[: 1 << 16].splitlines()[:200] if line.strip()] if not head.isascii() else []
    if 2 * sum(_EMOJI_BYTES.search(line) is not None for line in raw) <= len(raw):
        return ()
    lines = [line.decode(errors="ignore") for line in raw]
    if 2 * np.count_nonzero(find_emoji(texts_from(lines))[0].sizes) <= len(lines):
        return ()
    if not any(re.search(r"[^\W\d]{2}|\d[,;\t|: ]", line) for line in lines):
        return ("emoji",)
    prose = sum(
        len(re.split(r"[,;\t|]", line)) < len(line.split()) / 2 for line in lines if re.search(r"[^\W\d]{2}", line)
    )
    return ("emoji", "words", "basket") if 2 * prose > len(lines) else ()
