"""The reports of checks."""

import io
import re

import pandas as pd

import wekabridge as wb
from tests.report.test_page import downloaded
from tests.verify.test_handed_in import SHOP, explorer


def verdicts(page):
    return [text[2:] for text in page.locator("td.verdict").all_inner_texts()]


def test_each_fault_has_its_row_and_its_mark(opened, saved):
    table = wb.read_arff(SHOP)
    lines, more = (
        explorer(table, "-N 6 -C 0.5").strip().split("\n"),
        wb.run_weka(table, "-N 8 -C 0.5").text.strip().split("\n"),
    )
    lines[-6] = re.sub(r"lift:\(.*?\)", "lift:(9.5)", lines[-6])
    lines[-3] = "4. bread=t <conf:(0.9)>"
    lines += [lines[-1].replace("6. ", "7. "), more[-1]]
    report = wb.check(SHOP, saved("\n".join(lines), "lab.txt"))
    page = opened(report)
    agreeing = ["numbers agree"] * 4
    assert verdicts(page) == ["differs", *agreeing, "duplicate", "surplus", "missing", "unreadable"]
    assert report.to_pandas()["ok"].tolist() == [False, True, True, True, True, False, False]
    assert page.inner_text(".differs").split() == [f"{report.rules['lift'][0]:.4f}", "≠", "9.5"]
    assert page.inner_text("td[data-key=confidence] .beside >> nth=0") == "0.99"
    text = page.inner_text("main")
    assert all(words in text for words in ("lab.txt", "-N 6 -C 0.5", "7 rules given", "two decimals", "Not checked"))
    assert page.evaluate("[...document.querySelectorAll('.scrolls')].every((e) => e.scrollWidth <= e.clientWidth)")
    page.check("#faults-only")
    assert len(verdicts(page)) == len(pd.read_csv(downloaded(page))) == 5
    page.click("[data-row='0']")
    assert "(Weka: 9.5)" in page.inner_text("dialog")


def test_a_rule_that_a_filter_inflated_shows_the_count_of_its_finding(opened):
    data = "@relation r\n@attribute a {n,y}\n@attribute b {n,y}\n@data\ny,?\n?,y\ny,y"
    options = '-F "weka.filters.MultiFilter -F weka.filters.unsupervised.attribute.ReplaceMissingValues"'
    report = wb.check(io.StringIO(data), options=options, algorithm="filtered")
    page = opened(report)
    assert set(verdicts(page)) == {"differs"}
    assert page.inner_text("td[data-key=count] >> nth=0").split() == [str(report.findings[0].recounted), "≠", "3"]


def test_several_runs_and_a_class(opened, cli, tmp_path):
    table, folder = wb.read_arff(SHOP), tmp_path / "class"
    text = explorer(table, "-N 3") + explorer(table, "-N 2 -T 1")
    page = opened(wb.check(SHOP, text))
    page.select_option("#facet", "Run 2")
    assert page.inner_text("#summary").startswith("2 of 5 rows")
    folder.mkdir()
    (folder / "<b>a.txt").write_text(text)
    (folder / "b.txt").write_text(text.replace("1000", "999"))
    assert cli("check", SHOP, "--rules", folder, "-o", tmp_path / "report.html")[0] == 1
    page = opened()
    assert (verdicts(page), page.inner_text("td.file >> nth=0")) == (["agreed", "disagreed"], "<b>a.txt")


def test_a_rule_with_an_unknown_item_has_no_recount(opened, saved):
    text = re.sub(r"(1\. )\w+=", r"\1caviar=", explorer(wb.read_arff(SHOP)))
    page = opened(wb.check(SHOP, saved(text, "lab.txt")))
    assert verdicts(page)[0] == "unknown item"
    assert set(page.locator("#rules tbody tr >> nth=0").locator(".own").all_inner_texts()) == {""}
