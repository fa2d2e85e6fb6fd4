"""What the caller states is obeyed or refused."""

import inspect
import io
import pydoc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import wekabridge as wb
from tests.results import as_sets, spelled
from wekabridge.api.options import CheckOptions
from wekabridge.cli.arguments import READING
from wekabridge.storage.tables import decoded_column

ORDERS = "order,item,qty\n1,a,2\n1,b,1\n2,a,0\n3,c,-1\n4,b,1\n4,c,-1\n"
ARFF = "@relation r\n@attribute a {t}\n@data\nt\n"


def read(text, **options):
    return wb.read_transactions(io.StringIO(text), **options)


def test_a_line_of_no_quantity_is_no_purchase_and_an_order_of_such_lines_no_basket():
    frame = pd.read_csv(io.StringIO(ORDERS))
    for baskets in (read(ORDERS, quantity="qty"), wb.to_transactions(frame, quantity="qty")):
        assert (spelled(baskets), baskets.items, list(map(int, baskets.ids))) == ("ab|b", ("a", "b"), [1, 4])


@pytest.mark.parametrize("header", ["order,item,qty", "tilaus,tuote,kpl"])
def test_returns_are_asked_about_wherever_they_stand(header):
    order, item, quantity = header.split(",")
    text = f"{header}\n" + "".join(f"{at // 2},{'abc'[at % 3]},1\n" for at in range(60_000)) + "C7,a,-1\n"
    with pytest.raises(wb.AmbiguousError, match="line 60002") as error:
        read(text, id=order, item=item)
    assert [options.get("quantity") for options in error.value.readings] == [quantity, None]
    assert [len(read(text, **options)) for options in error.value.readings] == [30_000, 30_001]


def test_the_first_paste_settles_returns_too(real_data):
    path = real_data / "baskets/online_retail.csv.gz"
    with pytest.raises(wb.AmbiguousError) as error:
        wb.read_transactions(path)
    assert {len(wb.read_transactions(path, **options)) for options in error.value.readings[:4]} == {20728, 25900}


def test_a_melted_one_hot_table_is_asked_about():
    with pytest.raises(wb.AmbiguousError) as error:
        read(text := "order,item,value\n1,a,1\n1,b,0\n2,a,0\n2,b,1\n")
    assert spelled(read(text, **error.value.readings[0])) == "a|b"


def test_a_quantity_that_is_none_is_located():
    with pytest.raises(wb.InputError, match="line 3: 'qty' holds 'many'"):
        read("order,item,qty\n1,a,2\n1,b,many\n", quantity="qty")


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda: wb.read_table(io.StringIO("a,b\nx,y\n"), lowercase=True, item="nope"), "ask for baskets"),
        (lambda: wb.mine_rules(wb.mine_itemsets([["a"]], min_count=1), bogus=1), "unknown argument `bogus=`"),
        (lambda: wb.mine_rules(wb.mine_itemsets([["a"]], min_count=1), id="x"), "`id=` does not apply to Itemsets"),
        (lambda: read("a,b\n", sheet="one"), "`sheet=` does not apply to text"),
        (lambda: read(ARFF, separator=";"), "`separator=` does not apply to ARFF"),
        (lambda: read(ARFF, header=False), "`header=` does not apply to ARFF"),
        (lambda: read("é,b\n", encoding="cp1251"), "open as text"),
        (lambda: read('[{"a": 1}]', header=False), "`header=False` does not apply"),
        (lambda: read(ORDERS, layout="basket", quantity="qty"), "do not go together"),
        (lambda: read(ORDERS, layout="long", bins=3), "do not go together"),
        (lambda: read(ORDERS, id="order", item="order"), "named twice"),
        (lambda: read(ORDERS, header="no"), "True or False"),
        (lambda: read("a,b\nx,y\nx,z\n", bins="many"), "`bins=` takes"),
        (lambda: wb.to_transactions(pd.DataFrame({"a": [True]}), skip_rows=1), "does not apply to data in memory"),
        (lambda: wb.to_transactions(wb.to_transactions([["a"]]), id="x"), "read already"),
        (lambda: wb.to_transactions(sparse.eye(2), ignore=1), "a sparse matrix"),
        (lambda: wb.to_transactions(["a b"], layout="words", id=1), "a list of texts"),
    ],
)
def test_an_option_that_cannot_be_obeyed_is_refused(call, problem):
    with pytest.raises(wb.InputError, match=problem):
        call()


