"""Association rules of any source, or of given itemsets."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from wekabridge.arrays.ragged import Ragged, inverse, looked_up
from wekabridge.arrays.set_index import SetIndex
from wekabridge.errors import InputError
from wekabridge.mining import rule_kernel as core
from wekabridge.mining.effort import STEPS_A_SPLIT, Effort
from wekabridge.mining.itemsets import mine
from wekabridge.mining.requests import Budget, Request, Source
from wekabridge.mining.shapes import ANY_SIZE, Shape
from wekabridge.mining.top_itemsets import mine_top, no_support_note
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.rules import Rules
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import map_lazily, progress

BATCH = 32_768


class RuleMiner:
    """Mines rules of one shape, at any thresholds."""

    def __init__(self, source: Source, shape: Shape) -> None:
        self.source, self.shape = source, shape
        banned = np.flatnonzero(shape.roles(len(source.vocabulary)) == core.ANTECEDENT_ONLY | core.CONSEQUENT_ONLY)
        self.within = source.narrowed(shape.required, banned) if len(shape.required) or len(banned) else source

    def rules(self, request: Request) -> Rules:
        return self.split(self.itemsets(request), request, self.shape)

    def itemsets(self, request: Request) -> Itemsets:
        """Those that hold the required items, with the shorter ones that give the sides their counts."""
        required = self.shape.required
        spare = min(request.max_size or ANY_SIZE, self.shape.sizes[1]) - len(required)
        found = mine(self.within, replace(request, min_size=1, max_size=max(spare, 1)))
        if len(required):
            # These are the sets beside the required items; the required items alone come first.
            found = found[: len(found) if spare > 0 else 0]
            sets = Ragged.concatenate([Ragged.from_lists([[]]), found.sets])
            sets = sets.beside(Ragged.from_matrix(np.tile(required, (len(sets), 1))))
            found = replace(found, sets=sets, counts=np.append(self.within.n, found.counts))
        return replace(found, n=self.source.n, source=self.source.baskets)

    def split(self, itemsets: Itemsets, request: Request, shape: Shape) -> Rules:
        return rules_from(itemsets, request, shape, self.source.count)


def rules_from(itemsets: Itemsets, request: Request, shape: Shape, count: Callable[[Ragged], Array] | None) -> Rules:
    """The rules that split the given itemsets. `count` supplies the counts of sides that are not among them."""
    width, sizes = len(itemsets.vocabulary), itemsets.sets.sizes
    refusal = (
        f"trying every split of these itemsets takes more work than `limit={request.limit}` allows. To narrow the "
        "search, raise the support or `min_confidence=`, or set `max_size=` or `max_consequent_size=1`."
    )
    effort = request.effort or Effort.within(request.limit, 0, refusal)
    most_counts = shape.most_antecedent_counts(itemsets.counts, itemsets.n)
    wanted = (sizes >= max(2, request.min_size)) & (sizes <= (request.max_size or ANY_SIZE))
    wanted &= (itemsets.counts >= request.min_count) & (itemsets.counts <= most_counts)
    wanted &= shape.may_split(itemsets.sets, width)
    if not wanted.any():
        itemsets, wanted, most_counts = itemsets._take(np.zeros(0, np.int64)), wanted[:0], most_counts[:0]
    sets = itemsets.sets.as_sets(np.arange(width))
    splitter = _Splitter(sets, itemsets.counts, effort)
    sets, counts = sets.take(np.flatnonzero(wanted)), itemsets.counts[wanted].astype(np.int64)

    def passing(batch: Array) -> Array:
        a, b = splitter.counts.take(batch[0]), splitter.counts.take(batch[1])
        kept = (a >= 0) & (b >= 0) & shape.keep(a, b, counts.take(batch[2]), itemsets.n)
        budget.spend(int(np.count_nonzero(kept)))
        return batch if kept.all() else batch.compress(kept, axis=1)

    while True:
        budget = Budget(replace(request, effort=None), "rules")
        # Other threads test one batch while this one makes the next.
        batches = list(map_lazily(passing, splitter.batches(sets, most_counts[wanted], shape, width, budget)))
        missing = np.flatnonzero(splitter.counts == core.WANTED)
        if not len(missing):
            break
        if count is None:
            raise InputError(
                "these itemsets lack the counts of some of their subsets. "
                "Give the baskets too: mine_rules(data, itemsets=itemsets). Or mine the data itself."
            )
        effort.spend_on_counting(len(missing), int(counts.max()))
        splitter.counts[missing] = count(splitter.index.sets(missing))
    left, right, rows = np.concatenate(batches, axis=1)
    used = np.zeros(splitter.index.size, bool)
    used[left] = used[right] = True
    nodes = np.flatnonzero(used)
    place = inverse(nodes, len(used))
    rules = Rules(
        sides=splitter.index.sets(nodes),
        n=itemsets.n,
        vocabulary=itemsets.vocabulary,
        source=itemsets.source,
        searched_items=itemsets.searched_items,
        knows_all_items=itemsets.knows_all_items,
        antecedents=looked_up(place, left),
        consequents=looked_up(place, right),
        counts=looked_up(counts, rows),
        antecedent_counts=looked_up(splitter.counts, left),
        consequent_counts=looked_up(splitter.counts, right),
    )
    if len(shape.any_in_antecedent) or len(shape.any_in_consequent):
        return rules._take(np.flatnonzero(shape.has_sides_of(rules)))
    return rules


class _Splitter:
    """The sets whose counts are known, and the kernel's calls."""

    def __init__(self, known: Ragged, counts: Array, effort: Effort) -> None:
        self.index, self.effort = SetIndex(), effort
        nodes = self.index.add(known)
        self.counts = np.full(len(self.index.edges), core.UNKNOWN, np.int64)
        self.counts[nodes] = counts

    def batches(self, sets: Ragged, most_counts: Array, shape: Shape, width: int, budget: Budget) -> Iterator[Array]:
        index, longest = self.index, int(sets.sizes.max(initial=0))
        state, stack = np.array([0, -1, index.size, 0, 0]), np.zeros((longest + 1, 4), np.int64)
        sizes, roles = np.array([*shape.antecedent_sizes, *shape.consequent_sizes]), shape.roles(width)
        status, known = core.PAUSED, index.size
        with progress(len(sets), "making rules") as advance:
            while status != core.DONE:
                row, out = int(state[core.ROW]), np.empty((3, BATCH), np.int32)
                status = core.split_itemsets(
                    sets.indptr, sets.indices, most_counts, roles, bool(shape.floors), sizes,
                    index.table, index.edges, self.counts, state, stack, out,
                    core.split_itemsets.steps_between_pauses(core.STEPS_BETWEEN_PAUSES),
                )  # fmt: skip
                index.size = int(state[core.NODES])
                self.effort.spend(STEPS_A_SPLIT * int(state[core.TRIED]))
                advance(int(state[core.ROW]) - row)
                yield out[:, : state[core.FILLED]]
                if status == core.NEED_NODES:
                    if index.size - known > budget.request.limit // 8 + BATCH:
                        budget.refuse(f"need the counts of more subsets than `limit={budget.request.limit}` allows")
                    index.reserve(index.size + longest + 2)
                    more = np.full(len(index.edges) - len(self.counts), core.UNKNOWN)
                    self.counts = np.concatenate([self.counts, more])


def explain_if_empty(found: Rules, source: Source, request: Request) -> Rules:
    if len(found):
        return found
    pairs = mine_top(source, Request(min_size=2, max_size=2), 1, has_threshold=False)
    best = int(pairs.counts.max(initial=0))
    note = no_support_note("pair of items", best, source.n, request.min_count)
    if best >= request.min_count:
        note = (
            f"no rule with a count of {request.min_count:,} or more passes the other thresholds and tests; lower "
            f"`min_confidence=` or the support (the best support of a pair is {best / source.n:.4g})"
        )
    return replace(found, notes=(note,))
