import random
from fractions import Fraction

import pytest

import wekabridge as wb
from tests import brute_force
from tests.results import counted


@pytest.mark.parametrize(
    ("sequence", "abc", "def_"),
    [
        ("ABBBBBCDEAFBC", (4, 0), (4, 1)),
        ("FDDDEEAFDABZC", (4, 1), (4, 0)),
        ("ADFADECBFFBAAEAAC", (5, 1), (4, 1)),
    ],
)
def test_known_windows(sequence, abc, def_):
    for items, expected in (("ABC", abc), ("DEF", def_)):
        assert (
            wb.shortest_window(sequence, items).length,
            wb.fewest_outlier_window(sequence, items).outliers,
        ) == expected


@pytest.mark.parametrize("seed", range(40))
def test_windows_agree_with_brute_force(seed):
    rng = random.Random(seed)
    sequence, items = rng.choices("abcde", k=rng.randint(0, 16)), set(rng.sample("abcde", rng.randint(1, 4)))
    windows = brute_force.covering_windows(sequence, items)
    for at, find in enumerate((wb.shortest_window, wb.fewest_outlier_window)):
        window = find(sequence, items)
        assert (window and window[2 + at]) == min((each[at] for each in windows), default=None)
        assert window is None or items <= set(sequence[window.start : window.stop])


@pytest.mark.parametrize("seed", range(20))
def test_itemsets_agree_with_brute_force(seed):
    rng = random.Random(seed)
    sequences = [rng.choices(range(5), k=rng.randint(0, 9)) for _ in range(rng.choice([1, 8, 70]))]
    epsilon, least = (
        rng.choice([0, Fraction(1, 3), Fraction(1, 2), 1]),
        rng.randint(1, 1 + len(sequences) // 4),
    )
    supporters = {
        items: sum(
            any(outliers <= epsilon * len(items) for _, outliers in brute_force.covering_windows(each, items))
            for each in sequences
        )
        for items in brute_force.subsets(range(5))
    }
    found = wb.resilient_itemsets(sequences, min_count=least, epsilon=float(epsilon))
    assert counted(found) == {items: count for items, count in supporters.items() if count >= least}


def test_the_command_writes_the_known_fourteen(cli, tmp_path):
    assert cli("resilient", "arff/sequences.txt", "-o", tmp_path / "out.txt")[0] == 0
    assert (
        " ".join((tmp_path / "out.txt").read_text().split())
        == "1 2 4 5 6 1,2 1,4 2,4 4,5 5,6 1,2,4 1,4,5 4,5,6 1,2,4,5"
    )


def test_numbers_sort_as_numbers(cli, saved):
    assert cli("resilient", saved("1.0, 0\n10,9\n"))[1] == "9\n10\n9,10\n"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "empty"),
        ("1,2,3\n4,5\n", "line 1: the first line"),
        ("0.5, -1\n1,2\n", "0 or more"),
        ("0.5,0.5\n", "no sequence"),
    ],
)
def test_bad_files_get_a_clear_error(saved, text, problem):
    with pytest.raises(wb.InputError, match=problem):
        wb.resilient_itemsets(saved(text))
