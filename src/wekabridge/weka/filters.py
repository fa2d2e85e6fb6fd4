"""Weka's filters as text names them, and which of them may run when that text comes from someone else.

The worker imports this too, so nothing heavy is imported here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from wekabridge.errors import InputError, excerpt, nearest_hint
from wekabridge.weka.options import joined_words, split_words

ROOT = "weka.filters."
MULTI_FILTER = ROOT + "MultiFilter"
# They touch no file, load no class and read no variable. A short name is looked up in this order.
_HARMLESS_BY_PACKAGE = {
    "unsupervised.attribute.": "Add AddExpression AddID AddNoise AddValues CartesianProduct Center ChangeDateFormat "
    "ClassAssigner Copy DateToNumeric Discretize InterquartileRange MakeIndicator MathExpression "
    "MergeInfrequentNominalValues MergeManyValues MergeTwoValues NominalToBinary NominalToString Normalize "
    "NumericCleaner NumericToBinary NumericToNominal Obfuscate OrdinalToNumeric PKIDiscretize RandomSubset Remove "
    "RemoveByName RemoveType RemoveUseless RenameAttribute RenameNominalValues Reorder ReplaceMissingValues "
    "ReplaceMissingWithUserConstant ReplaceWithMissingValue SortLabels Standardize StringToNominal SwapValues",
    "unsupervised.instance.": "NonSparseToSparse Randomize RemoveDuplicates RemoveFolds RemoveFrequentValues "
    "RemovePercentage RemoveRange RemoveWithValues Resample ReservoirSample SparseToNonSparse SubsetByExpression",
    "supervised.attribute.": "AttributeSelection ClassOrder Discretize MergeNominalValues NominalToBinary",
    "supervised.instance.": "Resample SpreadSubsample StratifiedRemoveFolds",
    "": "AllFilter MultiFilter RenameRelation",
}
PACKAGES = tuple(ROOT + package for package in _HARMLESS_BY_PACKAGE)
HARMLESS = tuple(ROOT + package + name for package, names in _HARMLESS_BY_PACKAGE.items() for name in names.split())
# The only classes that AttributeSelection may name, each with plain options.
_SELECTION = re.compile(
    r"(?:-[ES] ?\"?weka\.attributeSelection\.(?:CfsSubsetEval|(?:InfoGain|GainRatio|Correlation|SymmetricalUncert)"
    r"AttributeEval|BestFirst|GreedyStepwise|Ranker)(?: -[A-Z](?: -?\d+(?:[.,]\d+)*+(?:E-?\d+)?)?)*+ ?\"? ?)*+"
)
MOST_DASHES = 30
NO_CLASS, AS_IN_THE_EXPLORER = -1, -2  # which column the filters take for the class
_IN_RELATION = re.compile(r"-(weka\.filters\.(?:[a-z]+\.)*[A-Z]\w*)")


@dataclass(frozen=True)
class Filter:
    class_name: str
    words: tuple[str, ...] = ()
    run_together: str = ""  # in place of the words: the options as a relation's name has them, such as -B3-R1,4

    def __str__(self) -> str:
        name = self.class_name.removeprefix(PACKAGES[0]).removeprefix(PACKAGES[1]).removeprefix(ROOT)
        return f"{name}{self.run_together} {joined_words(self.words)}".rstrip()

    @property
    def samples_by_version(self) -> bool:
        """Weka 3.6 draws other rows from the same seed."""
        return self.class_name.endswith((".Resample", ".SpreadSubsample"))

    @property
    def names_positions(self) -> bool:
        return re.search(r"-[RC] ?\\*\"?(?:\d|last|first(?!-last))", str(self)) is not None


def filter_of(specification: object) -> Filter:
    """From `Remove -R 1`, or the same with the class's full name."""
    words = split_words(specification) if isinstance(specification, str) else []
    if not words:
        raise InputError(f'a filter is given as in "Remove -R 1"; found {excerpt(specification)}.')
    name = next((each for each in HARMLESS if each.lower().endswith(f".{words[0].lower()}")), words[0])
    return Filter(name, tuple(words[1:]))


def unknown_filter(name: str) -> str:
    short_names = [each.rpartition(".")[2] for each in HARMLESS]
    return f"Weka has no filter {excerpt(name)}.{nearest_hint(name.rpartition('.')[2], short_names)}"


def filters_in(relation: str) -> list[Filter]:
    """Each filter adds its class and options to the relation's name. A MultiFilter's own are there before it."""
    _, *parts = _IN_RELATION.split(relation)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [Filter(name, run_together=options.strip()) for name, options in pairs if name != MULTI_FILTER]


def members(given: Filter) -> Iterator[Filter]:
    """Itself, and those that a MultiFilter holds."""
    yield given
    if given.class_name == MULTI_FILTER:
        for flag, value in zip(given.words, given.words[1:], strict=False):
            if flag == "-F":
                yield from members(filter_of(value))


def require_harmless(given: Filter) -> None:
    """Pasted text may come from anyone, and some of Weka's filters write files or load classes."""
    for each in members(given):
        options = each.run_together or joined_words(each.words)
        selects_otherwise = each.class_name.endswith(".AttributeSelection") and not _SELECTION.fullmatch(options)
        if each.class_name not in HARMLESS or "${" in options or selects_otherwise:
            raise InputError(
                f"the filter {excerpt(each, 100)} is not among those that are run from pasted text, which touch no "
                "file. Save the filtered data from Weka as ARFF, and check against that file."
            )


def ways_to_split(text: str, takes_value: Mapping[str, bool]) -> Iterator[list[str]]:
    """The options that give `text` when run together, those with the shortest values first. No flag comes twice."""
    if not text:
        yield []
    for flag in sorted((flag for flag in takes_value if text.startswith(flag)), key=len, reverse=True):
        others = {name: takes for name, takes in takes_value.items() if name != flag}
        rest = text[len(flag) :]
        if not takes_value[flag]:
            yield from ([flag, *later] for later in ways_to_split(rest, others))
            continue
        dashes = [at for at, letter in enumerate(rest) if letter == "-"]
        for end in [*dashes[:MOST_DASHES], len(rest)]:
            yield from ([flag, rest[:end], *later] for later in ways_to_split(rest[end:], others))
