"""Jaccard similarity between baskets, through an index of each item's baskets and never an n-by-n matrix."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from wekabridge.errors import LimitError
from wekabridge.model.thresholds import simplest_fraction
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item
from wekabridge.runtime.intrinsics import unsigned, unsigned32
from wekabridge.runtime.kernels import Array, helper, kernel
from wekabridge.runtime.threads import map_lazily, progress, spans

MAX_PAIRS = 50_000_000
Pairs = tuple[Array, Array, Array]  # first basket, second basket, similarity


def jaccard(a: Iterable[Item], b: Iterable[Item]) -> float:
    """Shared items over all items. Two empty sets share nothing, so they give 0.

    Parameters
    ----------
    a, b : collections of items.

    Returns
    -------
    A float from 0 to 1.

    Examples
    --------
    >>> jaccard({"a", "b"}, {"b", "c", "d"})
    0.25
    """
    first, second = set(a), set(b)
    return len(first & second) / max(len(first | second), 1)


def nearest_to(baskets: Transactions, items: Array, size: int, k: int, excluded: int | None) -> tuple[Array, Array]:
    """The k baskets most like a query of `size` items, of which `items` occur in the data. Ties go by position."""
    shared = baskets.rows.row_sums(baskets.vocabulary.mask(items))
    values = shared / np.maximum(baskets.rows.sizes + size - shared, 1)
    order = np.argsort(-values, kind="stable")[: k + 1]
    order = order[order != excluded][:k]
    return order, values[order]


def _refuse_many(count: int, way_out: str) -> None:
    if count > MAX_PAIRS:
        raise LimitError(f"there are more pairs than the limit of {MAX_PAIRS:,}. {way_out}")


class _Index:
    def __init__(self, baskets: Transactions) -> None:
        self.n = len(baskets)
        holders = baskets.rows.transposed(len(baskets.vocabulary))
        self.arrays = baskets.rows.indptr, baskets.rows.indices, holders.indptr, holders.indices
        self.sizes = baskets.rows.sizes.astype(np.int32)
        self.spans = spans(self.n, int((baskets.frequencies**2).sum()) // 2)

    def scratch(self) -> tuple[Array, Array]:
        return np.zeros(self.n, np.int32), np.empty(self.n + 1, np.int32)


def nearest_to_each(baskets: Transactions, k: int) -> Pairs:
    index, k = _Index(baskets), min(k, len(baskets) - 1)
    _refuse_many(k * index.n, "Lower `k=`.")
    others, values = np.empty((index.n, k), np.int64), np.empty((index.n, k))

    def search(span: tuple[int, int]) -> int:
        _nearest(index.arrays, index.sizes, *span, *index.scratch(), k, others.ravel(), values.ravel())
        rows = slice(*span)
        order = np.lexsort([others[rows], -values[rows]])
        for column in (others, values):
            column[rows] = np.take_along_axis(column[rows], order, axis=1)
        return span[1] - span[0]

    with progress(index.n, "comparing") as advance:
        for done in map_lazily(search, index.spans if k else []):
            advance(done)
    return np.repeat(np.arange(index.n), k), others.ravel(), values.ravel()


def pairs_above(baskets: Transactions, least: float) -> Pairs:
    index, fraction = _Index(baskets), simplest_fraction(least)
    unions = range(2 * int(index.sizes.max(initial=0)) + 1)
    needed = np.array([max(1, -(-union * fraction.numerator // fraction.denominator)) for union in unions], np.int32)

    def search(span: tuple[int, int]) -> Array:
        start, stop = span
        scratch, found = index.scratch(), [np.zeros((3, 0), np.int32)]
        out = np.empty((3, index.n + (1 << 16)), np.int32)
        while start < stop:
            start, filled = _pairs(index.arrays, index.sizes, start, stop, needed, *scratch, out)
            found.append(out[:, :filled].copy())
        return np.concatenate(found, axis=1)

    parts, total = [], 0
    with progress(len(index.spans), "comparing") as advance:
        for part in map_lazily(search, index.spans):
            parts.append(part)
            total += part.shape[1]
            _refuse_many(total, "Raise `min_similarity=`, or ask for the `k=` nearest.")
            advance(1)
    first, second, shared = np.concatenate(parts, axis=1)
    values = shared / (index.sizes[first] + index.sizes[second] - shared)
    order = np.lexsort([second, first, -values])
    return first[order].astype(np.int64), second[order].astype(np.int64), values[order]


@helper
def _overlaps(index: tuple[Array, Array, Array, Array], basket: int, above: int, shared: Array, touched: Array) -> int:
    """Count in `shared` the items that each basket past `above` has in common with this one."""
    starts, items, holder_starts, holders = index
    count = 0
    for item in items[starts[basket] : starts[basket + 1]]:
        for place in range(holder_starts[item + 1] - 1, holder_starts[item] - 1, -1):
            other = holders[unsigned(place)]
            if other <= above:
                break
            touched[unsigned(count)] = other
            count += shared[unsigned32(other)] == 0
            shared[unsigned32(other)] += 1
    return count


@helper
def _replace_worst(others: Array, values: Array, other: int, value: float) -> None:
    """In a heap with the least similar, and then the latest, basket on top."""
    at = 0
    while 2 * at + 1 < len(others):
        child = 2 * at + 1
        if child + 1 < len(others) and (values[child + 1], -others[child + 1]) < (
            values[child],
            -others[child],
        ):
            child += 1
        if (values[child], -others[child]) > (value, -other):
            break
        others[at], values[at] = others[child], values[child]
        at = child
    others[at], values[at] = other, value


@kernel
def _nearest(
    index: tuple[Array, Array, Array, Array], sizes: Array, first: int, last: int,
    shared: Array, touched: Array, k: int, all_others: Array, all_values: Array,
) -> None:  # fmt: skip
    for basket in range(first, last):
        others, values = all_others[basket * k :][:k], all_values[basket * k :][:k]
        count = _overlaps(index, basket, -1, shared, touched)
        # Start from the first k other baskets; one that shares nothing can never displace them.
        for place in range(len(others)):
            others[place], values[place] = len(sizes), -1.0
        reach = len(others) + (basket < len(others))
        for other in range(reach):
            if other != basket:
                _replace_worst(
                    others,
                    values,
                    other,
                    shared[other] / max(sizes[basket] + sizes[other] - shared[other], 1),
                )
        floor = values[0] * (1 - 1e-9)
        for place in range(count):
            other = touched[place]
            common = shared[unsigned32(other)]
            shared[unsigned32(other)] = 0
            union = sizes[basket] + sizes[unsigned32(other)] - common
            contends = common >= floor * union and other >= reach and other != basket
            if contends and (common / union, -other) > (values[0], -others[0]):
                _replace_worst(others, values, other, common / union)
                floor = values[0] * (1 - 1e-9)


@kernel
def _pairs(
    index: tuple[Array, Array, Array, Array], sizes: Array, first: int, last: int,
    needed: Array, shared: Array, touched: Array, out: Array,
) -> tuple[int, int]:  # fmt: skip
    filled = 0
    for basket in range(first, last):
        if filled + len(sizes) > out.shape[1]:
            return basket, filled
        for place in range(_overlaps(index, basket, basket, shared, touched)):
            other = touched[place]
            common = shared[unsigned32(other)]
            shared[unsigned32(other)] = 0
            if common >= needed[unsigned32(sizes[basket] + sizes[unsigned32(other)] - common)]:
                out[0, filled], out[1, filled], out[2, filled] = basket, other, common
                filled += 1
    return last, filled
