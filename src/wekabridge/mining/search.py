"""Runs the search kernel over baskets in memory, on all cores."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wekabridge.mining import search_kernel as core
from wekabridge.mining.requests import KINDS, Budget, Request, ranked_items
from wekabridge.model.ragged import Ragged, frozen, offsets
from wekabridge.model.vocabulary import inverse
from wekabridge.runtime.intrinsics import LANES
from wekabridge.runtime.kernels import Array, aligned_empty, grown
from wekabridge.runtime.threads import map_all, progress, spans, thread_count

TASKS_PER_THREAD = 24
TASK_ENTRIES, DENSE_TASK_ENTRIES = 5_000, 1_000  # a smaller task costs more to hand over than to do


@dataclass(frozen=True)
class _Root:
    """The first frame: the frequent items, with their baskets as rows or as bitsets."""

    rows: Ragged
    holders: Ragged
    bits: Array
    words: int
    counts: Array
    baskets: int


@dataclass(frozen=True)
class _Tree:
    nodes: Array
    sets: int
    items: int


def search(rows: Ragged, frequencies: Array, request: Request) -> tuple[Ragged, Array]:
    """The itemsets that the request asks for, in the fixed order, and their counts."""
    item_of_rank = ranked_items(frequencies, request.min_count)
    if not len(item_of_rank):
        return Ragged.from_lists([]), np.zeros(0, np.int64)
    root = _build_root(rows, inverse(item_of_rank, len(frequencies)), frequencies[item_of_rank])
    trees = _explored(root, request)
    del root  # before the result takes its memory
    return _spelled(trees, item_of_rank)


def _explored(root: _Root, request: Request) -> list[_Tree]:
    budget, workspaces = Budget(request), threading.local()

    def explore(span: tuple[int, int]) -> _Tree:
        if not hasattr(workspaces, "own"):
            workspaces.own = _Workspace(root, request, budget)
        tree: _Tree = workspaces.own.explore(*span)
        advance(1)
        return tree

    # The rarest items head the largest trees, so they start first.
    tasks = _tasks(root)[::-1]
    try:
        with progress(len(tasks), "mining") as advance:
            return map_all(explore, tasks)[::-1]
    finally:
        budget.cancelled = True


def _build_root(rows: Ragged, rank_of: Array, counts: Array) -> _Root:
    size, empty = len(counts), Ragged.from_lists([])
    if getattr(core.prefers_bits, "py_func", core.prefers_bits)(len(rows), size, int(counts.sum())):
        words = -(-len(rows) // (64 * LANES)) * LANES
        bits = aligned_empty(size * words, np.int64)
        bits.reshape(size, words)[:, -LANES:] = 0
        slot_of = np.where(rank_of < 0, size, rank_of).astype(np.int32)
        map_all(
            lambda span: core.fill_bitsets(
                rows.indptr, rows.indices, slot_of, *span, np.zeros(size + 1, np.int64), bits
            ),
            spans(len(rows), len(rows.indices) // 2, step=64 * LANES),
        )
        return _Root(empty, empty, frozen(bits, np.int64), words, counts, len(rows))
    ranked = rows.as_sets(rank_of)
    return _Root(ranked, ranked.transposed(size), frozen([], np.int64), 0, counts, len(rows))


def _tasks(root: _Root) -> list[tuple[int, int]]:
    """Runs of ranks. In dense data one item can head much of the search, so the runs are short."""
    counts, entries = root.counts, int(root.counts.sum())
    dense = entries > len(counts) * root.baskets // 5
    pieces = min(TASKS_PER_THREAD * thread_count(), entries // (DENSE_TASK_ENTRIES if dense else TASK_ENTRIES))
    cost = offsets(counts + entries // len(counts))
    cuts = np.searchsorted(cost, np.linspace(0, cost[-1], max(pieces, entries // 200_000, 1) + 1))
    return list(pairwise(np.unique(cuts).tolist()))


class _Workspace:
    """One thread's stack and output, grown whenever the kernel asks."""

    def __init__(self, root: _Root, request: Request, budget: Budget) -> None:
        size = len(root.counts)
        homes = np.arange(size + 1) * root.words if root.words else root.holders.indptr
        self.root, self.budget = root, budget
        self.settings = (
            KINDS.index(request.kind), request.min_count, request.min_size,
            min(request.max_size or size, size), request.limit.bit_length(),
        )  # fmt: skip
        self.state = np.zeros(core.STATE_FIELDS, np.int64)
        self.scratch = (
            np.empty(size + 1, np.int32), np.zeros(size, np.int64),
            np.empty(size + 1, np.int32), np.full(size, -1, np.int32), np.empty(size, np.int64),
        )  # fmt: skip
        self.arenas = {
            core.NEED_FRAMES: np.zeros(32 * core.FRAME_FIELDS, np.int64),
            core.NEED_LONGS: grown(np.concatenate([np.arange(size), root.counts, homes]), 1 << 14),
            core.NEED_INTS: np.empty(1 << 14, np.int32),
            core.NEED_BITS: aligned_empty(1 << 14, np.int64),
            core.NEED_OUT: np.empty(1 << 16, np.int32),
        }
        self.out_capacity = 1 << 16
        frames = self.arenas[core.NEED_FRAMES]
        frames[core.SIZE], frames[core.WORDS] = size, root.words
        frames[core.SUPPORT], frames[core.LONGS_TOP] = root.baskets, 3 * size + 1

    def explore(self, first: int, last: int) -> _Tree:
        root, state, arenas = self.root, self.state, self.arenas
        state[core.FILLED] = state[core.WRITTEN] = state[core.FOUND] = state[core.FOUND_ITEMS] = 0
        arenas[core.NEED_FRAMES][core.NEXT], arenas[core.NEED_FRAMES][core.CANDIDATES] = first, last
        status, sets, items = core.PAUSED, 0, 0
        while status != core.DONE and not self.budget.cancelled:
            frames, *stacks = arenas.values()
            status = core.search(
                root.rows.indptr, root.rows.indices, root.holders.indices, root.bits,
                *self.settings, state, frames, *self.scratch, *stacks,
            )  # fmt: skip
            if status == core.TOO_MANY:
                self.budget.refuse()
            self.budget.spend(int(state[core.FOUND]) - sets, int(state[core.FOUND_ITEMS]) - items)
            sets, items = int(state[core.FOUND]), int(state[core.FOUND_ITEMS])
            if status == core.NEED_OUT:
                self.out_capacity = max(min(8 * self.out_capacity, 1 << 24), int(state[core.NEEDED]))
                arenas[status] = grown(arenas[status], self.out_capacity, state[core.FILLED])
            elif status in arenas:
                arenas[status] = grown(arenas[status], state[core.NEEDED])
        out, filled = arenas[core.NEED_OUT], state[core.FILLED]
        arenas[core.NEED_OUT] = out[filled:]
        return _Tree(out[:filled], sets, items)


def _spelled(trees: list[_Tree], item_of_rank: Array) -> tuple[Ragged, Array]:
    rows = offsets(np.array([tree.sets for tree in trees])).tolist()
    starts = offsets(np.array([tree.items for tree in trees])).tolist()
    indptr, items, counts = (
        np.empty(rows[-1] + 1, np.int64),
        np.empty(starts[-1], np.int32),
        np.empty(rows[-1], np.int64),
    )
    indptr[0] = 0

    def spell(span: tuple[int, int]) -> None:
        path = np.zeros(len(item_of_rank) + 16, np.int32)
        for at in range(*span):
            ends, own_items = indptr[rows[at] + 1 :], items[: starts[at + 1]]
            core.spell_tree(trees[at].nodes, item_of_rank, path, starts[at], ends, own_items, counts[rows[at] :])

    map_all(spell, spans(len(trees), starts[-1], grain=400_000))
    return Ragged(indptr, items), counts
