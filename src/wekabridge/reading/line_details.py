"""What an order line says beside its item: its amount, its description and its group."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import excerpt, listing
from wekabridge.model.vocabulary import Item
from wekabridge.reading.body import Body
from wekabridge.reading.kinds import NO_NUMBER
from wekabridge.reading.prices import currencies_in, numbers_in, prices_in
from wekabridge.reading.spelling import clean_names
from wekabridge.reading.tidying import Sightings
from wekabridge.runtime.kernels import Array

OTHERS = "the rest"


def line_amounts(body: Body, lines: Array, seen: Sightings) -> Array:
    """The product of the columns of `value=`."""
    amounts = np.ones(len(lines))
    for position in body.plan.amounts:
        selected = body.column(position)
        column = selected.take(lines)
        whole = selected if body.unselected is None else body.unselected.column(position)
        prices = prices_in(whole)
        numbers, odd = numbers_in(column, prices, body.plan.decimal_comma)
        if odd is not None:
            row = int(lines[np.argmax(column.codes == odd)])
            body.refuse(
                row, f"{excerpt(column.name)} holds {excerpt(column.values[odd])}, which is no amount. Correct it."
            )
        if len(currencies := currencies_in(column, prices)) > 1:
            row = int(lines[np.argmax(column.codes == list(currencies.values())[1])])
            problem = f"{excerpt(column.name)} has amounts in {listing(currencies)}, which cannot be added up."
            body.refuse(row, f"{problem} Convert them to one currency, or keep one with `where=`.")
        amounts *= np.append(numbers, np.nan)[column.codes]
    seen.blank_amounts += int(np.isnan(amounts).sum())
    return np.nan_to_num(amounts)


def descriptions(
    body: Body, position: int, lines: Array, rows: Ragged, names: Sequence[Item | None]
) -> Counter[tuple[Item, str]]:
    """How many lines give each item each description."""
    column = body.column(position, lines)
    texts = clean_names(map(str, column.values.tolist()), body.plan.options)
    codes = np.repeat(column.codes, rows.sizes)
    pairs, counts = np.unique((rows.indices.astype(np.int64) * len(texts) + codes)[codes >= 0], return_counts=True)
    found: Counter[tuple[Item, str]] = Counter()
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        item, text = names[pair // len(texts)], texts[pair % len(texts)]
        if item is not None and text is not None:
            found[item, str(text)] += count
    return found


def basket_groups(body: Body, lines: Array, owners: Array, firsts: Array, seen: Sightings) -> Array | None:
    """`owners` has the basket of each of the `lines`, and `firsts` the first of them in each basket."""
    plan = body.plan
    if plan.group is None:
        return None
    if isinstance(plan.group, int):
        column = body.column(plan.group, lines)
        spelled = clean_names(column.values.tolist(), plan.options)
        places: dict[Item | None, int] = {}
        codes = np.array([places.setdefault(name, len(places)) for name in [*spelled, None]])[column.codes]
        names = list(places)
    else:
        codes, names = body.meeting(plan.group, seen)[lines].astype(np.int8), [OTHERS, str(plan.group), None]
        if plan.group.is_a_comparison:  # a blank is neither above nor below
            column = body.column(plan.group.position, lines)
            codes[np.array([*(str(each) in NO_NUMBER for each in column.values), True])[column.codes]] = 2
        if plan.group.compares_moments:  # an order may take a minute to enter, so its first line decides
            return np.array(names, object).take(codes[firsts])
    if len(strays := np.flatnonzero(codes != codes[firsts][owners])):
        at = strays[0]
        both = " and ".join(excerpt(names[each]) for each in (codes[firsts[owners[at]]], codes[at]))
        advice = "Group by a column that is the same for a whole basket, or add this one to `id=`."
        body.refuse(int(lines[at]), f"the lines of one basket are in two groups, {both}. {advice}")
    return np.asarray(np.fromiter(names, object, len(names))[codes[firsts]])
