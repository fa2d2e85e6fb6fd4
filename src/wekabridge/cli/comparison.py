"""A comparison for people to read."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from wekabridge.arrays.texts import texts_from
from wekabridge.display.tables import probability_texts, text_table
from wekabridge.display.words import printable

if TYPE_CHECKING:
    import pandas as pd

FEW_ITEMS = 10


def comparison_text(rules: pd.DataFrame, items: pd.DataFrame, rows: int | None) -> str:
    """The associations that differ, and then the items that are merely commoner."""
    sizes = rules.attrs["baskets"]
    is_pair = len(sizes) == 2
    names = list(map(printable, sizes)) if is_pair else ["group", "the rest"]
    heading = " against ".join(f"{printable(name)} ({size:,} baskets)" for name, size in sizes.items())
    blocks = [heading if is_pair else f"Each of {len(sizes)} groups against the rest"]
    shown = rules.iloc[:rows]
    if len(rules):
        columns = {
            f"{name}\n{measure}": _with_intervals(shown, f"{measure}_{side}")
            for side, name in zip("ab", names, strict=True)
            for measure in ("confidence", "lift")
        }
        sides = (
            shown[name].map(lambda own: ", ".join(sorted(map(printable, own))))
            for name in ("antecedents", "consequents")
        )
        texts = {"rule": [f"{left} => {right}" for left, right in zip(*sides, strict=True)]}
        blocks.append(f"Associations that differ\n{_table(shown, columns, texts, is_pair, len(rules))}")
    else:
        blocks.append("No association differs by more than chance explains.")
    shown = items if rows is None else items.iloc[:FEW_ITEMS]
    if len(items):
        columns = {name: _with_intervals(shown, f"support_{side}") for side, name in zip("ab", names, strict=True)}
        texts = {"item": list(map(printable, shown["item"]))}
        blocks.append(f"Items that are commoner in one\n{_table(shown, columns, texts, is_pair, len(items))}")
    else:
        blocks.append("No item is commoner in one by more than chance explains.")
    return "\n\n".join(blocks)


def _with_intervals(frame: pd.DataFrame, column: str) -> list[str]:
    def spell(value: float) -> str:
        return f"{value:.3g}" if column.startswith("lift") else f"{100 * value:.3g}%"

    cells = frame[[column, f"{column}_low", f"{column}_high"]].itertuples(index=False)
    return ["{} ({} to {})".format(*map(spell, own)) for own in cells]


def _table(
    frame: pd.DataFrame, numbers: dict[str, list[str]], texts: dict[str, list[str]], is_pair: bool, height: int
) -> str:
    texts = texts if is_pair else {"in": list(map(printable, frame["group_a"])), **texts}
    columns = {name: np.array(own) for name, own in numbers.items()}
    columns["adjusted p"] = probability_texts(frame["log10_adjusted_p_value"].to_numpy())
    return text_table({**columns, **{name: texts_from(own) for name, own in texts.items()}}, height - len(frame))
