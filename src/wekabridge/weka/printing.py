"""What the miners' printed output shares, byte for byte."""

from __future__ import annotations

import math

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.texts import Pieces, Texts, number_texts, pick, side_by_side, texts_from, whole_text
from wekabridge.model.rules import Rules
from wekabridge.runtime.kernels import Array
from wekabridge.weka.arithmetic import hundredths
from wekabridge.weka.options import METRICS
from wekabridge.weka.replay import Miner

SHORT_NAMES = dict(zip(METRICS, ("conf", "lift", "lev", "conv"), strict=True))
_FRACTIONS = [f".{cents:02}".rstrip("0").rstrip(".") for cents in range(100)]


def rounded_texts(values: Array) -> Texts:
    whole, cents = np.divmod(hundredths(values).astype(np.int64), 100)
    pieces = Pieces(texts_from([*_FRACTIONS, "", "-"]), number_texts(whole))
    ids = np.column_stack([100 + (values < 0), 102 + np.arange(len(values)), cents])
    return pieces.join(Ragged.from_matrix(ids))


def rounded_text(value: float) -> str:
    return whole_text(rounded_texts(np.array([value], float)))


def item_texts(miner: Miner, sets: Ragged, separator: str) -> Texts:
    origins = miner.source.vocabulary.origins or ()
    names = texts_from("=".join(origins[item]) for item in np.argsort(miner.item_order).tolist())
    return Pieces(names).join(sets.as_sets(miner.item_order), separator)


def side_texts(miner: Miner, rules: Rules, separator: str) -> tuple[Texts, Texts]:
    sides = item_texts(miner, rules.sides, separator)
    return pick(sides, rules.antecedents), pick(sides, rules.consequents)


def rule_numbers(count: int, largest: int) -> Texts:
    width = int(math.log(largest) / math.log(10) + 1) if largest > 0 else 0
    numbers = np.arange(1, count + 1)
    digits = np.searchsorted(10 ** np.arange(12), numbers, side="right")
    padding = pick(texts_from(" " * spaces for spaces in range(width + 1)), np.maximum(width - digits, 0))
    return side_by_side(count, padding, number_texts(numbers))
