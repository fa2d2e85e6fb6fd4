"""Having the workers list files, settle how they are read, and cut them into pieces."""

from __future__ import annotations

import os
from collections.abc import Hashable
from typing import TYPE_CHECKING

from wekabridge.errors import InputError, listing
from wekabridge.formats.tables import SAMPLE_ROWS
from wekabridge.partitioned import folders, inputs
from wekabridge.partitioned.cluster import fetch, results, submit, worker_threads
from wekabridge.partitioned.folders import File
from wekabridge.partitioned.inputs import Piece
from wekabridge.reading.options import TEXT_LAYOUTS, ReadOptions

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client

MOST_HEADS = 8


def pieces_of(
    client: Client, pattern: str, reading: ReadOptions, partitions: int | None, *, careful: bool
) -> list[Piece]:
    whole_pattern = pattern if "://" in pattern else os.path.abspath(os.path.expanduser(pattern))
    files, model = _with_rows(client, fetch(client, folders.list_files, whole_pattern), reading)
    share = -(-partitions // len(files)) if partitions else None
    threads = -(-worker_threads(client) // len(files))
    if heads := _hive_heads(client, files):
        plan = inputs.plan_frames(heads, reading)
        cuts = [submit(client, inputs.cut_hive_file, file, plan, share, threads) for file in files]
        return [piece for own in results(client, cuts, "planning") for piece in own]

    first = fetch(client, inputs.cut_file, model.path, reading, share, threads, careful)
    if model.columns and first[0].plan.layout not in ("basket", *TEXT_LAYOUTS):
        raise InputError(
            f"its folders stand for the columns {listing(model.columns)}, which are added only to Parquet files. "
            f"If the baskets do not need them, name the files by a pattern: {os.path.join(pattern, '**', '*')}",
            pattern,
        )
    # The other files are read as this one is, which a small one alone might not show.
    settled = first[0].plan.options.copy()
    if "skip_rows" not in reading:
        settled.pop("skip_rows", None)
    others = [file.path for file in files if file is not model]
    cuts = [submit(client, inputs.cut_file, path, settled, share, threads, careful) for path in others]
    return [*first, *(piece for own in results(client, cuts, "planning") for piece in own)]


def _with_rows(client: Client, files: list[File], reading: ReadOptions) -> tuple[list[File], File]:
    """The files that are not empty, and the first that has more than a header could be."""
    if len(files) == 1:
        return files, files[0]
    rows = list(results(client, [submit(client, folders.first_rows, file, reading) for file in files], "planning"))
    model = files[rows.index(max(rows))]
    return [file for file, own in zip(files, rows, strict=True) if own or file is model], model


def _hive_heads(client: Client, files: list[File]) -> list[pd.DataFrame]:
    """From several folders, since within one a column such as the store never varies."""
    first_of_folder: dict[Hashable, File] = {}
    for file in files:
        if file.columns:
            first_of_folder.setdefault(tuple(file.columns.items()), file)
    chosen = list(first_of_folder.values())[:: max(len(first_of_folder) // MOST_HEADS, 1)]
    heads = list(results(client, [submit(client, inputs.hive_head, file) for file in chosen], "planning"))
    if any(head is None for head in heads):
        return []
    return [head.head(SAMPLE_ROWS // len(heads)) for head in heads]
