import json

import numpy as np
import openpyxl
import pytest

import wekabridge as wb

SUFFIXES = [".csv", ".tsv", ".json", ".parquet", ".xlsx", ".csv.gz"]
NAMES = [
    ["=1+1", 'a,"b"', "🍕\n", "007", "NA"],
    [1, 2, 30, 4, 5],
    [1, "1", "x", 2.5, "y"],
    [f"2024-03-0{day}" for day in range(1, 6)],
]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("names", NAMES)
def test_saved_results_load_again_whole(tmp_path, suffix, names):
    baskets, path = [names[:3], names[:2], names[1:4], names[:4], names[4:]], tmp_path / f"saved{suffix}"
    rules = wb.mine_rules(baskets, min_count=2, min_confidence=0.5)
    for found in (wb.mine_itemsets(baskets, min_count=2, kind="closed"), rules.significant(1.0), rules):
        wb.write_results(found, path)
        loaded = wb.read_results(path)
        assert (type(loaded), list(loaded), loaded._caption()) == (type(found), list(found), found._caption())
        assert all(np.allclose(loaded.annotations[name], values) for name, values in found.annotations.items())
    assert np.array_equal(loaded.p_values(correction="search"), rules.p_values(correction="search"))
    assert wb.check(baskets, path).ok


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("mine", [wb.mine_itemsets, wb.mine_rules])
def test_empty_results_keep_their_type(tmp_path, suffix, mine):
    found = mine([["a"], ["b"]], min_count=2)
    wb.write_results(found, tmp_path / f"saved{suffix}")
    loaded = wb.read_results(tmp_path / f"saved{suffix}")
    assert (type(loaded), len(loaded)) == (type(found), 0)


def test_json_is_strict_and_sheets_hold_no_formula(tmp_path):
    rules = wb.mine_rules([["=1+1", "b"], []], min_count=1)
    for suffix in (".json", ".xlsx"):
        wb.write_results(rules, tmp_path / f"r{suffix}")
    assert json.loads((tmp_path / "r.json").read_text(), parse_constant=pytest.fail)["rules"][0]["conviction"] is None
    assert {cell.data_type for row in openpyxl.load_workbook(tmp_path / "r.xlsx").active for cell in row} == {
        "s",
        "n",
    }


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1,2\n",
        "itemsets,count,baskets\nmilk,1,2\n",
        "itemsets,count,baskets\n[1],x,2\n",
        '{"version": 2}',
        '{"rules": [{',
        "[1]",
    ],
)
def test_other_files_are_refused(saved, text):
    with pytest.raises(wb.InputError, match=r"data\.csv"):
        wb.read_results(saved(text))
