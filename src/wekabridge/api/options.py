"""The keywords that some functions take beside the reading options, spelled out for type checkers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from wekabridge.reading.options import ReadOptions


class RuleOptions(ReadOptions, total=False):
    """A bound on any measure. `mine_rules` names the two commonest itself."""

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


class CheckOptions(RuleOptions, total=False):
    """All that a table of rules may have been mined with."""

    min_support: float | None
    min_count: int | None
    min_confidence: float | None
    min_size: int
    max_size: int | None
    min_antecedent_size: int
    max_antecedent_size: int | None
    min_consequent_size: int
    max_consequent_size: int | None
    in_antecedent: Hashable | Iterable[Hashable]
    in_consequent: Hashable | Iterable[Hashable]
    not_in_antecedent: Hashable | Iterable[Hashable]
    not_in_consequent: Hashable | Iterable[Hashable]
