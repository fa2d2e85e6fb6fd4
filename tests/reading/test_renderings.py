"""Random baskets in every form are read right, or the right reading is offered; and by every route alike."""

import warnings
from collections import Counter

import pytest

import wekabridge as wb
from tests.reading.renderings import rendering
from tests.results import as_sets
from wekabridge.formats import decoding
from wekabridge.partitioned.cluster import connected
from wekabridge.reading import streaming


def is_a_plain_basket_file(shown):
    """Byte for byte. The manual lists these."""
    if shown.layout == "table":
        return shown.header is None
    is_one_unknown_word = shown.header in (["kori"], ["isi"])
    return is_one_unknown_word and len(shown.rows) < 20


def renderings(batch, size):
    drawn = map(rendering, range(batch * size, (batch + 1) * size))
    return [shown for shown in drawn if not is_a_plain_basket_file(shown)]


def read(path, options):
    return [set(map(str, basket)) for basket in wb.read_transactions(path, **options)]


@pytest.mark.parametrize("batch", range(10))
def test_right_or_offered_and_right_when_stated(tmp_path, batch):
    shown_all, asked = renderings(batch, 120), 0
    for shown in shown_all:
        path, expected = shown.save(tmp_path), as_sets(shown.baskets)
        assert read(path, shown.stated) == expected, shown
        try:
            offered = [read(path, {})]
        except wb.AmbiguousError as error:
            offered, asked = [read(path, options) for options in error.readings], asked + 1
        assert expected in offered, shown
    assert asked < len(shown_all) / 8


def test_plain_baskets_and_evident_order_lines_need_no_option(tmp_path):
    drawn = [rendering(seed, heights=(30, 200)) for seed in range(500)]
    plain = [
        shown for shown in drawn if shown.layout in ("basket", "padded") and not (shown.header or shown.notes["ids"])
    ]
    orders = [shown for shown in drawn if shown.layout == "long" and shown.header and len(shown.stated) < 3]
    assert min(len(plain), len(orders)) > 20
    for shown in plain + orders:
        assert read(shown.save(tmp_path), {}) == as_sets(shown.baskets), shown


def outcome(route, path, **options):
    try:
        return route(path, **options)
    except wb.AmbiguousError as error:
        return error.readings


@pytest.mark.parametrize("batch", range(3))
def test_tiny_chunks_give_the_same(tmp_path, monkeypatch, batch):
    def converted(path, **options):
        with warnings.catch_warnings(action="ignore"):
            done = wb.convert(path, tmp_path / "out.csv", to_layout="long", **options)
        return done.read, (tmp_path / "out.csv").read_bytes()

    for shown in renderings(batch, 60):
        path = shown.save(tmp_path)
        for options in ({}, shown.stated):
            whole = outcome(converted, path, **options)
            with monkeypatch.context() as tiny:
                tiny.setattr(streaming, "LARGE_FILE_BYTES", 0)
                tiny.setattr(streaming, "BLOCKS_IN_A_PART", 1)
                # Two words do not tell an encoding, so only text that needs no telling comes in tiny blocks.
                tiny.setattr(decoding, "BLOCK_BYTES", 32 if shown.notes["encoding"].startswith("utf") else 1 << 19)
                assert outcome(converted, path, **options) == whole, shown


def test_dask_gives_the_same(tmp_path):
    def counted(path, **options):
        return Counter(
            {frozenset(map(str, each.items)): each.count for each in wb.mine_itemsets(path, min_count=1, **options)}
        )

    with connected(2) as client:
        for shown in renderings(0, 70):
            path = shown.save(tmp_path)
            for options in ({}, shown.stated):
                local = outcome(counted, path, **options)
                assert outcome(counted, path, client=client, partitions=4, **options) == local, shown
