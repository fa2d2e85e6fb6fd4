"""The same seeded tests under the other conditions that kernels run in."""

import os
import subprocess
import sys

import pytest

BRUTE_FORCE_TESTS = [
    "tests/mining",
    "tests/model/test_rules.py",
    "tests/model/test_transactions.py",
    "tests/analysis/test_similarity.py",
    "tests/formats/arff/test_reading.py",
    "tests/reading/test_layouts.py",
    "-k",
    "brute_force and not sparse_data or sparse_data and 3-10 or specified_case or evident or p_values",
]
MINE = [sys.executable, "-m", "wekabridge", "itemsets", "arff/shop.csv", "--min-count", "50"]


def test_kernels_pass_with_the_jit_off():
    command = [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", *BRUTE_FORCE_TESTS]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert done.returncode == 0, done.stdout[-3000:]


def test_two_processes_compile_at_once_and_a_third_finds_the_cache_warm(tmp_path):
    options = {
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
    }
    cold = [process.communicate() for process in [subprocess.Popen(MINE, **options) for _ in range(2)]]
    warm = subprocess.Popen(MINE, **options).communicate()
    assert cold[0][0] == cold[1][0] == warm[0] != b""
    assert (b"compiling" in cold[0][1], b"compiling" in warm[1]) == (True, False)


def test_no_writable_cache_only_costs_time(monkeypatch):
    from numba.core.caching import _CacheLocator

    from wekabridge.runtime.kernels import kernel

    def refuse(locator):
        raise PermissionError

    monkeypatch.setattr(_CacheLocator, "ensure_cache_path", refuse)
    assert kernel(lambda value: value + 1)(1) == 2


@pytest.mark.parametrize(
    ("module", "call"),
    [
        ("sklearn", "fit_mixture([[0.0], [1.0]], 1)"),
        ("plotly", "plots.basket_sizes([[1]])"),
        ("distributed", "mine_itemsets('arff/shop.csv', top=1, client=1)"),
    ],
)
def test_a_missing_extra_gives_its_install_command(module, call):
    script = f"import sys; sys.modules[{module!r}] = None; import wekabridge as wb; wb.{call}"
    assert 'pip install ".[' in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
