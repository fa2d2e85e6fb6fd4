"""The worker process: one JVM, answering pickled requests on its standard streams until they close."""

from __future__ import annotations

import os
import pickle
import queue
import shutil
import sys
import threading
import time
from typing import Any

_JVM_FLAGS = (
    "-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.country=US", "-Duser.timezone=UTC",
    "-Djava.awt.headless=true", "-Dweka.packageManager.loadPackages=false", "-XX:-UsePerfData",
    "-XX:+UseParallelGC", "-Dcom.github.fommil.netlib.ARPACK=com.github.fommil.netlib.F2jARPACK",
)  # fmt: skip


def start_jvm(*flags: str) -> None:
    """`weka.core.jvm.start` takes no flags, so JPype starts the JVM with the wrapper's jars."""
    import jpype
    from weka.core import jvm

    jars: list[str] = []
    jvm.add_bundled_jars(jars)
    jpype.startJVM(*_JVM_FLAGS, *flags, classpath=jars, convertStrings=True, interrupt=False)
    jvm.started = True


def _mine(arff: bytes, class_name: str, words: list[str]) -> dict[str, Any]:
    from weka.associations import Associator
    from weka.core.dataset import Instances

    from wekabridge.weka.java_objects import copy_run

    table = _load(arff)
    associator = Associator(classname=class_name, options=words)
    started = time.perf_counter()
    associator.build_associations(Instances(table))
    seconds = time.perf_counter() - started
    return copy_run(associator.jobject, table) | {"seconds": seconds}


def _filter(arff: bytes, class_name: str, words: list[str]) -> dict[str, Any]:
    from weka.associations import Associator

    from wekabridge.weka.java_objects import copy_table, filtered_table

    return copy_table(filtered_table(Associator(classname=class_name, options=words).jobject, _load(arff)))


def _read(arff: bytes) -> dict[str, Any]:
    from wekabridge.weka.java_objects import copy_table

    return copy_table(_load(arff))


class _UnreadableError(Exception):
    pass


def _load(arff: bytes) -> Any:
    from jpype import JClass

    from wekabridge.weka.java_objects import read_instances

    try:
        return read_instances(arff)
    except (JClass("java.io.IOException"), JClass("java.lang.IllegalArgumentException")) as error:
        raise _UnreadableError(str(error.getMessage())) from None


def _answer(job: str, *arguments: Any) -> tuple[str, Any]:
    try:
        return "done", {"mine": _mine, "filter": _filter, "read": _read}[job](*arguments)  # type: ignore[operator]
    except _UnreadableError as error:
        return "unreadable", str(error)
    except Exception as error:
        exhausted = isinstance(error, MemoryError) or "OutOfMemoryError" in f"{type(error)} {error}"
        return "memory" if exhausted else "refused", str(error).strip() or type(error).__name__


def serve(heap: str) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Weka prints to the process's stdout
    requests: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:  # the parent has gone, perhaps in the middle of a job
            shutil.rmtree(os.environ["WEKA_HOME"], ignore_errors=True)
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    failure = None
    try:
        start_jvm(*([f"-Xmx{heap}"] if heap else []))
        import weka.associations  # noqa: F401
    except Exception as error:
        failure = (
            "no java" if "JVMNot" in type(error).__name__ or isinstance(error, OSError) else "refused",
            str(error),
        )
    while True:
        request = requests.get()
        pickle.dump(failure or _answer(*request), replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
