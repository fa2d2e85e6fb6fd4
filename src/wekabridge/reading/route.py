"""The one way in: source, format, chunks of cells, a plan, and then baskets or a table."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import cast

from wekabridge.errors import InputError, as_arguments
from wekabridge.formats.arff import format as arff
from wekabridge.formats.arff.format import DatasetTable
from wekabridge.formats.content import Cells, Content
from wekabridge.formats.delimited import format as delimited
from wekabridge.formats.frames import FrameTable
from wekabridge.formats.registry import format_of, refuse_other_options
from wekabridge.formats.sources import Source, file_name_of, is_source
from wekabridge.formats.tables import Chunk, Table
from wekabridge.model.dataset import Dataset
from wekabridge.model.settings import given
from wekabridge.model.transactions import Transactions, remapped, rolled_like, with_provenance
from wekabridge.reading.datasets import dataset_of, prepared
from wekabridge.reading.documents import folder_documents
from wekabridge.reading.execution import execute
from wekabridge.reading.files import description, open_content, ways_of, whole
from wekabridge.reading.inference.choice import Tables, infer
from wekabridge.reading.items import warn_of_twins
from wekabridge.reading.likeness import alike, carried_exclusions, likeness_of, provenance_of, spelled_like
from wekabridge.reading.matrices import transactions_of_flag_frame, transactions_of_listed
from wekabridge.reading.memory import chunk_of
from wekabridge.reading.one_label import is_sparse_basket_table
from wekabridge.reading.options import ABOUT_BASKETS, TEXT_LAYOUTS, ReadOptions, names_a_table
from wekabridge.reading.parts import baskets_of, weighted
from wekabridge.reading.tidying import Sightings, labelled, without_excluded
from wekabridge.reading.weka_csv import weka_table
from wekabridge.runtime.garbage import collection_paused
from wekabridge.storage.cells import SparseCells


def read_baskets(data: object, options: ReadOptions) -> Transactions:
    return cast(Transactions, read(data, options, "never"))


def data_name(data: object) -> str | None:
    """Without its folder, or a URL's query, which a saved result should not give away."""
    if is_source(data):
        return file_name_of(cast(Source, data))
    return data.relation if isinstance(data, Dataset) else None


def read(data: object, options: ReadOptions, tables: Tables, *, keeps_ids: bool = True) -> Dataset | Transactions:
    """Baskets, or a Dataset where `tables` allows one. That lacks the ids that were inferred unless `keeps_ids`."""
    is_table = tables == "always" and options.get("layout") != "weka"
    found = _read(data, {**options, "layout": "table"} if is_table else options, tables, keeps_ids)
    return finished(found, data, options)


def finished(found: Dataset | Transactions, data: object, options: ReadOptions) -> Dataset | Transactions:
    """Baskets with the name of their data, and in the categories of `like=`."""
    if isinstance(found, Dataset):
        return found
    if not isinstance(data, Transactions):
        found = with_provenance(found, replace(found.provenance, data=data_name(data)))
    like = likeness_of(options["like"]) if "like" in options else None
    if "exclude" in options:
        vocabulary, ids, excluded = without_excluded(found.vocabulary, options, carried_exclusions(options))
        reading = found.provenance.reading | given({"exclude": excluded})
        found = replace(remapped(found, ids, vocabulary), provenance=replace(found.provenance, reading=reading))
    if like is None:
        return found
    if not len(found) and "where" not in options and (conditions := found.provenance.reading.get("where")):
        raise InputError(
            f"no row meets {as_arguments({'where': conditions})}, which carried over from the result. Read this data "
            "with `like=` and a `where=` of its own; an empty one keeps all rows."
        )
    return rolled_like(spelled_like(found, like), like.provenance, like.vocabulary)


def _read(data: object, options: ReadOptions, tables: Tables, keeps_ids: bool) -> Dataset | Transactions:
    if is_folder_of_documents(data, options):
        refuse_other_options(options, ["encoding"], "a folder of texts")
        return _read_cells(
            [Cells(folder_documents(Path(str(data)), options.get("encoding")))], options, tables, keeps_ids
        )
    if is_source(data):
        with open_content(cast(Source, data), options) as content:
            return read_content(content, options, tables, keeps_ids=keeps_ids)
    refuse_other_options(options, (), "data in memory")
    if options.get("layout") == "weka":
        raise InputError('`layout="weka"` is for a CSV file. For data in memory, pass `layout="table"`.')
    chunk, left = chunk_of(data, options)
    if not isinstance(chunk, Transactions):
        return _read_cells([Cells(chunk)], left, tables, keeps_ids)
    if isinstance(data, Transactions):
        folds = given({name: options.get(name) for name in ("lowercase", "fold_width")})
        if not folds:
            return chunk
        return with_provenance(chunk, replace(data.provenance, reading=data.provenance.reading | folds))
    warn_of_twins(chunk.items)
    used = ReadOptions(layout="onehot" if chunk.reading else "basket") | options
    return with_provenance(chunk, provenance_of(chunk.reading, used, options))


