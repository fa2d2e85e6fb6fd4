import pickle

import pandas as pd
import pytest

import wekabridge as wb
from tests.brute_force import letters
from tests.results import arrows


@pytest.mark.parametrize("engine", ["java", "native"])
def test_rules_are_plain_and_keep_wekas_values(engine):
    run = pickle.loads(pickle.dumps(wb.run_weka(letters("ab|ab|c"), engine=engine)))
    frame = run.rules.to_pandas(["reported_conviction"])
    assert (arrows(run.rules), frame["reported_conviction"][0], frame["conviction"][0]) == (
        {"a>b", "b>a"},
        2 / 3,
        float("inf"),
    )
    assert "a=t 2 ==> b=t 2" in run.text


@pytest.mark.parametrize(("options", "algorithm"), [("", "apriori"), ("-Z", "apriori"), ("", "fpgrowth")])
def test_baskets_in_any_form_give_presence_only_rules(options, algorithm):
    baskets = wb.to_transactions(letters("ab|ab|c|d"))
    for data in (baskets, baskets.to_onehot(), baskets.to_onehot().astype(int), baskets.to_long()):
        assert arrows(wb.run_weka(data, options, algorithm=algorithm).rules) == {"a>b", "b>a"}


def test_sparse_baskets_get_z_unless_turned_off():
    assert wb.run_weka("arff/shop_sparse.arff").options == "-Z"
    assert list(wb.run_weka("arff/shop_sparse.arff").rules) == list(wb.run_weka("arff/shop.arff").rules)
    plain = wb.run_weka("arff/shop_sparse.arff", presence_only=False)
    assert (plain.options, "=f" in plain.text) == ("", True)


@pytest.mark.parametrize(
    ("options", "why"),
    [("-Z", "removed every item"), ("-M 0.9", "best support is"), ("-T 1 -C 50", "lift of 50")],
)
def test_an_empty_result_says_why(options, why):
    assert why in wb.run_weka("arff/shop.arff", options).notes[0]


def test_numeric_columns_need_bins():
    with pytest.raises(wb.InputError, match=r"'width', 'height'.*bins=3"):
        wb.run_weka("arff/boxes.arff")
    assert wb.check("arff/boxes.arff", bins=3).complete


def test_an_id_column_is_not_mined():
    frame = pd.DataFrame({"id": [1, 2, 3], "sky": ["sunny", "sunny", "rainy"], "play": ["yes", "yes", "no"]})
    text = wb.run_weka(frame).text
    assert "sky=sunny" in text
    assert "id=" not in text


def test_a_file_that_only_we_can_read_is_rewritten_for_weka(saved):
    keel = "@relation r\n@attribute a {x}\n@attribute b {y}\n@inputs a\n@outputs b\n@data\nx,y\n"
    report = wb.check(saved(keel, "keel.dat"))
    assert (report.ok, len(report.rules), "rewritten" in report.notes[0]) == (True, 2, True)


@pytest.mark.parametrize("engine", ["java", "native"])
def test_dropping_every_column_is_refused(saved, engine):
    empty = saved("@relation r\n@attribute a {x,y}\n@attribute b {x,y}\n@data\n?,?\n")
    with pytest.raises(wb.InputError, match="-R leaves no column"):
        wb.run_weka(empty, "-R", engine=engine)
