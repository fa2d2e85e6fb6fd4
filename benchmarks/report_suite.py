"""Writing a large report, and using it in a browser."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright

from benchmarks.harness import SCRATCH, Table, data, duration, ratio

RELEASED = "e1ca756"
WRITE = """
import sys, timeit, wekabridge as wb
rules = wb.mine_rules(sys.argv[1], min_count=3, min_confidence=0.2)
rules = rules[:: len(rules) // int(sys.argv[3])][: int(sys.argv[3])]
print(min(timeit.repeat(lambda: wb.write_report(rules, sys.argv[2]), number=1, repeat=4)))
"""
ACT = """async ([selector, value]) => {
  const control = document.querySelector(selector), start = performance.now();
  if (value === null) control.click();
  else {
    control.value = value;
    control.dispatchEvent(new Event(control.tagName === "SELECT" ? "change" : "input"));
    if (control.form) control.form.requestSubmit();
  }
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - start) / 1000;
}"""
SORTS = [("#sort", "mutual_information"), ("[data-sort=confidence]", None), ("[data-sort=confidence]", None)]
FILTERS = [("#min-lift", "1.5"), ("#min-confidence", "0.3"), ("#item", "whole milk"), ("#reset", None)]


def _write(path, rules, source=None):
    command = [sys.executable, "-c", WRITE, data("baskets/groceries.csv"), path, str(rules)]
    environment = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment).stdout)


def _released_source():
    folder = SCRATCH / RELEASED
    if not folder.exists():
        folder.mkdir()
        archive = subprocess.run(["git", "archive", RELEASED, "src"], check=True, stdout=subprocess.PIPE).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder / "src"


def _answers(path):
    """The slowest sort and the slowest filter."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.goto(path.as_uri())

        def timed(action):
            page.wait_for_selector("body[data-ready]")
            return page.evaluate(ACT, action)

        return [max(map(timed, actions)) for actions in (SORTS, FILTERS)]


def tables():
    rows = Table("Rules", "Writing", "Beside 0.1.0", "File", "Beside 0.1.0", "A sort", "A filter")
    new, old = SCRATCH / "report.html", SCRATCH / "released.html"
    for count in (100_000, 500_000):
        seconds, before = _write(new, count), _write(old, count, _released_source())
        size, answers = new.stat().st_size, map(duration, _answers(new))
        shares = ratio(seconds / before), ratio(size / old.stat().st_size)
        rows.add(f"{count:,}", duration(seconds), shares[0], f"{size / 1e6:.1f} MB", shares[1], *answers)
    return [str(rows)]
