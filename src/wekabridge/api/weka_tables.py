"""Getting data into the form that Weka takes."""

from __future__ import annotations

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from wekabridge.api.coercion import is_live, reading_of, recorded, without_java
from wekabridge.errors import AmbiguousError
from wekabridge.formats.arff import format as arff
from wekabridge.formats.arff.format import DatasetTable
from wekabridge.formats.arff.reading import parse_arff
from wekabridge.formats.content import Cells
from wekabridge.formats.delimited import format as delimited
from wekabridge.formats.registry import format_of
from wekabridge.formats.sources import file_name_of, is_source, is_url, opened
from wekabridge.model.dataset import Dataset
from wekabridge.model.settings import Provenance
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.reading.datasets import prepared, with_labels
from wekabridge.reading.files import open_content
from wekabridge.reading.likeness import alike, provenance_of
from wekabridge.reading.memory import is_tabular
from wekabridge.reading.options import ReadOptions, checked, names_a_table
from wekabridge.reading.route import data_name, finished, is_folder_of_documents, read, read_content
from wekabridge.verify.findings import CheckReport
from wekabridge.weka import runs
from wekabridge.weka.algorithms import miner_for
from wekabridge.weka.filters import filter_of, members
from wekabridge.weka.options import Options
from wekabridge.writing.arff_baskets import dataset_of_baskets, is_too_wide_for_dense


class WekaTable(NamedTuple):
    data: Dataset
    text: bytes | None  # the ARFF that it was read from, unchanged
    declared: bool  # the order of its columns and labels is the user's own
    provenance: Provenance
    baskets: Vocabulary | None = None  # of the baskets that it was made from


def table_for_weka(data: Any, options: Mapping[str, object], settings: Options | None) -> WekaTable:
    if settings is not None and settings.filter is not None:
        if any(each.names_positions for each in members(filter_of(settings.filter))):
            return table_for_filters(data, options)
        return _table(data, options, keeps_ids=False)
    table = _table(data, options, keeps_ids=False, may_be_sparse=not (settings and settings.class_rules))
    return table if table.declared or table.baskets else table._replace(data=with_labels(table.data))


def is_plain_table(data: object, options: Mapping[str, object]) -> bool:
    """A file or a frame, with options that say at most how to get at its cells."""
    return options.keys() <= {"separator", "encoding", "skip_rows", "sheet"} and (is_source(data) or is_tabular(data))


def table_for_filters(data: Any, options: Mapping[str, object]) -> WekaTable:
    """With every column in the place where Weka would have it, unless the data is baskets or the options say more."""
    if not is_plain_table(data, options):
        return _table(data, options, keeps_ids=True)
    data = rereadable(data)
    with suppress(AmbiguousError):
        table = _table(reopened(data), options, keeps_ids=True)
        if table.declared or table.provenance.reading.get("layout") not in ("table", "onehot"):
            return table
    layout = "weka" if is_csv(data, options) else "table"
    return _table(reopened(data), {**options, "layout": layout}, keeps_ids=True)


def rereadable(data: Any) -> Any:
    """An open file or a URL is read once, and kept."""
    is_read_once = hasattr(data, "read") or is_url(data)
    if not is_read_once or is_tabular(data):
        return data
    with opened(data) as file:
        content = file.stream.read()
    kept = io.BytesIO(content.decode(file.charset, "replace").encode() if file.charset else content)
    kept.name = file_name_of(data)
    return kept


def reopened(data: Any) -> Any:
    if isinstance(data, io.BytesIO):
        data.seek(0)
    return data


def is_csv(data: Any, options: Mapping[str, object]) -> bool:
    if not is_source(data) or is_folder_of_documents(data, checked(options)):
        return False
    with open_content(reopened(data), checked(options)) as content:
        return format_of(content) is delimited


def long_dense_arff(data: Any) -> bytes | None:
    """The text of such a file, which Weka will most likely be given as it stands and with the options as they are."""
    if not is_source(data):
        return None
    with open_content(data, {}) as content:
        if format_of(content) is not arff or b"\n{" in content.head.data:
            return None
        blocks = [block.data for block in content.blocks()]
    return b"".join(blocks) if len(blocks) > 1 else None


def _table(data: Any, options: Mapping[str, object], *, keeps_ids: bool, may_be_sparse: bool = True) -> WekaTable:
    declared, data = isinstance(data, Dataset) or is_live(data), without_java(data)
    reading = reading_of(data, options)
    as_table = replace(provenance_of("a table", ReadOptions(layout="table") | reading, reading), data=data_name(data))
    if is_source(data) and not is_folder_of_documents(data, reading):
        with open_content(data, reading) as content:
            declared = format_of(content) is arff
            if declared and names_a_table(reading):
                blocks = list(content.blocks())
                parsed = parse_arff(iter(blocks))
                own = alike([Cells(DatasetTable(parsed))], reading) if "like" in reading else reading
                table = prepared(parsed, own)
                text = b"".join(block.data for block in blocks) if table is parsed else None
                return WekaTable(table, text, True, as_table)
            found = finished(read_content(content, reading, "natural", keeps_ids=keeps_ids), data, reading)
    else:
        found = read(data, reading, "natural", keeps_ids=keeps_ids)
    if isinstance(found, Dataset):
        return WekaTable(found, None, declared or reading.get("layout") == "weka", as_table)
    # With "f" declared first, the same rules come out with and without -Z, and from FPGrowth.
    table = dataset_of_baskets(found, sparse=may_be_sparse and is_too_wide_for_dense(found), presence=("f", "t"))
    return WekaTable(table, None, False, found.provenance, found.vocabulary)


def prepare_run(
    data: Any, reading: Mapping[str, object], settings: Options, presence_only: bool
) -> tuple[WekaTable, Options]:
    """The table that Weka is given, and the options that it is run with."""
    table = table_for_weka(data, reading, settings)
    return table, miner_for(table.data, settings).presence_options() if presence_only else settings


def recorded_run(run: runs.WekaRun, table: WekaTable) -> runs.WekaRun:
    thresholds = {"algorithm": run.algorithm, "options": run.options, "engine": run.engine}
    rules = run.rules
    if table.baskets is not None:  # their items are no attributes, although Weka was given them as such
        rules = replace(rules, vocabulary=replace(rules.vocabulary, attributes=table.baskets.attributes))
    return replace(run, rules=recorded(rules, table.provenance.mined(thresholds)))


def recorded_check(report: CheckReport, of_data: Provenance) -> CheckReport:
    provenance = of_data.mined({"checked": report.tool, "under": report.scope or None})
    missing = None if report.missing is None else recorded(report.missing, provenance)
    return replace(report, rules=recorded(report.rules, provenance), missing=missing)
