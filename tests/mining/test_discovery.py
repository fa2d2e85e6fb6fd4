import os
import random
from fractions import Fraction

import numpy as np
import pytest

import wekabridge as wb
from tests import brute_force

SEEDS = int(os.environ.get("SEEDS", "150"))
MEASURES = ("mutual_information", "lift", "leverage")


def expected_findings(baskets, k, by, alpha, varied, direction, max_size, found):
    """`found` only says which of the findings that tie comes first."""
    every = brute_force.findings(baskets, by, Fraction(alpha).limit_denominator(), direction, max_size)
    sign = 1 if direction == "negative" and by != "mutual_information" else -1
    place = {items: at for at, items in enumerate(found)}

    def key(items):
        _, value, p = every[items]
        return round(sign * float(value), 10), p, len(items), place.get(items, len(place))

    chosen, themes = [], []
    for items in sorted(every, key=key):
        if len(chosen) < k and not (varied and any(len(items & theme) > 1 for theme in themes)):
            chosen.append(items)
            themes.append(brute_force.theme(baskets, items, direction))
    return {items: every[items] for items in chosen}


def compare(baskets, **options):
    found = wb.discover(baskets, **options)
    sets = [each.items for each in found]
    expected = expected_findings(baskets, **options, found=sets)
    assert sets == list(expected), options
    counts, values, p_values = ([float(row[at]) for row in expected.values()] for at in range(3))
    assert found["count"].tolist() == counts
    assert found[options["by"]].tolist() == pytest.approx(values)
    assert found["p_value"].tolist() == pytest.approx(p_values, rel=1e-8, abs=0)
    return found


def random_options(seed):
    rng = random.Random(seed)
    choices = {
        "k": [1, 3, 20, 500], "by": MEASURES, "alpha": [0.05, 0.05, 1], "varied": [True, False],
        "direction": ["positive", "positive", "negative"], "max_size": [None, None, None, 2, 3],
    }  # fmt: skip
    return {name: rng.choice(values) for name, values in choices.items()}


def test_findings_equal_brute_force(trial_allowance):
    longer = set()
    for seed in range(SEEDS):
        options = random_options(seed)
        found = compare(brute_force.linked_baskets(seed), **options)
        longer |= {options["direction"] for each in found if len(each.items) > 2}
    assert "positive" in longer


def test_a_negative_finding_can_have_three_items():
    baskets = brute_force.letters("ab|bc|ac|" * 40)
    options = {"k": 9, "by": "leverage", "alpha": 0.05, "varied": False, "direction": "negative", "max_size": None}
    assert compare(baskets, **options)[0].items == set("abc")


@pytest.mark.parametrize("direction", ["positive", "negative"])
@pytest.mark.parametrize("by", MEASURES)
def test_rows_and_bitsets_give_one_result_on_any_threads(by, direction, monkeypatch):
    from wekabridge.mining import root

    baskets = wb.to_transactions(brute_force.sparse_baskets(1, 20_000, 60))
    results = []
    for uses_bits, threads in ((True, 1), (False, 1), (False, 3)):
        monkeypatch.setattr(root, "prefers_bits", lambda *sizes, answer=uses_bits: answer)
        results.append(wb.discover(baskets, 300, by=by, direction=direction, varied=False, threads=threads))
    assert len(results[0]) > 50
    assert results[0] == results[1] == results[2]


def planted(seed, block_size, height=10_000):
    """A block that nearly always comes together, ten weaker pairs, and noise."""
    rng = np.random.default_rng(seed)
    held = rng.random((height, block_size + 60)) < 0.02
    held[:, :block_size] |= (rng.random((height, 1)) < 0.1) & (rng.random((height, block_size)) < 0.95)
    pairs = [{block_size + 2 * at, block_size + 2 * at + 1} for at in range(10)]
    for pair in pairs:
        held[:, list(pair)] |= rng.random((height, 1)) < 0.01
    return [np.flatnonzero(row).tolist() for row in held], pairs


@pytest.mark.parametrize("block_size", [8, 40])
def test_a_block_takes_one_row_and_leaves_room_for_weaker_pairs(block_size):
    baskets, pairs = planted(0, block_size)
    found = [each.items for each in wb.discover(baskets)]
    assert all(pair in found for pair in pairs)
    assert sum(min(items) < block_size for items in found) == 1


