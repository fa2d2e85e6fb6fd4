"""Further forms of files and objects, and the files that are no data."""

import datetime
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import wekabridge as wb
from tests.results import as_sets, spelled
from wekabridge.reading import streaming

LONG = pd.DataFrame({"order": [7, 7, 8, 9, 9], "item": list("ababc")})
FORMS = {
    "labels with colons": "T1: a, b\nT2: a\nT3: b, c\n",
    "labels before a space": "T100 a,b\nT200 a\nT300 b,c\n",
    "an id, a tab and a spaced list": "1\ta b\n2\ta\n3\tb c\n",
    "an id and an unquoted list": "1,['a', 'b']\n2,['a']\n3,['b', 'c']\n",
    "sets": "{a, b}\n{a}\n{b, c}\n",
    "tuples": "id,items\n1,\"('a', 'b')\"\n2,\"('a',)\"\n3,\"('b', 'c')\"\n",
    "frozensets": "id;items\n1;frozenset({'a', 'b'})\n2;frozenset({'a'})\n3;frozenset({'b', 'c'})\n",
    "a list quoted twice": 'id,items\n1,"""a,b"""\n2,"""a"""\n3,"""b,c"""\n',
    "a CSV saved as one column": '"1,a,b"\n"2,a"\n"3,b,c"\n',
    "a Python literal": "[['a', 'b'],\n ['a'],\n ['b', 'c']]\n",
    "dates first": "1/1/2000,a,b\n1/1/2000,a\n2/1/2000,b,c\n",
    "padded with NA": "a,b,NA\na,NA,NA\nb,c,NA\n",
    "padded by Weka": "i1,i2\na,b\na,?\nb,c\n",
    "a date beside numbered items": "No,Tgl,Barang 1,Barang 2\n1,1/1/20,a,b\n2,1/1/20,a,\n3,2/1/20,b,c\n",
    "joined files": "order,item\n1,a\n1,b\norder,item\n2,a\n3,b\n3,c\n",
    "a merged header over the names": "Buyer,Dishes,,\n,a,b,c\n1,1,1,0\n2,1,0,0\n3,0,1,1\n",
    "flags in Portuguese": "a;b;c\nsim;sim;não\nsim;não;não\nnão;sim;sim\n",
    "JSON Lines of lists": '["a", "b"]\n["a"]\n["b", "c"]\n',
    "JSON Lines of orders": '{"id":1,"items":["a","b"]}\n{"id":2,"items":["a"]}\n{"id":3,"items":["b","c"]}\n',
    "JSON by id": '{"x": ["a", "b"], "y": ["a"], "z": ["b", "c"]}',
    "JSON under a name": '{"shop": "north", "baskets": [["a", "b"], ["a"], ["b", "c"]]}',
    "JSON of quantities": '[{"a": 1, "b": 1}, {"a": 1}, {"b": 1, "c": 1}]',
    "JSON of columns": json.dumps(LONG.to_dict("list")),
    **{
        f"JSON from pandas, {orient}": LONG.to_json(orient=orient)
        for orient in ("records", "columns", "index", "split")
    },
}
SPMF = {
    "sequences": "1 2 -1 -2\n1 -1 -2\n2 -1 3 -1 -2\n",
    "times": "1 2|5\n1|7\n2 3|8\n",
    "timed sequences": "<0> 1 -1 <1> 2 -1 -2\n<0> 1 -1 -2\n<0> 2 3 -1 -2\n",
    "utilities and periods": "1 2:9:4 5:0\n1:7:7:1\n2 3:-1:5 -6:1\n",
    "sequence utilities": "1[2] 2[1] -1 -2 SUtility:3\n1[4] -1 -2 SUtility:4\n2[1] -1 3[1] -1 -2 SUtility:2\n",
    "probabilities": "1(0.5) 2(0.4)\n1(0.9)\n2(0.1) 3(1.0)\n",
    "notes": "% made by hand\n@FILETYPE=transactions\n1 2\n# next\n1\n%\n2 3\n",
    "saved by pandas with gaps": "0,1\n1,2.0\n1,\n2,3.0\n",
}


def read(text, **options):
    return wb.read_transactions(io.StringIO(text), **options)


def offered(text):
    try:
        return [spelled(read(text))]
    except wb.AmbiguousError as error:
        return [spelled(read(text, **options)) for options in error.readings]


@pytest.mark.parametrize("name", FORMS)
def test_forms_that_need_no_option(name):
    assert spelled(read(FORMS[name])) == "ab|a|bc"


@pytest.mark.parametrize("name", SPMF)
def test_numbered_items(name):
    assert offered(SPMF[name])[0] == "12|1|23"


def test_wekas_escapes():
    assert read("'it\\'s, tea','50\\%'\n'90s\n'50\\%'\n", header=False).items == ("'90s", "50%", "it's, tea")


def test_an_empty_json_list_is_a_basket():
    assert spelled(read('[["a"], [], ["a", "b"]]')) == "a||ab"


