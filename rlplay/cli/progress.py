"""A line on stderr that says how far a long job has got, if stderr is a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

SECONDS_BETWEEN = 0.2


@contextmanager
def progress_line(stage: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done. The line is erased at the end."""
    on_terminal, shown_at = sys.stderr.isatty(), 0.0

    def show(share: float) -> None:
        nonlocal shown_at
        if on_terminal and time.monotonic() > shown_at + SECONDS_BETWEEN:
            shown_at = time.monotonic()
            click.echo(f"\r{stage} {share:.0%}\x1b[K", err=True, nl=False)

    try:
        yield show
    finally:
        if shown_at:
            click.echo("\r\x1b[K", err=True, nl=False)
