"""Counting work, so that a job that cannot finish is refused, and at the same point on every machine."""

from __future__ import annotations

import threading
from collections.abc import Callable

from wekabridge.errors import LimitError

# A step takes about a nanosecond. These are the steps that each thing costs outside the search kernel.
STEPS_A_SET, STEPS_A_SPLIT, STEPS_A_RULE = 150, 30, 200
STEPS_A_RESULT, STEPS_AN_ENTRY, LEAST_STEPS = 120, 1_000, 1_000_000_000
FIRST_TRIAL_STEPS, FIRST_TRIAL_STEPS_AN_ENTRY = 4_000_000, 10


class Effort:
    """The steps that one piece of work has taken, on any thread."""

    def __init__(self, allowed: int, refusal: str) -> None:
        self.allowed, self.refusal, self.spent = allowed, refusal, 0
        self._lock = threading.Lock()

    @classmethod
    def within(cls, limit: int, entries: int, refusal: str) -> Effort:
        """What `limit=` allows on baskets that hold this many items in all."""
        return cls(LEAST_STEPS + STEPS_A_RESULT * limit + STEPS_AN_ENTRY * entries, refusal)

    def spend(self, steps: int) -> None:
        with self._lock:
            self.spent += steps
        if self.spent > self.allowed:
            raise LimitError(self.refusal)

    def spend_on_counting(self, sets: int, highest_count: int) -> None:
        self.spend(sets * (2 * STEPS_A_SET + highest_count // 256))


class Trials:
    """Attempts at a search of unknown size. Each may take as much work as all before it, so little is wasted."""

    def __init__(self, limit: int, entries: int, refusal: str) -> None:
        self.whole = Effort.within(limit, entries, refusal)
        self.first_allowance = FIRST_TRIAL_STEPS + FIRST_TRIAL_STEPS_AN_ENTRY * entries
        self.last_cost = 0

    def finishes(self, attempt: Callable[[Effort], object]) -> bool:
        whole = self.whole
        left = whole.allowed - whole.spent
        allowance = max(self.first_allowance, whole.spent)
        effort = Effort(allowance if 2 * allowance < left else left, whole.refusal)
        try:
            attempt(effort)
        except LimitError:
            # How far the other threads had got is a matter of chance, so the whole allowance is charged.
            self.last_cost = effort.allowed + 1
        else:
            self.last_cost = effort.spent
        whole.spend(self.last_cost)
        return self.last_cost <= effort.allowed
