"""Making millions of Python objects without the collector rescanning them as they pile up."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Made = TypeVar("Made")


@contextmanager
def collection_paused() -> Iterator[None]:
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def made_as_used(batches: Iterable[Iterator[Made]]) -> Iterator[Iterable[Made]]:
    """A loop that drops each object is quickest when they come one by one. One that keeps them sets the collector
    running, and from then on each batch is made in one go."""
    are_kept = False
    for batch in batches:
        collections = _collections()
        with collection_paused():
            made = list(batch) if are_kept else batch
        yield made
        are_kept = are_kept or _collections() > collections + 3


def _collections() -> int:
    return int(gc.get_stats()[0]["collections"])
