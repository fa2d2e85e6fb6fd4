import math
import os
import random
from fractions import Fraction

import numpy as np
import pytest

import wekabridge as wb
from tests import brute_force

SEEDS = int(os.environ.get("SEEDS", "300"))
ASKED_MOST = ["support", "confidence", "lift", "leverage", "conviction", "mutual_information", "chi_squared"]


def random_constraints(rng, items):
    choices = {
        "min_count": [2, 5], "min_confidence": [0.3, 0.75], "min_lift": [1, 1.25], "max_lift": [1], "min_size": [3],
        "max_size": [3, 4], "max_consequent_size": [1], "min_antecedent_size": [2], "min_leverage": [0.0625],
        "min_mutual_information": [0.0501], "min_conviction": [1.5], "max_support": [0.25],
    }  # fmt: skip
    for side in ("antecedent", "consequent"):
        choices |= {
            f"{how}in_{side}": [rng.sample(items, min(len(items), rng.randint(1, 2)))] for how in ("", "not_", "any_")
        }
    constraints = {name: rng.choice(choices[name]) for name in rng.sample(list(choices), rng.choice([0, 0, 1, 2, 3]))}
    if rng.random() < 0.3:
        constraints["consequent"] = rng.sample(items, min(len(items), rng.choice([1, 1, 2])))
    return {"min_confidence": 0} | constraints


def obeys(name, wanted, left, right, table):
    how, _, what = name.partition("_")
    side = left if name.endswith("antecedent") else right
    if name == "consequent":
        return right == set(wanted)
    if how in ("in", "not", "any"):
        return {"in": set(wanted) <= side, "not": not set(wanted) & side, "any": bool(set(wanted) & side)}[how]
    sizes = {"count": table[2], "size": len(left | right), "antecedent_size": len(left), "consequent_size": len(right)}
    value = sizes[what] if what in sizes else brute_force.measure(what, *table)
    return value >= Fraction(str(wanted)) if how == "min" else value <= Fraction(str(wanted))


def expected_rules(baskets, constraints, improvement, level):
    tables = {sides: (*counts, len(baskets)) for sides, counts in brute_force.rules(baskets, 1).items()}
    tables = {
        sides: table
        for sides, table in tables.items()
        if all(obeys(name, wanted, *sides, table) for name, wanted in constraints.items())
    }

    def improves(left, right):
        own = brute_force.measure("confidence", *tables[left, right])
        general = [
            tables[part, right] for part in brute_force.subsets(left) if part != left and (part, right) in tables
        ]
        gains = [own - brute_force.measure("confidence", *table) for table in general]
        return all(gain > 0 and gain >= improvement for gain in gains)

    def is_significant(left, right):
        size, items = len(left | right), len({item for basket in baskets for item in basket})
        tests = math.comb(items, size) * (2 ** (size - 1) - 1) * size * (size - 1)
        return brute_force.fisher(*tables[left, right]) * tests <= level and (
            brute_force.weakest_p(baskets, left, right, "positive") * tests <= level
        )

    return {
        sides: table
        for sides, table in tables.items()
        if (improvement is None or improves(*sides)) and (level is None or is_significant(*sides))
    }


def test_the_best_rules_equal_brute_force(trial_allowance):
    filled = 0
    for seed in range(SEEDS):
        rng = random.Random(seed)
        make = rng.choice([brute_force.linked_baskets, brute_force.random_baskets])
        baskets = make(seed, 6, (8, 30, 100))
        if not (items := sorted({item for basket in baskets for item in basket})):
            continue
        by, k = rng.choice(ASKED_MOST * 4 + list(wb.measures.BY_NAME)), rng.choice([1, 3, 10, 40])
        constraints = random_constraints(rng, items)
        improvement, level = rng.choice([None, None, None, 0, Fraction(1, 8)]), rng.choice([None, None, None, 0.5])
        options = constraints | {"min_improvement": improvement, "significant": level}
        expected = expected_rules(baskets, constraints, improvement, level)
        listed = [(rule.antecedent, rule.consequent) for rule in wb.mine_rules(baskets, **{"min_count": 1} | options)]
        assert set(listed) == set(expected), (seed, options)

        def key(sides, by=by, expected=expected):
            value = float(brute_force.measure(by, *expected[sides]))
            return math.inf if math.isnan(value) else -round(value, 10), -expected[sides][2], len(sides[0] | sides[1])

        best = wb.mine_rules(baskets, top=k, by=by, **options)
        assert [(rule.antecedent, rule.consequent) for rule in best] == sorted(listed, key=key)[:k], (
            seed,
            by,
            k,
            options,
        )
        assert all(
            expected[rule.antecedent, rule.consequent][:2] == (rule.antecedent_count, rule.consequent_count)
            for rule in best
        )
        filled += len(expected) > k
    assert filled > SEEDS // 5


