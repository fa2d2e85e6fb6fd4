import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import wekabridge as wb
from tests.formats import mutations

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
        assert loaded.annotations.keys() == found.annotations.keys()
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
        '{"version": 3}',
        '{"rules": [{',
        "[1]",
    ],
)
def test_other_files_are_refused(saved, text):
    with pytest.raises(wb.InputError, match=r"data\.csv"):
        wb.read_results(saved(text))


ODD = [" a", "b, c", '"q"', "[x]", "<r>x</r>", "?", "", "true", "_x0041_", "a\\b", "-5", "@x", "1e3", "é\u2028"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("names", [ODD, [*ODD, 1000.0, -5, False], [1.5, 2.0], [2**70, 3], [True, False]])
def test_items_keep_their_type_and_spelling(tmp_path, suffix, names):
    found = wb.mine_itemsets([names], min_count=1, max_size=2)
    wb.write_results(found, tmp_path / f"saved{suffix}")
    loaded = wb.read_results(tmp_path / f"saved{suffix}")
    assert [sorted(map(repr, each.items)) for each in loaded] == [sorted(map(repr, each.items)) for each in found]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_items_that_would_not_load_are_refused(tmp_path, suffix):
    with pytest.raises(wb.InputError, match="is a tuple"):
        wb.write_results(wb.mine_itemsets([[("a", 1)]], min_count=1), tmp_path / f"saved{suffix}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("min_count", [2, 99])
def test_settings_and_bins_are_saved(tmp_path, suffix, min_count):
    frame = pd.DataFrame({"a=b": [0, 1, 2, 3, 100, 100], "c d": list("xxxyyy"), "e": [1, 1, 1, None, None, None]})
    rules = wb.mine_rules(frame, bins=9, min_count=min_count).sort("lift")
    wb.write_results(rules, path := tmp_path / f"saved{suffix}")
    loaded = wb.read_results(path)
    assert (loaded, loaded.n, loaded.settings) == (rules, 6, rules.settings)
    other = frame.assign(**{"a=b": [-5, 50, 2, 3, 200, 60]})
    assert wb.to_transactions(other, like=path) == wb.to_transactions(other, like=rules)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_saved_itemsets_give_the_same_significant_rules(tmp_path, suffix):
    itemsets = wb.mine_itemsets("arff/shop.csv", min_count=150)
    wb.write_results(itemsets, path := tmp_path / f"saved{suffix}")
    before, after = (wb.mine_rules(each, min_confidence=0.1).significant() for each in (itemsets, path))
    assert before == after
    assert before["adjusted_p_value"].equals(after["adjusted_p_value"])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_wekas_saved_rules_on_absent_items_agree_with_their_data(tmp_path, suffix):
    data = wb.Dataset.from_pandas(pd.DataFrame({"tea": list("ynnny"), "jam": list("ynnnn")}))
    wb.write_results(wb.run_weka(data, engine="native"), path := tmp_path / f"saved{suffix}")
    assert wb.check(data, path).ok


def test_a_file_that_was_sorted_and_saved_again_loads(tmp_path):
    rules = wb.mine_rules("arff/shop.csv", min_count=100)
    wb.write_results(rules, path := tmp_path / "rules.csv")
    pd.read_csv(path)[::-1].round(2).to_csv(path, sep=";", decimal=",", encoding="utf-8-sig")
    assert (wb.read_results(path), wb.read_results(path).settings) == (rules[::-1], rules.settings)


RULES = "antecedents,consequents,count,antecedent_count,consequent_count,baskets,support\n[1],[2],1,2,3,10,0.1\n"


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("[2],[3],900000000,3,3,10,0.1", "no 10 baskets can hold"),
        ("[2],[3],1,3,9,10,0.1", "no 10 baskets can hold"),
        ("[2],[3],1,3,3,100,0.01", "baskets is 100, but 10 above"),
        ("[2],[3],1,4,3,10,0.1", "count 4 here and 3 above"),
        ("[2],[3],2,3,3,10,0.1", "support is 0.1"),
        ("[2],[3],1.5,3,3,10,0.1", "not a count"),
        ("[2],[3],,3,3,10,0.1", "not a count"),
        ("[2],[null],1,3,3,10,0.1", "not a set of items"),
        ("[2],[[3]],1,3,3,10,0.1", "not a set of items"),
    ],
)
def test_a_damaged_row_is_an_error_with_its_line(saved, row, problem):
    with pytest.raises(wb.InputError, match=problem) as raised:
        wb.read_results(saved(RULES + row))
    assert raised.value.line == 3


