"""Attends to a long job: a line of progress on a terminal, and Ctrl-C at any moment."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable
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


def _show_until_over(job: Job[T], ascii: bool) -> None:
    started = time.monotonic()
    if job.over.wait(QUIET_SECONDS):
        return
    try:
        while not job.over.wait(FRAME_SECONDS):
            line = _line(*job.news, time.monotonic() - started, ascii)
            width = shutil.get_terminal_size().columns - 1  # a line that wraps cannot be redrawn
            click.echo(f"\r{line[:width]}\x1b[K", err=True, nl=False)
    finally:
        click.echo("\r\x1b[K", err=True, nl=False)


def leave(message: str) -> NoReturn:
    """After Ctrl-C. An orderly exit would wait for threads that are still at work."""
    click.echo(f"rlplay: {message}", err=True)
    os._exit(INTERRUPTED)


def attend(work: Callable[[], T], ascii: bool, cancel: threading.Event | None = None) -> T:
    """Ctrl-C ends the program, unless there is a `cancel` to set and the work soon heeds it.

    The work is in a thread, because the main one hears no signal while it is in C code.
    """
    job = Job(work, "Loading")
    try:
        if sys.stderr.isatty():
            _show_until_over(job, ascii)
        while not job.over.wait(FRAME_SECONDS):  # on Windows, an endless wait is deaf to Ctrl-C
            pass
    except KeyboardInterrupt:
        if cancel:
            cancel.set()
        if not (cancel and job.over.wait(GRACE_SECONDS)):
            leave("Stopped.")
    return job.result()
