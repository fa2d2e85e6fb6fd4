from fractions import Fraction

import pytest

from wekabridge import InputError
from wekabridge.model.thresholds import least_count, simplest_fraction


def test_a_float_means_the_simplest_fraction_that_rounds_to_it():
    for below in range(1, 120):
        for above in range(-below, 2 * below):
            assert simplest_fraction(above / below) == Fraction(above, below)


@pytest.mark.parametrize(
    ("n", "support", "count"), [(25, 0.28, 7), (100, 0.07, 7), (6, 5 / 6, 5), (10, 0, 1), (3, 1e-300, 1)]
)
def test_support_becomes_an_exact_count(n, support, count):
    assert least_count(n, support, None) == count


@pytest.mark.parametrize(
    ("support", "count"), [(-0.1, None), (float("nan"), None), (0.5, 2), (None, 0), (None, 1.5), ("1", None)]
)
def test_bad_thresholds_are_refused(support, count):
    with pytest.raises(InputError, match="`min_support=`" if count is None else "`min_count=`"):
        least_count(10, support, count)
