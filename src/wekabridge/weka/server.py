"""The worker process: one JVM, answering pickled requests on its standard streams until they close."""

from __future__ import annotations

import os
import pickle
import queue
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path

from wekabridge.weka.filters import Filter
from wekabridge.weka.plain import JavaObject, PlainRun, PlainTable

_JVM_FLAGS = (
    "-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.country=US", "-Duser.timezone=UTC",
    "-Djava.awt.headless=true", "-Dweka.packageManager.loadPackages=false", "-XX:-UsePerfData",
    "-Dcom.github.fommil.netlib.ARPACK=com.github.fommil.netlib.F2jARPACK",
)  # fmt: skip


def _jvm_path() -> str:
    import jpype

    try:
        return str(jpype.getDefaultJVMPath())
    except (ValueError, OSError, subprocess.CalledProcessError):
        # On Windows and macOS, JPype does not look at the path.
        if not (java := shutil.which("java")):
            raise
        os.environ["JAVA_HOME"] = str(Path(java).resolve().parents[1])
        return str(jpype.getDefaultJVMPath())


def start_jvm(*flags: str) -> None:
    """`weka.core.jvm.start` takes no flags, so JPype starts the JVM with the wrapper's jars."""
    import jpype
    from weka.core import jvm

    jars: list[str] = []
    jvm.add_bundled_jars(jars)
    # The JVM refuses two collectors, and the user's choice comes first.
    chosen = " ".join(os.environ.get(name, "") for name in ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"))
    collector = [] if re.search(r"-XX:\+Use\w+GC\b", chosen) else ["-XX:+UseParallelGC"]
    jpype.startJVM(
        *_JVM_FLAGS, *collector, *flags, jvmpath=_jvm_path(), classpath=jars, convertStrings=True, interrupt=False
    )
    jvm.started = True


def _mine(arff: bytes, class_name: str, words: list[str]) -> PlainRun:
    from weka.associations import Associator
    from weka.core.dataset import Instances

    from wekabridge.weka.java_objects import copy_run

    table = _load(arff)
    associator = Associator(classname=class_name, options=words)
    started = time.perf_counter()
    associator.build_associations(Instances(table))
    seconds = time.perf_counter() - started
    plain = copy_run(associator.jobject, table)
    plain["seconds"] = seconds
    return plain


def _filter_as_associator(arff: bytes, class_name: str, words: list[str]) -> PlainTable:
    from weka.associations import Associator

    from wekabridge.weka.java_objects import copy_table, filtered_table

    return copy_table(filtered_table(Associator(classname=class_name, options=words).jobject, _load(arff)))


def _filter(arff: bytes, filters: list[Filter], class_choice: int | str) -> PlainTable:
    from wekabridge.weka.java_filters import filtered
    from wekabridge.weka.java_objects import copy_table

    return copy_table(filtered(_load(arff), filters, class_choice))


def _filter_variants(arff: bytes, filters: list[Filter]) -> list[PlainTable]:
    from wekabridge.weka.java_filters import variants
    from wekabridge.weka.java_objects import copy_table

    return list(map(copy_table, variants(_load(arff), filters)))


def _read(arff: bytes) -> PlainTable:
    from wekabridge.weka.java_objects import copy_table

    return copy_table(_load(arff))


class _UnreadableError(Exception):
    pass


def _load(arff: bytes) -> JavaObject:
    from jpype import JClass

    from wekabridge.weka.java_objects import read_instances

    try:
        return read_instances(arff)
    except (JClass("java.io.IOException"), JClass("java.lang.IllegalArgumentException")) as error:
        raise _UnreadableError(str(error.getMessage())) from None


_JOBS: dict[str, Callable[..., object]] = {
    "mine": _mine,
    "filter": _filter,
    "filter_variants": _filter_variants,
    "filter_as_associator": _filter_as_associator,
    "read": _read,
}


def _answer(job: str, *arguments: object) -> tuple[str, object]:
    try:
        return "done", _JOBS[job](*arguments)
    except _UnreadableError as error:
        return "unreadable", str(error)
    except Exception as error:
        exhausted = isinstance(error, MemoryError) or "OutOfMemoryError" in f"{type(error)} {error}"
        return "memory" if exhausted else "refused", str(error).strip() or type(error).__name__


def serve(heap: str) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Weka prints to the process's stdout
    # On Windows, importing NumPy hangs while a thread waits on the standard input itself.
    incoming = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    requests: queue.SimpleQueue[tuple[str, *tuple[object, ...]]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(incoming))
        finally:  # the parent has gone, perhaps in the middle of a job
            shutil.rmtree(os.environ["WEKA_HOME"], ignore_errors=True)
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    failure = None
    try:
        start_jvm(*([f"-Xmx{heap}"] if heap else []))
        import weka.associations  # noqa: F401
    except Exception as error:
        failure = "no java", f"{type(error).__name__}: {error}"
    while True:
        request = requests.get()
        pickle.dump(failure or _answer(*request), replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
