"""What may be passed as data. The types are structural, so that no other library has to be imported for them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Protocol, TypeAlias


class Readable(Protocol):
    """An open file."""

    def read(self, size: int, /) -> str | bytes: ...


class Shaped(Protocol):
    """A frame or a matrix."""

    @property
    def shape(self) -> object: ...


class Lazy(Protocol):
    """A lazy Polars frame."""

    def collect(self) -> object: ...


class Table(Protocol):
    """A Dataset."""

    @property
    def relation(self) -> str: ...


class DaskClient(Protocol):
    def scheduler_info(self) -> object: ...


# A client, a scheduler's address, or a number of local workers.
Cluster: TypeAlias = "DaskClient | str | int"
# Lists of baskets, mappings, Transactions and live Instances are iterable.
Data: TypeAlias = "str | os.PathLike[str] | Readable | Iterable[object] | Shaped | Lazy | Table"
