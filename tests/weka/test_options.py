import pytest

import wekabridge as wb
from wekabridge.weka.options import parse_options


@pytest.mark.parametrize(
    ("options", "algorithm", "problem"),
    [
        ("-D 0", "apriori", "for ever"), ("-D 1e-9", "apriori", "cycles"), ("-M 0", "fpgrowth", "invents"),
        ("-S -M 0 -C 0", "fpgrowth", "invents"), ("-C 90", "apriori", "-C 0.9"), ("-M 5", "apriori", "fraction"),
        ("-T 4", "apriori", "conviction"), ("-A -T 1", "apriori", "confidence only"), ("-A -c 0", "apriori", "from 1"),
        ("-P 3", "fpgrowth", "1 or 2"), ("-Z", "fpgrowth", "not an option"), ("-N", "apriori", "found nothing"),
        ("-N ten", "apriori", "whole number"), ("-N 1 -N 2", "apriori", "twice"), ("-M nan", "apriori", "a number"),
        ("-W weka.associations.Apriori", "filtered", "takes a filter"), ("", "eclat", "one of"),
    ],
)  # fmt: skip
def test_nonsense_is_refused(options, algorithm, problem):
    with pytest.raises(wb.InputError, match=problem):
        parse_options(options, algorithm)
