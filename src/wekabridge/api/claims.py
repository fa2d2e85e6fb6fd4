"""Routing a check by what the claim is, and getting data into the form that Weka takes."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, cast

from wekabridge.api.coercion import is_live, recorded, source_of
from wekabridge.api.weka_tables import WekaTable, prepare_run, table_for_weka
from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import InputError
from wekabridge.formats import parquet, workbook
from wekabridge.formats.arff.writing import arff_bytes
from wekabridge.formats.decoding import decoded_text
from wekabridge.formats.results import spmf_output
from wekabridge.formats.sources import is_source, suffix_of
from wekabridge.model.dataset import Dataset, without_rows
from wekabridge.model.inputs import Data
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.rules import Rules
from wekabridge.model.settings import Provenance
from wekabridge.model.transactions import Transactions
from wekabridge.reading.files import open_content
from wekabridge.reading.route import data_name
from wekabridge.verify import weka_check
from wekabridge.verify.claims import Claim, claim_of_rules
from wekabridge.verify.findings import CheckReport
from wekabridge.verify.weka_check import Expectation
from wekabridge.weka import runs
from wekabridge.weka.algorithms import FILTERED, class_name, parse_options
from wekabridge.weka.filters import filter_of, require_harmless
from wekabridge.weka.options import Options
from wekabridge.weka.pasted import Paste, last_model, parse_paste
from wekabridge.weka.views import label_vocabulary
from wekabridge.writing.arff_baskets import dataset_of_baskets

if TYPE_CHECKING:
    from wekabridge.reading.saved_tables import SavedTable

_MINING_ARGUMENTS = ("min_", "max_", "in_", "not_in_")
_RULE_TABLE = re.compile(
    rb'\s*[\[{]\s*[{"\]]|(?:[^\n]*\n){0,5}?[^\n]*(?:antecedent|\blhs\b|^"?rules"?[,;\t]|[,;\t]"?rules"?[,;\t])',
    re.I,
)


@dataclass
class Checker:
    data: Any
    options: str | Sequence[str] | None
    algorithm: str | None
    presence_only: bool
    job: dict[str, Any]
    client: Any
    partitions: int | None
    reading: dict[str, Any]
    provenance: Provenance = field(default_factory=Provenance)  # of the data, once it is read

    def check(self, claim: Any) -> CheckReport:
        report = self._routed(_loaded(claim))
        provenance = self.provenance.mined({"checked": report.tool, "under": report.scope or None})
        missing = None if report.missing is None else recorded(report.missing, provenance)
        return replace(report, rules=recorded(report.rules, provenance), missing=missing)

    def _table(self, settings: Options | None) -> WekaTable:
        table = table_for_weka(self.data, self.reading, settings)
        self.provenance = table.provenance
        return table

    def _routed(self, claim: Any) -> CheckReport:
        if isinstance(claim, Rules):
            return self._check_table(claim, claim)
        if hasattr(claim, "columns"):
            return self._check_table(claim, None)
        if hasattr(claim, "frame"):
            return self._check_table(claim.frame, _items_of_own_table(claim))
        if stray := [name for name in self.reading if name.startswith(_MINING_ARGUMENTS)]:
            raise InputError(f"`{stray[0]}=` goes with a table of rules. Weka's thresholds go in `options=`.")
        if self.client is not None:
            return self._check_on_cluster(claim)
        if claim is None:
            return self._run_and_check()
        if isinstance(claim, str):
            return self._check_text(claim)
        if isinstance(claim, runs.WekaRun):
            read = claim.rules.provenance
            if not self.reading and data_name(self.data) == read.data and not isinstance(self.data, Transactions):
                self.reading = {name: read.reading[name] for name in read.stated}
            return self._check_run(claim, self._table(claim.parsed_options).data)
        if is_live(claim):
            return self._check_live(claim)
        raise InputError(
            "the claim must be a run, an Associator, Weka's output, a table of rules or a file; found "
            f"{type(claim).__name__}."
        )

    def _settings(self) -> Options:
        return parse_options(self.options or "", self.algorithm)

    def _run_and_check(self) -> CheckReport:
        table, settings = prepare_run(self.data, self.reading, self._settings(), self.presence_only)
        self.provenance, expectation = table.provenance, Expectation(table.data, settings)
        meanwhile = None if settings.filter else lambda: expectation.notes
        run = runs.run_in_java(table.data, settings, table.text, meanwhile=meanwhile, **self.job)
        return self._check_run(run, table.data, expectation)

    def _check_run(self, run: runs.WekaRun, data: Dataset, expectation: Expectation | None = None) -> CheckReport:
        if run.filtered is None or run.parsed_options.filter is None:
            return weka_check.check_run(run, expectation or Expectation(data, run.parsed_options))
        filtered = run.filtered
        if expectation is None and run.engine == "java":  # the data may not be what the run was given
            filtered = runs.filtered_in_java(data, run.parsed_options, **self.job)
        report = weka_check.check_run(run, Expectation(filtered, run.parsed_options))
        return weka_check.with_filter_remarks(report, data, run.parsed_options.filter)

    def _check_live(self, associator: Any) -> CheckReport:
        from wekabridge.weka.java_objects import copy_run, read_instances

        settings = parse_options(associator.options, associator.classname)
        table = self._table(settings).data
        instances = self.data.jobject if is_live(self.data) else read_instances(arff_bytes(table))
        try:
            plain = copy_run(associator.jobject, instances)
        except Exception as error:
            raise InputError(
                f"the associator must first be built on this data, with build_associations ({error})."
            ) from None
        return self._check_run(replace(runs.run_from_copy(plain, table, settings), engine="live"), table)

    def _paste_and_settings(self, text: str) -> tuple[Paste, Options | None]:
        paste, settings = parse_paste(text), None
        if self.options is not None:
            settings = parse_options(self.options, self.algorithm or paste.algorithm or (paste.scheme or [None])[0])
        elif paste.scheme is not None:
            settings = parse_options(paste.scheme[1], paste.scheme[0])
        if settings is not None and settings.verbose:
            paste = parse_paste(last_model(text))
        if settings is not None and paste.filter is not None and settings.filter is None:
            words = ["-F", paste.filter, "-W", class_name(settings), "--", *settings.words]
            settings = parse_options(words, FILTERED)
        return paste, settings if paste.models == 1 else None

    def _check_text(self, text: str) -> CheckReport:
        paste, settings = self._paste_and_settings(text)
        table = self._table(settings)
        if settings is None or settings.filter is None or "-weka.filters." in table.data.relation:
            return weka_check.check_paste(paste, Expectation(table.data, settings, table.declared))
        require_harmless(filter_of(settings.filter))
        filtered = runs.filtered_in_java(table.data, settings, **self.job)
        report = weka_check.check_paste(paste, Expectation(filtered, settings, table.declared))
        return weka_check.with_filter_remarks(report, table.data, settings.filter)

    def _check_table(self, rules: Any, like: Itemsets | Rules | None) -> CheckReport:
        from wekabridge.api.mining import mine_rules
        from wekabridge.verify.table_check import check_rules, claim_of_frame

        if self.options is not None:
            raise InputError("`options=` are Weka's. For a table of rules give its thresholds, such as `min_support=`.")
        thresholds = {name: self.reading.pop(name) for name in list(self.reading) if name.startswith(_MINING_ARGUMENTS)}
        reading = {"like": like} | self.reading
        with source_of(self.data, self.client, self.partitions, reading) as source:
            self.provenance = source.provenance
            claim = _claim_of_own_rules(rules) if isinstance(rules, Rules) else claim_of_frame(rules, source.vocabulary)
            if claim.tool == "arules" and thresholds:  # its defaults
                thresholds = {"max_consequent_size": 1, "max_size": 10} | thresholds
            settings = ", ".join(f"{name} {value}" for name, value in thresholds.items())
            return check_rules(
                claim, source, (lambda: mine_rules(cast(Data, source), **thresholds)) if thresholds else None, settings
            )

    def _check_on_cluster(self, claim: Any) -> CheckReport:
        if claim is None or is_live(claim):
            raise InputError("Weka needs all the data in one JVM. On a cluster, give its output with `rules=`.")
        paste, settings = self._paste_and_settings(claim) if isinstance(claim, str) else (None, claim.parsed_options)
        if settings is not None and settings.filter is not None:
            raise InputError("Weka's filters do not run on a cluster. Check against the filtered data instead.")
        # Weka takes every label of an ARFF file for an item.
        reading = dict(self.reading)
        if isinstance(self.data, str | os.PathLike) and suffix_of(self.data) == ".arff":
            reading = {"layout": "table", "id": ()} | reading
        with source_of(self.data, self.client, self.partitions, reading) as source:
            cluster: Any = source
            self.provenance = source.provenance
            if cluster.header is None:
                empty = Transactions(Ragged.from_lists([]), source.vocabulary)
                head = dataset_of_baskets(empty, sparse=False, presence=("f", "t"))
            else:
                relation, attributes = cluster.header
                head = without_rows(relation, attributes)
            rows = cluster.in_terms_of(label_vocabulary(head.attributes))
            expectation = Expectation(head, settings, cluster.header is not None or paste is None, rows)
            return (
                weka_check.check_run(claim, expectation)
                if paste is None
                else weka_check.check_paste(paste, expectation)
            )


def _claim_of_own_rules(rules: Rules) -> Claim:
    if not len(rules):
        raise InputError("the table holds no rule, so nothing could be verified.")
    return claim_of_rules(
        rules, "SPMF" if not rules.n else "Weka" if "reported_confidence" in rules.annotations else "wekabridge"
    )


def _loaded(claim: Any) -> Any:
    """A file becomes a table of rules, SPMF's rules, or text."""
    looks_pasted = isinstance(claim, str) and (not claim or "\n" in claim or "==>" in claim or claim.endswith("found!"))
    if not is_source(claim) or (looks_pasted and not os.path.exists(claim[:1000])):
        return claim.to_pandas() if hasattr(claim, "schema") and hasattr(claim, "to_pandas") else claim
    with open_content(claim, {}) as content:
        is_text = not parquet.recognises(content) and not workbook.recognises(content)
        if is_text and spmf_output.recognises(content):
            return spmf_output.read(content)
        if is_text and not _RULE_TABLE.match(content.head.data[:4000]):
            return decoded_text(content.blocks())
        from wekabridge.reading.saved_tables import saved_table

        return saved_table(content)


def _items_of_own_table(table: SavedTable) -> Itemsets | Rules | None:
    """Its counts are claims here, so they are not required to be possible."""
    from wekabridge.reading.saved_results import items_of_table

    try:
        return items_of_table(table)
    except InputError:  # another tool's
        return None
