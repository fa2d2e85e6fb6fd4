"""The examples in the README, the docs and examples/ run, and print what they show."""

import doctest
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wekabridge as wb

ROOT = Path(__file__).parents[1]
MADE = ("api.md", "commands.md")  # their examples run as docstrings
PAGES = [ROOT / "README.md", *sorted(page for page in (ROOT / "docs").glob("*.md") if page.name not in MADE)]
SCRIPTS = sorted(path.name for path in (ROOT / "examples").glob("*.py") if path.name != "make_samples.py")
PRINTED = {
    "closed_itemsets.py": "14 frequent itemsets ... 0.5000 4 b, c ... closed itemsets ... maximal itemsets",
    "em_clustering.py": "NMI 1.0000 cluster 0: 40 rows, prior 0.3333",
    "emoji_texts.py": "240 (5 empty) distinct items 22 ... pass pruning ... Most like ['🍕', '🍟', '🍺']",
    "resilient_itemsets.py": "0.6667 2 1, 2, 4, 5 ... length=4 ... outliers=0",
    "shared_sentences.py": "documents [1, 3] share 3 sentences",
    "supermarket_in_weka.py": "['butter', 'jam'] (169) => ['bread'] (167) ... AGREED ... With -Z: 0 rules.",
}
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture(autouse=True)
def _beside_the_samples(_example_surroundings, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "arff", tmp_path / "arff")
    monkeypatch.chdir(tmp_path)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name)
def test_python_sessions(page):
    outcome = doctest.testfile(str(page), module_relative=False, optionflags=LOOSELY, encoding="utf-8")
    assert outcome.failed == 0 < outcome.attempted


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_commands(page, cli):
    for example in "".join(blocks(page, "console")).split("$ wekabridge ")[1:]:
        command, _, shown = example.partition("\n")
        status, out, error = cli(*shlex.split(command))
        assert status == 0, error
        assert not shown or doctest.OutputChecker().check_output(shown, out, LOOSELY), out


@pytest.mark.parametrize(
    "script", [script for page in PAGES for script in blocks(page, "python")], ids=lambda _: "script"
)
def test_scripts(script, tmp_path):
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | {"WEKA_HOME": str(tmp_path)})


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    """MkDocs checks those of the manual."""
    for path, heading in re.findall(r"\]\(([^)#]+)(?:#([^)]+))?\)", page.read_text("utf-8")):
        assert (page.parent / path).exists()
        assert not heading or f"# {heading.replace('-', ' ')}\n" in (page.parent / path).read_text("utf-8").lower()


@pytest.mark.parametrize("name", SCRIPTS)
def test_examples(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    out = " ".join(capsys.readouterr().out.split())
    assert [part for part in PRINTED[name].split(" ... ") if part not in out] == []


def test_the_samples_are_what_their_script_makes(tmp_path, monkeypatch):
    (tmp_path / "made").mkdir()
    monkeypatch.setattr(sys, "argv", ["make_samples.py", "made"])
    runpy.run_path(str(ROOT / "examples" / "make_samples.py"))
    shipped = {path.name: path.read_bytes() for path in (ROOT / "arff").iterdir() if path.suffix != ".md"}
    assert {path.name: path.read_bytes() for path in (tmp_path / "made").iterdir()} == shipped


@pytest.mark.parametrize("name", [name for name in wb.__all__ if name not in ("plots", "measures")])
def test_every_public_name_has_an_example_that_runs_and_a_place_in_the_reference(name):
    examples = doctest.DocTestParser().get_examples(getattr(wb, name).__doc__)
    assert not any(example.options.get(doctest.SKIP) for example in examples)
    assert any(example.want for example in examples) or name in "".join(example.source for example in examples)
    assert f"### `{name}`\n" in (ROOT / "docs" / "api.md").read_text("utf-8")


def test_the_reference_pages_are_what_their_script_makes(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["make_reference.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    for name in MADE:
        assert (tmp_path / name).read_text("utf-8") == (ROOT / "docs" / name).read_text("utf-8"), "run: make docs"
