"""Rebuild the samples in arff/ from a fixed seed: python examples/make_samples.py [FOLDER]"""

import random
import sys
from datetime import date, timedelta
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

# A shop's export. In the North, tea lights sell with lanterns; in the South they do not, and parasols are commoner.
CATALOGUE = {
    "T10": ("Teapot", 24.0, 0.14), "T11": ("Teacup", 6.5, 0.1), "T12": ("Saucer", 3.5, 0.03),
    "L20": ("Lantern", 12.0, 0.3), "L21": ("Tea lights", 2.5, 0.15), "G30": ("Parasol", 45.0, 0.04),
    "G31": ("Deck chair", 60.0, 0.05), "C40": ("Gift wrap", 1.2, 0.25), "C41": ("Card", 0.9, 0.2),
    "K50": ("Apron", 11.0, 0.12), "K51": ("Oven glove", 5.0, 0.1), "K52": ("Jam jar", 1.8, 0.2),
}  # fmt: skip
FOLLOWERS = [("T10", "T11", 0.6), ("T11", "T12", 0.8), ("G30", "G31", 0.5), ("C40", "C41", 0.6), ("K50", "K51", 0.5)]


def order_lines(number):
    region, day = rng.choice(["North", "South"]), date(2026, 3, 1) + timedelta(days=number // 10)
    codes = {code for code, (_, _, chance) in CATALOGUE.items() if rng.random() < chance}
    codes |= {"G30"} if region == "South" and rng.random() < 0.12 else set()
    for cause, effect, chance in FOLLOWERS + [("L20", "L21", 0.75)] * (region == "North"):
        codes |= {effect} if cause in codes and rng.random() < chance else set()
    lines = [(code, CATALOGUE[code][0], rng.choice([1, 1, 1, 2, 4]), CATALOGUE[code][1]) for code in sorted(codes)]
    lines += [("POST", "Postage", 1, 4.95)] * (len(lines) > 1)
    yield from ((str(10_001 + number), day, region, *line) for line in lines)
    for code, name, _, price in lines[: rng.random() < 0.04]:
        yield f"C{10_001 + number}", day, region, code, name, -1, price


orders = [",".join(map(str, line)) for number in range(900) for line in order_lines(number)]
write_lines("orders.csv", ["Invoice,Date,Region,Code,Description,Quantity,Price", *orders])


def student(number):
    hours, attends = round(rng.uniform(0, 12), 1), rng.random() < 0.6
    homework = rng.choice(["all", "all", "some"] if attends else ["some", "none", "none", "all"])
    merit = hours / 12 + 0.45 * attends + 0.35 * (homework == "all") + rng.gauss(0, 0.12)
    return f"{number},{hours},{'regular' if attends else 'rare'},{homework},{'pass' if merit > 0.85 else 'fail'}"


write_lines("students.csv", ["id,hours,attendance,homework,result", *map(student, range(1, 121))])
