import io
import math
import random
import struct

import numpy as np
import pandas as pd
import pytest

import wekabridge as wb
from tests.results import as_sets
from wekabridge.storage.tables import first_difference

ALPHABET = [*"ab1 ,'\"\\%{}?@\t\n\r\0\x1a\x1e\x7f\x85=é", "\u3000", "\u2028", "\ufeff", "🍕", "👩‍🍳", "\\n"]


def random_text(rng, alphabet=ALPHABET):
    return "".join(rng.choices(alphabet, k=rng.choice([0, 1, 1, 2, 3, 8])))


def random_float(rng):
    bits = struct.unpack("d", rng.randbytes(8))[0]
    return rng.choice([0.0, 0.0, -0.0, 1.0, 0.1, 1e-300, 1e22, math.inf, -math.inf, math.nan, bits, rng.random()])


def random_table(seed):
    rng = random.Random(seed)
    height, columns = rng.choice([0, 1, 6, 40]), {}
    # Half of the tables keep to what liac-arff can read.
    plain = seed % 2
    for at in range(rng.randint(1, 5)):
        name, kind = (
            random_text(rng, list("ab ,%{é🍕") if plain else ALPHABET) + "c" * at + "n" * plain,
            rng.randrange(3 if plain else 4),
        )
        labels = list(dict.fromkeys(random_text(rng) for _ in range(3)))
        columns[name] = [
            pd.Series([random_float(rng) for _ in range(height)], dtype=float),
            pd.Categorical([rng.choice([*labels, None]) for _ in range(height)], labels),
            pd.Series([rng.choice([random_text(rng), None]) for _ in range(height)], dtype="string"),
            pd.Series(
                [rng.choice([rng.randrange(-(10**12), 10**13), None]) for _ in range(height)],
                dtype="datetime64[ms]",
            ),
        ][kind]
    strings = [name for name, column in columns.items() if column.dtype == "string"]
    weights = {} if plain else {"the weight": [rng.choice([1, 0.1, 3]) for _ in range(height)]}
    frame = pd.DataFrame(columns | weights)
    return wb.Dataset.from_pandas(
        frame,
        relation="r" * plain + random_text(rng, "a b" if plain else ALPHABET),
        strings=strings,
        weights=next(iter(weights), None),
    )


@pytest.mark.parametrize("seed", range(120))
def test_write_then_read_is_the_identity_for_us_weka_and_liac(seed, tmp_path):
    data, path = random_table(seed), tmp_path / "table.arff"
    wb.write_arff(data, path, sparse=seed % 3 == 0)
    assert first_difference(data, wb.read_arff(path)) is None
    weka, liac = wb.verify_arff(path, data)
    assert weka.agrees, weka.detail
    assert liac.agrees is True if seed % 2 else liac.agrees is not False, liac.detail


def test_negative_zero_keeps_its_sign():
    for sparse in (False, True):
        written = io.StringIO()
        wb.write_arff(pd.DataFrame({"x": [-0.0, 0.0] * 20}), written, sparse=sparse)
        assert np.signbit(wb.read_arff(io.StringIO(written.getvalue())).to_lists())[:, 0].tolist() == [True, False] * 20


def test_awkward_labels_and_repeated_round_trips(tmp_path):
    labels = ["a\u3000b", "?", "it's", "{x}", "5%", 'say "hi"']
    data = wb.Dataset.from_pandas(
        pd.DataFrame({"label": pd.Categorical(labels, labels), "text": labels}), strings="text"
    )
    for _ in range(3):
        wb.write_arff(data, tmp_path / "again.arff.gz")
        data = wb.read_arff(tmp_path / "again.arff.gz")
    assert data.to_lists() == [[label, label] for label in labels]
    assert [each.agrees for each in wb.verify_arff(tmp_path / "again.arff.gz")] == [True, True]


def test_mixed_rows_and_nested_weights_are_kept():
    text = (
        "@relation r\n\n@attribute b relational\n@attribute s string\n@end b\n@attribute n numeric\n\n@data\n"
        "'\\'x y\\',{2}\\nz',1\n{0 ?,1 2},{0.5}\n"
    )
    written = io.StringIO()
    wb.write_arff(wb.read_arff(io.StringIO(text)), written)
    assert written.getvalue() == text


def test_a_date_pattern_that_is_too_coarse_gives_way():
    frame = wb.read_arff(io.StringIO("@relation r\n@attribute d date yyyy\n@data\n2024\n")).to_pandas()
    frame["d"] += pd.Timedelta(hours=5)
    written = io.StringIO()
    wb.write_arff(frame, written)
    assert written.getvalue().endswith("'2024-01-01T05:00:00.000'\n")


def test_verification_can_fail(saved):
    other = wb.to_dataset(pd.DataFrame({"n": [1.5]}))
    results = wb.verify_arff(saved("@relation data\n@attribute n integer\n@data\n1.5\n", "a.arff"), other)
    assert [each.agrees for each in results] == [True, False]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("algorithm", ["apriori", "fpgrowth"])
def test_baskets_give_weka_presence_only_rules(tmp_path, sparse, algorithm):
    baskets = [["a", "b"], ["a", "b"], ["c"], [], ["d"]]
    wb.write_arff(baskets, tmp_path / "b.arff", sparse=sparse)
    assert as_sets(wb.read_transactions(tmp_path / "b.arff")) == as_sets(baskets)
    rules = wb.run_weka(tmp_path / "b.arff", algorithm=algorithm).rules
    assert {(*rule.antecedent, *rule.consequent, rule.support) for rule in rules} == {
        ("a", "b", 0.4),
        ("b", "a", 0.4),
    }
