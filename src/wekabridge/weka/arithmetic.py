"""Weka's own arithmetic, in IEEE doubles and in Weka's order of operations.

Rearranged formulas give other rules and another order, so these do not reuse `measures`.
"""

from __future__ import annotations

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

import numpy as np

from wekabridge.runtime.kernels import Array


def weka_metric(name: str, a: Array, b: Array, ab: Array, n: int) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        if name == "confidence":
            return np.asarray(ab / a)
        if name == "lift":
            return np.asarray(ab / a / (b / n))
        if name == "leverage":
            return np.asarray(ab / n - (a / n) * (b / n))
        return np.asarray(a * (n - b) / n / (a - ab + 1))


def excess_rows(leverage: Array, n: int) -> Array:
    """The number in brackets after Apriori's leverage."""
    return np.asarray(np.trunc(leverage * n), np.int64)


def hundredths(values: Array) -> Array:
    """The magnitude as Weka prints it: rounded half up, on the exact binary value."""
    scaled = np.abs(values) * 100
    rounded: Array = np.floor(scaled + 0.5)
    near_tie = np.abs(scaled - np.floor(scaled) - 0.5) < 1e-6
    distinct, place = np.unique(np.abs(values[near_tie]), return_inverse=True)
    exact = [Decimal(value).quantize(Decimal("0.01"), ROUND_HALF_UP) * 100 for value in distinct.tolist()]
    rounded[near_tie] = np.array(exact, float)[place]
    return rounded


@dataclass(frozen=True)
class Cycle:
    support: float
    count: int  # what an itemset must reach
    next_support: float
