"""One SSH session: it only copies bytes between the channel and a guest's terminal."""

import asyncio
import os
import termios
import time
import tty
from collections.abc import Mapping
from contextlib import suppress
from typing import Protocol

import asyncssh

from rlplay.core.errors import printable
from rlplay.serve.client import Client, describe_client
from rlplay.serve.config import RESET, Ending

LARGEST = 1000  # columns or rows that the terminal may claim; the app draws on fewer
INPUT_BYTES_PER_SECOND, INPUT_SECONDS_AHEAD = 4096, 16  # a busy mouse sends half of that
RESIZE_BYTES = 32  # what a resize counts as
LOG_BYTES = 8192
CTRL_C = b"\x03"
# The terminal may still answer a query of the app, and that must not reach the guest's shell.
LINGER_SECONDS = 0.3


class SessionOwner(Protocol):
    def admit(self, session: "SshSession", terminal: int, log: int) -> bool: ...

    def release(self, session: "SshSession", ending: Ending | None) -> None: ...


class SshSession(asyncssh.SSHServerSession[bytes]):
    guest: Client
    _channel: asyncssh.SSHServerChannel[bytes]

    def __init__(self, classroom: SessionOwner, user: str, key: str | None) -> None:
        """`key` is the fingerprint of an SSH key that the client has proved to hold."""
        self._user, self.key = user, key
        self._classroom, self._loop = classroom, asyncio.get_running_loop()
        self._pty: int | None = None
        self._log = b""
        self._typed_until = 0.0
        self._asked_to_end: Ending | None = None

    @property
    def is_playing(self) -> bool:
        return self._pty is not None

    @property
    def log(self) -> str:
        """The end of what the guest's process printed, made safe for the host's terminal."""
        lines = self._log.decode(errors="replace").splitlines()
        return "\n".join(printable(line).rstrip() for line in lines).strip()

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
            self.guest = describe_client(self._user, term, env)
            self._start_guest()

    def _refuse(self, ending: Ending) -> None:
        self._channel.write_stderr(ending.last_message.encode())
        self._channel.exit(ending)

    def _start_guest(self) -> None:
        (pty, terminal), (log, log_end) = os.openpty(), os.pipe()
        tty.setraw(terminal)  # early keys are neither echoed nor turned into signals
        _resize(pty, *self._channel.get_terminal_size()[:2])
        admitted = self._classroom.admit(self, terminal, log_end)
        os.close(terminal)
        os.close(log_end)
        if not admitted:
            os.close(pty)
            os.close(log)
            self._refuse(Ending.FULL)
            return
        self._pty = pty
        os.set_blocking(pty, False)
        self.resume_writing()
        self._loop.add_reader(log, self._read_log, log)

    def _forward_output(self, pty: int) -> bool:
        """Returns whether there was anything."""
        try:
            data = os.read(pty, 1 << 16)
        except BlockingIOError:
            return False
        except OSError:  # the process has ended, and its log will say how
            data = b""
        if data:
            with suppress(BrokenPipeError):
                self._channel.write(data)
        else:
            self._loop.remove_reader(pty)
        return bool(data)

    def _read_log(self, log: int) -> None:
        if data := os.read(log, LOG_BYTES):
            self._log = (self._log + data)[-LOG_BYTES:]
            return
        self._loop.remove_reader(log)
        os.close(log)
        while self._pty is not None and self._forward_output(self._pty):
            pass
        self._log, _, status = self._log.rpartition(b"\n")
        ending = Ending.of(int(status)) if status.isdigit() else Ending.FAULT
        self.end(self._asked_to_end or ending, reset=not ending.has_reset_terminal)

    def pause_writing(self) -> None:
        """The guest has stopped reading. Their app will wait when its terminal is full."""
        if self._pty is not None:
            self._loop.remove_reader(self._pty)

    def resume_writing(self) -> None:
        if self._pty is not None:
            self._loop.add_reader(self._pty, self._forward_output, self._pty)

    def _count_input(self, size: int) -> None:
        """End the session of a guest who sends much more than a person can type."""
        now = time.monotonic()
        self._typed_until = max(self._typed_until, now) + size / INPUT_BYTES_PER_SECOND
        if self._typed_until > now + INPUT_SECONDS_AHEAD:
            self.end(Ending.FLOOD)
            self._channel.pause_reading()

    def _type(self, keys: bytes) -> None:
        if self._pty is not None:
            with suppress(OSError):  # what the terminal has no room for is dropped
                os.write(self._pty, keys)

    def data_received(self, data: bytes, datatype: int | None) -> None:
        self._count_input(len(data))
        self._type(data)

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        self._count_input(RESIZE_BYTES)
        if self._pty is not None:
            _resize(self._pty, width, height)

    def eof_received(self) -> bool:
        """No more keys can come, but there is still a screen to watch."""
        return True

    def ask_to_end(self, ending: Ending) -> None:
        """As if the guest had quit, so that their app prints any unsaved level."""
        self._asked_to_end = ending
        self._type(CTRL_C)

    def end(self, ending: Ending, reset: bool = True) -> None:
        """A reset also moves the cursor back, over what the app printed as it ended."""
        if self._close_terminal(ending):
            with suppress(BrokenPipeError):
                self._channel.write(((RESET if reset else "") + ending.last_message).encode())
            self._loop.call_later(LINGER_SECONDS if reset else 0, self._channel.exit, ending)

    def connection_lost(self, exc: Exception | None) -> None:
        self._close_terminal(None)

    def _close_terminal(self, ending: Ending | None) -> bool:
        """Closing its terminal ends the guest's process. Returns whether it was still open."""
        if self._pty is None:
            return False
        self._loop.remove_reader(self._pty)
        os.close(self._pty)
        self._pty = None
        self._classroom.release(self, ending)
        return True


def _resize(pty: int, width: int, height: int) -> None:
    termios.tcsetwinsize(pty, (min(height or 24, LARGEST), min(width or 80, LARGEST)))
