import shutil

import pytest
from playwright.sync_api import sync_playwright

import wekabridge as wb

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens the report of a result, or a written one. Any error, dialog or network request fails the test."""
    pages, trouble = [], []

    def open_report(result=None, context=None, **options):
        path = tmp_path / "report.html"
        if result is not None:
            wb.write_report(result, path, **options)
        page = browser.new_page(offline=True, **{"viewport": {"width": 1280, "height": 900}} | (context or {}))
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on(
            "request",
            lambda request: request.url.startswith(("data:", "blob:", "file:")) or trouble.append(request.url),
        )
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert trouble == []
