import pytest

import wekabridge as wb
from tests import brute_force
from wekabridge.reading import streaming


@pytest.mark.parametrize(
    ("source", "target", "options"),
    [
        ("basket.csv", "out.arff", {"sparse": True}),
        ("basket.csv", "out.arff", {}),
        ("basket.csv", "out.csv", {"to_layout": "long"}),
        ("onehot.csv", "out.arff", {}),
        ("basket.arff", "out.txt", {}),
        ("basket.arff", "out.csv", {"layout": "onehot"}),
        ("basket.arff", "out.arff", {"sparse": True}),
    ],
)
def test_streaming_writes_what_memory_writes(tmp_path, monkeypatch, source, target, options):
    baskets = brute_force.sparse_baskets(0, 3000, 30) * 35 + [[30, 31]]
    wb.write_transactions(baskets, tmp_path / source, layout=source.partition(".")[0])
    wb.convert(tmp_path / source, tmp_path / target, **options)
    whole = (tmp_path / target).read_bytes()
    monkeypatch.setattr(streaming, "LARGE_FILE_BYTES", 0)
    monkeypatch.setattr(streaming, "BLOCKS_IN_A_PART", 1)
    monkeypatch.setattr("wekabridge.api.conversion.read", None)  # the route that holds everything
    wb.convert(tmp_path / source, tmp_path / target, **options)
    assert (tmp_path / target).read_bytes() == whole
