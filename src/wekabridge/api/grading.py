"""Checking the work of a class."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeGuard, cast

import pandas as pd

from wekabridge.api.claims import Checker
from wekabridge.errors import InputError, LimitError, MissingExtraError, WekaError
from wekabridge.formats.sources import Source, is_source, is_url, name_of, required_source

COLUMNS = ("file", "verdict", "runs", "rules", "findings", "first_finding", "unchecked_numbers", "complete")


def files_of(claims: Source | Iterable[Source]) -> list[tuple[str, Source]]:
    """Each with the name that its row gets. A folder gives its files at any depth, but for hidden and lock files."""
    found: list[tuple[str, Source]] = []
    for claim in [cast(Source, claims)] if is_source(claims) else cast(Iterable[Source], claims):
        if isinstance(claim, str | os.PathLike) and os.path.isdir(claim):
            paths = {path.relative_to(claim).as_posix(): path for path in Path(claim).rglob("*") if path.is_file()}
            found += [
                (name, paths[name]) for name in sorted(paths) if not re.search(r"(?:^|/)(?:\.|~\$|__MACOSX)", name)
            ]
        else:
            found.append((name_of(required_source(claim)), Path(claim) if _is_path(claim) else claim))
    if not found:
        raise InputError("there is no file to check.")
    return found


def _is_path(claim: object) -> TypeGuard[str]:
    return isinstance(claim, str) and not is_url(claim)


def grades(checker: Checker, claims: Source | Iterable[Source]) -> pd.DataFrame:
    files = files_of(claims)
    data = next(checker.workbench.originals())  # a fault of the data is no fault of the work
    rows = []
    for name, source in files:
        try:
            report = checker.check(source)
        except (InputError, LimitError, MissingExtraError, WekaError) as error:
            rows.append((name, "unchecked", 0, 0, 0, getattr(error, "problem", str(error)), 0, False))
            continue
        unjudged = (run.verdict() for run in report.runs if run.outcome == "unchecked")
        first = str(report.findings[0]) if report.findings else next(unjudged, "")
        rules = sum(len(run.rules) for run in report.runs)
        unchecked = sum(each.count for each in report.unchecked)
        is_complete = any(run.complete for run in report.runs)
        rows.append(
            (name, report.outcome, len(report.runs), rules, len(report.findings), first, unchecked, is_complete)
        )
    frame = pd.DataFrame(rows, columns=COLUMNS)
    frame.attrs["settings"] = data.provenance.settings({})
    return frame
