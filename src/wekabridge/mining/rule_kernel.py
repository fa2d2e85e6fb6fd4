"""Splitting itemsets into rules.

The consequent grows item by item, in item order. That only makes the antecedent commoner, so a branch ends
where it is too common for the thresholds. Sides are looked up in a `SetIndex`; one that has no count yet is
marked as wanted, and the caller counts those and runs the kernel again.
"""

from __future__ import annotations

from wekabridge.arrays.set_index import EMPTY_SET, ensure_child
from wekabridge.runtime.intrinsics import unsigned, unsigned32
from wekabridge.runtime.kernels import Array, kernel

DONE, PAUSED, NEED_NODES = range(3)
UNKNOWN, WANTED = -1, -2
ANTECEDENT_ONLY, CONSEQUENT_ONLY = 1, 2  # both bits set: on neither side
# The state: the itemset in hand, the depth within it, the index's size, the rules written and those tried.
ROW, LEVEL, NODES, FILLED, TRIED = range(5)
# A level of the stack: the next position to try, and the two sides' nodes for the items before it.
POSITION, LEFT, RIGHT, RIGHT_SIZE = range(4)
STEPS_BETWEEN_PAUSES = 2_000_000


@kernel
def split_itemsets(
    indptr: Array, items: Array, most_counts: Array, roles: Array, prunes: bool, sizes: Array,
    table: Array, edges: Array, node_counts: Array, state: Array, stack: Array, out: Array, most_steps: int,
) -> int:  # fmt: skip
    """Write (antecedent node, consequent node, itemset) columns to `out` until it is full.

    `most_counts` says for each itemset how common an antecedent may be.
    """
    min_left, max_left, min_right, max_right = sizes[0], sizes[1], sizes[2], sizes[3]
    row, level, nodes, filled = state[ROW], state[LEVEL], state[NODES], 0
    status = DONE
    steps = 0
    while row < len(most_counts):
        start, stop = indptr[row], indptr[row + 1]
        if level < 0:
            level = 0
            stack[0, POSITION], stack[0, LEFT], stack[0, RIGHT], stack[0, RIGHT_SIZE] = (
                start,
                EMPTY_SET,
                EMPTY_SET,
                0,
            )
        top = unsigned(level)
        position, right_size = stack[top, POSITION], stack[top, RIGHT_SIZE] + 1
        left_size = stop - start - right_size
        hopeless = left_size - (stop - position - 1) > max_left or right_size + stop - position - 1 < min_right
        if position == stop or right_size > max_right or left_size < min_left or hopeless:
            level -= 1
            row += level < 0
            continue
        steps += 1
        if filled == out.shape[1] or steps > most_steps:
            status = PAUSED
            break
        if nodes + stop - start + 2 > len(edges):
            status = NEED_NODES
            break

        item = items[unsigned(position)]
        role = roles[unsigned32(item)]
        left, right = stack[top, LEFT], stack[top, RIGHT]
        if role & CONSEQUENT_ONLY or position + 1 == stop:
            stack[top, POSITION] = stop
        else:
            stack[top, POSITION] = position + 1
            stack[top, LEFT], nodes = ensure_child(table, edges, nodes, left, item)
        if role & ANTECEDENT_ONLY:
            continue

        # This item joins the consequent, and all later ones stay in the antecedent.
        antecedent = left
        complete = True
        for later in range(position + 1, stop):
            antecedent, nodes = ensure_child(table, edges, nodes, antecedent, items[unsigned(later)])
            complete &= (roles[unsigned32(items[unsigned(later)])] & CONSEQUENT_ONLY) == 0
        if node_counts[unsigned(antecedent)] < 0:
            node_counts[unsigned(antecedent)] = WANTED
            if prunes:
                continue
        elif node_counts[unsigned(antecedent)] > most_counts[row]:
            continue
        right, nodes = ensure_child(table, edges, nodes, right, item)
        if complete and left_size <= max_left and right_size >= min_right:
            if node_counts[unsigned(right)] < 0:
                node_counts[unsigned(right)] = WANTED
            out[0, filled], out[1, filled], out[2, filled] = antecedent, right, row
            filled += 1
        if position + 1 < stop:
            level += 1
            top = unsigned(level)
            stack[top, POSITION], stack[top, LEFT] = position + 1, left
            stack[top, RIGHT], stack[top, RIGHT_SIZE] = right, right_size
    state[ROW], state[LEVEL], state[NODES], state[FILLED] = row, level, nodes, filled
    state[TRIED] = steps
    return status
