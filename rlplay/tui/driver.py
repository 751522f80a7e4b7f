"""Textual's POSIX driver, made to outlast odd bytes, odd signals and a terminal that goes away."""

import codecs
import os
import select
import sys
import time
from collections.abc import Callable
from typing import IO, Any, cast

from textual import events
from textual._xterm_parser import BRACKETED_PASTE_END, XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.keys import Keys
from textual.message import Message
from textual.messages import InBandWindowResize

PASTE_SECONDS = 1.0  # of silence, after which the end of a paste counts as lost
MOST_UNSENT = 10  # writes; at 30, Textual would block the event loop


class Parser(XTermParser):
    def _parse_extended_key(self, sequence: str) -> list[events.Key] | None:  # type: ignore[override]
        try:
            return super()._parse_extended_key(sequence)
        except (ValueError, OverflowError):  # its numbers stand for no character
            return [events.Key(Keys.Ignore, None)]

    def parse_mouse_code(self, code: str) -> Message | None:
        self.mouse_pixels = False  # they are never asked for, whatever a stray report says
        return super().parse_mouse_code(code)


class _Output:
    """An error would kill Textual's writing thread, and the app would wait for it for ever."""

    def __init__(self, file: IO[str], on_gone: Callable[[], object]) -> None:
        self._file, self._on_gone = file, on_gone

    def write(self, text: str) -> None:
        self._try(self._file.write, text)

    def flush(self) -> None:
        self._try(self._file.flush)

    def _try(self, call: Callable[..., object], *text: str) -> None:
        try:
            call(*text)
        except OSError:
            self._on_gone()


class TolerantDriver(LinuxDriver):
    def __init__(self, app: Any, **how: Any) -> None:
        super().__init__(app, **how)
        self._on_gone: Callable[[], object] = lambda: app.call_later(app.hang_up)
        # Textual draws on stderr, which may have been sent to a file.
        self._file = cast(Any, _Output(cast(IO[str], sys.__stdout__), self._on_gone))

    @property
    def backed_up(self) -> bool:
        return bool(self._writer_thread and self._writer_thread._queue.qsize() > MOST_UNSENT)

    def _query_in_band_window_resize(self) -> None:
        """SIGWINCH serves. With this, Textual would leave the mouse reporting in pixels."""

    def process_message(self, message: Message) -> None:
        if not isinstance(message, events.Resize | InBandWindowResize):
            super().process_message(message)

    def _sigcont_application(self, *signal: object) -> None:
        """To start twice would be to take raw mode for the shell's own, and so to leave it on."""
        if not (self._writer_thread and self._writer_thread.is_alive()):
            super()._sigcont_application(*signal)

    def run_input_thread(self) -> None:
        """Textual's own crashes on a stray byte, and spins when the terminal has gone."""
        parser, decoder = Parser(), codecs.getincrementaldecoder("utf-8")("replace")
        heard_at = None
        while not self.exit_event.is_set():
            text = ""
            if select.select([self.fileno], [], [], 0.1)[0]:
                if not (data := self._read()):
                    self._on_gone()
                    return
                text, heard_at = decoder.decode(data), time.monotonic()
            elif heard_at and time.monotonic() > heard_at + PASTE_SECONDS:
                text, heard_at = BRACKETED_PASTE_END, None  # or it would swallow every key
            for message in (*(parser.feed(text) if text else ()), *parser.tick()):
                self.process_message(message)

    def _read(self) -> bytes:
        try:
            return os.read(self.fileno, 4096)
        except OSError:
            return b""
