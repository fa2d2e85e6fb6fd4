"""Damaged result files end in a result or in our own error. Longer: python -m tests.formats.mutations 0 10000"""

import io
import json
import random
import re
import sys
import tempfile
import warnings
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import wekabridge as wb

TABLE = pd.DataFrame({"x": [1, 2, 3, 8, 9, 9], "tea": list("yynnny"), "size": list("ssmllm")})
BASKETS = [[1, 2, 3], [1, 2], [2, 3], [1, 2, 4]]
JUNK = [
    "", "0", "1", "2", "-1", "7", "900000000", "2999999999", "1e30", "9" * 30, "0.5", "nan", "inf", "NaN", "null",
    "[]", "{}", "[[1]]", '["a",null]', '{"a":1}', '"', "true", "\n", ",", "é", "\x00", '"\\ud800"', "(1..0]",
]  # fmt: skip
SPMF = [b"1 #SUP: 3\n2 #SUP: 4\n1 2 #SUP: 3\n", b"1 ==> 2 #SUP: 3 #CONF: 1.0\n2 ==> 1 #SUP: 3 #CONF: 0.75\n"]


def samples(folder):
    """Suffix, content, and the data that it was mined from."""
    results = [
        (wb.mine_rules(TABLE, bins=2, min_count=2).significant(1, correction="none"), TABLE),
        (wb.mine_itemsets(TABLE, bins=2, min_count=2), TABLE),
        (wb.run_weka(TABLE, "-N 3", ignore="x", engine="native"), TABLE),
        (wb.mine_rules(BASKETS, min_count=2).roll_up({1: "a", 2: "b", 3: "c", 4: "c"}), BASKETS),
        (wb.mine_itemsets(BASKETS, min_count=2), BASKETS),
    ]
    found = [(".txt", content, BASKETS) for content in SPMF]
    for result, data in results:
        for suffix in (".csv", ".tsv", ".json", ".parquet", ".xlsx"):
            wb.write_results(result, folder / f"sample{suffix}")
            found.append((suffix, (folder / f"sample{suffix}").read_bytes(), data))
    released = Path(__file__).parents[1] / "released" / "0.1.0"
    return found + [(path.suffix, path.read_bytes(), [["tea"]]) for path in sorted(released.glob("[ri][ut]*s.*"))]


def mutated_bytes(content, rng):
    lines, at = content.splitlines(keepends=True) or [b""], rng.randrange(len(content) + 1)
    kind = rng.choice(["token"] * 7 + ["cut", "byte", "line", "twice"])
    if kind == "token" and (tokens := list(re.finditer(rng.choice([rb"\d+", rb"[\w.]+", rb"\[[^\]]*\]"]), content))):
        token = rng.choice(tokens)
        return content[: token.start()] + rng.choice(JUNK).encode() + content[token.end() :]
    if kind == "line":
        return b"".join(rng.choices(lines, k=len(lines)) if rng.random() < 0.3 else lines[:1] + lines[2:])
    return {"cut": content[:at], "twice": content * 2}.get(kind, content[:at] + rng.randbytes(1) + content[at + 1 :])


def mutated_tree(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
        value[key] = mutated_tree(value[key], rng)
        return value
    return rng.choice([None, 0, -1, 5, 2**40, 2**70, 0.5, True, "x", "table", [], {}, [None], [1, "a"], {"a": [1]}])


def mutated_parquet(content, rng):
    table, out = pq.read_table(io.BytesIO(content)), io.BytesIO()
    at = rng.randrange(table.num_columns)
    if rng.random() < 0.3 and table.schema.metadata:
        table = table.replace_schema_metadata({"wekabridge": mutated_bytes(table.schema.metadata[b"wekabridge"], rng)})
    elif rng.random() < 0.2:
        table = table.remove_column(at)
    else:
        cells = mutated_tree(table[at].to_pylist(), rng)
        with suppress(ValueError, TypeError, OverflowError, NotImplementedError):
            column = pa.array(cells if isinstance(cells, list) else [cells] * len(table))
            pq.write_table(table.set_column(at, table.column_names[at], column), io.BytesIO())
            table = table.set_column(at, table.column_names[at], column)
    pq.write_table(table, out)
    return out.getvalue()


def mutated_workbook(content, rng):
    def cell(found):
        return b">%s<" % mutated_bytes(found[1], rng) if rng.random() < 0.01 + len(found[1]) / 999 else found[0]

    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb">([^<\n]+)<", cell, old.read(name)) if "sheets/" in name else old.read(name))
    return out.getvalue()


def mutated(suffix, content, rng):
    if rng.random() < 0.8 and suffix in (".parquet", ".xlsx"):
        return (mutated_parquet if suffix == ".parquet" else mutated_workbook)(content, rng)
    if rng.random() < 0.5 and suffix == ".json":
        return json.dumps(mutated_tree(json.loads(content), rng)).encode()
    for _ in range(rng.choice([1, 1, 2])):
        content = mutated_bytes(content, rng)
    return content


def calls(found, data, folder):
    yield from (found.to_pandas, found.to_arrow, found.to_polars, found.to_markdown, found.to_latex, found.to_text)
    yield from (found._repr_html_, found.head, found.sort, lambda: (repr(found), repr(list(found)), found.settings))
    yield lambda: (found == found[::-1], found["support"], found.measure("size"), found.top(2))
    yield lambda: found.filter(min_count=2, min_support=None, without="tea", max_size=2)
    yield lambda: found.recount(data).roll_up({1: "a", "tea=y": "a"})
    yield lambda: wb.to_transactions(data, like=found)
    yield lambda: wb.write_results(found, folder / f"again{('.csv', '.json', '.parquet', '.xlsx')[len(found) % 4]}")
    if isinstance(found, wb.Itemsets):
        yield lambda: wb.mine_rules(found, min_confidence=0).without_redundant().significant()
        yield lambda: (wb.mine_rules(data, itemsets=found), wb.count_itemsets(data, found))
        yield lambda: wb.generate_candidates(found.filter(min_size=2, max_size=2))
    else:
        yield from (found.without_redundant, found.significant, lambda: found.p_values(test="chi_squared"))
        yield lambda: (found.filter(min_lift=1, max_chi_squared=9), found.to_pandas(list(wb.measures.BY_NAME)))
        yield lambda: found.recommend(data)
        yield lambda: wb.check(data, found).to_text()


def run(seeds, folder):
    outcomes, originals = Counter(), samples(folder)
    for seed in seeds:
        rng = random.Random(seed)
        suffix, content, data = rng.choice(originals)
        (path := folder / f"damaged{suffix}").write_bytes(mutated(suffix, content, rng))
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                with suppress(wb.WekabridgeError):
                    wb.check(data, path).to_text()
                found = wb.read_results(path)
                for call in calls(found, data, folder):
                    with suppress(wb.WekabridgeError):
                        call()
            outcomes["loaded"] += 1
        except wb.WekabridgeError:
            outcomes["refused"] += 1
        except BaseException as error:
            error.add_note(f"seed {seed}, {suffix}")
            raise
    return outcomes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(run(range(int(sys.argv[1]), int(sys.argv[2])), Path(name)))
