import pytest

import wekabridge as wb
from wekabridge.mining import requests
from wekabridge.runtime import memory


@pytest.mark.parametrize(
    "names", [("memory.max", "memory.current"), ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes")]
)
def test_the_limit_of_a_container_refuses_a_large_result(names, tmp_path, monkeypatch):
    limit, use = (tmp_path / name for name in names)
    limit.parent.mkdir(exist_ok=True)
    limit.write_text("9000000\n")
    use.write_text("8000000\n")
    limit.with_name("memory.stat").write_text("anon 5\nactive_file 300000\ninactive_file 200000\n")
    monkeypatch.setattr(memory, "CONTROL_GROUP", tmp_path)
    monkeypatch.setattr(requests, "_BYTES_WORTH_CHECKING", 0)
    assert (memory.total_bytes(), memory.free_bytes()) == (9_000_000, 1_500_000)
    with pytest.raises(wb.WekabridgeError, match="free memory"):
        wb.mine_itemsets([list(range(17))], min_count=1)
    limit.write_text("max\n")
    assert len(wb.mine_itemsets([list(range(17))], min_count=1)) == 2**17 - 1
