"""`where=`, `exclude=`, `label=`, `value=` and `group=`, against pandas."""

import io

import numpy as np
import pandas as pd
import pytest

import wekabridge as wb

ORDERS = "arff/orders.csv"
LINES = {"id": "Invoice", "item": "Code", "quantity": "Quantity"}
MONEY = LINES | {"value": ["Quantity", "Price"]}


def random_lines(seed):
    rng = np.random.default_rng(seed)
    height, orders = rng.choice([20, 300, 9000]), rng.choice([3, 40, 1500])
    lines = pd.DataFrame({"Invoice": rng.integers(orders, size=height), "Code": rng.choice(list("abcdefg"), height)})
    lines["Quantity"], lines["Price"] = rng.integers(-1, 5, height), rng.integers(-50, 999, height) / 100
    return lines.assign(Region=np.array(["North", "South", "East"])[lines["Invoice"] % 3])


def by_pandas(lines, items):
    """The baskets that hold all the items, and what those are worth there."""
    own = lines[lines["Code"].isin(items)]
    whole = own[own.groupby("Invoice")["Code"].transform("nunique") == len(items)]
    return set(map(str, whole["Invoice"])), (whole["Quantity"] * whole["Price"]).sum()


@pytest.mark.parametrize("seed", range(24))
def test_values_and_baskets_equal_pandas(seed, tmp_path):
    lines = random_lines(seed)
    lines.to_csv(tmp_path / "lines.csv", index=False, sep=",;"[seed % 2], decimal=".,"[seed % 2])
    options = MONEY | {"where": {"Region": ["North", "East"]}, "exclude": "g"}
    kept = lines[(lines["Region"] != "South") & (lines["Quantity"] > 0)]
    if kept["Region"].nunique() < 2 or "g" not in set(kept["Code"]):
        options, kept = MONEY, lines[lines["Quantity"] > 0]
    baskets = wb.to_transactions(lines if seed % 3 else tmp_path / "lines.csv", **options)
    assert (len(baskets), "g" in baskets.items) == (
        kept["Invoice"].nunique(),
        "exclude" not in options and "g" in set(kept["Code"]),
    )
    itemsets = wb.mine_itemsets(baskets, min_count=1, max_size=3)
    for row in range(0, len(itemsets), 3):
        ids, value = by_pandas(kept, itemsets[row].items)
        assert (set(map(str, itemsets.basket_ids(row))), itemsets["value"][row]) == (ids, pytest.approx(value))
    rules = wb.mine_rules(baskets, min_count=1, top=5, by="value")
    assert rules["value"].tolist() == pytest.approx(
        [by_pandas(kept, each.antecedent | each.consequent)[1] for each in rules]
    )
    assert (
        rules["value"].tolist()
        == wb.mine_rules(baskets, min_count=1, min_confidence=0).top(5, "value")["value"].tolist()
    )


def test_amounts_follow_slices_categories_and_other_data():
    lines = random_lines(4).query("Quantity > 0")
    baskets, categories = wb.to_transactions(lines, **MONEY), dict(zip("abcdefg", "xxxyyzz", strict=True))
    later = lines[lines["Invoice"].isin(baskets.ids[1::2])]
    rolled = later.assign(Code=later["Code"].map(categories))
    for found in (
        wb.mine_itemsets(baskets[1::2].roll_up(categories), min_count=1),
        wb.mine_itemsets(baskets, min_count=1).roll_up(categories).recount(later),
    ):
        assert found["value"].tolist() == pytest.approx([by_pandas(rolled, each.items)[1] for each in found])


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet", "xlsx"])
def test_values_are_filtered_and_saved(suffix, tmp_path):
    rules = wb.mine_rules(ORDERS, **MONEY, label="Description", min_count=20, min_value=3000)
    assert rules == wb.mine_rules(ORDERS, **MONEY, label="Description", min_count=20).filter(min_value=3000)
    wb.write_results(rules, path := tmp_path / f"rules.{suffix}")
    loaded = wb.read_results(path)
    assert loaded["value"].tolist() == rules["value"].tolist() == loaded.recount(ORDERS)["value"].tolist() != []
    assert loaded.recommend(["T10"], fill=True).equals(rules.recommend(["Teapot"], fill=True))
    assert wb.check(ORDERS, path).ok


