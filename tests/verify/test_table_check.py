import pytest
from mlxtend.frequent_patterns import apriori, association_rules

import wekabridge as wb
from tests.brute_force import letters
from tests.results import arrows

ARULES = """"","rules","support","confidence","coverage","lift","count"
"1","{} => {b}",0.75,0.75,1,1,6
"2","{m} => {b}",0.5,0.8,0.625,1.066667,4
"3","{c} => {b}",0.5,0.8,0.625,1.066667,4
"""


def mlxtend_rules(baskets, support, confidence):
    return association_rules(
        apriori(wb.to_transactions(baskets).to_onehot(), support, use_colnames=True), min_threshold=confidence
    )


def test_mlxtends_frame_and_csv_verify_and_can_fail(tmp_path):
    frame = mlxtend_rules("arff/shop.csv", 0.0505, 0.6001)
    frame.to_csv(tmp_path / "rules.csv")
    frame.round(3).to_csv(tmp_path / "rounded.csv", sep=";", decimal=",", index=False)
    for claim in (frame, tmp_path / "rules.csv", tmp_path / "rounded.csv"):
        report = wb.check("arff/shop.csv", claim, min_support=0.0505, min_confidence=0.6001)
        assert (report.ok, report.complete, report.tool) == (True, True, "mlxtend"), report
    frame.loc[4, "lift"] += 1e-6
    assert [(each.rule, each.field) for each in wb.check("arff/shop.csv", frame).findings] == [(5, "lift")]


def test_a_rule_that_mlxtend_loses_on_the_threshold_is_reported():
    baskets = letters("ab|ab|ab|ab|a|c")
    report = wb.check(baskets, mlxtend_rules(baskets, 0.5, 0.8), min_support=0.5, min_confidence=0.8)
    assert (report.ok, arrows(report.missing)) == (False, {"a>b"})


def test_arules_csv(cli, saved):
    thresholds = ("--min-support", 0.5, "--min-confidence", 0.75)
    assert cli("check", "arff/eight_baskets.csv", "--rules", saved(ARULES), *thresholds)[0] == 0
    assert cli("check", "arff/eight_baskets.csv", "--rules", saved(ARULES.replace("1.066667", "1.066668")))[0] == 1
    assert cli("check", "arff/eight_baskets.csv", "--rules", saved(ARULES.rpartition('"3"')[0]), *thresholds)[0] == 1


def test_arules_items_with_commas(saved):
    claim = saved('rules,support\n"{bread, white,jam} => {tea}",0.5\n')
    assert wb.check([["bread, white", "jam", "tea"], ["bread"]], claim).rules[0].antecedent == {
        "bread, white",
        "jam",
    }


@pytest.mark.parametrize("text", ["antecedents,consequents,support\n", "antecedents,consequents\n[1],[2]\n"])
def test_a_table_with_nothing_to_verify_never_passes(saved, text):
    with pytest.raises(wb.InputError, match="nothing could be verified"):
        wb.check([[1, 2]], saved(text))
