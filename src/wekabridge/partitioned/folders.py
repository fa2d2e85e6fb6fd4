"""The files of a folder or pattern, as the workers see them."""

from __future__ import annotations

import glob
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from wekabridge.errors import InputError
from wekabridge.formats import parquet, workbook
from wekabridge.formats.sources import is_url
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
    if os.path.isfile(pattern):
        return [File(pattern, {})]
    is_folder = os.path.isdir(pattern)
    root = Path(pattern)
    while not root.is_dir():
        root = root.parent
    files = []
    for path in sorted(glob.glob(os.path.join(glob.escape(pattern), "**") if is_folder else pattern, recursive=True)):
        *folders, name = Path(path).relative_to(root).parts or (".",)
        is_hidden = any(each.startswith(("_", ".")) and "=" not in each for each in (*folders, name))
        if os.path.isfile(path) and not is_hidden:
            files.append(File(path, _hive_columns(folders) if is_folder else {}))
    if not files:
        raise InputError("no file matches on the workers. They need the same path as the client.", pattern)
    return files


def _hive_columns(folders: list[str]) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {unquote(name): None if value == _HIVE_NULL else unquote(value) for name, value in pairs}


def first_rows(file: File, options: ReadOptions) -> int:
    """0, 1, or 2 for more. Spark writes a part for each task, even if that has no rows or only a header."""
    with open_content(file.path, options) as content:
        if parquet.recognises(content):
            return 2 * bool(parquet.height(content))
        if workbook.recognises(content):
            return 2
        text = content.head.data.strip()
        return len(text.split(b"\n", 1)) if text else 0
