"""Forms that real basket files take. `cases/expected.tsv` says what each must do."""

import csv
import json
import shlex
from pathlib import Path

import pytest

import wekabridge as wb

FOLDER = Path(__file__).parent / "cases"
with (FOLDER / "expected.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def cases(*musts):
    return pytest.mark.parametrize(
        "case", [each for each in CASES if each["must"] in musts], ids=lambda case: case["file"]
    )


def right(case):
    return wb.read_transactions(FOLDER / case["file"], **json.loads(case["right options"]))


@cases("read", "either", "ask", "given")
def test_the_right_options_give_the_right_baskets(case):
    baskets = right(case)
    found = len(baskets), len(baskets.items), baskets.item_counts().sum()
    assert found == (int(case["baskets"]), int(case["items"]), int(case["sum of sizes"]))


@cases("either", "ask")
def test_a_doubtful_file_is_read_right_or_the_right_reading_is_offered(case):
    try:
        offered = [wb.read_transactions(FOLDER / case["file"])]
        assert case["must"] == "either"
    except wb.AmbiguousError as error:
        offered = [wb.read_transactions(FOLDER / case["file"], **options) for options in error.readings]
    assert right(case).to_lists() in [baskets.to_lists() for baskets in offered]


@cases("either", "ask")
def test_each_offer_can_be_pasted_into_a_shell_and_gives_the_baskets_shown(case, cli):
    status, _, error = cli("describe", FOLDER / case["file"])
    lines = error.splitlines()
    offers = [(line, lines[at + 2]) for at, line in enumerate(lines) if line.startswith("  --")]
    assert bool(offers) == (status == 2)
    for flags, shown in offers:
        status, out, _ = cli("describe", FOLDER / case["file"], *shlex.split(flags), "--format", "json")
        assert status == 0
        assert all(repr(item) in shown for item in sorted(json.loads(out)["first_baskets"][0])[:3])


@pytest.mark.parametrize(
    ("name", "items"),
    [
        ("numpy_list_cells.csv", {"tea", "jam", "rye", "oat milk"}),
        ("spmf_names_between_rows.txt", {"tea", "jam", "rye"}),
        ("spmf_minus_one.txt", {"4", "7", "9"}),
        ("list_of_lists.json", {"tea", "jam", "rye", "oats"}),
        ("single_quoted_items.txt", {"tea", "jam", "rye", "oats"}),
        ("saved_by_weka.csv", {"oat milk", "tea", "total=low", "total=very high"}),
        ("gbk_order_lines.csv", {"牛奶", "面包", "鸡蛋", "苹果"}),
    ],
)
def test_item_names(name, items):
    assert set(wb.read_transactions(FOLDER / name).items) == items


def test_the_reading_names_an_encoding_other_than_utf8():
    baskets = wb.read_transactions(FOLDER / "cp1251_baskets.csv")
    assert baskets.reading == "a basket a line, comma-separated, encoded as cp1251"
    assert {"молоко", "хлеб"} <= set(baskets.items)


@pytest.mark.parametrize(("name", "what"), [("sign_in_page.csv", "a web page"), ("spmf_itemset_output.txt", "results")])
def test_what_is_not_data_is_named(name, what):
    with pytest.raises(wb.InputError, match=f"{name}: it is .*{what}"):
        wb.read_transactions(FOLDER / name)
