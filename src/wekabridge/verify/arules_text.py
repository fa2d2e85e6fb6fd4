"""The rules that arules' `inspect()` prints."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_HEADING = re.compile(r"(?m)^[#> \t]*lhs\s+rhs((?:[ \t]+\w+)*)[ \t]*$")
_NUMBER = r"(?:-?\d[\d.]*(?:e[+-]?\d+)?|-?Inf|NaN|NA)"
_RULE = re.compile(
    rf"(?s)(?:\[(\d+)\]|^\d+)\s*\{{(.*?)\}}\s*=>\s*\{{(.*?)\}}((?:[ \t]+{_NUMBER})*)[ \t]*$", re.MULTILINE
)
# A narrow console prints the last columns below, each row under its number again.
_MORE_HEADING = re.compile(r"(?m)^[ \t]+((?:[A-Za-z]\w*[ \t]*)+)\n(?=\[1\][ \t]+[-\dIN])")
_MORE_NUMBERS = re.compile(rf"(?m)^\[(\d+)\]((?:[ \t]+{_NUMBER})+)[ \t]*$")


def is_inspect_text(text: str) -> bool:
    return _HEADING.search(text) is not None and "} => {" in " ".join(text.split())


def inspect_frame(text: str) -> pd.DataFrame:
    import pandas as pd

    text = re.sub(r"(?m)^(?:##|#>) ?", "", text.replace("\r", ""))
    rows: list[dict[str, str]] = []
    parts = _HEADING.split(text)[1:]
    for names, block in zip(parts[::2], parts[1::2], strict=True):
        first, *more = _MORE_HEADING.split(block)
        own: dict[str, dict[str, str]] = {}
        for number, left, right, numbers in _RULE.findall(first):
            sides = {"lhs": "{" + re.sub(r",\s*\n\s*", ",", left) + "}", "rhs": "{" + right + "}"}
            own[number or str(len(own) + 1)] = sides | dict(zip(names.split(), numbers.split(), strict=False))
        for further, cells in zip(more[::2], more[1::2], strict=True):
            for number, numbers in _MORE_NUMBERS.findall(cells):
                own.get(number, {}).update(zip(further.split(), numbers.split(), strict=False))
        rows += own.values()
    return pd.DataFrame(rows, dtype=object)
