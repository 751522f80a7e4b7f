"""How a command ends when it fails: with one line and a status, never a traceback."""

import os
import re
import sys
from contextlib import suppress
from typing import Any, NoReturn

import click

from rlplay.cli.long_jobs import INTERRUPTED
from rlplay.core.errors import InputError, printable

FAILED, BAD_INPUT = 1, 2
ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4
OTHER_NAMES = {  # in textbooks and in other tools
    "--gamma": "discount discount-factor d g",
    "--alpha": "learning-rate learningrate lr step-size l",
    "--epsilon": "eps exploration e",
    "--living-reward": "livingreward step-reward step-cost r",
    "--noise": "slip-chance n",
    "--agent": "algorithm algo learner method a",
    "--method": "algorithm algo agent planner a",
    "--sweeps": "iterations iters i k",
    "--episodes": "num-episodes",
    "--steps": "timesteps num-steps",
    "--seeds": "runs trials",
}


def prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed before the program began
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    if sys.platform == "win32":  # the classic console prints escape codes until told to obey them
        import ctypes
        import msvcrt

        console, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        for stream in (sys.stdout, sys.stderr):
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
            if console.GetConsoleMode(handle, ctypes.byref(mode)):  # it fails for a file or a pipe
                console.SetConsoleMode(handle, mode.value | ENABLE_VIRTUAL_TERMINAL_PROCESSING)


def _stop(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        click.echo(f"rlplay: {message}", err=True)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and print an error
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


def _suggested_flag(error: click.UsageError) -> str | None:
    """For a flag under another of its usual names, or an agent given without its flag."""
    from rlplay.agents import LEARNERS
    from rlplay.agents.options import STRATEGIES
    from rlplay.core.options import hyphenated
    from rlplay.planning.planners import PLANNERS

    meant = {}  # how to write each flag that may be meant
    if isinstance(error, click.NoSuchOption):
        typed = hyphenated(error.option_name.lstrip("-"))
        meant = {flag: flag for flag, names in OTHER_NAMES.items() if typed in names.split()}
    elif extra := re.match(r"Got unexpected extra arguments? \(([^ )]+)", error.message):
        name = hyphenated(extra[1].partition(":")[0])
        if name in (*LEARNERS, *STRATEGIES, *PLANNERS) or name.endswith(".py"):
            meant = {flag: f"{flag} {printable(extra[1])}" for flag in ("--agent", "--method")}
    params = error.ctx.command.params if error.ctx else []
    return next((meant[flag] for param in params for flag in param.opts if flag in meant), None)


class ErrorReportingGroup(click.Group):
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
        except click.UsageError as error:
            if meant := _suggested_flag(error):
                problem = printable(error.message).rstrip(".")
                raise click.UsageError(f"{problem}. Did you mean {meant}?", error.ctx) from None
            raise
