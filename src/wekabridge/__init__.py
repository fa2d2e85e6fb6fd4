"""Association rules that you can trust: convert ARFF, run Weka, mine natively, recount every number.

The examples take `import wekabridge as wb` for granted.
Names load on first use, so importing the package starts no JVM and compiles nothing.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wekabridge import measures, plots
    from wekabridge.analysis.evaluation import Evaluation
    from wekabridge.analysis.similarity import jaccard
    from wekabridge.api.analysis import describe, fit_mixture, most_similar, resilient_itemsets, similar_pairs
    from wekabridge.api.coercion import emoji_transactions, to_dataset, to_transactions
    from wekabridge.api.comparison import compare, compare_items
    from wekabridge.api.conversion import convert
    from wekabridge.api.discovery import discover
    from wekabridge.api.files import (
        read_arff,
        read_categories,
        read_results,
        read_table,
        read_transactions,
        write_arff,
        write_results,
        write_table,
        write_transactions,
    )
    from wekabridge.api.mining import (
        apriori_steps,
        count_itemsets,
        mine_itemsets,
        scan_candidates,
    )
    from wekabridge.api.recommending import evaluate
    from wekabridge.api.reports import write_report
    from wekabridge.api.rule_mining import mine_rules
    from wekabridge.api.weka import apply_filters, check, check_all, run_weka, to_instances, verify_arff
    from wekabridge.errors import (
        AmbiguousError,
        InputError,
        LimitError,
        MissingExtraError,
        OutputError,
        WekabridgeError,
        WekaError,
    )
    from wekabridge.mining.apriori import generate_candidates, prune_candidates
    from wekabridge.mining.resilient import fewest_outlier_window, shortest_window
    from wekabridge.model.dataset import Dataset
    from wekabridge.model.itemsets import Itemsets
    from wekabridge.model.rules import Rules
    from wekabridge.model.transactions import Transactions
    from wekabridge.reading.options import ReadOptions
    from wekabridge.storage.attributes import Attribute
    from wekabridge.verify.findings import CheckReport, Finding
    from wekabridge.weka.runs import WekaRun
    from wekabridge.weka.worker import close_weka

__version__ = "0.2.0"
__all__ = [
    "AmbiguousError",
    "Attribute",
    "CheckReport",
    "Dataset",
    "Evaluation",
    "Finding",
    "InputError",
    "Itemsets",
    "LimitError",
    "MissingExtraError",
    "OutputError",
    "ReadOptions",
    "Rules",
    "Transactions",
    "WekaError",
    "WekaRun",
    "WekabridgeError",
    "apply_filters",
    "apriori_steps",
    "check",
    "check_all",
    "close_weka",
    "compare",
    "compare_items",
    "convert",
    "count_itemsets",
    "describe",
    "discover",
    "emoji_transactions",
    "evaluate",
    "fewest_outlier_window",
    "fit_mixture",
    "generate_candidates",
    "jaccard",
    "measures",
    "mine_itemsets",
    "mine_rules",
    "most_similar",
    "plots",
    "prune_candidates",
    "read_arff",
    "read_categories",
    "read_results",
    "read_table",
    "read_transactions",
    "resilient_itemsets",
    "run_weka",
    "scan_candidates",
    "shortest_window",
    "similar_pairs",
    "to_dataset",
    "to_instances",
    "to_transactions",
    "verify_arff",
    "write_arff",
    "write_report",
    "write_results",
    "write_table",
    "write_transactions",
]

_HOMES = {
    "errors": "AmbiguousError InputError LimitError MissingExtraError OutputError WekaError WekabridgeError",
    "storage.attributes": "Attribute",
    "model.dataset": "Dataset",
    "model.itemsets": "Itemsets",
    "model.rules": "Rules",
    "model.transactions": "Transactions",
    "reading.options": "ReadOptions",
    "api.conversion": "convert",
    "api.files": "read_arff read_categories read_results read_table read_transactions write_arff write_results "
    "write_table write_transactions",
    "api.coercion": "emoji_transactions to_dataset to_transactions",
    "api.mining": "apriori_steps count_itemsets mine_itemsets scan_candidates",
    "api.rule_mining": "mine_rules",
    "api.comparison": "compare compare_items",
    "api.recommending": "evaluate",
    "analysis.evaluation": "Evaluation",
    "api.discovery": "discover",
    "api.weka": "apply_filters check check_all run_weka to_instances verify_arff",
    "api.analysis": "describe fit_mixture most_similar resilient_itemsets similar_pairs",
    "api.reports": "write_report",
    "analysis.similarity": "jaccard",
    "mining.apriori": "generate_candidates prune_candidates",
    "mining.resilient": "fewest_outlier_window shortest_window",
    "weka.worker": "close_weka",
    "weka.runs": "WekaRun",
    "verify.findings": "CheckReport Finding",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
_MODULES = ("measures", "plots")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return importlib.import_module(f"{__name__}.{name}")
        if name not in _HOME_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOME_OF[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
