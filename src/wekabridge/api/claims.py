"""Routing a check by what the claim is."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, cast

from wekabridge.api.coercion import is_live, source_of
from wekabridge.api.preparation import Workbench
from wekabridge.api.text_claims import TextChecker, nothing_to_check
from wekabridge.api.weka_tables import WekaTable, long_dense_arff, prepare_run, recorded_check, reopened, table_for_weka
from wekabridge.arrays.ragged import Ragged
from wekabridge.errors import InputError
from wekabridge.formats import parquet, workbook
from wekabridge.formats.arff.writing import arff_bytes
from wekabridge.formats.decoding import decoded_text
from wekabridge.formats.handed_in import document_text
from wekabridge.formats.results import spmf_output
from wekabridge.formats.sources import file_name_of, is_source, name_of, suffix_of
from wekabridge.model.dataset import without_rows
from wekabridge.model.itemsets import Itemsets
from wekabridge.model.rules import Rules
from wekabridge.model.transactions import Transactions
from wekabridge.reading.files import open_content
from wekabridge.reading.route import data_name
from wekabridge.runtime.kernels import compiling_only_what_pays
from wekabridge.verify.arules_text import inspect_frame, is_inspect_text
from wekabridge.verify.findings import CheckReport, combined
from wekabridge.verify.paste_check import Preparation, check_paste
from wekabridge.verify.weka_check import Expectation, check_run, with_filter_remarks
from wekabridge.weka import runs
from wekabridge.weka.algorithms import parse_options
from wekabridge.weka.options import Options
from wekabridge.weka.pasted import Paste
from wekabridge.weka.views import label_vocabulary
from wekabridge.writing.arff_baskets import dataset_of_baskets

if TYPE_CHECKING:
    import pandas as pd
    from weka.associations import Associator

    from wekabridge.model.inputs import Cluster
    from wekabridge.partitioned.source import OnCluster
    from wekabridge.reading.saved_tables import SavedTable
    from wekabridge.weka.worker import Job

_SAVED_ITEMSETS = re.compile(rb'support[,\t]itemsets[,\t]|\{"version":[^\n]*"itemsets": \[\n')
_SAVED_RULES = re.compile(rb'antecedents[,\t]consequents[,\t]|\{"version":')
_RULE_TABLE = re.compile(
    rb'\s*[\[{]\s*[{"\]]|(?:[^\n]*\n){0,5}?[^\n]*'
    rb'(?:antecedent|\blhs\b|^"?rules?"?[,;\t]|[,;\t]"?rules?"?[,;\t]|"rules?" ")',
    re.I,
)


@dataclass
class Checker:
    data: Any
    options: str | Sequence[str] | None
    algorithm: str | None
    presence_only: bool
    job: Job
    client: Cluster | None
    partitions: int | None
    reading: dict[str, object]
    thresholds: dict[str, object]  # that a table of rules was mined with
    explains: bool = True

    @cached_property
    def workbench(self) -> Workbench:
        return Workbench(self.data, self.reading, self.job)

    @cached_property
    def _texts(self) -> TextChecker:
        return TextChecker(self.workbench, self.options, self.algorithm, self.explains)

    def _check_table(self, rules: Rules | pd.DataFrame, like: Itemsets | Rules | None) -> CheckReport:
        from wekabridge.api.table_claims import TableChecker

        if self.options is not None:
            raise InputError("`options=` are Weka's. For a table of rules give its thresholds, such as `min_support=`.")
        data = self.data if self.client else self.workbench.data
        return TableChecker(data, self.reading, self.thresholds, self.client, self.partitions).check(rules, like)

    def check(self, claim: Any) -> CheckReport:
        if not isinstance(claim, list | tuple):
            report = self._named(claim)
        else:
            named = [(name_of(each) if is_source(each) else "", self._named(each)) for each in claim]
            parts = [replace(run, place=f"{name} {run.place}".strip()) for name, each in named for run in each.runs]
            report = combined(parts) if parts else nothing_to_check()
        if not report.equal and not report.findings:
            why = ""
            if report.unchecked:
                reason = report.unchecked[0].reason
                why = f" {reason[0].upper()}{reason[1:]}."
            raise InputError(f"there is no rule or figure that could be compared, so nothing could be verified.{why}")
        return report

    def _named(self, claim: Any) -> CheckReport:
        """With the name of the claim's file in its settings."""
        report = self._routed(_loaded(claim))
        if not is_source(claim) or _is_pasted(claim) or not (name := file_name_of(claim)):
            return report

        def named(run: CheckReport) -> CheckReport:
            provenance = replace(run.rules.provenance, thresholds=run.rules.provenance.thresholds | {"claim": name})
            return replace(run, rules=replace(run.rules, provenance=provenance))

        return combined(list(map(named, report.runs)))

    def _routed(self, claim: Any) -> CheckReport:
        if isinstance(claim, Rules):
            return self._check_table(claim, claim)
        if hasattr(claim, "columns"):
            return self._check_table(claim, None)
        if hasattr(claim, "frame"):
            return self._check_table(claim.frame, _items_of_own_table(claim))
        if self.thresholds:
            name = next(iter(self.thresholds))
            raise InputError(f"`{name}=` goes with a table of rules. Weka's thresholds go in `options=`.")
        if self.client is not None:
            return self._check_on_cluster(claim)
        if claim is None:
            return self._run_and_check()
        if isinstance(claim, str):
            return self._texts.check(claim)
        if isinstance(claim, runs.WekaRun):
            read, reading = claim.rules.provenance, self.reading
            if not reading and data_name(self.data) == read.data and not isinstance(self.data, Transactions):
                reading = {name: read.reading[name] for name in read.stated}
            return self._check_run(claim, table_for_weka(self._data(), reading, claim.parsed_options))
        if is_live(claim):
            return self._check_live(claim)
        raise InputError(
            "the claim must be a run, an Associator, Weka's output, a table of rules or a file; found "
            f"{type(claim).__name__}."
        )

    def _data(self) -> Any:
        return reopened(self.workbench.data)

    @compiling_only_what_pays()
    def _run_and_check(self) -> CheckReport:
        options = parse_options(self.options or "", self.algorithm)

        @cache
        def prepared() -> tuple[WekaTable, Options, Expectation]:
            table, used = prepare_run(self._data(), self.reading, options, self.presence_only)
            return table, used, Expectation(table.data, used)

        def replay() -> object:
            table, used, expectation = prepared()
            runs.require_minable(table.data, used)
            return None if used.filter else expectation.notes

        job: Job = {**self.job, "meanwhile": replay}
        # Weka is slower than we are, so it starts on a long file before we have parsed that.
        text = None if self.reading else long_dense_arff(self._data())
        early = None if text is None else runs.mined_as_it_stands(text, options, **job)
        table, used, expectation = prepared()
        if early is not None and (table.text, used) == (text, options):
            run = runs.run_from_copy(early, table.data, used)
        else:
            run = runs.run_in_java(table.data, used, table.text, **job)
        return self._check_run(run, table, expectation)

    def _check_run(self, run: runs.WekaRun, table: WekaTable, expectation: Expectation | None = None) -> CheckReport:
        options, filtered = run.parsed_options, run.filtered
        if filtered is None or options.filter is None:
            return recorded_check(check_run(run, expectation or Expectation(table.data, options)), table.provenance)
        if expectation is None and run.engine == "java":  # the data may not be what the run was given
            filtered = runs.filtered_in_java(table.data, options, **self.job)
        report = with_filter_remarks(check_run(run, Expectation(filtered, options)), table.data, options.filter)
        return recorded_check(report, table.provenance)

    def _check_live(self, associator: Associator) -> CheckReport:
        from wekabridge.weka.java_objects import copy_run, read_instances

        options = parse_options(associator.options, associator.classname)
        table = table_for_weka(self._data(), self.reading, options)
        instances = self.data.jobject if is_live(self.data) else read_instances(arff_bytes(table.data))
        try:
            plain = copy_run(associator.jobject, instances)
        except Exception as error:
            raise InputError(
                f"the associator must first be built on this data, with build_associations ({error})."
            ) from None
        return self._check_run(replace(runs.run_from_copy(plain, table.data, options), engine="live"), table)

    def _check_on_cluster(self, claim: Any) -> CheckReport:
        if claim is None or is_live(claim):
            raise InputError("Weka needs all the data in one JVM. On a cluster, give its output with `rules=`.")
        pastes = self._texts.pastes(claim) if isinstance(claim, str) else [(Paste(0), claim.parsed_options)]
        if any(paste.filter or getattr(options, "filter", None) for paste, options in pastes):
            raise InputError("Weka's filters do not run on a cluster. Check against the filtered data instead.")
        # Weka takes every label of an ARFF file for an item.
        reading = dict(self.reading)
        if isinstance(self.data, str | os.PathLike) and suffix_of(self.data) == ".arff":
            reading = {"layout": "table", "id": ()} | reading
        with source_of(self.data, self.client, self.partitions, reading) as source:
            cluster = cast("OnCluster", source)
            if cluster.header is None:
                empty = Transactions(Ragged.from_lists([]), source.vocabulary)
                head = dataset_of_baskets(empty, sparse=False, presence=("f", "t"))
            else:
                head = without_rows(*cluster.header)
            rows, reports = cluster.in_terms_of(label_vocabulary(head.attributes)), []
            for paste, options in pastes:
                prepared = Preparation(head, head, cluster.header is not None, provenance=source.provenance)
                expectation = Expectation(head, options, prepared.is_declared or not isinstance(claim, str), rows)
                if not isinstance(claim, str):
                    return recorded_check(check_run(claim, expectation), source.provenance)
                reports.append(
                    self._texts.explained(check_paste(paste, prepared, expectation)[0], prepared, expectation)
                )
            return combined(reports)


