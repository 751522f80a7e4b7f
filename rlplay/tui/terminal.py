"""Sends frames and receives input. This, driver.py and `KeyFooter` use Textual's internals.

Textual composes each frame. But it would resend whole lines, and queue frames that a slow link
cannot carry. So the app sends only the cells that changed, and paints no frame until the link can
take it.
"""

import asyncio
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, NoReturn, cast

from rich.text import Text
from textual import events
from textual._keyboard_protocol import MODIFIER_FUNCTIONAL_KEYS
from textual.app import App
from textual.driver import Driver
from textual.errors import NoWidget
from textual.geometry import Size
from textual.keys import _character_to_key
from textual.screen import Screen

from rlplay.course.progress import Record
from rlplay.course.student import Student
from rlplay.lab.recent import RecentRuns
from rlplay.tui.canvas import Canvas
from rlplay.tui.frame import frame_of, too_small
from rlplay.tui.frame_diff import FrameDiff
from rlplay.tui.input_queue import InputQueue, wait_until_handled
from rlplay.tui.keys import FIND, THEME, Key, action_of
from rlplay.tui.layout import has_room
from rlplay.tui.link_pace import ASK_POSITION, LinkPace
from rlplay.tui.pacer import CPU_BUDGET, FRAME_SECONDS, CpuBudget, Pacer
from rlplay.tui.theme import Theme, make_theme
from rlplay.tui.widgets import CanvasView

GRACE_SECONDS = 3.0  # for a terminal to take the last bytes, once the app has been told to end
# Names from kitty's keyboard protocol, which Textual's driver for Windows always asks for.
NOT_KEYS = {*MODIFIER_FUNCTIONAL_KEYS, "caps_lock", "num_lock", "scroll_lock"}
KEYPAD = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "decimal": ".", "equal": "="}


class Preferences(Record):
    file_prefix = "preferences"
    light: bool = False


