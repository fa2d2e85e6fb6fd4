import pickle
import random

import numpy as np
import pandas as pd
import pytest

import wekabridge as wb
from tests import brute_force
from tests.results import as_sets, spelled


def test_repeats_count_once_and_empty_baskets_count():
    baskets = wb.to_transactions([["b", "a", "b"], [], ["a", None, float("nan"), pd.NA]])
    assert spelled(baskets) == "ab||a"
    assert baskets.item_counts().to_dict() == {"a": 2, "b": 1}


@pytest.mark.parametrize(
    "item", [int, str, lambda at: at if at % 2 else str(at), lambda at: at + 2**70, lambda at: at / 2]
)
def test_long_and_many_baskets_keep_their_items(item):
    rng = random.Random(0)
    lists = [[item(rng.randrange(300)) for _ in range(rng.choice([1, 3, 20, 200]))] for _ in range(400)]
    assert as_sets(wb.to_transactions(lists)) == as_sets(lists)


def test_frames_lead_back_to_the_same_baskets():
    baskets = wb.to_transactions({"x": ["a", "b"], "y": [], "z": ["b"]})
    for frame in (baskets.to_onehot(), baskets.to_onehot(sparse=True), baskets.to_long()):
        again = wb.to_transactions(frame, **({"layout": "long"} if "item" in frame else {}))
        assert (spelled(again), list(again.ids)) == ("ab||b", ["x", "y", "z"])


def test_transposing_swaps_ids_and_items():
    flipped = wb.to_transactions({"x": ["a", "b"], "y": ["b"]}).transpose()
    assert dict(zip(flipped.ids, flipped.to_lists(), strict=True)) == {"a": ["x"], "b": ["x", "y"]}


def test_baskets_are_immutable_and_picklable():
    baskets = pickle.loads(pickle.dumps(wb.to_transactions([["a"], ["b"]])))
    assert (baskets[1], spelled(baskets[::-1])) == (["b"], "b|a")
    with pytest.raises(ValueError, match="read-only"):
        baskets.rows.indices[0] = 1


def test_a_text_is_not_taken_for_a_basket_of_letters():
    with pytest.raises(wb.InputError, match="collection of items"):
        wb.to_transactions(["milk", "bread"])


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.filterwarnings("ignore:the data has no")
def test_counting_agrees_with_brute_force(seed):
    baskets, rng = brute_force.random_baskets(seed, heights=(1, 40, 700)), random.Random(seed)
    asked = [rng.sample([*(f"i{at}" for at in range(9)), "unknown"], rng.randint(0, 4)) for _ in range(40)]
    assert wb.count_itemsets(baskets, asked).tolist() == [brute_force.count(baskets, each) for each in asked]


def test_counting_spans_several_blocks_of_rows():
    flags = np.random.default_rng(0).random((30_000, 4)) < 0.8
    assert wb.count_itemsets(flags, [[0, 1, 3], [2]]).tolist() == [
        flags[:, [0, 1, 3]].all(axis=1).sum(),
        flags[:, 2].sum(),
    ]


def test_rolling_up_reports_unmapped_items():
    baskets, categories = (
        wb.to_transactions([["milk", "cheese", "tea"], ["milk"]]),
        {"milk": "dairy", "cheese ": "dairy"},
    )
    with pytest.warns(UserWarning, match="'tea'"):
        assert baskets.roll_up(categories).to_lists() == [["dairy", "tea"], ["dairy"]]
    assert baskets.unmapped(categories) == ["tea"]


def test_displays_are_short_and_keep_text_as_text():
    baskets = wb.to_transactions([["<b>", "two\nlines"]] * 50)
    rules = wb.mine_rules(baskets, min_count=1)
    for shown in (
        baskets,
        wb.to_dataset(baskets),
        wb.mine_itemsets(baskets, min_count=1),
        rules,
        wb.check(baskets, rules),
    ):
        assert len(repr(shown).splitlines()) <= 20
        assert "two\\nlines" in repr(shown)
        assert "<b>" not in shown._repr_html_()
        assert "&lt;b&gt;" in shown._repr_html_()
