"""Keeping an output from replacing its own input."""

from __future__ import annotations

import os
from pathlib import Path

from wekabridge.errors import InputError


def require_different(source: object, target: object) -> None:
    paths = [Path(each).expanduser() for each in (source, target) if isinstance(each, str | os.PathLike)]
    if len(paths) == 2 and all(map(os.path.isfile, paths)) and os.path.samefile(*paths):
        raise InputError(f"{paths[1]} is also the input, which would be lost. Choose another name for the output.")
