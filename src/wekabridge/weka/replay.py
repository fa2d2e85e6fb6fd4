"""Weka's Apriori and FPGrowth on the native miner. Only the loop, the roundings and the order are Weka's."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wekabridge import measures
from wekabridge.arrays.ordering import last_item_first_keys, order_by, packed_keys, size_then_item_keys
from wekabridge.arrays.ragged import Ragged, inverse
from wekabridge.errors import InputError, LimitError
from wekabridge.mining.itemsets import InMemory, mine
from wekabridge.mining.requests import DEFAULT_LIMIT, Request, Source
from wekabridge.mining.rules import RuleTest, Shape, rules_from
from wekabridge.model.dataset import Dataset
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.results import REPORTED
from wekabridge.model.rule_arrays import compacted, count_table, unions
from wekabridge.model.rules import Rules
from wekabridge.runtime.kernels import Array
from wekabridge.weka.arithmetic import Cycle, count_range, schedule, weka_metric
from wekabridge.weka.options import APRIORI, METRICS, Options
from wekabridge.weka.views import holds_named, mined_view, named_attributes

# A look ahead at a low support is given up past these sizes.
TRIAL_ITEMSETS, TRIAL_SPLITS = 60_000, 2_000_000


@dataclass(frozen=True)
class Replay:
    miner: Miner
    cycles: list[Cycle]  # those that ran
    itemsets: Itemsets  # of the last cycle
    passing: Rules  # all rules of the last cycle, in no particular order
    rules: Rules  # those that Weka lists, in its order


class Miner:
    """One table under one set of options."""

    def __init__(self, data: Dataset, options: Options, source: Source | None = None) -> None:
        """`source` stands in for the rows of `data`, over the vocabulary of all its labels."""
        self.data, self.options = data, options
        self.source = source or InMemory(mined_view(data, options))
        self.n, self.schedule = self.source.n, schedule(options, self.source.n)
        self.attribute_of = np.repeat(np.arange(data.schema.width), data.schema.label_counts)
        self.is_class = self.attribute_of == (self._class_position() if options.class_rules else -1)

    def _class_position(self) -> int:
        columns, asked = np.arange(self.data.schema.width), self.options.class_index
        if self.options.drop_missing_columns:
            columns = np.unique(self.attribute_of[self.source.frequencies > 0])
        if len(columns) < max(1, asked):
            raise InputError(f"-c {asked} names no column: {len(columns)} are left to mine.")
        return int(columns[asked - 1 if asked > 0 else -1])

    @cached_property
    def item_order(self) -> Array:
        """The place of each item in printed rules."""
        if self.options.algorithm == APRIORI:
            return np.arange(len(self.attribute_of), dtype=np.int32)
        names = [attribute.name.encode("utf-16-be", "surrogatepass") for attribute in self.data.attributes]
        name_places = inverse(sorted(range(len(names)), key=names.__getitem__))
        return inverse(np.lexsort([-name_places[self.attribute_of], -self.source.frequencies]))

    def _naming(self, sets: Ragged, names: str) -> Array:
        wanted = named_attributes(self.data, names)
        return holds_named(sets.row_sums(np.isin(self.attribute_of, wanted)), wanted, self.options)

    def selected_rows(self) -> int:
        """How many rows -transactions claims to keep."""
        wanted = named_attributes(self.data, self.options.transactions_with)
        items = np.flatnonzero(np.isin(self.attribute_of, wanted) & (self.source.frequencies > 0))
        if not self.options.use_or or not wanted:
            return int(self.source.count(Ragged.from_matrix(items[None]))[0]) * (len(items) == len(wanted))
        baskets = self.source.baskets
        return self.n if baskets is None else int(self._naming(baskets.rows, self.options.transactions_with).sum())

    def passes(self, a: Array, b: Array, ab: Array, n: int) -> Array:
        passing: Array = weka_metric(self.options.metric, a, b, ab, n) >= self.options.threshold
        return passing & self.passes_other_tests(a, b, ab, n)

    def passes_other_tests(self, a: Array, b: Array, ab: Array, n: int) -> Array:
        least, most = count_range(self.options, n)
        passing: Array = (ab >= least) & (ab <= most)
        if self.options.significance != -1 and not self.options.class_rules:
            from scipy.special import erfc

            passing &= erfc(np.sqrt(measures.chi_squared(a, b, ab, n) / 2)) <= self.options.significance
        return passing

    def itemsets_at(self, count: int, *, trial: bool) -> Itemsets:
        longest = self.options.max_size if self.options.max_size > 0 else None
        request = Request(max(count, 1), max_size=longest, limit=TRIAL_ITEMSETS if trial else DEFAULT_LIMIT)
        found = mine(self.source, request)
        if trial and np.exp2(found.sets.sizes).sum() > TRIAL_SPLITS:
            raise LimitError("too many rules for a look ahead")
        return found

    def rules_of(self, itemsets: Itemsets, keep: RuleTest | None = None) -> Rules:
        options = self.options
        shape = Shape(keep or self.passes, options.threshold if options.metric_type == 0 else 0.0)
        if options.class_rules:
            classes, others = np.flatnonzero(self.is_class), np.flatnonzero(~self.is_class)
            shape = replace(shape, not_in_antecedent=classes, not_in_consequent=others)
        rules = rules_from(itemsets, Request(), shape, None)
        return rules[self._naming(unions(rules), options.rules_with)] if options.rules_with else rules

    def run(self) -> Replay:
        """Weka mines every cycle afresh. One search at a low support answers for all the cycles above it."""
        counts, wanted = [cycle.count for cycle in self.schedule], self.options.rule_count
        first, flooded = (
            0,
            len(counts),
        )  # cycles before `first` have too few rules; at `flooded` a trial gave up
        while True:
            probe = len(counts) - 1 if flooded == len(counts) else max(first, (first + flooded - 1) // 2)
            probe = first if wanted <= 0 else probe
            trial = counts[probe] < counts[first]
            try:
                itemsets = self.itemsets_at(counts[probe], trial=trial)
            except LimitError as error:
                if not trial:
                    advice = str(error).partition(" To narrow")[0].replace(" (`limit=`)", "")
                    raise LimitError(f"{advice} Raise the lower bound (-M) or lower -N.") from None
                flooded = probe
                continue
            rules = self.rules_of(itemsets)
            if len(rules) >= wanted or probe == len(counts) - 1:
                break
            first = probe + 1
        enough = np.inf if wanted <= 0 else np.partition(rules.counts, -wanted)[-wanted] if len(rules) >= wanted else -1
        last = min(probe, bisect_left(counts, -enough, first, key=lambda count: -count))
        if counts[last] > counts[probe]:
            itemsets, rules = itemsets[itemsets.counts >= counts[last]], rules[rules.counts >= counts[last]]
        return Replay(self, self.schedule[: last + 1], itemsets, rules, self._listed(rules))

    def _listed(self, rules: Rules) -> Rules:
        options = self.options
        wanted = max(options.rule_count, 0)
        if options.algorithm != APRIORI and (options.all_rules or wanted == 0):
            wanted = len(rules)
        metric = weka_metric(options.metric, *count_table(rules))
        if 0 < wanted < len(rules):
            contenders = metric >= np.partition(metric, -wanted)[-wanted]
            rules, metric = rules[contenders], metric[contenders]
        rules = compacted(rules)
        keys = [
            -metric,
            *([-rules.counts] if options.algorithm == APRIORI else []),
            *self._generation_keys(rules),
        ]
        rules = compacted(rules[order_by(keys, len(rules))[:wanted]])
        names = METRICS[:1] if options.class_rules else METRICS
        return replace(rules, annotations={REPORTED + name: weka_metric(name, *count_table(rules)) for name in names})

    def _generation_keys(self, rules: Rules) -> list[Array]:
        options, width = self.options, len(self.item_order)
        sides = rules.sides.as_sets(self.item_order)
        if options.class_rules:
            return self.class_keys(sides.take(rules.antecedents), sides.take(rules.consequents))
        whole = sides.take(rules.antecedents).beside(sides.take(rules.consequents)).as_sets(np.arange(width))
        if options.algorithm == APRIORI and options.metric_type == 0 and options.significance == -1:
            within = [key[rules.consequents] for key in size_then_item_keys(sides, width)]
        else:  # by the premise's bitmask, that is, by its last item first
            within = [key[rules.antecedents] for key in last_item_first_keys(rules.sides, self.item_order)]
        return [*size_then_item_keys(whole, width), *within]

    def class_keys(self, premises: Ragged, labels: Ragged) -> list[Array]:
        items = premises.to_padded(0)
        columns = np.column_stack([premises.sizes, items[:, :1], labels.indices, items[:, 1:]])
        return packed_keys(columns, len(self.item_order) + 1)
