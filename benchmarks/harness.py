"""Timing contenders, each in a forked process of its own. Linux only."""

import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from wekabridge.runtime.kernels import compile_from_now

OURS = "wekabridge"
SCRATCH = Path(os.environ.get("WEKABRIDGE_SCRATCH", tempfile.gettempdir())) / "wekabridge-benchmarks"
SCRATCH.mkdir(exist_ok=True)
compile_from_now()  # times within a process are warm ones; `process_medians` has the others


def data(name):
    if "WEKABRIDGE_DATA" not in os.environ:
        sys.exit("set WEKABRIDGE_DATA to the folder of data sets that docs/benchmarks.md lists")
    return Path(os.environ["WEKABRIDGE_DATA"]) / name


class Timing(NamedTuple):
    seconds: float
    peak_mb: float  # of the first run, above what the process held before it
    digest: Any
    afterwards: Any = None  # what a further step made of the result


def memory_mb(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def timed(run, digest=lambda result: None, afterwards=lambda result: None, started=lambda: None):
    """The best of three to nine runs. Runs stop repeating once they have taken 1.5 s."""
    Path("/proc/self/clear_refs").write_text("5")
    before, times = memory_mb("VmRSS"), []
    while len(times) < 9 and sum(times) < (1.5 if len(times) < 3 else 0.3):
        result = None
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
        if len(times) == 1:
            peak = memory_mb("VmHWM") - before
            started()
    return Timing(min(times), peak, digest(result), afterwards(result))


def isolated(prepare, patience=None):
    """`prepare()` gives the arguments of `timed`. None if its first run outlasts `patience` seconds, or fails."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def child():
        arguments = prepare()
        sender.send("prepared")
        sender.send(timed(*arguments, started=lambda: sender.send("ran")))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    sender.close()
    try:
        receiver.recv()
        return receiver.recv() and receiver.recv() if receiver.poll(patience) else None
    except EOFError:
        return None
    finally:
        process.kill()
        process.join()


def race(ours, peers, *, patience=300, differing=None):
    """Timings by name. A peer is stopped once it is twice as slow as the best so far, and 0.3 s more.

    A peer with another result ends the run, unless there is a `differing` dictionary to note it in.
    """
    timings = {OURS: isolated(ours)}
    for name, prepare in peers.items():
        if timing := isolated(prepare, patience):
            if timing.digest != timings[OURS].digest:
                if differing is None:
                    sys.exit(f"{name} gives another result: {timing.digest} against {timings[OURS].digest}")
                differing[name] = timing.digest
                continue
            timings[name], patience = timing, min(patience, 2 * timing.seconds + 0.3)
    return timings


def fastest_peer(timings):
    return min((name for name in timings if name != OURS), key=lambda name: timings[name].seconds)


def front_runners(timings):
    """The peers that are worth their time on a far larger input of the same shape."""
    best = timings[fastest_peer(timings)].seconds
    return [name for name in timings if name != OURS and timings[name].seconds <= 1.25 * best]


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def ratio(value):
    return f"{value:,.0f}x" if value >= 20 else f"{value:.2f}x" if value < 2 else f"{value:.1f}x"


def versus(timings):
    """The ratio to the fastest peer, and the cells that show it."""
    peer = fastest_peer(timings)
    value = timings[peer].seconds / timings[OURS].seconds
    return value, [duration(timings[OURS].seconds), f"{duration(timings[peer].seconds)} {peer}", ratio(value)]


def process_medians(*commands, runs=7):
    """Of whole processes, interleaved because their start varies. Each is its words and whether to start cold."""
    times = [[] for _ in commands]
    for _ in range(runs):
        for own, (words, is_cold) in zip(times, commands, strict=True):
            with tempfile.TemporaryDirectory() as empty:
                environment = os.environ | ({"NUMBA_CACHE_DIR": empty} if is_cold else {})
                start = time.perf_counter()
                subprocess.run(words, check=True, capture_output=True, env=environment)
                own.append(time.perf_counter() - start)
    return list(map(statistics.median, times))


def geometric_mean(values):
    return statistics.geometric_mean(values)


class Table:
    def __init__(self, *headings):
        self.lines = []
        self.add(*headings)
        self.lines.append("|" + "---|" * len(headings))

    def add(self, *cells):
        self.lines.append("| " + " | ".join(map(str, cells)) + " |")
        print(self.lines[-1], file=sys.stderr, flush=True)

    def __str__(self):
        return "\n".join(self.lines)
