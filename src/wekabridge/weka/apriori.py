"""Weka's Apriori: its options, its roundings, its order and its text."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from wekabridge import measures
from wekabridge.arrays.ordering import order_by, packed_keys, size_then_item_keys
from wekabridge.arrays.ragged import Ragged
from wekabridge.arrays.texts import number_texts, side_by_side, whole_text
from wekabridge.errors import InputError
from wekabridge.mining.shapes import RuleTest, Shape
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.results import REPORTED
from wekabridge.model.rules import Rules
from wekabridge.reading.one_label import is_sparse_basket_table, lists_only_presence
from wekabridge.runtime.kernels import Array
from wekabridge.storage.tables import stored_column
from wekabridge.weka.arithmetic import Cycle, excess_rows
from wekabridge.weka.options import JAVA_MAX_INT, SHARED_FLAGS, Flags, Options, column_number, real_number
from wekabridge.weka.printing import SHORT_NAMES, item_texts, rounded_text, rounded_texts, rule_numbers, side_texts
from wekabridge.weka.replay import Miner, Replay
from wekabridge.weka.views import ONE_LABEL_TRAP

_HEADING = "Number,Premise,Premise Support,Consequence,Consequence Support,Confidence"


class Apriori(Miner):
    NAME, CLASS_NAME = "apriori", "weka.associations.Apriori"
    FOUND_NOTHING = "\nNo large itemsets and rules found!\n"
    PRINTS_EXCESS = True
    FLAGS: ClassVar[Flags] = {
        **SHARED_FLAGS, "-S": ("significance", real_number), "-I": ("list_itemsets", None),
        "-R": ("drop_missing_columns", None), "-V": ("verbose", None), "-A": ("class_rules", None),
        "-c": ("class_index", column_number), "-Z": ("skip_first_labels", None), "-B": ("delimiters", str),
    }  # fmt: skip

    @classmethod
    def default_threshold(cls, metric_type: int) -> float:
        return {1: 1.1, 2: 0.1, 3: 1.1}.get(metric_type, 0.9)

    @classmethod
    def problems(cls, options: Options) -> Iterator[str]:
        if not 0 <= options.lower <= 1:
            yield f"Apriori's -M is a fraction of the rows, from 0 to 1; found {options.lower:g}. Write 5% as -M 0.05."
        if options.significance != -1 and not 0 <= options.significance <= 1:
            yield f"-S is a significance level from 0 to 1, or -1 for none; found {options.significance:g}."
        if options.class_rules and options.metric_type != 0:
            yield "class rules (-A) are ranked by confidence only. Leave out -T."
        if options.class_rules and options.class_index < 1 and options.class_index != -1:
            yield f"-c counts columns from 1, or is -1 or last; found {options.class_index}."

    @classmethod
    def in_older_versions(cls, options: Options) -> Iterator[Options]:
        if options.upper < 1 or options.drop_missing_columns:
            yield replace(options, starts_below_upper=True)

    def presence_options(self) -> Options:
        """Without -Z, every omitted cell of a sparse table of baskets would be an item."""
        options = self.options
        takes_z = options.filter is None and not options.skip_first_labels and not options.class_rules
        return options.with_z() if takes_z and is_sparse_basket_table(self.data) else options

    def require_minable(self) -> None:
        super().require_minable()
        columns = (stored_column(self.data, at) for at in range(self.data.schema.width))
        if self.options.drop_missing_columns and not any((cells >= 0).any() for cells in columns):
            raise InputError("every cell is missing, so -R leaves no column to mine. Check the file, or leave -R out.")

    def minable_labels(self) -> Array:
        schema = self.data.schema
        kept = np.ones(schema.label_starts[-1], bool)
        if self.options.skip_first_labels and not self.options.class_rules:
            kept[schema.label_starts[:-1][schema.label_counts > 0]] = False
        return kept

    def sparse_trap(self) -> str | None:
        return ONE_LABEL_TRAP.format("every item in every basket") if lists_only_presence(self.data) else None

    def why_absence_is_mined(self) -> str | None:
        return "-Z drops each attribute's first label, whatever it says" if self.options.skip_first_labels else None

    @cached_property
    def is_class(self) -> Array:
        """For each item."""
        if not self.options.class_rules:
            return np.zeros(len(self.attribute_of), bool)
        columns, asked = np.arange(self.data.schema.width), self.options.class_index
        if self.options.drop_missing_columns:
            columns = np.unique(self.attribute_of[self.source.frequencies > 0])
        if len(columns) < max(1, asked):
            raise InputError(f"-c {asked} names no column: {len(columns)} are left to mine.")
        return np.asarray(self.attribute_of == columns[asked - 1 if asked > 0 else -1])

    def _count_for(self, support: float) -> int:
        rows = support * self.n
        if self.options.class_rules and not float(rows).is_integer():
            return math.floor(float(np.float32(rows + 0.5)) + 0.5)
        return int(rows + 0.5)

    def _cycles(self) -> Iterator[Cycle]:
        options, n = self.options, self.n
        lowest, step = 1 / n if options.lower * n < 1 else options.lower, options.step
        highest = 1.0
        if options.starts_below_upper:
            highest = self.source.frequencies.max(initial=0) / n if options.drop_missing_columns else options.upper
        is_one_cycle = options.class_rules and options.rule_count == JAVA_MAX_INT
        support = lowest if is_one_cycle else max(highest - step, lowest)
        while True:
            following = support - step if support == lowest or support - step > lowest else lowest
            yield Cycle(support, self._count_for(support), following)
            if lowest - following >= 1e-6 or round(following * n) < 1:
                return
            support = following

    def count_range(self) -> tuple[int, int]:
        return 1, int(self.options.upper * self.n + 0.5) if self.options.upper < 1 else self.n

    def passes_other_tests(self, a: Array, b: Array, ab: Array, n: int) -> Array:
        passing = super().passes_other_tests(a, b, ab, n)
        if self.options.significance != -1 and not self.options.class_rules:
            from scipy.special import erfc

            passing &= erfc(np.sqrt(measures.chi_squared(a, b, ab, n) / 2)) <= self.options.significance
        return passing

    def _shape(self, keep: RuleTest) -> Shape:
        if not self.options.class_rules:
            return super()._shape(keep)
        classes, others = np.flatnonzero(self.is_class), np.flatnonzero(~self.is_class)
        return replace(super()._shape(keep), not_in_antecedent=classes, not_in_consequent=others)

    def listed_count(self, found: int) -> int:
        return max(self.options.rule_count, 0)

    @cached_property
    def item_order(self) -> Array:
        return np.arange(len(self.attribute_of), dtype=np.int32)

    @property
    def has_fixed_ties(self) -> bool:
        return self.options.metric_type == 0 and self.options.significance == -1

    def tie_keys(self, rules: Rules) -> list[Array]:
        sides = rules.sides.as_sets(self.item_order)
        if self.options.class_rules:
            return [-rules.counts, *self.class_keys(sides.take(rules.antecedents), sides.take(rules.consequents))]
        by_consequent = [key[rules.consequents] for key in size_then_item_keys(sides, len(self.item_order))]
        return [-rules.counts, *self._generation_keys(rules, by_consequent if self.has_fixed_ties else None)]

    def class_keys(self, premises: Ragged, labels: Ragged) -> list[Array]:
        items = premises.to_padded(0)
        columns = np.column_stack([premises.sizes, items[:, :1], labels.indices, items[:, 1:]])
        return packed_keys(columns, len(self.item_order) + 1)

    def header_support(self, replay: Replay) -> tuple[float, int]:
        """What the header claims, which is not always what the last cycle used."""
        support = replay.cycles[-1].next_support + self.options.step
        return support, int(support * self.n + 0.5)

    def levels(self, itemsets: Itemsets) -> Array:
        """The level that each itemset counts in, or 0."""
        sets = itemsets.sets
        return np.where(sets.row_sums(self.is_class) > 0, sets.sizes - 1, 0) if self.options.class_rules else sets.sizes

    def level_sizes(self, itemsets: Itemsets) -> list[int]:
        return list(np.bincount(self.levels(itemsets))[1:].tolist())

    def figures(self, replay: Replay) -> dict[str, float]:
        if len(sizes := self.level_sizes(replay.itemsets)) < 2:
            return {}
        support, instances = self.header_support(replay)
        figures = {
            "minimum support": float(rounded_text(support)),
            "minimum count": instances,
            "minimum metric": float(rounded_text(self.options.threshold)),
            "significance level": float(rounded_text(self.options.significance)),
            "cycles": len(replay.cycles),
        }
        return figures | {f"size of L({level})": size for level, size in enumerate(sizes, 1)}

    def contradictions(self, replay: Replay, shown: int) -> Iterator[tuple[str, int, int, str]]:
        if self.options.class_rules and len(replay.rules) and not replay.figures and not shown:
            cause = "with -A, Weka prints no rule unless some premise of two items is frequent"
            yield "number of rules", 0, len(replay.rules), cause

    def text(self, replay: Replay) -> str:
        return _text(self, replay)


def _text(miner: Apriori, replay: Replay) -> str:
    options, levels = miner.options, miner.level_sizes(replay.itemsets)
    if len(levels) < 2:
        return miner.FOUND_NOTHING
    support, instances = miner.header_support(replay)
    lines = [
        "\nApriori\n=======\n",
        f"Minimum support: {rounded_text(support)} ({instances} instances)",
        f"Minimum metric <{options.metric}>: {rounded_text(options.threshold)}",
    ]
    if options.significance != -1:
        lines.append(f"Significance level: {rounded_text(options.significance)}")
    lines += [f"Number of cycles performed: {len(replay.cycles)}", "\nGenerated sets of large itemsets:"]
    for level, size in enumerate(levels, 1):
        lines.append(f"\nSize of set of large itemsets L({level}): {size}")
        if options.list_itemsets:
            lines.append(f"\nLarge Itemsets L({level}):\n{_level_text(miner, replay, level)}".removesuffix("\n"))
    return "\n".join([*lines, "\nBest rules found:\n", _rule_lines(miner, replay.rules)])


def _level_text(miner: Apriori, replay: Replay, level: int) -> str:
    width = len(miner.item_order)
    found = replay.itemsets[replay.itemsets.sets.sizes == level + miner.options.class_rules]
    if not miner.options.class_rules:
        found = found[order_by(size_then_item_keys(found.sets.as_sets(), width), len(found))]
        return whole_text(
            side_by_side(len(found), item_texts(miner, found.sets, " "), " ", number_texts(found.counts), "\n")
        )
    found = found[found.sets.row_sums(miner.is_class) > 0]
    premises = found.sets.as_sets(np.where(miner.is_class, -1, np.arange(width)))
    labels = found.sets.as_sets(np.where(miner.is_class, np.arange(width), -1))
    order = order_by(miner.class_keys(premises, labels), len(found))
    premises, positions = premises.take(order), labels.indices[order] - np.argmax(miner.is_class)
    premise_line = item_texts(miner, premises, " "), " ", number_texts(miner.source.count(premises)), "\n"
    label_line = number_texts(positions), "  ", number_texts(found.counts[order]), "\n"
    return whole_text(side_by_side(len(order), *premise_line, *label_line))


def _rule_lines(miner: Apriori, rules: Rules) -> str:
    options = miner.options
    delimited = len(options.delimiters) == 2
    left, right = side_texts(miner, rules, options.delimiters[1] if delimited else " ")
    number = rule_numbers(len(rules), options.rule_count)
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
        opening, closing = "", ""
        if name == options.metric and not options.class_rules:
            opening, closing = "<" if name == "confidence" else "< ", ">"
        columns += [f" {opening}{SHORT_NAMES[name]}:(", value, ")"]
        if excess:
            columns += [" [", *excess, "]"]
        columns.append(closing)
    return whole_text(side_by_side(len(rules), *columns, "\n"))
