"""Reading a large text file in two passes over its parts, so that memory does not grow with the file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from wekabridge.formats.content import Parser
from wekabridge.formats.decoding import joined_while
from wekabridge.formats.sources import Source, is_url, name_of, naming_errors
from wekabridge.formats.tables import Chunk
from wekabridge.model.transactions import Transactions
from wekabridge.reading.execution import execute
from wekabridge.reading.files import description, open_content
from wekabridge.reading.items import warn_of_twins
from wekabridge.reading.options import TEXT_LAYOUTS, ReadOptions
from wekabridge.reading.parts import Part, Survey, settle, survey
from wekabridge.reading.plans import Plan

LARGE_FILE_BYTES = 1 << 25
BLOCKS_IN_A_PART = 16


def is_large_file(source: object) -> bool:
    if not isinstance(source, str | os.PathLike) or is_url(source) or not os.path.isfile(source):
        return False
    return os.path.getsize(source) > LARGE_FILE_BYTES // (8 if os.fspath(source).lower().endswith(".gz") else 1)


@dataclass
class BasketStream:
    """The baskets of a file. Making it takes the first pass, and iterating takes another."""

    source: Source
    options: ReadOptions
    parser: Parser
    plan: Plan
    height: int = 0
    reading: str = ""

    def __post_init__(self) -> None:
        with naming_errors(name_of(self.source)):
            self.coding = settle(map(self._surveyed, self._chunks()), self.plan)
        if self.plan.layout not in TEXT_LAYOUTS:
            warn_of_twins(self.coding.vocabulary.names)

    def _chunks(self) -> Iterator[Chunk]:
        with open_content(self.source, self.options) as content:
            blocks, is_first = joined_while(content.rest, self.parser.runs_on), True
            while group := list(islice(blocks, BLOCKS_IN_A_PART)):
                yield self.parser.parse(iter(group), is_first=is_first)
                is_first = False
            self.reading = description(self.plan, content.decoder.encoding)

    def _surveyed(self, chunk: Chunk) -> Survey:
        part: Part = execute(self.plan, chunk)
        self.height += len(part)
        return survey(part)

    def __iter__(self) -> Iterator[Transactions]:
        return (self.coding.baskets(execute(self.plan, chunk)) for chunk in self._chunks())
