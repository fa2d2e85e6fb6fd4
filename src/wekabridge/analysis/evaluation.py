"""How well rules recommend: one item of each basket is hidden, and the rest must suggest it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from wekabridge.arrays.ragged import Ragged, offsets
from wekabridge.display.words import plural
from wekabridge.errors import InputError
from wekabridge.model.recommending import Suggestions, only_best_sellers, suggestions
from wekabridge.model.rules import Rules
from wekabridge.model.transactions import Transactions
from wekabridge.runtime.kernels import Array
from wekabridge.statistics.intervals import Z_95


@dataclass(frozen=True)
class Evaluation:
    """The shares of held-out baskets whose hidden item was among `k` suggestions.

    >>> import wekabridge as wb
    >>> baskets = [["a", "b"], ["c", "d"], ["e", "f"]] * 5
    >>> wb.evaluate(wb.mine_rules(baskets, min_count=2), baskets, k=1).hit_rate
    1.0
    """

    hit_rate: float
    baseline_hit_rate: float  # of suggesting the commonest items that the basket lacks
    margin: float  # of the difference between those two, at 95%
    coverage: float  # the share of baskets for which a rule suggested something
    k: int
    baskets: int  # those with two items or more
    rules: int

    def __str__(self) -> str:
        gain, were = self.hit_rate - self.baseline_hit_rate, "was" if self.k == 1 else "were"
        if abs(gain) <= self.margin:
            verdict = "no different from"
        elif gain > 0:
            verdict = "better than"
        else:
            verdict = "worse than"
        return (
            f"One item was hidden in each of {plural(self.baskets, 'basket')}, and {self.k} {were} suggested.\n"
            f"hit rate      {self.hit_rate:6.1%}  with {plural(self.rules, 'rule')}\n"
            f"best sellers  {self.baseline_hit_rate:6.1%}\n"
            f"coverage      {self.coverage:6.1%}  of the baskets got a suggestion from a rule\n"
            f"That is {verdict} the best sellers: {100 * gain:+.1f} points, give or take {100 * self.margin:.1f}."
        )


def evaluation(rules: Rules, baskets: Transactions, k: int, seed: int, by: str, *, fill: bool) -> Evaluation:
    """An item that the rules do not know can be hidden too, and is then missed."""
    rows = baskets.rows.take(np.flatnonzero(baskets.rows.sizes > 1))
    if not len(rows):
        raise InputError("no basket has two items, so none has one to hide and one to go by.")
    ids = baskets.vocabulary.ids_in(rules.vocabulary)
    places = rows.indptr[:-1] + np.random.default_rng(seed).integers(rows.sizes)
    hidden = ids[rows.indices[places]]
    shown = Ragged(offsets(rows.sizes - 1), np.delete(rows.indices, places)).as_sets(ids)

    def hits(suggested: Suggestions) -> Array:
        return np.bincount(suggested.baskets[suggested.items == hidden[suggested.baskets]], minlength=len(rows))

    own = suggestions(rules, shown, k, by, fill=fill)
    own_hits, baseline_hits = hits(own), hits(suggestions(only_best_sellers(rules), shown, k, "confidence", fill=True))
    return Evaluation(
        hit_rate=float(own_hits.mean()),
        baseline_hit_rate=float(baseline_hits.mean()),
        margin=Z_95 * float(np.std(own_hits - baseline_hits)) / math.sqrt(len(rows)),
        coverage=len(np.unique(own.baskets[~own.are_best_sellers])) / len(rows),
        k=k,
        baskets=len(rows),
        rules=len(rules),
    )
