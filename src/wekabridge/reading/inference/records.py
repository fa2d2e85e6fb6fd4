"""Candidates in which each column is an item or an attribute, and those in which a column holds texts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from wekabridge.errors import InputError
from wekabridge.reading.inference.candidates import EVIDENT, LIKELY, POSSIBLE, Candidate
from wekabridge.reading.inference.row_labels import row_labels
from wekabridge.reading.inference.sample import Profile, Sample, code_prefix, is_packed, repeat, repeats_a_value
from wekabridge.reading.kinds import truths
from wekabridge.reading.options import ReadOptions

FEW_VALUES = 12


def onehot_candidates(sample: Sample) -> Iterator[Candidate]:
    is_stated, is_unnamed = "layout" in sample.options, not sample.has_header and bool(sample.rows)
    if not is_stated and (sample.is_ragged or (is_unnamed and not any(map(_may_be_flags, sample.rows[:3])))):
        return
    ids, indexes, rest = row_labels(sample, "onehot")
    whole, rest = Candidate("onehot", POSSIBLE, ids, sample.items, indexes), sample.items or rest
    are_flags = all(column.is_flag for column in rest) and not sample.items
    if is_stated or are_flags or _are_marks(rest) or _are_quantities(sample, rest):
        if are_flags and repeat(ids) and len(rest) > 1 and all(_count_of_yes(row) == 1 for row in sample.rows_of(rest)):
            raise InputError(
                "each row marks one item and the ids repeat, as after pandas.get_dummies on order lines. Give the "
                "order lines themselves, or join the rows first with .groupby(id).max()."
            )
        # With no header, a few ones and zeros may as well be the items.
        is_doubtful = is_unnamed and (len(rest) < 3 or len(sample) < 4) and not (ids and len(rest) > 2)
        if is_unnamed and len(rest) < 2:
            yield whole
        else:
            yield replace(whole, support=LIKELY if is_doubtful else EVIDENT)
    elif not sample.items:
        yield from _beside_other_columns(whole, rest)


def _count_of_yes(row: list[str]) -> int:
    return sum(truths([cell]) == [True] for cell in row)


def _may_be_flags(row: list[str]) -> bool:
    return repeats_a_value(row) or truths(row[-1:]) is not None or "" in row or "?" in row


def _beside_other_columns(whole: Candidate, columns: list[Profile]) -> Iterator[Candidate]:
    """Flags with dates, totals or labels. Yes and no stay labels there, but 0 is seldom meant as an item."""
    binary = [column for column in columns if _is_nearly_binary(column)]
    is_mostly_binary = 2 * len(binary) > len(columns) or (len(binary) > 3 and 3 * len(binary) > len(columns))
    support = LIKELY if is_mostly_binary else POSSIBLE
    others = [column for column in columns if not column.is_flag and column not in binary]
    if others and (is_mostly_binary or 2 * len(others) < len(columns)):
        if any(column.is_number for column in others):
            own = LIKELY
        elif all(column.is_moment or (column.is_unique and len(column.cells) > 4) for column in others):  # no labels
            own = EVIDENT
        else:
            own = support
        yield replace(whole, support=own, ignored=[*whole.ignored, *others])
    # Items mostly stand in one block, to the right of what describes the order.
    block = list(takewhile(lambda column: column.is_flag or _is_mostly_zero(column), reversed(columns)))
    if 3 < len(block) < len(columns):
        yield replace(whole, support=support, ignored=[*whole.ignored, *columns[: -len(block)]])
    if is_mostly_binary or all(column.is_number or column.is_flag for column in columns):
        yield replace(whole, support=support)


def _are_marks(columns: list[Profile]) -> bool:
    """One mark for present, such as x or the column's own name, and a blank for absent."""
    marks: set[str] = set()
    for column in columns:
        marks.update(value.lower() for value in column.values if value != column.name)
        if len(marks) > 1 or column.is_nested:
            return False
    return len(columns) > 1 and columns[0].sample.has_header and any("" in column.cells for column in columns)


def _are_quantities(sample: Sample, columns: list[Profile]) -> bool:
    """Whole numbers, most of them 0 or blank, that are not the slots of baskets of numbers."""
    if len(columns) < 2 or not all(column.is_number or column.is_flag for column in columns):
        return False
    if any(column.has_fractions or any(value[0] == "-" for value in column.values) for column in columns):
        return False
    zeros = sum(column.cells.count("0") + column.cells.count("0.0") for column in columns)
    blanks = sum(column.cells.count("") for column in columns)
    if (blanks > zeros or sample.filler) and all(map(is_packed, sample.rows_of(columns))):
        return False
    return 2 * (zeros + blanks) > len(columns) * len(sample)


