"""One SSH session: the link between a person's terminal and whatever it is showing."""

import asyncio
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Protocol

import asyncssh

from rlplay.serve.client import Client, describe_client
from rlplay.serve.config import RESET, Ending

LARGEST = 1000  # columns or rows that the terminal may claim; the app draws on fewer
INPUT_BYTES_PER_SECOND, INPUT_SECONDS_AHEAD = 4096, 16  # a busy mouse sends half of that
RESIZE_BYTES = 32  # what a resize counts as
# The terminal may still answer a query of the app, and that must not reach the guest's shell.
LINGER_SECONDS = 0.3
CURSOR_POSITION = "cursor position"  # the terminal's answer after a frame
KEY = re.compile(r"\x1b\[[ -?]*[@-~]?|\x1bO.|.", re.DOTALL)
KEY_NAMES = {"\r": "enter", "\n": "enter", "\x7f": "backspace", "\b": "backspace"}
KEY_NAMES |= {"\x03": "ctrl+c", "\x14": "ctrl+t"}
KEY_NAMES |= {f"\x1b{a}{b}": key for a in "[O" for b, key in zip("ABCD", "↑↓→←", strict=True)}


def keys_in(data: bytes) -> Iterator[str]:
    """The few keys that the host's own process reads. Any other is left out."""
    for key in KEY.findall(data.decode(errors="ignore")):
        if key.startswith("\x1b[") and key.endswith("R"):
            yield CURSOR_POSITION
        elif key in KEY_NAMES or key.isprintable():
            yield KEY_NAMES.get(key, key)


class Screen:
    """What a link can show."""

    def type(self, data: bytes) -> None:
        """The person has pressed keys."""

    def resize(self) -> None:
        """The link has a new `size`."""

    def adjust_flow(self) -> None:
        """The link's `is_full` has changed."""

    def hide(self) -> None:
        """The link has ended, or shows something else."""


class SessionOwner(Protocol):
    def admit(self, link: "SshSession") -> None: ...

    def release(self, link: "SshSession", ending: Ending | None) -> str:
        """Returns any last words for the guest."""


class SshSession(asyncssh.SSHServerSession[bytes]):
    client: Client
    _channel: asyncssh.SSHServerChannel[bytes]

    def __init__(self, classroom: SessionOwner, user: str, key: str | None) -> None:
        """`key` is the fingerprint of an SSH key that the client has proved to hold."""
        self._classroom, self._user, self.key = classroom, user, key
        self.screen = Screen()
        self.is_playing = self._has_changed_modes = False
        self.is_full = False  # the terminal has stopped reading
        self._typed_until = 0.0

    @property
    def size(self) -> tuple[int, int]:
        width, height, *_ = self._channel.get_terminal_size()
        return min(width or 80, LARGEST), min(height or 24, LARGEST)

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = chan

    def pty_requested(
        self, term_type: str, term_size: tuple[int, int, int, int], term_modes: Mapping[int, int]
    ) -> bool:
        return True

    def shell_requested(self) -> bool:
        return True

    def exec_requested(self, command: str) -> bool:
        """Accepted only to explain the refusal. AsyncSSH refuses subsystems, such as sftp."""
        return True

    def session_started(self) -> None:
        channel = self._channel
        if channel.get_command() is not None:
            self._refuse(Ending.NO_COMMANDS)
        elif (term := channel.get_terminal_type()) is None:
            self._refuse(Ending.NO_TERMINAL)
        else:
            env = {
                name.decode(errors="replace"): value.decode(errors="replace")
                for name, value in channel.get_environment_bytes().items()
            }
            self.client, self.is_playing = describe_client(self._user, term, env), True
            self._classroom.admit(self)

    def _refuse(self, ending: Ending) -> None:
        self._channel.write_stderr(ending.last_message.encode())
        self._channel.exit(ending)

    def show(self, screen: Screen, modes: str = "") -> None:
        """`modes` sets the terminal up for that screen."""
        self.screen.hide()
        self.screen = screen
        self._has_changed_modes |= bool(modes)
        self.print(modes)

    def write(self, data: bytes) -> None:
        with suppress(BrokenPipeError):
            self._channel.write(data)

    def print(self, text: str) -> None:
        self.write(text.replace("\n", "\r\n").encode())

    def pause_writing(self) -> None:
        self.is_full = True
        self.screen.adjust_flow()

    def resume_writing(self) -> None:
        self.is_full = False
        self.screen.adjust_flow()

    def _count_input(self, size: int) -> None:
        """End the session of a guest who sends much more than a person can type."""
        now = time.monotonic()
        self._typed_until = max(self._typed_until, now) + size / INPUT_BYTES_PER_SECOND
        if self._typed_until > now + INPUT_SECONDS_AHEAD:
            self.end(Ending.FLOOD)
            self._channel.pause_reading()

    def data_received(self, data: bytes, datatype: int | None) -> None:
        self._count_input(len(data))
        self.screen.type(data)

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        self._count_input(RESIZE_BYTES)
        self.screen.resize()

    def eof_received(self) -> bool:
        """No more keys can come, but there is still a screen to watch."""
        return True

    def quit(self) -> None:
        self.end(Ending.QUIT)

    def end(self, ending: Ending, unsaved: str = "") -> None:
        if self.is_playing:
            last_words = self._release(ending)
            self.print((RESET if self._has_changed_modes else "") + unsaved)
            self.write(ending.last_message.encode())
            self.print(last_words)
            asyncio.get_running_loop().call_later(LINGER_SECONDS, self._channel.exit, ending)

    def connection_lost(self, exc: Exception | None) -> None:
        if self.is_playing:
            self._release(None)

    def _release(self, ending: Ending | None) -> str:
        self.is_playing = False
        self.show(Screen())
        return self._classroom.release(self, ending)
