import json

import pytest

import wekabridge as wb
from tests import brute_force


@pytest.mark.parametrize("seed", range(20))
def test_suggestions_with_best_sellers_equal_brute_force(seed):
    baskets = brute_force.linked_baskets(seed)
    rules, counts = wb.mine_rules(baskets, min_count=2, min_confidence=0), brute_force.itemsets(baskets, 1, max_size=1)
    for basket in filter(None, baskets[:5]):
        chances = {item: count / len(baskets) for (item,), count in counts.items()}
        for rule in (rule for rule in rules if rule.antecedent <= set(basket) and rule.lift >= 1):
            chances |= {item: max(chances[item], rule.confidence) for item in rule.consequent}
        suggested = rules.recommend(basket, k=2, fill=True)
        best = sorted((chance for item, chance in chances.items() if item not in basket), reverse=True)[:2]
        assert suggested["confidence"].tolist() == pytest.approx(best)
        assert suggested["best_seller"].tolist() == [not each for each in suggested["antecedents"]]


def test_a_rule_that_makes_an_item_less_likely_is_no_reason():
    rules = wb.mine_rules([["tea", "coffee"], ["tea"], ["coffee"], ["coffee"]], min_count=1, min_confidence=0)
    assert rules.recommend(["tea"]).empty
    assert rules.recommend(["tea"], fill=True)[["item", "best_seller"]].to_numpy().tolist() == [["coffee", True]]


def test_hits_coverage_and_the_baseline():
    rules = wb.mine_rules([["a", "b"]] * 3 + [["x"]] * 9 + [["y"]] * 8, min_count=2)
    result = wb.evaluate(rules, [["a", "b"], ["x", "y"], ["x", "y"], ["new", "newer"], ["a"]], k=1)
    assert (result.baskets, result.hit_rate, result.baseline_hit_rate, result.coverage) == (4, 0.75, 0.5, 0.25)
    assert wb.evaluate(rules, [["a", "b"], ["x", "y"]], k=1, fill=False).hit_rate == 0.5


def test_the_command_holds_out_the_last_baskets_or_tries_saved_rules(cli, saved, tmp_path):
    path = saved("a,b\nc,d\n" * 8 + "a,c\n" * 4)
    in_order = json.loads(cli("evaluate", path, "--split", "order", "-k", 1, "--no-fill", "--format", "json")[1])
    assert (in_order["baskets"], in_order["hit_rate"]) == (4, 0)
    wb.write_results(rules := wb.mine_rules("arff/shop.csv", min_count=9, min_lift=1), tmp_path / "rules.csv")
    out = cli("evaluate", "arff/shop.arff", "--rules", tmp_path / "rules.csv", "--format", "json")[1]
    assert json.loads(out)["hit_rate"] == wb.evaluate(rules, "arff/shop.arff").hit_rate


@pytest.mark.parametrize(
    ("words", "least"),
    [
        ("baskets/online_retail.csv.gz --id InvoiceNo --item StockCode --quantity Quantity", 0.14),
        ("baskets/groceries.csv", 0),
        ("fimi/retail.dat", 0),
        ("baskets/BreadBasket_DMS.csv --id Transaction --item Item", 0),
    ],
)
def test_the_default_is_no_worse_than_the_best_sellers_on_real_data(cli, real_data, words, least):
    name, *options = words.split()
    result = json.loads(cli("evaluate", real_data / name, *options, "--format", "json")[1])
    assert result["hit_rate"] >= max(least, result["baseline_hit_rate"] - result["margin"])
