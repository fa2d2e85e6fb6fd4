"""An amount for each item of each basket, in the order of the baskets' items."""

from __future__ import annotations

import numpy as np

from wekabridge.arrays.ragged import Ragged, frozen
from wekabridge.runtime.intrinsics import unsigned32
from wekabridge.runtime.kernels import Array, kernel
from wekabridge.runtime.threads import map_all, spans

SIGNIFICANT_DIGITS = 12


def summed_amounts(rows: Ragged, amounts: Array, mapping: Array, sets: Ragged) -> Array:
    """Those of `sets`, which is `rows.as_sets(mapping)`. Items that merge add up."""
    sums, mapping, amounts = np.zeros(len(sets.indices)), frozen(mapping, np.int32), frozen(amounts, float)
    map_all(
        lambda span: _add_up(rows.indptr, rows.indices, amounts, mapping, sets.indptr, sets.indices, *span, sums),
        spans(len(rows), len(rows.indices)),
    )
    return sums


def amounts_of_rows(rows: Ragged, amounts: Array, chosen: Array) -> Array:
    """Those of `rows.take(chosen)`."""
    return np.asarray(amounts[Ragged(rows.indptr, np.arange(len(amounts))).take(chosen).indices])


def without_float_noise(sums: Array) -> Array:
    """So that cents come out as cents, in whatever order they were added."""
    magnitudes = np.floor(np.log10(np.abs(np.where(sums == 0, 1, sums))))
    scales = 10.0 ** np.clip(SIGNIFICANT_DIGITS - 1 - magnitudes, 0, 22)
    return np.asarray(np.where(magnitudes < -10, sums, np.rint(sums * scales) / scales))


@kernel
def _add_up(
    indptr: Array, items: Array, amounts: Array, mapping: Array, set_ptr: Array, set_items: Array,
    first: int, last: int, sums: Array,
) -> None:  # fmt: skip
    for row in range(first, last):
        for position in range(indptr[row], indptr[row + 1]):
            item = mapping[unsigned32(items[position])]
            low, high = set_ptr[row], set_ptr[row + 1] - 1
            while item >= 0 and low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if set_items[middle] < item else (low, middle)
            if item >= 0:
                sums[low] += amounts[position]
