"""The findings that matter, with no threshold to choose."""

from __future__ import annotations

from dataclasses import asdict
from typing import Unpack, get_args

from wekabridge.api.coercion import recorded, to_transactions
from wekabridge.display.words import plural
from wekabridge.errors import InputError, require_choice, require_whole
from wekabridge.mining.discovery import Question, best_itemsets
from wekabridge.mining.itemsets import InMemory
from wekabridge.mining.requests import DEFAULT_LIMIT
from wekabridge.model.findings import finding_columns
from wekabridge.model.inputs import Data
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.significant import require_level
from wekabridge.reading.options import ReadOptions, takes_read_options
from wekabridge.runtime.threads import using_threads
from wekabridge.statistics.significance import Direction
from wekabridge.statistics.splits import Strength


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
            annotations=finding_columns(source.counter, source.vocabulary, sets, direction),
            notes=_notes(source, len(sets), question),
        )
    return recorded(found, source.provenance.mined(asdict(question) | {"limit": None}))


def _notes(source: InMemory, found: int, question: Question) -> tuple[str, ...]:
    if found:
        return ()
    verb = "go together" if question.direction == "positive" else "avoid each other"
    return (
        f"no items {verb} more than chance explains, in {plural(source.n, 'basket')} "
        f"of {plural(len(source.vocabulary), 'item')} at a level of {question.alpha:g}",
    )
