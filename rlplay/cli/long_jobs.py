"""Runs a command's long work as a job, with a line of progress. Ctrl-C works at any moment."""

import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NoReturn, TypeVar

import click

from rlplay.core.job import Job

T = TypeVar("T")

INTERRUPTED = 130  # the shell's status for Ctrl-C
BAR_WIDTH = 24
QUIET_SECONDS, FRAME_SECONDS, GRACE_SECONDS = 0.3, 0.1, 1.0


def _progress_line(job: Job[Any], ascii: bool) -> str:
    activity, share = job.progress
    words = f"{activity}, {job.seconds:.0f} s"
    if share is None:
        return words
    full, empty = "#-" if ascii else "█░"
    return f"{(full * int(BAR_WIDTH * share)).ljust(BAR_WIDTH, empty)} {words}"


def _rewrite_line(line: str) -> None:
    with suppress(OSError):  # the terminal may have closed
        click.echo(f"\r{line}\x1b[K", err=True, nl=False)


def _show_until_done(job: Job[Any], ascii: bool) -> None:
    if job.wait(QUIET_SECONDS):
        return
    try:
        while not job.wait(FRAME_SECONDS):
            width = shutil.get_terminal_size().columns - 1  # a line that wraps cannot be redrawn
            _rewrite_line(_progress_line(job, ascii)[:width])
    finally:
        _rewrite_line("")


def tell(message: str) -> None:
    with suppress(OSError):  # the terminal may have closed
        click.echo(f"rlplay: {message}", err=True)


def leave(message: str) -> NoReturn:
    """After Ctrl-C. A normal exit would wait for threads that are still at work."""
    tell(message)
    os._exit(INTERRUPTED)


@contextmanager
def _signals_as_ctrl_c() -> Iterator[None]:
    """For a closed terminal, and for kill. Under nohup, a closed terminal is still ignored."""
    numbers = [getattr(signal, name) for name in ("SIGHUP", "SIGTERM") if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        numbers = []

    def interrupt(*_: object) -> None:
        for number in numbers:  # both the shell and the system may send one
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in numbers:
            if signal.getsignal(number) is interrupt:
                signal.signal(number, signal.SIG_DFL)


def run_with_progress(
    work: Callable[[], T],
    ascii: bool,
    returns_if_cancelled: bool = False,
    keep: Callable[[], str] | None = None,
) -> T:
    """Ctrl-C cancels the work and ends the program.

    With `returns_if_cancelled`, the program goes on if the work soon returns what it has.
    With `keep`, it first stores what it can. `keep` returns a sentence about that.
    Python handles no signal during a call to C, so the main thread only waits.
    """
    job = Job(work, "Loading")
    try:
        with _signals_as_ctrl_c() if returns_if_cancelled or keep else nullcontext():
            if sys.stderr.isatty():
                _show_until_done(job, ascii)
            while not job.wait(FRAME_SECONDS):  # on Windows, an endless wait misses Ctrl-C
                pass
    except KeyboardInterrupt:
        job.cancel()
        if keep:
            try:
                leave(f"Stopped. {keep()}".strip())
            except KeyboardInterrupt:
                leave("Stopped again, before the work was kept.")
        if returns_if_cancelled and job.wait(GRACE_SECONDS):
            with suppress(CancelledError):
                return job.result()
        leave("Stopped.")
    return job.result()
