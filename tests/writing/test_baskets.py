import csv
import random

import openpyxl
import pytest

import wekabridge as wb
from tests.results import as_sets

ITEMS = [
    "milk",
    "whole milk",
    'say "hi"',
    "a,b",
    "x;y",
    "a|b",
    "007",
    "NA",
    "=1+1",
    "'=x",
    "-5",
    "@home",
    "é🍕",
    "# one",
    "two\nlines",
]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".dat", ".csv.gz", ".xlsx", ".parquet", ".arff"])
@pytest.mark.parametrize("layout", ["basket", "long", "onehot"])
def test_baskets_read_back_the_same(tmp_path, suffix, layout):
    for seed in range(4):
        rng, path = random.Random(seed), tmp_path / f"baskets{suffix}"
        least = layout == "basket" and suffix not in (".parquet", ".arff")
        baskets = [rng.sample(ITEMS, rng.randint(least, 1 if seed == 0 else 5)) for _ in range(30)]
        wb.write_transactions(baskets, path, layout=layout)
        assert as_sets(wb.read_transactions(path, **({} if suffix == ".arff" else {"layout": layout}))) == as_sets(
            baskets
        )


@pytest.mark.parametrize("layout", ["long", "onehot"])
def test_ids_are_written_where_the_layout_has_them(tmp_path, layout):
    wb.write_transactions({"o1": ["a", "b"], "o2": [], "o3": ["b"]}, tmp_path / "out.csv", layout=layout)
    assert wb.read_transactions(tmp_path / "out.csv").ids.tolist() == ["o1", "o2", "o3"]


def test_items_that_take_every_name_for_the_ids_are_refused(tmp_path):
    with pytest.raises(wb.InputError, match="no name for the column of ids"):
        wb.write_transactions({"o1": ["id", "basket id", "transaction id", "tid"]}, tmp_path / "o.csv", layout="onehot")


@pytest.mark.parametrize("layout", ["basket", "long", "onehot"])
def test_a_formula_stays_text(tmp_path, layout):
    for suffix in (".csv", ".xlsx"):
        wb.write_transactions([["=1+1", "@x", "+a"]], tmp_path / f"out{suffix}", layout=layout)
    with (tmp_path / "out.csv").open() as file:
        written = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", "'@x", "'+a"} <= written
    assert not any(cell.startswith(("=", "@", "+")) for cell in written)
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row]
    assert [cell.data_type for cell in cells if cell.value == "=1+1"] == ["s"]
