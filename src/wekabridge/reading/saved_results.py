"""Loading saved itemsets and rules, ours and other tools'."""

from __future__ import annotations

import ast
import json
import re
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from wekabridge.arrays.item_lists import encode_arrow_lists, encode_lists
from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import InputError, excerpt, listing
from wekabridge.formats import parquet
from wekabridge.formats.content import Content
from wekabridge.formats.registry import format_of
from wekabridge.formats.results import FORMAT_VERSION, Result
from wekabridge.formats.sources import Source
from wekabridge.formats.tables import Grid
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.rule_arrays import REPORTED
from wekabridge.model.rules import rules_from_sides
from wekabridge.model.transactions import baskets_from_codes
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.reading.execution import Body
from wekabridge.reading.files import open_content, whole
from wekabridge.reading.inference.choice import infer
from wekabridge.reading.kinds import typed
from wekabridge.runtime.kernels import Array

_ANNOTATIONS = (REPORTED, "original_", "p_value", "adjusted_p_value", "log10_")


def parse_set(cell: str) -> list[Any] | None:
    """The items of `["a", "b"]` or `frozenset({'a', 'b'})`; None for any other text."""
    spelled = cell.strip()
    if spelled.startswith("frozenset("):
        spelled = re.sub(r"np\.\w+\(('(?:[^'\\]|\\.)*'|[^()']*)\)", r"\1", spelled.removeprefix("frozenset").strip())
    elif not spelled.startswith(("[", "(", "{'", '{"')):
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            return list(parse(spelled))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def _frame_with_lists(table: Any) -> Any:
    import pandas as pd

    return table.to_pandas(types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_nested(kind) else None)


def _frame_of_own_json(text: bytes) -> Any:
    """Our own files have a record a line, which Arrow parses on all cores. None for any other JSON."""
    from pyarrow import json as arrow_json

    opening, _, rest = text.partition(b"\n")
    if not re.fullmatch(rb'(\{"version": %d, "\w+": )?\[' % FORMAT_VERSION, opening) or not rest.rstrip(
        b"}\n"
    ).endswith(b"}\n]"):
        return None
    with suppress(ValueError, AttributeError):  # Arrow refuses items of mixed types
        lines = rest[: rest.rfind(b"]")].replace(b"},\n", b"}\n")
        # Declared, or Arrow would turn an item such as "2024-03-01" into a date.
        sets = {name: cell for name, cell in json.loads(lines[: lines.find(b"\n")]).items() if isinstance(cell, list)}
        schema = pa.schema(
            {
                name: pa.list_(pa.int64() if cell and type(cell[0]) is int else pa.string())
                for name, cell in sets.items()
            }
        )
        return _frame_with_lists(
            arrow_json.read_json(pa.BufferReader(lines), parse_options=arrow_json.ParseOptions(schema))
        )
    return None


def _frame_of_json(text: bytes) -> Any:
    import pandas as pd

    if (frame := _frame_of_own_json(text)) is not None:
        return frame
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not whole JSON: {error}.") from None
    if isinstance(document, dict) and document.get("version", 1) != FORMAT_VERSION:
        raise InputError(f"it has format version {document['version']}, which needs a newer wekabridge.")
    is_itemsets = isinstance(document, dict) and "itemsets" in document
    rows = document.get("itemsets" if is_itemsets else "rules") if isinstance(document, dict) else document
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError("this JSON holds no list of rules or itemsets.")
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["itemsets"] if is_itemsets else ["antecedents"])


def frame_of_content(content: Content) -> Any:
    """A saved table of results as a DataFrame, from any of the formats."""
    import pandas as pd

    if parquet.recognises(content):
        return whole(parquet.read(content)[0]).frame  # type: ignore[union-attr]
    form = format_of(content)
    if "encoding" in form.OPTIONS and content.head.data.lstrip()[:1] in (b"{", b"["):
        return _frame_of_json(b"".join(block.data for block in content.blocks()))
    plan, cells = infer(form.read(content), {"layout": "table", "header": True}, "always")
    body, columns = Body.of(plan, whole(cells)), {}
    for position in plan.items:
        column = body.column(position)
        column = typed(column, plan.decimal_comma) if isinstance(body.chunk, Grid) else column
        values = column.cells() if column.numbers is None else np.append(column.numbers, np.nan)[column.codes]
        columns[column.name] = pd.Series(values, dtype=values.dtype)
    return pd.DataFrame(columns)


def read_result(source: Source) -> Result:
    import pandas as pd

    with open_content(source, {}) as content:
        frame = frame_of_content(content)
        sides = ["itemsets"] if "itemsets" in frame else ["antecedents", "consequents"]
        counts = ["count", "baskets", *(["antecedent_count", "consequent_count"] if len(sides) == 2 else [])]
        if sides[0] not in frame or (len(frame) and not {*sides, *counts} <= set(frame.columns)):
            raise InputError(
                f"it is not a result that wekabridge saved: its columns are {listing(list(frame.columns))}. "
                "To verify another tool's rules, use check."
            )
        frame = frame.reindex(columns=list(dict.fromkeys([*frame.columns, *sides, *counts])))
        numbers = {name: _whole_numbers(frame, name) for name in counts}
        sets, vocabulary = _sets(pd.concat([frame[side] for side in sides]))
    shared: dict[str, Any] = {
        "counts": numbers["count"],
        "n": int(numbers["baskets"].max(initial=1)),
        "vocabulary": vocabulary,
        "knows_all_items": False,
    }
    shared["annotations"] = {name: frame[name].to_numpy(float) for name in frame if name.startswith(_ANNOTATIONS)}
    if len(sides) == 1:
        return Itemsets(sets=sets, kind=next(iter(frame.get("kind", ())), "frequent"), searched_items=0, **shared)
    return rules_from_sides(
        sets.between(0, len(frame)), sets.between(len(frame), len(sets)), **shared,
        antecedent_counts=numbers["antecedent_count"], consequent_counts=numbers["consequent_count"],
        searched_items=int(next(iter(frame.get("distinct_items", ())), 0)),
    )  # fmt: skip


def _whole_numbers(frame: Any, name: str) -> Array:
    import pandas as pd

    values = pd.to_numeric(frame[name], errors="coerce").to_numpy(float)
    if len(bad := np.flatnonzero(~(values >= 0) | (values != np.rint(values)))):
        raise InputError(f"row {bad[0] + 1} has {excerpt(frame[name].iloc[bad[0]])} for {name}, which is not a count.")
    return np.asarray(values, np.int64)


def _sets(column: Any) -> tuple[Ragged, Vocabulary]:
    import pandas as pd

    if isinstance(column.dtype, pd.ArrowDtype):
        baskets = baskets_from_codes(*encode_arrow_lists(pa.array(column)))
        return baskets.rows, baskets.vocabulary
    cells = column.to_numpy(object)
    codes, lists = np.arange(len(cells)), cells.tolist()
    if len(cells) and isinstance(cells[0], str):
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        try:
            lists = json.loads(f"[{','.join(distinct)}]")
        except (ValueError, TypeError):
            lists = []
        if len(lists) != len(distinct):
            bad = next(
                (cell for cell in distinct if not isinstance(cell, str) or parse_set(cell) is None),
                distinct[0],
            )
            raise InputError(f'{excerpt(bad)} is not a set of items such as ["milk","bread"].')
    baskets = baskets_from_codes(*encode_lists(lists))
    return baskets.rows.take(codes), baskets.vocabulary
