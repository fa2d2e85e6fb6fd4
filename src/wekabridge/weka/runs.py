"""One run of a Weka miner, in Java or natively."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Unpack

import numpy as np

from wekabridge.errors import InputError
from wekabridge.formats.arff.writing import arff_bytes
from wekabridge.model.dataset import Dataset
from wekabridge.model.rules import Rules
from wekabridge.model.settings import Settings
from wekabridge.reading.one_label import lists_only_presence
from wekabridge.weka import worker
from wekabridge.weka.algorithms import class_name, miner_for
from wekabridge.weka.filters import Filter
from wekabridge.weka.instances import attributes_from, dataset_from, rules_from
from wekabridge.weka.options import Options
from wekabridge.weka.plain import PlainRun
from wekabridge.weka.worker import Job


@dataclass(frozen=True, eq=False, repr=False)
class WekaRun:
    """What Weka found: `.rules` with Weka's own values, its output `.text`, and the `.options` it ran with.

    >>> import wekabridge as wb
    >>> run = wb.run_weka([["a", "b"], ["a", "b"], ["c"]], "-N 1", engine="native")
    >>> print(run.text.splitlines()[-1])
    1. b=t 2 ==> a=t 2    <conf:(1)> lift:(1.5) lev:(0.22) [0] conv:(0.67)
    """

    rules: Rules
    parsed_options: Options
    engine: str
    spell: Callable[[], str] = field(repr=False)
    notes: tuple[str, ...] = ()
    filtered: Dataset | None = None  # the table that a FilteredAssociator mined
    seconds: float | None = None  # what Java spent on mining

    @cached_property
    def text(self) -> str:
        return self.spell()

    @property
    def options(self) -> str:
        return str(self.parsed_options)

    @property
    def algorithm(self) -> str:
        return self.parsed_options.algorithm

    @property
    def settings(self) -> Settings:
        return self.rules.settings

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name not in ("parsed_options", "spell")]

    def __repr__(self) -> str:
        return f"Weka's {self.algorithm} ({self.options or 'default options'})\n{self.rules!r}"

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"text": self.text, "spell": None}


def run_natively(data: Dataset, options: Options) -> WekaRun:
    if options.filter is not None:
        raise InputError('Weka\'s filters need Java, so a FilteredAssociator cannot use `engine="native"`.')
    miner = miner_for(data, options)
    miner.require_minable()
    replay = miner.run()
    return _explained(WekaRun(replay.rules, options, "native", lambda: replay.text), data)


def require_minable(data: Dataset, options: Options) -> None:
    if options.filter is None:
        miner_for(data, options).require_minable()


def _mined(arff: bytes, options: Options, job: Job) -> PlainRun:
    plain: PlainRun = worker.ask("mine", arff, class_name(options), list(options.words), **job)
    return plain


def mined_as_it_stands(text: bytes, options: Options, **job: Unpack[Job]) -> PlainRun | None:
    """What `run_from_copy` takes, or None if Weka cannot read the text."""
    with suppress(worker.UnreadableByWekaError):
        return _mined(text, options, job)
    return None


def run_in_java(data: Dataset, options: Options, text: bytes | None = None, **job: Unpack[Job]) -> WekaRun:
    """`text` is the ARFF that `data` was read from, for Weka to parse by itself."""
    require_minable(data, options)
    notes = []
    try:
        plain = _mined(text or arff_bytes(data), options, job)
    except worker.UnreadableByWekaError as error:
        if text is None:
            raise
        notes.append(f"{error}. It was given the same table, rewritten as standard ARFF.")
        plain = _mined(arff_bytes(data), options, job)
    run = run_from_copy(plain, data, options)
    return replace(run, notes=(*notes, *run.notes))


def filtered_in_java(data: Dataset, options: Options, **job: Unpack[Job]) -> Dataset:
    return dataset_from(
        worker.ask("filter_as_associator", arff_bytes(data), class_name(options), list(options.words), **job)
    )


def filtered_by(data: Dataset, filters: Sequence[Filter], class_choice: int | str, **job: Unpack[Job]) -> Dataset:
    return dataset_from(worker.ask("filter", arff_bytes(data), list(filters), class_choice, **job))


def filter_variants(data: Dataset, filters: Sequence[Filter], **job: Unpack[Job]) -> list[Dataset]:
    return list(map(dataset_from, worker.ask("filter_variants", arff_bytes(data), list(filters), **job)))


def run_from_copy(plain: PlainRun, data: Dataset, options: Options) -> WekaRun:
    rules, text = rules_from(plain["rules"], attributes_from(plain["attributes"])), plain["text"]
    filtered = None if plain["filtered"] is None else dataset_from(plain["filtered"])
    mined = data if filtered is None else filtered
    if options.class_rules and len(rules):  # Weka does not report the count of the class
        view = miner_for(mined, options).source
        rules = replace(rules, consequent_counts=view.frequencies[rules.sides.take(rules.consequents).indices])
    return _explained(WekaRun(rules, options, "java", lambda: text, (), filtered, plain.get("seconds")), mined)


def _explained(run: WekaRun, data: Dataset) -> WekaRun:
    return run if len(run.rules) else replace(run, notes=(why_nothing_was_found(data, run.parsed_options),))


def why_nothing_was_found(data: Dataset, options: Options) -> str:
    miner = miner_for(data, options)
    if not miner.listed_count(1):
        return f"No rule was found, because -N {options.rule_count} asks for none."
    if not miner.minable_labels().any():
        return (
            "No rule was found, because -Z ignores each attribute's first label, and these attributes have no "
            "other: it removed every item. Leave out -Z."
        )
    view, need = miner.source, miner.schedule[-1].count
    if lists_only_presence(data) and not view.frequencies.any():
        return "No rule was found: FPGrowth sees no item in a sparse file of one-label attributes. Declare them {f,t}."
    frequent = np.count_nonzero(view.frequencies >= need)
    if frequent < 2:
        removed = " (-Z removed each attribute's first label)" if options.skip_first_labels else ""
        return (
            f"No rule was found: {frequent or 'no'} item{removed} is in {need:,} or more of the {len(data):,} rows, "
            f"as the lower bound -M {options.lower:g} demands. The best support is "
            f"{view.frequencies.max(initial=0) / len(data):.3g}; lower -M."
        )
    others = " and passes the other options" if len(options.words) > 6 else ""
    return (
        f"No rule was found: none that is in {need:,} or more of the {len(data):,} rows has a {options.metric} of "
        f"{options.threshold:g} or more{others}. Lower -C or -M."
    )
