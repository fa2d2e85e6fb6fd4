"""The numbers above the rules: against a replay, or against what any options could have given."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from wekabridge.errors import InputError, LimitError
from wekabridge.mining.itemsets import mine
from wekabridge.mining.requests import Request
from wekabridge.model.dataset import Dataset
from wekabridge.model.rules import Rules
from wekabridge.verify.findings import Finding
from wekabridge.verify.ledger import Ledger
from wekabridge.weka.apriori import Apriori
from wekabridge.weka.options import Options
from wekabridge.weka.pasted import ATTRIBUTES, ROWS, Paste
from wekabridge.weka.replay import Replay

EDITED = "the text was edited, or the options or the data differ"
OLDER_VERSION = "an older version: Weka 3.6 loses some rules that sit exactly on the threshold"
DEFAULT_STEP = 0.05


def _whole(value: float) -> float:
    return int(value) if float(value).is_integer() else value


def compared(ledger: Ledger, name: str, claimed: float, actual: float, cause: str = EDITED) -> Iterator[Finding]:
    ledger.compare(name, claimed == actual)
    if claimed != actual:
        yield Finding(None, name, _whole(claimed), _whole(actual), cause)


def against_replay(figures: Mapping[str, float], ledger: Ledger, replay: Replay) -> Iterator[Finding]:
    for name, claimed in figures.items():
        if name not in (ROWS, ATTRIBUTES):
            actual = replay.figures.get(name, 0)
            losable = replay.miner.lost_by_older_versions(replay.passing).sum() if name == "rules found" else 0
            cause = OLDER_VERSION if 0 < actual - claimed <= losable else EDITED
            yield from compared(ledger, name, claimed, actual, cause)


def _impossible(ledger: Ledger, name: str, claimed: float, why: str) -> Finding:
    ledger.compare(name, False)
    return Finding(None, name, _whole(claimed), None, why)


def without_options(paste: Paste, ledger: Ledger, rules: Rules, data: Dataset | None) -> Iterator[Finding]:
    """A figure that some options could give stays unchecked. `data` is None where only some columns are known."""
    figures, n = paste.figures, rules.n
    shown = figures.get("rules shown", len(rules))
    if figures.get("cycles") == 0 and not paste.is_interim:
        yield _impossible(ledger, "cycles", 0, "Weka runs at least one")
    if figures.get("rules found", shown) < shown:
        yield _impossible(ledger, "rules found", figures["rules found"], "more are shown")
    if 0 < shown < len(rules):
        yield _impossible(ledger, "rules shown", shown, f"the list has {len(rules)}")
    if "minimum count" in figures:
        count, support = figures["minimum count"], figures.get("minimum support", np.nan)
        least = int(rules.counts.min(initial=n))
        if abs(support * n - count) > 0.005 * n + 0.51:
            yield _impossible(ledger, "minimum support", support, f"{count:g} of {n} rows are {count / n:.2f}")
        elif not _could_print(count, least, paste, n):
            yield _impossible(ledger, "minimum support", support, f"a listed rule is in only {least} of {n} rows")
    if data is not None and any(name.startswith("size of") for name in figures):
        yield from _level_findings(paste, ledger, rules, data)


def _could_print(printed: float, used: int, paste: Paste, n: int) -> bool:
    """After its last step is cut short at the lower bound, Weka prints a support up to a step above the one it used."""
    cycles = max(paste.figures.get("cycles", 1) + paste.is_interim, 1)
    if not paste.is_interim and abs((1 - DEFAULT_STEP * cycles) * n - used) <= 0.5 and DEFAULT_STEP * n > 4:
        return printed < round((1 - DEFAULT_STEP * (cycles - 1)) * n)
    return printed <= used + (n - used) / cycles + 2


@dataclass(frozen=True)
class _Levels:
    """The sizes that one way to mine gives, at any count."""

    miner: Apriori
    claimed: dict[int, int]

    def at(self, count: int) -> dict[int, int] | None:
        """None where they are far more than those claimed."""
        longest = max(self.claimed) + self.miner.options.class_rules
        limit = 20 * sum(self.claimed.values()) + 1000
        try:
            found = mine(self.miner.source, Request(max(count, 1), max_size=longest, limit=min(limit, 5_000_000)))
        except LimitError:
            return None
        sizes = dict(enumerate(self.miner.level_sizes(found), 1))
        return {level: sizes.get(level, 0) for level in self.claimed}

    def _first_count_with_at_most(self, total: int) -> int:
        def is_few(count: int) -> bool:
            return (sizes := self.at(count)) is not None and sum(sizes.values()) <= total

        return bisect_left(range(self.miner.n + 1), True, 1, key=is_few)

    def matching_counts(self) -> range:
        total = sum(self.claimed.values())
        least = self._first_count_with_at_most(total)
        return range(least, self._first_count_with_at_most(total - 1) if self.at(least) == self.claimed else least)


def _ways_to_mine(paste: Paste, rules: Rules, data: Dataset) -> Iterator[Apriori]:
    plain = Options(Apriori.NAME)
    yield from (Apriori(data, plain), Apriori(data, replace(plain, skip_first_labels=True)))
    if not any("lift" in rule.metrics for rule in paste.rules):
        items = np.unique(rules.sides.take(rules.consequents).indices)
        columns = np.unique(np.searchsorted(data.schema.label_starts, items, side="right")).tolist()
        if len(columns) > 1:  # class rules have one attribute on the right
            return
        for column in columns or range(1, min(data.schema.width, 50) + 1):
            yield Apriori(data, replace(plain, class_rules=True, class_index=min(column, data.schema.width)))


def _level_findings(paste: Paste, ledger: Ledger, rules: Rules, data: Dataset) -> Iterator[Finding]:
    names = {int(found[1]): found[0] for name in paste.figures if (found := re.fullmatch(r"size of L\((\d+)\)", name))}
    claimed = {level: int(paste.figures[name]) for level, name in names.items()}
    if "minimum count" not in paste.figures or min(claimed, default=0) < 1:
        return
    printed = int(paste.figures["minimum count"])
    try:
        ways = [_Levels(miner, claimed) for miner in _ways_to_mine(paste, rules, data)]
        sizes = [own for way in ways if (own := way.at(printed)) is not None]
    except InputError:  # Weka could not have mined this table as it stands
        return
    if claimed in sizes:
        for name in names.values():
            ledger.compare(name, True)
        return
    matches = [counts for way in ways if (counts := way.matching_counts())]
    if any(counts[0] <= printed + 1 and _could_print(printed, counts[-1], paste, rules.n) for counts in matches):
        return  # Weka's header is often off
    if matches and len(claimed) > 1:
        why = f"the sizes of the levels are those of a count of {matches[0][-1]}, not {printed}"
        yield _impossible(ledger, "minimum support", paste.figures.get("minimum support", printed), why)
        return
    if not sizes:
        return
    # Without a Relation line, columns may have been removed.
    if paste.relation is None and claimed.get(1, 0) < sizes[0].get(1, 1):
        return
    nearest = min(sizes, key=lambda own: sum(own[level] != size for level, size in claimed.items()))
    for level, name in names.items():
        yield from compared(ledger, name, claimed[level], nearest[level])
