"""Random chains of steps on results, against brute force. Longer: python -m tests.model.chains 0 5000

The reference keeps the raw rows, and decides from an item's name alone whether a row holds it.
"""

import random
import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd

import wekabridge as wb
from tests import brute_force

YES_NO = [("n", "y"), ("no", "yes"), ("0", "1"), ("f", "t"), ("FALSE", "TRUE")]


class Baskets:
    def __init__(self, rng):
        self.rng, self.options = rng, {}

    def rows(self):
        names = self.rng.sample(["tea", "jam", "rye", "a=b", "7", "🍕", "x, y"], self.rng.randint(3, 6))
        return [
            {name for name in names if self.rng.random() < 0.55} | {names[at % 3]}
            for at in range(self.rng.randint(8, 20))
        ]

    def given(self, rows, folder, is_first):
        form = self.rng.choice(["lists", "baskets", "long", "onehot"])
        if form in ("lists", "baskets"):
            return list(map(sorted, rows)) if form == "lists" else wb.Transactions.from_lists(map(sorted, rows))
        path = folder / f"{self.rng.random()}{self.rng.choice(['.csv', '.parquet', '.arff'])}"
        wb.write_transactions(rows, path, layout="onehot" if path.suffix == ".arff" else form)
        return path

    def items(self, rows):
        return rows


class Table:
    """Yes/no columns, and maybe one of words and one of numbers. Each file spells yes and no in its own way."""

    def __init__(self, rng, binned):
        self.rng, self.has_words = rng, binned or rng.random() < 0.5
        self.options = {"bins": {"size": rng.choice([2, 3, "count:3", 12, [-99, 3.5, 99]])}} if binned else {}
        self.options |= {"layout": "table"}
        self.spelling, self.edges = rng.choice(YES_NO), None

    def rows(self):
        rng, spread = self.rng, self.rng.choice([3, 8, 30])
        rows = [{"tea": rng.random() < 0.6, "jam": rng.random() < 0.4} for _ in range(rng.randint(8, 20))]
        rows[0], rows[1] = {"tea": True, "jam": False}, {"tea": False, "jam": True}
        for at, row in enumerate(rows):
            if self.has_words:
                row["shop"] = rng.choice(["north", "south", "east", None]) if at > 1 else ["north", "south"][at]
            if "bins" in self.options:
                row["size"] = round(rng.uniform(-1, 1) * spread, 1) if at < 3 or rng.random() < 0.9 else None
        return rows

    def given(self, rows, folder, is_first):
        spelling = self.spelling if is_first else self.rng.choice(YES_NO)
        frame = pd.DataFrame([row | {name: spelling[row[name]] for name in ("tea", "jam")} for row in rows])
        frame = frame[self.rng.sample(list(frame), frame.shape[1])]
        suffix = self.rng.choice([None, ".csv", ".arff", ".xlsx"])
        if suffix:
            wb.write_table(frame, path := folder / f"{self.rng.random()}{suffix}")
        return path if suffix else frame

    def items(self, rows):
        return [set(filter(None, map(self.item, row, row.values()))) for row in rows]

    def item(self, name, value):
        if name != "size" or value is None:
            return value is not None and f"{name}={self.spelling[value] if isinstance(value, bool) else value}"
        at = sum(value > edge for edge in self.edges[1:-1])
        start, stop = (str(float(edge)).removesuffix(".0") for edge in self.edges[at : at + 2])
        return f"size={'(' if at else '['}{start}..{stop}]"


def rows_of(result, spell=lambda item: item):
    if isinstance(result, wb.Itemsets):
        return [((frozenset(map(spell, each.items)),), (each.count,)) for each in result]
    return [
        (
            (frozenset(map(spell, rule.antecedent)), frozenset(map(spell, rule.consequent))),
            (rule.antecedent_count, rule.consequent_count, rule.count),
        )
        for rule in result
    ]


def counts_of(sides, baskets):
    return tuple(brute_force.count(baskets, each) for each in ([*sides, sides[0] | sides[1]] if sides[1:] else sides))


