import random
from fractions import Fraction

import numpy as np
import pytest
from mlxtend.frequent_patterns import association_rules
from scipy import stats

import wekabridge as wb
from tests import brute_force
from tests.brute_force import letters
from tests.results import arrows, counted, tabled
from wekabridge.model.rule_arrays import count_table


def all_rules(baskets, **limits):
    return wb.mine_rules(baskets, min_count=1, min_confidence=0, **limits)


def test_frames_have_mlxtends_columns_and_values():
    baskets = wb.read_transactions("arff/shop.csv")
    ours = wb.mine_rules(baskets, min_count=30, min_confidence=0.5001).to_pandas(["jaccard", "certainty"])
    assert list(ours)[:11] == [
        *("antecedents", "consequents", "antecedent support", "consequent support", "support", "confidence"),
        *("lift", "leverage", "conviction", "mutual_information", "count"),
    ]
    theirs = association_rules(wb.mine_itemsets(baskets, min_count=30).to_pandas(), min_threshold=0.5001)
    both = ours.merge(theirs, on=["antecedents", "consequents"])
    assert len(both) == len(ours) == len(theirs) > 100
    for name in (
        "antecedent support",
        "support",
        "confidence",
        "lift",
        "leverage",
        "conviction",
        "jaccard",
        "certainty",
    ):
        assert np.allclose(both[f"{name}_x"], both[f"{name}_y"])


def test_filter_sort_and_top():
    rules = all_rules(letters("abc|ab|ab|bc|d"))
    assert arrows(rules.filter(in_consequent="b", max_size=2, min_confidence=1)) == {"a>b", "c>b"}
    assert arrows(rules.filter(containing=["a", "c"], without="b")) == {"a>c", "c>a"}
    lifts = [rule.lift for rule in rules.sort("lift")]
    assert lifts == sorted(lifts, reverse=True)
    assert list(rules.top(3, "lift")) == list(rules.sort("lift")[:3])
    with pytest.raises(wb.InputError, match="Did you mean 'min_lift'"):
        rules.filter(min_lfit=2)


def test_itemsets_filter_and_top():
    itemsets = wb.mine_itemsets(letters("abc|ab|b"), min_count=1)
    assert counted(itemsets.filter(containing="a", without="c", min_size=2)) == {frozenset("ab"): 2}
    assert counted(itemsets.top(1)) == {frozenset("b"): 3}


def test_a_more_general_rule_makes_another_redundant():
    kept = arrows(wb.mine_rules(letters("abc|abc|ac|d"), min_count=1).without_redundant())
    assert "a>c" in kept
    assert "ab>c" not in kept


@pytest.mark.parametrize("seed", range(30))
def test_redundancy_agrees_with_brute_force(seed):
    least = Fraction(seed % 3, 10)
    rules = all_rules(brute_force.random_baskets(seed, most_items=5))
    rules = rules[np.random.default_rng(seed).random(len(rules)) < 0.7]
    confidence = {sides: Fraction(ab, a) for sides, (a, _, ab) in tabled(rules).items()}
    expected = {
        (left, right)
        for (left, right), own in confidence.items()
        if all(
            own > other and own - other >= least
            for (less, same), other in confidence.items()
            if same == right and less < left
        )
    }
    assert set(tabled(rules.without_redundant(float(least)))) == expected


@pytest.mark.parametrize("seed", range(10))
def test_raw_p_values_agree_with_the_definitions(seed):
    rules = all_rules(brute_force.random_baskets(seed, most_items=4, heights=(5, 60, 400)))
    tables = [(rule.antecedent_count, rule.consequent_count, rule.count, rule.n) for rule in rules]
    assert rules.p_values().tolist() == pytest.approx([float(brute_force.fisher(*table)) for table in tables], rel=1e-9)
    statistics = [float(brute_force.measure("chi_squared", *table)) for table in tables]
    assert rules.p_values(test="chi_squared") == pytest.approx(stats.chi2.sf(statistics, 1))


