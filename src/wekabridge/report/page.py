"""One HTML file that works offline, from its parts."""

from __future__ import annotations

import base64
import html
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import resources

from wekabridge.errors import import_extra
from wekabridge.report.content import Content

_FILES = resources.files("wekabridge.report")


@dataclass(frozen=True)
class Page:
    title: str
    lead: str
    sections: Sequence[str]  # HTML
    content: Content | None = None  # the rules to explore
    extent: str = ""  # how to read their table, and what it lacks

    def chunks(self) -> Iterator[bytes]:
        has_plots = self.content is not None and len(self.content) > 0 and self.content.plots
        parts = {
            "title": html.escape(self.title),
            "lead": html.escape(self.lead),
            "sections": "\n".join(self.sections),
            "extent": html.escape(self.extent),
            "style": (_FILES / "page.css").read_text("utf-8"),
            "modules": json.dumps({"imports": _modules()}),
            # No item can close the script element.
            "content": "null" if self.content is None else self.content.to_json().replace("<", "\\u003c"),
            "plotly": import_extra("plotly.offline", "plots").get_plotlyjs() if has_plots else "",
        }
        pieces = re.split(r"\{\{(\w+)\}\}", (_FILES / "page.html").read_text("utf-8"))
        return ((parts[piece] if at % 2 else piece).encode(errors="replace") for at, piece in enumerate(pieces))


def _modules() -> dict[str, str]:
    """Each file of the script under the name that the others import it by."""
    files = sorted((each for each in (_FILES / "script").iterdir() if each.name.endswith(".js")), key=str)
    sources = {file.name.removesuffix(".js"): base64.b64encode(file.read_bytes()).decode() for file in files}
    return {f"report/{name}": f"data:text/javascript;charset=utf-8;base64,{own}" for name, own in sources.items()}