@pytest.mark.parametrize(
    ("content", "what"),
    [
        ('{"header": {"relation": "r", "attributes": []}, "data": []}', "Weka's JSON"),
        ('<?xml version="1.0"?>\n<!DOCTYPE dataset []>\n<dataset name="r"/>', "XRFF"),
        ("1.0 1:1.0 3:1.0\n0.0 2:1.0\n", "libsvm"),
        (b"\xac\xed\x00\x05sr\x00\x19weka.associations", "serialised Java object"),
        ("version https://git-lfs.example/spec/v1\noid sha256:0\n", "Git LFS"),
        ("Best rules found:\n\n 1. a=t 4 ==> b=t 4    <conf:(1)> lift:(1)\n", "Weka's output"),
        ('[["a", "b"],\n ["a"', "line 2: it is not whole JSON"),
    ],
)
def test_other_files_are_named(saved, content, what):
    with pytest.raises(wb.InputError, match=what):
        wb.read_transactions(saved(content))


@pytest.mark.parametrize("suffix", [".csv", ".json", ".parquet", ".xlsx"])
def test_saved_results_load_where_results_are_taken_and_are_named_elsewhere(cli, tmp_path, suffix):
    itemsets, path = wb.mine_itemsets("arff/eight_baskets.csv", min_count=2), tmp_path / f"saved{suffix}"
    wb.write_results(itemsets, path)
    assert list(wb.mine_rules(path)) == list(wb.mine_rules(wb.read_results(path))) != []
    assert wb.count_itemsets("arff/eight_baskets.csv", path).tolist() == [each.count for each in itemsets]
    assert "as saved results" in cli("rules", path)[2]
    wb.write_results(wb.mine_rules(itemsets), path)
    with pytest.raises(wb.InputError, match="it holds rules, not data"):
        wb.mine_rules(path, min_count=1)


def test_a_total_row_is_refused_at_any_size(saved, monkeypatch):
    for rows, least_streamed in ((5, 1 << 25), (200_000, 1 << 25), (200_000, 0)):
        monkeypatch.setattr(streaming, "LARGE_FILE_BYTES", least_streamed)
        path = saved("id,a,b\n" + "".join(f"{at},1,{at % 2}\n" for at in range(rows)) + "Total,9,9\n")
        with pytest.raises(wb.InputError, match=f"line {rows + 2}: the row 'Total' is a sum"):
            wb.convert(path, path.with_name("out.arff"))


def test_a_separator_that_comes_late_is_an_error_at_its_line(saved):
    path = saved("tea\n" * 300_000 + "tea;jam\n")
    with pytest.raises(wb.InputError, match=r'line 300001: .*separator=";"'):
        wb.read_transactions(path)
    assert wb.read_transactions(path, separator=";")[-1] == ["jam", "tea"]
    assert wb.read_transactions(saved("tea\n" * 3000 + "tea;jam\n"))[-1] == ["jam", "tea"]


@pytest.mark.parametrize("rows", [[[1, np.nan, 1], [np.nan, 1, 1]], [[True, False, True], [False, True, True]]])
def test_a_matrix_reads_as_the_same_frame(rows):
    for data in (rows, np.array(rows), pd.DataFrame(rows)):
        assert wb.to_transactions(data).to_lists() == [[0, 2], [1, 2]]


def test_a_matrix_of_quantities_is_asked_about_as_its_frame_is():
    matrix, readings = np.array([[1, 0, 2], [0, 1, 1]]), []
    for data in (matrix, pd.DataFrame(matrix)):
        with pytest.raises(wb.AmbiguousError) as error:
            wb.to_transactions(data)
        readings.append(error.value.readings)
    assert readings[0] == readings[1]
    assert {"layout": "onehot"} in readings[0]
    assert wb.to_transactions(matrix, layout="onehot").to_lists() == [[0, 2], [1, 2]]


@pytest.mark.parametrize("options", [{}, {"layout": "basket"}])
def test_a_first_basket_that_became_column_names(options):
    frame = pd.read_csv(io.StringIO("tea,jam,rye\njam,tea\nrye\n"))
    with pytest.raises(wb.InputError, match="header=None"):
        wb.to_transactions(frame, **options)
    assert len(wb.to_transactions(frame, layout="basket", header=True)) == 2


def test_an_index_that_repeats_holds_the_orders():
    assert spelled(wb.to_transactions(LONG.set_index("order"))) == "ab|a|bc"
    assert spelled(wb.to_transactions(pd.DataFrame({"x": [["a", "b"], ["a"], ["b", "c"]]}).explode("x"))) == "ab|a|bc"


def test_over_two_gigabytes_of_arrow_lists():
    chunk = pa.array([["a" * 2**20, "b"]] * 64)
    baskets = wb.to_transactions(pa.table({"items": pa.chunked_array([chunk] * 33)}))
    assert (len(baskets), baskets.item_counts().tolist()) == (2112, [2112, 2112])


