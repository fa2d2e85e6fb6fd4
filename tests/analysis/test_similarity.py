from fractions import Fraction
from itertools import combinations

import pytest

import wekabridge as wb
from tests import brute_force


def nearest(baskets, query, k, excluded=None):
    ranked = sorted((-brute_force.jaccard(query, basket), at) for at, basket in enumerate(baskets) if at != excluded)
    return [(at, float(-value)) for value, at in ranked[:k]]


@pytest.mark.parametrize("seed", range(20))
def test_neighbours_and_pairs_agree_with_brute_force(seed):
    baskets = brute_force.random_baskets(seed) if seed % 2 else brute_force.sparse_baskets(seed, 40, 60)
    k, everyone = 1 + seed % 7, wb.most_similar(baskets, k=1 + seed % 7)
    for at, basket in enumerate(baskets):
        expected = nearest(baskets, basket, k, at)
        answers = [everyone[everyone["query"] == at]]
        if at < 3:
            answers.append(wb.most_similar(baskets, at, k=k))
        for found in answers:
            assert list(zip(found["basket"], found["jaccard"], strict=True)) == expected
    pairs = wb.similar_pairs(baskets, min_similarity=1 / 3)
    assert sorted(zip(pairs["query"], pairs["basket"], strict=True)) == [
        (i, j)
        for i, j in combinations(range(len(baskets)), 2)
        if brute_force.jaccard(baskets[i], baskets[j]) >= Fraction(1, 3)
    ]


def test_an_unknown_item_of_a_query_still_counts_in_the_union():
    assert wb.most_similar([["a"], ["b"]], ["a", "new"], k=1)["jaccard"].tolist() == [0.5]


def test_more_pairs_than_one_buffer():
    assert len(wb.similar_pairs([["a"]] * 600, min_similarity=1, threads=1)) == 600 * 599 // 2


@pytest.mark.parametrize("query", [2, -1, ["x"]])
def test_a_query_outside_the_data_is_refused(query):
    with pytest.raises(wb.InputError):
        wb.most_similar([["a"], ["b"]], query)


def test_the_command_shows_texts(cli, saved):
    status, out, _ = cli(
        "similar",
        saved("pizza 🍕🍺\ntea 🍵\nagain 🍕\n", "posts.txt"),
        "--layout",
        "emoji",
        "--basket",
        0,
        "-k",
        1,
    )
    assert (status, out.splitlines()[1].split("  ")[-1].strip()) == (0, "again 🍕")
