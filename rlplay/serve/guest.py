"""A guest's process, from the fork to its exit status."""

import asyncio
import os
import signal
import sys
import time
import traceback
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn, TextIO

from textual import events

from rlplay.lab.session import Session
from rlplay.serve.client import Client
from rlplay.serve.config import MOST_STATES, Ending, ServerConfig
from rlplay.serve.follower import FollowerScreen
from rlplay.serve.machine_code import use_prepared_code
from rlplay.serve.sandbox import REFUSAL, confine
from rlplay.serve.scoreboard import ScoreClient, ScoreDescriptors
from rlplay.serve.shared_file import SharedFileReader
from rlplay.tui.app import Opening, RlplayApp
from rlplay.tui.pacer import COMPILE_FROM, CPU_BUDGET
from rlplay.tui.screens.challenge_list import ChallengeList
from rlplay.tui.screens.lesson_list import LessonList
from rlplay.tui.screens.playground import Playground
from rlplay.tui.theme import make_theme

WATCHING_SHARE, PAINTING_SHARE = 1 / 4, 1 / 2  # of one core, at most
MOST_FDS = 1 << 16


class SharedDescriptors(NamedTuple):
    """The file descriptors that join a guest to the class."""

    lecture: int | None = None
    scores: ScoreDescriptors | None = None


class GuestApp(RlplayApp):
    LARGEST = (240, 72)

    def __init__(self, guest: Client, config: ServerConfig, shared: SharedDescriptors) -> None:
        self._lecture = None if shared.lecture is None else SharedFileReader(shared.lecture)
        self._idle_seconds, self._active_at = config.idle_seconds, time.monotonic()
        theme, student = make_theme(guest.depth, guest.ascii), config.student()
        student.scores = (
            ScoreClient(shared.scores, os.getpid(), guest.name) if shared.scores else None
        )
        student.most_cells = MOST_STATES
        over: Opening | None = None
        if student.challenge or student.lesson:
            over = partial(ChallengeList if student.challenge else LessonList, begin=True)
        super().__init__(config.begin(), theme, speed=config.speed, over=over, student=student)
        if not self._lecture:
            self.playground.notice = f"Welcome, {guest.name}. This is your own playground."

    def make_playground(self, session: Session, running: bool, speed: float) -> Playground:
        if self._lecture:
            return FollowerScreen(self, session, self._lecture)
        return super().make_playground(session, running, speed)

    @property
    def _top_playground(self) -> Playground:
        playgrounds = (s for s in reversed(self.screen_stack) if isinstance(s, Playground))
        return next(playgrounds, self.playground)

    def _tell(self, notice: str) -> None:
        self._top_playground.notice = notice
        self.redraw()

    def on_mount(self) -> None:
        self.set_interval(1, self._leave_if_idle)
        asyncio.get_running_loop().add_signal_handler(signal.SIGXCPU, self._end, Ending.COMPUTING)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            self._active_at = time.monotonic()
        await super().on_event(event)

    def _leave_if_idle(self) -> None:
        if isinstance(self.screen, FollowerScreen):  # a guest who follows the lecture is not idle
            self._active_at = time.monotonic()
        elif time.monotonic() - self._active_at > self._idle_seconds:
            self._end(Ending.IDLE)

    def _end(self, ending: Ending) -> None:
        self.exit(return_code=ending)

    def on_resize(self, event: events.Resize) -> None:
        width, height = self.LARGEST
        if self.is_terminal_too_large:
            self._tell(f"Guests share this server, so the screen is at most {width}x{height}.")

    async def run_action(self, *args: Any, **kwargs: Any) -> bool:
        speed = self._top_playground.pacer.speed
        try:
            handled = await super().run_action(*args, **kwargs)
        except PermissionError:
            self._tell(f"{REFUSAL}.")
            return True
        if speed < COMPILE_FROM <= self._top_playground.pacer.speed:
            self._tell("Guests share this server, so your run may be slower than this speed.")
        return handled

    @property
    def ending(self) -> Ending:
        return _ending_for(self.fault) if self.fault else Ending.of(self.return_code or 0)


def _ending_for(fault: BaseException) -> Ending:
    if isinstance(fault, PermissionError):
        return Ending.FORBIDDEN
    return Ending.MEMORY if isinstance(fault, MemoryError) else Ending.FAULT


def _close_other_descriptors(terminal: int, log: int, shared: SharedDescriptors) -> TextIO:
    """Returns the terminal. Tracebacks go to the log, and never to the guest."""
    os.dup2(terminal, 0)
    os.dup2(log, 1)
    os.dup2(log, 2)
    kept = sorted(fd for fd in (2, shared.lecture, *(shared.scores or ()), MOST_FDS) if fd)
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
        loop = (
            asyncio.new_event_loop()
        )  # it needs a pair of sockets, which the sandbox would refuse
        asyncio.set_event_loop(loop)
        use_prepared_code()
        confine()
        app = GuestApp(guest, config, shared)
        CPU_BUDGET.share, app.painting.share = WATCHING_SHARE, PAINTING_SHARE
        app.run(loop=loop)
        ending = app.ending
        # Nothing can be stored, so these give the text of any unsaved level.
        unsaved = "".join(keep() for keep in app.exit_hooks)
        print(unsaved.replace("\n", "\r\n"), end="", file=screen, flush=True)
    except BaseException as fault:
        ending = _ending_for(fault)
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stderr.flush()
        os._exit(ending)
