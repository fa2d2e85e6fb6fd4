"""The declarations before `@data`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from wekabridge.arrays.spans import padded
from wekabridge.errors import InputError, LimitError, excerpt
from wekabridge.formats.arff.tokens import CLOSE, LINE_END, OPEN, QUOTED, WORD, scan_header
from wekabridge.formats.decoding import Block
from wekabridge.runtime.garbage import collection_paused
from wekabridge.storage.attributes import DATE, NOMINAL, NUMERIC, RELATIONAL, STRING, Attribute
from wekabridge.storage.dates import pattern_parts

MAX_ATTRIBUTES = 2_000_000
MAX_NESTING = 20
_KEEL_KEYWORDS = ("@input", "@inputs", "@output", "@outputs")
_TYPES = {
    "numeric": NUMERIC,
    "real": NUMERIC,
    "integer": NUMERIC,
    "string": STRING,
    "date": DATE,
    "relational": RELATIONAL,
}
_STARTS_AS_ARFF = re.compile(rb"(?:[\0- ,]|%[^\r\n]*+)*+@(?:relation|attribute)\b", re.IGNORECASE)


class Header(NamedTuple):
    relation: str
    attributes: tuple[Attribute, ...]


def starts_as_arff(data: bytes) -> bool:
    return _STARTS_AS_ARFF.match(data) is not None


@collection_paused()
def read_header(blocks: Iterator[Block]) -> tuple[Header, Block]:
    """The header, and what is left of the block that holds `@data`."""
    parser, last = _Parser(), Block(b"", 1)
    for last in blocks:
        text, tokens = padded(last.data), np.empty((len(last.data) + 2, 3), np.int32)
        found = tokens[: scan_header(text, len(last.data), tokens)].tolist()
        content = text.tobytes()
        kinds: list[int] = []
        words: list[str] = []
        for kind, start, stop in found:
            if kind != LINE_END:
                kinds.append(kind)
                words.append(content[start:stop].decode())
                continue
            parser.take(kinds, words, (last, start))
            kinds, words = [], []
        if words:
            return parser.finish((last, found[-1][1])), Block(last.data[found[-1][2] :], last.line_at(found[-1][2]))
    problem = "the file is empty" if parser.relation is None else "the file ends before @data"
    raise InputError(
        f"{problem}. An ARFF file has @relation, @attribute lines, @data and then its rows.",
        line=last.line_at(len(last.data.rstrip())),
    )


_Place = tuple[Block, int]


@dataclass
class _Level:
    """The attributes of the table, or of one open relational attribute."""

    owner: Attribute | None
    attributes: list[Attribute] = field(default_factory=list)
    places: dict[str, _Place] = field(default_factory=dict)


class _Parser:
    def __init__(self) -> None:
        self.relation: str | None = None
        self.levels = [_Level(None)]

    def take(self, kinds: list[int], words: list[str], place: _Place) -> None:
        try:
            self._declare(kinds, words, place)
        except InputError as error:
            raise InputError(error.problem, line=place[0].line_at(place[1])) from None

    def finish(self, place: _Place) -> Header:
        level = self.levels[-1]
        if self.relation is not None and level.owner is None and level.attributes:
            return Header(self.relation, tuple(level.attributes))
        missing = "@relation and a name" if self.relation is None else "an @attribute line"
        if level.owner is not None:
            missing = f"@end {level.owner.name}"
        raise InputError(f"found @data, but {missing} must come before it.", line=place[0].line_at(place[1]))

    def _declare(self, kinds: list[int], words: list[str], place: _Place) -> None:
        keyword = words[0].lower()
        if self.relation is None:
            if keyword != "@relation" or len(words) < 2:
                raise InputError(f"an ARFF file starts with @relation and a name; found {excerpt(' '.join(words))}.")
            self.relation = " ".join(words[1:])
        elif keyword == "@attribute":
            self._add(_attribute(kinds, words), place)
        elif keyword == "@end" and (owner := self.levels[-1].owner):
            if words[1:2] != [owner.name] or not self.levels[-1].attributes:
                raise InputError(f"expected one or more attributes and then @end {owner.name}.")
            children = tuple(self.levels.pop().attributes)
            self.levels[-1].attributes[-1] = replace(owner, children=children)
        elif keyword not in _KEEL_KEYWORDS:
            raise InputError(f"expected @attribute or @data; found {excerpt(' '.join(words))}. Comments start with %.")

    def _add(self, attribute: Attribute, place: _Place) -> None:
        level = self.levels[-1]
        block, position = first = level.places.setdefault(attribute.name, place)
        if first is not place:
            raise InputError(
                f"attribute {excerpt(attribute.name)} is already declared on line {block.line_at(position)}. "
                "Rename one of them."
            )
        level.attributes.append(attribute)
        if attribute.kind == RELATIONAL:
            self.levels.append(_Level(attribute))
        if len(level.attributes) > MAX_ATTRIBUTES or len(self.levels) > MAX_NESTING + 1:
            raise LimitError(
                f"the header passes the limit of {MAX_ATTRIBUTES:,} attributes or of {MAX_NESTING} levels of "
                f"relational nesting, on line {block.line_at(position)}."
            )


def _attribute(kinds: list[int], words: list[str]) -> Attribute:
    if len(words) < 3 or kinds[1] > QUOTED:
        hint = " Labels go in curly braces, as in {yes,no}." if "(" in words[-1] else ""
        raise InputError(f"an attribute needs a name and a type; found {excerpt(' '.join(words))}.{hint}")
    name = words[1]
    if kinds[2] == OPEN:
        end = kinds.index(CLOSE) if CLOSE in kinds else 0
        if not end or OPEN in kinds[3:end]:
            raise InputError(
                f"the labels of {excerpt(name)} must end with }} on this line. Quote any label that holds % {{ }} or '."
            )
        labels = tuple(words[3:end])
        if len(set(labels)) < len(labels):
            raise InputError(
                f"attribute {excerpt(name)} lists the label {excerpt(Counter(labels).most_common(1)[0][0])} twice. "
                "Remove one, or quote labels that hold spaces."
            )
        return Attribute(name, NOMINAL, labels, weight=_weight(kinds, words, end + 1))
    kind = _TYPES.get(words[2].lower().partition("[")[0])
    if kind is None:
        hint = f" If the name has spaces, quote it: '{name} {words[2]}'." if len(words) > 3 else ""
        raise InputError(
            f"attribute {excerpt(name)} has the unknown type {excerpt(words[2])}. The types are numeric, real, "
            "integer, string, date, relational, and labels in curly braces, as in {yes,no}."
            + ("" if "(" in name + words[2] else hint)
        )
    if kind == DATE and len(words) > 3 and kinds[3] in (WORD, QUOTED):
        pattern_parts(words[3])
        return Attribute(name, DATE, date_format=words[3], weight=_weight(kinds, words, 4))
    return Attribute(name, kind, weight=_weight(kinds, words, 3))


def _weight(kinds: list[int], words: list[str], at: int) -> float:
    if kinds[at : at + 3 : 2] != [OPEN, CLOSE]:
        return 1.0
    try:
        return float(words[at + 1])
    except ValueError:
        raise InputError(f"an attribute's weight must be a number; found {excerpt(words[at + 1])}.") from None
