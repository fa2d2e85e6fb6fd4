"""What a report rests on: its data, how that was read, the thresholds and each later step, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from wekabridge.analysis.summary import size_ranges, summarize
from wekabridge.display.words import plural
from wekabridge.model.settings import Arguments, Json, Settings
from wekabridge.model.transactions import Transactions
from wekabridge.report import markup

SHOWN_ITEMS, MOST_LISTED = 10, 12
_PHRASES = {
    "in_antecedent": "{} on the left", "in_consequent": "{} on the right",
    "not_in_antecedent": "no {} on the left", "not_in_consequent": "no {} on the right",
    "any_in_antecedent": "any of {} on the left", "any_in_consequent": "any of {} on the right",
    "consequent": "exactly {} on the right", "containing": "with {}", "without": "without {}",
    "min_count": "in at least {} baskets", "min_size": "at least {} items", "max_size": "at most {} items",
    "non_redundant": "no rule that a shorter one matches in confidence", "checked": "rules of {}", "under": "{}",
    "test": "by the {} test", "correction": "correction: {}", "direction": "{} associations",
    "productive": "each item of a rule is tested too", "k": "the best {}", "by": "by {}", "alpha": "at a level of {}",
}  # fmt: skip
_STEPS = {
    "without_redundant": "Rules were dropped if a shorter one matches them in confidence",
    "significant": "Rules were dropped if chance explains them",
    "filter": "Rules were kept", "top": "Kept", "head": "The first were kept", "slice": "Some rows were kept",
    "sort": "Sorted", "recount": "Counted again on other data", "roll_up": "Items were replaced by their categories",
    "mine_rules": "Split into rules", "transpose": "Items and baskets changed places",
}  # fmt: skip


def basis(settings: Settings, baskets: Transactions | None, further: Sequence[tuple[str, str]] = ()) -> str:
    """`baskets` are those that the numbers were counted on."""
    recounts = [step for step in settings["steps"] if step["step"] == "recount"]
    reading = {name: own for name, own in settings["reading"].items() if name != "exclude"}
    entries = [
        ("Mined from" if recounts else "Data", settings["data"] or "data in memory"),
        ("Read as", settings["read_as"]),
        ("Reading options", ", ".join(f"{name} = {_spelled(own)}" for name, own in reading.items())),
        ("Items left out", _spelled(settings["reading"].get("exclude", ""))),
        *((f"Bins of {name}", _spelled(edges)) for name, edges in settings["bins"].items()),
        *(("Before mining", _step(step)) for step in settings["preparation"]),
        *_choices(settings["thresholds"], settings["steps"]),
        *further,
    ]
    if baskets is None:
        return markup.section("What this rests on", markup.facts(entries))
    summary, name = summarize(baskets, SHOWN_ITEMS), "the data"
    if recounts:
        name = str(recounts[-1].get("data") or "the other data")
    empty = f" ({summary.empty_baskets:,} of them empty)" if summary.empty_baskets else ""
    sizes = f"{plural(summary.baskets, 'basket')}{empty} and {plural(summary.items, 'item')}"
    sizes += f"; a basket holds {summary.mean_size:.1f} on average"
    charts = markup.bars(
        "Baskets that hold the commonest items", {str(item): count for item, count in summary.top_items.items()}
    )
    charts += markup.bars("Baskets by their number of items", size_ranges(baskets, 6))
    folded = f'<details><summary>More about {markup.text(name)}</summary><div class="charts">{charts}</div></details>'
    return markup.section("What this rests on", markup.facts([*entries, (f"Size of {name}", sizes)]), folded)


def _choices(thresholds: Arguments, steps: Sequence[Arguments]) -> list[tuple[str, str]]:
    """In the order that they took effect: the search cuts to the best after its own tests."""
    within = {"significant"} & thresholds.keys()
    if thresholds.keys() & {"non_redundant", "min_improvement"}:
        within.add("without_redundant")
    later = list(map(_step, steps))
    tests = sum(step["step"] in within for step in steps[: len(within)])
    if "top" in thresholds and tests:
        cut: Arguments = {name: thresholds[name] for name in ("top", "by") if name in thresholds}
        later.insert(tests, f"Kept, {next(_thresholds(cut))}")
        thresholds = {name: own for name, own in thresholds.items() if name not in (*cut, "significant")}
    return [("Chosen by", "; ".join(_thresholds(thresholds))), *(("Then", step) for step in later)]


def _spelled(value: Json) -> str:
    if isinstance(value, dict):
        value = [f"{name}: {_spelled(own)}" for name, own in value.items()]
    if isinstance(value, list):
        more = f" and {len(value) - MOST_LISTED:,} more" if len(value) > MOST_LISTED else ""
        return ", ".join(map(_spelled, value[:MOST_LISTED])) + more
    return f"{value:,}" if type(value) is int else str(value)


def _thresholds(arguments: Arguments) -> Iterator[str]:
    for name, value in arguments.items():
        end, _, measure = name.partition("_")
        spelled = _spelled(value).replace("_", " ") if name == "by" else _spelled(value)
        if name == "top":
            by = str(arguments.get("by", "support")).replace("_", " ")
            yield f"of the rules that pass, the {spelled} {'most frequent' if by == 'support' else f'best by {by}'}"
        elif name == "step" or (name == "by" and "top" in arguments) or (end == "min" and value == 0) or value is False:
            continue
        elif name in _PHRASES:
            yield _PHRASES[name].format(spelled)
        elif end in ("min", "max"):
            yield f"{measure.replace('_', ' ')} at {'least' if end == 'min' else 'most'} {spelled}"
        else:
            yield name.replace("_", " ") + ("" if value is True else f" {spelled}")


def _step(step: Arguments) -> str:
    name, arguments = str(step["step"]), "; ".join(_thresholds(step))
    words = _STEPS.get(name, name)
    return f"{words}: {arguments}" if arguments else words
