"""The columns of discovered itemsets: their measures at the weakest split, and a rule in words."""

from __future__ import annotations

from itertools import pairwise
from typing import get_args

import numpy as np

from wekabridge.arrays.counting import SetCounter
from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.subsets import without_each_item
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


def _telling_places(sets: Ragged, rules: Splits) -> Array:
    """For each finding, the rule whose one item on the right is moved furthest from its share of all baskets."""
    moves = np.abs(rules.ab / np.maximum(rules.a, 1) - rules.b / rules.n) * (rules.a > 0)
    return np.array([start + moves[start:stop].argmax() for start, stop in pairwise(sets.indptr)], np.int64)


def telling_splits(counter: SetCounter, sets: Ragged) -> tuple[Ragged, Ragged]:
    """The two sides of the rule that each finding is told by."""
    sets, n = sets.as_sets(), len(counter.baskets)
    places = _telling_places(
        sets, one_item_splits(sets, counter.count(sets), counter.count, counter.frequencies, n, "positive")
    )
    return without_each_item(sets).take(places), Ragged.from_matrix(sets.indices[places, None])


def _sentences(sets: Ragged, rules: Splits, vocabulary: Vocabulary) -> Array:
    sentences = np.empty(len(sets), object)
    for row, best in enumerate(_telling_places(sets, rules).tolist()):
        *others, last = (printable(vocabulary.names[item]) for item in sets[row] if item != sets.indices[best])
        antecedent = f"{', '.join(others)} and {last}" if others else last
        consequent, a, ab = printable(vocabulary.names[sets.indices[best]]), rules.a[best], rules.ab[best]
        have = {0: "none has", 1: "1 has"}.get(ab, f"{ab:,} have")
        sentences[row] = (
            f"of {plural(a, 'basket')} with {antecedent}, {have} {consequent}: "
            f"{percent(ab / max(a, 1))}, against {percent(rules.b[best] / rules.n)} of all"
        )
    return sentences
