"""Weka's text output, byte for byte."""

from __future__ import annotations

import math

import numpy as np

from wekabridge.arrays.ordering import order_by, size_then_item_keys
from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.texts import Pieces, Texts, number_texts, pick, side_by_side, texts_from, whole_text
from wekabridge.model.results import REPORTED
from wekabridge.model.rules import Rules
from wekabridge.runtime.kernels import Array
from wekabridge.weka.arithmetic import excess_rows, hundredths
from wekabridge.weka.options import APRIORI, METRICS
from wekabridge.weka.replay import Miner, Replay

APRIORI_FOUND_NOTHING = "\nNo large itemsets and rules found!\n"
FPGROWTH_FOUND_NOTHING = "No rules found!"
SHORT_NAMES = dict(zip(METRICS, ("conf", "lift", "lev", "conv"), strict=True))
_HEADING = "Number,Premise,Premise Support,Consequence,Consequence Support,Confidence"
_FRACTIONS = [f".{cents:02}".rstrip("0").rstrip(".") for cents in range(100)]


def rounded_texts(values: Array) -> Texts:
    whole, cents = np.divmod(hundredths(values).astype(np.int64), 100)
    pieces = Pieces(texts_from([*_FRACTIONS, "", "-"]), number_texts(whole))
    ids = np.column_stack([100 + (values < 0), 102 + np.arange(len(values)), cents])
    return pieces.join(Ragged.from_matrix(ids))


def rounded_text(value: float) -> str:
    return whole_text(rounded_texts(np.array([value], float)))


def header_support(replay: Replay) -> tuple[float, int]:
    """What Apriori's header claims, which is not always what the last cycle used."""
    support = replay.cycles[-1].next_support + replay.miner.options.step
    return support, int(support * replay.miner.n + 0.5)


def level_sizes(replay: Replay) -> list[int]:
    sets, miner = replay.itemsets.sets, replay.miner
    sizes = sets.sizes[sets.row_sums(miner.is_class) > 0] - 1 if miner.options.class_rules else sets.sizes
    return list(np.bincount(sizes)[1:].tolist())


def weka_text(replay: Replay) -> str:
    return _apriori_text(replay) if replay.miner.options.algorithm == APRIORI else _fpgrowth_text(replay)


def _set_texts(miner: Miner, sets: Ragged, separator: str) -> Texts:
    origins = miner.source.vocabulary.origins or ()
    names = texts_from("=".join(origins[item]) for item in np.argsort(miner.item_order).tolist())
    return Pieces(names).join(sets.as_sets(miner.item_order), separator)


def _sides(miner: Miner, rules: Rules, separator: str) -> tuple[Texts, Texts]:
    sides = _set_texts(miner, rules.sides, separator)
    return pick(sides, rules.antecedents), pick(sides, rules.consequents)


def _numbers(count: int, largest: int) -> Texts:
    width = int(math.log(largest) / math.log(10) + 1) if largest > 0 else 0
    numbers = np.arange(1, count + 1)
    digits = np.searchsorted(10 ** np.arange(12), numbers, side="right")
    padding = pick(texts_from(" " * spaces for spaces in range(width + 1)), np.maximum(width - digits, 0))
    return side_by_side(count, padding, number_texts(numbers))


def _apriori_text(replay: Replay) -> str:
    options, levels = replay.miner.options, level_sizes(replay)
    if len(levels) < 2:
        return APRIORI_FOUND_NOTHING
    support, instances = header_support(replay)
    lines = [
        "\nApriori\n=======\n",
        f"Minimum support: {rounded_text(support)} ({instances} instances)",
        f"Minimum metric <{options.metric}>: {rounded_text(options.threshold)}",
        *([f"Significance level: {rounded_text(options.significance)}"] if options.significance != -1 else []),
        f"Number of cycles performed: {len(replay.cycles)}",
        "\nGenerated sets of large itemsets:",
    ]
    for level, size in enumerate(levels, 1):
        lines.append(f"\nSize of set of large itemsets L({level}): {size}")
        if options.list_itemsets:
            lines.append(f"\nLarge Itemsets L({level}):\n{_level_text(replay, level)}".removesuffix("\n"))
    return "\n".join([*lines, "\nBest rules found:\n", _apriori_rules(replay.miner, replay.rules)])


