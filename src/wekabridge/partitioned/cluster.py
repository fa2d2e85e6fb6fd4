"""Getting a Dask client, and waiting for its tasks."""

from __future__ import annotations

import importlib.util
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

from wekabridge.errors import InputError, WekabridgeError, import_extra, require_whole
from wekabridge.runtime.memory import total_bytes
from wekabridge.runtime.threads import progress, using_threads

if TYPE_CHECKING:
    from distributed import Client, Future

    from wekabridge.model.inputs import Cluster

Answer = TypeVar("Answer")
CONNECT_SECONDS = 15
# Ctrl-C is the client's to answer; it then closes the workers.
_IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"


@contextmanager
def connected(given: Cluster) -> Iterator[Client]:
    """A client as given, or of the scheduler at an address, or of that many new workers on loopback only."""
    distributed = import_extra("distributed", "dask")
    if hasattr(given, "submit"):
        yield given
        return
    if isinstance(given, str):
        try:
            client = distributed.Client(given, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {given}: {error}") from None
        with client:
            _require_package(client, given)
            yield client
        return
    count = require_whole("workers", given)
    # Without a dashboard Dask still opens an HTTP port, on every interface unless told otherwise.
    cluster = distributed.LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host="127.0.0.1",
        silence_logs=logging.CRITICAL,
        preload=[_IGNORE_CTRL_C],
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=total_bytes() // max(count, min(2, os.cpu_count() or 1)),
    )
    with cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def _require_package(client: Client, address: str) -> None:
    """The scheduler unpickles each task, so it needs the package as the workers do."""
    try:
        client.run_on_scheduler(importlib.util.find_spec, "wekabridge.errors")
        client.run(importlib.util.find_spec, "wekabridge.errors")
    except ModuleNotFoundError:
        raise InputError(
            f"the cluster at {address} lacks wekabridge. Install it on the scheduler and on each worker."
        ) from None


def worker_threads(client: Client) -> int:
    return max(1, sum(client.nthreads().values()))


def results(client: Client, futures: Sequence[Future], label: str) -> Iterator[Any]:
    """Each task's result, in order, so that of two bad rows the earlier one is reported."""
    distributed = import_extra("distributed", "dask")
    with progress(len(futures), label) as advance:
        for future in futures:
            try:
                result = future.result()
            except distributed.KilledWorker:
                raise WekabridgeError(
                    f"several workers died while {label}. Give them more memory, or raise the support."
                ) from None
            if isinstance(result, WekabridgeError):
                client.cancel(futures)
                raise result
            advance(1)
            yield result


def on_worker(work: Callable[..., object], *arguments: object) -> object:
    """Runs a task on one thread, as Dask counts it. Our errors are returned, so that workers log no traceback."""
    inputs = [each for argument in arguments for each in (argument if isinstance(argument, list) else [argument])]
    for each in inputs:
        if isinstance(each, WekabridgeError):
            return each
    try:
        with using_threads(1):
            return work(*arguments)
    except WekabridgeError as error:
        return error


def submit(client: Client, work: Callable[..., object], *arguments: object) -> Future:
    return client.submit(on_worker, work, *arguments, key=f"{work.__name__.strip('_')}-{uuid4().hex}")


def shared(client: Client, value: object) -> Future:
    """For a value that many tasks take, so that it is sent once."""
    return submit(client, _same, value)


def _same(value: object) -> object:
    return value


def fetch(client: Client, work: Callable[..., Answer], *arguments: object) -> Answer:
    answer: Answer = next(results(client, [submit(client, work, *arguments)], "planning"))
    return answer
