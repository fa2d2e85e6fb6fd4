import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

import wekabridge as wb

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def opened(browser, path):
    page, trouble = browser.new_page(offline=True), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on(
        "request",
        lambda request: request.url.startswith(("data:", path.as_uri())) or trouble.append(request.url),
    )
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-ready]")
    yield page
    page.close()
    assert trouble == []


def column(page, position):
    return page.locator(f"#rules tbody td:nth-child({position})").all_inner_texts()


def test_searching_sorting_and_filtering(browser, tmp_path):
    rules = wb.mine_rules("arff/shop.csv", min_support=0.03, min_confidence=0.5)
    wb.write_report(rules, tmp_path / "report.html")
    with opened(browser, tmp_path / "report.html") as page:
        assert page.locator(".js-plotly-plot").count() == 5
        page.click("#rules th:has-text('support')")
        expect(page.locator("#rules tbody td:nth-child(3)").first).to_have_text(f"{rules.measure('support').max():.4f}")
        page.fill("input[type=search]", "salsa")
        matching = rules.filter(containing="salsa")
        expect(page.locator(".dt-info")).to_contain_text(f"of {len(matching)} entries (filtered")
        page.fill("#min-confidence", "0.9")
        expect(page.locator(".dt-info")).to_contain_text(
            f"of {len(matching.filter(min_confidence=0.9))} entries (filtered"
        )


def test_items_stay_text_in_the_table_and_the_plots(browser, tmp_path):
    names = ["<script>", "</script>", "<img src=x onerror=alert(1)>", "<b>{{title}}&amp;"]
    wb.write_report(wb.mine_rules([names, []], min_count=1, max_size=2), tmp_path / "report.html", title="</title><i>")
    with opened(browser, tmp_path / "report.html") as page:
        assert set(column(page, 1)) == set(names)
        assert set(page.locator(".js-plotly-plot").first.locator(".ytick").all_text_contents()) == set(names)
        assert page.inner_text("h1") == "</title><i>"


def test_a_check_shows_both_values_and_its_findings(browser, cli, saved, tmp_path):
    claim = saved("1. m=t 5 ==> b=t 3 conf:(0.6)\n", "claim.txt")
    assert cli("check", "arff/eight_baskets.arff", "--rules", claim, "-o", tmp_path / "check.html")[0] == 1
    with opened(browser, tmp_path / "check.html") as page:
        assert (column(page, 4), column(page, 5)) == (["4"], ["3"])
        assert "count is given as 3, but is 4" in page.inner_text("main")


def test_a_large_result_says_that_it_shows_a_part(browser, tmp_path):
    wb.write_report(wb.mine_rules([list(range(10)), []], min_count=1), tmp_path / "report.html")
    with opened(browser, tmp_path / "report.html") as page:
        assert "Only the 50,000 with the highest lift are shown, of 57,002" in page.inner_text("main")
        page.fill("input[type=search]", "nothing")
        expect(page.locator(".dt-info")).to_contain_text("of 0 entries")


def test_a_report_without_rules(browser, cli, tmp_path):
    assert cli("report", "arff/shop.csv", "--min-support", 0.9, "-o", tmp_path / "report.html")[0] == 0
    with opened(browser, tmp_path / "report.html") as page:
        assert "the best support is" in page.inner_text("main")
