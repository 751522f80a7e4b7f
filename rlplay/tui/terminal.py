"""Where the app meets the terminal. Every use of Textual's private hooks is in this module.

Textual resends whole lines, and queues frames that a slow link cannot carry. So the app sends only
the cells that changed, asks the terminal where its cursor is, and draws nothing more until it has
answered: a frame that could not be sent in time is never painted. Where no answer tells of the
link, frames are spaced as if it were slow.
"""

import asyncio
import codecs
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, Protocol, cast

from rich.text import Text
from textual import events
from textual.app import App
from textual.driver import Driver

from rlplay.course.desk import Desk
from rlplay.tui.canvas import Canvas
from rlplay.tui.look import Look
from rlplay.tui.pacer import RATION, Ration
from rlplay.tui.wire import Wire

ASK_POSITION = "\x1b[6n"
ANSWER_SECONDS = 5.0  # after this, the answer counts as lost
SLOW_BYTES_PER_SECOND = 80_000  # what a 1 Mbit/s link carries with room to spare


class Painter(Protocol):
    def paint_whole(self, canvas: Canvas) -> None: ...


class _KeyDecoder(codecs.getincrementaldecoder("utf-8")):  # type: ignore[misc]
    """Textual's own crashes on a stray byte, and spins when the terminal has gone."""

    def __init__(self) -> None:
        super().__init__("replace")

    def decode(self, data: bytes, final: bool = False) -> str:
        if not data:
            raise EOFError
        return str(super().decode(data, final))


class CanvasApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False  # it can write files
    ALLOW_SELECT = False
    LARGEST = (500, 200)  # a larger terminal is left partly empty

    def __init__(self, look: Look, desk: Desk) -> None:
        super().__init__(ansi_color=True)
        self.look, self.desk = look, desk
        self.canvas = Canvas(0, 0, look)
        self.painting = Ration()  # for all frames, even those that a key asks for
        # Each stores some unsaved work as the app ends, and returns a line for the shell.
        self.keepers: list[Callable[[], str]] = []
        self._wire = Wire()
        self._stale = self._leaving = False
        self._terminal_answers = False
        # tmux and screen answer at once, however slow the link beyond them is.
        self._multiplexed = bool(os.environ.keys() & {"TMUX", "STY"})
        self._unanswered = 0
        self._lost_at = self._carried_at = 0.0
        self._retry: asyncio.TimerHandle | None = None
        self._farewell: Callable[[], str] | None = None

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from textual.drivers import linux_driver

        class Forgiving(linux_driver.LinuxDriver):
            def run_input_thread(self) -> None:
                try:
                    super().run_input_thread()
                except (EOFError, OSError):
                    self._app.call_later(cast(CanvasApp, self._app).hang_up)

        vars(linux_driver)["getincrementaldecoder"] = lambda encoding: _KeyDecoder
        return Forgiving

    def redraw(self) -> None:
        """Soon, and once, however often it is asked."""
        if not self._stale:
            self._stale = True
            # Behind any key that is on its way to its action, or that key would cost two frames.
            self.call_next(self.call_later, self._draw)

    def redraw_from_thread(self) -> None:
        with suppress(RuntimeError):  # the app has closed
            if self._loop:
                self._loop.call_soon_threadsafe(self.redraw)

    def _seconds_to_wait(self) -> float:
        now = time.monotonic()
        if now > self._lost_at:
            self._unanswered = 0
        if self._terminal_answers and self._unanswered:
            return self._lost_at - now
        blind = self._multiplexed or not self._terminal_answers
        return max(self._carried_at - now if blind else 0, self.painting.owed)

    def _draw(self) -> None:
        if not self._stale or self._leaving:
            return
        if self._retry:
            self._retry.cancel()
        if (seconds := self._seconds_to_wait()) > 0:
            self._retry = asyncio.get_running_loop().call_later(seconds, self.call_next, self._draw)
            return
        self._stale = False
        if not (self._screen_stack and hasattr(self.screen, "paint_whole") and self._driver):
            return
        with RATION.spending(), self.painting.spending():
            width, height = map(min, self.size, self.LARGEST)
            self.canvas = Canvas(width, height, self.look)
            cast(Painter, self.screen).paint_whole(self.canvas)
            if not self.is_headless and (changes := self._wire.update(self.canvas)):
                self._send(self._driver, changes)

    def _send(self, driver: Driver, changes: str) -> None:
        self._begin_update()
        driver.write(changes)
        self._end_update()
        driver.write(ASK_POSITION)
        driver.flush()
        now = time.monotonic()
        self._unanswered += 1
        self._lost_at = now + ANSWER_SECONDS
        self._carried_at = now + len(changes.encode()) / SLOW_BYTES_PER_SECOND

    def on_cursor_position(self, event: events.CursorPosition) -> None:
        self._terminal_answers = True
        self._unanswered = max(0, self._unanswered - 1)
        self.call_next(self._draw)

    @property
    def fault(self) -> Exception | None:
        """What ended the app, if it did not end by choice."""
        return self._exception

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, and a canvas fills pages."""
        self.panic(Text(traceback.format_exc()))

    def _display(self, *frame: Any) -> None:
        """Textual's own frames are not sent."""

    def on_resize(self, event: events.Resize) -> None:
        self._wire.forget()
        self.redraw()

    async def run_action(self, *args: Any, **kwargs: Any) -> bool:
        handled = await super().run_action(*args, **kwargs)
        self.redraw()
        return handled

    async def action_quit(self) -> None:
        """An answer that came after the app had gone would be typed into the shell."""
        self._leaving = True
        self._quit_when_answered(tries=50)

    def _quit_when_answered(self, tries: int) -> None:
        if self._terminal_answers and self._unanswered and tries:
            asyncio.get_running_loop().call_later(0.01, self._quit_when_answered, tries - 1)
        else:
            self.exit()

    def hang_up(self) -> None:
        """The terminal has gone, and Textual would wait for ever to write its last bytes."""
        if self._farewell:
            self._farewell()
        os._exit(0)

    def on_load(self) -> None:
        # While the compiler or the solver works in a thread, each hop of a key waits this long.
        sys.setswitchinterval(0.001)
        if self._farewell and sys.platform != "win32":
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self.hang_up)
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)

    def run_to_the_end(self, farewell: Callable[[], str]) -> NoReturn:
        """`farewell` is called however the app ends, and what it returns is printed.

        Then the process leaves at once: a compiler or a solver may still be at work.
        """
        self._farewell = farewell
        self.run()
        with suppress(OSError):
            print(farewell(), end="", flush=True)
            sys.stderr.flush()
        os._exit(self.return_code or 0)