def test_joined_files_of_different_data_are_refused(saved):
    texts = []
    for height in (2, 20):
        wb.write_results(wb.mine_itemsets([["a"]] * height, min_count=1), text := io.StringIO())
        texts.append(text.getvalue())
    for second in (texts[1], texts[1].partition("\n")[2]):
        with pytest.raises(wb.InputError, match=r"line [34]: .*apart"):
            wb.read_results(saved(texts[0] + second))


def test_mutated_files_give_a_result_or_our_own_error(tmp_path):
    outcomes = mutations.run(range(400), tmp_path)
    assert min(outcomes["loaded"], outcomes["refused"]) > 50


def test_spmfs_output_is_loaded_and_recounted(saved):
    baskets = [["1", "2"], ["1", "2"], ["1"], ["3"]]
    itemsets = wb.read_results(saved("1 #SUP: 3\n2 #SUP: 2\n1 2 #SUP: 2\n", "out.txt"))
    assert itemsets.recount(baskets) == wb.mine_itemsets(baskets, min_count=2)
    assert "unknown number of baskets" in repr(itemsets)
    assert wb.mine_rules(itemsets)[0].confidence == 1
    path = saved("1 ==> 2 #SUP: 2 #CONF: 0,66667 #LIFT: 1,33333\r\n2 ==> 1 #SUP: 2 #CONF: 1 #LIFT: 1,33333\r\n")
    rules = wb.read_results(path)
    assert [(rule.antecedent_count, rule.count) for rule in rules] == [(3, 2), (2, 2)]
    assert rules.to_pandas()[["support", "lift"]].isna().all(axis=None)
    assert wb.check(baskets, path).ok
    assert not wb.check([*baskets, ["1"]], path).ok
    for needs_baskets in (rules.significant, lambda: rules.filter(min_lift=1), lambda: rules.sort("lift")):
        with pytest.raises(wb.InputError, match=r"number of baskets.*recount"):
            needs_baskets()
    wb.write_results(rules, path := saved("", "rules.xlsx"))
    assert wb.read_results(path) == rules
    with pytest.raises(wb.InputError, match="line 1: it holds sequential"):
        wb.read_results(saved("1 -1 2 -1 #SUP: 2\n"))


def test_a_workbook_is_ready_for_its_reader(tmp_path):
    rules = wb.mine_rules("arff/shop.csv", min_count=150, min_size=3)
    wb.write_results(rules, path := tmp_path / "rules.xlsx")
    book = openpyxl.load_workbook(path)
    sheet = book["Rules"]
    assert [cell.value for cell in sheet["A"][1:]] == [", ".join(sorted(rule.antecedent)) for rule in rules]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)
    assert [sheet[cell].number_format for cell in ("E2", "G2", "K2")] == ["0.00%", "0.00", "#,##0"]
    assert sheet.column_dimensions["A"].width > max(len(cell.value) for cell in sheet["A"])
    settings = dict(book["Settings"].values)
    assert (settings["data"], settings["min_count"]) == ("shop.csv", "150")
    book.save(path)
    assert wb.read_results(path) == rules


@pytest.mark.parametrize("mine", [wb.mine_itemsets, wb.mine_rules])
@pytest.mark.parametrize("baskets", [[["b", "a"], ["a"]], [[2, 1], [1]], [[]]])
def test_arrow_and_polars_hold_the_frames_columns(mine, baskets):
    found = mine(baskets, min_count=1)
    frame = found.to_pandas().map(lambda cell: sorted(cell) if isinstance(cell, frozenset) else cell)
    assert found.to_arrow().to_pylist() == found.to_polars().to_dicts() == frame.to_dict("records")
    assert {name: own.tolist() for name, own in found.to_pandas(sets="lists").items()} == frame.to_dict("list")


def test_markdown_and_latex_keep_names_as_text(cli, saved):
    path = saved('"a|b*","[50% \\x_1]"\n')
    rules = wb.mine_rules(path, min_count=1, layout="basket")
    assert rules.to_markdown().splitlines()[::2] == [
        "| antecedent | consequent | support | confidence | lift | count |",
        r"| a\|b\* | \[50% \\x\_1\] | 1.0000 | 1.0000 | 1.0000 | 1 |",
    ]
    assert r"{[}50\% \textbackslash{}x\_1] & a\textbar{}b{*} & 1.0000 & 1.0000 & 1.0000 & 1 \\" in rules.to_latex()
    for name, text in (("out.md", rules.to_markdown()), ("out.tex", rules.to_latex())):
        assert cli("rules", path, "--layout", "basket", "--min-count", 1, "-o", path.with_name(name))[0] == 0
        assert path.with_name(name).read_text() == text + "\n"
    for command in (["itemsets", "--top", 2], ["similar"], ["weka", "--engine", "native"]):
        assert cli(command[0], "arff/eight_baskets.csv", *command[1:], "-o", path.with_name("out.md"))[0] == 0
        assert "---:" in path.with_name("out.md").read_text()
