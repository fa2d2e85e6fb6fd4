import io

import pandas as pd
import pytest

import wekabridge as wb
from wekabridge.weka.filters import filter_of, require_harmless

CSV = "id,tea,size,note\n1,Yes,1.5,7\n2, no,2.5,x\n3,Yes,9,\n4,Yes,?,7\n"


def names(table):
    return [attribute.name for attribute in table.attributes]


def test_the_weka_layout_is_wekas_own_loader(honest_work):
    cases = [case for case in honest_work if case["data"].endswith(".csv")]
    assert len(cases) > 30
    for case in cases:
        assert wb.read_table(case["data"], layout="weka") == wb.read_arff(io.StringIO(case["table"]))


def test_the_weka_layout_trims_and_sorts_nothing(saved):
    table = wb.read_table(saved(CSV), layout="weka")
    assert [each.kind for each in table.attributes] == ["numeric", "nominal", "numeric", "string"]
    assert table.attributes[1].labels == ("Yes", " no")
    assert wb.read_transactions(saved(CSV), layout="weka", item="tea")[1] == ["tea= no"]
    with pytest.raises(wb.InputError, match="line 3: the row has 1 values"):
        wb.read_table(saved("a,b\nx,y\nz\n"), layout="weka")


def test_a_position_means_the_files_own_column(saved):
    for data in (saved(CSV), io.StringIO(CSV), pd.read_csv(io.StringIO(CSV))):
        assert names(wb.apply_filters(data, "Remove -R 1")) == ["tea", "size", "note"]
    options = '-F "weka.filters.unsupervised.attribute.Remove -R 1,3,4" -- -N 1'
    assert names(wb.run_weka(saved(CSV), options, algorithm="filtered").filtered) == ["tea"]
    assert names(wb.apply_filters(saved("tea,jam\ntea\njam,tea,rye\n"), "remove -R 1")) == ["rye", "tea"]


def test_the_class_is_left_alone_only_where_it_is_named():
    frame = pd.DataFrame({"x": [1.0, 2, 3, 4], "y": [1.0, 2, 3, 9]})
    assert [each.kind for each in wb.apply_filters(frame, "Discretize").attributes] == ["nominal", "nominal"]
    assert wb.apply_filters(frame, "Discretize", class_column="y").attributes[1].kind == "numeric"
    cut = wb.apply_filters(frame.assign(y=list("aabb")), "supervised.attribute.Discretize")
    assert cut.attributes[0].labels == ("'(-inf-2.5]'", "'(2.5-inf)'")


@pytest.mark.parametrize(
    ("specification", "said"),
    [("Remvoe -R 1", "Did you mean 'Remove'"), ("Remove -R 99", "Remove -R 99"), ("Remove -Q", "-Q"), ("", "given as")],
)
def test_a_bad_filter_is_named(specification, said):
    with pytest.raises(wb.WekabridgeError, match=said):
        wb.apply_filters("arff/boxes.arff", specification)


def test_the_commands_filter_first(cli, tmp_path):
    filters = ("--filter", "Remove -R 1", "--filter", "Discretize -B 2")
    expected = wb.apply_filters("arff/boxes.arff", *filters[1::2])
    assert cli("convert", "arff/boxes.arff", tmp_path / "cut.arff", *filters)[0] == 0
    assert wb.read_arff(tmp_path / "cut.arff") == expected
    assert cli("weka", "arff/boxes.arff", *filters)[1] == wb.run_weka(expected).text
    assert cli("check", "arff/boxes.arff", *filters)[0] == 0


@pytest.mark.parametrize(
    "specification",
    [
        "weka.filters.supervised.attribute.AddClassification -serialized model",
        'MultiFilter -F "weka.filters.unsupervised.attribute.StringToWordVector -dictionary out"',
        'AttributeSelection -E "weka.attributeSelection.WrapperSubsetEval -B J48"',
        "Add -N ${HOME}",
        "org.example.Remove",
    ],
)
def test_filters_that_could_reach_outside_are_not_run_from_pasted_text(specification):
    with pytest.raises(wb.InputError, match="touch no file"):
        require_harmless(filter_of(specification))
