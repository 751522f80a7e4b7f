"""Sends frames and receives input. Only this, driver.py and delivery.py use Textual's internals.

Textual resends whole lines, and queues frames that a slow link cannot carry. So the app sends only
the cells that changed, asks the terminal where its cursor is, and draws nothing more until it has
answered: a frame that could not be sent in time is never painted. If the terminal does not
answer, frames are spaced as if the link were slow.
"""

import asyncio
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, ClassVar, NoReturn, Protocol, cast

from rich.text import Text
from textual import events
from textual.app import App
from textual.driver import Driver
from textual.screen import Screen

from rlplay.course.student import Student
from rlplay.lab.recent import RecentRuns
from rlplay.tui.canvas import Canvas
from rlplay.tui.delivery import deliver, settled_screen
from rlplay.tui.frame_diff import FrameDiff
from rlplay.tui.keys import Key
from rlplay.tui.pacer import CPU_BUDGET, FRAME_SECONDS, CpuBudget
from rlplay.tui.theme import Theme

ASK_POSITION = "\x1b[6n"
ANSWER_SECONDS = 5.0  # after this, the answer counts as lost
SLOW_BYTES_PER_SECOND = 80_000  # well below what a 1 Mbit/s link carries
GRACE_SECONDS = 3.0  # for a terminal to take the last bytes, once the app has been told to end


class PaintedScreen(Protocol):
    """What the app asks of the screen on top."""

    def paint_whole(self, canvas: Canvas) -> None: ...

    async def press(self, event: events.Key) -> None: ...


class CanvasApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False  # it can write files
    ALLOW_SELECT = False
    LARGEST = (500, 200)  # a larger terminal is left partly empty
    KEYS: ClassVar[tuple[Key, ...]] = ()  # they work wherever the screen has no use for them

    def __init__(self, theme: Theme, student: Student) -> None:
        super().__init__(ansi_color=True)
        self.canvas_theme, self.student = theme, student
        self.recent = RecentRuns()
        self.canvas = Canvas(0, 0, theme)
        self.painting = CpuBudget()  # for all frames, even those that a key asks for
        # Each stores some unsaved work as the app ends, and returns a line for the shell.
        self.exit_hooks: list[Callable[[], str]] = []
        self._frame_diff = FrameDiff()
        self._needs_redraw = self._leaving = False
        self._terminal_answers = False
        # tmux and screen answer at once, however slow the link beyond them is.
        self._multiplexed = bool(os.environ.keys() & {"TMUX", "STY"})
        self._unanswered = 0
        self._answer_due = self._sent_by = 0.0
        self._retry: asyncio.TimerHandle | None = None
        self._painted: Screen[Any] | None = None
        self._pressed_on: Screen[Any] | None = None
        self._exit_handler: Callable[[], str] | None = None

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from rlplay.tui.driver import TolerantDriver

        return TolerantDriver

    async def on_event(self, event: events.Event) -> None:
        if event.is_forwarded or not isinstance(event, events.InputEvent | events.Paste):
            await super().on_event(event)
        elif not self._leaving:
            await self._handle_input(event)
            if isinstance(event, events.MouseDown):
                self._pressed_on = self.screen
            elif isinstance(event, events.MouseUp) and self._pressed_on is self.screen:
                self._pressed_on = None
                await self._handle_input(events.Click.from_event(self.screen, event))

    async def _handle_input(self, event: events.Event) -> None:
        screen = await settled_screen(self)
        if isinstance(event, events.Key):
            if event.key == "ctrl+c":
                await self.action_quit()
            else:
                await cast(PaintedScreen, screen).press(event)
            self.redraw()
            return
        # The last frame may offer what has gone since: a closed menu, or another state's action.
        on_new_screen = isinstance(event, events.MouseEvent) and self._painted is not screen
        if on_new_screen or isinstance(event, events.Click):
            self._paint()
        await deliver(screen, event)

    def redraw(self) -> None:
        """Soon, and once, however often it is asked."""
        if not self._needs_redraw:
            self._needs_redraw = True
            # After any key that is still in a queue, or that key would need a second frame.
            self.call_next(self.call_later, self._draw)

    def redraw_from_thread(self) -> None:
        with suppress(RuntimeError):  # the app has closed
            if self._loop:
                self._loop.call_soon_threadsafe(self.redraw)

    def _seconds_to_wait(self) -> float:
        now = time.monotonic()
        if now > self._answer_due:
            self._unanswered = 0
        if self._terminal_answers and self._unanswered:
            return self._answer_due - now
        if getattr(self._driver, "has_unsent_writes", False):
            return FRAME_SECONDS
        speed_unknown = self._multiplexed or not self._terminal_answers
        return max(self._sent_by - now if speed_unknown else 0, self.painting.owed)

    def _draw(self) -> None:
        if not self._needs_redraw or self._leaving:
            return
        if self._retry:
            self._retry.cancel()
        if (seconds := self._seconds_to_wait()) > 0:
            self._retry = asyncio.get_running_loop().call_later(seconds, self.call_next, self._draw)
            return
        self._needs_redraw = False
        if not (self._screen_stack and hasattr(self.screen, "paint_whole") and self._driver):
            return
        with CPU_BUDGET.spending(), self.painting.spending():
            self._paint()
            if not self.is_headless and (changes := self._frame_diff.update(self.canvas)):
                self._send(self._driver, changes)

    def _paint(self) -> None:
        width, height = map(min, self.size, self.LARGEST)
        self.canvas, self._painted = Canvas(width, height, self.canvas_theme), self.screen
        cast(PaintedScreen, self.screen).paint_whole(self.canvas)

    def _send(self, driver: Driver, changes: str) -> None:
        self._begin_update()
        driver.write(changes)
        self._end_update()
        driver.write(ASK_POSITION)
        driver.flush()
        now = time.monotonic()
        self._unanswered += 1
        self._answer_due = now + ANSWER_SECONDS
        self._sent_by = now + len(changes.encode()) / SLOW_BYTES_PER_SECOND

    def on_cursor_position(self, event: events.CursorPosition) -> None:
        self._terminal_answers = True
        self._unanswered = max(0, self._unanswered - 1)
        self.call_next(self._draw)

    @property
    def fault(self) -> Exception | None:
        """What ended the app, if it was an error."""
        return self._exception

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, and a canvas fills pages."""
        self.panic(Text(traceback.format_exc()))

    def _display(self, *frame: Any) -> None:
        """Textual's own frames are not sent."""

    def on_resize(self, event: events.Resize) -> None:
        self._frame_diff.forget()
        self.redraw()

    async def action_leave(self) -> None:
        await self.action_quit()

    async def action_quit(self) -> None:
        self._quit_when_answered()

    def _quit_when_answered(self, tries: int = 50) -> None:
        """An answer that came after the app had gone would be typed into the shell."""
        self._leaving = True
        if self._terminal_answers and self._unanswered and tries:
            asyncio.get_running_loop().call_later(0.01, self._quit_when_answered, tries - 1)
        else:
            self.exit()

    def hang_up(self) -> None:
        """On a signal, or when the terminal has closed. An open terminal may not be reading."""
        if not self._exit_handler:
            os._exit(0)
        self._exit_handler()
        threading.Timer(GRACE_SECONDS, os._exit, [0]).start()
        self._quit_when_answered()

    def on_load(self) -> None:
        # While the compiler or the solver works in a thread, a key waits this long in each queue.
        sys.setswitchinterval(0.001)
        if self._exit_handler and sys.platform != "win32":
            for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self.hang_up)

    def run_to_the_end(self, keep_work: Callable[[], str]) -> NoReturn:
        """`keep_work` is called once, however the app ends, and what it returns is printed.

        Then the process leaves at once: a compiler or a solver may still be at work.
        """
        self._exit_handler = keep_work = cache(keep_work)
        self.run()
        with suppress(OSError):
            print(keep_work(), end="", flush=True)
            sys.stderr.flush()
        os._exit(self.return_code or 0)
