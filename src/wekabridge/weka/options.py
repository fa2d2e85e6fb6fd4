"""Weka's option strings: read, and refused where Weka would loop for ever or give nonsense."""

from __future__ import annotations

import math
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wekabridge.errors import InputError, excerpt

APRIORI, FPGROWTH, FILTERED = ALGORITHMS = ("apriori", "fpgrowth", "filtered")
CLASS_NAMES = {
    APRIORI: "weka.associations.Apriori",
    FPGROWTH: "weka.associations.FPGrowth",
    FILTERED: "weka.associations.FilteredAssociator",
}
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
    filter: str | None = None

    @property
    def metric(self) -> str:
        return METRICS[self.metric_type]

    @property
    def class_name(self) -> str:
        return CLASS_NAMES[self.algorithm if self.filter is None else FILTERED]

    def __str__(self) -> str:
        return " ".join(f'"{word}"' if not word or " " in word else word for word in self.words)

    def with_z(self) -> Options:
        return replace(self, words=(*self.words, "-Z"), skip_first_labels=True)


def _whole(word: str) -> int:
    if abs(int(word)) > JAVA_MAX_INT or "_" in word:
        raise ValueError(word)
    return int(word)


def _real(word: str) -> float:
    if not math.isfinite(float(word)) or "_" in word:
        raise ValueError(word)
    return float(word)


def _column(word: str) -> int:
    return -1 if word == "last" else _whole(word)


_Table = dict[str, tuple[str, Callable[[str], Any] | None]]
_SHARED: _Table = {
    "-N": ("rule_count", _whole), "-T": ("metric_type", _whole), "-C": ("threshold", _real),
    "-D": ("step", _real), "-U": ("upper", _real), "-M": ("lower", _real),
}  # fmt: skip
_FLAGS: dict[str, _Table] = {
    APRIORI: _SHARED | {
        "-S": ("significance", _real), "-I": ("list_itemsets", None), "-R": ("drop_missing_columns", None),
        "-V": ("verbose", None), "-A": ("class_rules", None), "-c": ("class_index", _column),
        "-Z": ("skip_first_labels", None), "-B": ("delimiters", str),
    },
    FPGROWTH: _SHARED | {
        "-P": ("present_label", _whole), "-I": ("max_size", _whole), "-S": ("all_rules", None),
        "-rules": ("rules_with", str), "-transactions": ("transactions_with", str), "-use-or": ("use_or", None),
    },
    FILTERED: {"-F": ("filter", str), "-W": ("miner", str), "-c": ("class_index", str)},
}  # fmt: skip


def algorithm_named(name: str) -> str:
    short = str(name).rpartition(".")[2].lower().replace("-", "").removesuffix("associator")
    if short not in ALGORITHMS:
        raise InputError(f"`algorithm=` must be one of {', '.join(ALGORITHMS)}; found {excerpt(name)}.")
    return short


def split_words(options: str | Sequence[object]) -> list[str]:
    if not isinstance(options, str):
        return list(map(str, options))
    try:
        return shlex.split(options.replace("\N{EN DASH}", "-"))
    except ValueError as error:
        raise InputError(f"the options {excerpt(options)} cannot be read: {str(error).lower()}.") from None


def parse_options(options: str | Sequence[object], algorithm: str = APRIORI) -> Options:
    words, algorithm = split_words(options), algorithm_named(algorithm)
    if algorithm == FILTERED:
        cut = words.index("--") if "--" in words else len(words)
        outer = _settings(words[:cut], FILTERED)
        if not outer.get("filter") or algorithm_named(outer.get("miner", APRIORI)) == FILTERED:
            raise InputError(
                "a FilteredAssociator takes a filter and a miner, as in "
                '-F "weka.filters.unsupervised.attribute.Discretize -B 3" -W weka.associations.Apriori -- -N 20.'
            )
        inner = parse_options(words[cut + 1 :], outer.get("miner", APRIORI))
        return replace(inner, words=tuple(words), filter=outer["filter"])
    settings = _settings(words, algorithm)
    if algorithm == APRIORI:
        settings.setdefault("threshold", {1: 1.1, 2: 0.1, 3: 1.1}.get(settings.get("metric_type", 0), 0.9))
    parsed = Options(algorithm, tuple(words), **settings)
    if problem := next(_problems(parsed), None):
        raise InputError(problem)
    return parsed


def _settings(words: list[str], algorithm: str) -> dict[str, Any]:
    flags, settings, remaining = _FLAGS[algorithm], dict[str, Any](), iter(words)
    for word in remaining:
        if word not in flags:
            raise InputError(f"{excerpt(word)} is not an option of {algorithm}, which has {' '.join(flags)}.")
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
            kind = "a number" if convert is _real else "a whole number"
            raise InputError(f"{word} takes {kind}; found {excerpt(value)}.") from None
    return settings


def _problems(options: Options) -> Iterator[str]:
    threshold, metric, step, lower = options.threshold, options.metric_type, options.step, options.lower
    if not 0 <= metric <= 3:
        yield f"-T is 0 (confidence), 1 (lift), 2 (leverage) or 3 (conviction); found {metric}."
    if metric in (0, 2) and not -metric / 2 <= threshold <= 1:
        yield f"-C {threshold:g} is out of range: {options.metric} is a fraction of 1, so write 90% as -C 0.9."
    if step <= 0:
        yield f"-D {step:g} would never lower the support, so Weka would loop for ever. Try -D 0.05."
    if step * MAX_CYCLES < 1:
        yield f"-D {step:g} passes the limit of {MAX_CYCLES:,} cycles. Try -D 0.01."
    if options.algorithm == APRIORI and not 0 <= lower <= 1:
        yield f"Apriori's -M is a fraction of the rows, from 0 to 1; found {lower:g}. Write 5% as -M 0.05."
    if options.algorithm == FPGROWTH and lower <= 0:
        yield f"with -M {lower:g} FPGrowth repeats rules and invents others. Give a support above 0, such as -M 0.01."
    if options.upper <= 0:
        yield f"-U {options.upper:g} leaves no rule. The default upper bound is -U 1.0."
    if options.significance != -1 and not 0 <= options.significance <= 1:
        yield f"-S is a significance level from 0 to 1, or -1 for none; found {options.significance:g}."
    if options.class_rules and metric != 0:
        yield "class rules (-A) are ranked by confidence only. Leave out -T."
    if options.class_rules and options.class_index < 1 and options.class_index != -1:
        yield f"-c counts columns from 1, or is -1 or last; found {options.class_index}."
    if options.present_label not in (1, 2):
        yield f"-P is 1 or 2, the label that means present; found {options.present_label}."
