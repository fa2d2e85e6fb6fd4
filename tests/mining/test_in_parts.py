"""Large sparse data is searched in parts. Here the parts are made tiny."""

import pytest

import wekabridge as wb
from tests import brute_force
from wekabridge.mining import itemsets

BASKETS = brute_force.sparse_baskets(2, 6000, 300)


@pytest.fixture
def searches(monkeypatch):
    """Turns the parts on, and lists the counts at which they are searched."""
    counts, mine_part = [], itemsets.mine_part

    def watched(rows, is_frequent, request):
        counts.append(request.min_count)
        return mine_part(rows, is_frequent, request)

    def turn_on():
        monkeypatch.setattr(itemsets, "PART_ENTRIES", 1000)
        monkeypatch.setattr(itemsets, "LEAST_LOCAL_COUNT", 2)
        monkeypatch.setattr(itemsets, "prefers_bits", lambda *sizes: False)
        monkeypatch.setattr(itemsets, "mine_part", watched)
        return counts

    return turn_on


@pytest.mark.parametrize("order", [list, sorted])
@pytest.mark.parametrize(
    "options",
    [{}, {"kind": "closed"}, {"kind": "maximal"}, {"kind": "maximal", "max_size": 2}, {"min_size": 2, "max_size": 3}],
)
def test_parts_give_the_same_sets_in_the_same_order(searches, order, options):
    baskets = wb.to_transactions(order(map(sorted, BASKETS)))
    whole = wb.mine_itemsets(baskets, min_count=25, **options)
    counts = searches()
    assert wb.mine_itemsets(baskets, min_count=25, **options) == whole
    assert len(counts) >= itemsets.LEAST_PARTS
    assert len(whole) > 10


def test_rules_come_out_the_same_from_parts(searches):
    whole = wb.mine_rules(BASKETS, min_count=25, min_confidence=0.1)
    assert len(whole) > 0
    counts = searches()
    assert wb.mine_rules(BASKETS, min_count=25, min_confidence=0.1) == whole
    assert counts


def test_too_many_sets_in_a_part_lead_to_one_search_of_the_whole(searches, monkeypatch):
    whole = wb.mine_itemsets(BASKETS, min_count=25)
    counts = searches()
    monkeypatch.setattr(itemsets, "MOST_SETS_IN_A_PART", 5)
    assert wb.mine_itemsets(BASKETS, min_count=25) == whole
    assert counts
    with pytest.raises(wb.LimitError, match="limit of 7 "):
        wb.mine_itemsets(BASKETS, min_count=25, limit=7)