def test_a_stated_layout_ends_the_guessing_at_ids():
    assert read("T1,a,b\nT2,a\nT3,b\n", layout="basket")[0] == ["T1", "a", "b"]
    assert spelled(read("T1,a,b\nT2,a\nT3,b\n", layout="basket", id=1)) == "ab|a|b"


def test_lowercase_is_obeyed_in_every_form():
    assert wb.read_table(io.StringIO("a,b\nX,1\nx,2\n"), lowercase=True).attributes[0].labels == ("x",)
    assert wb.to_transactions([["Tea"], ["tea"]], lowercase=True).items == ("tea",)
    flags = pd.DataFrame({"Tea": [True, True], "tea": [True, False]})
    assert wb.to_transactions(flags, lowercase=True).to_lists() == [["tea"], ["tea"]]


@pytest.mark.parametrize(
    ("text", "pair", "option", "joined"),
    [
        ("Milk,tea\nmilk\n", "'Milk' and 'milk' count as different items", "lowercase", [{"milk", "tea"}, {"milk"}]),
        (
            "Ｂ１,tea\nB1,tea\ntea\n",
            "'B1' and 'Ｂ１' count as different items",
            "fold_width",
            [{"B1", "tea"}, {"B1", "tea"}, {"tea"}],
        ),
        ("order,item\n1,a\n１,b\n1,a\n", "'1' and '１' count as different orders", "fold_width", [{"a", "b"}]),
    ],
)
def test_twins_are_named_with_the_option_that_joins_them(text, pair, option, joined):
    with pytest.warns(UserWarning, match=f"{pair}; `{option}=True`") as caught:
        read(text)
    assert caught[0].filename == __file__
    assert as_sets(read(text, **{option: True})) == joined


def test_full_width_digits_among_numbers():
    with pytest.raises(wb.InputError, match="fold_width=True"):
        wb.read_table(io.StringIO("a,b\n1,x\n２,y\n"))
    assert decoded_column(wb.read_table(io.StringIO("a,b\n1,x\n２,y\n"), fold_width=True), 0) == [1, 2]


def test_one_flag_makes_all_coded_columns_nominal(cli, saved):
    codes = np.random.default_rng(0).integers(1, 5, (40, 12))
    pd.DataFrame(codes, columns=list("abcdefghijkl")).to_csv(path := saved(""), index=False)
    assert "--layout table --nominal all" in cli("describe", path)[2]
    assert "40 baskets, 48 items" in cli("describe", path, "--nominal", "all")[2]
    assert {attribute.kind for attribute in wb.read_table(path, nominal="all").attributes} == {"nominal"}


def test_an_offer_keeps_a_hostile_column_name_as_text(cli, saved):
    error = cli("describe", saved("order,`rm -rf`$(x),$y\n1,a,c\n1,b,d\n2,a,d\n2,b,c\n"))[2]
    assert "--item '`rm -rf`$(x)'" in error


def test_every_option_shows_in_help_and_is_a_flag():
    options = set(wb.ReadOptions.__annotations__)
    assert set(READING) == options
    functions = [getattr(wb, name) for name in wb.__all__ if inspect.isfunction(getattr(wb, name))]
    takers = [
        each
        for each in functions
        if inspect.getfullargspec(each).kwonlyargs.count("layout") and each.__name__ != "write_transactions"
    ]
    assert {wb.read_transactions, wb.mine_rules, wb.check, wb.convert, wb.describe} <= set(takers)
    for function in takers:
        assert options <= set(inspect.signature(function).parameters)
        assert "quantity : the column of quantities" in pydoc.render_doc(function)


def test_every_measure_has_typed_bounds():
    assert {f"{side}_{name}" for side in ("min", "max") for name in wb.measures.BY_NAME} <= set(
        CheckOptions.__annotations__
    )
