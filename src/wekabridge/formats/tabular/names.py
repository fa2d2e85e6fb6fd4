"""What a column's name says about its role."""

from __future__ import annotations

import re
from functools import lru_cache

_NUMBERING = frozenset({"id", "no", "nr", "num", "number", "key", "code"})
_BASKET = frozenset(
    "basket bill cart client customer index invoice member order receipt row session ticket tid trans "  # noqa: SIM905
    "transaction txn unnamed user doc document post tweet".split()
)
_ITEM = frozenset({"item", "itemset", "product", "article", "sku", "description", "stock", "goods"})
_TEXT = frozenset({"text", "tweet", "post", "message", "content", "body", "comment", "review"})
_SLOT = re.compile(r"(?:(?:item|product|article|column|col|v|x)[ _.#-]*)?\d+", re.IGNORECASE)
_CODE = re.compile(r"(\D{0,12})\d[\d_-]*")


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    parts = re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[^\x00-\x7f]+", name.replace("(s)", ""))
    words = [part.lower() for part in parts]
    words = [word if word in _BASKET | _ITEM else word.removesuffix("s") for word in words]
    stems = [re.fullmatch(r"(.{3,}?)(?:id|no|number|name|description|code)?", word) for word in words]
    return frozenset(
        stem[1] if stem and stem[1] in _BASKET | _ITEM else word for word, stem in zip(words, stems, strict=True)
    )


def names_an_id(name: str) -> bool:
    words = _words(name)
    return name.strip() in ("", "#") or (bool(words & (_BASKET | {"id"})) and words <= _BASKET | _NUMBERING)


def names_an_item(name: str) -> bool:
    words = _words(name)
    return bool(words & _ITEM) and words <= _ITEM | _NUMBERING | {"name", "list", "bought", "purchased"}


def names_a_text(name: str) -> bool:
    return bool(_words(name)) and _words(name) <= _TEXT


def names_a_slot(name: str) -> bool:
    """`Item 1`, `V2`, or the bare numbers that pandas gives to columns."""
    return _SLOT.fullmatch(name.strip()) is not None


def code_prefix(value: object) -> str | None:
    """What precedes the digits of an id such as `T100`; None for other values."""
    found = _CODE.fullmatch(str(value))
    return found[1] if found else None
