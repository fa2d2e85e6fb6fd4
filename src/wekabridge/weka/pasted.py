"""Reading the text that Weka's miners print, as people paste it: indented, wrapped, cut, old style or new."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from wekabridge.weka.apriori import Apriori
from wekabridge.weka.fpgrowth import FPGrowth
from wekabridge.weka.options import METRICS
from wekabridge.weka.printing import SHORT_NAMES

_LONG_NAMES = {short: name for name, short in SHORT_NAMES.items()}
_METRIC = r"(<\s*)?(conf|lift|lev|conv):\s*\(\s*(-?\d+(?:\.\d+)?)\s*\)(?:\s*\[(-?\d+)\])?>?"
_METRICS = re.compile(rf"(?=<?conf:){_METRIC}(?:\s*(?!<?conf:){_METRIC})*")
_NUMBERED = re.compile(r"\s*(\d{1,9})\.\s+")
_RULE_LIKE = re.compile(r"==>|\b(?:conf|lift|lev|conv):|^\s*\d+\.\s.*=")
_MODEL_START = re.compile(r"^[ \t>]*(?:Apriori\s*\n[ \t>]*=====|FPGrowth found \d)", re.MULTILINE)
_APRIORI_RULE = re.compile(r"(.*) (\d{1,15}) ==> (.*) (\d{1,15})")
_FPGROWTH_RULE = re.compile(r"\[(.*)\]: (\d{1,15}) ==> \[(.*)\]: (\d{1,15})")
MAX_RULE_CHARACTERS = 100_000


class Split(NamedTuple):
    """One way to cut a rule at an arrow. Names may hold arrows too."""

    antecedent: str
    antecedent_count: int
    consequent: str
    count: int  # type: ignore[assignment]


class PastedRule(NamedTuple):
    number: int | None
    splits: list[Split]
    separator: str  # between the items of a side
    metrics: dict[str, float]


@dataclass
class Paste:
    rules: list[PastedRule] = field(default_factory=list)
    unreadable: list[tuple[int, str]] = field(default_factory=list)  # line number and line
    algorithm: str | None = None
    ranked_by: set[str] = field(default_factory=set)
    scheme: tuple[str, str] | None = None  # class name and options
    filter: str | None = None
    models: int = 1
    header: dict[str, float] = field(default_factory=dict)  # the figures above the rules, by what they are


def last_model(text: str) -> str:
    """With -V Weka prints every cycle's model, and the last is the result."""
    starts = [found.start() for found in _MODEL_START.finditer(text)]
    return text[: starts[0]] + text[starts[-1] :] if starts else text


def parse_paste(text: str) -> Paste:
    text = re.sub(r"\r\n?", "\n", text).replace("\N{MINUS SIGN}", "-")
    text = re.sub(r"(?m)^[ \t]*(?:> ?)+(?=\s|\d+\.)", "", text)  # quoted in a mail or a forum
    paste = Paste(models=max(1, len(_MODEL_START.findall(text))), header=_header(text))
    _read_scheme(text, paste)
    position, line = 0, 1
    for found in _METRICS.finditer(text):
        _read_rule(text[position : found.start()].split("\n"), found[0], line, paste)
        line += text.count("\n", position, found.end())
        position = found.end()
    _note_unreadable(text[position:].split("\n"), line, paste)
    if named := re.search(rf"Minimum metric <({'|'.join(METRICS)})>", text):
        paste.ranked_by.add(named[1])
    return paste


def _read_scheme(text: str, paste: Paste) -> None:
    # A long scheme may be wrapped; its continuation starts with an option or a value.
    scheme = r"(weka\.associations\.\w+)((?:[^\n]|\n(?![ \t]*(?:Relation:|$|[=A-Z][=a-z])))*)"
    if found := re.search(rf"Scheme:\s*{scheme}", text, re.MULTILINE):
        paste.scheme = found[1], " ".join(found[2].split())
    if found := re.search(r"FilteredAssociator using (\S+)(.*?) on data filtered through ([^\n]*)", text):
        paste.filter = found[3].strip()
        paste.scheme = paste.scheme or (found[1], found[2].strip())


def _header(text: str) -> dict[str, float]:
    number = r"(-?\d+(?:\.\d+)?)"
    patterns = {
        "rows": r"^\s*Instances:\s+(\d+)\s*$",
        "minimum support": rf"Minimum support: {number}",
        "minimum count": r"Minimum support: \S+ \((\d+) instances\)",
        "minimum metric": rf"Minimum metric <\w+>: {number}",
        "cycles": r"Number of cycles performed: (\d+)",
        "rules found": r"FPGrowth found (\d+) rules",
        "rules shown": r"\(displaying top (\d+)\)",
    }
    header = {name: float(found[1]) for name, pattern in patterns.items() if (found := re.search(pattern, text, re.M))}
    levels = re.findall(r"Size of set of large itemsets (L\(\d+\)): (\d+)", text)
    return header | {f"size of {level}": float(size) for level, size in levels}


def _note_unreadable(lines: list[str], first: int, paste: Paste) -> None:
    paste.unreadable += [
        (first + at, line.strip())
        for at, line in enumerate(lines)
        if _RULE_LIKE.search(line) and line.lstrip()[:1] != "@"
    ]


def _read_rule(lines: list[str], metrics: str, first: int, paste: Paste) -> None:
    """`lines` run from the end of the last rule to this one's metrics."""
    arrows = [at for at, line in enumerate(lines) if "==>" in line] or [len(lines) - 1]
    numbered = [at for at, line in enumerate(lines[: arrows[-1] + 1]) if _NUMBERED.match(line)]
    start = numbered[-1] if numbered and all(map(str.strip, lines[numbered[-1] : arrows[-1]])) else arrows[-1]
    _note_unreadable(lines[:start], first, paste)
    body = " ".join(" ".join(lines[start:]).split())
    number = _NUMBERED.match(body)
    body = body[number.end() :] if number else body
    bracketed = body.startswith("[") and re.search(r"\]: \d+$", body) is not None
    splits = _splits(body, _FPGROWTH_RULE if bracketed else _APRIORI_RULE) if len(body) < MAX_RULE_CHARACTERS else []
    if not splits:
        paste.unreadable.append((first + start, f"{body} {' '.join(metrics.split())}".strip()))
        return
    values = {}
    for marker, short, value, excess in re.findall(_METRIC, metrics):
        values[_LONG_NAMES[short]] = float(value)
        values |= {"excess": float(excess)} if excess else {}
        paste.ranked_by |= {_LONG_NAMES[short]} if marker else set()
    paste.algorithm = FPGrowth.NAME if bracketed else Apriori.NAME
    paste.rules.append(PastedRule(number and int(number[1]), splits, ", " if bracketed else " ", values))


def _splits(body: str, pattern: re.Pattern[str]) -> list[Split]:
    splits = []
    for arrow in list(re.finditer(" ==> ", body))[:20]:
        # Hide the other arrows, so that the pattern has to cut at this one.
        left, right = body[: arrow.start()].replace("==>", "==\0"), body[arrow.end() :].replace("==>", "==\0")
        if found := pattern.fullmatch(f"{left} ==> {right}"):
            antecedent, consequent = (side.replace("==\0", "==>") for side in found.group(1, 3))
            splits.append(Split(antecedent, int(found[2]), consequent, int(found[4])))
    return splits
