"""Reading and writing ARFF, and turning baskets and emoji texts into transactions."""

import io
import os
from functools import partial

import emoji
import numpy as np
import pandas as pd
import scipy.io.arff
from mlxtend.preprocessing import TransactionEncoder
from sklearn.preprocessing import MultiLabelBinarizer

import arff
import wekabridge as wb
from benchmarks import generated
from benchmarks.harness import SCRATCH, Table, data, duration, front_runners, isolated, race, ratio, timed, versus
from wekabridge.storage.tables import rows_between
from wekabridge.weka import server

OUT = SCRATCH / "written.arff"
SAMPLE_ROWS = (0, 17, -1)


def _digest(table):
    rows = [rows_between(table, at % len(table), at % len(table) + 1).to_lists()[0] for at in SAMPLE_ROWS]
    return len(table), rows


def _weka(path):
    from jpype import JClass

    server.start_jvm("-Xmx16g")

    def load():
        return JClass("weka.core.Instances")(JClass("java.io.BufferedReader")(JClass("java.io.FileReader")(str(path))))

    def cell(row, at):
        return (
            None
            if row.isMissing(at)
            else float(row.value(at))
            if row.attribute(at).isNumeric()
            else str(row.stringValue(at))
        )

    def digest(table):
        rows = [table.get(at % table.size()) for at in SAMPLE_ROWS]
        return int(table.size()), [[cell(row, at) for at in range(table.numAttributes())] for row in rows]

    return load, digest


def _liac(path, sparse):
    def load():
        with open(path, encoding="utf-8") as file:
            return arff.load(file, return_type=arff.LOD if sparse else arff.DENSE)

    def digest(document):
        rows, width = [document["data"][at] for at in SAMPLE_ROWS], len(document["attributes"])
        return len(document["data"]), [[row.get(at, 0) for at in range(width)] if sparse else row for row in rows]

    return load, digest


def _scipy(path):
    def digest(found):
        rows = [
            [cell.decode() if isinstance(cell, bytes) else cell for cell in found[0][at].tolist()] for at in SAMPLE_ROWS
        ]
        return len(found[0]), [[None if cell == "?" else cell for cell in row] for row in rows]

    return partial(scipy.io.arff.loadarff, path), digest


def _written(_):
    """Weka rounds what it writes, so only the shape can be compared."""
    table = wb.read_arff(OUT)
    return len(table), table.attributes


def _weka_writer(path):
    from jpype import JClass

    table = _weka(path)[0]()

    def save():
        saver = JClass("weka.core.converters.ArffSaver")()
        saver.setInstances(table)
        saver.setFile(JClass("java.io.File")(str(OUT)))
        saver.writeBatch()

    return save, _written


def _liac_writer(path, sparse):
    document = _liac(path, sparse)[0]()

    def save():
        with open(OUT, "w", encoding="utf-8") as file:
            arff.dump(document, file)

    return save, _written


def _held_mb(table):
    cells = table.cells
    arrays = (cells.stored.indptr, cells.stored.indices, cells.values) if table.sparse else (cells.codes, cells.numbers)
    return (sum(array.nbytes for array in arrays) + table.texts.nbytes) / 2**20


def _arff_table():
    rows = Table("ARFF", "Read", "Fastest peer", "Ratio", "Memory beyond the result", "Write", "Faster peer", "Ratio")
    for kind in ("nominal", "numeric", "sparse", "strings"):
        reading = writing = None
        for megabytes in (40, 400):
            path, sparse = generated.arff_file(kind, megabytes), kind == "sparse"
            readers = {"Weka": partial(_weka, path), "liac-arff": partial(_liac, path, sparse)}
            readers |= {"scipy": partial(_scipy, path)} if kind in ("nominal", "numeric") else {}
            writers = {"Weka": partial(_weka_writer, path), "liac-arff": partial(_liac_writer, path, sparse)}
            if reading:
                readers = {name: readers[name] for name in front_runners(reading)}
                writers = {name: writers[name] for name in front_runners(writing)}
            reading = race(lambda path=path: (partial(wb.read_arff, path), _digest), readers)
            held = isolated(lambda path=path: (partial(wb.read_arff, path), _held_mb))
            writing = race(lambda path=path: (partial(wb.write_arff, wb.read_arff(path), OUT), _written), writers)
            extra = ratio(max(held.peak_mb - held.digest, 0) / (megabytes / 1.048576)) + " the file"
            rows.add(
                f"{kind}, {megabytes} MB",
                *versus(reading)[1],
                extra,
                *versus(writing)[1],
            )
    OUT.unlink()
    return str(rows)


