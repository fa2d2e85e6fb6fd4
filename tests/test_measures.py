import itertools

import pytest

import wekabridge as wb
from tests import brute_force

TABLES = [
    (a, b, ab, n)
    for n in (1, 2, 7)
    for a, b in itertools.product(range(1, n + 1), repeat=2)
    for ab in range(max(0, a + b - n), min(a, b) + 1)
]


@pytest.mark.parametrize("name", wb.measures.BY_NAME)
def test_every_small_table_agrees_with_the_definition(name):
    for a, b, ab, n in TABLES:
        expected = pytest.approx(float(brute_force.measure(name, a, b, ab, n)), nan_ok=True, abs=1e-12)
        assert getattr(wb.measures, name)(a, b, ab, n) == expected, (a, b, ab, n)


def test_first_supermarket_rule():
    names = (
        "support",
        "confidence",
        "lift",
        "leverage",
        "conviction",
        "weka_conviction",
        "mutual_information",
    )
    values = [getattr(wb.measures, name)(788, 3330, 723, 4627) for name in names]
    assert values == pytest.approx([0.156257, 0.917513, 1.274874, 0.033690, 3.398234, 3.346746, 0.034713], abs=5e-7)


def test_supports_give_the_same_as_counts():
    for a, b, ab, n in TABLES:
        assert wb.measures.mutual_information(a / n, b / n, ab / n) == pytest.approx(
            wb.measures.mutual_information(a, b, ab, n), abs=1e-9
        )


@pytest.mark.parametrize("arguments", [(4, 5, 2), (0.5, 0.5, 0.25, 8)])
def test_mixing_up_counts_and_supports_is_an_error(arguments):
    with pytest.raises(wb.InputError):
        wb.measures.lift(*arguments)
