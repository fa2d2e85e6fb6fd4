"""Baskets as the workers hold them, in groups, and dealing them anew so that each group is a fair sample.

That is what keeps SON's candidates few on sorted or skewed data. Order lines are dealt by their id, which
also brings the lines of one basket together. The dealing is Dask's own shuffle, whose tasks grow with the
partitions plus the groups.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.arrays.texts import text_buffers
from wekabridge.partitioned.cluster import results, shared, submit, worker_threads
from wekabridge.runtime.kernels import Array

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client, Future

GROUP_ENTRIES = 8_000_000
# An item is out of place in a group that has it this much more often than its share, and beyond chance.
MOST_EXCESS, MOST_DEVIATIONS = 0.2, 6
Packed = tuple[Array, Array]  # sizes and items in the smallest types; plain arrays, which Dask can weigh and spill


def packed(rows: Ragged, width: int) -> Packed:
    sizes = rows.sizes
    return sizes.astype(np.min_scalar_type(sizes.max(initial=0))), rows.indices.astype(np.min_scalar_type(width))


def unpacked(*parts: Packed) -> Ragged:
    return Ragged(
        offsets(np.concatenate([sizes for sizes, _ in parts])),
        np.concatenate([items for _, items in parts], dtype=np.int32),
    )


def group_count(client: Client, entries: int) -> int:
    return max(worker_threads(client), -(-entries // GROUP_ENTRIES))


def are_fair_samples(client: Client, groups: list[Future], supports: Array) -> bool:
    """As far as the counts of single items show."""
    sent = shared(client, supports)
    return all(results(client, [submit(client, _is_fair, group, sent) for group in groups], "reading"))


def _is_fair(group: Packed, supports: Array) -> bool:
    expected = len(group[0]) * supports
    excess = unpacked(group).value_counts(len(supports)) - expected
    return not (excess > np.maximum(MOST_EXCESS * expected, MOST_DEVIATIONS * np.sqrt(expected + 4))).any()


def dealt_at_random(client: Client, groups: list[Future], count: int, width: int) -> list[Future]:
    frames = [submit(client, _with_random_keys, group, seed) for seed, group in enumerate(groups)]
    return [submit(client, _group_of, frame, width) for frame in _shuffled(client, frames, count)]


def dealt_by_order(client: Client, parts: list[Future], count: int, width: int) -> list[Future]:
    """Each part is packed rows and the id of each. Rows of one id become one basket."""
    frames = [submit(client, _with_ids, part) for part in parts]
    return [submit(client, _orders_of, frame, width) for frame in _shuffled(client, frames, count)]


def _shuffled(client: Client, frames: list[Future], count: int) -> list[Future]:
    import dask.dataframe as dd

    # Our errors have to come out before the frames enter Dask's graph.
    empty, *_ = results(client, [submit(client, _without_rows, frame) for frame in frames], "shuffling")
    whole = dd.from_delayed(frames, meta=empty, verify_meta=False)
    return list(client.compute(whole.shuffle("key", npartitions=count, shuffle_method="p2p").to_delayed()))


def _without_rows(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.take([])


def _frame(group: Packed, keys: Array | pd.api.extensions.ExtensionArray) -> pd.DataFrame:
    """A basket is the bytes of its item ids, since Dask's shuffle cannot carry Arrow's lists."""
    import pandas as pd

    sizes, item_ids = group
    buffers = [None, pa.py_buffer(offsets(sizes) * item_ids.itemsize), pa.py_buffer(item_ids)]
    items = pa.Array.from_buffers(pa.large_binary(), len(keys), buffers)
    return pd.DataFrame({"key": keys, "items": pd.arrays.ArrowExtensionArray(items)})


def _with_random_keys(group: Packed, seed: int) -> pd.DataFrame:
    return _frame(group, np.random.default_rng(seed).integers(2**31, size=len(group[0]), dtype=np.int32))


def _with_ids(part: tuple[Packed, Array]) -> pd.DataFrame:
    import pandas as pd

    group, ids = part
    return _frame(group, pd.array(list(map(str, ids)), "string[pyarrow]"))


def _rows_of(frame: pd.DataFrame, width: int) -> Ragged:
    starts, content = text_buffers(pa.chunked_array(pa.array(frame["items"])).combine_chunks())
    items = np.frombuffer(content, np.min_scalar_type(width))
    return Ragged(starts // items.itemsize, items)


def _group_of(frame: pd.DataFrame, width: int) -> Packed:
    return packed(_rows_of(frame, width), width)


def _orders_of(frame: pd.DataFrame, width: int) -> Packed:
    rows = _rows_of(frame, width)
    owners, ids = frame["key"].factorize()
    return packed(Ragged.from_pairs(np.repeat(owners, rows.sizes), rows.indices, len(ids)).as_sets(), width)
