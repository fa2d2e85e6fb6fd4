"""The columns of discovered itemsets: their measures at the weakest split, and a rule in words."""

from __future__ import annotations

from typing import get_args

import numpy as np

from wekabridge.arrays.counting import SetCounter
from wekabridge.arrays.ragged import Ragged
from wekabridge.display.words import percent, plural, printable
from wekabridge.model.results import LOGARITHM
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.runtime.kernels import Array
from wekabridge.statistics.significance import Direction
from wekabridge.statistics.splits import Splits, Strength, every_split, one_item_splits

RULE = "rule"  # the one annotation that is text


def finding_columns(
    counter: SetCounter, vocabulary: Vocabulary, sets: Ragged, direction: Direction
) -> dict[str, Array]:
    sets, counts, n = sets.as_sets(), counter.count(sets), len(counter.baskets)
    splits = every_split(sets, counts, counter.count, n, direction)[0]
    log_p = splits.log_p_values()
    columns = {name: splits.values(name) for name in get_args(Strength)}
    columns |= {"p_value": 10**log_p, f"{LOGARITHM}p_value": log_p}
    rules = one_item_splits(sets, counts, counter.count, counter.frequencies, n, direction)
    return columns | {RULE: _sentences(sets, rules, vocabulary)}


def _sentences(sets: Ragged, rules: Splits, vocabulary: Vocabulary) -> Array:
    """For each finding, the rule whose one item on the right is moved furthest from its share of all baskets."""
    confidences, shares = rules.ab / np.maximum(rules.a, 1), rules.b / rules.n
    moves = np.abs(confidences - shares) * (rules.a > 0)
    sentences = np.empty(len(sets), object)
    for row in range(len(sets)):
        start, stop = sets.indptr[row : row + 2]
        best = start + int(moves[start:stop].argmax())
        *others, last = (printable(vocabulary.names[item]) for item in sets[row] if item != sets.indices[best])
        antecedent = f"{', '.join(others)} and {last}" if others else last
        consequent = printable(vocabulary.names[sets.indices[best]])
        have = {0: "none has", 1: "1 has"}.get(rules.ab[best], f"{rules.ab[best]:,} have")
        sentences[row] = (
            f"of {plural(rules.a[best], 'basket')} with {antecedent}, {have} {consequent}: "
            f"{percent(confidences[best])}, against {percent(shares[best])} of all"
        )
    return sentences
