"""Whether a first row is a header. Each sign gives points for or against, and a middling sum leaves both standing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, zip_longest
from math import prod

from wekabridge.formats.tables import MISSING
from wekabridge.reading.inference.sample import Rows, code_prefix, filled, is_new, novelty, repeats_a_value
from wekabridge.reading.kinds import MOMENT, NO_NUMBER, are_numbers, truths
from wekabridge.reading.lists import inside_brackets
from wekabridge.reading.names import role_of, slot_stem

HEADER, DATA, EITHER = (True,), (False,), (True, False)
HINT, SOME, ENOUGH, STRONG = 1, 2, 3, 4  # a hint alone asks the caller, and enough alone makes a header
JUDGED_ROWS = 100
_GAPS = NO_NUMBER | set(MISSING)
_EVERYDAY = re.compile(r"(?i)basket|cart|ticket|stock|goods|bill|post|index|bon|body|row|x|#|")


def header_choices(rows: Rows, *, expected: bool = False) -> tuple[bool, ...]:
    """HEADER, DATA or EITHER. A header that is `expected` needs no sign for it."""
    top = _Top(rows)
    if not top.names or not top.body:
        with_role = sum(role_of(name) is not None for name in top.names) if len(rows) == 1 else 0
        is_only_names = len(top.names) > 1 and 2 * with_role > len(top.names)
        return HEADER if expected or is_only_names else DATA
    if are_numbers(top.names, True) and not top.is_matrix:
        points = _as_numbers(top, expected)
    else:
        points = sum(sign(top) for sign in (_by_shape, _by_kinds, _by_recurrence, _by_names))
        if expected:
            points += ENOUGH
    if points >= ENOUGH:
        return HEADER
    return EITHER if points >= HINT else DATA


class _Top:
    """The first row, and the rows under it."""

    def __init__(self, rows: Rows) -> None:
        self.first, self.rest = rows[0], rows[1:]
        self.names = [cell for cell in self.first if cell not in MISSING]
        self.body = [row for row in rows[1:JUDGED_ROWS] if row and row != self.first]  # joined files repeat a header
        self.is_new = is_new(self.names, self.rest)

    @cached_property
    def is_even(self) -> bool:
        width = len(self.body[-1])
        return width - len(self.first) in (0, 1) and sum(len(row) == width for row in self.body) >= 0.9 * len(self.body)

    @cached_property
    def columns(self) -> list[tuple[str, Sequence[str]]]:
        """Each name with the cells under it. Of ragged rows, only the first cells stand under each other."""
        if not self.is_even and max(map(len, self.body)) > len(self.first):
            return [(self.first[0], [row[0] for row in self.body])]
        has_row_names = len(self.body[-1]) > len(self.first) and not _tells(self.first[0])
        columns = list(zip_longest(*self.body, fillvalue=""))
        return list(zip(self.first, columns[1:] if has_row_names else columns, strict=False))

    @cached_property
    def is_matrix(self) -> bool:
        """Mostly flags, apart from a first column that may hold ids."""
        if not self.is_even:
            return False
        rows = [row[1:] if len(row) > 1 else row for row in self.body[:10]]
        cells = [cell for row in rows for cell in row if cell not in MISSING]
        flags = {value for value in set(cells) if truths([value]) is not None}
        return bool(flags) and sum(cell in flags for cell in cells) >= 0.7 * len(cells)


def _tells(name: str) -> bool:
    return role_of(name) in ("order", "id", "item", "text") and not _EVERYDAY.fullmatch(name)


def _by_shape(top: _Top) -> int:
    if not top.first[0] and len(top.names) >= len(top.first) - 1 and all(row[0] for row in top.body):
        return 0 if repeats_a_value(top.names) else 2 * STRONG  # the blank above a saved index
    is_list = len(top.first) == 1 and re.search("[,;|]", top.first[0])
    return -ENOUGH if repeats_a_value(top.names) or is_list else 0


def _kind(values: Sequence[str]) -> str | None:
    """What all the values are, if they are anything but words."""
    if are_numbers(values, True):
        return "number"
    if truths(values) is not None:
        return "flag"
    if all(map(MOMENT.fullmatch, values)):
        return "moment"
    if all(inside_brackets(value) is not None for value in values):
        return "list"
    return "code" if all(re.search(r"\d", value) for value in values) else None


def _by_kinds(top: _Top) -> int:
    """A name over numbers, flags, dates, lists or codes speaks for a header; a cell like those under it, against."""
    votes = []
    for name, cells in top.columns:
        if name in MISSING or (cells[-1] not in _GAPS and _kind(cells[-1:]) is None):
            continue
        values = sorted(set(cells) - _GAPS)
        if top.is_matrix and (truths(values) is not None or "0" in values):
            votes.append(truths([name]) is None)
        elif 2 * cells.count("") < len(cells) and values and (kind := _kind(values)):
            is_alike = _kind([name]) == kind or (kind == "code" and name.isdigit())
            if kind != "code" or (len(cells) > 1 and (not is_alike or code_prefix(name) in map(code_prefix, values))):
                votes.append(not is_alike)
    unlike, alike = votes.count(True), votes.count(False)
    if unlike:
        if unlike >= 3 * alike:
            return STRONG + HINT if unlike > 1 else STRONG
        return HINT if unlike >= alike else -ENOUGH
    if not alike or slot_stem(top.first):
        return 0
    is_years = top.is_new and all(re.fullmatch(r"\D+|(19|20)\d\d", name) for name in top.names)
    return -SOME if is_years else -2 * STRONG


def _by_recurrence(top: _Top) -> int:
    """Values recur and names do not. How surprising a row of new values is, the other rows tell."""
    labels = [set(cells) - _GAPS for _, cells in top.columns] if top.is_even and len(top.first) > 1 else []
    if labels and all(own <= {name} for name, own in zip(top.first, labels, strict=False)):
        # Each column holds its own name or nothing, so the first row may as well be a full basket.
        has_inner_gaps = any("" in row[:-1] and row[-1] for row in top.body)
        return HINT if all(top.first) and has_inner_gaps else 0
    if top.is_matrix:
        return 0
    repeats = bool(labels) and 4 * sum(map(repeats_a_value, top.body)) >= len(top.body)
    if repeats or (labels and len(set().union(*labels)) >= 0.8 * sum(map(len, labels)) > 0.8 * len(labels)):
        return _over_own_labels(top, labels, repeats)
    return _over_shared_items(top)


def _over_own_labels(top: _Top, labels: list[set[str]], repeats: bool) -> int:
    """Over a table, in which each column has labels of its own."""
    new = [cells for (name, cells), own in zip(top.columns, labels, strict=True) if name not in own]
    chance = prod(map(novelty, new))
    if len(new) < len(labels) or top.first in top.rest:
        if chance < 0.001:
            return HINT
        return -STRONG if 2 * len(new) <= len(labels) else -SOME
    if (repeats and top.is_new) or (chance < 0.02 and len(top.body) > 3):
        return ENOUGH
    return HINT if chance < 0.3 else 0


def _over_shared_items(top: _Top) -> int:
    if not top.is_new:
        return -SOME
    if len(top.body) < 3:
        return 0
    items = [item.strip() for item in re.split("[,;|]", ",".join(chain(*top.rest))) if item]
    if all(code_prefix(item) is not None for item in items) and all(code_prefix(name) is None for name in top.names):
        return ENOUGH  # words above codes
    stands_out = not any(map(str.islower, top.names)) and "".join(items).islower()
    if len(top.names) == 1:
        surprising = 0.1
    elif top.is_even:
        surprising = 0.05
    else:
        surprising = 0.01
    return HINT if stands_out or novelty(items) ** len(top.names) < surprising else 0


def _by_names(top: _Top) -> int:
    """Names such as `Order ID` or `Item 1`, unless the data is named that way too."""
    names = top.names
    names_an_id = len(names) > 1 and role_of(top.first[0]) in ("order", "id") and _tells(top.first[0])
    if names_an_id and _kind(top.columns[0][1]) in ("number", "code"):
        return ENOUGH
    if not top.is_new:
        return 0
    values = set(chain(*top.body))
    if run := slot_stem(names):
        stem = run[0]
        is_wide = len(names) >= max(map(filled, top.body)) or role_of(stem) == "item"
        data_has_stem = stem and any(value.lower().startswith(stem) for value in values)
        return ENOUGH if is_wide and not data_has_stem else 0
    telling = sum(map(_tells, names))
    if not telling:
        return 0
    if any(map(_tells, values)):
        return HINT
    return ENOUGH if telling == len(names) or (top.is_even and len(top.body) > 1) else HINT


def _as_numbers(top: _Top, expected: bool) -> int:
    """A first row of numbers is data, unless it numbers the columns, or states a size or a threshold."""
    names, run = top.names, slot_stem(top.names[:50])
    if run == ("", 0) and top.is_even and len(top.first) == len(top.body[-1]):
        if not top.first[0]:  # the blank above a saved index
            return ENOUGH
        if not "".join(chain(*top.body)).isdigit():
            return ENOUGH if top.is_new else HINT
        if names[0] == "0":
            return HINT
    is_whole, height = "".join(names).isdigit(), len(top.rest)
    if not top.is_new:
        return 0
    if expected:
        return HINT if is_whole and not repeats_a_value(names) else 0
    if len(names) > 3 or height < 3:
        return 0
    if not is_whole:
        return 0 if top.is_even else HINT
    is_beyond = height > JUDGED_ROWS and max(map(int, names)) > height and novelty(chain(*top.rest)) < 0.02
    is_over_words = not re.search(r"\d", "".join(top.body[0]))
    return HINT if str(height) in names or is_beyond or is_over_words else 0
