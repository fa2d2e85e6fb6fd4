"""Association rules of any source, or of given itemsets."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from wekabridge.arrays.ragged import Ragged, inverse, looked_up
from wekabridge.arrays.set_index import SetIndex
from wekabridge.errors import InputError
from wekabridge.mining import rule_kernel as core
from wekabridge.mining.itemsets import mine, mine_top, no_support_note
from wekabridge.mining.requests import Budget, Request, Source
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.rules import Rules
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import map_lazily, progress

BATCH = 32_768
ANY_SIZE = 2**31
RuleTest = Callable[[Array, Array, Array, int], Array]


def _no_items() -> Array:
    return np.zeros(0, np.int32)


@dataclass(frozen=True)
class Shape:
    """Which splits of an itemset are wanted. `keep` has the last word; `min_confidence` only prunes."""

    keep: RuleTest
    min_confidence: float = 0.0
    antecedent_sizes: tuple[int, int] = (1, ANY_SIZE)
    consequent_sizes: tuple[int, int] = (1, ANY_SIZE)
    in_antecedent: Array = field(default_factory=_no_items)
    in_consequent: Array = field(default_factory=_no_items)
    not_in_antecedent: Array = field(default_factory=_no_items)
    not_in_consequent: Array = field(default_factory=_no_items)

    @property
    def required(self) -> Array:
        return np.concatenate([self.in_antecedent, self.in_consequent])

    def roles(self, width: int) -> Array:
        roles = np.zeros(width, np.uint8)
        roles[np.concatenate([self.in_antecedent, self.not_in_consequent])] |= core.ANTECEDENT_ONLY
        roles[np.concatenate([self.in_consequent, self.not_in_antecedent])] |= core.CONSEQUENT_ONLY
        return roles


def mine_rules(source: Source, request: Request, shape: Shape) -> Rules:
    longest = min(request.max_size or ANY_SIZE, shape.antecedent_sizes[1] + shape.consequent_sizes[1])
    roles, required = shape.roles(len(source.vocabulary)), np.unique(shape.required)
    banned = np.flatnonzero(roles == core.ANTECEDENT_ONLY | core.CONSEQUENT_ONLY)
    within = source.narrowed(required, banned) if len(required) or len(banned) else source
    spare = longest - len(required)
    found = mine(within, replace(request, min_size=1, max_size=max(spare, 1)))
    if len(required):
        # These are the sets beside the required items; the required items alone come first.
        found = found[: len(found) if spare > 0 else 0]
        sets = Ragged.concatenate([Ragged.from_lists([[]]), found.sets])
        sets = sets.beside(Ragged.from_matrix(np.tile(required, (len(sets), 1))))
        found = replace(found, sets=sets, counts=np.append(within.n, found.counts))
    found = replace(found, n=source.n, source=source.baskets)
    return rules_from(found, request, shape, source.count)


def rules_from(itemsets: Itemsets, request: Request, shape: Shape, count: Callable[[Ragged], Array] | None) -> Rules:
    """The rules that split the given itemsets. `count` supplies the counts of sides that are not among them."""
    sets = itemsets.sets.as_sets(np.arange(len(itemsets.vocabulary)))
    splitter = _Splitter(sets, itemsets.counts)
    sizes = sets.sizes
    wanted = (sizes >= max(2, request.min_size)) & (sizes <= (request.max_size or ANY_SIZE))
    wanted &= itemsets.counts >= request.min_count
    if len(shape.required):
        wanted &= sets.row_sums(itemsets.vocabulary.mask(shape.required)) == len(np.unique(shape.required))
    sets, counts = sets.take(np.flatnonzero(wanted)), itemsets.counts[wanted].astype(np.int64)

    def passing(batch: Array) -> Array:
        a, b = splitter.counts.take(batch[0]), splitter.counts.take(batch[1])
        kept = (a >= 0) & (b >= 0) & shape.keep(a, b, counts.take(batch[2]), itemsets.n)
        budget.spend(int(np.count_nonzero(kept)))
        return batch if kept.all() else batch.compress(kept, axis=1)

    while True:
        budget = Budget(request, "rules")
        # Other threads test one batch while this one makes the next.
        batches = list(map_lazily(passing, splitter.batches(sets, counts, shape, len(itemsets.vocabulary), budget)))
        missing = np.flatnonzero(splitter.counts == core.WANTED)
        if not len(missing):
            break
        if count is None:
            raise InputError(
                "these itemsets lack the counts of some of their subsets. "
                "Give the baskets too: mine_rules(data, itemsets=itemsets)."
            )
        splitter.counts[missing] = count(splitter.index.sets(missing))
    left, right, rows = np.concatenate(batches, axis=1)
    used = np.zeros(splitter.index.size, bool)
    used[left] = used[right] = True
    nodes = np.flatnonzero(used)
    place = inverse(nodes, len(used))
    columns = {
        "antecedents": (place, left), "consequents": (place, right), "counts": (counts, rows),
        "antecedent_counts": (splitter.counts, left), "consequent_counts": (splitter.counts, right),
    }  # fmt: skip
    fields: dict[str, Any] = {name: looked_up(*pair) for name, pair in columns.items()}
    return Rules(
        sides=splitter.index.sets(nodes),
        n=itemsets.n,
        vocabulary=itemsets.vocabulary,
        source=itemsets.source,
        searched_items=itemsets.searched_items,
        knows_all_items=itemsets.knows_all_items,
        **fields,
    )


class _Splitter:
    """The sets whose counts are known, and the kernel's calls."""

    def __init__(self, known: Ragged, counts: Array) -> None:
        self.index = SetIndex()
        nodes = self.index.add(known)
        self.counts = np.full(len(self.index.edges), core.UNKNOWN, np.int64)
        self.counts[nodes] = counts

    def batches(self, sets: Ragged, counts: Array, shape: Shape, width: int, budget: Budget) -> Iterator[Array]:
        index, longest = self.index, int(sets.sizes.max(initial=0))
        state, stack = np.array([0, -1, index.size, 0]), np.zeros((longest + 1, 4), np.int64)
        sizes, roles = np.array([*shape.antecedent_sizes, *shape.consequent_sizes]), shape.roles(width)
        floor = float(shape.min_confidence) * (1 - 1e-12)  # never prunes a rule that is exactly on it
        status, known = core.PAUSED, index.size
        with progress(len(sets), "making rules") as advance:
            while status != core.DONE:
                row, out = int(state[core.ROW]), np.empty((3, BATCH), np.int32)
                status = core.split_itemsets(
                    sets.indptr, sets.indices, counts, roles, floor, sizes,
                    index.table, index.edges, self.counts, state, stack, out,
                )  # fmt: skip
                index.size = int(state[core.NODES])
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
            f"no rule with a count of {request.min_count:,} or more passes the other thresholds; lower "
            f"`min_confidence=` or the support (the best support of a pair is {best / source.n:.4g})"
        )
    return replace(found, notes=(note,))
