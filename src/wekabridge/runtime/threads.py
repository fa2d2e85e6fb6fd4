"""Running kernels on all cores, in a fixed order, with Ctrl-C still answered."""

from __future__ import annotations

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice, pairwise
from typing import TypeVar

from wekabridge.errors import require_whole
from wekabridge.runtime.kernels import compile_from_now

Task = TypeVar("Task")
Result = TypeVar("Result")

_chosen: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _chosen.get() or cores or 1


@contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    token = _chosen.set(_chosen.get() if threads is None else require_whole("threads", threads))
    try:
        yield
    finally:
        _chosen.reset(token)


def map_lazily(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Results in the order of the tasks, with at most two tasks a thread started early."""
    remaining = iter(tasks)
    first = list(islice(remaining, 2))
    threads = thread_count()
    if threads == 1 or len(first) < 2:
        yield from map(work, chain(first, remaining))
        return
    # A pool for each call: nothing is left running, and a forked child inherits no dead threads.
    pool = ThreadPoolExecutor(threads, initializer=_chosen.set, initargs=(1,))
    running: deque[Future[Result]] = deque()
    try:
        for task in chain(first, remaining):
            running.append(pool.submit(work, task))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def map_all(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """The calling thread works too, and no thread waits for another until the end."""
    threads = min(thread_count(), len(tasks))
    if threads < 2:
        return list(map(work, tasks))
    results: dict[int, Result] = {}
    failures: list[BaseException] = []
    remaining = iter(range(len(tasks)))

    def drain() -> None:
        token = _chosen.set(1)
        try:
            while not failures and (at := next(remaining, None)) is not None:
                results[at] = work(tasks[at])
        except BaseException as error:
            failures.append(error)
        finally:
            _chosen.reset(token)

    helpers = [threading.Thread(target=drain) for _ in range(threads - 1)]
    for helper in helpers:
        helper.start()
    drain()
    for helper in () if failures else helpers:
        helper.join()
    if failures:
        raise failures[0]
    return [results[at] for at in range(len(tasks))]


def spans(count: int, cost: int, grain: int = 200_000, step: int = 1) -> list[tuple[int, int]]:
    """Cut `range(count)` at multiples of `step`, into pieces that cost at least `grain` each."""
    pieces = max(1, min(cost // grain, max(4 * thread_count(), cost // (20 * grain))))
    if pieces > 1:
        compile_from_now()
    size = max(1, -(-count // (pieces * step))) * step
    return list(pairwise([*range(0, max(count, 1), size), count]))


@contextmanager
def progress(total: int | None, label: str) -> Iterator[Callable[[int], object]]:
    """A bar on stderr, in a terminal only, once the job has run for two seconds."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda steps: None
        return
    from tqdm import tqdm

    layout = "{desc}: {elapsed}" if total is None else "{l_bar}{bar}| {elapsed}"
    with tqdm(total=total, desc=label, delay=2, leave=False, miniters=0, bar_format=layout) as bar:
        yield bar.update
