"""What is written reads back the same with no options, or the writer says which it needs, or refuses."""

import ast
import random
import re
import warnings

import pandas as pd
import pytest

import wekabridge as wb
from tests.results import as_sets

POOLS = [
    ["tea", "jam", "rye", "oats"],
    ["id", "item", "items", "order", "Item 1", "Item 2", "total", "Total"],
    ["0", "1", "2", "3", "-1", "0.5", "007"],
    ["t", "f", "yes", "no", "NA", "x"],
    ["cheese, blue", "wine, red", "wine, white", "a|b", "x;y", "whole milk", "milk"],
    ["T1", "T2", "T3", "B12", "2024-03-01", "a: b"],
    ["[a]", "{b}", "'c'", '"d"', "<html>", "@relation", "% e", "# f", "sep=;", "🍕", "🍺🍕", "(g)"],
]


def written(write, *arguments, **options):
    """The options that the writer says reading will need."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        write(*arguments, **options)
    notes = re.findall("pass `(.*)`", "".join(str(each.message) for each in caught))
    call = ast.parse(f"f({''.join(notes)})", mode="eval").body
    return {each.arg: ast.literal_eval(each.value) for each in call.keywords}


@pytest.mark.filterwarnings("ignore:.*count as different")
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".dat", ".xlsx", ".parquet", ".arff"])
@pytest.mark.parametrize("layout", ["basket", "long", "onehot"])
def test_random_baskets(tmp_path, suffix, layout):
    path, refused, needy = tmp_path / f"out{suffix}", 0, 0
    for seed in range(80):
        rng = random.Random(seed)
        pool, most = rng.choice(POOLS), rng.choice([1, 2, 4])
        baskets = [rng.sample(pool, rng.randint(1, most)) for _ in range(rng.choice([1, 2, 3, 6, 30]))]
        given = {f"o{at}": basket for at, basket in enumerate(baskets)} if seed % 3 == 0 else baskets
        try:
            options = written(wb.write_transactions, given, path, layout=layout)
        except wb.InputError:
            refused += 1
            continue
        needy += bool(options)
        assert as_sets(wb.read_transactions(path, **options)) == as_sets(baskets), seed
    assert (refused < 4, needy < 25) == (True, True), (refused, needy)


@pytest.mark.parametrize(
    ("baskets", "layout", "name"),
    [
        ([["cheese, blue"], ["wine, red"], ["wine, white"]], "long", "out.csv"),
        ([["tea"]] * 3, "long", "out.parquet"),
        ([["jam"]] * 2, "onehot", "out.csv"),
        ([["id"], ["items"]], "basket", "out.arff"),
    ],
)
def test_small_files_need_no_option(tmp_path, baskets, layout, name):
    assert written(wb.write_transactions, baskets, tmp_path / name, layout=layout) == {}
    assert wb.read_transactions(tmp_path / name).to_lists() == baskets


def test_convert_notes_the_option(cli, saved, tmp_path):
    error = cli("convert", saved("id,item\n1,T1\n1,a\n2,T2\n2,a\n3,T3\n3,b\n"), tmp_path / "out.txt")[2]
    assert "To read this file back the same, pass --layout basket." in error


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_table_whose_labels_look_like_numbers(tmp_path, suffix):
    data = wb.Dataset.from_pandas(pd.DataFrame({"1": ["1", "2"], "2": [1.0, 2.0]}), relation="out")
    options = written(wb.write_table, data, tmp_path / f"out{suffix}")
    assert options == {"header": True, "nominal": ["1"]}
    assert wb.read_table(tmp_path / f"out{suffix}", **options) == data
