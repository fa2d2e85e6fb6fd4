"""Weka's text after people and their programs have been at it."""

import re

import docx
import fpdf
import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules

import wekabridge as wb
from tests.verify.test_handed_in import BOXES, SHOP, explorer


@pytest.fixture(scope="module")
def honest():
    return explorer(wb.read_arff(SHOP), "-N 10 -C 0.5")


@pytest.mark.parametrize(
    ("printed", "retyped"),
    [
        (r"L\(2\): \d+", "L(2): **99**"),
        (r"L\(2\): \d+", "L(2) = 99"),
        (r"Minimum support: .*", "Minimum Support: 0.45 (6 instances)"),
        (r"Minimum support: .*", "Minimum support: 0.45"),
        (r"performed: \d+", "performed : 99"),
        (r"performed: \d+", "performed:\n99"),
        (r"(performed: \d+)", r"\1\nNumber of cycles performed: 99"),
        (r"Instances: .*", "Instances: 1,400"),
        (r"Minimum metric .*", "Minimum confidence: 0.2"),
        (r"<confidence>", "<lift>"),
        (r"(conv:\S+)", r"\1 supp:(0.9)"),
        (r" lift:", " lift:(9.56) lift:"),
        (r"\Z", "Butter goes with bread, with lift 9.56."),
    ],
)
def test_a_retyped_number_is_a_finding_or_is_listed(honest, printed, retyped):
    assert not wb.check(SHOP, honest).unchecked
    report = wb.check(SHOP, re.sub(printed, retyped, honest, count=1))
    assert report.findings or report.unchecked


def test_a_rule_of_another_experiment_is_not_held_against_the_run(honest):
    by_lift = wb.run_weka(SHOP, "-N 12 -T 1").text.strip().splitlines()
    cut = honest[: honest.index(" 4. ")] + "...\n"
    for text in (f"{cut}\nBy lift I got:\n{by_lift[-4]}", f"{honest}\nBy lift I got:\n{by_lift[-2]}"):
        report = wb.check(SHOP, text)
        assert (report.ok, len(report.runs)) == (True, 2)


def test_a_terminal_may_wrap_anywhere(honest):
    for width in range(45, 100):
        lines = (line[at : at + width] for line in honest.splitlines() for at in range(0, len(line) or 1, width))
        report = wb.check(SHOP, "\n".join(lines))
        assert (report.ok, len(report.rules)) == (True, 10), width


def test_a_page_may_break_within_a_rule(honest, tmp_path):
    class Numbered(fpdf.FPDF):
        def header(self):
            self.cell(0, 10, "Lab 3", new_x="LMARGIN", new_y="NEXT")

        def footer(self):
            self.cell(0, 10, str(self.page_no()))

    pages = Numbered(format=(140, 110))
    pages.set_font("Courier", size=10)
    pages.add_page()
    pages.multi_cell(0, 7, honest, align="L")
    pages.output(tmp_path / "lab.pdf")
    assert wb.check(SHOP, tmp_path / "lab.pdf").complete


def test_words_arrows_quotes_and_tables(tmp_path):
    text = explorer(wb.apply_filters(BOXES, "Discretize -B 3")).replace("='", "=‘").replace("'", "’")
    document = docx.Document()
    for line in text.splitlines():
        left, arrow, right = line.partition("==>")
        paragraph = document.add_paragraph(left)
        if arrow:
            symbol = f'<w:sym {docx.oxml.ns.nsdecls("w")} w:font="Wingdings" w:char="F0E8"/>'
            paragraph.add_run()._r.append(docx.oxml.parse_xml(symbol))
            paragraph.add_run(right)
    for cell, content in zip(document.add_table(1, 2).rows[0].cells, ("a=t ==> b=t", "0.9"), strict=True):
        cell.text = content
    document.save(tmp_path / "lab.docx")
    report = wb.check(BOXES, tmp_path / "lab.docx")
    assert (report.complete, len(report.unchecked)) == (True, 1)


def test_a_heading_alone_and_a_picture_get_no_verdict(honest, tmp_path):
    (tmp_path / "heading.txt").write_text(honest.partition("Apriori\n===")[0])
    (tmp_path / "shot.png").write_bytes(b"\x89PNG\r\n")
    grades = wb.check_all(SHOP, tmp_path)
    assert grades["verdict"].tolist() == ["unchecked", "unchecked"]
    assert "picture" in grades["first_finding"][1]


def test_rules_about_dummy_columns():
    table = pd.DataFrame({"sky": ["sun", "sun", "rain"], "coat": ["none", "none", "thick"]})
    rules = association_rules(apriori(pd.get_dummies(table), 0.3, use_colnames=True))
    assert wb.check(table, rules, layout="table").ok