def is_folder_of_documents(data: object, options: ReadOptions) -> bool:
    return options.get("layout") in TEXT_LAYOUTS and isinstance(data, str | Path) and Path(data).is_dir()


def read_content(
    content: Content, options: ReadOptions, tables: Tables, *, keeps_ids: bool = True
) -> Dataset | Transactions:
    if options.get("layout") == "weka":
        return _read_as_weka(content, options, tables)
    return _read_cells(ways_of(content, options), options, tables, keeps_ids, content)


def _read_as_weka(content: Content, options: ReadOptions, tables: Tables) -> Dataset | Transactions:
    if (form := format_of(content)) not in (delimited, arff) or options.get("header") is False:
        raise InputError(f'`layout="weka"` is for a CSV file with a header, and this is {form.NAME}. Leave it out.')
    ways = form.read(content) if form is not delimited else [Cells(DatasetTable(weka_table(content)))]
    tables = "always" if tables != "never" and names_a_table(options) else "never"
    found = _read_cells(ways, {**options, "layout": "table"}, tables, keeps_ids=True, content=content)
    if isinstance(found, Dataset):
        return found
    return replace(found, provenance=provenance_of("Weka's loader reads it", options, options))


def _read_cells(
    ways: list[Cells], stated: ReadOptions, tables: Tables, keeps_ids: bool, content: Content | None = None
) -> Dataset | Transactions:
    options = alike(ways, stated)
    if about_baskets := options.keys() & ABOUT_BASKETS:
        name = min(about_baskets)
        if tables == "always" and "like" not in stated:
            raise InputError(
                f"`{name}=` is about baskets, and this is read as a table. Leave it out, or use `ignore=`."
            )
        if tables == "natural":
            tables = "never"
    first, relation = ways[0].first, content.stem if content else "data"
    if isinstance(first, FrameTable) and "arff" in first.frame.attrs:  # it came from a Dataset, and is read as one
        ways = [Cells(first := DatasetTable(cast(Table, whole(ways[0])).dataset(relation)))]
    if isinstance(first, Table) and (tables == "always" or is_declared_table(first, options, tables)):
        return prepared(cast(Table, whole(ways[0])).dataset(relation), options)
    with collection_paused():
        baskets, order_ids = _short_cut(ways[0], options), None
        if baskets is None:
            plan, cells = infer(ways, options, tables)
            if plan.stays_a_table and tables != "never":
                return dataset_of(plan, whole(cells), relation, options, keeps_ids=keeps_ids)
            baskets = baskets_of(execute(plan, whole(cells), seen := Sightings()), plan)
            seen.report()
            if plan.label is not None:
                warn_of_twins(baskets.items)
                vocabulary, ids = labelled(baskets.vocabulary, seen)
                baskets = remapped(baskets, ids, vocabulary)
            read_as = description(plan, content.decoder.encoding if content else None)
            baskets = replace(baskets, provenance=provenance_of(read_as, plan.options, stated))
            order_ids = baskets.ids if plan.layout == "long" else None
        else:
            used = ReadOptions(layout="onehot") | options
            baskets = with_provenance(baskets, provenance_of(baskets.reading, used, stated))
    if baskets.texts is None:
        warn_of_twins(() if baskets.vocabulary.codes else baskets.items, order_ids)
    return baskets


def is_declared_table(first: Table, options: ReadOptions, tables: Tables) -> bool:
    """ARFF is a table by its own word, unless the options ask for baskets."""
    return tables == "natural" and isinstance(first, DatasetTable) and names_a_table(options)


def _short_cut(cells: Cells, options: ReadOptions) -> Transactions | None:
    first: Chunk = cells.first
    if options.keys() - {"layout", "weights", "encoding", "exclude"} or options.get("layout", "onehot") != "onehot":
        return None
    if isinstance(first, FrameTable) and cells.whole is None and first.index_levels <= first.frame.shape[1]:
        flags = transactions_of_flag_frame(first.frame)
        return None if flags is None else replace(flags, ids=first.row_labels())
    if isinstance(first, DatasetTable) and is_sparse_basket_table(first.data):
        data = cast(DatasetTable, whole(cells)).data
        return weighted(transactions_of_listed(data, cast(SparseCells, data.cells)), data.weights, options)
    return None
