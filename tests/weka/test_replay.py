import io

import pytest

import wekabridge as wb
from tests.weka import differential


@pytest.mark.parametrize("first", range(0, 1000, 100))
def test_native_engine_equals_real_weka(first):
    with_rules = 0
    for seed in range(first, first + 100):
        java, native = differential.outcomes(seed)
        assert native == java, (seed, differential.case(seed))
        with_rules += bool(java and java[1])
    assert with_rules > 20


def test_a_real_run_has_findings_only_where_weka_has_a_known_fault():
    texts_checked = 0
    for seed in range(400):
        text, words, algorithm = differential.case(seed)
        if differential.outcome(text, words, algorithm, "native") is None:
            continue
        run = wb.run_weka(io.StringIO(text), words, algorithm=algorithm, presence_only=False)
        report = wb.check(io.StringIO(text), run)
        assert all(
            any(cause in each.cause for cause in ("sparse", "with -A", "uses only")) for each in report.findings
        ), seed
        if report.ok and len(run.rules) and "==>" in run.text:
            assert wb.check(io.StringIO(text), run.text, options=words).ok, seed
            texts_checked += 1
    assert texts_checked > 50


@pytest.mark.parametrize(
    ("options", "algorithm"),
    [
        ("-N 3000 -C 0.7 -M 0.15", "apriori"),
        ("-T 1 -N 500", "apriori"),
        ("-A -I -C 0.6 -M 0.15", "apriori"),
        ("-S -T 3 -C 1.3 -M 0.15", "fpgrowth"),
    ],
)
def test_supermarket_text_is_the_same(real_data, options, algorithm):
    data = wb.read_arff(real_data / "weka/supermarket.arff")
    java, native = (wb.run_weka(data, options, algorithm=algorithm, engine=engine) for engine in ("java", "native"))
    assert (native.text, len(native.rules)) == (java.text, len(java.rules))
    assert len(java.rules) >= 10


def test_dense_data_is_not_mined_below_the_cycle_that_suffices():
    baskets = [[item for item in range(50) if item != at] for at in range(50)]
    java, native = (wb.run_weka(baskets, engine=engine) for engine in ("java", "native"))
    assert native.text == java.text
    assert len(native.rules) == 10
