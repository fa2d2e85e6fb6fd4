"""Converting a file in two passes over its parts, so that memory does not grow with the file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from wekabridge.formats.arff.reading import arff_parts, ends_in_escape
from wekabridge.formats.loading import Content
from wekabridge.formats.options import Reading
from wekabridge.formats.parts import Part, Plan, in_groups, plan_content, settle, survey
from wekabridge.formats.sources import is_url, opened
from wekabridge.formats.tabular.grid import ends_in_quotes
from wekabridge.model.dataset import Dataset
from wekabridge.model.transactions import Transactions

LARGE_FILE_BYTES = 1 << 25
BLOCKS_IN_A_PART = 16


def is_large_file(source: object) -> bool:
    if not isinstance(source, str | os.PathLike) or is_url(source) or not os.path.isfile(source):
        return False
    return os.path.getsize(source) > LARGE_FILE_BYTES // (8 if os.fspath(source).lower().endswith(".gz") else 1)


def plan_file(path: str | Path, reading: Reading) -> Plan | None:
    """None for a format that cannot be read in parts."""
    with opened(path) as stream:
        content = Content(path, stream, reading)
        return plan_content(content) if content.format in ("arff", "text") else None


def runs_on(plan: Plan, data: bytes) -> bool:
    """Whether a value continues past the end of these lines."""
    return ends_in_escape(data) if plan.header else plan.grid is not None and ends_in_quotes(data)


def file_parts(path: str | Path, plan: Plan) -> Iterator[Part]:
    with opened(path) as stream:
        blocks = Content(path, stream, plan.asked).blocks
        for at, group in enumerate(in_groups(blocks, BLOCKS_IN_A_PART, lambda data: runs_on(plan, data))):
            yield plan.read_blocks(iter(group), is_first=at == 0)


def table_parts(path: str | Path, reading: Reading) -> Iterator[Dataset]:
    with opened(path) as stream:
        yield from arff_parts(Content(path, stream, reading).blocks)


class BasketStream:
    """The baskets of a file. Making it takes the first pass, and iterating takes another."""

    def __init__(self, path: str | Path, plan: Plan) -> None:
        self.path, self.plan, self.height = path, plan, 0
        separator = plan.dialect.separator if plan.dialect else None
        self.coding = settle(map(survey, self._measured(file_parts(path, plan))), plan.asked, plan.resolved, separator)

    def _measured(self, parts: Iterator[Part]) -> Iterator[Part]:
        for part in parts:
            self.height += len(part) if isinstance(part, Transactions) else part.height
            yield part

    def __iter__(self) -> Iterator[Transactions]:
        return map(self.coding.baskets, file_parts(self.path, self.plan))
