"""Whatever a released version wrote opens whole, with no options."""

import json
from pathlib import Path

import pandas as pd
import pytest

import wekabridge as wb
from tests.results import as_sets

FOLDER = Path(__file__).parent / "0.1.0"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))


def files(pattern):
    return pytest.mark.parametrize("path", sorted(FOLDER.glob(pattern)), ids=lambda path: path.name)


@files("baskets_*")
def test_baskets(path):
    assert as_sets(wb.read_transactions(path)) == as_sets(EXPECTED["baskets_*"])


@files("itemsets.*")
def test_itemsets(path):
    itemsets = wb.read_results(path)
    assert [[sorted(each.items), each.count] for each in itemsets] == EXPECTED["itemsets.*"]
    assert (itemsets.kind, itemsets.n) == ("closed", 6)


@pytest.mark.parametrize("pattern", ["rules.*", "rules_with_p_values.*", "weka_run.*"])
def test_rules(pattern):
    for path in FOLDER.glob(pattern):
        rules = wb.read_results(path)
        found = [
            [sorted(rule.antecedent), sorted(rule.consequent), rule.count, rule.antecedent_count, rule.consequent_count]
            for rule in rules
        ]
        assert [[*rule, rules.n] for rule in found] == EXPECTED[pattern], path.name


@pytest.mark.parametrize(
    ("name", "column", "first"),
    [
        ("rules_with_p_values.csv", "p_value", 0.5),
        ("weka_run.csv", "reported_conviction", 0.625),
        ("weka_run.parquet", "reported_conviction", 0.625),
    ],
)
def test_further_columns_are_kept(name, column, first):
    assert wb.read_results(FOLDER / name).annotations[column][0] == pytest.approx(first)


def test_tables():
    assert wb.read_table(FOLDER / "table.parquet") == wb.read_arff(FOLDER / "table.arff")


def test_no_sample_is_left_untested():
    covered = {path for pattern in [*EXPECTED, "table.arff", "expected.json"] for path in FOLDER.glob(pattern)}
    assert covered == set(FOLDER.iterdir())


@files("itemsets.*")
def test_itemsets_that_did_not_save_the_catalogue_say_so(path):
    rules = wb.mine_rules(wb.read_results(path), min_count=99)
    with pytest.raises(wb.InputError, match="how many items the data had"):
        rules.significant()


@pytest.mark.filterwarnings("ignore:these results were saved without")
def test_a_recount_gives_such_rules_their_catalogue(tmp_path):
    wb.write_results(wb.mine_itemsets("arff/shop.csv", min_count=150), tmp_path / "new.csv")
    pd.read_csv(tmp_path / "new.csv").drop(columns="settings").to_csv(tmp_path / "old.csv", index=False)
    found = wb.mine_rules(wb.read_results(tmp_path / "old.csv")).recount("arff/shop.csv").significant()
    expected = wb.mine_rules("arff/shop.csv", min_count=150).significant()
    assert sorted(found["adjusted_p_value"]) == sorted(expected["adjusted_p_value"]) != []


@files("rules.*")
def test_version_1_is_saved_again_as_version_2(path, tmp_path):
    old = wb.read_results(path)
    wb.write_results(old, tmp_path / path.name)
    new = wb.read_results(tmp_path / path.name)
    assert (new, new.p_values(correction="search").tolist()) == (old, old.p_values(correction="search").tolist())


def test_version_1_gets_its_bins_and_labels_from_the_names(saved):
    old = wb.read_results(saved('itemsets,count,baskets\n"[""x=(2..4]""]",1,9\n"[""tea=n""]",1,9\n'))
    other = saved("x,tea\n1,y\n3,n\n4,n\n5,n\n", "other.csv")
    with pytest.warns(UserWarning, match="without their settings"):
        assert [each.count for each in old.recount(other)] == [2, 3]