def _encoded(path, separator):
    with open(path, encoding="utf-8") as file:
        lists = [[item.strip() for item in line.split(",")] if separator else line.split() for line in file]
    encoder = TransactionEncoder()
    return encoder.fit(lists).transform(lists, sparse=True), encoder.columns_


def _binarized(texts):
    known, binarizer = set(emoji.EMOJI_DATA), MultiLabelBinarizer(sparse_output=True)
    return binarizer.fit_transform([{each for each in text if each in known} for text in texts]), binarizer.classes_


def _matrix_digest(found):
    return found[0].shape[0], dict(zip(found[1], np.asarray(found[0].sum(axis=0)).ravel().tolist(), strict=True))


def _basket_digest(baskets):
    return len(baskets), baskets.item_counts().to_dict()


def _transactions_table():
    rows = Table("Input", "wekabridge", "Peer", "Ratio")
    large = generated.cached(
        "groceries-80.csv", lambda file, rng: file.write(data("baskets/groceries.csv").read_bytes() * 80)
    )
    for path in (
        data("baskets/groceries.csv"),
        data("fimi/retail.dat"),
        large,
        generated.market_baskets(10_000_000),
    ):
        peer = {
            "split and TransactionEncoder": lambda path=path: (
                partial(_encoded, path, path.suffix == ".csv"),
                _matrix_digest,
            )
        }
        timings = race(lambda path=path: (partial(wb.read_transactions, path), _basket_digest), peer)
        rows.add(f"{path.name}, {path.stat().st_size / 1e6:.3g} MB", *versus(timings)[1])
    # Single code points only, since a loop over characters cannot find the others.
    rng, pool = (
        np.random.default_rng(0),
        [*"🍕🍺🎉🍣🍵🌮🥑🎂", *["lunch", "with", "the", "team", "today", "was", "great"] * 4],
    )
    posts = [" ".join(rng.choice(pool, 14)) for _ in range(5000)]
    for texts in (posts, posts * 120):
        timings = race(
            lambda texts=texts: (partial(wb.emoji_transactions, texts), _basket_digest),
            {
                "loop and MultiLabelBinarizer": lambda texts=texts: (
                    partial(_binarized, texts),
                    _matrix_digest,
                )
            },
        )
        rows.add(f"{len(texts):,} texts with emoji", *versus(timings)[1])
    small = io.StringIO()
    wb.write_arff(pd.DataFrame({"a": list("xyz") * 22, "n": np.arange(66) / 8, "m": np.arange(66)}), small)
    (path := SCRATCH / "small.arff").write_text(small.getvalue())
    ours, theirs = timed(partial(wb.read_arff, path), _digest), timed(*_liac(path, False))
    assert ours.digest == theirs.digest
    rows.add(
        "1 KB of ARFF",
        duration(ours.seconds),
        f"{duration(theirs.seconds)} liac-arff",
        ratio(theirs.seconds / ours.seconds),
    )
    return str(rows)


def tables():
    os.environ["WEKA_HOME"] = str(SCRATCH)
    for kind in ("nominal", "numeric", "sparse", "strings"):
        wb.write_arff(wb.read_arff(generated.arff_file(kind, 2)), OUT)
    wb.read_transactions(data("fimi/retail.dat"))
    wb.emoji_transactions(["🍕"])
    return _arff_table(), _transactions_table()
