"""Spelling names, labels and texts so that Weka and liac-arff both read them back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from wekabridge.arrays.texts import Texts, text_buffers, texts_from, texts_from_buffers
from wekabridge.runtime.intrinsics import unsigned
from wekabridge.runtime.kernels import Array, kernel
from wekabridge.storage.attributes import DATE, NOMINAL, RELATIONAL, Attribute

_PLAIN = re.compile(r"[A-Za-z0-9_.-]+")
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_.\\-]+")
_BARE, _LITERAL, _OCTAL = 0, 1, 2  # any other action is the letter that follows the backslash


@lru_cache
def _actions(mark: str, octal_mark: str) -> Array:
    actions = np.array([_BARE if _PLAIN.match(chr(byte)) else _LITERAL for byte in range(256)], np.uint8)
    actions[[*range(32), *octal_mark.encode()]] = _OCTAL
    actions[list(f"\n\r\t\\{mark}".encode())] = list(f"nrt\\{mark}".encode())
    return actions


def quoted(texts: Texts, mark: str = "'", octal_mark: str = "") -> Texts:
    """Plain words as they are; anything else in quotes, with escapes."""
    starts, content = text_buffers(texts)
    ends, out = np.zeros(len(starts), np.int64), np.empty(4 * len(content) + 2 * len(texts), np.uint8)
    source = np.frombuffer(content.toreadonly(), np.uint8)
    _quote(source, starts, _actions(mark, octal_mark), ord(mark), out, ends)
    return texts_from_buffers(ends, out[: ends[-1]].copy())


def spell_name(name: str) -> str:
    """liac-arff undoes no escape in a name, so the mark is chosen to need none."""
    if _PLAIN_NAME.fullmatch(name):
        return name
    mark = "'" if '"' in name else '"'
    if mark in name or re.search(r"[\0\n\r\\]", name):
        return str(quoted(texts_from([name]), mark)[0].as_py())
    return mark + name + mark


@lru_cache(maxsize=4096)
def _label_list(labels: tuple[str, ...], name_mark: str) -> str:
    # liac-arff looks for the end of a quoted name among the labels, so they avoid the name's mark.
    mark = '"' if name_mark == "'" else "'"
    return "{" + ",".join(quoted(texts_from(labels), mark, name_mark).to_pylist()) + "}"


def spell_header(relation: str, attributes: Sequence[Attribute]) -> str:
    return "\n".join([f"@relation {spell_name(relation)}", "", *map(_declaration, attributes), "", "@data", ""])


def _declaration(attribute: Attribute) -> str:
    name, kind = spell_name(attribute.name), attribute.kind
    if kind == NOMINAL:
        kind = _label_list(attribute.labels, name[0] if name[0] in "'\"" else "")
    elif kind == DATE:
        kind = f"date {spell_name(attribute.date_format)}"
    line = f"@attribute {name} {kind}" + ("" if attribute.weight == 1 else f" {{{attribute.weight!r}}}")
    nested = [*map(_declaration, attribute.children), f"@end {name}"] if attribute.kind == RELATIONAL else []
    return "\n".join([line, *nested])


@kernel
def _quote(content: Array, starts: Array, actions: Array, mark: int, out: Array, ends: Array) -> None:
    at = 0
    for row in range(len(starts) - 1):
        position = starts[row]
        while position < starts[row + 1] and actions[content[unsigned(position)]] == _BARE:
            position += 1
        needs_quotes = position < starts[row + 1] or starts[row] == starts[row + 1]
        out[at] = mark
        at += needs_quotes
        for position in range(starts[row], starts[row + 1]):
            byte = content[unsigned(position)]
            action = actions[byte]
            if action <= _LITERAL:
                out[unsigned(at)] = byte
                at += 1
            elif action == _OCTAL:
                out[at], out[at + 1], out[at + 2], out[at + 3] = 92, 48, 48 + (byte >> 3), 48 + (byte & 7)
                at += 4
            else:
                out[at], out[at + 1] = 92, action
                at += 2
        if needs_quotes:
            out[at] = mark
            at += 1
        ends[row + 1] = at
