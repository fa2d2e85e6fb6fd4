"""Tables for people, in a terminal and in a notebook."""

from __future__ import annotations

import html
import math
from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np

from wekabridge.arrays.texts import Texts, pick, side_by_side, texts_from, whole_text
from wekabridge.display.words import shown_width
from wekabridge.runtime.kernels import Array

# By heading. NumPy arrays, of numbers or of their spellings, align to the right, and texts to the left.
Columns: TypeAlias = Mapping[str, "Array | Texts"]
PREVIEW_ROWS = 10
WIDEST_PADDING = 40  # one long cell does not widen every line


def number_text(value: float) -> str:
    return f"{value:.2g}" if 0 < abs(value) < 1e-4 else f"{value:.4f}"


def money_texts(values: Array) -> Array:
    distinct, place = np.unique(values, return_inverse=True)
    texts = [f"{value:,.2f}" if abs(value) >= 1 else number_text(value) for value in distinct.tolist()]
    return np.array(texts, str)[place]


def probability_texts(logarithms: Array) -> Array:
    """From logarithms to base 10, so that a value below the least float is not shown as 0."""

    def spell(logarithm: float) -> str:
        if logarithm == -math.inf:
            return "<1e-323"
        if not logarithm < -300:
            return number_text(10 ** min(logarithm, 0))
        digits, _, carried = f"{10 ** (logarithm % 1):.1e}".partition("e")
        return f"{digits}e{math.floor(logarithm) + int(carried)}"

    distinct, place = np.unique(logarithms, return_inverse=True)
    return np.array(list(map(spell, distinct.tolist())), str)[place]


def distinct_cells(cells: Array | Texts) -> tuple[list[str], Array]:
    """The spellings in a column, and each row's place among them. Few numbers differ at the printed precision."""
    if not isinstance(cells, np.ndarray):
        encoded = cells.dictionary_encode()
        return encoded.dictionary.to_pylist(), np.from_dlpack(encoded.indices)
    if cells.dtype.kind == "f":
        with np.errstate(all="ignore"):
            scale = np.where(np.abs(cells) < 1e-4, 10.0 ** (1 - np.floor(np.log10(np.abs(cells)))), 1e4)
            cells = np.where(np.isfinite(scale), np.rint(cells * scale) / scale, cells)
    distinct, place = np.unique(cells, return_inverse=True)
    return list(map(number_text if cells.dtype.kind == "f" else str, distinct.tolist())), place


def _padded(heading: list[str], cells: Array | Texts) -> tuple[list[str], Texts]:
    spelled, place = distinct_cells(cells)
    texts = heading + spelled
    widths = list(map(shown_width, texts))
    width = min(max(widths), WIDEST_PADDING)
    gaps = (" " * (width - own) for own in widths)
    padded = [
        gap + text if isinstance(cells, np.ndarray) else text + gap for gap, text in zip(gaps, texts, strict=True)
    ]
    return padded[: len(heading)], pick(texts_from(padded[len(heading) :]), place)


def text_table(columns: Columns, rows_left_out: int = 0) -> str:
    """Every aligned table is drawn here. A heading may have several lines."""
    depth = max(heading.count("\n") for heading in columns) + 1
    headings: list[list[str]] = []
    parts: list[Texts | str] = []
    for at, (heading, cells) in enumerate(columns.items(), 1):
        lines = ([""] * depth + heading.split("\n"))[-depth:]
        if at < len(columns) or isinstance(cells, np.ndarray):
            lines, cells = _padded(lines, cells)
        headings.append(lines)
        parts += [cells, "  " if at < len(columns) else "\n"]
    head = "".join("  ".join(line).rstrip() + "\n" for line in zip(*headings, strict=True))
    more = f"... and {rows_left_out:,} more" if rows_left_out else ""
    return (head + whole_text(side_by_side(len(parts[0]), *parts)) + more).rstrip("\n")


def spelled_rows(columns: Columns, escape: Callable[[str], str]) -> list[tuple[str, ...]]:
    spelled = []
    for texts, place in map(distinct_cells, columns.values()):
        spelled.append(np.array(list(map(escape, texts)), object)[place].tolist())
    return list(zip(*spelled, strict=True))


def html_table(caption: str, columns: Columns) -> str:
    sides = ["right" if isinstance(cells, np.ndarray) else "left" for cells in columns.values()]
    row = "".join(f'<td style="text-align:{side}">{{}}</td>' for side in sides)
    head = "".join(f"<th>{html.escape(name)}</th>" for name in columns)
    body = "".join(f"<tr>{row.format(*cells)}</tr>" for cells in spelled_rows(columns, html.escape))
    return f"<p>{html.escape(caption)}</p><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
