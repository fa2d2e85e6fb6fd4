"""Items that one call names in two ways, and readings that carry over to other data."""

import pandas as pd
import pytest

import wekabridge as wb

LINES = {"id": "Invoice", "item": "Code", "label": "Description", "quantity": "Quantity", "exclude": "POST"}


@pytest.mark.filterwarnings("error")
def test_an_item_may_go_by_its_code_and_its_description_at_once():
    orders = wb.read_transactions("arff/orders.csv", **LINES)
    lists = orders.to_lists()
    both = sum({"Lantern", "Tea lights"} <= set(basket) for basket in lists)
    lanterns = sum("Lantern" in basket for basket in lists)
    assert wb.count_itemsets(orders, [{"L20"}, {"Lantern", "Tea lights"}]).tolist() == [lanterns, both]
    assert wb.count_itemsets([["7"]], [{"7"}, {7}]).tolist() == [1, 1]
    rules = wb.mine_rules(
        orders, consequent="Tea lights", in_antecedent="Lantern", max_size=2, min_count=5, min_confidence=0
    )
    recounted = rules.recount([*lists, ["L20"]])[0]
    assert (recounted.count, recounted.antecedent_count) == (both, lanterns + 1)
    assert rules.recommend([["Lantern"], ["L20"]])["item"].tolist() == ["Tea lights"] * 2


def test_an_evaluation_refuses_baskets_that_were_cut_at_other_edges():
    table = pd.DataFrame({"x": [1, 9, 2, 8] * 25, "c": ["a", "b"] * 50})
    shifted = wb.to_transactions(table.assign(x=table.x + 1), bins=2)
    with pytest.raises(wb.InputError, match="not cut at the same edges"):
        wb.evaluate(wb.mine_rules(table, bins=2, min_count=5), shifted)


def test_a_carried_condition_is_shown_named_when_it_leaves_nothing_and_can_be_lifted(cli, tmp_path):
    rules = wb.mine_rules("arff/orders.csv", **LINES, where={"Date <": "2026-04-01"}, min_count=5, min_confidence=0.3)
    wb.write_results(rules, saved := tmp_path / "march.json")
    lines = pd.read_csv("arff/orders.csv", dtype=str)
    lines[lines["Date"] >= "2026-04-01"].to_csv(later := tmp_path / "later.csv", index=False)
    with pytest.raises(wb.InputError, match=r"no row meets .*2026-04-01.* carried over"):
        rules.recount(later)
    assert "2026-04-01" in cli("evaluate", "arff/orders.csv", "--rules", saved)[2]
    assert cli("evaluate", later, "--rules", saved, "--where", "")[0] == 0
    assert cli("rules", saved, "--recount", later, "--recount-where", "")[0] == 0
