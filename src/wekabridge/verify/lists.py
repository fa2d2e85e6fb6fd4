"""A claimed list of rules against the list that it should be."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wekabridge.model.results import followed_by
from wekabridge.model.rules import Rules
from wekabridge.runtime.kernels import Array
from wekabridge.verify.figures import OLDER_VERSION
from wekabridge.verify.findings import Finding
from wekabridge.verify.values import Recount, list_faults
from wekabridge.weka.replay import Replay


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
    return list_faults(
        checked.rules, checked.numbers, repeats, "duplicate",
        lambda row: f"it repeats rule {checked.numbers[first[place[row]]]}",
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


class ListCheck(NamedTuple):
    findings: list[Finding]  # of rules that are missing or surplus
    misplaced: Array
    is_numbered_right: Array
    places: Array  # from 1
    missing: Rules


def list_findings(checked: Recount, replay: Replay, *, has_exact_ties: bool, is_excerpt: bool) -> ListCheck:
    """The list, its order and its numbering against those of the replay."""
    expected = replay.rules
    found = difference(checked.rules, expected)
    missing, surplus, listed = found.missing, found.surplus, np.flatnonzero(found.places >= 0)
    values = np.round(replay.miner.metric_of(expected), 12)
    own = np.round(replay.miner.metric_of(checked.rules), 12)
    first = last = found.places
    if not has_exact_ties and len(expected):
        # Rules that tie may trade places, at the cut too.
        first, last = np.searchsorted(-values, -own, "left"), np.searchsorted(-values, -own, "right") - 1
        tied = surplus[(own[surplus] == values[-1]) & (difference(checked.rules[surplus], replay.passing).places >= 0)]
        cut = missing[values[missing] == values[-1]][: len(tied)]
        missing, surplus = np.setdiff1d(missing, cut), np.setdiff1d(surplus, tied[: len(cut)])
    if is_excerpt:
        missing = missing[:0]
    is_losable = replay.miner.lost_by_older_versions(expected)
    beyond = f"with these options Weka does not list it (its last cycle needs a count of {replay.cycles[-1].count})"

    def why_missing(row: int) -> str:
        place = f"with these options it is rule {row + 1}"
        return f"{place}. Likely cause: {OLDER_VERSION}" if is_losable[row] else place

    findings = list_faults(expected, None, missing, "missing", why_missing)
    findings += list_faults(checked.rules, checked.numbers, surplus, "surplus", beyond)
    misplaced = listed[:0] if is_excerpt else listed[out_of_order(first[listed])]
    is_numbered_right = (first < checked.numbers) & (checked.numbers <= last + 1)
    if not findings and not len(misplaced):
        is_numbered_right &= is_excerpt | (checked.numbers == np.arange(1, len(first) + 1))
    return ListCheck(findings, misplaced, is_numbered_right, first + 1, expected[missing])
