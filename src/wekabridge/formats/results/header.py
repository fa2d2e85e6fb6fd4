"""What a saved result says beside its rows: the format's version, the settings, and what its items mean."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wekabridge.arrays.texts import encode_texts
from wekabridge.errors import InputError, excerpt
from wekabridge.formats.results.names import is_savable
from wekabridge.model.itemsets import ITEMSET_KINDS, Itemsets
from wekabridge.model.recommending import best_sellers
from wekabridge.model.results import known_catalog_size
from wekabridge.model.rules import Rules
from wekabridge.model.settings import Provenance, as_json
from wekabridge.model.vocabulary import Item

FORMAT_VERSION = 2
MOST_BASKETS = 3_000_000_000  # a product of two counts fits 64 bits
MOST_LABELS_KEPT = 100  # of an attribute that is not binned, beside those that the rows name
SETTINGS = "settings"


@dataclass(frozen=True)
class ResultHeader:
    baskets: int | None = None  # 0 where the number is not known, as in SPMF's output
    distinct_items: int = 0  # 0 where it is not known
    kind: str | None = None
    provenance: Provenance = field(default_factory=Provenance)
    attributes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    flags: tuple[str, ...] = ()  # the other columns of a table with attributes
    has_numbers: bool = False  # whether some items are not texts
    codes: dict[Item, Item] = field(default_factory=dict)  # of the items that are shown by a description
    best_sellers: tuple[tuple[Item, int], ...] = ()  # of the data of rules, with their counts


def header_text(result: Itemsets | Rules) -> str:
    """One line of JSON."""
    vocabulary, used = result.vocabulary, result._used_items()
    attributes = {
        name: labels if name in vocabulary.edges else labels[:MOST_LABELS_KEPT]
        for name, labels in vocabulary.attributes.items()
    }
    flags = []
    if attributes and vocabulary.origins:
        flags = [name for name, label in vocabulary.meanings if label is None]
    sellers = [pair for pair in best_sellers(result) if is_savable(pair[0])] if isinstance(result, Rules) else []
    codes = []
    if vocabulary.codes:
        named = dict.fromkeys([*vocabulary.array[used].tolist(), *(name for name, _ in sellers)])
        codes = [[name, vocabulary.codes[name]] for name in named if name in vocabulary.codes]
    header = {
        "version": FORMAT_VERSION,
        "baskets": result.n,
        "distinct_items": known_catalog_size(result),
        "kind": result.kind if isinstance(result, Itemsets) else None,
        SETTINGS: result.settings,
        "stated": result.provenance.stated,
        "attributes": attributes,
        "flags": flags,
        "items": {"codes": codes, "best_sellers": sellers} if codes or sellers else None,
        "has_numbers": not all(isinstance(name, str) for name in vocabulary.array[np.flatnonzero(used)]),
    }
    return json.dumps(
        {name: own for name, own in header.items() if own or name == "baskets"}, separators=(",", ":"), default=as_json
    )


def parse_header(text: str) -> ResultHeader:
    try:
        return header_of(json.loads(text))
    except (json.JSONDecodeError, RecursionError):
        raise InputError(f"its settings are cut short or edited: {excerpt(text)}. Save the result again.") from None


def header_of(document: object) -> ResultHeader:
    """Version 1 had only its number here. What it did not save stays unknown."""
    version = document.get("version", 1) if isinstance(document, dict) else None
    if type(version) is int and version > FORMAT_VERSION:
        raise InputError(f"it has format version {version}, which needs a newer wekabridge.")
    if version not in (1, FORMAT_VERSION):
        raise InputError(f"its settings name no format version; found {excerpt(document)}. Save the result again.")
    encode_texts([json.dumps(document, ensure_ascii=False)])  # refuses escapes that are not text
    settings = _field(document, SETTINGS, {}, _is_mapping)
    provenance = Provenance(
        _field(settings, "data", None, _is_text),
        _field(settings, "read_as", "", _is_text),
        _field(settings, "reading", {}, _is_mapping),
        tuple(_field(document, "stated", (), _are_texts)),
        tuple(_field(settings, "preparation", (), _are_steps)),
        _field(settings, "thresholds", {}, _is_mapping),
        tuple(_field(settings, "steps", (), _are_steps)),
    )
    attributes = _field(document, "attributes", {}, lambda own: _is_mapping(own) and all(map(_are_texts, own.values())))
    items = _field(document, "items", {}, _is_mapping)
    return ResultHeader(
        _field(document, "baskets", None, _is_count),
        _field(document, "distinct_items", 0, _is_count),
        _field(document, "kind", None, lambda own: own in ITEMSET_KINDS),
        provenance,
        {name: tuple(labels) for name, labels in attributes.items()},
        tuple(_field(document, "flags", (), _are_texts)),
        _field(document, "has_numbers", False, lambda own: isinstance(own, bool)),
        dict(_field(items, "codes", (), lambda own: _are_pairs(own, is_savable))),
        tuple(map(tuple, _field(items, "best_sellers", (), lambda own: _are_pairs(own, _is_count)))),
    )


def _field(fields: Any, name: str, default: object, is_valid: Callable[[Any], bool]) -> Any:
    value = fields.get(name)
    if value is not None and not is_valid(value):
        raise InputError(f"its settings have {excerpt(value)} for {name}, which cannot be. Save the result again.")
    return default if value is None else value


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_mapping(value: object) -> bool:
    return isinstance(value, dict)


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value <= MOST_BASKETS


def _are_pairs(value: object, is_second: Callable[[object], bool]) -> bool:
    """Of an item and something about it."""
    return isinstance(value, list) and all(
        isinstance(pair, list) and len(pair) == 2 and is_savable(pair[0]) and is_second(pair[1]) for pair in value
    )


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _are_steps(value: object) -> bool:
    def is_step(step: object) -> bool:
        if not isinstance(step, dict) or not isinstance(categories := step.get("categories", {}), dict):
            return False
        return _is_text(step.get("step")) and all(isinstance(each, str | int | float) for each in categories.values())

    return isinstance(value, list) and all(map(is_step, value))
