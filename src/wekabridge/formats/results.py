"""Saving itemsets and rules. Every row carries its counts, so a saved result loads again whole.

In CSV and xlsx a set is a JSON array. That is lossless, and a cell that starts with [ is never a formula.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

import numpy as np
import pyarrow as pa

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.texts import (
    Pieces,
    Texts,
    arrow_numbers,
    number_texts,
    pick,
    side_by_side,
    text_buffers,
    texts_from,
    whole_text,
)  # fmt: skip
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.results import catalog_size
from wekabridge.model.rule_arrays import compacted, numeric_columns
from wekabridge.model.rules import Rules
from wekabridge.model.vocabulary import Vocabulary, set_texts
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import map_lazily

RESULT_SUFFIXES = (".csv", ".tsv", ".json", ".parquet", ".xlsx")
FORMAT_VERSION = 1
ROWS_AT_ONCE = 20_000
Result = Itemsets | Rules


def _json_text(name: object) -> str:
    return json.dumps(name if type(name) in (int, float, bool) else str(name), ensure_ascii=False)


def _set_column(sets: Ragged, vocabulary: Vocabulary, *, as_lists: bool) -> Any:
    sets = sets.as_sets()
    if not as_lists:
        return Pieces(texts_from(map(_json_text, vocabulary.names))).join(sets, ",", "[", "]")
    whole = all(type(name) is int and abs(name) < 2**63 for name in vocabulary.names)
    names = pa.array(vocabulary.names, pa.int64()) if whole else texts_from(vocabulary.texts)
    return pa.LargeListArray.from_arrays(sets.indptr, names.take(sets.indices))


def result_table(
    result: Result,
    measures: Sequence[str] = (),
    *,
    as_lists: bool = False,
    further: Mapping[str, Array] | None = None,
) -> Any:
    n, catalog = np.full(len(result), result.n), np.full(len(result), catalog_size(result))
    if isinstance(result, Itemsets):
        sets = _set_column(result.sets, result.vocabulary, as_lists=as_lists)
        columns = {
            "support": result.measure("support"),
            "itemsets": sets,
            "count": result.counts,
            **result.annotations,
        }
        columns |= {"kind": pick(texts_from([result.kind]), np.zeros(len(result))), "baskets": n}
    else:
        rules = compacted(result)
        sides = _set_column(rules.sides, rules.vocabulary, as_lists=as_lists)
        columns = {}
        for name, rows in (("antecedents", rules.antecedents), ("consequents", rules.consequents)):
            rows = arrow_numbers(rows.astype(np.int32))
            columns[name] = sides.take(rows) if as_lists else pa.DictionaryArray.from_arrays(rows, sides)
        columns |= numeric_columns(rules, measures) | dict(rules.annotations)
        columns |= {"antecedent_count": rules.antecedent_counts, "consequent_count": rules.consequent_counts}
        columns |= {"baskets": n, "distinct_items": catalog}
    return as_arrow_table(columns | dict(further or {}))


def as_arrow_table(columns: Mapping[str, Any]) -> Any:
    arrays = [arrow_numbers(each) if isinstance(each, np.ndarray) else each for each in columns.values()]
    return pa.Table.from_arrays(arrays, names=list(columns))


def json_records(table: Any, verbatim: Sequence[str] = ("itemsets", "antecedents", "consequents")) -> Iterator[Any]:
    """A JSON array of objects. Infinity and NaN, which JSON lacks, are null."""

    def spell(part: Any) -> memoryview:
        columns: list[Texts | str] = [",\n"]
        for at, (name, column) in enumerate(zip(part.column_names, part.columns, strict=True)):
            columns += [
                f"{', ' if at else '{'}{json.dumps(name)}: ",
                _json_values(column.combine_chunks(), name in verbatim),
            ]
        return text_buffers(side_by_side(part.num_rows, *columns, "}"))[1]

    yield b"["
    parts = (table.slice(start, ROWS_AT_ONCE) for start in range(0, table.num_rows, ROWS_AT_ONCE))
    for at, chunk in enumerate(map_lazily(spell, parts)):
        yield chunk if at else chunk[1:]
    yield b"\n]"


def _json_values(column: Any, verbatim: bool) -> Texts:
    from wekabridge.formats.delimited.writing import distinct_texts

    texts, codes = distinct_texts(column)
    if pa.types.is_floating(column.type):
        finite = np.isfinite(column.to_numpy(zero_copy_only=False))
        codes = np.where(finite, codes, -1)
    elif not verbatim and not pa.types.is_integer(column.type) and not pa.types.is_boolean(column.type):
        texts = texts_from(map(_json_text, texts.to_pylist()))
    return Pieces(texts_from(["null"]), texts).join(Ragged.from_matrix(codes[:, None] + 1))


def write_result(result: Result, stream: IO[bytes], suffix: str, measures: Sequence[str] = ()) -> None:
    from wekabridge.formats.registry import write_table

    mixed = len({type(name) for name in result.vocabulary.names}) > 1
    table = result_table(result, measures, as_lists=suffix == ".parquet" and not mixed)
    if suffix != ".json":
        write_table(table, stream, suffix)
        return
    kind = "itemsets" if isinstance(result, Itemsets) else "rules"
    stream.write(f'{{"version": {FORMAT_VERSION}, "{kind}": '.encode())
    stream.writelines(json_records(table))
    stream.write(b"}\n")


def plain_text(itemsets: Itemsets) -> str:
    """`A,B,E - 4` lines and a closing count."""
    lines = side_by_side(
        len(itemsets),
        set_texts(itemsets.sets, itemsets.vocabulary, ","),
        " - ",
        number_texts(itemsets.counts),
        "\n",
    )
    return f"{whole_text(lines)}Number of {itemsets.kind} itemsets: {len(itemsets)}"
