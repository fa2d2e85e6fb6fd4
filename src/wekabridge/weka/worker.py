"""The parent's side of the worker process, which holds the JVM so that it can be stopped and restarted."""

from __future__ import annotations

import atexit
import os
import pickle
import queue
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from wekabridge.errors import InputError, WekaError

NO_JAVA = """Weka needs Java 11 or later, and none could be started. Install it with one of:
  Debian, Ubuntu:  sudo apt-get install default-jre-headless
  conda-forge:     conda install -c conda-forge openjdk
  macOS:           brew install --cask temurin
  Windows:         winget install EclipseAdoptium.Temurin.21.JRE
If it is installed, set JAVA_HOME. `engine="native"` gives Weka's result without Java."""
_START = (
    "import sys; heap = sys.argv[1]; sys.path[:] = sys.argv[2:]; from wekabridge.weka.server import serve; serve(heap)"
)
_LEAST_HEAP_MB = 16


class Job(TypedDict, total=False):
    """The keywords of `ask`."""

    heap: str | None
    timeout: float | None
    meanwhile: Callable[[], object] | None


class UnreadableByWekaError(WekaError):
    """Weka's own parser refused the text."""


class RefusedByWekaError(WekaError):
    """Weka ran, and raised an error."""


class _Worker:
    def __init__(self, heap: str) -> None:
        self.heap, self.owner = heap, os.getpid()
        self.home = Path(tempfile.mkdtemp(prefix="wekabridge-"))
        paths = [os.path.abspath(path) for path in sys.path if path and not Path(path, "weka.py").exists()]
        with (self.home / "log").open("wb") as log:
            # In its own session, so that Ctrl-C reaches the parent alone, which then stops it.
            self.process = subprocess.Popen(
                [sys.executable, "-c", _START, heap, *paths, str(Path(__file__).parents[2])],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, cwd=self.home, start_new_session=True,
                env=os.environ | {"WEKA_HOME": str(self.home), "OPENBLAS_NUM_THREADS": "1"},
            )  # fmt: skip

    def exchange(self, request: tuple[object, ...], replies: queue.SimpleQueue[tuple[str, object]]) -> None:
        assert self.process.stdin and self.process.stdout  # noqa: PT018
        try:
            pickle.dump(request, self.process.stdin, pickle.HIGHEST_PROTOCOL)
            self.process.stdin.flush()
            status, value = pickle.load(self.process.stdout)
            replies.put((status, f"{value} {self._last_words()}" if status == "no java" else value))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            replies.put(("died", self._last_words()))

    def _last_words(self) -> str:
        try:
            return " ".join((self.home / "log").read_text("utf-8", "replace").split())[-300:]
        except OSError:
            return ""

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                stream.close()  # type: ignore[union-attr]
        shutil.rmtree(self.home, ignore_errors=True)


_lock = threading.RLock()
_current: _Worker | None = None


def _forget_parents_worker() -> None:
    global _lock, _current
    _lock, _current = threading.RLock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parents_worker)


@atexit.register
def close_weka() -> None:
    """Stop the JVM's worker process and remove its files. The next Weka run starts a new one.

    Returns
    -------
    None.

    Examples
    --------
    >>> close_weka()
    """
    global _current
    worker, _current = _current, None
    if worker is not None:
        worker.stop()


def _checked_heap(heap: str | None) -> str | None:
    heap = heap or os.environ.get("WEKABRIDGE_HEAP")
    if not heap:
        return None
    found = re.fullmatch(r"(\d{1,7})([mg])b?", str(heap).strip().lower())
    if not found or int(found[1]) * {"m": 1, "g": 1024}[found[2]] < _LEAST_HEAP_MB:
        raise InputError(f'`heap=` is a size of at least {_LEAST_HEAP_MB}m, such as "512m" or "4g"; found {heap!r}.')
    return found[1] + found[2]


def ensure_started(heap: str | None = None) -> _Worker:
    """Returns at once; the JVM boots while the caller reads its data. Another heap size needs a new worker."""
    global _current
    heap = _checked_heap(heap)
    with _lock:
        if _current is not None and (_current.process.poll() is not None or _current.heap != (heap or "")):
            close_weka()
        _current = _current or _Worker(heap or "")
        return _current


def ask(
    *request: object,
    heap: str | None = None,
    timeout: float | None = None,
    meanwhile: Callable[[], object] | None = None,
) -> Any:
    """One job. If anything interrupts it, the worker is stopped, and the next job gets a new one."""
    if timeout is not None and not timeout > 0:
        raise InputError(f"`timeout=` is a number of seconds above 0; found {timeout!r}.")
    with _lock:
        worker, replies = ensure_started(heap), queue.SimpleQueue[tuple[str, object]]()
        deadline = time.monotonic() + (timeout or float("inf"))
        status, value = "interrupted", None
        try:
            threading.Thread(target=worker.exchange, args=(request, replies), daemon=True).start()
            if meanwhile is not None:
                meanwhile()
            while status == "interrupted":
                try:
                    status, value = replies.get(timeout=0.05)  # in slices, or Windows would hold back Ctrl-C
                except queue.Empty:
                    if time.monotonic() > deadline:
                        status = "late"
        finally:
            if status not in ("done", "refused", "unreadable"):
                close_weka()
    if status == "done":
        return value
    if status == "unreadable":
        raise UnreadableByWekaError(f"Weka cannot read the data: {value}")
    if status == "refused":
        raise RefusedByWekaError(f"Weka refused the job: {value}")
    narrower = 'Raise the support (-M), or use `engine="native"`, which is faster and smaller.'
    problems = {
        "no java": f"{NO_JAVA}\nThe cause: {value}",
        "late": f"Weka was stopped at the `timeout={timeout}` seconds. {narrower}",
        "memory": f"Weka ran out of memory (heap: {worker.heap or 'a quarter of RAM'}). "
        f'Give it more, as in `heap="8g"`. {narrower}',
        "died": f"Weka's process ended in the middle of the job; the next call starts a new one. {value}".strip(),
    }
    raise WekaError(problems[status])
