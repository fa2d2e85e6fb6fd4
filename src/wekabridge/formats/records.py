"""Frames of results, such as neighbours or recommendations, as Arrow tables and as text."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import pyarrow as pa

from wekabridge.arrays.texts import Texts, pick, texts_from
from wekabridge.display.tables import text_table
from wekabridge.display.words import printable


def _spelled(cell: object) -> str:
    return ", ".join(sorted(map(str, cell))) if isinstance(cell, frozenset) else str(cell)


def _texts(series: Any, spell: Any) -> Texts:
    codes, distinct = series.factorize(use_na_sentinel=False)
    return pick(texts_from(map(spell, distinct)), codes)


def _for_programs(cell: object) -> str:
    return json.dumps(sorted(map(str, cell)), ensure_ascii=False) if isinstance(cell, frozenset) else str(cell)


def frame_table(frame: Any) -> Any:
    columns = {
        name: own.to_numpy() if own.dtype.kind in "iufb" else _texts(own, _for_programs) for name, own in frame.items()
    }
    return pa.table(columns)


def frame_text(frame: Any, rows: int | None) -> str:
    first = frame.iloc[:rows]
    numbers = {name: np.asarray(own) for name, own in first.items() if own.dtype.kind in "iuf"}
    texts = {name: _texts(first[name], lambda cell: printable(_spelled(cell))) for name in first if name not in numbers}
    return text_table(numbers | texts, len(frame) - len(first))
