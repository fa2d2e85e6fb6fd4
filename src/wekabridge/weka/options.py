"""Weka's option strings: read, and refused where Weka would loop for ever or give nonsense."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wekabridge.errors import InputError, excerpt

METRICS = ("confidence", "lift", "leverage", "conviction")
MAX_CYCLES = 100_000
JAVA_MAX_INT = 2**31 - 1


@dataclass(frozen=True)
class Options:
    """The settings of Apriori or FPGrowth. For a FilteredAssociator, those of the miner inside it."""

    algorithm: str
    words: tuple[str, ...] = ()
    rule_count: int = 10
    metric_type: int = 0
    threshold: float = 0.9
    step: float = 0.05
    upper: float = 1.0
    lower: float = 0.1
    significance: float = -1.0
    list_itemsets: bool = False
    drop_missing_columns: bool = False
    verbose: bool = False
    class_rules: bool = False
    class_index: int = -1
    skip_first_labels: bool = False
    delimiters: str = ""
    present_label: int = 2
    max_size: int = -1
    all_rules: bool = False
    rules_with: str = ""
    transactions_with: str = ""
    use_or: bool = False
    starts_below_upper: bool = False  # as Apriori's loop does in Weka 3.6
    filter: str | None = None
    filter_class: int = -1  # the column that a FilteredAssociator takes for the class: from 1, 0 for last, or none

    @property
    def metric(self) -> str:
        return METRICS[self.metric_type]

    def __str__(self) -> str:
        return joined_words(self.words)

    def with_z(self) -> Options:
        return replace(self, words=(*self.words, "-Z"), skip_first_labels=True)


def whole_number(word: str) -> int:
    if abs(int(word)) > JAVA_MAX_INT or "_" in word:
        raise ValueError(word)
    return int(word)


def real_number(word: str) -> float:
    if not math.isfinite(float(word)) or "_" in word:
        raise ValueError(word)
    return float(word)


def column_number(word: str) -> int:
    return -1 if word == "last" else whole_number(word)


Flags = Mapping[str, tuple[str, Callable[[str], object] | None]]  # each flag's field, and how its value is read
SHARED_FLAGS: Flags = {
    "-N": ("rule_count", whole_number), "-T": ("metric_type", whole_number), "-C": ("threshold", real_number),
    "-D": ("step", real_number), "-U": ("upper", real_number), "-M": ("lower", real_number),
}  # fmt: skip
_WORD = re.compile(r""""((?:[^"\\]|\\.)*)"|'([^']*)'(?!\S)|(\S+)""", re.DOTALL)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def split_words(options: str | Sequence[object]) -> list[str]:
    """As Weka splits them, so that an apostrophe within a word is no quote."""
    if not isinstance(options, str):
        return list(map(str, options))
    words = []
    for quoted, single, bare in (found.groups() for found in _WORD.finditer(options.replace("\N{EN DASH}", "-"))):
        if bare and bare.startswith('"'):
            raise InputError(f"the options {excerpt(options)} cannot be read: a quotation is not closed.")
        if quoted is not None:
            words.append(re.sub(r"""\\([\\"'%nrt])""", lambda found: _ESCAPES.get(found[1], found[1]), quoted))
        else:
            words.append(single if bare is None else bare)
    return words


def joined_words(words: Sequence[str]) -> str:
    def spelled(word: str) -> str:
        is_bare = word and not re.search(r"""[\s"]|^'""", word)
        return word if is_bare else '"' + re.sub(r'["\\]', r"\\\g<0>", word) + '"'

    return " ".join(map(spelled, words))


def read_flags(words: Sequence[str], flags: Flags, owner: str) -> dict[str, Any]:
    settings, remaining = dict[str, Any](), iter(words)
    for word in remaining:
        if word not in flags:
            raise InputError(f"{excerpt(word)} is not an option of {owner}, which has {' '.join(flags)}.")
        name, convert = flags[word]
        if name in settings:
            raise InputError(f"the option {word} is given twice.")
        if convert is None:
            settings[name] = True
            continue
        if (value := next(remaining, None)) is None:
            raise InputError(f"{word} takes a value; found nothing.")
        try:
            settings[name] = convert(value)
        except ValueError:
            kind = "a number" if convert is real_number else "a whole number"
            raise InputError(f"{word} takes {kind}; found {excerpt(value)}.") from None
    return settings


def shared_problems(options: Options) -> Iterator[str]:
    threshold, metric, step = options.threshold, options.metric_type, options.step
    if not 0 <= metric <= 3:
        yield f"-T is 0 (confidence), 1 (lift), 2 (leverage) or 3 (conviction); found {metric}."
    least = -1 if metric == 2 else 0  # leverage can be negative
    if metric in (0, 2) and not least <= threshold <= 1:
        yield f"-C {threshold:g} is out of range: {options.metric} is a fraction of 1, so write 90% as -C 0.9."
    if step <= 0:
        yield f"-D {step:g} would never lower the support, so Weka would loop for ever. Try -D 0.05."
    if step * MAX_CYCLES < 1:
        yield f"-D {step:g} passes the limit of {MAX_CYCLES:,} cycles. Try -D 0.01."
    if options.upper <= 0:
        yield f"-U {options.upper:g} leaves no rule. The default upper bound is -U 1.0."
