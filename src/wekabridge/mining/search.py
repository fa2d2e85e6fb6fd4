"""Runs the search kernel over baskets in memory, on all cores."""

from __future__ import annotations

import threading
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from wekabridge.arrays.ragged import Ragged, inverse, offsets
from wekabridge.mining import search_kernel
from wekabridge.mining import search_state as core
from wekabridge.mining.requests import KINDS, Budget, Request, ranked_items
from wekabridge.mining.root import Root, build_root
from wekabridge.mining.search_screen import OFF, Screen, mark_hopeful, no_screen
from wekabridge.runtime.intrinsics import copy_vector, unsigned, unsigned32
from wekabridge.runtime.kernels import Array, aligned_empty, grown, kernel
from wekabridge.runtime.threads import map_all, progress, spans, thread_count

WORK_BETWEEN_PAUSES = 30_000_000
TASKS_PER_THREAD = 24
TASK_ENTRIES, DENSE_TASK_ENTRIES = 5_000, 1_000  # a smaller task costs more to hand over than to do
_ARENAS = {
    core.NEED_FRAMES: "frames",
    core.NEED_TABLES: "tables",
    core.NEED_ROWS: "row_lists",
    core.NEED_BITSETS: "bitsets",
}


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
    root = build_root(rows, inverse(item_of_rank, len(frequencies)), frequencies[item_of_rank], request.kind)
    last = min(request.ranks or len(root.counts), len(root.counts))
    trees = _explored(root, request, no_screen(), [(0, last)] if request.max_size == 1 else _tasks(root, 0, last))
    del root  # before the result takes its memory
    return _spelled(trees, item_of_rank)


def screened_search(root: Root, item_of_rank: Array, request: Request, screen: Screen) -> tuple[Ragged, Array]:
    """The itemsets that may be findings, and their counts. They include every one that passes on all its splits."""
    is_hopeful = np.empty(len(root.counts), bool)
    least = mark_hopeful(screen, is_hopeful)
    hopeful = np.flatnonzero(is_hopeful)
    if not len(hopeful):
        return Ragged.from_lists([]), np.zeros(0, np.int64)
    tasks = _tasks(root, int(hopeful[0]), int(hopeful[-1]) + 1)
    sets, counts = _spelled(_explored(root, replace(request, min_count=least), screen, tasks), item_of_rank)
    return sets, counts - 1


def _explored(root: Root, request: Request, screen: Screen, tasks: list[tuple[int, int]]) -> list[_Tree]:
    budget, workspaces = Budget(request), threading.local()

    def explore(span: tuple[int, int]) -> _Tree:
        if not hasattr(workspaces, "own"):
            workspaces.own = _Workspace(root, request, screen, budget)
        tree: _Tree = workspaces.own.explore(*span)
        advance(1)
        return tree

    try:
        with progress(len(tasks), "mining") as advance:
            # The rarest items head the largest trees, so they start first.
            return map_all(explore, tasks[::-1])[::-1]
    finally:
        budget.cancelled = True


