"""How a source is to be read. Whatever is left as None is worked out from the data."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from wekabridge.errors import InputError, nearest_hint, require_choice, require_whole

TEXT_LAYOUTS = ("emoji", "words", "sentences")
WRITTEN_LAYOUTS = ("basket", "long", "onehot")
LAYOUTS = (*WRITTEN_LAYOUTS, "table", *TEXT_LAYOUTS)
SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}

Names = str | int | Sequence[str | int]
Bins = int | str | Sequence[float]


@dataclass(frozen=True)
class Reading:
    layout: str | None = None
    id: Names | None = None
    item: Names | None = None
    ignore: Names | None = None
    nominal: Names | None = None
    bins: Bins | Mapping[str, Bins] | None = None
    keep: str | Collection[str] | None = None
    lowercase: bool = False
    weights: str | None = None
    separator: str | None = None
    item_separator: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    sheet: str | None = None
    encoding: str | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Reading:
        known = [each.name for each in fields(cls)]
        for name in options.keys() - set(known):
            raise InputError(f"unknown argument `{name}=`.{nearest_hint(name, known)}")
        return cls(**options)

    @property
    def named_columns(self) -> list[str | int]:
        """The columns given as `id` and `item`."""
        given = [names for names in (self.id, self.item) if names is not None]
        return [name for names in given for name in ([names] if isinstance(names, str | int) else names)]

    def __post_init__(self) -> None:
        for name in ("id", "item", "ignore", "nominal", "bins", "keep"):
            if hasattr(value := getattr(self, name), "tolist"):  # an array, or a frame's columns
                object.__setattr__(self, name, value.tolist())
        if self.layout is None and self.keep is not None:
            object.__setattr__(self, "layout", "emoji")
        if self.layout is not None:
            require_choice("layout", self.layout, LAYOUTS)
        if self.keep is not None and self.layout != "emoji":
            raise InputError('`keep=` chooses emoji, so it goes with `layout="emoji"`.')
        if self.weights is not None:
            require_choice("weights", self.weights, ("repeat", "ignore"))
        if self.skip_rows is not None:
            require_whole("skip_rows", self.skip_rows, 0)
        for name in ("separator", "item_separator"):
            object.__setattr__(self, name, separator_from(name, getattr(self, name)))


def separator_from(argument: str, value: str | None) -> str | None:
    by_name = {name: mark for mark, name in SEPARATOR_NAMES.items()} | {"\\t": "\t"}
    value = by_name.get(value, value) if value else value
    if value is not None and (len(value) != 1 or not value.isascii() or value in '"\r\n'):
        raise InputError(f"`{argument}=` must be one character or one of {', '.join(by_name)}; found {value!r}.")
    return value
