"""A claimed list of rules against the list that it should be."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from wekabridge.model.results import followed_by
from wekabridge.model.rules import Rules
from wekabridge.runtime.kernels import Array
from wekabridge.verify.findings import Finding
from wekabridge.verify.values import Recount, rule_findings


@dataclass(frozen=True)
class Difference:
    missing: Array  # rows of the expected list
    surplus: Array  # rows of the claim
    places: Array  # for each row of the claim, its row in the expected list, or -1


def _keys(rules: Rules) -> Array:
    return rules.antecedents.astype(np.int64) * len(rules.sides) + rules.consequents


def difference(claimed: Rules, expected: Rules) -> Difference:
    keys = _keys(followed_by(claimed, expected))
    mine, theirs = keys[: len(claimed)], keys[len(claimed) :]
    order = np.argsort(theirs)
    at = np.searchsorted(theirs[order], mine)
    places = np.where(np.append(theirs[order], -1)[at] == mine, np.append(order, -1)[at], -1)
    listed = np.zeros(len(expected) + 1, bool)
    listed[places] = True
    return Difference(np.flatnonzero(~listed[:-1]), np.flatnonzero(places < 0), places)


def duplicate_findings(checked: Recount) -> list[Finding]:
    _, first, place = np.unique(_keys(checked.rules), return_index=True, return_inverse=True)
    repeats = np.flatnonzero(first[place] != np.arange(len(place)))
    return rule_findings(
        checked.rules, checked.numbers, repeats,
        lambda row: ("duplicate", None, None, f"it repeats rule {checked.numbers[first[place[row]]]}"),
    )  # fmt: skip


def out_of_order(ranks: Array) -> Array:
    """The fewest rows whose removal leaves the ranks rising."""
    if (np.diff(ranks) >= 0).all():
        return np.zeros(0, np.int64)
    tails: list[tuple[float, int]] = []
    before = np.full(len(ranks), -1)
    for row, rank in enumerate(ranks.tolist()):
        length = bisect_left(tails, (rank, row))
        before[row] = tails[length - 1][1] if length else -1
        tails[length : length + 1] = [(rank, row)]
    misplaced, row = np.ones(len(ranks), bool), tails[-1][1]
    while row >= 0:
        misplaced[row], row = False, before[row]
    return np.flatnonzero(misplaced)
