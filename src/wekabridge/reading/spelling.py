"""Making names that look equal the same."""

from __future__ import annotations

from collections.abc import Iterable
from unicodedata import normalize

from wekabridge.model.vocabulary import Item
from wekabridge.reading.kinds import narrowed
from wekabridge.reading.options import ReadOptions

_INVISIBLE = "\ufeff\u200b"  # a byte order mark from joined files, and a zero-width space from the web


def clean_names(names: Iterable[Item | None], options: ReadOptions) -> list[Item | None]:
    """Texts are trimmed and their accents composed, so that equal-looking names are one. An empty one is no item."""
    lowercase, fold_width = options.get("lowercase"), options.get("fold_width")

    cleaned: list[Item | None] = []
    for name in names:
        if isinstance(name, str):
            if not name.isascii():
                if fold_width:
                    name = narrowed(name)
                name = normalize("NFC", name.strip(_INVISIBLE).replace("\xa0", " "))
            if lowercase:
                name = name.lower()
            name = name.strip() or None
        cleaned.append(name)
    return cleaned
