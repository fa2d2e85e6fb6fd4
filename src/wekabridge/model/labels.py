"""What the labels of an attribute say: yes and no, a number, or a range of numbers."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from wekabridge.storage.attributes import truth

_NUMBER = r"-?(?:inf|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)"
# Ours, Weka's and pandas': (1..2], '(1-2]' and (1, 2].
_RANGE = re.compile(rf"'?[\[(]({_NUMBER})(?:\.\.|-|, ?)({_NUMBER})[\])]'?")


def bin_labels(edges: Sequence[float]) -> list[str]:
    """Bins close on the right."""
    spelled = [repr(float(edge)).removesuffix(".0") for edge in edges]
    return [f"{'(' if at else '['}{start}..{stop}]" for at, (start, stop) in enumerate(pairwise(spelled))]


def range_of(label: str) -> tuple[float, float] | None:
    found = _RANGE.fullmatch(label)
    return found and (float(found[1]), float(found[2]))


def edges_of(labels: Sequence[str]) -> tuple[float, ...]:
    """Those that give exactly these labels; none for other labels."""
    if not labels or not range_of(labels[0]):
        return ()
    ranges = sorted(filter(None, map(range_of, labels)))
    edges = (ranges[0][0], *(stop for _, stop in ranges))
    return edges if set(bin_labels(edges)) == set(labels) else ()


def with_missing_bins(labels: Sequence[str]) -> tuple[str, ...]:
    """Where these are some bins of a column, they and bins for all other numbers; else they alone."""
    ranges = [range_of(label) for label in labels if ".." in label]
    edges = sorted({edge for own in ranges if own for edge in own} | {float("inf")})
    first = [label for label in labels if label.startswith("[")]
    if not first:
        edges.insert(0, float("-inf"))
    elif (own := range_of(first[0])) and own[0] == own[1]:
        edges.insert(0, own[0])
    every = bin_labels(edges)
    return tuple(every if set(labels) <= set(every) else labels)


def are_flags(labels: Collection[str]) -> bool:
    """One label for yes, one for no, or both."""
    if len(labels) > 2:
        return False
    said = set(map(truth, labels))
    return None not in said and len(said) == len(labels)


def label_for_present(labels: Collection[str]) -> str | None:
    """The label that says no more than a bare name would, if there is one."""
    if len(labels) == 1 or are_flags(labels):
        return next((label for label in labels if truth(label) is not False), None)
    return None


def label_like(label: str, own: Collection[str], others: Collection[str]) -> str | None:
    """The one of `others` that says what a label among `own` does."""
    alike: Iterable[str] = ()
    if are_flags(own) and are_flags(others):
        alike = (other for other in others if truth(other) == truth(label))
    elif re.fullmatch(_NUMBER, label):
        alike = (other for other in others if re.fullmatch(_NUMBER, other) and float(other) == float(label))
    return label if label in others else next(iter(alike), None)
