"""Rebuild the samples in arff/ from a fixed seed: python examples/make_samples.py [FOLDER]"""

import random
import sys
from pathlib import Path

import pandas as pd

import wekabridge as wb

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "arff")
rng = random.Random(7)

SHELVES = {
    "bread": 0.45, "milk": 0.4, "eggs": 0.3, "fruit": 0.35, "coffee": 0.25, "pasta": 0.22, "tea": 0.2,
    "tortilla chips": 0.18, "cereal": 0.17, "butter": 0.12, "jam": 0.08, "cheese": 0.15, "beer": 0.12,
    "tomato sauce": 0.06, "salsa": 0.03, "biscuits": 0.12, "soap": 0.1, "rice": 0.14,
}  # fmt: skip
PLANTED = [
    ({"pasta"}, "tomato sauce", 0.92),
    ({"tortilla chips"}, "salsa", 0.9),
    ({"cereal"}, "milk", 0.95),
    ({"bread"}, "butter", 0.55),
    ({"bread", "butter"}, "jam", 0.6),
    ({"jam", "butter"}, "bread", 0.9),
    ({"tea"}, "biscuits", 0.65),
    ({"pasta", "tomato sauce"}, "cheese", 0.6),
]
# The posts are model-written.
OCCASIONS = [
    (["Friday night is sorted", "Match on, oven on", "Nobody is cooking tonight"], "🍕🍺🎉", "⚽🍟"),
    (["Slow breakfast for once", "First cup of the day", "Early train, quick bite"], "☕🥐🌅", "🍓🧈"),
    (["Another year older", "Candles out in one go", "Surprise party worked"], "🎂🥂🎁", "🍾🎉"),
    (["Counter seat at the new place", "Rolled these myself", "Lunch worth the queue"], "🍣🍵🥢", "🍱🍶"),
    (["Taco night again", "Extra hot, no regrets", "Street food stop"], ["🌮", "🌶️", "🥑"], ["🍋‍🟩", "🇲🇽"]),
    (
        ["Tried a new recipe", "Sunday at the stove", "Kitchen is a mess, worth it"],
        ["👩‍🍳", "🍝", "🍷"],
        ["🧀", "👍🏽"],
    ),
]


def shop_basket():
    basket = {item for item, chance in SHELVES.items() if rng.random() < chance}
    for antecedent, item, chance in PLANTED:
        if antecedent <= basket and rng.random() < chance:
            basket.add(item)
    return basket or shop_basket()


def post():
    openings, usual, occasional = rng.choice(OCCASIONS)
    emoji = [each for each in usual if rng.random() < 0.85] + [each for each in occasional if rng.random() < 0.3]
    return f"{rng.choice(openings)} {''.join(emoji + ['❤️'] * (rng.random() < 0.2))}".strip()


def write_lines(name, lines):
    (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


eight = [list(basket) for basket in ["mcb", "mpj", "mb", "cj", "mpb", "mcbj", "cbj", "bc"]]
wb.write_transactions(eight, folder / "eight_baskets.csv")
wb.write_arff(eight, folder / "eight_baskets.arff")

shop = wb.to_transactions([shop_basket() for _ in range(1000)])
wb.write_transactions(shop, folder / "shop.csv")
wb.write_arff(shop, folder / "shop.arff")
wb.write_arff(shop, folder / "shop_sparse.arff", sparse=True)

posts = [post() for _ in range(240)]
write_lines("emoji_posts.txt", posts)
wb.write_arff(wb.emoji_transactions(posts), folder / "emoji_posts.arff")

write_lines("sequences.txt", ["0.5, 0.5", "1,2,2,2,3,4,1,5,6", "4,5,6", "1,4,2,5"])

centres = {"small": (2, 1), "wide": (6, 2), "tall": (4, 7)}
points = [
    (round(rng.gauss(x, 0.7), 2), round(rng.gauss(y, 0.5), 2), kind)
    for kind, (x, y) in centres.items()
    for _ in range(40)
]
wb.write_arff(pd.DataFrame(points, columns=["width", "height", "class"]), folder / "boxes.arff")

sentences = [
    f"{who} {what}."
    for who in ("The shop", "Our team", "This recipe")
    for what in ("is new", "has changed", "needs time", "was a success")
]
write_lines("documents.txt", [" ".join(rng.sample(sentences[at % 2 * 4 :][:8], 4)) for at in range(12)])
