"""How a command ends when it cannot go on: with one line and a status, never a traceback."""

import os
import sys
from contextlib import suppress
from typing import Any, NoReturn

import click

from rlplay.cli.attend import INTERRUPTED
from rlplay.core.errors import InputError, printable

FAILED, BAD_INPUT = 1, 2


def prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed before the program began
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]


def _stop(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        click.echo(f"rlplay: {message}", err=True)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


class PlainSpoken(click.Group):
    """Click itself reports a bad flag, and ends quietly on a closed pipe."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().main(*args, **kwargs)
        except InputError as error:
            _stop(str(error), BAD_INPUT)
        except MemoryError:
            _stop("There is not enough memory. Close other programs, or ask for less.", FAILED)
        except OSError as error:
            where = f" ({printable(str(error.filename))})" if error.filename else ""
            _stop(f"Cannot go on: {error.strerror or error}{where}.", FAILED)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            _stop("Stopped.", INTERRUPTED)
