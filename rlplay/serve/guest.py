"""A guest's process, from the fork to its exit status."""

import asyncio
import os
import sys
import traceback
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple, NoReturn, TextIO

from rlplay.serve.client import Client
from rlplay.serve.config import Ending, ServerConfig
from rlplay.serve.guest_app import GuestApp, HostedApp
from rlplay.serve.machine_code import kept_descriptors, use_prepared_code
from rlplay.serve.sandbox import confine
from rlplay.serve.scoreboard import ScoreDescriptors
from rlplay.tui.pacer import CPU_BUDGET

WATCHING_SHARE, PAINTING_SHARE = 1 / 4, 1 / 2  # of one core, at most
MOST_FDS = 1 << 16


class SharedDescriptors(NamedTuple):
    """The file descriptors that join a guest to the class."""

    scores: ScoreDescriptors | None = None


def _ending_for(fault: BaseException) -> Ending:
    if isinstance(fault, PermissionError):
        return Ending.FORBIDDEN
    return Ending.MEMORY if isinstance(fault, MemoryError) else Ending.FAULT


def _close_other_descriptors(terminal: int, log: int, shared: SharedDescriptors) -> TextIO:
    """Returns the terminal. Tracebacks go to the log, and never to the guest."""
    os.dup2(terminal, 0)
    os.dup2(log, 1)
    os.dup2(log, 2)
    kept = sorted(fd for fd in (2, *(shared.scores or ()), *kept_descriptors(), MOST_FDS) if fd)
    for low, high in pairwise(kept):
        os.closerange(low + 1, high)
    screen = open(0, "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    keyboard = open(0, closefd=False)  # noqa: SIM115
    vars(sys).update(__stdin__=keyboard, __stdout__=screen, __stderr__=screen)
    return screen


def run_guest(
    guest: Client, config: ServerConfig, terminal: int, log: int, shared: SharedDescriptors
) -> NoReturn:
    """Turn this freshly forked process into the guest's playground."""
    ending = Ending.FAULT
    try:
        screen = _close_other_descriptors(terminal, log, shared)
        loop = asyncio.new_event_loop()  # it needs sockets, which the sandbox would refuse
        asyncio.set_event_loop(loop)
        use_prepared_code()
        confine()
        app = HostedApp(guest, config, shared.scores) if shared.scores else GuestApp(guest, config)
        CPU_BUDGET.share, app.painting.share = WATCHING_SHARE, PAINTING_SHARE
        app.run(loop=loop)
        ending = _ending_for(app.fault) if app.fault else Ending.of(app.return_code or 0)
        unsaved = app.unsaved_work()
        if isinstance(app, HostedApp):
            app.say_goodbye(ending, unsaved)
        else:
            print(unsaved.replace("\n", "\r\n"), end="", file=screen, flush=True)
    except BaseException as fault:
        ending = _ending_for(fault)
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stderr.flush()
        os._exit(ending)
