"""The files of a folder or pattern, as the workers see them."""

from __future__ import annotations

import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from wekabridge.errors import InputError
from wekabridge.formats import parquet, workbook
from wekabridge.formats.sources import file_system_of, is_remote, is_url
from wekabridge.reading.files import open_content
from wekabridge.reading.options import ReadOptions

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class File:
    path: str
    columns: dict[str, str | None]  # that Hive's folder names, such as store=7, give to all its rows


def list_files(pattern: str) -> list[File]:
    """Without those that Spark and others keep for themselves, such as _SUCCESS and all in _temporary."""
    if is_url(pattern):
        raise InputError("workers read files, not URLs. Download it to a place that they share.", pattern)
    store = file_system_of(pattern)
    try:
        if store.isfile(pattern):
            return [File(pattern, {})]
        is_folder = store.isdir(pattern)
        paths = _remote_files(pattern, is_folder) if is_remote(pattern) else _local_files(pattern, is_folder)
    except Exception as error:  # each store has its own types
        raise InputError(f"cannot be listed: {error}. Check the name and the workers' permissions.", pattern) from None
    files, root = [], _root(pattern, is_folder)
    for path in paths:
        *folders, name = path.removeprefix(root).strip("/").split("/")
        is_hidden = any(each.startswith(("_", ".")) and "=" not in each for each in (*folders, name))
        if not is_hidden:
            whole_path = store.unstrip_protocol(path) if is_remote(pattern) else path
            files.append(File(whole_path, _hive_columns(folders) if is_folder else {}))
    if not files:
        raise InputError("no file matches on the workers. Check the name, and that they have this path too.", pattern)
    return files


def _remote_files(pattern: str, is_folder: bool) -> list[str]:
    store = file_system_of(pattern)
    found = store.find(pattern, detail=True) if is_folder else store.glob(pattern, detail=True)
    return sorted(path for path, own in found.items() if own["type"] != "directory" and not path.endswith("/"))


def _local_files(pattern: str, is_folder: bool) -> list[str]:
    """Through links too, which fsspec would not follow. A file that several of them lead to counts once."""
    paths = glob.glob(os.path.join(glob.escape(pattern), "**") if is_folder else pattern, recursive=True)
    shortest_path_to = {os.path.realpath(path): path for path in sorted(paths, key=len, reverse=True)}
    return sorted(Path(path).as_posix() for path in shortest_path_to.values() if os.path.isfile(path))


def _root(pattern: str, is_folder: bool) -> str:
    """The folders that the caller named, before any wildcard. They may well be hidden ones."""
    from fsspec.core import strip_protocol

    path: str = strip_protocol(pattern)
    return path if is_folder else re.split(r"[*?[]", path)[0].rpartition("/")[0]


def _hive_columns(folders: list[str]) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {unquote(name): None if value == _HIVE_NULL else unquote(value) for name, value in pairs}


def first_rows(file: File, options: ReadOptions) -> int:
    """0, 1, or 2 for more. Spark writes a part for each task, even if that has no rows or only a header."""
    with open_content(file.path, options) as content:
        if parquet.recognises(content):
            return 2 if parquet.height(content) else 0
        if workbook.recognises(content):
            return 2
        text = content.head.data.strip()
        return len(text.split(b"\n", 1)) if text else 0
