"""Which rules say more than their more general rules do."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.set_index import EMPTY_SET, SetIndex, Tree, find_child, subset_nodes
from wekabridge.runtime.kernels import Array, kernel
from wekabridge.runtime.threads import map_all, spans


def improves_on_general_rules(antecedents: Ragged, consequents: Array, a: Array, ab: Array, least: Fraction) -> Array:
    """`consequents` holds a number for each distinct consequent, which heads its own branch of the index."""
    keyed = Ragged.from_matrix(consequents[:, None]).beside(antecedents)
    index = SetIndex()
    nodes = index.add(keyed)
    rule_at = np.full(index.size, -1, np.int32)
    rule_at[nodes] = np.arange(len(nodes))
    a, ab = a.astype(np.int64), ab.astype(np.int64)
    tree, rivals = index.tree(), np.empty(len(nodes), np.int32)

    def search(span: tuple[int, int]) -> None:
        found = np.empty(index.size + 1, np.int32)
        is_held = np.zeros(int(keyed.indices.max(initial=0)) + 1, np.bool_)
        _find_rivals(tree, keyed.indptr, keyed.indices, nodes, rule_at, a, ab, *span, is_held, found, rivals)

    map_all(search, spans(len(nodes), 4 * len(keyed.indices)))
    gain, scale = ab * a[rivals] - ab[rivals] * a, a * a[rivals]
    if int(scale.max(initial=0)) * least.denominator >= 2**62:
        gain, scale = gain.astype(object), scale.astype(object)
    kept: Array = (rivals < 0) | ((gain > 0) & (gain * least.denominator >= scale * least.numerator))
    return kept


@kernel
def _find_rivals(
    tree: Tree, indptr: Array, keyed: Array, nodes: Array, rule_at: Array,
    a: Array, ab: Array, first: int, last: int, is_held: Array, found: Array, rivals: Array,
) -> None:  # fmt: skip
    """For each rule, its most confident more general rule, or -1."""
    for rule in range(first, last):
        branch = find_child(tree[0], tree[1], EMPTY_SET, keyed[indptr[rule]])
        best = -1
        for place in range(subset_nodes(tree, branch, keyed[indptr[rule] + 1 : indptr[rule + 1]], is_held, found)):
            rival = rule_at[found[place]]
            general = rival >= 0 and found[place] != nodes[rule] and a[rival] > 0
            if general and (best < 0 or ab[rival] * a[best] > ab[best] * a[rival]):
                best = rival
        rivals[rule] = best
