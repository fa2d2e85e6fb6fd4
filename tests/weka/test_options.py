import pytest

import wekabridge as wb
from wekabridge.weka.algorithms import parse_options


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


def test_options_are_taken_as_the_explorer_copies_them():
    options = parse_options("weka.associations.FPGrowth -N 3 -rules baker's")
    assert (options.algorithm, options.rule_count, options.rules_with) == ("fpgrowth", 3, "baker's")
    nested = r'-F "weka.filters.MultiFilter -F \"weka.filters.AllFilter \"" -c last'
    assert (str(parse_options(nested, "filtered")), parse_options(nested, "filtered").filter_class) == (nested, 0)


@pytest.mark.parametrize(("options", "rows"), [("-c last", 3), ("-c 2", 4), ("-F weka.filters.AllFilter -c 3", 3)])
def test_a_filtered_associators_class_counts_from_one(saved, options, rows):
    header = "@relation r\n@attribute a {x,y}\n@attribute b {x,y}\n@attribute c {x,y}\n@data\n"
    path = saved(header + "?,x,x\nx,x,x\nx,x,?\nx,?,x\n?,y,?\n", "r.arff")
    run = wb.run_weka(path, options, algorithm="filtered")
    assert (len(run.filtered), run.rules.n, wb.check(path, run).ok) == (rows, rows, True)
