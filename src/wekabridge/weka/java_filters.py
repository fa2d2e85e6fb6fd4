"""Running Weka's filters. It runs wherever the JVM does, and imports no kernel."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

from jpype import JClass

from wekabridge.weka.filters import AS_IN_THE_EXPLORER, NO_CLASS, PACKAGES, Filter, unknown_filter, ways_to_split
from wekabridge.weka.plain import JavaObject

MOST_SPLITS, MOST_VARIANTS = 200, 40


class FilterError(Exception):
    pass


@cache
def _filter_class(name: str) -> JavaObject:
    for prefix in ("", *PACKAGES):
        with suppress(TypeError):  # JPype's word for a class that is not there
            if issubclass(found := JClass(prefix + name), JClass("weka.filters.Filter")):
                return found
    raise FilterError(unknown_filter(name))


@cache
def _flags(name: str) -> dict[str, bool]:
    """Whether each takes a value, by its synopsis: some filters declare the wrong number."""
    synopses = [str(option.synopsis()).split() for option in _filter_class(name)().listOptions()]
    return {words[0]: len(words) > 1 for words in reversed(synopses)}


def _built(name: str, words: Sequence[str]) -> JavaObject:
    built, left = _filter_class(name)(), JClass("java.lang.String")[:](list(words))
    built.setOptions(left)
    JClass("weka.core.Utils").checkForRemainingOptions(left)
    return built


@cache
def _words(given: Filter) -> Sequence[str]:
    """The split that Weka writes back the same; or else, as for an older Weka's text, the first that it accepts."""
    accepted = []
    for words in islice(ways_to_split(given.run_together, _flags(given.class_name)), MOST_SPLITS):
        with suppress(JClass("java.lang.Exception")):
            written_back = "".join(str(word).strip() for word in _built(given.class_name, words).getOptions())
            if written_back == given.run_together:
                return words
            accepted.append(words)
    if not accepted:
        raise FilterError(f"Weka does not accept the options of {given}")
    return accepted[0]


def _is_supervised(given: Filter) -> bool:
    return bool(issubclass(_filter_class(given.class_name), JClass("weka.filters.SupervisedFilter")))


def _applied(table: JavaObject, given: Filter, class_position: int) -> JavaObject:
    table, last = JClass("weka.core.Instances")(table), table.numAttributes() - 1
    if class_position == AS_IN_THE_EXPLORER:
        class_position = last if table.classIndex() < 0 else table.classIndex()
    table.setClassIndex(last if class_position == NO_CLASS and _is_supervised(given) else class_position)
    try:
        built = _built(given.class_name, _words(given) if given.run_together else given.words)
        built.setInputFormat(table)
        return JClass("weka.filters.Filter").useFilter(table, built)
    except JClass("java.lang.Exception") as error:
        raise FilterError(f"{given}: {str(error.getMessage() or error).strip()}") from None


def filtered(table: JavaObject, filters: Sequence[Filter], class_choice: int | str) -> JavaObject:
    """The class is one of the two constants, or an attribute's name."""
    for given in filters:
        position = class_choice
        if isinstance(position, str):
            position = NO_CLASS if table.attribute(position) is None else table.attribute(position).index()
        table = _applied(table, given, int(position))
    return table


def _class_positions(table: JavaObject, given: Filter) -> Iterator[int]:
    yield from (AS_IN_THE_EXPLORER, NO_CLASS, table.numAttributes() - 1)
    if _is_supervised(given):
        yield from (at for at in range(table.numAttributes()) if table.attribute(at).isNominal())


def variants(table: JavaObject, filters: Sequence[Filter]) -> list[JavaObject]:
    """The different tables that the filters give, since a relation's name does not say which column was the class."""
    tables = [table]
    for given in filters:
        found: dict[tuple[int, int], JavaObject] = {}
        for each in tables:
            for position in islice(_class_positions(each, given), MOST_VARIANTS):
                with suppress(FilterError):
                    result = _applied(each, given, position)
                    found.setdefault((hash(str(result.toString())), result.classIndex()), result)
        tables = list(found.values())[:MOST_VARIANTS]
    return list({hash(str(each.toString())): each for each in reversed(tables)}.values())[::-1]
