"""Tables for people, in a terminal and in a notebook."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping, Sequence

import numpy as np

from wekabridge.errors import excerpt
from wekabridge.model.ragged import Ragged
from wekabridge.model.texts import Pieces, Texts, pick, side_by_side, texts_from, whole_text
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.runtime.kernels import Array

PREVIEW_ROWS = 10
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    """Control characters spelled out, so that an item can neither break a line nor steer the terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def basket_text(items: Sequence[object], most: int = 6) -> str:
    """Quoted, so that the ends of each item show."""
    shown = [excerpt(item, 30) for item in items[:most]] + [f"and {len(items) - most:,} more"] * (len(items) > most)
    return f"[{', '.join(shown)}]"


def set_texts(sets: Ragged, vocabulary: Vocabulary, separator: str = ", ") -> Texts:
    used = np.flatnonzero(sets.value_counts(len(vocabulary)))
    names = texts_from(printable(vocabulary.names[item]) for item in used.tolist())
    return Pieces(names).join(sets.as_sets(np.searchsorted(used, np.arange(len(vocabulary)))), separator)


def number_text(value: float) -> str:
    return f"{value:.2g}" if 0 < abs(value) < 1e-4 else f"{value:.4f}"


def _right_aligned(heading: str, values: Array) -> tuple[str, Texts]:
    if values.dtype.kind == "f":
        # Few values differ at the printed precision, so each is spelled once.
        with np.errstate(all="ignore"):
            scale = np.where(np.abs(values) < 1e-4, 10.0 ** (1 - np.floor(np.log10(np.abs(values)))), 1e4)
            values = np.where(np.isfinite(scale), np.rint(values * scale) / scale, values)
    distinct, place = np.unique(values, return_inverse=True)
    spelled = list(map(number_text if values.dtype.kind == "f" else str, distinct.tolist()))
    width = max(map(len, [heading, *spelled]))
    return heading.rjust(width), pick(texts_from(text.rjust(width) for text in spelled), place)


def text_table(numbers: Mapping[str, Array], heading: str, texts: Texts) -> str:
    """Numbers first and free text last, so that long names and emoji cannot misalign a column."""
    aligned = [_right_aligned(name, values) for name, values in numbers.items()]
    cells = [part for _, column in aligned for part in (column, "  ")]
    body = whole_text(side_by_side(len(texts), *cells, texts, "\n"))
    return ("  ".join([*(name for name, _ in aligned), heading]) + "\n" + body).rstrip("\n")


def html_table(caption: str, columns: Mapping[str, list[object]]) -> str:
    def cell(value: object) -> str:
        side = "left" if isinstance(value, str) else "right"
        text = number_text(value) if isinstance(value, float) else str(value)
        return f'<td style="text-align:{side}">{html.escape(text)}</td>'

    head = "".join(f"<th>{html.escape(name)}</th>" for name in columns)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in zip(*columns.values(), strict=True))
    return f"<p>{html.escape(caption)}</p><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


class Previewed:
    """Shows a caption and the first rows. Subclasses supply both."""

    def __len__(self) -> int:
        raise NotImplementedError

    def caption(self) -> str:
        raise NotImplementedError

    def _columns(self, rows: int) -> tuple[Mapping[str, Array], str, Texts]:
        """The first rows: numeric columns, then the heading and content of one text column."""
        raise NotImplementedError

    def to_text(self, rows: int | None = None) -> str:
        """An aligned table of all rows, or of the first `rows`."""
        shown = len(self) if rows is None else min(rows, len(self))
        more = f"\n... and {len(self) - shown:,} more" if shown < len(self) else ""
        return text_table(*self._columns(shown)) + more

    def __repr__(self) -> str:
        return self.caption() + (f"\n{self.to_text(PREVIEW_ROWS)}" if len(self) else "")

    def _repr_html_(self) -> str:
        numbers, heading, texts = self._columns(min(PREVIEW_ROWS, len(self)))
        columns = {heading: texts.to_pylist()} | {name: values.tolist() for name, values in numbers.items()}
        first = f" (the first {PREVIEW_ROWS})" if len(self) > PREVIEW_ROWS else ""
        return html_table(self.caption() + first, columns)