def test_a_workbooks_dates_and_long_codes(tmp_path):
    moments = [datetime.datetime(2024, 3, 1), datetime.datetime(2024, 3, 1, 9, 30), datetime.datetime(1900, 1, 1, 12)]
    book = openpyxl.Workbook()
    for row in [["when", "code"], *([moment, 1234567890123456] for moment in moments)]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    wb.convert(tmp_path / "in.xlsx", tmp_path / "out.xlsx")
    for name in ("in.xlsx", "out.xlsx"):
        assert wb.read_table(tmp_path / name).to_lists() == [[moment, "1234567890123456"] for moment in moments]


def test_a_table_of_numbers_keeps_its_first_row():
    table = wb.read_table(io.StringIO("5.1,3.5,setosa\n4.9,3.0,setosa\n6.3,3.3,virginica\n"))
    assert table.to_lists() == [[5.1, 3.5, "setosa"], [4.9, 3.0, "setosa"], [6.3, 3.3, "virginica"]]


def test_describe_shows_the_first_baskets():
    assert "first baskets\n  ['a', 'b']\n  ['a']\n" in str(wb.describe([["a", "b"], ["a"]]))
    assert as_sets(wb.describe([["a"]] * 9).first_baskets) == [{"a"}] * 5


ORDERS = pd.DataFrame(
    {"order": [f"A{at // 3}" for at in range(36)], "item": list("abcabdacdbce") * 3, "qty": [1, 2] * 18}
)
CROSSED = pd.crosstab(ORDERS["order"], ORDERS["item"])
GROUPED = ORDERS.groupby("order")["item"]
FROM_PANDAS = {
    "summed by order and item": ORDERS.groupby(["order", "item"])[["qty"]].sum(),
    "counted by order and item": ORDERS.groupby(["order", "item"]).size().to_frame("count"),
    "unique items": GROUPED.unique().reset_index(),
    "unique items as CSV": GROUPED.unique().to_csv(),
    "records": ORDERS.to_dict("records"),
    "rows of flags": CROSSED.to_dict("index"),
    "flags as JSON": CROSSED.to_json(),
    "joined items as JSON": GROUPED.agg(",".join).to_json(),
    "shuffled with an index and no header": ORDERS[["item", "order"]]
    .sample(frac=1, random_state=0)
    .to_csv(header=False),
}


@pytest.mark.parametrize("name", FROM_PANDAS)
def test_what_pandas_makes_of_order_lines(name):
    def baskets(**options):
        data = FROM_PANDAS[name]
        return sorted(map(sorted, wb.to_transactions(io.StringIO(data) if isinstance(data, str) else data, **options)))

    try:
        found = [baskets()]
    except wb.AmbiguousError as error:
        found = [baskets(**options) for options in error.readings]
    assert sorted(GROUPED.agg(sorted)) in found


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (pd.crosstab(ORDERS["order"], ORDERS["item"], margins=True), "are sums|more than one way"),
        (pd.get_dummies(ORDERS[["order", "item"]], columns=["item"]), "get_dummies"),
        ("order,item\n1,tea\n1,jam\nNA,tea\n2,egg\nNA,bun\n", "line 4: the row has no 'order'"),
        ("id,items\n" + "".join(f"{at},tea\n" for at in range(1500)) + "1500,bun|egg\n", "item_separator="),
        ("id,items\n1,['a' 'b' ... 'z']\n2,['a']\n", "cut short"),
    ],
    ids=range(5),
)
def test_what_would_be_wrong_baskets_is_refused(data, problem):
    with pytest.raises(wb.InputError, match=problem):
        wb.to_transactions(io.StringIO(data) if isinstance(data, str) else data)


def test_margins_are_refused_under_a_stated_layout_too():
    with pytest.raises(wb.InputError, match="'All' are sums"):
        wb.to_transactions(pd.crosstab(ORDERS["order"], ORDERS["item"], margins=True), layout="onehot")


def test_a_column_of_lists_that_is_quoted_in_places():
    assert read('items\na|b\nb|c|a\n"a|c, big|b"\nc|a\n')[2] == ["a", "b", "c, big"]


def test_a_separator_that_does_not_occur_is_not_overruled():
    assert read("1 2 3\n2 3\n5 1\n", separator=",")[0] == ["1 2 3"]
    with pytest.raises(wb.AmbiguousError):
        read("a,b\nc,a,d\nb\n", separator=";")


def test_joined_tables_repeat_their_header():
    assert len(read("colour,size\nred,big\nblue,big\nred,small\nblue,big\n" * 2, header=True)) == 8


@pytest.mark.parametrize("name", ["ReutersCorn-test", "weather.numeric", "credit-g", "iris", "glass", "labor", "vote"])
def test_ordinary_tables_stay_tables(real_data, tmp_path, name):
    wb.convert(real_data / f"weka/{name}.arff", tmp_path / "table.csv")
    assert wb.convert(tmp_path / "table.csv", tmp_path / "table.arff").read == "a table"
