"""Which rules say more than their more general rules do."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.set_index import EMPTY_SET, SetIndex, find_child, subset_nodes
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
    rivals = np.empty(len(nodes), np.int32)

    def search(span: tuple[int, int]) -> None:
        found = np.empty(index.size + 1, np.int32)
        _find_rivals(index.table, index.edges, keyed.indptr, keyed.indices, nodes, rule_at, a, ab, *span, found, rivals)

    map_all(search, spans(len(nodes), 4 * len(keyed.indices)))
    gain, scale = ab * a[rivals] - ab[rivals] * a, a * a[rivals]
    if int(scale.max(initial=0)) * least.denominator >= 2**62:
        gain, scale = gain.astype(object), scale.astype(object)
    kept: Array = (rivals < 0) | ((gain > 0) & (gain * least.denominator >= scale * least.numerator))
    return kept


@kernel
def _find_rivals(
    table: Array, edges: Array, indptr: Array, keyed: Array, nodes: Array, rule_at: Array,
    a: Array, ab: Array, first: int, last: int, found: Array, rivals: Array,
) -> None:  # fmt: skip
    """For each rule, its most confident more general rule, or -1."""
    for rule in range(first, last):
        branch = find_child(table, edges, EMPTY_SET, keyed[indptr[rule]])
        best = -1
        for place in range(subset_nodes(table, edges, branch, keyed[indptr[rule] + 1 : indptr[rule + 1]], found)):
            rival = rule_at[found[place]]
            general = rival >= 0 and found[place] != nodes[rule] and a[rival] > 0
            if general and (best < 0 or ab[rival] * a[best] > ab[best] * a[rival]):
                best = rival
        rivals[rule] = best
