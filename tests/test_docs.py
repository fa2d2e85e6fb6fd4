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
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCRIPTS = sorted(path.name for path in (ROOT / "examples").glob("*.py") if path.name != "make_samples.py")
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\(([^)#]+)(?:#([^)]+))?\)", page.read_text("utf-8")):
        assert (page.parent / path).exists()
        assert not heading or f"# {heading.replace('-', ' ')}\n" in (page.parent / path).read_text("utf-8").lower()


@pytest.mark.parametrize("name", SCRIPTS)
def test_examples(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    assert len(capsys.readouterr().out.splitlines()) > 3


def test_the_samples_are_what_their_script_makes(tmp_path, monkeypatch):
    (tmp_path / "made").mkdir()
    monkeypatch.setattr(sys, "argv", ["make_samples.py", "made"])
    runpy.run_path(str(ROOT / "examples" / "make_samples.py"))
    shipped = {path.name: path.read_bytes() for path in (ROOT / "arff").iterdir() if path.suffix != ".md"}
    assert {path.name: path.read_bytes() for path in (tmp_path / "made").iterdir()} == shipped


@pytest.mark.parametrize("name", [name for name in wb.__all__ if name != "plots"])
def test_every_public_name_has_an_example(name):
    assert ">>>" in getattr(wb, name).__doc__