def _is_mostly_zero(column: Profile) -> bool:
    return column.is_number and not column.has_fractions and 4 * column.cells.count("0") > len(column.cells)


def _is_nearly_binary(column: Profile) -> bool:
    if not any(value.lower() in ("0", "0.0", "false") for value in column.values):
        return False
    counts = Counter(filter(None, column.cells))
    return 4 * sum(counts[value] for value in counts if truths([value])) >= 3 * counts.total()


def table_candidates(sample: Sample) -> Iterator[Candidate]:
    is_asked = bool(sample.options.keys() & {"layout", "bins", "nominal"})
    if sample.is_ragged and not is_asked:
        return
    ids, indexes, rest = row_labels(sample, "table")
    if is_asked:
        support = EVIDENT
    elif sample.items or (not sample.rows and any(column.is_nested for column in rest)):
        support = POSSIBLE
    elif len(rest) == 1:  # one item a row, unless the column is declared or measures something
        support = LIKELY if rest[0].role != "item" and (rest[0].has_fractions or rest[0].is_declared) else POSSIBLE
    else:
        support = LIKELY if sample.has_header or _are_records(sample, rest) else POSSIBLE
    yield Candidate("table", support, ids, sample.items, indexes)


def _are_records(sample: Sample, columns: list[Profile]) -> bool:
    """Whether rows without a header would lose something as baskets, or hold what no basket does."""
    rows = sample.rows_of(columns)
    if len(rows) < 2:
        return False
    if "".join(rows[0]).isdigit() and len(rows[0]) > 6:  # FIMI's dense files, whose rows never repeat a number
        return any(map(repeats_a_value, rows[:10]))
    repeating = sum(map(repeats_a_value, rows))
    if any(column.has_fractions or column.is_moment for column in columns) or (2 * repeating > len(rows) > 2):
        return True
    if len(rows) < 3 or not all(map(all, rows)):
        return False
    is_apart = 2 * sum(len(column.values) for column in columns) <= 3 * len({cell for row in rows for cell in row})
    has_codes = any(column.is_coded and len(set(map(code_prefix, column.values))) == 1 for column in columns)
    is_mixed = has_codes and any(
        2 * sum(code_prefix(value) is None for value in column.values) > len(column.values) for column in columns
    )
    return (repeating > 0 and is_apart and len(rows) > 4) or (is_mixed and (len(columns) > 2 or len(rows) > 4))


def with_numbers_settled(table: Candidate, sample: Sample) -> list[Candidate]:
    """A table gives items only once each numeric column is cut into bins, taken as labels or left out."""
    columns = [column for column in table.items or sample.columns if column not in (*table.ids, *table.ignored)]
    numeric = [column for column in columns if column.is_number and not column.is_flag]
    if not numeric or sample.options.keys() & {"bins", "nominal"}:
        return [table]
    choices = [ReadOptions(bins=3), ReadOptions(nominal="all")]
    is_coded = all(len(column.values) <= FEW_VALUES and not column.has_fractions for column in numeric)
    if is_coded:
        choices.reverse()
    found = [replace(table, options=choice) for choice in choices]
    if len(numeric) < len(columns) and not table.items:
        found.append(replace(table, ignored=[*table.ignored, *numeric]))
    return found


def text_candidates(sample: Sample) -> Iterator[Candidate]:
    layout = sample.options.get("layout")
    ids, _, rest = row_labels(sample, "basket")
    texts = [column for column in rest if not column.is_number and not (column.is_declared and len(rest) > 1)]
    named = [column for column in texts if column.role == "text"]
    if layout is None:  # only offered, for a column of prose
        prose = [column for column in texts if sum(value.count(" ") for value in column.values) > 4 * len(sample)]
        if prose:
            yield Candidate("words", POSSIBLE, ids, prose[:1])
            yield Candidate("emoji", POSSIBLE, ids, prose[:1])
        return
    if len(sample.items) > 1:
        raise InputError(f"`item=` takes one column of texts; found {len(sample.items)}.")
    if sample.items:
        yield Candidate(layout, LIKELY, ids, sample.items)
        return
    for column in named or texts:
        yield Candidate(layout, LIKELY, ids, [column])
