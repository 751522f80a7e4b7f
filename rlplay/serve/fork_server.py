"""A process that has the app loaded, and forks a copy of itself for each guest.

Guests start at once and share its memory. It is forked before the host key is read, and before
anyone connects, so a guest's process holds no secret of the server's or of another guest's.
"""

import asyncio
import fcntl
import gc
import importlib
import os
import signal
import socket
import termios
import threading
from contextlib import suppress
from typing import NoReturn

import msgspec

from rlplay.serve.config import Guest, ServerConfig
from rlplay.serve.guest import GuestApp, Links, visit

REQUEST_BYTES = 256
# What the app imports only when it needs it.
PRELOADED = (
    "textual.drivers.linux_driver",
    "rich.markdown",
    "rlplay.tui.screens.race",
    "rlplay.tui.screens.fitting",
    "rlplay.tui.screens.quiz",
    "rlplay.tui.screens.editor",
    "scipy.sparse.linalg",
)


def _load_everything(config: ServerConfig) -> None:
    """Do once what each guest would otherwise: import, fill caches, and solve the level."""
    for module in PRELOADED:
        importlib.import_module(module)

    async def open_and_close() -> None:
        async with GuestApp(Guest("", "256", False), config, Links()).run_test() as pilot:
            await pilot.pause()
            for thread in set(threading.enumerate()) - {threading.current_thread()}:
                thread.join()  # a lock that it held would stay locked in every fork

    asyncio.run(open_and_close())
    gc.freeze()  # or each guest's collector would touch, and so copy, the shared pages


class ForkServer:
    """The server's end. When it closes, however that happens, the forking process ends."""

    def __init__(self, config: ServerConfig, links: Links) -> None:
        _load_everything(config)
        self._line, far_end = socket.socketpair()
        self._pid = os.fork()
        if not self._pid:
            self._line.close()
            _Forker(far_end, config, links).serve()
        far_end.close()

    def start(self, guest: Guest, terminal: int, log: int) -> None:
        """`log` gets what the process prints, then a last line with its exit status."""
        request = msgspec.json.encode(guest).ljust(REQUEST_BYTES)
        socket.send_fds(self._line, [request], [terminal, log])

    def close(self) -> None:
        self._line.close()
        os.waitpid(self._pid, 0)


class _Forker:
    def __init__(self, line: socket.socket, config: ServerConfig, links: Links) -> None:
        self._line, self._config, self._links = line, config, links
        self._logs: dict[int, int] = {}  # by process

    def serve(self) -> NoReturn:
        try:
            os.setsid()  # Ctrl-C is for the server, which says goodbye to guests first
            signal.signal(signal.SIGCHLD, lambda *_: self._reap())
            while self._take_request():
                pass
        finally:
            os._exit(0)

    def _take_request(self) -> bool:
        request, fds, _, _ = socket.recv_fds(self._line, REQUEST_BYTES, 2)
        if not request:
            return False
        terminal, log = fds
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD})  # until its log is noted
        try:
            pid = os.fork()
        except OSError:  # the machine has no room for another
            os.close(log)
        else:
            if not pid:
                self._become(msgspec.json.decode(request, type=Guest), terminal, log)
            self._logs[pid] = log
        os.close(terminal)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGCHLD})
        return True

    def _become(self, guest: Guest, terminal: int, log: int) -> NoReturn:
        """With the terminal as its own, the kernel tells it of resizes, and ends it on hang-up."""
        try:
            signal.signal(signal.SIGHUP, signal.SIG_DFL)  # even under nohup
            os.setsid()
            fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
            visit(guest, self._config, terminal, log, self._links)
        finally:
            os._exit(1)

    def _reap(self) -> None:
        with suppress(ChildProcessError):  # none is left
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                log = self._logs.pop(ended[0])
                with suppress(OSError):
                    os.write(log, b"\n%d" % os.waitstatus_to_exitcode(ended[1]))
                os.close(log)
