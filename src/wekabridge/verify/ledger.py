"""The account of a claim's numbers.

Each is entered as unchecked when the claim is read, and only a comparison changes that. So a step that is skipped,
or that returns early, leaves its numbers listed as unchecked and never lets them pass.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wekabridge.display.words import plural
from wekabridge.runtime.kernels import Array

_NO_NUMBER, _EQUAL, _DIFFERENT, _UNCHECKED = range(4)  # from there on, one state for each reason


@dataclass(frozen=True)
class Unchecked:
    """Numbers of a claim that were not compared: a figure, or some or all of a column.

    >>> print(Unchecked("acc", 10, "it is an estimate"))
    acc (10 numbers): it is an estimate.
    """

    field: str
    count: int
    reason: str

    def __str__(self) -> str:
        several = f" ({plural(self.count, 'number')})" if self.count > 1 else ""
        return f"{self.field}{several}: {self.reason}."


class Ledger:
    def __init__(self) -> None:
        self._states: dict[str, Array] = {}
        self._reasons = ["nothing here can be compared with it"]

    def enter(self, field: str, claimed: ArrayLike, reason: str | None = None) -> None:
        """NaN is no number."""
        is_blank = np.isnan(np.atleast_1d(np.asarray(claimed, float)))
        self._states[field] = np.where(is_blank, _NO_NUMBER, self._state_for(reason)).astype(np.int16)

    def compare(self, field: str, is_equal: ArrayLike, where: ArrayLike = True) -> None:
        states = self._states[field]
        np.copyto(states, np.where(is_equal, _EQUAL, _DIFFERENT), where=np.logical_and(where, states != _NO_NUMBER))

    def excuse(self, field: str, reason: str, where: ArrayLike = True) -> None:
        """Says why numbers that are still unchecked stay so."""
        if (states := self._states.get(field)) is not None:
            states[np.logical_and(where, states == _UNCHECKED)] = self._state_for(reason)

    def excuse_the_rest(self, reason: str) -> None:
        for field in self._states:
            self.excuse(field, reason)

    def has(self, field: str) -> bool:
        return field in self._states

    def has_compared(self, field: str) -> bool:
        return bool(np.isin(self._states[field], (_EQUAL, _DIFFERENT)).any())

    def differs(self, field: str) -> Array:
        return np.asarray(self._states[field] == _DIFFERENT)

    def withdraw(self, reason: str, keeping: Collection[str] = ()) -> None:
        """Where the numbers turn out to have been compared with the wrong data."""
        for field in self._states.keys() - set(keeping):
            self._states[field][self._states[field] != _NO_NUMBER] = self._state_for(reason)

    def _state_for(self, reason: str | None) -> int:
        if reason is not None and reason not in self._reasons:
            self._reasons.append(reason)
        return _UNCHECKED + (0 if reason is None else self._reasons.index(reason))

    def _count(self, state: int) -> int:
        return sum(int(np.count_nonzero(states == state)) for states in self._states.values())

    @property
    def equal(self) -> int:
        return self._count(_EQUAL)

    @property
    def different(self) -> int:
        return self._count(_DIFFERENT)

    @property
    def unchecked(self) -> list[Unchecked]:
        return [
            Unchecked(field, int(count), reason)
            for field, states in self._states.items()
            for count, reason in zip(np.bincount(states)[_UNCHECKED:], self._reasons, strict=False)
            if count
        ]
