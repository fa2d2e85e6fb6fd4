"""Weka's algorithms by name, and their options. A new one is a `Miner`, named in `MINERS`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from wekabridge.errors import InputError, excerpt
from wekabridge.mining.requests import Source
from wekabridge.model.dataset import Dataset
from wekabridge.weka.apriori import Apriori
from wekabridge.weka.fpgrowth import FPGrowth
from wekabridge.weka.options import Flags, Options, read_flags, split_words, whole_number
from wekabridge.weka.replay import Miner

MINERS: dict[str, type[Miner]] = {miner.NAME: miner for miner in (Apriori, FPGrowth)}
Algorithm = Literal["apriori", "fpgrowth", "filtered"]
FILTERED, FILTERED_CLASS = "filtered", "weka.associations.FilteredAssociator"
DEFAULT_FILTER = "weka.filters.supervised.attribute.Discretize"


def _class_column(word: str) -> int:
    if word == "first":
        return 1
    return 0 if word == "last" else whole_number(word)


_FILTERED_FLAGS: Flags = {"-F": ("filter", str), "-W": ("miner", str), "-c": ("filter_class", _class_column)}


def algorithm_named(name: str) -> str:
    short = str(name).rpartition(".")[2].lower().replace("-", "").removesuffix("associator")
    if short not in (*MINERS, FILTERED):
        raise InputError(f"`algorithm=` must be one of {', '.join(MINERS)}, {FILTERED}; found {excerpt(name)}.")
    return short


def parse_options(options: str | Sequence[object], algorithm: str | None = None) -> Options:
    """They may start with the algorithm's class, as the Explorer copies them."""
    words = split_words(options)
    if words and words[0].startswith("weka.associations."):
        algorithm, words = words[0], words[1:]
    algorithm = algorithm_named(algorithm or Apriori.NAME)
    if algorithm != FILTERED:
        return MINERS[algorithm].options_from(words)
    cut = words.index("--") if "--" in words else len(words)
    outer = read_flags(words[:cut], _FILTERED_FLAGS, FILTERED)
    miner, filter_class = algorithm_named(outer.get("miner", Apriori.NAME)), outer.get("filter_class", -1)
    if miner == FILTERED or not (outer.get("filter") or filter_class >= 0):
        raise InputError(
            "a FilteredAssociator takes a filter and a miner, as in "
            '-F "weka.filters.unsupervised.attribute.Discretize -B 3" -W weka.associations.Apriori -- -N 20. '
            "Its default filter, supervised Discretize, needs a class: -c last."
        )
    inner = MINERS[miner].options_from(words[cut + 1 :])
    return replace(inner, words=tuple(words), filter=outer.get("filter") or DEFAULT_FILTER, filter_class=filter_class)


def class_name(options: Options) -> str:
    return MINERS[options.algorithm].CLASS_NAME if options.filter is None else FILTERED_CLASS


def miner_for(data: Dataset, options: Options, source: Source | None = None) -> Miner:
    return MINERS[options.algorithm](data, options, source)
