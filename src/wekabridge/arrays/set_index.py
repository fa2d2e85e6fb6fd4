"""A prefix tree of item sets in one hash table: equal sets get the same node, exactly."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.runtime.intrinsics import scramble, unsigned, unsigned32, widened
from wekabridge.runtime.kernels import Array, helper, kernel

EMPTY_SET = 0
Tree = tuple[Array, Array, Array, Array]  # the table and the edges, then where each node's children start, and those


class SetIndex:
    """Node 0 is the empty set; every other node is its parent's set plus one item.

    All rows must list their items in one order. `table` holds nodes, and `edges[node]` is the node's key.
    """

    def __init__(self) -> None:
        self.size = 1
        self.edges = np.zeros(1, np.int64)
        self.table = np.zeros(0, np.int32)
        self.reserve(64)

    def reserve(self, extra: int) -> None:
        if self.size + extra > len(self.edges):
            capacity = 1 << int(self.size + extra).bit_length()
            self.edges = np.concatenate([self.edges, np.zeros(capacity - len(self.edges), np.int64)])
            self.table = np.zeros(2 * capacity, np.int32)
            _rehash(self.table, self.edges, self.size)

    def add(self, sets: Ragged) -> Array:
        """The node of each row."""
        nodes = np.empty(len(sets), np.int32)
        longest = int(sets.sizes.max(initial=0))
        done = 0
        while done < len(sets):
            self.reserve(len(sets) - done + longest)
            done, self.size = _add_rows(self.table, self.edges, self.size, sets.indptr, sets.indices, done, nodes)
        return nodes

    def tree(self) -> Tree:
        children = Ragged.from_pairs(self.edges[1 : self.size] >> 32, np.arange(1, self.size), self.size)
        return self.table, self.edges, children.indptr, children.indices

    def sets(self, nodes: Array) -> Ragged:
        depths = np.zeros(self.size, np.int64)
        _measure_depths(self.edges, depths)
        indptr = offsets(depths[nodes])
        items = np.empty(indptr[-1], np.int32)
        _spell_nodes(self.edges, nodes.astype(np.int64), indptr, items)
        return Ragged(indptr, items)


def distinct_rows(sets: Ragged) -> tuple[Array, Array]:
    """The first row of each distinct set, and for each row the place of its set among those."""
    index = SetIndex()
    nodes = index.add(sets)
    first_of_node = np.full(index.size, len(nodes))
    np.minimum.at(first_of_node, nodes, np.arange(len(nodes)))
    is_used = first_of_node < len(nodes)
    return first_of_node[is_used], (np.cumsum(is_used) - 1)[nodes]


def counted_once(sets: Ragged, count: Callable[[Ragged], Array]) -> Array:
    """The count of each row, with each distinct set asked for once."""
    first, place = distinct_rows(sets)
    counts: Array = count(sets.take(first))[place]
    return counts


@helper
def _slot(table: Array, edges: Array, edge: int) -> int:
    mask = len(table) - 1
    slot = scramble(edge) & mask
    while table[unsigned(slot)] != 0 and edges[unsigned32(table[unsigned(slot)])] != edge:
        slot = (slot + 1) & mask
    return slot


@helper
def find_child(table: Array, edges: Array, node: int, item: int) -> int:
    """The child's node, or 0 when there is none."""
    child: int = table[unsigned(_slot(table, edges, widened(node) << 32 | widened(item)))]
    return child


@helper
def ensure_child(table: Array, edges: Array, size: int, node: int, item: int) -> tuple[int, int]:
    """The child's node, added if need be, and the new number of nodes. The caller has reserved room."""
    edge: int = widened(node) << 32 | widened(item)
    slot = unsigned(_slot(table, edges, edge))
    if table[slot] == 0:
        table[slot] = size
        edges[size] = edge
        size += 1
    return widened(table[slot]), size


@kernel
def _rehash(table: Array, edges: Array, size: int) -> None:
    for node in range(1, size):
        table[_slot(table, edges, edges[node])] = node


@kernel
def _add_rows(
    table: Array, edges: Array, size: int, indptr: Array, indices: Array, first: int, nodes: Array
) -> tuple[int, int]:
    for row in range(first, len(nodes)):
        if size + indptr[row + 1] - indptr[row] > len(edges):
            return row, size
        node = EMPTY_SET
        for position in range(indptr[row], indptr[row + 1]):
            node, size = ensure_child(table, edges, size, node, indices[position])
        nodes[row] = node
    return len(nodes), size


@kernel
def _measure_depths(edges: Array, depths: Array) -> None:
    for node in range(1, len(depths)):
        depths[node] = depths[edges[node] >> 32] + 1


@kernel
def _spell_nodes(edges: Array, nodes: Array, indptr: Array, items: Array) -> None:
    for row in range(len(nodes)):
        node = nodes[row]
        for position in range(indptr[row + 1] - 1, indptr[row] - 1, -1):
            items[position] = edges[node] & 0x7FFFFFFF
            node = edges[node] >> 32


@helper
def subset_nodes(tree: Tree, start: int, items: Array, is_held: Array, found: Array) -> int:
    """List in `found` the nodes that `start` leads to by some of `items`, itself first. Returns how many.

    `is_held` is all False before and after.
    """
    table, edges, child_ptr, children = tree
    for item in items:
        is_held[item] = True
    found[0] = start
    count, done = 1, 0
    while done < count:
        node = found[unsigned(done)]
        done += 1
        if child_ptr[node + 1] - child_ptr[node] <= 2 * len(items):
            for child in children[child_ptr[node] : child_ptr[node + 1]]:
                found[unsigned(count)] = child
                count += is_held[edges[unsigned32(child)] & 0x7FFFFFFF]
        else:
            for item in items:
                child = find_child(table, edges, node, item)
                found[unsigned(count)] = child
                count += child != 0
    for item in items:
        is_held[item] = False
    return count
