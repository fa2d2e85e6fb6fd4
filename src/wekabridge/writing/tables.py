"""A Dataset as the columns of a CSV, xlsx or Parquet file."""

from __future__ import annotations

import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekabridge.arrays.texts import Texts
from wekabridge.errors import InputError, listing
from wekabridge.model.dataset import Dataset
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import DATE, RELATIONAL
from wekabridge.storage.dates import format_dates, has_zone
from wekabridge.storage.tables import stored_column


def arrow_table(data: Dataset, suffix: str) -> pa.Table:
    """A Dataset as the columns of a file. Parquet also keeps what only ARFF declares."""
    nested = [attribute.name for attribute in data.attributes if attribute.kind == RELATIONAL]
    if nested:
        raise InputError(
            f"a {suffix} table cannot hold the nested rows of {listing(nested)}. Leave them out with `ignore=`."
        )
    frame = replace(data, cells=data.cells.to_dense(data.schema)).to_pandas()
    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    if suffix in (".csv", ".tsv"):
        for position in np.flatnonzero(data.schema.of_kind(DATE)).tolist():
            attribute = data.attributes[position]
            spelled = _iso_dates(stored_column(data, position), zoned=has_zone(attribute.date_format))
            table = table.set_column(position, attribute.name, spelled)
    return table.replace_schema_metadata({**table.schema.metadata, b"PANDAS_ATTRS": json.dumps(frame.attrs)})


def _iso_dates(moments: Array, *, zoned: bool) -> Texts:
    """In the shortest pattern that loses nothing."""
    known = ~np.isnan(moments)
    pattern = "yyyy-MM-dd"
    if zoned or (moments[known] % 86_400_000).any():
        pattern += "'T'HH:mm:ss"
    if (moments[known] % 1000).any():
        pattern += ".SSS"
    if zoned:
        pattern += "X"
    return pc.if_else(known, format_dates(np.nan_to_num(moments), pattern), None)
