"""Whether a file will read back as what was written, found by reading a copy of its first rows."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from wekabridge.errors import InputError, as_arguments
from wekabridge.formats.content import Cells
from wekabridge.formats.registry import has_schema, write_table
from wekabridge.model.dataset import Dataset
from wekabridge.model.transactions import Transactions
from wekabridge.reading.body import Body
from wekabridge.reading.execution import execute
from wekabridge.reading.files import open_content, ways_of, whole
from wekabridge.reading.inference.choice import SAMPLE_CELLS, Tables, infer, sample_height
from wekabridge.reading.kinds import NO_NUMBER, are_numbers, as_dates
from wekabridge.reading.options import ReadOptions, WrittenLayout
from wekabridge.reading.parts import baskets_of
from wekabridge.reading.plans import Plan
from wekabridge.reading.spelling import clean_names
from wekabridge.storage.attributes import NOMINAL
from wekabridge.storage.tables import rows_between, stored_column
from wekabridge.writing.baskets import SEPARATORS, arff_of_baskets, onehot_id_name, separator_of, write_baskets
from wekabridge.writing.tables import arrow_table


def _rows_to_copy(width: int) -> int:
    """More than any reading is inferred from."""
    return sample_height(SAMPLE_CELLS // max(width, 1)) + 2


def note_on_baskets(baskets: Transactions, layout: WrittenLayout, suffix: str) -> str | None:
    """The options that reading will need, if any. Raises where none would do."""
    is_wide = layout == "onehot" or suffix == ".arff"
    first, copy = baskets[: _rows_to_copy(len(baskets.items) if is_wide else 1)], io.BytesIO()
    if suffix == ".arff":
        copy.writelines(arff_of_baskets([first], "baskets", False))
        attempts: list[ReadOptions] = [{}, {"layout": "table"}, {"layout": "table", "id": []}]
    else:
        write_baskets([first], copy, layout, suffix)
        stated = ReadOptions(layout=layout)
        if layout == "onehot" and baskets.ids is not None:
            stated["id"] = onehot_id_name(baskets)
        headed = stated if has_schema(suffix) else stated | {"header": layout != "basket"}
        unsplit = headed | {"separator": separator_of(layout, suffix)}
        attempts = [{}, stated, headed, unsplit, unsplit | {"skip_rows": 0}, ReadOptions(id=[]) | headed]

    def is_same(plan: Plan, cells: Cells) -> bool:
        found = baskets_of(execute(plan, whole(cells)), plan)
        known = {name: at for at, name in enumerate(clean_names(first.vocabulary.texts, {}))}
        ids = np.array([known.get(name, len(known)) for name in clean_names(found.vocabulary.texts, {})], np.int32)
        return bool(found.rows.as_sets(ids) == first.rows)

    return _note(_first_that_reads(copy, suffix, attempts, "never", is_same))


def note_on_table(data: Dataset, suffix: str) -> str | None:
    """For `read_table`. Only CSV, TSV and xlsx leave anything to infer."""
    if suffix == ".arff" or has_schema(suffix):
        return None
    first, copy = rows_between(data, 0, _rows_to_copy(len(data.attributes))), io.BytesIO()
    table = arrow_table(first, suffix)
    write_table(table, copy, suffix)

    def is_same(plan: Plan, cells: Cells) -> bool:
        names = [name.strip() for name in table.column_names]
        return list(plan.names) == names and len(Body.of(plan, whole(cells)).chunk) == len(first)

    headed = ReadOptions(layout="table", header=True)
    unsplit = headed | {"separator": SEPARATORS.get(suffix, ","), "skip_rows": 0}
    options = _first_that_reads(copy, suffix, [{"layout": "table"}, headed, unsplit], "always", is_same)
    del options["layout"]
    if coded := [
        each.name for at, each in enumerate(data.attributes) if each.kind == NOMINAL and _look_typed(data, at)
    ]:
        options["nominal"] = coded
    return _note(options)


def _look_typed(data: Dataset, position: int) -> bool:
    """Whether the labels in use would be taken for numbers or dates."""
    labels = data.attributes[position].labels
    if not any(label[-1:].isdigit() for label in labels):
        return False
    used = [labels[code] for code in np.unique(stored_column(data, position)).tolist() if code >= 0]
    return are_numbers([label for label in used if label not in NO_NUMBER], False) or as_dates(used) is not None


def _first_that_reads(
    copy: io.BytesIO,
    suffix: str,
    attempts: Iterable[ReadOptions],
    tables: Tables,
    is_same: Callable[[Plan, Cells], bool],
) -> ReadOptions:
    copy.name = f"copy{suffix}"
    for options in attempts:
        copy.seek(0)
        with suppress(InputError), open_content(copy, options) as content:
            if is_same(*infer(ways_of(content, options), options, tables)):
                return options
    raise InputError(
        f"this data would not read back the same from such a {suffix or 'CSV'} file. Write another layout, or ARFF."
    )


def _note(options: ReadOptions) -> str | None:
    return f"To read this file back the same, pass {as_arguments(options)}." if options else None
