"""The report of rules, used in a browser and held to Python's answers."""

import io
import math
import random
import re
import shutil

import pandas as pd
import pypdf
import pytest

import wekabridge as wb
from tests import brute_force
from wekabridge.report import rules_page

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def shop():
    return wb.mine_rules("arff/shop.csv", min_support=0.02, min_confidence=0.3)


def pick(page, name, place="either"):
    page.select_option("#place", place)
    page.fill("#item", name)
    page.press("#item", "Enter")


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    return download.value.path()


def shown_items(page, row=0):
    return page.locator("#rules tbody tr").nth(row).locator(".item").all_text_contents()


def test_it_opens_with_the_findings_and_says_what_it_rests_on(opened, shop):
    page = opened(shop.without_redundant().top(30, "lift"))
    first, basis = page.locator("section").all_inner_texts()[:2]
    assert wb.discover("arff/shop.csv")["rule"][0][1:] in first
    for words in ("shop.csv", "a basket a line", "support at least 0.02", "a shorter one", "the best 30; by lift"):
        assert words in basis
    page.click("[data-finding='0']")
    assert "log2(" in page.inner_text("dialog")


def test_filters_sorts_and_downloads_equal_pythons(opened, shop):
    page, rng = opened(shop), random.Random(0)
    arguments = {"either": "containing", "left": "in_antecedent", "right": "in_consequent", "neither": "without"}
    for place in [*arguments] * 2:
        page.click("#reset")
        item, by, bounded = (
            rng.choice(["bread", "pasta", "milk"]),
            *rng.sample(["lift", "support", "leverage", "jaccard"], 2),
        )
        least = sorted(shop[bounded])[len(shop) // 3]
        pick(page, item, place)
        page.select_option("#further", bounded)
        page.fill(f"#min-{bounded}", repr(least))
        page.fill("#max-confidence", "0.9")
        page.select_option("#sort", by)
        expected = shop.filter(**{arguments[place]: item, f"min_{bounded}": least}, max_confidence=0.9).sort(by)
        page.reload()
        page.wait_for_selector("body[data-ready]")
        assert re.fullmatch(
            f"(?i){len(expected):,} of {len(shop):,} rules: .* Sorted by {by}, highest first.",
            page.inner_text("#summary"),
        )
        assert wb.read_results(downloaded(page)) == expected
        assert set(shown_items(page)) == expected[0].antecedent | expected[0].consequent


def test_every_measure_equals_pythons(opened):
    rules = wb.mine_rules(
        [[*each, "all"] for each in brute_force.random_baskets(5, 5, [30])], min_count=1, min_confidence=0
    )
    values = opened(rules).evaluate(
        """async () => {
            const rules = await (await import("report/rules")).loadRules(JSON.parse(content.textContent));
            return Object.fromEntries(rules.measures.map((key) => [key, Array.from(rules.column(key))]));
        }"""
    )
    assert values.keys() == {*wb.measures.BY_NAME, "count", "size"}
    for name, own in values.items():
        assert own == pytest.approx(rules[name].tolist(), nan_ok=True), name


def test_the_filled_in_formulas_give_their_results(opened, shop):
    page = opened(shop, {"permissions": ["clipboard-read", "clipboard-write"]})
    page.focus("button.rule >> nth=7")
    page.keyboard.press("Enter")
    rule, functions = shop.sort("lift")[7], {"log2": math.log2, "sqrt": math.sqrt}
    for step in page.locator(".step").all():
        _, filled, result = step.locator("pre").text_content().split("\n= ")
        python = re.sub(r"\|(.*)\|", r"abs(\1)", filled).replace(")(", ")*(").replace("^", "**")
        assert eval(python, functions) == pytest.approx(float(result), abs=1e-6)
        assert float(result) == pytest.approx(getattr(rule, step.get_attribute("data-measure")), abs=1e-6)
    page.click("#copy")
    assert f"{rule.count} / {rule.antecedent_count}" in page.evaluate("navigator.clipboard.readText()")
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.className") == "rule"


def test_items_are_picked_whole_and_emoji_by_name(opened):
    names = ["ham", "hamburger meat", "butter", "milk", "butter milk", "🍕", "☕", "biscuits"]
    page = opened(wb.mine_rules([names, []], min_count=1, max_size=2))
    for typed, meant in {
        "ham": "ham",
        "Butter milk": "butter milk",
        "pizza": "🍕",
        "hot beverage": "☕",
        "biscuits=t": "biscuits",
    }.items():
        page.click("#reset")
        pick(page, typed)
        assert page.inner_text("#summary").startswith(f"14 of 56 rules: “{meant}” on either side")


def test_names_stay_text_everywhere(opened):
    names = ["</script>", "<img src=x onerror=alert(1)>", "<b>{{title}}&amp;", '=1+1,"x"', "Tea, green"]
    rules = wb.mine_rules([names] * 30 + [names[:3], names[1:], names[::2]] * 3 + [[]] * 30, min_count=1, max_size=3)
    page = opened(rules, title="</title><i>")
    assert page.inner_text("h1") == "</title><i>"
    assert set(page.locator(".item").all_text_contents()) == set(names)
    assert {"</script>", "<b>{{title}}&amp;"} & set(page.locator("#graph .textpoint").all_text_contents())
    assert wb.read_results(path := downloaded(page)) == rules.sort("lift")
    assert all(cell[0] == "[" for cell in pd.read_csv(path)["antecedents"])


def test_a_point_a_node_and_a_cell_lead_to_their_rule_and_follow_the_selection(opened, shop):
    page = opened(shop)
    pick(page, "cheese", "left")
    page.wait_for_selector("body[data-ready]")
    for selector in (
        "#scatter .point >> nth=-1",
        "#graph .trace:last-child .point >> nth=0",
        "#matrix button >> nth=0",
    ):
        page.locator(selector).scroll_into_view_if_needed()
        page.hover(selector, force=True)
        page.click(selector, force=True)
        assert "cheese" in page.inner_text("dialog[open] h2").partition("⇒")[0]
        page.keyboard.press("Escape")


def test_a_percentage_and_a_slip_get_a_hint(opened, shop):
    page = opened(shop)
    page.fill("#min-confidence", "50")
    page.fill("#min-lift", "high")
    assert page.inner_text("#summary").startswith(f"{len(shop.filter(min_confidence=0.5)):,} of")
    assert re.search("(?s)taken as 50%.*not a number", page.inner_text("#bounds"))


def test_on_a_phone_nothing_is_too_wide_and_a_swipe_over_a_plot_scrolls(opened, shop):
    page = opened(shop, PHONE)
    assert page.evaluate("[...document.querySelectorAll('html, .scrolls')].every((e) => e.scrollWidth <= 390)")
    page.locator("#scatter").scroll_into_view_if_needed()
    box, before, device = (
        page.locator("#scatter .plot").bounding_box(),
        page.evaluate("scrollY"),
        page.context.new_cdp_session(page),
    )
    for step, kind in enumerate(["touchStart", *["touchMove"] * 8]):
        device.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 180, "y": box["y"] + 250 - 20 * step}]}
        )
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function(f"() => scrollY > {before} + 50")


