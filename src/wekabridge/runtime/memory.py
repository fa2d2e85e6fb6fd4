"""How much memory this process may use: the machine's, or less in a container."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

CONTROL_GROUP = Path("/sys/fs/cgroup")
# The files of the limit and of the use, in versions 2 and 1 of Linux's control groups.
_FILES = (("memory.max", "memory.current"), ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes"))


def total_bytes() -> int:
    import psutil

    return min([int(psutil.virtual_memory().total), *(limit for limit, _ in _limits_and_uses())])


def free_bytes() -> int:
    import psutil

    return min([int(psutil.virtual_memory().available), *(max(limit - use, 0) for limit, use in _limits_and_uses())])


def _limits_and_uses() -> list[tuple[int, int]]:
    found = []
    for names in _FILES:
        with suppress(OSError, ValueError):  # there is no such group, or its limit is "max"
            limit, use = (int((CONTROL_GROUP / name).read_text()) for name in names)
            # Cached files count as used, but are dropped when memory is needed.
            statistics = (CONTROL_GROUP / names[0]).with_name("memory.stat").read_text()
            cached = re.findall(r"(?m)^(?:in)?active_file (\d+)", statistics)
            found.append((limit, use - sum(map(int, cached))))
    return found