def test_more_findings_than_the_search_can_mark_are_varied_too():
    baskets = [
        [3 * group, 3 * group + 1, 3 * group + 2][: 2 + turn % 2] for group in range(80) for turn in range(9 + group)
    ]
    assert sorted(min(each.items) // 3 for each in wb.discover(baskets, 500)) == list(range(80))


def test_independent_items_give_no_finding_and_a_note():
    rng = np.random.default_rng(0)
    results = [wb.discover(rng.random((2000, 30)) < rng.random(30) * 0.3, layout="onehot") for _ in range(40)]
    assert sum(map(bool, results)) <= 2
    assert "more than chance explains" in min(results, key=len).notes[0]


def test_labels_of_one_attribute_are_not_said_to_avoid_each_other():
    import pandas as pd

    table = pd.DataFrame({"sky": ["sun", "rain"] * 50, "coat": ["none", "thick"] * 50})
    found = wb.discover(table, layout="table", direction="negative", varied=False)
    assert {each.items for each in found} == {
        frozenset({"sky=sun", "coat=thick"}),
        frozenset({"sky=rain", "coat=none"}),
    }
    assert found["rule"][0].endswith(": 0%, against 50% of all")


def test_a_search_that_cannot_finish_is_refused_with_a_way_out():
    coins = np.random.default_rng(0).random((5000, 150)) < 0.5
    with pytest.raises(wb.LimitError, match="max_size=3"):
        wb.discover(coins, layout="onehot", limit=1)
    assert not wb.discover(coins, layout="onehot", limit=1, max_size=3)


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet", "xlsx"])
def test_findings_are_saved_with_their_measures_and_words(suffix, tmp_path):
    found = wb.discover("arff/shop.csv")
    wb.write_results(found, path := tmp_path / f"findings.{suffix}")
    loaded = wb.read_results(path)
    assert (loaded, loaded.to_text(), loaded.settings) == (found, found.to_text(), found.settings)
    assert found.to_arrow()["rule"].to_pylist() == found.to_pandas()["rule"].tolist()
    assert found["rule"][0] in found.to_markdown()


def test_findings_show_whether_they_hold_on_other_baskets():
    found = wb.discover([["a", "b"]] * 20 + [["c"]] * 20)
    again = found.recount([["a", "b"], ["a"], ["b"], ["c"]])
    assert (again["original_lift"][0], again["lift"][0], again["rule"][0][:12]) == (2, 1, "of 2 baskets")
    assert (len(found.filter(min_lift=2)), len(again.filter(min_lift=2))) == (1, 0)
    assert found.recount([["a"], ["b"], ["c"]])["p_value"][0] == 1


@pytest.mark.parametrize("baskets", [[[]], [["a"]], [["a", "b"]], [["a", "b"]] * 50])
def test_data_with_nothing_to_find(baskets):
    for direction in ("positive", "negative"):
        assert wb.discover(baskets, direction=direction).to_pandas().empty


def test_the_known_findings_of_groceries(real_data):
    baskets = wb.read_transactions(real_data / "baskets/groceries.csv")
    by_lift, by_leverage = (wb.discover(baskets, by=by, varied=False) for by in ("lift", "leverage"))
    assert by_lift["lift"][[0, 1, 2, 3, 4, 6]].round(4).tolist() == [28.1, 17.0747, 15.8264, 15.0455, 13.8912, 11.5353]
    assert by_lift["p_value"][[0, 1, 3]].tolist() == pytest.approx([8.01e-7, 7.38e-9, 1.73e-19], rel=5e-3, abs=0)
    assert (
        by_lift["rule"][3] == "of 30 baskets with ham and processed cheese, 19 have white bread: 63%, against 4% of all"
    )
    assert (by_leverage[19].items, by_leverage[19].count) == ({"other vegetables", "whole milk", "yogurt"}, 219)
    avoiding = wb.discover(baskets, direction="negative")
    assert (len(avoiding), avoiding[0].items, avoiding[0].count) == (9, {"canned beer", "whole milk"}, 87)


def test_shuffled_groceries_and_coin_flips_give_no_finding(real_data):
    held = wb.read_transactions(real_data / "baskets/groceries.csv").to_onehot().to_numpy()
    seeds, alarms = range(min(SEEDS // 5, 200)), np.zeros(3)
    for rng in map(np.random.default_rng, seeds):
        with_coins = wb.to_transactions(np.hstack([rng.random((len(held), 5)) < 0.5, held]), layout="onehot")
        coins, rules = with_coins.items[:5], wb.mine_rules(with_coins, min_support=0.01, min_confidence=0.3)
        assert with_coins.frequencies[:5].min() > 4500
        alarms[0] += bool(wb.discover(rng.permuted(held, axis=0), layout="onehot"))
        for at, found in enumerate((wb.discover(with_coins), rules.without_redundant().significant()), 1):
            alarms[at] += len(found.filter(without=coins)) < len(found)
    print("false alarms:", alarms)
    assert alarms.max() <= 0.05 * len(seeds)
