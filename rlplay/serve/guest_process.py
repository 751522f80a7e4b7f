"""The host's end of a guest's process: its terminal, its messages and its log."""

import asyncio
import os
import pickle
import socket
import struct
import termios
import tty
from collections.abc import Callable
from contextlib import suppress

import msgspec

from rlplay.core.errors import printable
from rlplay.serve.config import APP_MODES, Ending
from rlplay.serve.fork_server import ForkServer
from rlplay.serve.messages import MARK, Attach, Attached, Detach, ToGuest, ToHost, Welcome
from rlplay.serve.ssh_session import Screen, SshSession

LOG_BYTES = 8192
LONGEST_MESSAGE = 4 * 2**20  # it may hold a level of the largest size
EARLY_KEY_BYTES = 4096


def printable_lines(text: str) -> str:
    return "".join(printable(line).rstrip() + "\n" for line in text.splitlines())


class GuestProcess(Screen):
    def __init__(
        self,
        fork_server: ForkServer,
        link: SshSession,
        welcome: Welcome,
        on_message: Callable[[ToHost], object],
        on_exit: Callable[[Ending, str], object],
    ) -> None:
        """`on_exit` gets the end of the log too."""
        self._on_message, self._on_exit = on_message, on_exit
        self._loop, self._sending = asyncio.get_running_loop(), asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._link: SshSession | None = None
        self._early_keys: bytes | None = None  # until it has taken the terminal
        self._log = self._unread = b""
        self._is_open = True
        (self._pty, terminal), (self._socket, other_end) = os.openpty(), socket.socketpair()
        tty.setraw(terminal)  # early keys are neither echoed nor turned into signals
        termios.tcsetwinsize(self._pty, link.size[::-1])
        with other_end, suppress(OSError):  # the socket then closes, which is reported as a fault
            fork_server.start(link.client, terminal, other_end.fileno())
        os.close(terminal)
        os.set_blocking(self._pty, False)
        self._socket.setblocking(False)
        self._loop.add_reader(self._socket, self._read_socket)
        self.send(welcome)

    def send(self, message: ToGuest) -> None:
        async def send_in_turn(data: bytes) -> None:
            async with self._sending:
                with suppress(OSError):  # the process has ended
                    await self._loop.sock_sendall(self._socket, struct.pack("!i", len(data)) + data)

        task = self._loop.create_task(send_in_turn(pickle.dumps(message)))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def attach(self, link: SshSession, message: Attach) -> None:
        link.show(self, APP_MODES)
        self._link, self._early_keys = link, b""
        self.resize()
        self.adjust_flow()
        self.send(message)

    def hide(self) -> None:
        self._link = None
        self.adjust_flow()
        self.send(Detach())

    def type(self, data: bytes) -> None:
        if self._early_keys is not None:
            self._early_keys = (self._early_keys + data)[:EARLY_KEY_BYTES]
        elif self._is_open:
            with suppress(OSError):  # what the terminal has no room for is dropped
                os.write(self._pty, data)

    def resize(self) -> None:
        if self._link and self._is_open:
            termios.tcsetwinsize(self._pty, self._link.size[::-1])

    def adjust_flow(self) -> None:
        """If the link is full, the app waits when its terminal is full too."""
        if self._is_open and self._link and self._link.is_full:
            self._loop.remove_reader(self._pty)
        elif self._is_open:
            self._loop.add_reader(self._pty, self._forward_output)

    def _forward_output(self) -> None:
        try:
            data = os.read(self._pty, 1 << 16)
        except BlockingIOError:
            return
        except OSError:  # the process has ended, and its log will say how
            data = b""
        if not data:
            self._loop.remove_reader(self._pty)
        elif self._link:
            self._link.write(data)

    def _read_socket(self) -> None:
        data = b""
        with suppress(ConnectionError):
            data = self._socket.recv(1 << 16)
        *lines, self._unread = (self._unread[-LONGEST_MESSAGE:] + data).split(b"\n")
        for line in lines:
            text, _, message = line.partition(MARK)
            self._log = (self._log + text + b"\n" * (not message))[-LOG_BYTES:]
            with suppress(msgspec.DecodeError):
                self._take(msgspec.json.decode(message, type=ToHost))
        if not data:  # the fork server has written the exit status last
            self.close()
            ending = Ending.of(int(self._unread)) if self._unread.isdigit() else Ending.FAULT
            self._on_exit(ending, printable_lines(self._log.decode(errors="replace")).strip())

    def _take(self, message: ToHost) -> None:
        if isinstance(message, Attached):
            keys, self._early_keys = self._early_keys, None
            self.type(keys or b"")
        else:
            self._on_message(message)

    def close(self) -> None:
        """Closing its terminal ends the process."""
        if self._is_open:
            self._is_open = False
            for task in self._tasks:
                task.cancel()
            self._loop.remove_reader(self._pty)
            self._loop.remove_reader(self._socket)
            self._loop.remove_writer(self._socket)
            os.close(self._pty)
            self._socket.close()
