"""Where Weka departs from what a user expects. Each is mentioned only when it bears on the result at hand."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from wekabridge.display.words import plural
from wekabridge.errors import LimitError, listing
from wekabridge.model.rule_arrays import count_table, rule_texts
from wekabridge.model.rules import Rules
from wekabridge.model.thresholds import Bounds, least_count
from wekabridge.runtime.kernels import Array
from wekabridge.storage.attributes import truth
from wekabridge.weka.algorithms import miner_for
from wekabridge.weka.arithmetic import excess_rows, weka_metric
from wekabridge.weka.options import Options
from wekabridge.weka.printing import rounded_text
from wekabridge.weka.replay import Miner, Replay


def notes_on_values(rules: Rules, options: Options | None, printed_excess: bool) -> Iterator[str]:
    if not len(rules) or (options and options.class_rules):
        return
    if np.isinf(rules.measure("conviction")).any():
        yield (
            "A rule with confidence 1 has infinite conviction in the textbook. Weka adds 1 to the denominator, "
            "a - ab, so its conviction is always finite and lower."
        )
    a, b, ab, n = count_table(rules)
    exact = np.sign(ab * n - a * b) * (np.abs(ab * n - a * b) // n)
    off = np.flatnonzero(excess_rows(weka_metric("leverage", a, b, ab, n), n) != exact)
    if printed_excess and len(off):
        yield (
            f"The bracket after the leverage of rule {off[0] + 1} should be [{exact[off[0]]}]: Weka truncates a "
            "product that rounding left just short of a whole number."
        )


def notes_on_run(replay: Replay) -> Iterator[str]:
    for notes in (_support_notes, _label_notes, _threshold_notes, _upper_bound_notes, _lower_bound_notes):
        with suppress(LimitError):  # a note is not worth a search that Weka itself never made
            yield from notes(replay)


def _exact_least_count(miner: Miner) -> int:
    lower = miner.options.lower
    return int(lower) if lower > 1 else least_count(miner.n, lower, None) or 1


def _support_notes(replay: Replay) -> Iterator[str]:
    miner, last = replay.miner, replay.cycles[-1]
    if "minimum support" in replay.figures:
        support, instances = replay.figures["minimum support"], replay.figures["minimum count"]
        if instances != last.count or abs(support - last.support) > 0.0051:
            yield (
                f"Weka's header says support {rounded_text(support)} ({instances} instances), but its last cycle "
                f"used support {last.support:.4g} and a count of {last.count}."
            )
    below = int((replay.rules.counts < _exact_least_count(miner)).sum())
    if below:
        yield (
            f"Apriori rounds -M {miner.options.lower:g} of {miner.n} rows to a count of {last.count}, so it lists "
            f"{plural(below, 'rule')} with a support of {replay.rules.counts.min() / miner.n:.4g}, below your bound."
        )


def _label_notes(replay: Replay) -> Iterator[str]:
    options, data = replay.miner.options, replay.miner.data
    used = np.flatnonzero(replay.rules.sides.value_counts(len(replay.rules.vocabulary)))
    origins = [(replay.rules.vocabulary.origins or ())[item] for item in used]
    if options.skip_first_labels and options.class_rules:
        if np.isin(used, data.schema.label_starts).any():
            yield "Weka ignores -Z for class rules (-A), so first labels still appear in them."
    elif how := replay.miner.why_absence_is_mined():
        absent = [f"{name}={label}" for name, label in origins if truth(label) is False]
        if absent:
            yield f"{how}, so these rules are about absence: {listing(absent, 3)}. Declare the label for absent first."
    elif (
        data.sparse
        and replay.miner.minable_labels().all()
        and len(replay.rules)
        and np.isin(used, data.schema.label_starts[:-1][data.schema.label_counts > 1]).any()
    ):
        yield "A cell that a sparse row omits holds the first label, which Apriori takes for an item unless given -Z."


def _would_be_listed(replay: Replay, others: Rules) -> Rules:
    """Those of `others` that would have changed the list."""
    miner, listed = replay.miner, replay.rules
    full = len(listed) >= miner.options.rule_count and not miner.options.all_rules
    worst = miner.metric_of(listed).min(initial=np.inf) if full else -np.inf
    return others[np.flatnonzero(miner.metric_of(others) > worst)]


def _example(rules: Rules) -> str:
    return f"{plural(len(rules), 'rule')}, such as {rule_texts(rules[:1])[0].as_py()}"


def _lost_under(replay: Replay, measure: str) -> Rules:
    """The rules that Weka drops, though the exact value of this measure reaches its threshold."""
    miner = replay.miner
    bounds = Bounds({f"min_{measure}": miner.options.threshold})

    def is_lost(a: Array, b: Array, ab: Array, n: int) -> Array:
        return bounds.keep(a, b, ab, n) & miner.passes_other_tests(a, b, ab, n) & ~miner.passes(a, b, ab, n)

    return miner.rules_of(replay.itemsets, is_lost)


def _threshold_notes(replay: Replay) -> Iterator[str]:
    options = replay.miner.options
    has_room = len(replay.rules) < options.rule_count or options.all_rules
    if not has_room or options.metric == "confidence":
        return
    is_conviction = options.metric == "conviction"
    if len(lost := _lost_under(replay, "weka_conviction" if is_conviction else options.metric)):
        why = f"Exactly on your threshold, and lost to Weka's floating-point rounding of {options.metric}"
        yield f"{why}: {_example(lost)}."
    if is_conviction and len(lost := _lost_under(replay, "conviction")):
        why = "Dropped by Weka's +1 in conviction, though the textbook conviction passes your threshold"
        yield f"{why}: {_example(lost)}."


def _upper_bound_notes(replay: Replay) -> Iterator[str]:
    miner, options = replay.miner, replay.miner.options
    most = miner.count_range()[1]
    if most >= miner.n:
        return

    def is_too_common(a: Array, b: Array, ab: Array, n: int) -> Array:
        return (ab > most) & (weka_metric(options.metric, a, b, ab, n) >= options.threshold)

    if len(hidden := _would_be_listed(replay, miner.rules_of(replay.itemsets, is_too_common))):
        bound = f"-U {options.upper:g}"
        if options.drop_missing_columns:
            bound += " (-R overwrites -U, and a reused Apriori object keeps that value)"
        yield f"The upper bound {bound} hides {_example(hidden)}."


def _lower_bound_notes(replay: Replay) -> Iterator[str]:
    miner, options, last = replay.miner, replay.miner.options, replay.cycles[-1]
    exact, lowest = _exact_least_count(miner), miner.schedule[-1].count
    lowest = max(lowest, miner.count_range()[0])
    if last.count > lowest and len(replay.rules):
        best = miner.metric_of(replay.rules).max()
        if options.metric == "confidence" and best == 1:
            return
        stopped = f"The loop stopped at support {last.support:.2g}, once it had {plural(options.rule_count, 'rule')}"
        try:
            itemsets = miner.itemsets_at(lowest, trial=True)
        except LimitError:
            yield f"{stopped}. They are the best at that support only; use -D 1 to rank all rules down to -M."
            return
        better = miner.rules_of(
            itemsets, lambda *table: miner.passes(*table) & (weka_metric(options.metric, *table) > best)
        )
        if len(better):
            top = miner.metric_of(better).max()
            yield (
                f"{stopped}. At your lower bound the best {options.metric} is {top:.4g}, not {best:.4g}; "
                "use -D 1 to rank all rules down to -M."
            )
    elif exact < lowest:
        relaxed = miner_for(miner.data, replace(options, lower=1e-9), miner.source)
        rules = relaxed.rules_of(relaxed.itemsets_at(exact, trial=True))
        rules = rules[rules.counts < lowest]
        if len(lost := _would_be_listed(replay, rules)):
            yield (
                f"-M {options.lower:g} of {miner.n} rows means a count of {exact}, but Weka's rounding demands "
                f"{lowest}. That loses {_example(lost)}."
            )
