"""Numeric columns in a pasted text, whose intervals may or may not be those of its filters."""

import re

import pytest

import wekabridge as wb

STUDENTS = "arff/students.csv"


def explorer_text(options):
    table = wb.apply_filters(STUDENTS, "Remove -R 1", "Discretize -B 3")
    text = wb.run_weka(table, options).text
    return f"Scheme: weka.associations.Apriori {options}\nRelation: {table.relation}\nInstances: 120\n{text}"


@pytest.mark.parametrize("edit", [("-B3", "-B4"), ("7.933333", "7.933999")])
def test_intervals_that_the_named_filters_do_not_give_are_a_finding(edit):
    honest = explorer_text("-N 3")
    assert wb.check(STUDENTS, honest).ok
    assert "other edges" in wb.check(STUDENTS, honest.replace(*edit)).findings[0].cause


def test_an_edge_that_differs_by_its_rounding_is_no_finding():
    assert wb.check(STUDENTS, explorer_text("-N 3").replace("7.933333", "7.933334")).ok


def test_the_only_printed_interval_of_a_column_stays_in_its_items_name():
    report = wb.check(STUDENTS, "1. hours='(7.933333-inf)' 44 ==> result=pass 40    conf:(0.91)")
    assert report.rules[0].antecedent == {"hours='(7.933333-inf)'"}


def test_an_itemset_that_was_deleted_from_the_listing_is_a_finding():
    honest = explorer_text("-N 3 -I")
    assert wb.check(STUDENTS, honest).ok
    findings = wb.check(STUDENTS, re.sub(r"(?m)^homework=all \d+\n", "", honest)).findings
    assert [finding.field for finding in findings] == ["itemsets listed"]


def test_output_of_a_converted_file_checks_with_the_same_bins(tmp_path):
    wb.convert(STUDENTS, tmp_path / "cut.arff", bins=3)
    text = wb.run_weka(tmp_path / "cut.arff", "-N 30 -C 0.6").text
    assert "id=" in text
    assert wb.check(STUDENTS, text, bins=3).ok


def test_rules_that_fit_no_data_say_that_filters_may_be_the_cause():
    report = wb.check(STUDENTS, "1. hours_binarized=1 44 ==> result=pass 40    conf:(0.91)")
    assert any("names no filters" in note for note in report.notes)


@pytest.mark.parametrize("items", [["a", "b c", "it's"], [1, 2, 3]])
def test_lists_as_pandas_prints_them_are_sets(tmp_path, items):
    baskets = [items] * 3 + [items[:1]]
    wb.mine_rules(baskets, min_count=2).to_pandas(sets="lists").to_csv(tmp_path / "rules.csv", index=False)
    assert wb.check(baskets, tmp_path / "rules.csv").ok
