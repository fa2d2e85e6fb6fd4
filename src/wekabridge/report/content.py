"""What the page's script is given: counts, from which it derives the measures, and any further columns."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from wekabridge import measures
from wekabridge.arrays.ragged import Ragged
from wekabridge.model.rule_arrays import compacted, count_table
from wekabridge.model.rules import Rules
from wekabridge.model.settings import Json
from wekabridge.model.vocabulary import VARIATION_SELECTOR, Vocabulary
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import map_all

MOST_RULES = 500_000
COUNTS = ("a", "b", "ab", "n")
USUAL_COLUMNS = ("count", "support", "confidence", "lift", "leverage", "conviction", "mutual_information")


@dataclass
class Content:
    items: list[str]
    aliases: dict[int, list[str]]  # what else an item can be picked by
    arrays: dict[str, Array]
    columns: list[dict[str, str]] = field(default_factory=list)  # `key`, and perhaps `beside` and `differs`
    described: dict[str, dict[str, str]] = field(default_factory=dict)  # `title`, `help` and `format`, by key
    further: list[str] = field(default_factory=list)  # the keys beside the measures that can be bounded and sorted by
    leading: list[dict[str, str]] = field(default_factory=list)  # the columns before the rule: `key` and `title`
    labels: dict[str, list[str]] = field(default_factory=dict)  # the texts that the values of a column stand for
    facet: str = ""  # the column of labels to pick from
    remarks: dict[int, list[str]] = field(default_factory=dict)  # by row
    findings: list[Json] = field(default_factory=list)
    plots: tuple[str, ...] = ("scatter", "graph", "matrix")
    sort: str = "lift"
    noun: str = "rule"
    beside_name: str = ""
    first_fault: int = 1  # of the labels of `verdict`

    @classmethod
    def of_rules(cls, parts: Sequence[Rules]) -> Content:
        """The rows of these, one after the other. Items of one name are one."""
        places: dict[str, int] = {}
        aliases: dict[int, list[str]] = {}
        sides, lefts, rights, counts, first = [], [], [], [], 0
        for rules in map(compacted, parts):
            used, ids = np.flatnonzero(rules._used_items()), np.full(len(rules.vocabulary), -1)
            for item in used.tolist():
                ids[item] = place = places.setdefault(rules.vocabulary.texts[item], len(places))
                if others := _aliases(rules.vocabulary, item):
                    aliases[place] = others
            sides.append(rules.sides.as_sets(ids))
            lefts.append(rules.antecedents + first)
            rights.append(rules.consequents + first)
            counts.append(np.array(np.broadcast_arrays(*count_table(rules)), np.uint32))
            first += len(rules.sides)
        pool = Ragged.concatenate(sides)
        arrays = {"side_starts": pool.indptr, "side_items": pool.indices}
        arrays |= {"left": np.concatenate(lefts), "right": np.concatenate(rights)}
        return cls(list(places), aliases, arrays | dict(zip(COUNTS, np.hstack(counts), strict=True)))

    def __len__(self) -> int:
        return len(self.arrays["left"])

    def add(self, key: str, values: Array, title: str, help: str, format: str = "real") -> None:
        """A column that can be bounded and sorted by."""
        self.arrays[key], self.described[key] = values, {"title": title, "help": help, "format": format}
        self.further.append(key)

    def add_labels(self, key: str, texts: Sequence[str], title: str | None = None) -> None:
        places: dict[str, int] = {}
        self.arrays[key] = np.array([places.setdefault(text, len(places)) for text in texts], np.int32)
        self.labels[key] = list(places)
        if title:
            self.leading.append({"key": key, "title": title})

    def to_json(self) -> str:
        size = {"title": "Items", "help": "How many items both sides have together.", "format": "whole"}
        return json.dumps(
            {
                "items": self.items,
                "aliases": self.aliases,
                "arrays": dict(zip(self.arrays, map_all(_packed, list(self.arrays.values())), strict=True)),
                "columns": self.columns,
                "described": {"size": size} | self.described,
                "measures": ["count", *measures.BY_NAME, "size", *self.further],
                "leading": self.leading,
                "labels": self.labels,
                "facet": self.facet,
                "remarks": self.remarks,
                "findings": self.findings,
                "plots": self.plots,
                "sort": self.sort,
                "noun": self.noun,
                "besideName": self.beside_name,
                "firstFault": self.first_fault,
            }
        )


def _packed(values: Array) -> dict[str, str]:
    kind = "float64" if values.dtype.kind == "f" else "uint32"
    packed = zlib.compress(values.astype(np.dtype(kind).newbyteorder("<")).tobytes(), 1)
    return {"type": kind, "data": base64.b64encode(packed).decode()}


def _aliases(vocabulary: Vocabulary, item: int) -> list[str]:
    """Its code, or the name of its emoji."""
    name = vocabulary.names[item]
    if vocabulary.codes.get(name, name) != name:
        return [str(vocabulary.codes[name])]
    if not isinstance(name, str) or name.isascii():
        return []
    import emoji

    spellings = (emoji.demojize(each, ("", "")) for each in (name, name + VARIATION_SELECTOR))
    return [each.replace("_", " ") for each in spellings if each.isascii()][:1]
