"""What a search is asked for, what it may spend, and what it can run on."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from typing import Literal, NoReturn, Protocol, get_args

import numpy as np

from wekabridge.arrays.ordering import last_item_first_keys, order_by
from wekabridge.arrays.ragged import Ragged, inverse
from wekabridge.errors import InputError, LimitError, require_choice, require_whole
from wekabridge.mining.effort import STEPS_A_SET, Effort
from wekabridge.model.settings import Provenance
from wekabridge.model.transactions import Transactions
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.runtime.kernels import Array
from wekabridge.runtime.memory import free_bytes

Kind = Literal["frequent", "closed", "maximal"]
KINDS = get_args(Kind)
DEFAULT_LIMIT = 50_000_000
_BYTES_WORTH_CHECKING = 1 << 28


@dataclass(frozen=True)
class Request:
    min_count: int = 1
    kind: str = "frequent"
    min_size: int = 1
    max_size: int | None = None
    limit: int = DEFAULT_LIMIT
    ranks: int | None = None  # sets that hold an item of a later rank may be left out
    effort: Effort | None = None  # is charged with the work

    def __post_init__(self) -> None:
        require_choice("kind", self.kind, KINDS)
        for name in ("min_count", "min_size", "max_size", "limit"):
            if name != "max_size" or self.max_size is not None:
                object.__setattr__(self, name, require_whole(name, getattr(self, name)))
        if self.max_size is not None and self.max_size < self.min_size:
            raise InputError(f"`max_size={self.max_size}` is below the least size, {self.min_size}.")


class Source(Protocol):
    """Baskets that can be searched and counted, in memory or on a cluster."""

    @property
    def n(self) -> int: ...
    @property
    def vocabulary(self) -> Vocabulary: ...
    @property
    def frequencies(self) -> Array: ...
    @property
    def provenance(self) -> Provenance: ...
    @property
    def baskets(self) -> Transactions | None: ...
    def search(self, request: Request) -> tuple[Ragged, Array]: ...
    def count(self, sets: Ragged) -> Array: ...
    def narrowed(self, required: Array, dropped: Array) -> Source:
        """The baskets that hold all of `required`, without those items and without `dropped`."""


def ranked_items(frequencies: Array, min_count: int) -> Array:
    """The frequent items, commonest first, ties by id. This ranking fixes the order of every result."""
    frequent = np.flatnonzero(frequencies >= min_count)
    return frequent[np.argsort(-frequencies[frequent], kind="stable")].astype(np.int32)


def fixed_order(sets: Ragged, frequencies: Array) -> Array:
    """The order in which the search would have found these sets."""
    return order_by(last_item_first_keys(sets, inverse(ranked_items(frequencies, 0))), len(sets))


class Budget:
    """Ends a search as soon as its result passes the limit or could not fit in memory."""

    def __init__(self, request: Request, noun: str = "itemsets") -> None:
        self.request, self.noun = request, noun
        self.cancelled = False
        self._rows = self._items = 0
        self._free_bytes: int | None = None
        self._lock = threading.Lock()

    def spend(self, rows: int, items: int = 0, steps: int = 0) -> None:
        if self.request.effort:
            self.request.effort.spend(steps + STEPS_A_SET * rows + 4 * items)
        with self._lock:
            self._rows += rows
            self._items += items
        if self._rows > self.request.limit:
            self.refuse()
        needed = 48 * self._rows + 4 * self._items
        if needed > _BYTES_WORTH_CHECKING:
            self._free_bytes = self._free_bytes or free_bytes()
            if needed > self._free_bytes:
                self.refuse(f"do not fit in the {self._free_bytes / 1e9:.1f} GB of free memory")

    def refuse(self, reason: str = "") -> NoReturn:
        self.cancelled = True
        ways = ["raise the support", "set `max_size=`", "ask for the `top=` few"]
        if self.noun == "rules":
            ways.insert(1, "raise `min_confidence=`")
        elif self.request.kind == "frequent":
            ways.append('mine itemsets of `kind="closed"`')
        reason = reason or f"are more than the limit of {self.request.limit:,} (`limit=`)"
        raise LimitError(
            f"the {self.noun} with a count of {self.request.min_count:,} or more {reason}. "
            f"To narrow the search, {', '.join(ways[:-1])} or {ways[-1]}."
        )
