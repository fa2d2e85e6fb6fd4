"""What baskets and results share: rows that can be picked and shown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, TypeAlias

import numpy as np

from wekabridge.display.tables import PREVIEW_ROWS, Columns, html_table, text_table
from wekabridge.errors import InputError, excerpt, require_whole
from wekabridge.runtime.kernels import Array

Picked: TypeAlias = slice | Sequence[int] | Sequence[bool] | Array


def row_numbers(key: Picked, height: int) -> Array:
    """Of a slice, a list of positions or a mask."""
    if isinstance(key, slice):
        return np.arange(*key.indices(height))
    chosen = np.asarray(key)
    if chosen.dtype == bool and chosen.shape == (height,):
        return np.flatnonzero(chosen)
    if chosen.ndim != 1 or (len(chosen) and chosen.dtype.kind not in "iu"):
        raise InputError(f"rows are picked by a slice, positions or a mask of {height:,} values; found {excerpt(key)}.")
    if len(chosen) and not -height <= chosen.min() <= chosen.max() < height:
        raise IndexError(f"there are {height:,} rows; found positions from {chosen.min()} to {chosen.max()}")
    return chosen.astype(np.int64, copy=False)


class Previewed:
    """Shows a caption and the first rows. Subclasses supply both."""

    _INTERNAL: ClassVar[frozenset[str]]  # the arrays that the package works on, which completion does not offer

    def __len__(self) -> int:
        raise NotImplementedError

    def _caption(self) -> str:
        raise NotImplementedError

    def _columns(self, rows: int) -> Columns:
        """Of the first rows. Free text comes last, so that long names cannot push the numbers out of sight."""
        raise NotImplementedError

    def _previewed_rows(self) -> int:
        return min(len(self), PREVIEW_ROWS)

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name not in self._INTERNAL]

    def to_text(self, rows: int | None = None) -> str:
        """An aligned table.

        Parameters
        ----------
        rows : how many; all by default.

        Returns
        -------
        The text.

        Examples
        --------
        >>> print(wb.to_transactions([["a", "b"], ["c"]]).to_text(1))
        size  items
           2  a, b
        ... and 1 more
        """
        shown = len(self) if rows is None else min(require_whole("rows", rows, 0), len(self))
        return text_table(self._columns(shown), len(self) - shown)

    def __repr__(self) -> str:
        return self._caption() + (f"\n{self.to_text(self._previewed_rows())}" if len(self) else "")

    def _repr_html_(self) -> str:
        shown = self._previewed_rows()
        *numbers, texts = self._columns(shown).items()
        cut = f" (the first {shown})" if shown < len(self) else ""
        return html_table(self._caption() + cut, dict([texts, *numbers]))
