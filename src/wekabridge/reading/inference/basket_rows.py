"""Candidates in which a row lists one basket: across its cells, or within one cell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from wekabridge.reading.inference.candidates import EVIDENT, LIKELY, POSSIBLE, Candidate, Support
from wekabridge.reading.inference.row_labels import leading_columns, row_labels
from wekabridge.reading.inference.sample import Profile, Sample, filled, is_packed, repeat, repeats_a_value

MOST_UNNAMED_COLUMNS = 12


def basket_candidates(sample: Sample) -> Iterator[Candidate]:
    ids, indexes, rest = row_labels(sample, "basket")
    plain = Candidate("basket", POSSIBLE if repeat(ids) else LIKELY, ids, sample.items, indexes)
    if sample.items:
        if len(sample.items) == 1:
            yield from _in_cell(plain, sample.items[0])
        else:
            yield _with_stated_split(plain, sample)
        return
    has_columns = not sample.is_ragged and len(rest) > 1 and (sample.has_header or len(rest) <= MOST_UNNAMED_COLUMNS)
    has_columns = has_columns and (sample.has_header or len(sample) > 1 or rest[0].is_coded)  # one line shows none
    lists = [column for column in rest if _holds_lists(column)] if has_columns else []
    for column in lists:
        yield from _in_cell(plain, column, [other for other in rest if other is not column and other.values])
    choices = leading_columns(sample, rest)
    for leading in choices:
        own_ids = ids or [column for column in leading if column.is_unique and column.is_coded][:1]
        own = replace(plain, ids=own_ids, ignored=indexes + [column for column in leading if column not in own_ids])
        cells = rest[len(leading) :]
        is_one_cell = not sample.is_ragged and not sample.overflow and not any(column.values for column in cells[1:])
        if lists and not is_one_cell:
            own = replace(own, items=cells)
        most = EVIDENT if len(choices) == 1 else LIKELY
        if is_one_cell and cells[0] not in sample.slots:
            found = _in_cell(own, cells[0])
        else:
            found = _in_slots(_with_stated_split(own, sample), sample, cells)
            if lists:
                most = POSSIBLE
        yield from (each.at_most(most) for each in found)


def _with_stated_split(candidate: Candidate, sample: Sample) -> Candidate:
    return replace(candidate, split=sample.columns[-1].split) if "item_separator" in sample.options else candidate


def _holds_lists(column: Profile) -> bool:
    sample, split = column.sample, None if column.is_flag or column.is_declared else column.split
    if split is None:
        return column.is_nested
    if column.role == "item" or split.is_bracketed:
        return split.is_evident or split.mark != " "
    is_beside_id = not sample.has_header and sum(bool(other.values) for other in sample.columns) < 3
    return split.is_evident and (split.mark != " " or is_beside_id) and column not in sample.slots


def _in_cell(plain: Candidate, column: Profile, others: Sequence[Profile] = ()) -> Iterator[Candidate]:
    """One column holds the basket, as a list or as a single item. The `others` would be lost."""
    sample, split = column.sample, column.split
    is_stated, repeats = "layout" in sample.options, repeat(plain.ids)
    # A caller who names the separator of a file with one cell a line does not mean another.
    is_other = split and not split.is_bracketed and sample.names == ["1"] and "item_separator" not in sample.options
    is_other = is_other and "separator" in sample.options
    is_whole = is_other and split and (is_stated or split.mark == " ")
    if is_whole or (split is None and not column.is_nested):
        # A date beside one other column is more often a series than a basket of one item.
        may_be_series = sample.has_header and not plain.ids and plain.ignored and not is_stated
        yield plain.at_most(POSSIBLE if may_be_series else LIKELY)
        return
    is_spaced = split is not None and split.mark == " "
    # Lists are the only use of a column called `items`, or of the basket layout beside ids.
    is_meant = (column.role == "item" and column.name.rstrip(")").lower().endswith("s")) or (is_stated and plain.ids)
    if is_other:
        support = LIKELY
    elif split is None or split.is_evident or (is_meant and not is_spaced):
        loses_labels = column.role != "item" and not column.is_nested and any(other.has_labels for other in others)
        if repeats and is_spaced:
            support = POSSIBLE
        elif repeats or loses_labels:
            support = LIKELY
        else:
            support = EVIDENT
    else:
        # `id,item` is how order lines are written here, and these have one item in each order.
        support = POSSIBLE if repeats or others or is_stated or sample.names == ["id", "item"] else LIKELY
    yield replace(plain, support=support, items=[column], split=split)
    if split is not None and (is_other or not split.is_evident) and not others:
        yield plain


def _in_slots(plain: Candidate, sample: Sample, cells: list[Profile]) -> Iterator[Candidate]:
    """Each cell holds one item."""
    if not sample.has_header or sample.is_ragged:
        if any(column.role in ("quantity", "amount") for column in cells):  # a broken table
            support = POSSIBLE
        elif sample.has_header and not repeat(plain.ids):
            support = EVIDENT
        else:
            support = LIKELY
        yield replace(plain, support=support)
        return
    slots = [column for column in cells if column in sample.slots]
    others = [column for column in cells if column not in slots] if slots else []
    support = _slot_support(sample, slots or cells, are_numbered=bool(slots))
    if not others:
        yield replace(plain, support=support)
        return
    numbered = replace(plain, support=support, items=slots, ignored=[*plain.ignored, *others])
    yield numbered.at_most(LIKELY if any(other.has_labels for other in others) else EVIDENT)
    if "layout" not in sample.options:
        yield replace(plain, support=POSSIBLE, items=cells)


def _slot_support(sample: Sample, columns: list[Profile], *, are_numbered: bool) -> Support:
    """Slots are filled from the left, with values that they share and that a row does not repeat."""
    if all(column.is_flag for column in columns) or any(column.has_fractions for column in columns):
        return POSSIBLE
    rows = sample.rows_of(columns)
    sizes = set(map(filled, rows))
    repeats = 4 * sum(map(repeats_a_value, rows)) > len(rows)
    kinds = {column.is_number for column in columns if column.values}
    packed = sum(map(is_packed, rows)) >= 0.9 * len(rows)
    is_padded = packed and len(sizes) > 1
    if are_numbered and sample.has_item_slots:
        return EVIDENT if not repeats or (is_padded and False in kinds) else LIKELY
    if not packed or (not is_padded and (repeats or len(kinds) > 1)):
        return POSSIBLE
    is_shared = 4 * len(set(chain(*rows)) - {""}) <= 3 * sum(len(column.values) for column in columns)
    has_numbered_slots = are_numbered and (is_shared or min(sizes) < len(columns))
    signs = sum([is_shared, len(sizes) > 2, has_numbered_slots, has_numbered_slots and is_padded])
    if signs > 1 and not repeats:
        return EVIDENT
    return LIKELY if signs else POSSIBLE
