"""Weka's own arithmetic, in IEEE doubles and in Weka's order of operations, and its support schedule.

Rearranged formulas give other rules and another order, so these do not reuse `measures`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

import numpy as np

from wekabridge.runtime.kernels import Array
from wekabridge.weka.options import APRIORI, JAVA_MAX_INT, Options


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


def lowest_support(options: Options, n: int) -> float:
    if options.algorithm == APRIORI:
        return 1 / n if options.lower * n < 1 else options.lower
    return options.lower / n if options.lower > 1 else options.lower


def count_for(support: float, options: Options, n: int) -> int:
    """The number of rows that Weka takes a support to mean."""
    rows = support * n
    if options.algorithm != APRIORI:
        return int(support) if support > 1 else math.ceil(rows)
    if options.class_rules and not float(rows).is_integer():
        return math.floor(float(np.float32(rows + 0.5)) + 0.5)
    return int(rows + 0.5)


def count_range(options: Options, n: int) -> tuple[int, int]:
    """The counts that a rule may have, whatever the cycle."""
    if options.algorithm == APRIORI:
        return 1, int(options.upper * n + 0.5) if options.upper < 1 else n
    return count_for(options.lower, options, n), count_for(options.upper, options, n)


def schedule(options: Options, n: int) -> list[Cycle]:
    """Every cycle that Weka would run if it never found enough rules."""
    lowest, cycles = lowest_support(options, n), []
    if options.algorithm == APRIORI:
        step = options.step
        support = lowest if options.class_rules and options.rule_count == JAVA_MAX_INT else max(1 - step, lowest)
        while True:
            following = support - step if support == lowest or support - step > lowest else lowest
            cycles.append(Cycle(support, count_for(support, options, n), following))
            if lowest - following >= 1e-6 or round(following * n) < 1:
                return cycles
            support = following
    step = options.step / n if options.step > 1 else options.step
    support = lowest if options.all_rules else 1.0
    while True:
        cycles.append(Cycle(support, count_for(support, options, n), support - step))
        support -= step
        if options.all_rules or (support < lowest and (support + step <= lowest or cycles[-1].support == lowest)):
            return cycles
        support = max(support, lowest)
