"""Fixtures for the tests and for the examples in docstrings."""

import os
from pathlib import Path

import pytest

import wekabridge

# Left to itself, a process would change from one way to the other in whichever test happened to come early.
os.environ.setdefault("WEKABRIDGE_KERNELS", "compiled")


@pytest.fixture(autouse=True)
def _example_surroundings(doctest_namespace, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parent)
    doctest_namespace.update(folder=tmp_path, wb=wekabridge)


@pytest.fixture(scope="session")
def real_data():
    if "WEKABRIDGE_DATA" not in os.environ:
        pytest.skip("WEKABRIDGE_DATA does not name the folder of real data sets")
    return Path(os.environ["WEKABRIDGE_DATA"]).resolve()


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name, and gives the path."""

    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture
def cli(capsys):
    """Runs the command, and gives its exit status, stdout and stderr."""
    from wekabridge.cli.main import main

    def run(*words):
        status = main(list(map(str, words)))
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def honest_work(tmp_path_factory):
    from tests.weka import explorer

    return explorer.made(tmp_path_factory.mktemp("weka"), range(120))
