"""Files that are handed in as data by mistake. Each is refused by its name, before it can pass for text."""

from __future__ import annotations

import re
from typing import NoReturn

from wekabridge.errors import InputError
from wekabridge.formats.content import Content, FormatOptions

NAME, OPTIONS = "this file", tuple(FormatOptions.__annotations__)
_SAVE_AS_ARFF = "Open it in Weka and save it as ARFF."
_NOT_DATA = "not data. Give the data that it was made from"
_BY_FIRST_BYTES = {
    b"\xac\xed\x00\x05": "a serialised Java object, such as Weka's .model or .bsi, which is never loaded. Give ARFF.",
    b"%PDF-": "a PDF document. Save its table as CSV.",
    b"{\\rtf": "a rich text document. Save it as plain text.",
}
_BY_TEXT = {
    rb"\A\s*(?:<\?xml[^>]*>\s*)?<(?i:!doctype html|html|head|body|table)\b": (
        "a web page, as a site sends in place of a file after a sign-in or an error. Download the raw file."
    ),
    rb"\A\s*(?:<\?xml[^>]*>\s*)?<(?:!DOCTYPE )?dataset\b": f"Weka's XRFF. {_SAVE_AS_ARFF}",
    rb"\A\s*<\?xml": "XML. Save its table as CSV.",
    rb'\A\s*\{\s*"header"\s*:\s*\{\s*"relation"': f"Weka's JSON. {_SAVE_AS_ARFF}",
    rb"\A(?:[+-]?[\d.]+(?: +\d+:[-+.\deE]+)+ *(?:\r?\n|\Z)(?:[+-]?[\d.]+ *\r?\n)*+){2}": f"libsvm. {_SAVE_AS_ARFF}",
    rb"\Aversion https://git-lfs": "a Git LFS pointer. Fetch the file itself with git lfs pull.",
    rb"\A[^\n]* #(?:SUP|UTIL): ": f"the results of SPMF, {_NOT_DATA}; read_results loads this file.",
    rb"\A\s*=== (?:Run information|Associator model) ===|==> [^\n]*conf:\(": (
        f"Weka's output, {_NOT_DATA}; check takes this file as `rules=`."
    ),
}
_ANY_TEXT = re.compile(b"|".join(b"(%s)" % pattern for pattern in _BY_TEXT))


def _what_it_is(content: Content) -> str | None:
    for start, what in _BY_FIRST_BYTES.items():
        if content.start.startswith(start):
            return what
    if "separator" in content.options:  # the caller says that it is delimited text
        return None
    start = content.head.data[:2000]
    found = _ANY_TEXT.search(start) if b"==>" in start else _ANY_TEXT.match(start)
    return list(_BY_TEXT.values())[found.lastindex - 1] if found and found.lastindex else None


def recognises(content: Content) -> bool:
    return _what_it_is(content) is not None


def read(content: Content) -> NoReturn:
    raise InputError(f"it is {_what_it_is(content)}")
