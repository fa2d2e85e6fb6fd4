"""Seeded inputs, made once and kept in the scratch folder."""

import multiprocessing

import numpy as np

from benchmarks.harness import SCRATCH


def cached(name, write):
    path = SCRATCH / name
    if not path.exists():

        def make():
            with path.with_suffix(".part").open("wb") as file:
                write(file, np.random.default_rng(0))
            path.with_suffix(".part").rename(path)

        process = multiprocessing.get_context("fork").Process(target=make)
        process.start()
        process.join()
    return path


def _write_rows(file, rows, items, height):
    import pyarrow as pa
    import pyarrow.compute as pc

    keys = np.unique(rows.astype(np.int64) << 20 | items)
    starts = np.searchsorted(keys >> 20, np.arange(height + 1)).astype(np.int32)
    lines = pc.binary_join(pa.ListArray.from_arrays(starts, pa.array(keys & 0xFFFFF).cast(pa.string())), " ")
    file.write("\n".join([*lines.to_pylist(), ""]).encode())


def market_baskets(height, width=1000):
    """About ten items a basket: two of 2,000 overlapping patterns, a fifth of each left out, and three others."""

    def write(file, rng):
        popularity = 1 / (np.arange(width) + 20.0)
        patterns = rng.choice(width, (2000, 7), p=popularity / popularity.sum())
        lengths, weights = rng.integers(2, 8, 2000), rng.exponential(size=2000)
        for start in range(0, height, 500_000):
            count = min(500_000, height - start)
            chosen = rng.choice(2000, (count, 2), p=weights / weights.sum())
            kept = (np.arange(7) < lengths[chosen][..., None]) & (rng.random((count, 2, 7)) < 0.8)
            rows = np.append(np.nonzero(kept)[0], np.repeat(np.arange(count), 3))
            _write_rows(file, rows, np.append(patterns[chosen][kept], rng.integers(width, size=3 * count)), count)

    return cached(f"market-{height}-{width}.dat", write)


def dense_records(height, columns=34):
    """Records of correlated attributes, each with one dominant value, as in census or accident data."""

    def write(file, rng):
        mixing = rng.normal(size=(4, columns)) * (rng.random((4, columns)) < 0.4)
        scores = rng.normal(size=(height, 4)) @ mixing + rng.normal(size=(height, columns))
        scores /= scores.std(axis=0)
        values = np.clip(np.ceil((scores - rng.uniform(-0.4, 2.2, columns)) * 2), 0, 9).astype(np.int64)
        _write_rows(file, np.repeat(np.arange(height), columns), (values + 10 * np.arange(columns)).ravel(), height)

    return cached(f"records-{height}.dat", write)


def arff_file(kind, megabytes):
    def write(file, rng):
        declarations, rows = _ARFF_KINDS[kind](rng)
        header = "".join(f"@attribute a{at} {declared}\n" for at, declared in enumerate(declarations))
        file.write(f"@relation {kind}\n{header}@data\n".encode())
        while file.tell() < megabytes * 1e6:
            file.write("".join(rows[at] for at in rng.integers(len(rows), size=200)).encode())

    return cached(f"{kind}-{megabytes}.arff", write)


def _nominal(rng):
    labels = [["t"], ["t"], ["no", "yes"], ["low", "medium", "high"], [f"v{at}" for at in range(12)]] * 20
    columns = [rng.choice([*own, "?"], 5000) for own in labels]
    return ["{" + ",".join(own) + "}" for own in labels], [",".join(row) + "\n" for row in zip(*columns, strict=True)]


def _numeric(rng):
    """Whole numbers, measurements of three decimals, and floats with all their digits."""
    columns = [rng.integers(1000, size=5000) for _ in range(10)] + [
        rng.normal(50, 20, 5000).round(3) for _ in range(20)
    ]
    columns += [rng.normal(size=5000) for _ in range(10)]
    return ["numeric"] * 40, [
        ",".join(map(str, row)) + "\n" for row in zip(*(each.tolist() for each in columns), strict=True)
    ]


def _sparse(rng):
    rows = [np.sort(rng.choice(5000, 40, replace=False)) for _ in range(5000)]
    return ["numeric"] * 5000, ["{" + ",".join(f"{at} {rng.integers(1, 9)}" for at in row) + "}\n" for row in rows]


def _strings(rng):
    words = [
        "the",
        "price",
        "of",
        "corn",
        "rose,",
        "it\\'s",
        "said",
        "5\\%",
        "market",
        "week.",
        "café",
        "export",
    ]
    rows = [[" ".join(rng.choice(words, rng.integers(2, 25))) for _ in range(3)] for _ in range(5000)]
    return ["string"] * 3, [",".join(f"'{text} {at}'" for text in row) + "\n" for at, row in enumerate(rows)]


_ARFF_KINDS = {"nominal": _nominal, "numeric": _numeric, "sparse": _sparse, "strings": _strings}
