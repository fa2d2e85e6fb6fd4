"""What a set of baskets is like, before any mining."""

from __future__ import annotations

import html
from dataclasses import dataclass

import numpy as np

from wekabridge.arrays.texts import texts_from
from wekabridge.display.tables import text_table
from wekabridge.display.words import basket_text, printable
from wekabridge.model.thresholds import least_count
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Item

SUPPORTS = (0.5, 0.1, 0.05, 0.01, 0.001)
FIRST_BASKETS = 5
_QUANTILES = {"min": 0, "25%": 0.25, "median": 0.5, "75%": 0.75, "95%": 0.95, "max": 1}


@dataclass(frozen=True, repr=False)
class Summary:
    baskets: int
    empty_baskets: int
    items: int
    mean_size: float
    density: float
    size_quantiles: dict[str, int]
    size_counts: dict[int, int]  # how many baskets have each size
    top_items: dict[Item, int]
    items_at_support: dict[float, int]
    reading: str  # how the source was read
    first_baskets: list[list[Item]]

    def __repr__(self) -> str:
        facts = main_facts(self) | {
            "basket sizes": ", ".join(f"{name} {size}" for name, size in self.size_quantiles.items())
        }
        counts = np.array(list(self.top_items.values()), np.int64)
        top = {
            "support": counts / self.baskets,
            "count": counts,
            "top items": texts_from(map(printable, self.top_items)),
        }
        reached = {
            "support": np.array([f"{support:g}" for support in self.items_at_support]),
            "items that reach it": texts_from(f"{count:,}" for count in self.items_at_support.values()),
        }
        blocks = [
            text_table({"": texts_from(facts), " ": texts_from(facts.values())}).lstrip("\n"),
            "\n  ".join(["first baskets", *map(basket_text, self.first_baskets)]),
            text_table(top),
            text_table(reached),
        ]
        return "\n\n".join(blocks)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def main_facts(summary: Summary) -> dict[str, str]:
    return {
        "baskets": f"{summary.baskets:,}" + (f" ({summary.empty_baskets:,} empty)" if summary.empty_baskets else ""),
        "distinct items": f"{summary.items:,}",
        "mean basket size": f"{summary.mean_size:.2f}",
        "density": f"{summary.density:.2%}" if summary.density >= 1e-4 else f"{summary.density:.4%}",
    }


def size_ranges(baskets: Transactions, exact: int) -> dict[str, int]:
    """How many baskets have each size. Past `exact` sizes the ranges double, so that a few huge baskets show."""
    sizes = baskets.rows.sizes
    least, most = (int(sizes.min()), int(sizes.max())) if len(sizes) else (0, 0)
    starts, width = [least], 1
    while starts[-1] <= most:
        if len(starts) > exact:
            width *= 2
        starts.append(starts[-1] + width)
    counts = np.histogram(sizes, starts)[0].tolist()
    ends = (min(following - 1, most) for following in starts[1:])
    return {
        f"{start:,} to {end:,}" if end > start else f"{start:,}": count
        for start, end, count in zip(starts, ends, counts, strict=False)
    }


def summarize(baskets: Transactions, top: int) -> Summary:
    n, sizes, frequencies = len(baskets), baskets.rows.sizes, baskets.frequencies
    items, by_size = int(np.count_nonzero(frequencies)), np.bincount(sizes, minlength=1)
    quantiles = np.quantile(sizes if n else [0], list(_QUANTILES.values()), method="inverted_cdf")
    commonest = np.argsort(-frequencies, kind="stable")[: min(top, items)]
    return Summary(
        baskets=n,
        empty_baskets=int(by_size[0]),
        items=items,
        mean_size=int(sizes.sum()) / max(n, 1),
        density=int(sizes.sum()) / max(n * items, 1),
        size_quantiles=dict(zip(_QUANTILES, map(int, quantiles), strict=True)),
        size_counts={size: count for size, count in enumerate(by_size.tolist()) if count},
        top_items={baskets.items[item]: int(frequencies[item]) for item in commonest},
        items_at_support={each: int((frequencies >= (least_count(n, each, None) or 1)).sum()) for each in SUPPORTS},
        reading=baskets.reading,
        first_baskets=baskets[:FIRST_BASKETS].to_lists(),
    )
