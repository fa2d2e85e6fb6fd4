"""Items that rules suggest for baskets."""

from __future__ import annotations

import numpy as np

from wekabridge.arrays.ragged import Ragged, shell_sort
from wekabridge.arrays.set_index import EMPTY_SET, SetIndex, Tree, subset_nodes
from wekabridge.runtime.kernels import Array, kernel
from wekabridge.runtime.threads import map_all, spans

_UNSEEN = 2**31 - 1


def best_rules_by_item(
    baskets: Ragged, antecedents: Ragged, consequents: Ragged, groups: Array, k: int
) -> tuple[Array, Array, Array]:
    """Basket, item and rule of each suggestion. Rules come best first, so the lowest rule number wins.

    A basket is offered no item of a group that it has an item of.
    """
    index = SetIndex()
    nodes = index.add(antecedents)
    rules = consequents.row_numbers()
    # An antecedent offers each item once, by its best rule.
    firsts = np.sort(np.unique(nodes[rules].astype(np.int64) << 32 | consequents.indices, return_index=True)[1])
    tree, offers = index.tree(), Ragged.from_pairs(nodes[rules[firsts]], firsts, index.size)
    offered_items, offering_rules = consequents.indices[offers.indices], rules[offers.indices]
    width = len(groups)
    k = min(k, width)

    def suggest(span: tuple[int, int]) -> tuple[Array, Array]:
        chosen = np.full((span[1] - span[0], k), -1, np.int64)
        scratch = (
            np.empty(index.size + 1, np.int32),
            np.full(width, _UNSEEN, np.int64),
            np.empty(width, np.int64),
            np.zeros(width, np.bool_),
        )
        _suggest(
            tree, baskets.indptr, baskets.indices, offers.indptr,
            offered_items, offering_rules, groups, span[0], *scratch, chosen,
        )  # fmt: skip
        return np.nonzero(chosen >= 0)[0] + span[0], chosen[chosen >= 0]

    parts = map_all(suggest, spans(len(baskets), 20 * len(baskets.indices) + k * len(baskets)))
    owners, picks = (np.concatenate(column) for column in zip(*parts, strict=True))
    return owners, picks & 0xFFFFFFFF, picks >> 32


@kernel
def _suggest(
    tree: Tree, indptr: Array, items: Array, offer_ptr: Array, offered_items: Array,
    offering_rules: Array, groups: Array, first: int,
    found: Array, best_rule: Array, picks: Array, is_held: Array, chosen: Array,
) -> None:  # fmt: skip
    for line in range(len(chosen)):
        basket = items[indptr[first + line] : indptr[first + line + 1]]
        matches = subset_nodes(tree, EMPTY_SET, basket, is_held, found)
        for item in basket:
            is_held[groups[item]] = True
        count = 0
        for place in range(matches):
            offered = last_rule = 0
            for offer in range(offer_ptr[found[place]], offer_ptr[found[place] + 1]):
                item = offered_items[offer]
                if is_held[groups[item]]:
                    continue
                offered += 1
                if offered > chosen.shape[1] and offering_rules[offer] > last_rule:
                    break  # its offers come best first
                last_rule = offering_rules[offer]
                if best_rule[item] == _UNSEEN:
                    picks[count] = item
                    count += 1
                best_rule[item] = min(best_rule[item], offering_rules[offer])
        for place in range(count):
            item = picks[place]
            picks[place] = best_rule[item] << 32 | item
            best_rule[item] = _UNSEEN
        for item in basket:
            is_held[groups[item]] = False
        shell_sort(picks, 0, count)
        for place in range(min(count, chosen.shape[1])):
            chosen[line, place] = picks[place]