def test_corrections_follow_their_definitions():
    rules = wb.mine_rules("arff/shop.csv", min_count=100, min_confidence=0.3)
    raw, m = rules.p_values(), len(rules)
    ranked = sorted(raw)
    holm = [min(1, max((m - at) * q for at, q in enumerate(ranked) if q <= p)) for p in raw]
    bh = [min(1, *(m * q / (at + 1) for at, q in enumerate(ranked) if q >= p)) for p in raw]
    for name, expected in (("bonferroni", np.minimum(raw * m, 1)), ("holm", holm), ("bh", bh)):
        assert rules.p_values(correction=name) == pytest.approx(expected)


def test_the_default_correction_reports_nothing_on_shuffled_data_and_finds_planted_rules():
    flags = wb.read_transactions("arff/shop.csv").to_onehot()
    planted = wb.mine_rules(flags, min_count=5, min_confidence=0.5).significant()
    assert {"pasta>tomato sauce", "cereal>milk", "tea>biscuits"} <= arrows(planted)
    false_alarms = naive_alarms = 0
    for seed in range(100):
        rules = wb.mine_rules(np.random.default_rng(seed).permuted(flags.to_numpy(), axis=0), min_count=3, min_lift=4)
        false_alarms += bool(len(rules.significant()))
        naive_alarms += bool(len(rules.significant(correction="none")))
    assert false_alarms <= 5 < naive_alarms


def test_recount_shows_both_data_sets():
    again = wb.mine_rules(letters("ab|ab|c"), min_count=2, in_antecedent="a").recount(
        wb.to_transactions(letters("ab|a|a|x"))
    )
    row = again.to_pandas().iloc[0]
    assert (row["confidence"], row["support"], row["original_confidence"]) == (1 / 3, 1 / 4, 1)


def test_an_item_is_recommended_once():
    rules = wb.mine_rules(letters("ac|bc"), min_count=1, in_consequent="c")
    assert rules.recommend(["a", "b"])["item"].tolist() == ["c"]
    assert rules.recommend(["a", "c"]).empty


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.filterwarnings("ignore:the rules know no")
def test_recommendations_agree_with_brute_force(seed):
    rules, rng = all_rules(brute_force.random_baskets(seed, most_items=5)), random.Random(seed)
    baskets = [rng.sample(["i0", "i1", "i2", "i3", "new"], rng.randint(0, 4)) for _ in range(10)]
    found = rules.recommend(baskets, k=2)
    for at, basket in enumerate(map(set, baskets)):
        best = {}
        for rule in rules:
            for item in rule.consequent - basket if rule.antecedent <= basket and rule.lift >= 1 else ():
                best[item] = max(best.get(item, 0), rule.confidence)
        own = found[found["basket"] == at]
        assert own["confidence"].tolist() == sorted(best.values(), reverse=True)[:2]
        assert all(best[row.item] == row.confidence and row.antecedents <= basket for row in own.itertuples())


def test_rolled_up_results_are_recounted():
    baskets, categories = letters("ax|bx|ab|y"), {"a": "L", "b": "L", "x": "R", "y": "R"}
    assert tabled(all_rules(baskets).roll_up(categories)) == brute_force.rules(letters("LR|LR|L|R"), 1)
    assert counted(wb.mine_itemsets(baskets, min_count=1).roll_up(categories)) == brute_force.itemsets(
        letters("LR|LR|L|R"), 1
    )


def test_groceries_figures(real_data):
    rules = wb.mine_rules(real_data / "baskets/groceries.csv", min_count=10, min_confidence=0.5)
    single = wb.mine_rules(rules.source, min_count=10, min_confidence=0.5, max_consequent_size=1)
    assert (len(rules), len(single), len(single) - len(single.without_redundant())) == (5829, 5668, 572)
    a, b, ab, n = count_table(single)
    assert single.p_values() == pytest.approx(stats.hypergeom.sf(ab - 1, n, a, b), rel=1e-8)
