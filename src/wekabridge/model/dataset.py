"""A lossless ARFF table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wekabridge.arrays.texts import texts_from
from wekabridge.display.tables import PREVIEW_ROWS, Columns, html_table, text_table
from wekabridge.display.words import plural, printable
from wekabridge.errors import excerpt
from wekabridge.storage.attributes import Attribute
from wekabridge.storage.liac import LiacDocument, liac_from_table, table_from_liac
from wekabridge.storage.tables import (
    Cell,
    StoredTable,
    decoded_column,
    decoded_rows,
    dense_cells,
    first_difference,
    rows_between,
)

if TYPE_CHECKING:
    import pandas as pd

PREVIEW_COLUMNS, PREVIEW_WIDTH = 6, 20


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(StoredTable):
    """A table with everything that ARFF can say: kinds, label order, missing cells, weights, sparsity.

    >>> import pandas as pd
    >>> data = Dataset.from_pandas(pd.DataFrame({"play": ["yes", None], "wind": [2.5, 0.0]}))
    >>> len(data), data.attributes[0].labels, data.to_lists()
    (2, ('yes',), [['yes', 2.5], [None, 0.0]])
    """

    @classmethod
    def from_pandas(
        cls,
        frame: pd.DataFrame,
        *,
        relation: str | None = None,
        strings: Collection[str] = (),
        weights: str | None = None,
    ) -> Dataset:
        """A frame as a table.

        Parameters
        ----------
        frame : the table.
        relation : its name.
        strings : columns of text to keep as strings. Others become nominal, unless they are mostly distinct.
        weights : the column of row weights.

        Returns
        -------
        A Dataset.

        Examples
        --------
        >>> import pandas as pd
        >>> Dataset.from_pandas(pd.DataFrame({"a": ["x"]}), strings=["a"]).attributes[0].kind
        'string'
        """
        from wekabridge.storage.frames import table_from_frame

        return cls._of(table_from_frame(frame, relation, strings, weights))

    @classmethod
    def from_liac(cls, document: Mapping[str, object]) -> Dataset:
        """liac-arff's dictionary as a table.

        Parameters
        ----------
        document : what `arff.load` returns, with dense, list-of-dictionaries or COO data.

        Returns
        -------
        A Dataset.

        Examples
        --------
        >>> Dataset.from_liac({"relation": "r", "attributes": [("a", "REAL")], "data": [[1]]}).to_lists()
        [[1.0]]
        """
        return cls._of(table_from_liac(document))

    @classmethod
    def _of(cls, table: StoredTable) -> Dataset:
        return cls(table.relation, table.attributes, table.cells, table.texts, table.bags, table.weights)

    def to_pandas(self) -> pd.DataFrame:
        """Nominal is Categorical in declared order. Row weights, if any, become a last column.

        Returns
        -------
        A frame.

        Examples
        --------
        >>> table = wb.to_dataset([["tea"], []])
        >>> table.to_pandas()["tea"].cat.codes.tolist()
        [0, -1]
        """
        from wekabridge.storage.frames import frame_from_table

        return frame_from_table(self)

    def to_liac(self) -> LiacDocument:
        """What `arff.dump` takes.

        Returns
        -------
        A dict.

        Examples
        --------
        >>> table = wb.to_dataset([["tea"], []])
        >>> table.to_liac()["attributes"]
        [('tea', ['t'])]
        """
        return liac_from_table(self)

    def to_lists(self) -> list[list[Cell]]:
        """Rows of floats, texts, datetimes and nested rows; None for missing.

        Returns
        -------
        A list of lists.

        Examples
        --------
        >>> table = wb.to_dataset([["tea"], []])
        >>> table.to_lists()
        [['t'], [None]]
        """
        return decoded_rows(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and first_difference(self, other) is None

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name not in ("cells", "texts", "bags", "schema")]

    def _preview(self) -> tuple[str, Columns]:
        kinds = Counter(attribute.kind for attribute in self.attributes)
        caption = (
            f"Dataset {excerpt(self.relation)}: {plural(len(self), 'sparse row' if self.sparse else 'row')}, "
            f"{plural(self.schema.width, 'attribute')} ({', '.join(f'{n:,} {kind}' for kind, n in kinds.items())})"
        )
        first = rows_between(self, 0, PREVIEW_ROWS)
        columns = {
            printable(attribute.name): texts_from(map(_cell_text, decoded_column(first, position)))
            for position, attribute in enumerate(self.attributes[:PREVIEW_COLUMNS])
        }
        if self.schema.width > PREVIEW_COLUMNS:
            columns["..."] = texts_from(["..."] * len(first))
        return caption, columns

    def __repr__(self) -> str:
        caption, columns = self._preview()
        return f"{caption}\n{text_table(columns, max(len(self) - PREVIEW_ROWS, 0))}"

    def _repr_html_(self) -> str:
        return html_table(*self._preview())


def _cell_text(cell: object) -> str:
    text = "?" if cell is None else printable(cell)
    return text if len(text) <= PREVIEW_WIDTH else text[: PREVIEW_WIDTH - 3] + "..."


def without_rows(relation: str, attributes: tuple[Attribute, ...]) -> Dataset:
    return Dataset(relation, attributes, dense_cells(attributes, [np.zeros(0)] * len(attributes)))
