"""The findings that matter, with no threshold to choose."""

from __future__ import annotations

from dataclasses import asdict
from typing import Unpack, get_args

import numpy as np

from wekabridge.api.coercion import recorded, to_transactions
from wekabridge.arrays.ragged import Ragged
from wekabridge.display.words import plural, printable
from wekabridge.errors import InputError, require_choice, require_whole
from wekabridge.mining.discovery import Question, best_itemsets
from wekabridge.mining.itemsets import InMemory
from wekabridge.mining.requests import DEFAULT_LIMIT
from wekabridge.model.inputs import Data
from wekabridge.model.itemsets import RULE, Itemsets
from wekabridge.model.results import LOGARITHM
from wekabridge.model.significant import require_level
from wekabridge.reading.options import ReadOptions, takes_read_options
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.threads import using_threads
from wekabridge.statistics.significance import Direction
from wekabridge.statistics.splits import Strength, every_split, one_item_splits


@takes_read_options
def discover(
    data: Data,
    k: int = 20,
    *,
    by: Strength = "mutual_information",
    alpha: float = 0.05,
    varied: bool = True,
    direction: Direction = "positive",
    max_size: int | None = None,
    limit: int = DEFAULT_LIMIT,
    threads: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Itemsets:
    """The best itemsets that no split of them explains, and that are significant after the whole search.

    Parameters
    ----------
    data : baskets in any form that `to_transactions` takes.
    k : how many findings at most.
    by : what ranks them. An itemset has the value of its weakest split into two parts.
    alpha : the chance of any false finding is at most this.
    varied : skip an itemset if two of its items are in one better finding, or nearly always come with it.
    direction : negative finds items that avoid each other.
    max_size : leave out longer itemsets. By default there is no limit.
    limit : scales the work after which the search is refused with a `LimitError`.
    threads : all cores by default. The result does not depend on it.
    reading : the reading options below.

    Returns
    -------
    Itemsets, best first, with `mutual_information`, `lift`, `leverage`, `p_value` and a `rule` in words.

    Examples
    --------
    >>> discover([["tea", "milk"]] * 10 + [["beer"]] * 30)["rule"][0]
    'of 10 baskets with tea, 10 have milk: 100%, against 25% of all'
    """
    require_choice("by", by, get_args(Strength))
    require_choice("direction", direction, get_args(Direction))
    require_level(alpha)
    longest = None if max_size is None else require_whole("max_size", max_size, 2)
    question = Question(
        require_whole("k", k), by, alpha, bool(varied), direction, longest, require_whole("limit", limit)
    )
    with using_threads(threads):
        source = InMemory(to_transactions(data, **reading))
        if not source.n:
            raise InputError("the data has no baskets.")
        sets, counts = best_itemsets(source, question)
        found = Itemsets(
            sets=sets,
            counts=counts,
            n=source.n,
            vocabulary=source.vocabulary,
            kind="discovered",
            source=source.baskets,
            annotations=_measures(source, sets, counts, direction) | {RULE: _rules(source, sets, counts, direction)},
            notes=_notes(source, len(sets), question),
        )
    return recorded(found, source.provenance.mined(asdict(question) | {"limit": None}))


def _measures(source: InMemory, sets: Ragged, counts: Array, direction: Direction) -> dict[str, Array]:
    splits = every_split(sets, counts, source.count, source.n, direction)[0]
    log_p = splits.log_p_values()
    values = {name: splits.values(name) for name in get_args(Strength)}
    return values | {"p_value": 10**log_p, f"{LOGARITHM}p_value": log_p}


def _rules(source: InMemory, sets: Ragged, counts: Array, direction: Direction) -> Array:
    """For each finding, the rule whose one item on the right is moved furthest from its share of all baskets."""
    splits = one_item_splits(sets, counts, source.count, source.frequencies, source.n, direction)
    confidences, shares = splits.ab / splits.a, splits.b / source.n
    sentences = np.empty(len(sets), object)
    for row in range(len(sets)):
        start, stop = sets.indptr[row : row + 2]
        best = start + int(np.abs(confidences[start:stop] - shares[start:stop]).argmax())
        *others, last = (printable(source.vocabulary.names[item]) for item in sets[row] if item != sets.indices[best])
        antecedent = f"{', '.join(others)} and {last}" if others else last
        consequent = printable(source.vocabulary.names[sets.indices[best]])
        have = {0: "none has", 1: "1 has"}.get(counts[row], f"{counts[row]:,} have")
        sentences[row] = (
            f"of {plural(splits.a[best], 'basket')} with {antecedent}, {have} {consequent}: "
            f"{_percent(confidences[best])}, against {_percent(shares[best])} of all"
        )
    return sentences


def _percent(share: float) -> str:
    """Whole, but never rounded to none or all."""
    nearest_end = min(share, 1 - share)
    digits = 0 if nearest_end == 0 or nearest_end >= 0.01 else -int(np.floor(np.log10(100 * nearest_end)))
    return f"{share:.{digits}%}"


def _notes(source: InMemory, found: int, question: Question) -> tuple[str, ...]:
    if found:
        return ()
    verb = "go together" if question.direction == "positive" else "avoid each other"
    return (
        f"no items {verb} more than chance explains, in {plural(source.n, 'basket')} "
        f"of {plural(len(source.vocabulary), 'item')} at a level of {question.alpha:g}",
    )
