"""Attends to a long job: a line of progress on a terminal, and Ctrl-C at any moment."""

import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import NoReturn, TypeVar

import click

from rlplay.core.job import Job

T = TypeVar("T")

INTERRUPTED = 130  # the shell's status for Ctrl-C
BAR_WIDTH = 24
QUIET_SECONDS, FRAME_SECONDS, GRACE_SECONDS = 0.3, 0.1, 1.0


def _line(doing: str, share: float | None, seconds: float, ascii: bool) -> str:
    words = f"{doing}, {seconds:.0f} s"
    if share is None:
        return words
    full, empty = "#-" if ascii else "█░"
    return f"{(full * int(BAR_WIDTH * share)).ljust(BAR_WIDTH, empty)} {words}"


def _rewrite_line(line: str) -> None:
    with suppress(OSError):  # the terminal may have closed
        click.echo(f"\r{line}\x1b[K", err=True, nl=False)


def _show_until_over(job: Job[T], ascii: bool) -> None:
    started = time.monotonic()
    if job.over.wait(QUIET_SECONDS):
        return
    try:
        while not job.over.wait(FRAME_SECONDS):
            line = _line(*job.news, time.monotonic() - started, ascii)
            width = shutil.get_terminal_size().columns - 1  # a line that wraps cannot be redrawn
            _rewrite_line(line[:width])
    finally:
        _rewrite_line("")


def tell(message: str) -> None:
    with suppress(OSError):  # the terminal may have closed
        click.echo(f"rlplay: {message}", err=True)


def leave(message: str) -> NoReturn:
    """After Ctrl-C. An orderly exit would wait for threads that are still at work."""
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
    cancel: threading.Event | None = None,
    keep: Callable[[], str] | None = None,
) -> T:
    """Ctrl-C ends the program, unless there is a `cancel` to set and the work soon heeds it.

    With `keep`, it always ends: `keep` first stores what it can, and returns words about that.
    The work is in a thread, because the main one hears no signal while it is in C code.
    """
    job = Job(work, "Loading")
    try:
        with _signals_as_ctrl_c() if cancel or keep else nullcontext():
            if sys.stderr.isatty():
                _show_until_over(job, ascii)
            while not job.over.wait(FRAME_SECONDS):  # on Windows, an endless wait misses Ctrl-C
                pass
    except KeyboardInterrupt:
        if cancel:
            cancel.set()
        if keep:
            try:
                leave(f"Stopped. {keep()}".strip())
            except KeyboardInterrupt:
                leave("Stopped again, before the work was kept.")
        if not (cancel and job.over.wait(GRACE_SECONDS)):
            leave("Stopped.")
    return job.result()
