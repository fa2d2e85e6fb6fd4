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

    def clean(name: str) -> str | None:
        if not name.isascii():
            name = normalize("NFC", (narrowed(name) if fold_width else name).strip(_INVISIBLE).replace("\xa0", " "))
        return (name.lower() if lowercase else name).strip() or None

    return [
        name
        if not isinstance(name, str)
        else (name.strip() or None)
        if name.isascii() and not lowercase
        else clean(name)
        for name in names
    ]
