"""The itemsets and rules that SPMF writes: `1 2 #SUP: 3`, and `1 ==> 2 #SUP: 3 #CONF: 0.75`."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from wekabridge.errors import InputError, excerpt
from wekabridge.formats.content import Content
from wekabridge.formats.decoding import decoded_text
from wekabridge.formats.results.header import MOST_BASKETS
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.results import REPORTED
from wekabridge.model.rules import Rules, rules_from_sides
from wekabridge.model.settings import Provenance
from wekabridge.model.transactions import Transactions

_DECIMAL = r"\d+(?:[.,]\d+)?(?:E-?\d+)?"
_LINE = re.compile(
    rf"(?:(?P<left>[^#]*?\S) +==> )?(?P<items>[^#]*?\S) +#SUP: *(?P<count>\d{{1,10}})"
    rf"(?: +#CONF: *(?P<confidence>{_DECIMAL}))?(?: +#LIFT: *(?P<lift>{_DECIMAL}))?(?: +#TID:[\d ]*)?"
)
_ORDERED = re.compile(r"(?:^| )-[12](?: |$)|^\d+(?:,\d+)+ ")


def recognises(content: Content) -> bool:
    return re.match(rb'\s*[^\n"]* #(?:SUP|UTIL): ', content.head.data[:100_000]) is not None


def read(content: Content) -> Itemsets | Rules:
    """It does not say how many baskets there were, so only counts and confidences are known."""
    lines = enumerate(decoded_text(content.blocks()).split("\n"), 1)
    rows = {number: _parsed(line.strip(), number) for number, line in lines if line.strip()}
    first = next(iter(rows.values()))
    for number, row in rows.items():
        if bool(row["left"]) != bool(first["left"]):
            raise InputError("it mixes itemsets and rules. Keep each in a file of its own.", line=number)
    counts = np.array([int(row["count"]) for row in rows.values()], np.int64)
    sides = [row[side].split() for side in ("left", "items") for row in rows.values() if row[side]]
    sets = Transactions.from_lists(sides)
    shared: dict[str, Any] = {
        "counts": counts, "n": 0, "vocabulary": sets.vocabulary, "searched_items": 0, "knows_all_items": False,
        "provenance": Provenance(read_as="the output of SPMF"),
    }  # fmt: skip
    if not first["left"]:
        return Itemsets(sets=sets.rows, kind="given", **shared)
    names = [name for name in ("confidence", "lift") if first[name]]
    reported = {REPORTED + name: np.array([_decimal(row[name]) for row in rows.values()]) for name in names}
    return rules_from_sides(
        sets.rows.between(0, len(rows)), sets.rows.between(len(rows), len(sets)), **shared, annotations=reported,
        antecedent_counts=np.rint(counts / reported[REPORTED + "confidence"]).astype(np.int64),
    )  # fmt: skip


def _decimal(text: str | None) -> float:
    return float(text.replace(",", ".")) if text else math.nan


def _parsed(line: str, number: int) -> re.Match[str]:
    row = _LINE.fullmatch(line)
    if row and _ORDERED.search(line):
        raise InputError("it holds sequential patterns, whose order a set would lose.", line=number)
    is_apart = row and set((row["left"] or "").split()).isdisjoint(row["items"].split())
    if row and is_apart and bool(row["left"]) == bool(row["confidence"]):
        count, confidence = int(row["count"]), _decimal(row["confidence"] or "1")
        if 0 < confidence <= 1 and 0 < count <= confidence * MOST_BASKETS:
            return row
    raise InputError(
        f"expected `1 2 #SUP: 3` or `1 ==> 2 #SUP: 3 #CONF: 0.75`, as SPMF writes; found {excerpt(line)}.", line=number
    )
