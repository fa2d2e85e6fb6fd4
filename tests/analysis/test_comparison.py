import os

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import wekabridge as wb
from wekabridge.statistics import differences

SEEDS = min(int(os.environ.get("SEEDS", "40")), 200)
ORDERS = {"id": "Invoice", "item": "Code", "label": "Description", "quantity": "Quantity", "exclude": "POST"}


@pytest.fixture(params=["arff/shop.csv", "baskets/groceries.csv"])
def held(request):
    """A one-hot matrix, with the commonest items first."""
    is_sample = request.param.startswith("arff")
    frame = wb.read_transactions(
        request.param if is_sample else request.getfixturevalue("real_data") / request.param
    ).to_onehot()
    return frame[frame.sum().sort_values(ascending=False).index].to_numpy()


def halves(held, seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(held))
    return held[order[::2]], held[order[1::2]], rng


@pytest.mark.parametrize("change", ["none", "added", "dropped"])
def test_halves_do_not_differ_even_where_one_item_is_commoner(held, change):
    alarms = 0
    for seed in range(SEEDS):
        a, b, rng = halves(held, seed)
        item, chosen = seed % 5, rng.random(len(b)) < 0.5
        b[:, item] = {"none": b[:, item], "added": b[:, item] | chosen, "dropped": b[:, item] & chosen}[change]
        alarms += not wb.compare(a, b, max_size=2 + seed % 2).empty
        assert change != "added" or wb.compare_items(a, b)["item"][0] == item
    assert alarms <= 0.05 * SEEDS


def test_a_planted_change_is_found_once(held):
    a, b, rng = halves(held, 0)
    b[:, 14] |= b[:, 4] & (rng.random(len(b)) < 0.9)
    found = wb.compare(a, b, max_size=3)
    assert found["antecedents"][0] | found["consequents"][0] == {4, 14}
    assert found["lift_b_low"][0] > found["lift_a_high"][0]
    assert not any(
        left | right > {4, 14} for left, right in zip(found["antecedents"], found["consequents"], strict=True)
    )


def test_the_figures_of_a_row_equal_pandas_and_scipy():
    row = wb.compare("arff/orders.csv", **ORDERS, group={"Region": "South"}).iloc[0]
    assert (row["group_a"], row["antecedents"] | row["consequents"]) == ("Region = South", {"Lantern", "Tea lights"})
    lines = pd.read_csv("arff/orders.csv").query("Quantity > 0 and Region == 'South'")
    held = pd.crosstab(lines["Invoice"], lines["Description"]) > 0
    left, right = held[min(row["antecedents"])], held[min(row["consequents"])]
    interval = stats.binomtest(int((left & right).sum()), int(left.sum())).proportion_ci(method="wilson")
    expected = [right[left].mean(), right[left].mean() / right.mean(), interval.low, interval.high]
    assert row[["confidence_a", "lift_a", "confidence_a_low", "confidence_a_high"]].tolist() == pytest.approx(expected)
    items = wb.compare_items("arff/orders.csv", **ORDERS, group="Region")
    assert {"Parasol", "Tea lights"} <= set(items["item"])


def test_the_fits_are_the_likeliest():
    tables = differences.Tables(*(np.array(each, float)[:, None] for each in ([40, 90], [70, 30], [30, 9], [200, 300])))

    def deviance(fitted):
        return stats.entropy(tables.cells(tables.ab).ravel(), tables.cells(fitted).ravel())

    best = optimize.minimize_scalar(lambda lift: deviance(lift * tables.expected), bounds=(0.1, 2.8))
    assert differences._same_lift(tables) == pytest.approx(best.x * tables.expected, rel=1e-4)
    both, left, right, neither = tables.cells(fitted := differences._same_odds_ratio(tables))
    odds = (both * neither / (left * right)).ravel()
    assert (odds[0], fitted.sum()) == pytest.approx((odds[1], 39))


def test_each_of_many_groups_is_set_against_the_rest():
    usual, odd = [["a", "b"], ["a"], ["b"], []] * 50, [["a", "b"], []] * 100
    frame = wb.to_transactions(usual * 3 + odd).to_onehot().assign(shop=np.repeat(list("wxyz"), 200))
    assert wb.compare(frame, group="shop").loc[0, ["group_a", "group_b", "lift_a"]].tolist() == ["z", "the rest", 2]


def test_what_cannot_be_compared_is_refused():
    with pytest.raises(wb.InputError, match="group="):
        wb.compare("arff/shop.csv")
    with pytest.raises(wb.InputError, match="1 group"):
        wb.compare("arff/orders.csv", **ORDERS, group="Region", where={"Region": "North"})
    nothing = wb.compare([["a"]], [["b"]])
    assert nothing.empty
    assert "adjusted_p_value" in nothing.columns
