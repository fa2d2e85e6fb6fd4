import itertools
import random

import pytest

import wekabridge as wb
from tests import brute_force
from tests.brute_force import letters
from tests.results import counted

KINDS = ("frequent", "closed", "maximal")


@pytest.mark.parametrize("seed", range(60))
def test_dense_data_agrees_with_brute_force(seed):
    baskets, rng = brute_force.random_baskets(seed), random.Random(seed)
    for kind in KINDS:
        min_size = rng.choice([1, 1, 2, 4])
        limits = {"min_count": rng.randint(1, 1 + len(baskets) // 3), "kind": kind, "min_size": min_size}
        limits["max_size"] = rng.choice([None, None, min_size, min_size + 2])
        assert counted(wb.mine_itemsets(baskets, **limits)) == brute_force.itemsets(baskets, **limits), limits


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("seed", "min_count", "max_size"), [(0, 1, None), (1, 2, None), (2, 3, 3), (3, 10, None)])
def test_sparse_data_agrees_with_brute_force(kind, seed, min_count, max_size):
    baskets = brute_force.sparse_baskets(seed)
    found = wb.mine_itemsets(baskets, min_count=min_count, kind=kind, max_size=max_size)
    assert counted(found) == brute_force.itemsets(baskets, min_count, kind, max_size=max_size)


@pytest.mark.parametrize("kind", KINDS)
def test_the_order_is_the_documented_one_for_any_number_of_threads(kind):
    baskets = wb.to_transactions(brute_force.sparse_baskets(5))
    rank = {item: at for at, item in enumerate(baskets.item_counts().index)}
    runs = [list(wb.mine_itemsets(baskets, min_count=3, kind=kind, threads=threads)) for threads in (1, 2, 5)]
    assert len(runs[0]) > 10
    assert (
        runs[0] == runs[1] == runs[2] == sorted(runs[0], key=lambda each: sum(1 << rank[item] for item in each.items))
    )


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("kind", ["frequent", "closed"])
def test_top_takes_the_most_frequent_and_then_the_smallest(seed, kind):
    baskets, k = brute_force.random_baskets(seed), 1 + seed * 3
    everything = brute_force.itemsets(baskets, 1, kind, min_size=1 + seed % 2)
    found = wb.mine_itemsets(baskets, top=k, kind=kind, min_size=1 + seed % 2)
    assert counted(found).items() <= everything.items()
    assert [(-each.count, len(each.items)) for each in found] == sorted(
        (-n, len(each)) for each, n in everything.items()
    )[:k]


@pytest.mark.parametrize(("width", "min_size"), [(26, 1), (70, 1), (26, 3)])
@pytest.mark.parametrize("kind", KINDS)
def test_many_dense_baskets_agree_with_their_distinct_ones(kind, width, min_size):
    rng = random.Random(width)
    distinct = [[at for at in range(width) if rng.random() < (1 - at / 25 if at < 8 else 0.3)] for _ in range(300)]
    many = distinct * 40
    rng.shuffle(many)
    few = counted(wb.mine_itemsets(distinct, min_count=40, kind=kind, min_size=min_size))
    found = wb.mine_itemsets(many, min_count=1600, kind=kind, min_size=min_size)
    assert counted(found) == {items: 40 * count for items, count in few.items()} != {}
    assert all(brute_force.count(distinct, items) == few[items] for items in list(few)[::50])


def test_eight_baskets():
    expected = {"m": 5, "c": 5, "b": 6, "j": 4, "mb": 4, "bc": 4, "cj": 3}
    assert counted(wb.mine_itemsets("arff/eight_baskets.arff", min_count=3)) == {
        frozenset(k): n for k, n in expected.items()
    }


def test_support_exactly_on_the_threshold():
    assert set(counted(wb.mine_itemsets([["x", "y"]] * 7 + [["z"]] * 18, min_support=0.28))) == set(
        map(frozenset, ["x", "y", "z", "xy"])
    )


def test_top_two():
    assert list(counted(wb.mine_itemsets(letters("ab|ab|ab|a|b|a"), top=2)).items()) == [
        ({"a"}, 5),
        ({"b"}, 4),
    ]


def test_an_empty_result_keeps_its_columns_and_names_the_best_support():
    found = wb.mine_itemsets(letters("a|b"), min_support=0.9)
    assert list(found.to_pandas()) == ["support", "itemsets", "count"]
    assert "best support is 0.5" in found.notes[0]


def test_a_count_given_as_support_points_to_min_count():
    with pytest.raises(wb.InputError, match="min_count=2"):
        wb.mine_itemsets(letters("a|b"), min_support=2)


def test_one_long_basket_is_refused_unless_narrowed():
    baskets = [list(range(40))]
    with pytest.raises(wb.LimitError, match=r"50,000,000.*max_size.*top.*closed"):
        wb.mine_itemsets(baskets, min_count=1)
    narrowed = [{"kind": "closed"}, {"kind": "maximal"}, {"max_size": 2}, {"top": 50}, {"min_size": 39}]
    assert [len(wb.mine_itemsets(baskets, min_count=1, **each)) for each in narrowed] == [1, 1, 820, 50, 41]


def test_the_limit_can_be_set():
    assert len(wb.mine_itemsets(letters("abc"), min_count=1, limit=7)) == 7
    with pytest.raises(wb.LimitError):
        wb.mine_itemsets(letters("abc"), min_count=1, limit=6)


def test_a_deep_search_grows_its_stack():
    baskets = [list(range(size)) for size in range(1, 150)] + [[149 - at] for at in range(100) for _ in range(at * 2)]
    closed = wb.mine_itemsets(baskets, min_count=1, kind="closed")
    assert wb.count_itemsets(baskets, closed).tolist() == closed.counts.tolist()
    assert {frozenset(range(size)) for size in range(1, 150)} <= set(counted(closed))


@pytest.mark.parametrize(
    ("name", "count", "sizes"),
    [
        ("fimi/chess.dat", 3000, (155, 136, 11)),
        ("fimi/chess.dat", 1600, (1_261_227, 366_529, 11_209)),
        ("fimi/connect.dat.gz", 54000, (541_911, 15_210, 671)),
        ("fimi/T10I4D100K.dat", 20, (129_875, 107_822, 50_258)),
        ("fimi/retail.dat", 9, (240_852, 189_077, 75_200)),
        ("baskets/groceries.csv", 10, (13_492, 13_464, 7_794)),
    ],
)
def test_known_sizes_and_independent_counts(real_data, name, count, sizes):
    baskets = wb.read_transactions(real_data / name)
    for kind, size in zip(KINDS, sizes, strict=True):
        found = wb.mine_itemsets(baskets, min_count=count, kind=kind)
        assert len(found) == size
        assert (wb.count_itemsets(baskets, found[::7]) == found.counts[::7]).all()


@pytest.mark.parametrize("max_size", [2, 3])
def test_many_items_in_every_basket_under_a_size_limit(max_size):
    baskets = [list(range(45))] * 3 + [[0, 7, 44], [7, 20]]
    expected = {
        frozenset(items): sum(set(items) <= set(basket) for basket in baskets)
        for size in range(1, max_size + 1)
        for items in itertools.combinations(range(45), size)
    }
    found = wb.mine_itemsets(baskets, min_count=2, max_size=max_size)
    assert (len(found), counted(found)) == (len(expected), expected)