@pytest.mark.parametrize("by", ASKED_MOST)
def test_sparse_data_gives_one_result_on_any_threads(by):
    baskets = wb.to_transactions(brute_force.sparse_baskets(2, 6000))
    every = wb.mine_rules(baskets, min_count=2, min_confidence=0)
    one, three = (wb.mine_rules(baskets, min_count=2, min_confidence=0, top=50, by=by, threads=n) for n in (1, 3))
    assert one == three
    assert one[by].tolist() == pytest.approx(every.top(50, by)[by].tolist())


def test_the_best_rules_say_when_they_are_flukes_or_repeats():
    baskets = [["a", "b"]] * 30 + [["c"]] * 30 + [["x", "y"]]
    assert "2 of the best 3 by lift rest on only a basket or two" in wb.mine_rules(baskets, top=3, by="lift").notes[0]
    assert not wb.mine_rules(baskets, top=2, by="leverage").notes
    assert "only 4 items" in wb.mine_rules([list("abcd"), ["e"]] * 9, top=20, by="lift").notes[0]
    with pytest.raises(wb.InputError, match="top=20"):
        wb.mine_rules(baskets, min_count=1, by="lift")


def test_subgroups_of_a_table_with_binned_numbers():
    import pandas as pd

    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.uniform(0, 90, 900), "town": rng.choice(["x", "y", "z"], 900)})
    is_bad = (table["age"] > 60) & (table["town"] == "y")
    table["class"] = np.where(is_bad, "bad", "good")
    best = wb.mine_rules(table, bins={"age": [0, 30, 60, 90]}, consequent="class=bad", top=1, by="leverage")[0]
    assert (best.count, best.confidence, len(best.antecedent)) == (is_bad.sum(), 1, 2)


def test_the_known_subgroup_of_the_supermarket(real_data):
    best = wb.mine_rules(real_data / "weka/supermarket.arff", consequent="total=high", top=1, by="leverage")[0]
    assert (best.count, round(best.leverage, 6)) == (912, 0.079075)


def test_vast_ties_and_vast_numbers_of_splits_end_quickly():
    wide = [list(range(10_000))] * 3
    assert [rule.count for rule in wb.mine_rules(wide, top=10)] == [3] * 10
    assert wb.mine_itemsets(wide, top=2, min_size=3)["itemsets"].tolist() == [{0, 1, 2}, {0, 1, 3}]
    assert not wb.mine_rules([list(range(18))] * 3, min_count=2, min_lift=2)
    with pytest.raises(wb.LimitError, match="more work"):
        wb.mine_rules([list(range(18))] * 3, min_count=2, max_lift=0.5, limit=300_000)
    with pytest.raises(wb.LimitError, match="Try `max_size="):
        wb.mine_rules([list(range(60))] * 3, top=5, max_lift=0.5, limit=1)


@pytest.mark.parametrize("direction", ["positive", "negative"])
def test_every_item_of_a_significant_rule_earns_its_place(direction):
    dropped = 0
    for seed in range(25):
        baskets = brute_force.linked_baskets(seed, 5, (60, 150))
        rules = wb.mine_rules(baskets, min_count=1, min_confidence=0)
        kept = rules.significant(0.03, correction="none", direction=direction)
        passes = [brute_force.weakest_p(baskets, rule.antecedent, rule.consequent, direction) <= 0.03 for rule in rules]
        assert kept == rules[np.array(passes, bool)]
        dropped += len(rules.significant(0.03, correction="none", direction=direction, productive=False)) - len(kept)
    assert dropped > 20


def test_loaded_rules_use_their_own_counts_or_ask_for_the_baskets(tmp_path):
    rules, path = wb.mine_rules("arff/shop.csv", min_count=10, min_confidence=0), tmp_path / "rules.csv"
    wb.write_results(rules, path)
    assert wb.read_results(path).significant() == rules.significant()
    wb.write_results(longer := rules.filter(min_size=3).top(5, "lift"), path)
    with pytest.raises(wb.InputError, match=r"recount\(data\)"):
        wb.read_results(path).significant()
    assert wb.read_results(path).recount("arff/shop.csv").significant() == longer.significant()
