"""The entry point: every ending becomes an exit status and at most one message."""

from __future__ import annotations

import atexit
import errno
import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Sequence

from wekabridge.cli import arguments
from wekabridge.cli.output import as_flags, say
from wekabridge.errors import WekabridgeError

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


def main(words: Sequence[str] | None = None) -> int:
    given = arguments.parse(list(sys.argv[1:] if words is None else words))
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if words is None and threading.current_thread() is threading.main_thread():
        # Collections during the imports and at exit would take a fifth of a short command's time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts and the JVM are cleaned up
    from wekabridge.cli import commands

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *rest, **more: say(as_flags(str(message)))
            status: int = getattr(commands, given.command)(given) or 0
        sys.stdout.flush()
    except WekabridgeError as error:
        say(f"wekabridge: {as_flags(str(error))}")
        return BAD_INPUT
    except MemoryError:
        say("wekabridge: out of memory. Narrow the job, or work in partitions with --workers.")
        return BAD_INPUT
    except KeyboardInterrupt:
        say("wekabridge: interrupted")
        return INTERRUPTED
    except OSError as error:
        # Python would try to flush stdout again on exit, and fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # Windows reports a closed pipe as an invalid argument.
        if isinstance(error, BrokenPipeError) or (error.errno == errno.EINVAL and not error.filename):
            return CLOSED_PIPE
        say(f"wekabridge: {error.filename or 'output'}: {error.strerror or error}")
        return BAD_INPUT
    return status
