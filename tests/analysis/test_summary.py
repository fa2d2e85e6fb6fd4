import wekabridge as wb
from tests.brute_force import letters


def test_figures_of_a_small_set():
    summary = wb.describe(letters("abc|ab|a|"), top=2)
    assert (summary.baskets, summary.empty_baskets, summary.items, summary.mean_size, summary.density) == (
        4,
        1,
        3,
        1.5,
        0.5,
    )
    assert summary.size_counts == {0: 1, 1: 1, 2: 1, 3: 1}
    assert summary.top_items == {"a": 3, "b": 2}
    assert (summary.items_at_support[0.5], summary.items_at_support[0.1]) == (2, 3)
