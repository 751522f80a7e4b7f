"""A guest's own app. While its guest follows the lecture or is away, it waits and does nothing."""

import asyncio
import os
import signal
import time
from functools import partial
from multiprocessing.connection import Connection
from pathlib import PurePath
from typing import Any

import msgspec
from textual import events

from rlplay.course.lessons.lesson import LessonProgress
from rlplay.course.progress import ProgressStore, Record
from rlplay.lab import saved
from rlplay.lab.session import Session
from rlplay.serve import messages
from rlplay.serve.client import Client
from rlplay.serve.config import LARGEST_SCREEN, MOST_STATES, Ending, ServerConfig
from rlplay.serve.follower import FOLLOWING, code_key
from rlplay.serve.sandbox import REFUSAL
from rlplay.serve.scoreboard import ScoreClient, ScoreDescriptors
from rlplay.tui.app import Opening, RlplayApp
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import Key
from rlplay.tui.link_pace import LinkPace
from rlplay.tui.screens.challenge_list import ChallengeList
from rlplay.tui.screens.help import Help
from rlplay.tui.screens.lesson_list import LessonList
from rlplay.tui.screens.playground import Playground
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.theme import make_theme

FOLLOW = Key("g", "follow", "Follow the lecturer again.", {"g": "dismiss"})


class GuestApp(RlplayApp):
    """By itself, this is a guest under sshd, where there is no host."""

    LARGEST = LARGEST_SCREEN

    def __init__(self, client: Client, config: ServerConfig) -> None:
        self._idle_seconds, self._active_at = config.idle_seconds, time.monotonic()
        theme, student = make_theme(client.depth, client.ascii), config.student()
        student.most_cells = MOST_STATES
        over: Opening | None = None
        if student.challenge or student.lesson:
            over = partial(ChallengeList if student.challenge else LessonList, begin=True)
        super().__init__(config.begin(), theme, speed=config.speed, over=over, student=student)
        self.playground.notice = f"Welcome, {client.name}. This is your own playground."

    def _tell(self, notice: str) -> None:
        playgrounds = (s for s in reversed(self.screen_stack) if isinstance(s, Playground))
        next(playgrounds, self.playground).notice = notice
        self.redraw()

    def on_mount(self) -> None:
        self.set_interval(1, self._leave_if_idle)
        out_of_time = partial(self.exit, return_code=Ending.COMPUTING)
        asyncio.get_running_loop().add_signal_handler(signal.SIGXCPU, out_of_time)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            self._active_at = time.monotonic()
        await super().on_event(event)

    def _leave_if_idle(self) -> None:
        if time.monotonic() - self._active_at > self._idle_seconds:
            self._end(Ending.IDLE)

    def _end(self, ending: Ending) -> None:
        self.exit(return_code=ending)

    def on_resize(self, event: events.Resize) -> None:
        width, height = self.LARGEST
        if self.is_terminal_too_large:
            self._tell(f"Guests share this server, so the screen is at most {width}x{height}.")

    async def run_action(self, *args: Any, **kwargs: Any) -> bool:
        try:
            return await super().run_action(*args, **kwargs)
        except PermissionError:
            self._tell(f"{REFUSAL}.")
            return True

    def unsaved_work(self) -> str:
        """Nothing can be stored, so this is the text of any unsaved level."""
        return "".join(keep() for keep in self.exit_hooks)


class CopyScreen(Playground):
    KEYS = (FOLLOW, *Playground.KEYS)

    def __init__(self, host: CanvasApp, session: Session, speed: float) -> None:
        super().__init__(host, session, False, speed)
        self.notice = "You control this copy. Press g to follow the lecturer again."


class LectureScreen(Playground):
    """The lowest screen, which is never seen: when it is on top, the host shows the lecture."""

    KEYS = FOLLOWING
    app: "HostedApp"

    def paint(self, canvas: Canvas) -> None:
        pass

    def footer_keys(self) -> tuple[Key, ...]:
        return ()

    def on_screen_resume(self) -> None:
        self.app.call_later(self.app.follow_if_on_top)

    def switch_to(self, session: Session | None) -> None:
        if session:
            self.app.push_screen(CopyScreen(self.app, session, self.pacer.speed))

    def action_help(self) -> None:
        self.app.push_screen(Help(FOLLOWING, None))


def _send(message: messages.ToHost) -> None:
    unsent = messages.MARK + msgspec.json.encode(message) + b"\n"
    while unsent:
        unsent = unsent[os.write(1, unsent) :]


class _ReportedProgress(ProgressStore):
    def keep(self, name: str, record: Record) -> None:
        super().keep(name, record)
        if isinstance(record, LessonProgress):
            right, asked = sum(record.predicted.values()), len(record.predicted)
            _send(messages.LessonResult(PurePath(name).stem, right, asked, record.finished))


class HostedApp(GuestApp):
    """It outlasts each visit, so that its guest comes back to it as they left it."""

    def __init__(self, client: Client, config: ServerConfig, scores: ScoreDescriptors) -> None:
        self._host = Connection(os.dup(1), writable=False)
        self._welcome: messages.Welcome = self._host.recv()
        self._is_attached = False
        super().__init__(client, config)
        self.student.scores = ScoreClient(scores, self._welcome.player, self._welcome.name)
        self.student.progress = _ReportedProgress()

    def make_playground(self, session: Session, running: bool, speed: float) -> Playground:
        kind = LectureScreen if self._welcome.has_lecture else Playground
        return kind(self, session, running, speed)

    def footer_keys(self) -> tuple[Key, ...]:
        return (code_key(self._welcome.code),)

    def on_ready(self) -> None:
        self._wait_for_guest()
        asyncio.get_running_loop().add_reader(self._host, self._read_message)

    def _read_message(self) -> None:
        if self._host.poll():  # waiting for the guest may have taken it
            self._is_attached = False
            self._wait_for_guest()

    def _wait_for_guest(self) -> None:
        """This blocks the whole app on purpose. It then uses no processor time."""
        while not isinstance(message := self._host.recv(), messages.Attach):
            if isinstance(message, messages.Goodbye):
                _send(messages.Leave(message.ending, self.unsaved_work()))
        self._active_at = time.monotonic()
        self.call_later(self._take_terminal, message)

    async def _take_terminal(self, message: messages.Attach) -> None:
        client = message.client
        self.canvas_theme = make_theme(client.depth, client.ascii, self.canvas_theme.light)
        if message.copy:
            self.playground.switch_to(saved.unpack(message.copy))
        elif message.action:
            await self.run_action(message.action, self.playground)
        if message.notice:
            self._tell(message.notice)
        self._link, self._is_attached = LinkPace(), True
        self._frame_diff.forget()
        self.redraw()
        _send(messages.Attached())
        self.follow_if_on_top()

    def _draw(self) -> None:
        if self._is_attached and not isinstance(self.screen, LectureScreen):
            super()._draw()
        else:
            self._needs_frame = False

    def _pause_after(self, message: messages.ToHost) -> None:
        if self._is_attached:
            self._is_attached = False
            _send(message)
            self._wait_for_guest()

    def follow_if_on_top(self) -> None:
        if isinstance(self.screen, LectureScreen):
            self._pause_after(messages.Follow())

    def say_goodbye(self, ending: Ending, unsaved: str) -> None:
        """The process is about to end."""
        _send(messages.Leave(ending, unsaved))

    def _end(self, ending: Ending) -> None:
        self._pause_after(messages.Leave(ending, self.unsaved_work()))

    async def action_quit(self) -> None:
        self._end(Ending.QUIT)
