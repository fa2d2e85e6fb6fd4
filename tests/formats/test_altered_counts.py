"""A saved count is held to its support, as exactly as that is shown."""

import pandas as pd
import pytest

import wekabridge as wb


@pytest.fixture
def frame(tmp_path):
    wb.write_results(wb.mine_itemsets([["a"]] * 4001 + [["z"]] * 6000, min_count=2), tmp_path / "sets.csv")
    return pd.read_csv(tmp_path / "sets.csv")


def test_a_count_that_is_off_by_one_is_refused(frame, tmp_path):
    frame.assign(count=frame["count"] + [0, 1]).to_csv(tmp_path / "altered.csv", index=False)
    with pytest.raises(wb.InputError, match="line 3: its support"):
        wb.read_results(tmp_path / "altered.csv")


@pytest.mark.parametrize("decimals", range(2, 11))
def test_rounded_supports_load(frame, tmp_path, decimals):
    frame.round(decimals).to_csv(tmp_path / "rounded.csv", index=False)
    assert wb.read_results(tmp_path / "rounded.csv")["count"].tolist() == [6000, 4001]


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_check_knows_saved_results_whatever_their_items_are_called(tmp_path, suffix):
    baskets, path = [["conf:(1)", "m"]] * 4 + [["z"]], tmp_path / f"saved.{suffix}"
    wb.write_results(wb.mine_rules(baskets, min_count=2), path)
    assert wb.check(baskets, path).ok
    wb.write_results(wb.mine_itemsets(baskets, min_count=2), path)
    with pytest.raises(wb.InputError, match="holds itemsets"):
        wb.check(baskets, path)
