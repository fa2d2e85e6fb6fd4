"""Writing a result, in the form that a file's extension names."""

from __future__ import annotations

from typing import IO

import numpy as np
import pyarrow as pa

from wekabridge.arrays.texts import arrow_numbers, number_texts, side_by_side, texts_from, whole_text
from wekabridge.formats.records import json_records
from wekabridge.formats.registry import write_table
from wekabridge.formats.results.header import SETTINGS, header_text
from wekabridge.formats.results.names import json_sets
from wekabridge.formats.results.tables import SET_COLUMNS, result_table
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.measure_names import MeasureNames
from wekabridge.model.rules import Rules
from wekabridge.model.vocabulary import is_int64, set_lists, set_texts

RESULT_SUFFIXES = (".csv", ".tsv", ".json", ".parquet", ".xlsx", ".md", ".tex")


def write_result(result: Itemsets | Rules, stream: IO[bytes], suffix: str, measures: MeasureNames = ()) -> None:
    if suffix in (".md", ".tex"):
        stream.write((result.to_markdown if suffix == ".md" else result.to_latex)(measures).encode() + b"\n")
    elif suffix == ".xlsx":
        from wekabridge.formats.results.sheets import write_sheets

        write_sheets(result, stream, measures)
    elif suffix == ".parquet":
        names = result.vocabulary.array[result._used_items()].tolist()
        fit_a_list = all(isinstance(name, str) for name in names) or all(map(is_int64, names))
        table = result_table(result, measures, set_lists if fit_a_list else json_sets)
        write_table(table.replace_schema_metadata({"wekabridge": header_text(result)}), stream, suffix)
    elif suffix == ".json":
        stream.write(f'{header_text(result)[:-1]},"{type(result).__name__.lower()}": '.encode())
        stream.writelines(json_records(result_table(result, measures), SET_COLUMNS))
        stream.write(b"}\n")
    else:
        write_table(_with_header_column(result_table(result, measures), header_text(result)), stream, suffix)


def _with_header_column(table: pa.Table, header: str) -> pa.Table:
    """Text has no place for a header that every reader skips, so it goes in the first cell of a last column."""
    if not table.num_rows:
        return table.append_column(f"{SETTINGS} {header}", texts_from([]))
    places = np.ones(table.num_rows, np.int8)
    places[0] = 0
    cells = pa.DictionaryArray.from_arrays(arrow_numbers(places), texts_from([header, ""]))
    return table.append_column(SETTINGS, cells)


def plain_text(itemsets: Itemsets) -> str:
    """`A,B,E - 4` lines and a closing count."""
    names, counts = set_texts(itemsets.sets, itemsets.vocabulary, ","), number_texts(itemsets.counts)
    lines = side_by_side(len(itemsets), names, " - ", counts, "\n")
    return f"{whole_text(lines)}Number of {itemsets.kind} itemsets: {len(itemsets)}"
