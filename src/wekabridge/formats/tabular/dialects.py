"""Working out how a delimited text is separated, from its first lines."""

from __future__ import annotations

import re
from collections import Counter

from wekabridge.errors import InputError
from wekabridge.formats.options import SEPARATOR_NAMES, TEXT_LAYOUTS, Reading
from wekabridge.formats.tabular.grid import Dialect

SAMPLE_BYTES, SAMPLE_LINES = 1 << 16, 200
_QUOTED = re.compile(r'(?<![^,;\t| \r\n])"(?:[^"]++|"")*+"')
_SPMF_ITEMS = re.compile(r"[\d \t]+")
_SPMF_UTILITIES = re.compile(r"[\d ]+:-?[\d.]+:[\d. -]+(:\d+)?")
_SPMF_NAME = re.compile(rb"^@ITEM=(\d+)=([^\r\n]*)", re.MULTILINE)
_SPMF_PREAMBLE = re.compile(rb"(?:[#%@][^\r\n]*+(?:\r\n?|\n)|[ \t]*+(?:\r\n?|\n))*+")
_PREAMBLE = re.compile(rb'(?:(?:(?:#[ #]|```)[^\r\n]*+|#|"?sep=(.)"?|[ \t]*+)(?:\r\n?|\n))*+')


def sample_lines(data: bytes) -> list[str]:
    """The first lines, with a NUL for each quoted value."""
    text = data[:SAMPLE_BYTES].decode(errors="ignore")
    lines = re.split(r"\r\n?|\n", _QUOTED.sub("\0", text) if '"' in text else text, maxsplit=SAMPLE_LINES)
    whole = lines[:-1] if len(lines) > SAMPLE_LINES or (len(data) > SAMPLE_BYTES and len(lines) > 1) else lines
    return [line for line in whole if line.strip(" \t\x1a")]


def spmf_names(head: bytes) -> dict[str, str]:
    """The names that SPMF's `@ITEM=1=apple` lines give to numbers."""
    found = _SPMF_NAME.findall(head) if head.startswith(b"@") else []
    return {number.decode(): name.decode().strip() for number, name in found}


def sniff_dialect(head: bytes, reading: Reading) -> Dialect:
    skipped = reading.skip_rows or 0
    if skipped:
        head = b"".join(head.splitlines(keepends=True)[skipped:])
    for preamble in (_SPMF_PREAMBLE, _PREAMBLE):
        found = preamble.match(head)
        assert found is not None  # both patterns match an empty text
        lines, start = sample_lines(head[found.end() :]), skipped + len(found[0].splitlines())
        if preamble is _SPMF_PREAMBLE and lines and reading.separator in (None, " ") and not reading.header:
            if all(map(_SPMF_UTILITIES.fullmatch, lines)) and any(" " in line for line in lines):
                return Dialect(" ", ":", start)
            if all(map(_SPMF_ITEMS.fullmatch, lines)) and not any("\t" in line for line in lines):
                return Dialect(" ", "", start)
    declared = found and found[1] and found[1].decode("ascii", "ignore")
    return Dialect(reading.separator or declared or _separator(lines, head, reading), "", start)


def _separator(lines: list[str], head: bytes, reading: Reading) -> str:
    reach = {mark: sum(mark in line.rstrip("\t " if mark != "\t" else " ") for line in lines) for mark in "\t;,|"}
    present = sorted((mark for mark in reach if reach[mark]), key=lambda mark: -reach[mark])
    spaced = sum(" " in line.strip() for line in lines)
    # One column of lists: a header that has no separator, over cells that are quoted or use another one.
    if not present:
        lists_in_quotes = re.search(rb'(?m)^"[^"\r\n]*[,;|][^"\r\n]*"\r?$', head[:SAMPLE_BYTES])
        lists_in_quotes = lists_in_quotes if not any(re.search(r"\0 | \0", line) for line in lines) else None
        return "," if lists_in_quotes or not spaced or reading.layout in ("table", *TEXT_LAYOUTS) else " "
    even = [mark for mark in present if _evenness(lines, mark) >= 0.9 and 2 * reach[mark] > len(lines)]
    if even:
        # The header has the true separator, whatever the cells hold.
        return next((mark for mark in even if _count_in_header(lines, mark)), even[0])
    if len(present) > 1 and reach[present[1]] >= 0.8 * reach[present[0]] and "\t" not in present[:2]:
        first, second = (SEPARATOR_NAMES[mark] for mark in present[:2])
        raise InputError(
            f'its lines hold both {first}s and {second}s. Pass `separator="{first}"` or `separator="{second}"`.'
        )
    return "\t" if reach["\t"] >= 0.8 * reach[present[0]] else present[0]


def _evenness(lines: list[str], mark: str) -> float:
    """The share of lines with the usual number of these marks, allowing for a title."""
    counts = [line.count(mark) for line in lines]
    start = next(at for at, count in enumerate(counts) if count)
    body = counts[start if start <= 3 else 0 :]
    usual, times = Counter(body).most_common(1)[0]
    return (times + (len(body) > 4)) / len(body) if usual else 0.0


def _count_in_header(lines: list[str], mark: str) -> bool:
    usual = Counter(line.count(mark) for line in lines).most_common(1)[0][0]
    return usual - lines[0].count(mark) in (0, 1) and mark in lines[0]
