import io

import emoji
import pandas as pd
import pytest

import wekabridge as wb
from tests.results import as_sets


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("👩‍🍳 and 🍋‍🟩", {"👩‍🍳", "🍋‍🟩"}),
        ("🌶🌶️ ☕☕️", {"🌶️", "☕"}),
        ("🇳🇿🇯🇵", {"🇳🇿", "🇯🇵"}),
        ("number 1️⃣, 1⃣", {"1️⃣"}),
        ("1 # * é 漢", set()),
        ("👍🏽👍", {"👍🏽", "👍"}),
        ("🍕\u200d and more", {"🍕"}),
    ],
)
def test_emoji_are_whole_sequences(text, expected):
    assert as_sets(wb.emoji_transactions([text])) == [expected]


def test_every_unicode_emoji_is_one_item_at_any_offset():
    every = [each for each, data in emoji.EMOJI_DATA.items() if data["status"] <= emoji.STATUS["fully_qualified"]]
    texts = ["x" * (at % 19) + each + "y" * (at % 3) for at, each in enumerate(every)]
    assert wb.emoji_transactions(texts).to_lists() == [[each] for each in every]


def test_keep_chooses_emoji():
    texts = ["🍕🦀🍋‍🟩🌶🎉👩‍🍳"]
    assert as_sets(wb.emoji_transactions(texts, keep="food-drink")) == [{"🍕", "🦀", "🍋‍🟩", "🌶️"}]
    assert as_sets(wb.emoji_transactions(texts, keep=["🌶", "🍳"])) == [{"🌶️"}]
    with pytest.raises(wb.InputError, match="food-drink"):
        wb.emoji_transactions(texts, keep="food")


def test_food_and_drink_covers_the_classic_list(real_data):
    assert len(wb.read_transactions(real_data / "emoji/food-drink-105.txt", keep="food-drink").items) == 105


@pytest.mark.parametrize("name", ["posts.txt", "posts.csv"])
def test_a_line_is_a_text_whatever_it_holds(saved, name):
    baskets = wb.read_transactions(saved('"so good 🍕\ntab\t🍺, and\u2028🍵\n\nnothing\n', name), layout="emoji")
    assert as_sets(baskets) == [{"🍕"}, {"🍺", "🍵"}, set()]


def test_texts_from_a_column(saved):
    path = saved('id,text\n7,"two\nlines 🍕"\n8,🍺\n')
    for data in (path, pd.read_csv(path), pd.read_csv(path)["text"]):
        assert wb.emoji_transactions(data).to_lists() == [["🍕"], ["🍺"]]


def test_prose_with_emoji_is_not_split_into_words_silently():
    with pytest.raises(wb.InputError, match='layout="emoji"'):
        wb.read_transactions("arff/emoji_posts.txt")
    assert as_sets(wb.read_transactions(io.StringIO("🍕🍺\n🍕\n"))) == [{"🍕", "🍺"}, {"🍕"}]


def test_words_and_sentences(saved):
    text = "It's the Café. The end!  'Really?'"
    assert as_sets(wb.to_transactions([text], layout="words")) == [{"it's", "the", "café", "end", "really"}]
    saved("The\nend! More.", "b.txt")
    documents = wb.read_transactions(saved(text, "a.txt").parent, layout="sentences")
    assert set(documents[0]) == {"It's the Café.", "The end!", "'Really?'"}
    flipped = documents.transpose()
    assert flipped[list(flipped.ids).index("The end!")] == ["a.txt", "b.txt"]