def _is_pasted(claim: object) -> bool:
    if not isinstance(claim, str):
        return False
    looks_pasted = not claim or "\n" in claim or "==>" in claim or claim.endswith("found!")
    return looks_pasted and not os.path.exists(claim[:1000])


def _loaded(claim: Any) -> Any:
    """A file becomes a table of rules, SPMF's rules, or text."""
    if not is_source(claim) or _is_pasted(claim):
        if isinstance(claim, str):
            return _text_or_table(claim)
        return claim.to_pandas() if hasattr(claim, "schema") and hasattr(claim, "to_pandas") else claim
    with open_content(claim, {}) as content:
        if (text := document_text(content)) is not None:
            return _text_or_table(text)
        is_text = not parquet.recognises(content) and not workbook.recognises(content)
        if is_text and spmf_output.recognises(content):
            return spmf_output.read(content)
        start = content.head.data[:4000] if is_text else b""
        if _SAVED_ITEMSETS.match(start):
            raise InputError("it holds itemsets, not rules. To count them again, use read_results and .recount(data).")
        looks_printed = re.search(rb"conf:\(|Scheme:|\[1\] +\{", start) and not _SAVED_RULES.match(start)
        if is_text and (looks_printed or not _RULE_TABLE.match(start)):
            return _text_or_table(decoded_text(content.blocks()))
        from wekabridge.reading.saved_tables import saved_table

        return saved_table(content)


def _text_or_table(text: str) -> str | pd.DataFrame:
    return inspect_frame(text) if "==>" not in text and is_inspect_text(text) else text


def _items_of_own_table(table: SavedTable) -> Itemsets | Rules | None:
    """Its counts are claims here, so they are not required to be possible."""
    from wekabridge.reading.saved_results import items_of_table

    try:
        return items_of_table(table)
    except InputError:  # another tool's
        return None
