"""The k most frequent results, found by lowering the threshold."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from wekabridge.errors import LimitError
from wekabridge.mining.requests import Request, Source
from wekabridge.model.results import AnyResult, followed_by

TRIAL_LIMIT = 200_000


def most_frequent(mine: Callable[[Request], AnyResult], source: Source, request: Request, k: int) -> AnyResult:
    """Ties at the cut go to fewer items, then to the fixed order."""
    limit = min(request.limit, max(TRIAL_LIMIT, 8 * k))
    # Fewer than k results have `scarce` baskets or more, and `above` holds them; at `flooded` a trial overflowed.
    scarce = max(int(source.frequencies.max(initial=0)) + 1, request.min_count)
    above = mine(replace(request, min_count=scarce))
    flooded = 0
    step = max(1, scarce // 16)
    while scarce > request.min_count:
        count = (scarce + flooded) // 2 if flooded else max(request.min_count, scarce - step, scarce // 2)
        try:
            if count == flooded:
                found = _smallest_ties(mine, replace(request, min_count=count, limit=limit), above, k, source)
            else:
                found = mine(replace(request, min_count=count, limit=limit))
        except LimitError:
            if count != flooded:
                flooded = count
                continue
            if limit == request.limit:
                raise
            limit, flooded = min(request.limit, 16 * limit), 0
            continue
        above, scarce, step = found, count, 2 * step
        flooded = flooded if flooded < scarce else 0
        if len(found) >= k:
            break
    return above.sort("size", ascending=True).top(k)


def _smallest_ties(
    mine: Callable[[Request], AnyResult], request: Request, above: AnyResult, k: int, source: Source
) -> AnyResult:
    """Too many results tie at this count to list them, so take them size by size, beside those `above` it."""
    longest = request.max_size or len(source.vocabulary)
    for size in range(request.min_size, max(longest, request.min_size) + 1):
        found = mine(replace(request, max_size=size))
        ties = found[found.counts == request.min_count]
        if len(above) + len(ties) >= k:
            break
    return followed_by(above, ties)