def test_print_has_every_selected_row_and_column(opened, shop):
    page = opened(shop)
    pick(page, "salsa")
    printed = "\n".join(each.extract_text() for each in pypdf.PdfReader(io.BytesIO(page.pdf(format="A4"))).pages)
    expected = shop.filter(containing="salsa")
    assert len(expected) > 20
    assert printed.count("⇒") >= len(expected)
    assert printed.count("Leverage Conviction MI") > 3  # on each page of the table
    assert [value for value in expected["mutual_information"] if value > 0.001 and f"{value:.4f}" not in printed] == []


def test_past_the_limit_it_says_which_rules_it_lacks(opened, shop, monkeypatch):
    monkeypatch.setattr(rules_page, "MOST_RULES", 100)
    page = opened(shop)
    count = int(re.search(r"those in (\d+) baskets or fewer", page.inner_text("#listing"))[1])
    assert wb.read_results(downloaded(page)) == shop.filter(min_count=count + 1).sort("lift")


def test_a_recount_names_both_files_and_shows_both_values(opened, cli, saved, tmp_path):
    first, second = saved("a,b\n" * 3 + "c,d\n", "a.csv"), saved("a,b\na,e\nf,g\nf,g\n", "b.csv")
    assert cli("report", first, "--recount", second, "--min-count", 2, "-o", tmp_path / "report.html")[0] == 0
    page = opened()
    assert page.inner_text("h1") == "Association rules in a.csv, counted on b.csv"
    assert "4 baskets and 5 items" in page.inner_text("main")
    assert page.inner_text("td[data-key=lift] >> nth=0").split() == ["2.0000", "1.3333"]


