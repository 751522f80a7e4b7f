"""Textual's POSIX driver, changed to survive invalid bytes, signals and a closed terminal."""

import codecs
import os
import re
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
KITTY_KEYS = re.compile(r"\x1b\[>\d+u")  # asks for kitty's keyboard protocol
MOST_UNSENT = 10  # writes; at 30, Textual would block the event loop


class _TolerantParser(XTermParser):
    def _parse_extended_key(self, sequence: str) -> list[events.Key] | None:  # type: ignore[override]
        try:
            return super()._parse_extended_key(sequence)
        except (ValueError, OverflowError):  # its numbers stand for no character
            return [events.Key(Keys.Ignore, None)]

    def parse_mouse_code(self, code: str) -> Message | None:
        self.mouse_pixels = False  # they are never asked for, whatever a report says
        return super().parse_mouse_code(code)


class _TolerantOutput:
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
    def __init__(self, app: Any, **options: Any) -> None:
        super().__init__(app, **options)
        self._on_gone: Callable[[], object] = lambda: app.call_later(app.hang_up)
        # Textual draws on stderr, which may have been sent to a file.
        self._file = cast(Any, _TolerantOutput(cast(IO[str], sys.__stdout__), self._on_gone))

    @property
    def has_unsent_writes(self) -> bool:
        return bool(self._writer_thread and self._writer_thread._queue.qsize() > MOST_UNSENT)

    def write(self, data: str) -> None:
        """No key here needs kitty's protocol, in which even shift+space is not a space."""
        super().write("\x1b[>0u" if KITTY_KEYS.fullmatch(data) else data)

    def _query_in_band_window_resize(self) -> None:
        """SIGWINCH is enough. With this, Textual would leave the mouse reporting in pixels."""

    def process_message(self, message: Message) -> None:
        if not isinstance(message, events.Resize | InBandWindowResize):
            super().process_message(message)

    def _sigcont_application(self, *signal: object) -> None:
        """A second start would save raw mode as the shell's mode, and restore it at exit."""
        if not (self._writer_thread and self._writer_thread.is_alive()):
            super()._sigcont_application(*signal)

    def run_input_thread(self) -> None:
        """Textual's own crashes on an invalid byte, and loops for ever on a closed terminal."""
        parser, decoder = _TolerantParser(), codecs.getincrementaldecoder("utf-8")("replace")
        last_input_at = None
        while not self.exit_event.is_set():
            text = ""
            if select.select([self.fileno], [], [], 0.1)[0]:
                if not (data := self._read()):
                    self._on_gone()
                    return
                text, last_input_at = decoder.decode(data), time.monotonic()
            elif last_input_at and time.monotonic() > last_input_at + PASTE_SECONDS:
                text, last_input_at = BRACKETED_PASTE_END, None  # or all keys would be pasted
            for message in (*(parser.feed(text) if text else ()), *parser.tick()):
                self.process_message(message)

    def _read(self) -> bytes:
        try:
            return os.read(self.fileno, 4096)
        except OSError:
            return b""
