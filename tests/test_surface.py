"""The public names, as help() and a type checker see them."""

import inspect
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

import wekabridge as wb
from wekabridge.model.measure_names import MeasureName

SCRIPT = Path(__file__).with_name("typed_script.py")
CLASSES = [wb.Transactions, wb.Itemsets, wb.Rules, wb.Dataset, wb.CheckReport, wb.WekaRun]
FUNCTIONS = {name: each for name in wb.__all__ if inspect.isfunction(each := getattr(wb, name))}
FUNCTIONS |= {f"plots.{name}": getattr(wb.plots, name) for name in wb.plots.__all__}
METHODS = {
    f"{owner.__name__}.{name}": each
    for owner in CLASSES
    for name, each in inspect.getmembers(owner, inspect.isroutine)
    if not name.startswith("_") and name not in owner.__dataclass_fields__ and not hasattr(each, "attrname")
}
EVERY = FUNCTIONS | METHODS | wb.measures.BY_NAME


@pytest.mark.parametrize("name", EVERY)
def test_a_docstring_has_every_parameter_the_return_value_and_an_example(name):
    text, signature = inspect.getdoc(EVERY[name]), inspect.signature(EVERY[name])
    described = {word for names in re.findall(r"(?m)^([\w, ]+) : ", text) for word in names.split(", ")}
    assert set(signature.parameters) - {"self"} <= described
    assert "Returns\n---" in text
    assert "Examples\n--------\n>>> " in text
    assert not re.search(r"\bAny\b", str(signature))


def test_completion_offers_no_internals():
    rules = wb.mine_rules([["a", "b"]], min_count=1)
    offered = {name for name in dir(rules) if not name.startswith("_")}
    assert offered - {name.removeprefix("Rules.") for name in METHODS} == {"annotations", "n", "notes", "settings"}
    assert not any(hasattr(rules, name) for name in ("followed_by", "take", "from_sides"))


def test_every_measure_can_be_named_in_typed_code():
    assert set(wb.measures.BY_NAME) <= set(get_args(MeasureName))


def test_a_users_script_passes_strict_mypy_and_its_mistakes_do_not(tmp_path):
    text = SCRIPT.read_text("utf-8")
    assert [name for name in FUNCTIONS if f"wb.{name}(" not in text] == []
    assert [name for name in METHODS if f".{name.partition('.')[2]}(" not in text] == []
    # In strict mode an ignore that is not needed is an error, so each one in the script marks a caught mistake.
    command = [sys.executable, "-m", "mypy", "--strict", "--config-file=", f"--cache-dir={tmp_path}", SCRIPT]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
