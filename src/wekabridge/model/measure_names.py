"""The measures, spelled out for type checkers. Nothing heavy is imported here."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypedDict

MeasureName = Literal[
    "support", "confidence", "lift", "leverage", "conviction", "weka_conviction", "mutual_information", "jaccard",
    "cosine", "kulczynski", "imbalance_ratio", "zhangs_metric", "certainty", "odds_ratio", "phi", "chi_squared",
    "count", "size", "value", "p_value", "adjusted_p_value", "log10_p_value", "log10_adjusted_p_value",
    "original_support", "original_confidence", "original_lift",
    "reported_confidence", "reported_lift", "reported_leverage", "reported_conviction",
]  # fmt: skip
MeasureNames = MeasureName | Sequence[MeasureName]


class FurtherBounds(TypedDict, total=False):
    """All but the two commonest, which `mine_rules` names itself."""

    min_value: float | None
    max_value: float | None
    max_support: float | None
    max_confidence: float | None
    min_lift: float | None
    max_lift: float | None
    min_leverage: float | None
    max_leverage: float | None
    min_conviction: float | None
    max_conviction: float | None
    min_weka_conviction: float | None
    max_weka_conviction: float | None
    min_mutual_information: float | None
    max_mutual_information: float | None
    min_jaccard: float | None
    max_jaccard: float | None
    min_cosine: float | None
    max_cosine: float | None
    min_kulczynski: float | None
    max_kulczynski: float | None
    min_imbalance_ratio: float | None
    max_imbalance_ratio: float | None
    min_zhangs_metric: float | None
    max_zhangs_metric: float | None
    min_certainty: float | None
    max_certainty: float | None
    min_odds_ratio: float | None
    max_odds_ratio: float | None
    min_phi: float | None
    max_phi: float | None
    min_chi_squared: float | None
    max_chi_squared: float | None


class ColumnBounds(TypedDict, total=False):
    """On the columns that some itemsets have."""

    min_value: float | None
    max_value: float | None
    min_lift: float | None
    max_lift: float | None
    min_leverage: float | None
    max_leverage: float | None
    min_mutual_information: float | None
    max_mutual_information: float | None
    max_p_value: float | None


class MeasureBounds(FurtherBounds, total=False):
    min_support: float | None
    min_confidence: float | None
