"""The other miners, each with a quick loader, and digests that make results comparable."""

import gc
import gzip
import zlib
from functools import partial
from itertools import chain

import efficient_apriori
import fim
import mlxtend.frequent_patterns as mlxtend
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import rusket
from scipy import sparse

MOST_DENSE_CELLS = 200_000_000


def _content(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def load_lists(path):
    gc.disable()
    lines = _content(path).decode().splitlines()
    lists = (
        [[item.strip() for item in line.split(",")] for line in lines]
        if path.suffix == ".csv"
        else list(map(str.split, lines))
    )
    gc.enable()
    return lists


def load_matrix(path):
    """A sparse matrix of booleans and its item names, by way of Arrow."""
    lines = pc.split_pattern(
        pa.array([_content(path).strip()], pa.large_binary()).cast(pa.large_string()), "\n"
    ).flatten()
    lists = (
        pc.split_pattern(lines, ",")
        if path.suffix == ".csv"
        else pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    )
    coded = (
        pc.ascii_trim_whitespace(lists.flatten()) if path.suffix == ".csv" else lists.flatten()
    ).dictionary_encode()
    columns = coded.indices.to_numpy(zero_copy_only=False, writable=True)
    return sparse.csr_matrix(
        (np.ones(len(columns), bool), columns, lists.offsets.to_numpy().copy())
    ), coded.dictionary.to_pylist()


def load_frame(path):
    matrix, names = load_matrix(path)
    if matrix.shape[0] * matrix.shape[1] > MOST_DENSE_CELLS:
        return pd.DataFrame.sparse.from_spmatrix(matrix.astype(np.uint8), columns=names).astype(
            pd.SparseDtype(bool, False)
        )
    return pd.DataFrame(matrix.toarray(), columns=names, copy=False)


def _weights(names):
    return np.array([zlib.crc32(str(name).encode()) for name in names], np.uint64)


def _digest(sizes, weights, counts):
    totals = np.append(np.uint64(0), np.cumsum(weights))[np.append(0, np.cumsum(sizes))]
    return len(counts), int((np.diff(totals) ** 2 * np.asarray(counts, np.uint64)).sum())


def digest_itemsets(found):
    return _digest(found.sets.sizes, _weights(found.vocabulary.names)[found.sets.indices], found.counts)


def _digest_lists(sets, counts):
    sets = pa.chunked_array(sets).combine_chunks()
    coded = sets.flatten().dictionary_encode()
    weights = _weights(coded.dictionary.to_pylist())[coded.indices.to_numpy()]
    return _digest(pc.list_value_length(sets).to_numpy(), weights, counts)


def digest_arrow(table):
    return _digest_lists(table["itemsets"], table["count"].to_numpy())


def digest_sets(sets, counts):
    codes, names = pd.factorize(np.fromiter(chain.from_iterable(sets), object))
    return _digest(list(map(len, sets)), _weights(names)[codes], counts)


def pyfim(algorithm, kind, count):
    def mine(lists):
        lists.append([])  # or it leaves out the set of the items that are in every basket
        found = algorithm(lists, target=kind[0].replace("f", "s"), supp=-count, report="a")
        lists.pop()
        return found

    return mine, lambda found: digest_sets([each[0] for each in found], [each[1] for each in found])


def _rusket(name, data, **options):
    return getattr(rusket, name)(data, **options).mine()


def by_support(algorithm, count, height):
    """These lose sets that sit exactly on the threshold, so it is put half a basket lower."""

    def mine(data):
        data, names = data if isinstance(data, tuple) else (data, None)
        options = {} if names is None else {"item_names": names}
        return algorithm(data, min_support=(count - 0.5) / height, use_colnames=True, **options)

    def digest(frame):
        counts = np.rint(frame["support"].to_numpy(float) * height)
        if not isinstance(frame["itemsets"].dtype, pd.ArrowDtype):
            return digest_sets(frame["itemsets"].tolist(), counts)
        return _digest_lists(frame["itemsets"].array.__arrow_array__(), counts)

    return mine, digest


def apriori(count, height):
    def digest(found):
        counts = {items: number for level in found[0].values() for items, number in level.items()}
        return digest_sets(list(counts), list(counts.values()))

    return lambda lists: efficient_apriori.itemsets_from_transactions(
        lists, (count - 0.5) / height, max_length=99
    ), digest


def miners(kind, count, height):
    """Name to (loader, mine, digest), for every algorithm that gives this kind."""
    found = {
        "pyfim fpgrowth": (load_lists, *pyfim(fim.fpgrowth, kind, count)),
        "pyfim eclat": (load_lists, *pyfim(fim.eclat, kind, count)),
    }
    for name in {"frequent": ("FPGrowth", "Eclat", "NegFIN"), "closed": ("LCM",)}.get(kind, ()):
        for label, loader in ((" (CSR)", load_matrix), ("", load_frame)):
            found[f"rusket {name}{label}"] = loader, *by_support(partial(_rusket, name), count, height)
    if kind != "closed":
        found["mlxtend"] = (
            load_frame,
            *by_support(mlxtend.fpgrowth if kind == "frequent" else mlxtend.fpmax, count, height),
        )
    if kind == "frequent":
        found["efficient-apriori"] = load_lists, *apriori(count, height)
    return found
