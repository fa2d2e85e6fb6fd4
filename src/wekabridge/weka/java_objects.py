"""Copying Weka's Java objects out as plain arrays. It runs wherever the JVM does, and imports no kernel.

A call across the bridge costs microseconds, so the loops run inside Java: streams over method handles.
"""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from jpype import JClass, JLong

Plain = dict[str, Any]
_ASSOCIATIONS = "weka.associations."
_METRIC_NAMES = {
    "confidence": "Confidence",
    "lift": "Lift",
    "leverage": "Leverage",
    "conviction": "Conviction",
}


def _lookup() -> Any:
    return JClass("java.lang.invoke.MethodHandles").publicLookup()


def _as_function(handle: Any, kind: str) -> Any:
    interface = JClass(f"java.util.function.{kind}Function").class_
    return JClass("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(interface, handle)


@cache
def _method(owner: str, name: str, kind: str = "", argument: str | None = None) -> Any:
    """An instance method as a Function, ToIntFunction or ToDoubleFunction."""
    text = JClass("java.lang.String")
    handle = _lookup().unreflect(JClass(owner).class_.getMethod(name, *([] if argument is None else [text.class_])))
    if argument is not None:
        handle = JClass("java.lang.invoke.MethodHandles").insertArguments(handle, 1, text(argument))
    return _as_function(handle, kind)


def _opened(owner: str, name: str) -> Any:
    field = JClass(owner).class_.getDeclaredField(name)
    field.setAccessible(True)
    return field


@cache
def _field(owner: str, name: str) -> Any:
    return _as_function(_lookup().unreflectGetter(_opened(owner, name)), "")


@cache
def _array_stream(element: str) -> Any:
    array_class = JClass("java.lang.Class").forName(f"[{element}")
    return _as_function(_lookup().unreflect(JClass("java.util.Arrays").class_.getMethod("stream", array_class)), "")


def _array(stream: Any) -> Any:
    return np.array(memoryview(stream.toArray()))


def _list(stream: Any) -> Any:
    return stream.collect(JClass("java.util.stream.Collectors").toList())


def _ints(objects: Any, owner: str, name: str) -> Any:
    return _array(objects.stream().mapToInt(_method(owner, name, "ToInt"))).astype(np.int64)


def copy_rules(miner: Any, table: Any) -> Plain:
    """Each side as (sizes, attribute positions, label positions), then Weka's counts and metrics."""
    if hasattr(miner, "getCar") and miner.getCar():
        return _copy_class_rules(miner, table)
    found = miner.getAssociationRules()
    rules = JClass("java.util.ArrayList")() if found is None else found.getRules()
    rule, plain = _ASSOCIATIONS + "AssociationRule", Plain()
    # Apriori's -R drops columns, so an item's own position may not be the table's.
    positions = _positions(miner, table)
    for side, getter in (("antecedents", "getPremise"), ("consequents", "getConsequence")):
        sides = _list(rules.stream().map(_method(rule, getter)))
        items = _list(sides.stream().flatMap(_method("java.util.Collection", "stream")))
        attributes = _list(items.stream().map(_method(_ASSOCIATIONS + "Item", "getAttribute")))
        columns = positions[_ints(attributes, "weka.core.Attribute", "index")]
        labels = _ints(items, _ASSOCIATIONS + "NominalItem", "getValueIndex")
        plain[side] = _ints(sides, "java.util.Collection", "size"), columns, labels
    getters = {"antecedent_counts": "Premise", "consequent_counts": "Consequence", "counts": "Total"}
    plain |= {name: _ints(rules, rule, f"get{getter}Support") for name, getter in getters.items()}
    plain["n"] = int(rules.get(0).getTotalTransactions() if rules.size() else table.numInstances())
    plain["metrics"] = {
        name: _array(rules.stream().mapToDouble(_method(rule, "getNamedMetricValue", "ToDouble", spelled)))
        for name, spelled in _METRIC_NAMES.items()
    }
    return plain


def _positions(miner: Any, table: Any) -> Any:
    if not (hasattr(miner, "getRemoveAllMissingCols") and miner.getRemoveAllMissingCols()):
        return np.arange(table.numAttributes())
    mined = _opened(_ASSOCIATIONS + "Apriori", "m_instances").get(miner)
    return np.array([table.attribute(mined.attribute(at).name()).index() for at in range(mined.numAttributes())])


def _copy_class_rules(miner: Any, table: Any) -> Plain:
    """Weka's rule objects fail for class rules, so these come from its raw lists. They lack the class's count."""
    premises, consequents, confidences = miner.getAllTheRules()[:3]
    itemset, plain = _ASSOCIATIONS + "ItemSet", Plain()
    tables = miner.getInstancesNoClass(), miner.getInstancesOnlyClass()
    for side, sets, own in zip(("antecedents", "consequents"), (premises, consequents), tables, strict=True):
        positions = np.array([table.attribute(own.attribute(at).name()).index() for at in range(own.numAttributes())])
        labels = _array(sets.stream().map(_method(itemset, "items")).flatMapToInt(_array_stream("I")))
        labels = labels.reshape(sets.size(), len(positions))
        rows, columns = np.nonzero(labels >= 0)
        plain[side] = (labels >= 0).sum(axis=1), positions[columns].astype(int), labels[rows, columns]
    confidence = _array(confidences.stream().mapToDouble(_method("java.lang.Number", "doubleValue", "ToDouble")))
    counts = {
        "antecedent_counts": _ints(premises, itemset, "counter"),
        "counts": _ints(consequents, itemset, "counter"),
    }
    return plain | counts | {"n": int(table.numInstances()), "metrics": {"confidence": confidence}}


def copy_attributes(table: Any) -> list[Plain]:
    attributes = []
    for position in range(table.numAttributes()):
        attribute = table.attribute(position)
        kind = str(attribute.typeToString(attribute))
        plain: Plain = {"name": str(attribute.name()), "kind": kind, "weight": float(attribute.weight())}
        if kind == "nominal":
            plain["labels"] = tuple(str(attribute.value(at)) for at in range(attribute.numValues()))
        elif kind == "date":
            plain["date_format"] = str(attribute.getDateFormat())
        elif kind == "relational":
            plain["children"] = copy_attributes(attribute.relation())
        attributes.append(plain)
    return attributes


def copy_table(table: Any) -> Plain:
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
    attributes = copy_attributes(table)
    return {
        "relation": str(table.relationName()), "attributes": attributes, "sizes": sizes, "columns": columns,
        "values": values, "dense_rows": dense_rows,
        "weights": _array(rows.stream().mapToDouble(_method("weka.core.Instance", "weight", "ToDouble"))),
        "pointed_to": {
            at: _pointed_to(table.attribute(at), values[columns == at])
            for at, attribute in enumerate(attributes) if attribute["kind"] not in ("numeric", "nominal")
        },
    }  # fmt: skip


def _pointed_to(attribute: Any, cells: Any) -> Any:
    if attribute.isString():
        return [str(attribute.value(at)) for at in range(attribute.numValues())]
    if attribute.isRelationValued():
        return [copy_table(attribute.relation(at)) for at in range(attribute.numValues())]
    # Weka reads a time without a zone in the JVM's zone.
    zone = JClass("java.util.TimeZone").getDefault()
    return np.array([0 if np.isnan(moment) else zone.getOffset(JLong(int(moment))) for moment in cells.tolist()])


def read_instances(arff: bytes) -> Any:
    stream = JClass("java.io.ByteArrayInputStream")(arff)
    return JClass("weka.core.Instances")(
        JClass("java.io.BufferedReader")(JClass("java.io.InputStreamReader")(stream, "UTF-8"))
    )


def filtered_table(associator: Any, table: Any) -> Any:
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


def copy_run(associator: Any, table: Any) -> Plain:
    """Everything about a built associator: its rules, its text, and the header that they refer to."""
    plain, miner = Plain(), associator
    if hasattr(associator, "getFilter"):
        table, miner = filtered_table(associator, table), associator.getAssociator()
        plain["filtered"] = copy_table(table)
    return plain | {
        "attributes": copy_attributes(table),
        "rules": copy_rules(miner, table),
        "text": str(associator.toString()),
    }
