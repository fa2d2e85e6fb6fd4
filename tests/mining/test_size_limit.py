"""Dense data with many items, some of which imply others, cut off at a size."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

import wekabridge as wb


@pytest.mark.parametrize("max_size", [2, 3, 4])
@pytest.mark.parametrize("seed", range(3))
def test_many_dense_items_under_a_size_limit_equal_a_plain_count(seed, max_size):
    rng = np.random.default_rng(seed)
    held = rng.random((60, 40)) < np.linspace(0.2, 0.7, 40)
    held[:, 10:20] |= held[:, :10]
    held[:, 20:30] |= held[:, 10:20] & held[:, :10] | held[:, 9::-1]
    baskets = [np.flatnonzero(row).tolist() for row in held]
    sizes = range(1, max_size + 1)
    expected = Counter(frozenset(each) for basket in baskets for size in sizes for each in combinations(basket, size))
    found = wb.mine_itemsets(baskets, min_count=1, max_size=max_size, layout="basket")
    assert {itemset.items: itemset.count for itemset in found} == dict(expected)