class CanvasApp(App[None], inherit_bindings=False):
    CSS_PATH = Path(__file__).with_name("app.tcss")
    ENABLE_COMMAND_PALETTE = False  # Textual's own commands can write files, so `find` opens it
    ALLOW_SELECT = False
    TOOLTIP_DELAY = 0.15
    LARGEST = (500, 200)  # a larger terminal is left partly empty
    KEYS: ClassVar[tuple[Key, ...]] = ()  # they work wherever the screen has no use for them
    ALWAYS = (FIND, THEME)
    IS_FOLLOWED = False  # whether a class sees its screens, each person at their own size
    other_size: Size | None = None  # while the screen is painted for one of them

    def __init__(self, theme: Theme, student: Student) -> None:
        light = student.progress.recall(Preferences, "").light
        self.canvas_theme, self.student = make_theme(theme.depth, theme.ascii, light), student
        super().__init__(ansi_color=True)
        self.animation_level = "none"
        self._filters.clear()  # `frame_of` removes colours, and needs them to find a selection
        self.recent = RecentRuns()
        self.canvas = Canvas(0, 0, self.canvas_theme)  # the last frame
        self.inputs = InputQueue(self._handle_input)
        self.painting = CpuBudget()  # for all frames, even those that a key asks for
        # Each stores some unsaved work as the app ends, and returns a line for the shell.
        self.exit_hooks: list[Callable[[], str]] = []
        self._frame_diff = FrameDiff()
        self.is_terminal_too_large = False
        self._needs_frame = self._state_changed = self._leaving = False
        self._link = LinkPace(multiplexed=bool(os.environ.keys() & {"TMUX", "STY"}))
        self._input_task: asyncio.Task[None] | None = None
        self._retry: asyncio.TimerHandle | None = None
        self._exit_handler: Callable[[], str] | None = None

    def get_css_variables(self) -> dict[str, str]:
        colours = make_theme(light=self.canvas_theme.light).widget_colours
        return super().get_css_variables() | {name: str(x) for name, x in colours.items()}

    def action_switch_theme(self) -> None:
        theme = self.canvas_theme
        self.canvas_theme = make_theme(theme.depth, theme.ascii, not theme.light)
        self.student.progress.keep("", Preferences(not theme.light))
        self.refresh_css(animate=False)

    def footer_keys(self) -> tuple[Key, ...]:
        """They stand before each screen's own."""
        return ()

    def action_find(self) -> None:
        from textual.command import CommandPalette

        from rlplay.tui.commands import Commands

        if getattr(self.screen, "CAN_FIND", False):
            prompt = "Find a world, learner, lesson or key. esc closes."
            self.push_screen(CommandPalette({Commands}, placeholder=prompt))

    @property
    def size(self) -> Size:
        return self.other_size or Size(*map(min, super().size, self.LARGEST))

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from rlplay.tui.driver import TolerantDriver

        return TolerantDriver

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Resize):
            size = Size(*map(min, event.size, self.LARGEST))
            self.is_terminal_too_large = size != event.size
            await super().on_event(events.Resize(size, size))
        elif event.is_forwarded or not isinstance(event, events.InputEvent | events.Paste):
            await super().on_event(event)
        else:
            key = event.key.rpartition("+")[2] if isinstance(event, events.Key) else ""
            if key in KEYPAD:
                event = events.Key(_character_to_key(KEYPAD[key]), KEYPAD[key])
            if key not in NOT_KEYS:
                Pacer.rest_for_key()
                self.inputs.put(event)

    async def _handle_input(self, event: events.Event) -> None:
        if self._leaving or not self.screen_stack:
            return
        screen, target = cast(Any, self.screen), self.focused or self.screen
        if isinstance(event, events.MouseEvent):
            with suppress(NoWidget):
                target = self.get_widget_at(event.x, event.y)[0]
        key = event.key if isinstance(event, events.Key) else ""
        if key == "ctrl+c" or (key == "q" and not has_room(self.size)):
            await self.action_quit()
        elif key.startswith("ctrl+") and (action := action_of(key, (*self.ALWAYS, *self.KEYS))):
            await self.run_action(action)
        elif key and hasattr(screen, "press"):
            await screen.press(event)
        else:
            if key:
                screen.notice = ""
            await super().on_event(event)
            await wait_until_handled(self, target)
        if self.screen_stack and self.screen is not screen:
            await wait_until_handled(self, screen)
        elif hasattr(screen, "after_input") and self.screen_stack:
            screen.after_input()
        if not isinstance(event, events.MouseMove):
            self.redraw()

    async def _take_inputs(self) -> None:
        try:
            await wait_until_handled(self)
            await self.inputs.run()
        except Exception as error:
            self._handle_exception(error)

    def push_screen(self, *args: Any, **options: Any) -> Any:
        with self._context():  # the app calls the callback, since the screen that asked may close
            return super().push_screen(*args, **options)

    def on_ready(self) -> None:
        self._input_task = asyncio.create_task(self._take_inputs())

    def on_unmount(self) -> None:
        self._leaving = True
        if self._input_task:
            self._input_task.cancel()

    def redraw(self) -> None:
        """Soon, and once, however often it is asked."""
        self._state_changed = True
        self._request_frame()

    def _request_frame(self) -> None:
        if not self._needs_frame:
            self._needs_frame = True
            self.call_later(self._draw)

    def redraw_from_thread(self) -> None:
        with suppress(RuntimeError):  # the app has closed
            if self._loop:
                self._loop.call_soon_threadsafe(self.redraw)

    def _seconds_to_wait(self) -> float:
        if getattr(self._driver, "has_unsent_writes", False):
            return FRAME_SECONDS
        return max(self._link.seconds_to_wait, self.painting.owed)

    def _draw(self) -> None:
        if not self._needs_frame or self._leaving:
            return
        if self._retry:
            self._retry.cancel()
        if (seconds := self._seconds_to_wait()) > 0:
            self._retry = asyncio.get_running_loop().call_later(seconds, self.call_next, self._draw)
            return
        self._needs_frame = False
        screen = self.screen if self._screen_stack else None
        if (
            not (screen and screen.is_mounted and screen.region.size == self.size)
            or self._batch_count
        ):
            return  # Textual calls `_display` when it has laid the screen out
        with CPU_BUDGET.spending(), self.painting.spending():
            self.canvas = self._compose_frame(screen)
            if not self.is_headless and (changes := self._frame_diff.update(self.canvas)):
                self._send(cast(Driver, self._driver), changes)

    def _compose_frame(self, screen: Screen[Any]) -> Canvas:
        if not has_room(self.size):
            return too_small(*self.size, self.canvas_theme)
        if self._state_changed and hasattr(screen, "prepare_frame"):
            self._state_changed = False
            screen.prepare_frame()
        frame = frame_of(screen._compositor.render_strips(), *self.size, self.canvas_theme)
        frame.overflow = [
            text for view in screen.query(CanvasView) for text in view.canvas.overflow
        ]
        return frame

    def _send(self, driver: Driver, changes: str) -> None:
        self._begin_update()
        driver.write(changes)
        self._end_update()
        driver.write(ASK_POSITION)
        driver.flush()
        self._link.sent(len(changes.encode()))

    def on_cursor_position(self, event: events.CursorPosition) -> None:
        self._link.answered()
        self.call_next(self._draw)

    @property
    def fault(self) -> Exception | None:
        """What ended the app, if it was an error."""
        return self._exception

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, and a canvas fills pages."""
        self.panic(Text(traceback.format_exc()))

    def _display(self, *frame: Any) -> None:
        """Textual has composed a change. Its own bytes for that are not sent."""
        self._request_frame()

    def _end_batch(self) -> None:
        super()._end_batch()
        self._request_frame()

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
        if self._link.awaits_answer and tries:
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
