"""Copying Weka's Java objects out as plain arrays. It runs wherever the JVM does, and imports no kernel.

A call across the bridge costs microseconds, so the loops run inside Java: streams over method handles.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from jpype import JClass, JLong

from wekabridge.weka.plain import JavaObject, PlainAttribute, PlainRules, PlainRun, PlainSide, PlainTable

if TYPE_CHECKING:
    from wekabridge.runtime.kernels import Array

_ASSOCIATIONS = "weka.associations."
_METRIC_NAMES = {
    "confidence": "Confidence",
    "lift": "Lift",
    "leverage": "Leverage",
    "conviction": "Conviction",
}


def _lookup() -> JavaObject:
    return JClass("java.lang.invoke.MethodHandles").publicLookup()


def _as_function(handle: JavaObject, kind: str) -> JavaObject:
    interface = JClass(f"java.util.function.{kind}Function").class_
    return JClass("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(interface, handle)


@cache
def _method(owner: str, name: str, kind: str = "", argument: str | None = None) -> JavaObject:
    """An instance method as a Function, ToIntFunction or ToDoubleFunction."""
    text = JClass("java.lang.String")
    handle = _lookup().unreflect(JClass(owner).class_.getMethod(name, *([] if argument is None else [text.class_])))
    if argument is not None:
        handle = JClass("java.lang.invoke.MethodHandles").insertArguments(handle, 1, text(argument))
    return _as_function(handle, kind)


def _opened(owner: str, name: str) -> JavaObject:
    field = JClass(owner).class_.getDeclaredField(name)
    field.setAccessible(True)
    return field


@cache
def _field(owner: str, name: str) -> JavaObject:
    return _as_function(_lookup().unreflectGetter(_opened(owner, name)), "")


@cache
def _array_stream(element: str) -> JavaObject:
    array_class = JClass("java.lang.Class").forName(f"[{element}")
    return _as_function(_lookup().unreflect(JClass("java.util.Arrays").class_.getMethod("stream", array_class)), "")


def _array(stream: JavaObject) -> Array:
    return np.array(memoryview(stream.toArray()))


def _list(stream: JavaObject) -> JavaObject:
    return stream.collect(JClass("java.util.stream.Collectors").toList())


def _ints(objects: JavaObject, owner: str, name: str) -> Array:
    return _array(objects.stream().mapToInt(_method(owner, name, "ToInt"))).astype(np.int64)


def copy_rules(miner: JavaObject, table: JavaObject) -> PlainRules:
    if hasattr(miner, "getCar") and miner.getCar():
        return _copy_class_rules(miner, table)
    found = miner.getAssociationRules()
    rules = JClass("java.util.ArrayList")() if found is None else found.getRules()
    rule = _ASSOCIATIONS + "AssociationRule"
    positions = _mined_positions(miner, table)

    def side(getter: str) -> PlainSide:
        sides = _list(rules.stream().map(_method(rule, getter)))
        items = _list(sides.stream().flatMap(_method("java.util.Collection", "stream")))
        attributes = _list(items.stream().map(_method(_ASSOCIATIONS + "Item", "getAttribute")))
        columns = positions[_ints(attributes, "weka.core.Attribute", "index")]
        labels = _ints(items, _ASSOCIATIONS + "NominalItem", "getValueIndex")
        return _ints(sides, "java.util.Collection", "size"), columns, labels

    return {
        "antecedents": side("getPremise"),
        "consequents": side("getConsequence"),
        "antecedent_counts": _ints(rules, rule, "getPremiseSupport"),
        "consequent_counts": _ints(rules, rule, "getConsequenceSupport"),
        "counts": _ints(rules, rule, "getTotalSupport"),
        "n": int(rules.get(0).getTotalTransactions() if rules.size() else table.numInstances()),
        "metrics": {
            name: _array(rules.stream().mapToDouble(_method(rule, "getNamedMetricValue", "ToDouble", spelled)))
            for name, spelled in _METRIC_NAMES.items()
        },
    }


def _positions_in(table: JavaObject, part: JavaObject) -> Array:
    """Where the table has each attribute of `part`."""
    return np.array([table.attribute(part.attribute(at).name()).index() for at in range(part.numAttributes())])


def _mined_positions(miner: JavaObject, table: JavaObject) -> Array:
    """Apriori's -R drops columns, so an item's own position may not be the table's."""
    if hasattr(miner, "getRemoveAllMissingCols") and miner.getRemoveAllMissingCols():
        return _positions_in(table, _opened(_ASSOCIATIONS + "Apriori", "m_instances").get(miner))
    return np.arange(table.numAttributes())


def _copy_class_rules(miner: JavaObject, table: JavaObject) -> PlainRules:
    """Weka's rule objects fail for class rules, so these come from its raw lists. They lack the class's count."""
    premises, consequents, confidences = miner.getAllTheRules()[:3]
    itemset = _ASSOCIATIONS + "ItemSet"

    def side(sets: JavaObject, part: JavaObject) -> PlainSide:
        positions = _positions_in(table, part)
        labels = _array(sets.stream().map(_method(itemset, "items")).flatMapToInt(_array_stream("I")))
        labels = labels.reshape(sets.size(), len(positions))
        rows, columns = np.nonzero(labels >= 0)
        return (labels >= 0).sum(axis=1), positions[columns].astype(int), labels[rows, columns]

    confidence = _array(confidences.stream().mapToDouble(_method("java.lang.Number", "doubleValue", "ToDouble")))
    return {
        "antecedents": side(premises, miner.getInstancesNoClass()),
        "consequents": side(consequents, miner.getInstancesOnlyClass()),
        "antecedent_counts": _ints(premises, itemset, "counter"),
        "counts": _ints(consequents, itemset, "counter"),
        "n": int(table.numInstances()),
        "metrics": {"confidence": confidence},
    }


