"""Checking rules from mlxtend, arules or a saved result."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from wekabridge import measures
from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import InputError, excerpt, listing
from wekabridge.mining.requests import Source
from wekabridge.model.matching import matched
from wekabridge.model.rules import Rules, rules_from_sides
from wekabridge.model.vocabulary import Vocabulary
from wekabridge.runtime.kernels import Array
from wekabridge.verify.claims import COUNT_FIELDS, Claim
from wekabridge.verify.findings import CheckReport
from wekabridge.verify.lists import difference, duplicate_findings
from wekabridge.verify.spellings import Spellings
from wekabridge.verify.values import recount, rule_findings

_SIDE_COLUMNS = (("antecedents", "consequents"), ("antecedent", "consequent"), ("lhs", "rhs"))
_FIELDS = {"coverage": "antecedent support"} | {
    name: name for name in (*COUNT_FIELDS, "antecedent support", "consequent support", *measures.BY_NAME)
}


def claim_of_frame(frame: Any, vocabulary: Vocabulary) -> Claim:
    import pandas as pd

    columns = {str(name).strip().lower(): series for name, series in frame.items()}
    sides = next(([columns[name] for name in pair] for pair in _SIDE_COLUMNS if set(pair) <= columns.keys()), None)
    tool = "arules" if "lhs" in columns or sides is None else "wekabridge" if "baskets" in columns else "mlxtend"
    if sides is None and "rules" in columns and len(frame):
        halves = columns["rules"].astype(str).str.rpartition("} => {")
        sides = [halves[0] + "}", "{" + halves[2]]
    if sides is None or not len(frame):
        raise InputError(
            "the table holds no rule, so nothing could be verified. Expected the columns antecedents and "
            f"consequents, or rules as {{a,b}} => {{c}}; found {listing(list(frame.columns))} and {len(frame)} rows."
        )
    spellings = Spellings(vocabulary, zip(vocabulary.texts, range(len(vocabulary)), strict=True))
    antecedents, consequents = (_side_sets(side, spellings) for side in sides)
    values = {}
    for name in (name for name in columns if name in _FIELDS):
        spelled = columns[name]
        if spelled.dtype.kind not in "iuf":
            spelled = spelled.astype(object).map(lambda cell: str(cell).replace(",", "."), na_action="ignore")
        numbers = pd.to_numeric(spelled, errors="coerce")
        if len(bad := np.flatnonzero(numbers.isna() & spelled.notna() & ~spelled.isin(["", "NA", "NaN", "nan"]))):
            raise InputError(f"the {name} of rule {bad[0] + 1} is {spelled.iloc[bad[0]]!r}, which is not a number.")
        values[_FIELDS[name]] = numbers.to_numpy(float, na_value=np.nan)
    if not values:
        raise InputError("the rules have no support, confidence or other measure, so nothing could be verified.")
    rules = rules_from_sides(antecedents, consequents, n=1, vocabulary=spellings.extended_vocabulary())
    stated = pd.to_numeric(columns["baskets"], errors="coerce").iloc[0] if "baskets" in columns else np.nan
    if stated == 0:  # saved from SPMF's output, which gives no other count
        values = {"count": values["count"]} if "count" in values else values
    return Claim(rules, values, tool, n=int(stated) if 0 < stated < np.inf else None)


def _side_sets(side: Any, spellings: Spellings) -> Ragged:
    import pandas as pd

    try:
        cells = side if isinstance(side.iloc[0], str | frozenset | tuple) else side.astype(object).map(tuple)
        codes, distinct = pd.factorize(cells.to_numpy(object), use_na_sentinel=False)
        return Ragged.from_lists([_items(cell, spellings) for cell in distinct]).take(codes)
    except TypeError as error:
        raise InputError(f"each cell of {excerpt(side.name)} must be a set of items ({error}).") from None


def _parse_set(cell: str) -> list[Any] | None:
    """The items of `["a", "b"]` or `frozenset({'a', 'b'})`; None for any other text."""
    spelled = cell.strip()
    if spelled.startswith("frozenset("):
        spelled = re.sub(r"np\.\w+\(('(?:[^'\\]|\\.)*'|[^()']*)\)", r"\1", spelled.removeprefix("frozenset").strip())
    elif not spelled.startswith(("[", "(", "{'", '{"')):
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            return list(parse(spelled))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def _items(cell: Any, spellings: Spellings) -> list[int]:
    names = _parse_set(cell) if isinstance(cell, str) else cell
    if names is None:  # arules quotes nothing, and an item may hold a comma
        inner = cell.strip().removeprefix("{").removesuffix("}").strip()
        return list((spellings.readings(inner, ",") or [spellings.guess(inner, ",")])[0]) if inner else []
    names = names if hasattr(names, "__iter__") else ()
    return [at if (at := spellings.vocabulary.find(name)) >= 0 else spellings.id_of(str(name)) for name in names]


def check_rules(claim: Claim, source: Source, expect: Callable[[], Rules] | None, scope: str) -> CheckReport:
    """`expect` mines the rules that the tool's thresholds admit, if they are known."""
    matched(claim.rules.vocabulary, claim.rules._used_items(), source.vocabulary, needs_columns=False)
    claim = claim.in_terms_of(source.vocabulary)
    checked = recount(claim, len(source.vocabulary), source.n, source.count)
    findings = [*checked.findings, *duplicate_findings(checked)]
    notes, complete, missing = (
        ["Completeness was not checked: give the thresholds, such as `min_support=`."],
        None,
        None,
    )
    if expect is not None:
        expected = expect()
        found = difference(checked.rules, expected)
        surplus: Array = found.surplus[checked.rules.sides.sizes[checked.rules.antecedents[found.surplus]] > 0]
        gaps = rule_findings(
            expected, None, found.missing, lambda row: ("missing", None, None, _why_lost(expected, row))
        )
        gaps += rule_findings(
            checked.rules,
            checked.numbers,
            surplus,
            lambda row: ("surplus", None, None, "it does not pass the thresholds"),
        )
        findings, notes, complete, missing = findings + gaps, [], not gaps, expected[found.missing]
    return CheckReport(
        checked.rules, claim.values, checked.numbers, checked.agrees, findings, notes,
        claim.tool, scope if expect else "", complete, missing,
    )  # fmt: skip


def _why_lost(expected: Rules, row: int) -> str:
    a, ab = expected.antecedent_counts[row], expected.counts[row]
    return (
        f"it passes the thresholds, with support {ab}/{expected.n} and confidence {ab}/{a}; "
        "tools that compare floats lose rules that sit exactly on one"
    )
