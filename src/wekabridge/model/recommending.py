"""Suggesting items for baskets, each with the rule behind it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import warn
from wekabridge.model.rule_arrays import RuleArrays, compacted
from wekabridge.model.vocabulary import Item, attribute_groups
from wekabridge.runtime.kernels import Array
from wekabridge.statistics.recommendation import best_rules_by_item

SAVED_BEST_SELLERS = 50


@dataclass(frozen=True)
class Suggestions:
    """By basket, and best first within each."""

    baskets: Array
    items: Array
    reasons: RuleArrays  # one for each. That of a best seller has an empty antecedent.

    @property
    def are_best_sellers(self) -> Array:
        return np.asarray(self.reasons.sides.sizes[self.reasons.antecedents] == 0)


def item_counts(rules: RuleArrays) -> Array:
    """In the data of the rules. Without that, only the counts that they hold are known, and the rest are 0."""
    if rules.source is not None:
        return rules.source.frequencies
    counts = np.zeros(len(rules.vocabulary), np.int64)
    for side, own in ((rules.antecedents, rules.antecedent_counts), (rules.consequents, rules.consequent_counts)):
        alone = rules.sides.sizes[side] == 1
        counts[rules.sides.indices[rules.sides.indptr[side[alone]]]] = own[alone]
    for name, count in rules.best_sellers:
        counts[rules.vocabulary.find(name)] = count
    return counts


def best_sellers(rules: RuleArrays) -> list[tuple[Item, int]]:
    counts = item_counts(rules)
    order = np.argsort(-counts, kind="stable")[:SAVED_BEST_SELLERS].tolist()
    return [(rules.vocabulary.names[item], int(counts[item])) for item in order if counts[item] and rules.n]


def only_best_sellers(rules: RuleArrays) -> RuleArrays:
    """No rules, but what they know of their data."""
    return replace(rules._take(np.zeros(0, np.int64)), best_sellers=tuple(best_sellers(rules)))


def suggestions(rules: RuleArrays, baskets: Ragged, k: int, by: str, *, fill: bool) -> Suggestions:
    """`baskets` are in the vocabulary of the rules."""
    names = [by, "confidence", "lift" if rules.n else "count", "support"]
    keys = [rules._ranks(name) for name in dict.fromkeys(names)]
    is_a_reason = ~(rules.measure("lift") < 1)  # otherwise the basket makes the item less likely
    if fill:
        _warn_of_too_few_best_sellers(rules, baskets, k)
        own, rules = len(rules), _with_best_sellers(rules)
        # A best seller that more baskets hold than a rule's confidence is the better guess. Nothing else compares.
        lasts = [rules.measure("confidence")[own:]] * len(keys)
        lasts[0] = lasts[0] if by == "confidence" else np.full(len(rules) - own, -np.inf)
        keys = [np.concatenate(pair) for pair in zip(keys, lasts, strict=True)]
        is_a_reason = np.append(is_a_reason, np.ones(len(rules) - own, bool))
    order = np.lexsort([-key for key in reversed(keys)])
    ranked = compacted(rules._take(order[is_a_reason[order]]))
    sides = ranked.sides.take(ranked.antecedents), ranked.sides.take(ranked.consequents)
    # The labels of an attribute exclude each other, unless they are yes and no.
    groups = attribute_groups(rules.vocabulary, with_flags=False)
    owners, items, rows = best_rules_by_item(baskets, *sides, groups, k)
    return Suggestions(owners, items, ranked._take(rows))


def _warn_of_too_few_best_sellers(rules: RuleArrays, baskets: Ragged, k: int) -> None:
    if rules.source is not None or len(rules.best_sellers) < SAVED_BEST_SELLERS:
        return
    is_saved = rules.vocabulary.mask(np.array([rules.vocabulary.find(name) for name, _ in rules.best_sellers]))
    if k + baskets.row_sums(is_saved).max(initial=0) > SAVED_BEST_SELLERS:
        warn(
            f"saved rules know only the {SAVED_BEST_SELLERS} best sellers, too few to fill {k} places in every basket. "
            "Recount them on their data first."
        )


def _with_best_sellers(rules: RuleArrays) -> RuleArrays:
    """Each as a rule that holds for every basket."""
    counts = item_counts(rules)
    items, first = np.flatnonzero(counts), len(rules.sides)
    added = {
        "antecedents": np.full(len(items), first),
        "consequents": first + 1 + np.arange(len(items)),
        "antecedent_counts": np.full(len(items), rules.n),
        "consequent_counts": counts[items],
        "counts": counts[items],
    }
    columns = {name: np.concatenate([getattr(rules, name), own]) for name, own in added.items()}
    return replace(
        rules,
        sides=Ragged.concatenate([rules.sides, Ragged.from_lists([[]]), Ragged.from_matrix(items[:, None])]),
        annotations={name: np.append(own, np.full(len(items), np.nan)) for name, own in rules.annotations.items()},
        **columns,  # type: ignore[arg-type]
    )
