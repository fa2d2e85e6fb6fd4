"""The plain copies of Weka's objects, which is all that leaves the JVM's process."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NotRequired, TypeAlias, TypedDict

if TYPE_CHECKING:
    from wekabridge.runtime.kernels import Array

JavaObject: TypeAlias = Any  # JPype makes its classes at run time
PlainSide: TypeAlias = "tuple[Array, Array, Array]"  # sizes, attribute positions, label positions


class PlainAttribute(TypedDict):
    name: str
    kind: str
    weight: float
    labels: NotRequired[tuple[str, ...]]
    date_format: NotRequired[str]
    children: NotRequired[list[PlainAttribute]]


class PlainTable(TypedDict):
    relation: str
    attributes: list[PlainAttribute]
    sizes: Array  # how many cells each row stores
    columns: Array
    values: Array
    dense_rows: Array
    weights: Array
    # These three are by the position of the attribute.
    texts: dict[int, list[str]]
    bags: dict[int, list[PlainTable]]
    zone_offsets: dict[int, Array]


class PlainRules(TypedDict):
    antecedents: PlainSide
    consequents: PlainSide
    antecedent_counts: Array
    consequent_counts: NotRequired[Array]
    counts: Array
    n: int
    metrics: dict[str, Array]


class PlainRun(TypedDict):
    attributes: list[PlainAttribute]
    rules: PlainRules
    text: str
    filtered: PlainTable | None  # what a FilteredAssociator mined
    seconds: NotRequired[float]