def copy_attributes(table: JavaObject) -> list[PlainAttribute]:
    attributes = []
    for position in range(table.numAttributes()):
        attribute = table.attribute(position)
        kind = str(attribute.typeToString(attribute))
        plain: PlainAttribute = {"name": str(attribute.name()), "kind": kind, "weight": float(attribute.weight())}
        if kind == "nominal":
            plain["labels"] = tuple(str(attribute.value(at)) for at in range(attribute.numValues()))
        elif kind == "date":
            plain["date_format"] = str(attribute.getDateFormat())
        elif kind == "relational":
            plain["children"] = copy_attributes(attribute.relation())
        attributes.append(plain)
    return attributes


def copy_table(table: JavaObject) -> PlainTable:
    """Every stored cell, with what string, date and relational cells point to."""
    rows, sparse = JClass("java.util.ArrayList")(table), JClass("weka.core.SparseInstance").class_
    is_sparse = _lookup().unreflect(
        JClass("java.lang.Class").class_.getMethod("isInstance", JClass("java.lang.Object").class_)
    )
    test = JClass("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(
        JClass("java.util.function.Predicate").class_, is_sparse.bindTo(sparse)
    )
    kinds = (
        rows.stream()
        .map(_method("java.lang.Object", "getClass"))
        .mapToInt(_method("java.lang.Object", "hashCode", "ToInt"))
    )
    codes = _array(kinds)
    distinct, first = np.unique(codes, return_index=True)
    dense_rows = ~np.isin(
        codes,
        [code for code, at in zip(distinct, first, strict=True) if sparse.isInstance(rows.get(int(at)))],
    )
    sizes = _ints(rows, "weka.core.Instance", "numValues")
    binary = JClass("weka.core.BinarySparseInstance").class_
    if len(first) and binary.isInstance(rows.get(int(first[0]))):
        values = np.ones(sizes.sum())
    else:
        values = _array(
            rows.stream().map(_field("weka.core.AbstractInstance", "m_AttValues")).flatMapToDouble(_array_stream("D"))
        )
    in_dense_row = np.repeat(dense_rows, sizes)
    columns = np.empty(len(values), np.int32)
    columns[in_dense_row] = np.tile(np.arange(table.numAttributes(), dtype=np.int32), int(dense_rows.sum()))
    listed = rows.stream().filter(test).map(_field("weka.core.SparseInstance", "m_Indices"))
    columns[~in_dense_row] = _array(listed.flatMapToInt(_array_stream("I")))
    plain: PlainTable = {
        "relation": str(table.relationName()), "attributes": copy_attributes(table), "sizes": sizes,
        "columns": columns, "values": values, "dense_rows": dense_rows,
        "weights": _array(rows.stream().mapToDouble(_method("weka.core.Instance", "weight", "ToDouble"))),
        "texts": {}, "bags": {}, "zone_offsets": {},
    }  # fmt: skip
    for position, copied in enumerate(plain["attributes"]):
        if copied["kind"] == "string":
            attribute = table.attribute(position)
            plain["texts"][position] = [str(attribute.value(at)) for at in range(attribute.numValues())]
        elif copied["kind"] == "relational":
            attribute = table.attribute(position)
            plain["bags"][position] = [copy_table(attribute.relation(at)) for at in range(attribute.numValues())]
        elif copied["kind"] == "date":
            plain["zone_offsets"][position] = _zone_offsets(values[columns == position])
    return plain


def _zone_offsets(cells: Array) -> Array:
    # Weka reads a time without a zone in the JVM's zone.
    zone = JClass("java.util.TimeZone").getDefault()
    return np.array([0 if np.isnan(moment) else zone.getOffset(JLong(int(moment))) for moment in cells.tolist()])


def read_instances(arff: bytes) -> JavaObject:
    stream = JClass("java.io.ByteArrayInputStream")(arff)
    return JClass("weka.core.Instances")(
        JClass("java.io.BufferedReader")(JClass("java.io.InputStreamReader")(stream, "UTF-8"))
    )


def filtered_table(associator: JavaObject, table: JavaObject) -> JavaObject:
    """The table that a FilteredAssociator's miner sees, from a fresh copy of its filter."""
    table = JClass("weka.core.Instances")(table)
    asked = associator.getClassIndex()  # from 1, with 0 for the last and -1 for none
    table.setClassIndex(table.numAttributes() - 1 if asked == 0 else max(asked - 1, -1))
    if table.classIndex() >= 0:
        table.deleteWithMissingClass()
    filters = JClass("weka.filters.Filter")
    fresh = filters.makeCopy(associator.getFilter())
    fresh.setInputFormat(table)
    return filters.useFilter(table, fresh)


def copy_run(associator: JavaObject, table: JavaObject) -> PlainRun:
    """Everything about a built associator: its rules, its text, and the header that they refer to."""
    miner, filtered = associator, None
    if hasattr(associator, "getFilter"):
        table, miner = filtered_table(associator, table), associator.getAssociator()
        filtered = copy_table(table)
    return {
        "attributes": copy_attributes(table),
        "rules": copy_rules(miner, table),
        "text": str(associator.toString()),
        "filtered": filtered,
    }