class Chain:
    def __init__(self, seed, folder):
        self.rng, self.folder = random.Random(seed), folder
        self.kind = Baskets(self.rng) if seed % 3 == 0 else Table(self.rng, binned=seed % 3 == 2)
        self.roll_ups, self.rows = [], self.kind.rows()
        data, how = self.kind.given(self.rows, folder, True), self.rng.choice(["itemsets", "rules", "weka"])
        if how == "weka":
            engine = self.rng.choice(["java", "native"])
            self.result = wb.run_weka(data, "-N 30 -C 0.5", engine=engine, **self.kind.options).rules
        elif how == "rules":
            self.result = wb.mine_rules(data, min_count=2, min_confidence=0, **self.kind.options)
        else:
            self.result = wb.mine_itemsets(data, min_count=2, **self.kind.options)
        self.kind.edges, self.has_baskets = self.result.settings["bins"].get("size"), how != "weka"
        self.expected = [sides for sides, _ in rows_of(self.result, self.spell)]
        if how != "weka":
            every = (brute_force.rules if how == "rules" else brute_force.itemsets)(self.baskets(), 2)
            assert set(self.expected) == {sides if how == "rules" else (sides,) for sides in every}

    def spell(self, item):
        """Weka's results call `tea=y` just `tea` where every column is yes or no."""
        return f"{item}={self.kind.spelling[1]}" if isinstance(self.kind, Table) and item in ("tea", "jam") else item

    def baskets(self):
        baskets = self.kind.items(self.rows)
        for categories in self.roll_ups:
            baskets = [{categories.get(item, item) for item in basket} for basket in baskets]
        return baskets

    def slice(self):
        part = slice(self.rng.choice([None, 1]), self.rng.choice([None, 25]), self.rng.choice([1, 2, -1]))
        self.result, self.expected = self.result[part], self.expected[part]

    def filter(self):
        names = sorted({item for sides, _ in rows_of(self.result) for side in sides for item in side})
        item, least = self.rng.choice([None, *names]), self.rng.randint(1, 3)
        self.result, baskets = self.result.filter(without=item, min_count=least), self.baskets()
        self.expected = [
            sides
            for sides in self.expected
            if self.spell(item) not in frozenset().union(*sides) and counts_of(sides, baskets)[-1] >= least
        ]

    def save_and_load(self):
        path = self.folder / f"saved{self.rng.choice(['.csv', '.tsv', '.json', '.parquet', '.xlsx'])}"
        wb.write_results(self.result, path)
        settings, self.result, self.has_baskets = self.result.settings, wb.read_results(path), False
        assert self.result.settings == settings

    def recount(self):
        self.rows = self.kind.rows()
        data = self.kind.given(self.rows, self.folder, False)
        self.result = self.result.recount(
            wb.to_transactions(data, like=self.result) if self.rng.random() < 0.3 else data
        )
        self.has_baskets = True

    def roll_up(self):
        if not self.has_baskets:
            self.recount()
        names = sorted({item for basket in self.baskets() for item in basket} | {"elsewhere"})
        categories = {name: f"group {len(self.roll_ups)}{self.rng.randrange(3)}" for name in self.rng.sample(names, 2)}
        self.result = self.result.roll_up(categories)
        self.roll_ups.append(categories)
        rolled = (
            tuple(frozenset(categories.get(item, item) for item in side) for side in each) for each in self.expected
        )
        self.expected = [sides for sides in dict.fromkeys(rolled) if not (sides[1:] and sides[0] & sides[1])]

    def verify(self):
        baskets = self.baskets()
        assert rows_of(self.result, self.spell) == [(sides, counts_of(sides, baskets)) for sides in self.expected]
        assert self.result.n == len(baskets)


def run(seed, folder):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        chain = Chain(seed, folder)
        chain.verify()
        for step in chain.rng.choices(
            [chain.slice, chain.filter, chain.save_and_load, chain.recount, chain.roll_up], k=6
        ):
            step()
            chain.verify()


if __name__ == "__main__":
    for number in range(int(sys.argv[1]), int(sys.argv[2])):
        with tempfile.TemporaryDirectory() as name:
            run(number, Path(name))
