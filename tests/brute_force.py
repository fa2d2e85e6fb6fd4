"""References that follow the definitions literally. They import nothing from the package."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations


def letters(text):
    """`ab|c` is two baskets of one-letter items."""
    return [list(basket) for basket in text.split("|")]


def random_baskets(seed, most_items=9, heights=(1, 2, 5, 12, 30, 70)):
    rng = random.Random(seed)
    chances = [rng.choice([0.05, 0.3, 0.6, 0.9, 1]) for _ in range(rng.randint(1, most_items))]
    baskets = [
        {f"i{at}" for at, chance in enumerate(chances) if rng.random() < chance} for _ in range(rng.choice(heights))
    ]
    if rng.random() < 0.5:  # an item that always comes with another
        baskets = [basket | {"twin"} if "i0" in basket else basket for basket in baskets]
    return [sorted(basket) for basket in baskets]


def sparse_baskets(seed, height=1500, width=400):
    """Few items in each of many baskets, with some popular items and some that go together."""
    rng = random.Random(seed)
    patterns = [rng.sample(range(width), rng.randint(2, 4)) for _ in range(25)]
    weights = [1 / (1 + at) ** 0.6 for at in range(width)]
    return [
        sorted({*rng.choices(range(width), weights, k=rng.randint(0, 5)), *rng.choice(patterns)}) for _ in range(height)
    ]


def subsets(items, least=1):
    return (frozenset(each) for size in range(least, len(items) + 1) for each in combinations(items, size))


def count(baskets, items):
    return sum(set(items) <= set(basket) for basket in baskets)


def itemsets(baskets, min_count, kind="frequent", min_size=1, max_size=None):
    counts = Counter(subset for basket in baskets for subset in subsets(set(basket)))
    frequent = {items: number for items, number in counts.items() if number >= min_count}
    best_superset = Counter()
    for items, number in frequent.items():
        for item in items:
            best_superset[items - {item}] = max(best_superset[items - {item}], number)
    keep = {
        "frequent": lambda items: True,
        "closed": lambda items: best_superset[items] < frequent[items],
        "maximal": lambda items: not best_superset[items],
    }[kind]
    return {
        items: number
        for items, number in frequent.items()
        if keep(items) and min_size <= len(items) <= (max_size or math.inf)
    }


def rules(baskets, min_count):
    """(antecedent, consequent) to (a, b, ab)."""
    counts = itemsets(baskets, min_count)
    return {
        (left, items - left): (counts[left], counts[items - left], number)
        for items, number in counts.items()
        for left in subsets(items)
        if left != items
    }


def _ratio(above, below, undefined=math.nan):
    return Fraction(above) / below if below else math.inf if above else undefined


def measure(name, a, b, ab, n):
    pa, pb, p, confidence = Fraction(a, n), Fraction(b, n), Fraction(ab, n), Fraction(ab, a)
    cells = [(p, pa, pb), (pa - p, pa, 1 - pb), (pb - p, 1 - pa, pb), (1 - pa - pb + p, 1 - pa, 1 - pb)]
    spread = math.sqrt(pa * pb * (1 - pa) * (1 - pb))
    return {
        "support": lambda: p,
        "confidence": lambda: confidence,
        "lift": lambda: confidence / pb,
        "leverage": lambda: p - pa * pb,
        "conviction": lambda: _ratio(1 - pb, 1 - confidence, math.inf),
        "weka_conviction": lambda: Fraction(a * (n - b), n) / (a - ab + 1),
        "mutual_information": lambda: sum(
            cell * math.log2(cell / (row * column)) for cell, row, column in cells if cell
        ),
        "jaccard": lambda: p / (pa + pb - p),
        "cosine": lambda: ab / math.sqrt(a * b),
        "kulczynski": lambda: (p / pa + p / pb) / 2,
        "imbalance_ratio": lambda: abs(pa - pb) / (pa + pb - p),
        "zhangs_metric": lambda: _ratio(p - pa * pb, max(p * (1 - pa), pa * (pb - p)), 0),
        "certainty": lambda: _ratio(confidence - pb, 1 - pb, 0),
        "odds_ratio": lambda: _ratio(cells[0][0] * cells[3][0], cells[1][0] * cells[2][0]),
        "phi": lambda: (p - pa * pb) / spread if spread else math.nan,
        "chi_squared": lambda: (
            n * sum((cell - row * column) ** 2 / (row * column) for cell, row, column in cells if row * column)
        ),
    }[name]()


def fisher(a, b, ab, n):
    return Fraction(sum(math.comb(b, x) * math.comb(n - b, a - x) for x in range(ab, min(a, b) + 1)), math.comb(n, a))


def covering_windows(sequence, items):
    """(length, outliers) of every window that holds all the items."""
    windows = (sequence[start:stop] for start in range(len(sequence)) for stop in range(start + 1, len(sequence) + 1))
    return [(len(window), sum(each not in items for each in window)) for window in windows if set(items) <= set(window)]


def jaccard(a, b):
    return Fraction(len(set(a) & set(b)), len(set(a) | set(b)) or 1)


def linked_baskets(seed, most_items=8, heights=(20, 60, 150, 400)):
    """Items that are common or rare, and that follow, avoid or copy earlier ones."""
    rng = random.Random(seed)
    baskets = [set() for _ in range(rng.choice(heights))]
    for at in range(rng.randint(2, most_items)):
        causes = {f"i{other}" for other in rng.sample(range(at), min(at, rng.randint(0, 3)))}
        chances = [rng.choice([0, 0.05, 0.3, 0.5, 0.9, 1]) for _ in range(2)]
        holds = rng.choice([all, any, lambda found: sum(found) % 2])
        for basket in baskets:
            if rng.random() < chances[bool(holds([cause in basket for cause in causes]))]:
                basket.add(f"i{at}")
    return [sorted(basket) for basket in baskets]


def directed_fisher(a, b, ab, n, direction):
    return fisher(a, b, ab, n) if direction == "positive" else fisher(a, n - b, a - ab, n)


def findings(baskets, by, alpha, direction, max_size=None):
    """Each productive itemset that is not redundant, with its count, value and p-value."""
    n, items = len(baskets), sorted({item for basket in baskets for item in basket})
    counts, found = Counter(itemsets(baskets, 1)) + Counter({frozenset(): n}), {}
    for whole in subsets(items, 2):
        parts = [part for part in subsets(whole) if part != whole]
        if len(whole) > (max_size or math.inf) or any(
            counts[part] == counts[part - {i}] for part in parts for i in part
        ):
            continue
        tables = [(counts[part], counts[whole - part], counts[whole], n) for part in parts]
        if any((ab * n - a * b) * (1 if direction == "positive" else -1) <= 0 for a, b, ab, _ in tables):
            continue
        p = max(directed_fisher(*table, direction) for table in tables)
        if all(p * 2 ** (size - 1) * math.comb(len(items), size) <= alpha for size in range(2, len(whole) + 1)):
            weakest = max if direction == "negative" and by != "mutual_information" else min
            found[whole] = counts[whole], weakest(measure(by, *table) for table in tables), p
    return found


def theme(baskets, items, direction):
    members, n = set(items), len(baskets)
    for part in [items] if direction == "positive" else [{item} for item in items]:
        own = [basket for basket in baskets if part <= set(basket)]
        for item in {item for basket in baskets for item in basket}:
            both, alone = count(own, [item]), count(baskets, [item])
            if any(
                one - both <= Fraction(one * (n - other), n) / 2
                for one, other in ((len(own), alone), (alone, len(own)))
            ):
                members.add(item)
    return members


def weakest_p(baskets, left, right, direction):
    """The largest p-value of a rule and of each of its items; 1 where one goes the wrong way."""
    tests = [(baskets, left, right)]
    for own, other in ((left, right), (right, left)):
        tests += [([basket for basket in baskets if own - {item} <= set(basket)], {item}, other) for item in own]
    values = []
    for among, one, other in tests:
        a, b, ab, n = count(among, one), count(among, other), count(among, one | other), len(among)
        is_right_way = (ab * n - a * b) * (1 if direction == "positive" else -1) > 0
        values.append(directed_fisher(a, b, ab, n, direction) if is_right_way else 1)
    return max(values)