def _level_text(replay: Replay, level: int) -> str:
    miner, width = replay.miner, len(replay.miner.item_order)
    found = replay.itemsets[replay.itemsets.sets.sizes == level + miner.options.class_rules]
    if not miner.options.class_rules:
        found = found[order_by(size_then_item_keys(found.sets.as_sets(), width), len(found))]
        return whole_text(
            side_by_side(len(found), _set_texts(miner, found.sets, " "), " ", number_texts(found.counts), "\n")
        )
    found = found[found.sets.row_sums(miner.is_class) > 0]
    premises, labels = (
        found.sets.as_sets(np.where(own, np.arange(width), -1)) for own in (~miner.is_class, miner.is_class)
    )
    order = order_by(miner.class_keys(premises, labels), len(found))
    premises, positions = premises.take(order), labels.indices[order] - np.argmax(miner.is_class)
    columns = (
        _set_texts(miner, premises, " "),
        " ",
        number_texts(miner.source.count(premises)),
        "\n",
        number_texts(positions),
    )
    return whole_text(side_by_side(len(order), *columns, "  ", number_texts(found.counts[order]), "\n"))


def _apriori_rules(miner: Miner, rules: Rules) -> str:
    options = miner.options
    delimited = len(options.delimiters) == 2
    left, right = _sides(miner, rules, options.delimiters[1] if delimited else " ")
    number = _numbers(len(rules), options.rule_count)
    a, ab = number_texts(rules.antecedent_counts), number_texts(rules.counts)
    metrics = {name.removeprefix(REPORTED): [rounded_texts(values)] for name, values in rules.annotations.items()}
    if not options.class_rules:
        metrics["leverage"].append(number_texts(excess_rows(rules.annotations[REPORTED + "leverage"], miner.n)))
    if delimited:
        fields = [left, a, right, ab, *(text for texts in metrics.values() for text in texts)]
        heading = _HEADING + ("" if options.class_rules else ",Lift,Leverage,LeverageT,Conviction") + "\n"
        columns = [part for field in fields for part in (options.delimiters[0], field)]
        return heading + whole_text(side_by_side(len(rules), number, *columns, "\n"))
    columns = [number, ". ", left, " ", a, " ==> ", right, " ", ab, "   "]
    for name, (value, *excess) in metrics.items():
        marked = name == options.metric and not options.class_rules
        opening = ("<" if name == "confidence" else "< ") if marked else ""
        columns += [
            f" {opening}{SHORT_NAMES[name]}:(",
            value,
            *([") [", *excess, "]"] if excess else [")"]),
            ">" * marked,
        ]
    return whole_text(side_by_side(len(rules), *columns, "\n"))


def _fpgrowth_text(replay: Replay) -> str:
    miner, options, found = replay.miner, replay.miner.options, len(replay.passing)
    if not found:
        return FPGROWTH_FOUND_NOTHING
    rules, largest = replay.rules, min(found, options.rule_count)
    lines = [f"FPGrowth found {found} rules" + ("" if options.all_rules else f" (displaying top {largest})")]
    restrictions = {
        "Using only transactions": options.transactions_with,
        "Showing only rules": options.rules_with,
    }
    if said := [f"{what} that contain: {names}" for what, names in restrictions.items() if names]:
        lines += ["", *said]
    left, right = _sides(miner, rules, ", ")
    columns = [
        _numbers(len(rules), largest),
        ". [",
        left,
        "]: ",
        number_texts(rules.antecedent_counts),
        " ==> [",
    ]
    columns += [right, "]: ", number_texts(rules.counts), "   "]
    for name in METRICS:
        marked = name == options.metric
        columns += [
            f"{'<' * marked}{SHORT_NAMES[name]}:(",
            rounded_texts(rules.annotations[REPORTED + name]),
            f"){'>' * marked} ",
        ]
    return "\n".join([*lines, "", whole_text(side_by_side(len(rules), *columns, "\n"))])
