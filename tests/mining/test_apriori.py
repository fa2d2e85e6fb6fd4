from itertools import combinations

import pytest

import wekabridge as wb
from tests import brute_force


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("method", ["join", "extend"])
def test_steps_end_in_what_the_miner_finds(seed, method):
    baskets = brute_force.random_baskets(seed, most_items=6)
    min_count = 1 + len(baskets) // 5
    steps, frequent = (
        wb.apriori_steps(baskets, min_count=min_count, method=method),
        brute_force.itemsets(baskets, min_count),
    )
    assert list(steps.itemsets) == list(wb.mine_itemsets(baskets, min_count=min_count))
    for level in steps.levels:
        assert all(subset < candidate and subset not in frequent for candidate, subset in level.pruned.items())
        assert level.counts == {
            each: brute_force.count(baskets, each) for each in level.candidates if each not in level.pruned
        }


@pytest.mark.parametrize("seed", range(15))
def test_the_three_steps_follow_their_definitions(seed):
    baskets = brute_force.random_baskets(seed, heights=(12,))
    pairs = set(brute_force.itemsets(baskets, 3, min_size=2, max_size=2))
    seen = set().union(*pairs)
    extended = wb.generate_candidates(pairs, method="extend")
    assert extended == {pair | {item} for pair in pairs for item in seen - pair}
    assert wb.generate_candidates(pairs) == {
        one | other for one, other in combinations(pairs, 2) if min(one) == min(other)
    }
    pruned = wb.prune_candidates(extended, pairs)
    assert pruned == {each for each in extended if all(each - {item} in pairs for item in each)}
    assert wb.scan_candidates(baskets, pruned, min_support=0.25) == brute_force.itemsets(
        baskets, 3, min_size=3, max_size=3
    )


def test_printed_steps_name_the_infrequent_subset():
    assert "pruned      {b, c, m}: {c, m} is not frequent" in str(
        wb.apriori_steps("arff/eight_baskets.csv", min_count=3)
    )


def test_sets_of_mixed_sizes_are_refused():
    with pytest.raises(wb.InputError, match="one size"):
        wb.generate_candidates([{"a"}, {"a", "b"}])