def test_values_and_a_comparison(opened):
    options = {"id": "Invoice", "item": "Code", "label": "Description", "quantity": "Quantity", "group": "Region"}
    orders = wb.read_transactions("arff/orders.csv", **options, value=["Quantity", "Price"], exclude="POST")
    rules = wb.mine_rules(orders, min_count=20, significant=0.05, min_lift=1)
    page = opened(rules)
    pick(page, "T10")
    page.click("[data-sort=value]")
    expected, frame = rules.filter(containing="Teapot").sort("value"), pd.read_csv(downloaded(page))
    assert frame["value"].tolist() == expected["value"].tolist()
    assert frame["adjusted_p_value"].tolist() == pytest.approx(expected["adjusted_p_value"].tolist(), rel=1e-9, abs=0)
    compared = wb.compare(orders)
    page = opened([compared, wb.compare_items(orders)])
    assert page.inner_text("td[data-key=lift] .beside").startswith(f"{compared['lift_b'][0]:.4f}")
    page.click("[data-row='0']")
    assert page.locator("dialog h3").all_inner_texts() == [compared["group_a"][0], compared["group_b"][0]]


def test_reports_of_findings_saved_rules_and_nothing(opened, cli, shop, tmp_path):
    findings = wb.discover("arff/shop.csv", 4, direction="negative", alpha=1)
    assert opened(findings).locator("[data-finding]").count() == len(findings)
    wb.write_results(shop, tmp_path / "rules.json")
    assert opened(tmp_path / "rules.json").inner_text("#summary").startswith(f"{len(shop):,} rules")
    assert cli("report", "arff/shop.csv", "--min-support", 0.9, "-o", tmp_path / "report.html")[0] == 0
    assert "the best support is" in opened().inner_text("main")
    assert "No association differs" in opened(wb.compare([["a"]], [["a"]])).inner_text("main")


def test_a_few_huge_baskets_leave_the_chart_of_sizes_readable():
    sizes = wb.plots.basket_sizes([[1]] * 50 + [list(range(5000))]).data[0]
    assert (len(sizes.x) < 50, sizes.y[0], sizes.y[-1]) == (True, 50, 1)


def test_firefox_opens_it_from_disk(shop, tmp_path):
    from selenium import webdriver
    from selenium.webdriver.support.wait import WebDriverWait

    programs = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not all(programs):
        pytest.skip("Firefox or geckodriver is not on PATH")
    wb.write_report(shop, tmp_path / "report.html")
    options = webdriver.FirefoxOptions()
    options.binary_location = programs[0]
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(programs[1])) as firefox:
        firefox.get((tmp_path / "report.html").as_uri())
        WebDriverWait(firefox, 30).until(lambda page: page.find_elements("css selector", "#scatter .point"))
        firefox.find_element("id", "item").send_keys("salsa", webdriver.Keys.ENTER)
        firefox.refresh()
        expected = f"{len(shop.filter(containing='salsa'))} of"
        WebDriverWait(firefox, 30).until(lambda page: page.find_element("id", "summary").text.startswith(expected))


def test_the_cut_to_the_best_is_told_where_it_took_effect(opened):
    best = {"min_count": 20, "top": 30, "by": "lift"}
    for rules, is_cut_last in (
        (wb.mine_rules("arff/shop.csv", **best, significant=0.05, non_redundant=True), True),
        (wb.mine_rules("arff/shop.csv", **best).significant(), False),
    ):
        text = opened(rules).inner_text("main")
        assert (text.index("if chance explains them") < text.index("30 best by lift")) == is_cut_last