@pytest.mark.parametrize(
    ("prices", "total"),
    [
        ("£1.50|£2", 3.5),
        ("1,50 €|1.000,25 €", 1001.75),
        ("$1,234.50|(4.50)", 1230),
        ("1,200|950", 2150),
        ("0,125|2", 2.125),
        ("$2,320|$54|$ -", 2374),
        ("2.320 €|54 €", 2374),
        ("¥1,200|¥3,400", 4600),
        ("1.200.000|5", 1200005),
        ("12,- kr|1,50 kr", 13.5),
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_money_as_exports_write_it(prices, total, separator):
    lines = pd.DataFrame({"item": "tea", "price": prices.split("|")}).rename_axis("order")
    assert worth(io.StringIO(lines.to_csv(sep=separator))) == worth(lines.reset_index()) == total


def worth(lines, **options):
    return wb.mine_itemsets(lines, id="order", item="item", value="price", min_count=1, **options)["value"][0]


def priced(*prices):
    return pd.DataFrame({"order": range(len(prices)), "item": "tea", "price": prices})


def test_marks_are_told_from_the_whole_column_and_true_numbers_stay_as_they_are():
    assert worth(io.StringIO("order;item;price\n1;tea;1.250\n2;tea;2,50\n"), where={"order": 1}) == 1250
    assert worth(priced("1,50", 2.125)) == 3.625


@pytest.mark.parametrize("prices", [("£1", "50p"), ("2", "1.5k"), ("2.00", "3.00 CR"), ("£1", "$1")])
def test_amounts_that_would_be_misread_are_refused(prices):
    with pytest.raises(wb.InputError, match="row 2"):
        worth(priced(*prices))


def test_cleaning_carries_over_by_code_and_by_column(cli, saved):
    first = saved("order,code,name,shop,till\n1,A,Tea,x,1\n1,B,Jam,x,1\n1,P,Postage,x,1\n2,A,Tea,y,1\n", "a.csv")
    later = saved(
        "order,code,name,shop\n1,A,Tea,x\n1,B,Jam,x\n1,P,Shipping,x\n2,A,Tea,y\n3,A,Tea,y\n3,B,Jam,y\n", "b.csv"
    )
    lines = {"id": "order", "item": "code", "label": "name"}
    model = wb.read_transactions(first, **lines, exclude="Postage", where={"shop": "x", "till": 1})
    assert wb.read_transactions(later, like=model).item_counts().to_dict() == {"Tea": 1, "Jam": 1}
    assert wb.read_transactions(later, like=model, exclude="Jam", where={"order <": 3}).item_counts().to_dict() == {
        "Tea": 1
    }
    assert len(wb.read_transactions(later, like=model, where={})) == 3
    wb.write_results(wb.mine_rules(model, min_count=1), rules := first.with_name("rules.json"))
    printed = cli("rules", rules, "--recount", later, "--recount-where", "shop=y", "--format", "csv")[1]
    assert sorted(pd.read_csv(io.StringIO(printed))["confidence"]) == [0.5, 1]


def test_groups_by_comparison_and_time_zones():
    with pytest.raises(wb.InputError, match="two groups"):
        wb.to_transactions(priced(1, 5).assign(order=1), id="order", item="item", group={"price >": 3})
    grouped = wb.to_transactions(priced(1, 5, None), id="order", item="item", group={"price >": 3})
    assert grouped.groups.tolist() == ["the rest", "price > 3", None]
    moments = priced("2024-03-01T10:00+02:00", "2024-03-01T10:00Z")
    assert list(wb.to_transactions(moments, id="order", item="item", where={"price >": "2024-03-01T09:00Z"}).ids) == [1]


@pytest.mark.parametrize(
    "words", ["rules -k 3", "rules --recommend milk --baskets-of 1", "compare --group a --group b"]
)
def test_a_flag_that_would_do_nothing_is_refused(cli, words):
    command, *flags = words.split()
    status, _, said = cli(command, "arff/shop.csv", *flags)
    assert status == 2
    assert flags[0] in said


def test_saved_rules_say_when_their_best_sellers_run_out(tmp_path):
    wb.write_results(wb.mine_rules([[0, 1]] * 2 + [[item] for item in range(80)], min_count=2), tmp_path / "r.json")
    with pytest.warns(UserWarning, match="only the 50 best sellers"):
        wb.read_results(tmp_path / "r.json").recommend([0], k=60, fill=True)


def test_an_amount_that_is_blank_is_told_and_one_that_is_no_number_is_refused():
    text = "order,item,price\n1,tea,2\n1,jam,{}\n"
    with pytest.warns(UserWarning, match="1 line with no amount"):
        assert wb.mine_itemsets(io.StringIO(text.format("")), value="price", min_count=1)["value"].max() == 2
    with pytest.raises(wb.InputError, match=r"line 3.*'free'"):
        wb.to_transactions(io.StringIO(text.format("free")), value="price")
    with pytest.raises(wb.InputError, match="value="):
        wb.mine_rules("arff/shop.csv", min_count=9, top=3, by="value")


def test_the_utilities_of_spmf_are_amounts():
    found = wb.mine_itemsets(io.StringIO("# note: a:b\n3 1 2:9:2 3 4\n\n1 3:11:5 6\n2 4:2:1 1\n"), min_count=2)
    assert dict(zip(found["itemsets"].map(sorted).map("".join), found["value"], strict=True)) == {
        "1": 8,
        "2": 5,
        "3": 8,
        "13": 16,
    }


def test_a_code_is_shown_by_its_commonest_description_and_stays_one_item():
    text = "order,code,name\n1,A1,Tea\n2,A1,Tea\n3,A1,damaged\n1,B2,Jam\n2,C3,Jam\n3,D4,\n"
    options = {"id": "order", "item": "code", "label": "name"}
    baskets = wb.to_transactions(io.StringIO(text), **options)
    assert baskets.item_counts().to_dict() == {"Tea": 3, "D4": 1, "Jam (B2)": 1, "Jam (C3)": 1}
    assert wb.to_transactions(io.StringIO(text), **options, exclude=["Jam", "A1"]).items == ("D4",)
    tea = wb.mine_itemsets(baskets, min_count=3)
    assert tea.recount(io.StringIO("order,code,name\n1,A1,Green tea\n2,A1,Green tea\n3,Z9,Tea\n"))[0].count == 2


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ({"customer": 17850}, "1"), ({"customer": "17850"}, "1"), ({"customer": None}, "3"),
        ({"customer !=": 17850}, "23"), ({"when <": "12:00"}, "1"), ({"when >=": "1:00 pm"}, "3"),
        ({"when <=": "2024-03-02"}, "12"), ({"when": "2024-03"}, "12"),
        ({"customer >": 100, "when >": "2024-03-01"}, "2"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("as_frame", [False, True])
def test_conditions(where, ids, as_frame):
    text = "order,item,customer,when\n1,a,17850.0,2024-03-01 9:05\n2,a,999.0,2024-03-02 12:00\n3,b,,2024-04-01 13:30\n"
    data = pd.read_csv(io.StringIO(text), parse_dates=["when"]) if as_frame else io.StringIO(text)
    assert "".join(map(str, wb.to_transactions(data, id="order", item="item", where=where).ids)) == ids


def test_a_value_that_no_row_has_is_pointed_out():
    with pytest.raises(wb.InputError, match="Did you mean 'North'"):
        wb.to_transactions(ORDERS, **LINES, where={"Region": "north"})
    with pytest.warns(UserWarning, match="no row has 'Suoth'"):
        wb.to_transactions(ORDERS, **LINES, where={"Region": ["North", "Suoth"]})
    with pytest.warns(UserWarning, match="Did you mean 'POST'"):
        wb.to_transactions(ORDERS, **LINES, exclude="POSTS")


def test_tables_and_other_layouts_are_cleaned_too(tmp_path):
    wide = wb.read_arff("arff/boxes.arff").to_pandas().query("`class` == 'wide'").reset_index(drop=True)
    wb.convert("arff/boxes.arff", tmp_path / "boxes.csv")
    for source in ("arff/boxes.arff", tmp_path / "boxes.csv"):
        assert wb.to_transactions(source, bins=3, where={"class": "wide"}) == wb.to_transactions(wide, bins=3)
        wb.convert(source, tmp_path / "wide.arff", where={"class": "wide"})
        assert wb.read_arff(tmp_path / "wide.arff").to_pandas()["width"].tolist() == wide["width"].tolist()
    lists = wb.read_transactions("arff/shop.csv").to_lists()
    expected = [sorted(set(basket) - {"bread"}) for basket in lists]
    for data in (lists, "arff/shop.csv", "arff/shop.arff", "arff/shop_sparse.arff", wb.to_transactions(lists)):
        assert list(map(sorted, wb.to_transactions(data, exclude="bread"))) == expected
    assert "bread" not in wb.run_weka("arff/shop.arff", exclude="bread", engine="native").text


def test_the_item_zero_can_be_excluded():
    baskets = [[0, 1], [0, 2]]
    assert wb.to_transactions(baskets, exclude=0).items == (1, 2)
    assert wb.to_transactions(baskets, exclude=0, like=wb.to_transactions(baskets, exclude=1)).items == (2,)


def test_a_basket_is_in_one_group():
    with pytest.raises(wb.InputError, match=r"line 3.*two groups, 'x' and 'y'"):
        wb.to_transactions(io.StringIO("order,item,shop\n1,a,x\n1,b,y\n"), group="shop")
    table = pd.DataFrame({"tea": [True, False], "jam": [True, True], "shop": ["x", "y"]})
    baskets = wb.to_transactions(table, group="shop")
    assert (baskets.items, baskets[::-1].groups.tolist()) == (("tea", "jam"), ["y", "x"])


def test_the_known_figures_of_online_retail(real_data):
    path, options = (
        real_data / "baskets/online_retail.csv.gz",
        {"id": "InvoiceNo", "item": "StockCode", "quantity": "Quantity"},
    )
    france = wb.read_transactions(path, **options, where={"Country": "France"})
    assert (len(france), len(france.items), france.item_counts().sum()) == (392, 1542, 8373)
    with pytest.warns(UserWarning, match="count as different"):
        found = wb.mine_itemsets(path, **options, value=["Quantity", "UnitPrice"], min_count=500)
    values = dict(zip(found["itemsets"], zip(found["count"], found["value"], strict=True), strict=True))
    asked = ({"22697", "22699"}, {"22697", "22698", "22699"}, {"22386", "85099B"})
    assert [values[frozenset(codes)] for codes in asked] == [(768, 38860.25), (542, 41880.69), (825, 65095.62)]
