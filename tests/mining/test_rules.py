import random
from fractions import Fraction

import pytest

import wekabridge as wb
from tests import brute_force
from tests.brute_force import letters
from tests.results import arrows, tabled


def random_limits(rng, items):
    limits = {"min_confidence": rng.choice([0, 0.5, 2 / 3, 0.8, 1]), "min_size": rng.choice([2, 2, 3])}
    limits["max_size"] = rng.choice([None, None, 3, 4])
    for side in ("antecedent", "consequent"):
        limits[f"min_{side}_size"], limits[f"max_{side}_size"] = rng.choice(
            [(1, None), (1, None), (1, 1), (2, None), (1, 2)]
        )
        for prefix in ("in", "not_in"):
            limits[f"{prefix}_{side}"] = rng.sample(items, min(len(items), rng.choice([0, 0, 0, 1, 1, 2])))
    return limits


def is_wanted(sides, table, limits):
    for side, items in zip(("antecedent", "consequent"), sides, strict=True):
        if not limits[f"min_{side}_size"] <= len(items) <= (limits[f"max_{side}_size"] or 99):
            return False
        if not set(limits[f"in_{side}"]) <= items or items & set(limits[f"not_in_{side}"]):
            return False
    confident = Fraction(table[2], table[0]) >= Fraction(limits["min_confidence"]).limit_denominator(100)
    return confident and limits["min_size"] <= sum(map(len, sides)) <= (limits["max_size"] or 99)


@pytest.mark.parametrize("seed", range(40))
def test_constraints_agree_with_brute_force(seed):
    baskets, rng = brute_force.random_baskets(seed, most_items=6), random.Random(seed)
    min_count = rng.randint(1, 1 + len(baskets) // 4)
    everything = brute_force.rules(baskets, min_count)
    for _ in range(8):
        limits = random_limits(rng, sorted({item for basket in baskets for item in basket}))
        expected = {sides: table for sides, table in everything.items() if is_wanted(sides, table, limits)}
        assert tabled(wb.mine_rules(baskets, min_count=min_count, **limits)) == expected, limits


@pytest.mark.parametrize("name", [name for name in wb.measures.RATIOS if name != "support"])
def test_a_rule_exactly_on_a_threshold_passes(name):
    for seed in (5, 9, 10):
        baskets = brute_force.random_baskets(seed, most_items=5, heights=(12, 30))
        values = {
            sides: brute_force.measure(name, *table, len(baskets))
            for sides, table in brute_force.rules(baskets, 1).items()
        }
        exact = sorted(
            {value for value in values.values() if isinstance(value, Fraction) and value.denominator < 10**6}
        )
        assert exact
        for bound in exact[:: 1 + len(exact) // 4]:
            for side, sign in (("min", 1), ("max", -1)):
                found = wb.mine_rules(baskets, min_count=1, **{"min_confidence": 0, f"{side}_{name}": float(bound)})
                assert set(tabled(found)) == {sides for sides, value in values.items() if sign * value >= sign * bound}


@pytest.mark.parametrize("name", ["mutual_information", "cosine", "phi"])
def test_other_measures_compare_as_floats(name):
    baskets = brute_force.random_baskets(10, most_items=5, heights=(30,))
    expected = {
        sides
        for sides, table in brute_force.rules(baskets, 1).items()
        if brute_force.measure(name, *table, 30) >= 0.0123
    }
    assert set(tabled(wb.mine_rules(baskets, min_count=1, **{f"min_{name}": 0.0123}))) == expected != set()


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("kind", ["frequent", "closed", "maximal"])
def test_rules_of_given_itemsets_recount_what_is_missing(seed, kind):
    baskets = brute_force.random_baskets(seed, most_items=6)
    given, wholes = wb.mine_itemsets(baskets, min_count=1, kind=kind), brute_force.itemsets(baskets, 1, kind)
    expected = {
        (left, right): table for (left, right), table in brute_force.rules(baskets, 1).items()
        if left | right in wholes and 2 * table[2] >= table[0]
    }  # fmt: skip
    assert tabled(wb.mine_rules(given, min_confidence=0.5)) == expected
    assert tabled(wb.mine_rules(baskets, itemsets=given, min_confidence=0.5)) == expected


def test_loaded_closed_itemsets_ask_for_the_baskets(tmp_path):
    wb.write_results(wb.mine_itemsets(letters("ab|ab"), min_count=1, kind="closed"), tmp_path / "closed.csv")
    with pytest.raises(wb.InputError, match="itemsets=itemsets"):
        wb.mine_rules(wb.read_results(tmp_path / "closed.csv"))


@pytest.mark.parametrize("seed", range(12))
def test_top_rules_are_the_most_frequent_that_pass(seed):
    baskets = brute_force.random_baskets(seed, most_items=6)
    passing = sorted(
        (-ab, len(left | right))
        for (left, right), (a, _, ab) in brute_force.rules(baskets, 1).items()
        if 5 * ab >= 4 * a
    )
    assert [(-rule.count, len(rule.antecedent | rule.consequent)) for rule in wb.mine_rules(baskets, top=9)] == passing[
        :9
    ]


def test_top_rules_of_one_long_basket():
    assert wb.mine_rules([list(range(40))], top=5).measure("size").tolist() == [2] * 5


def test_more_rules_than_one_batch():
    assert len(wb.mine_rules([list(range(11))], min_count=1)) == 3**11 - 2**12 + 1
    with pytest.raises(wb.LimitError, match="min_confidence"):
        wb.mine_rules([list(range(11))], min_count=1, limit=10_000)


def test_user_cases():
    assert "a>b" in arrows(wb.mine_rules(letters("ab|ab|ab|ab|a|c"), min_count=1, min_confidence=0.8))
    only = wb.mine_rules(letters("ab|ab|ac|bc"), in_consequent="b", min_count=2, min_confidence=0.5)
    assert [(rule.antecedent, rule.confidence) for rule in only] == [({"a"}, 2 / 3)]
    assert len(wb.mine_rules(letters("abc|abc"), min_count=1, max_antecedent_size=1, max_consequent_size=1)) == 6
    assert tabled(wb.mine_rules("arff/eight_baskets.csv", min_count=2, min_confidence=0.5))[
        frozenset("mb"), frozenset("c")
    ] == (4, 5, 2)


def test_default_confidence_gives_way_to_another_measure():
    baskets = letters("ab|a|a|b|b|c|c|c|c|c|c|c")
    assert not len(wb.mine_rules(baskets, min_count=1))
    assert arrows(wb.mine_rules(baskets, min_count=1, min_lift=1.1)) == {"a>b", "b>a"}


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({}, "min_support"),
        ({"min_count": 1, "min_confidence": 80}, "0.8"),
        ({"min_count": 1, "in_consequent": "A"}, "Did you mean 'a'"),
    ],
)
def test_mistakes_get_a_remedy(arguments, problem):
    with pytest.raises(wb.InputError, match=problem):
        wb.mine_rules(letters("ab"), **arguments)