def _tasks(root: Root, first: int, last: int) -> list[tuple[int, int]]:
    """Runs of ranks. In dense data one item can head much of the search, so the runs are short."""
    counts = root.counts[first:last]
    entries = int(counts.sum())
    dense = entries > len(counts) * root.baskets // 5
    pieces = min(TASKS_PER_THREAD * thread_count(), entries // (DENSE_TASK_ENTRIES if dense else TASK_ENTRIES))
    cost = offsets(counts + entries // len(counts))
    cuts = np.searchsorted(cost, np.linspace(0, cost[-1], max(pieces, entries // 200_000, 1) + 1))
    return list(pairwise((first + np.unique(cuts)).tolist()))


class _Workspace:
    """One thread's stack and output, grown whenever the kernel asks."""

    def __init__(self, root: Root, request: Request, screen: Screen, budget: Budget) -> None:
        size = len(root.counts)
        homes = np.arange(size + 1) * root.words if root.words else root.holders.indptr
        self.budget, self.screen, self.state = budget, screen, np.zeros(core.STATE_FIELDS, np.int64)
        self.root = core.Baskets(root.rows.indptr, root.rows.indices, root.holders.indices, root.bits, root.reach)
        self.wanted = core.Wanted(
            kind=KINDS.index(request.kind),
            min_count=request.min_count,
            min_size=request.min_size,
            max_size=min(request.max_size or size, size),
            most_doublings=request.limit.bit_length(),
            copying=request.kind == "frequent" and request.min_size == 1 and screen.direction == OFF,
        )
        self.work_between_pauses = WORK_BETWEEN_PAUSES
        if request.effort:
            self.work_between_pauses = min(WORK_BETWEEN_PAUSES, request.effort.allowed // 16 + 1)
        self.scratch = core.Scratch(
            path=np.empty(size + 1, np.int32),
            tally=np.zeros(size, np.int64),
            found=np.empty(size + 1, np.int32),
            noted=np.empty(size, np.int32),
            local=np.full(size, -1, np.int32),
            home_of=np.empty(size, np.int64),
        )
        self.stack = core.Stack(
            frames=np.zeros(32 * core.FRAME_FIELDS, np.int64),
            tables=grown(np.concatenate([np.arange(size), root.counts, homes]), 1 << 14),
            row_lists=np.empty(1 << 14, np.int32),
            bitsets=aligned_empty(1 << 14, np.int64),
        )
        self.tree_capacity = 1 << 16
        self.tree: Array = np.empty(self.tree_capacity, np.int32)
        frames = self.stack.frames
        frames[core.SIZE], frames[core.WORDS] = size, root.words
        frames[core.SUPPORT], frames[core.TABLES_TOP] = root.baskets, 3 * size + 1

    def explore(self, first: int, last: int) -> _Tree:
        state = self.state
        state[core.FILLED] = state[core.WRITTEN] = state[core.FOUND] = state[core.FOUND_ITEMS] = 0
        self.stack.frames[core.NEXT], self.stack.frames[core.CANDIDATES] = first, last
        status, sets, items = core.PAUSED, 0, 0
        while status != core.DONE and not self.budget.cancelled:
            work = search_kernel.search.steps_between_pauses(self.work_between_pauses)
            status = search_kernel.search(
                self.root, self.wanted, self.screen, self.stack, self.scratch, state, self.tree, work
            )
            if status == core.TOO_MANY:
                self.budget.refuse()
            self.budget.spend(
                int(state[core.FOUND]) - sets, int(state[core.FOUND_ITEMS]) - items, int(state[core.WORK])
            )
            sets, items = int(state[core.FOUND]), int(state[core.FOUND_ITEMS])
            if status == core.NEED_TREE:
                self.tree_capacity = max(min(8 * self.tree_capacity, 1 << 24), int(state[core.NEEDED]))
                self.tree = grown(self.tree, self.tree_capacity, state[core.FILLED])
            elif arena := _ARENAS.get(status):
                self.stack = self.stack._replace(**{arena: grown(getattr(self.stack, arena), state[core.NEEDED])})
        filled, self.tree = self.tree[: state[core.FILLED]], self.tree[state[core.FILLED] :]
        return _Tree(filled, sets, items)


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
            _spell_tree(trees[at].nodes, item_of_rank, path, starts[at], ends, own_items, counts[rows[at] :])

    map_all(spell, spans(len(trees), starts[-1], grain=400_000))
    return Ragged(indptr, items), counts


@kernel
def _spell_tree(
    tree: Array, item_of_rank: Array, path: Array, at: int, ends: Array, items: Array, counts: Array
) -> None:
    """Write each itemset of a tree out in full, from `items[at]` on."""
    row = 0
    for node in range(0, len(tree), 3):
        depth, count = tree[unsigned(node + 1)], tree[unsigned(node + 2)]
        path[unsigned32(depth - 1)] = item_of_rank[unsigned32(tree[unsigned(node)])]
        if count:
            if at + depth + 16 <= len(items):
                # Whole vectors are quicker than exact lengths; the next row overwrites the excess.
                copy_vector(items, at, path, 0)
                for done in range(16, depth, 16):
                    copy_vector(items, at + done, path, done)
            else:
                for done in range(depth):
                    items[at + done] = path[done]
            at += depth
            ends[unsigned(row)] = at
            counts[unsigned(row)] = count
            row += 1
