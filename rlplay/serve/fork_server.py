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

from rlplay.serve.client import Client
from rlplay.serve.config import ServerConfig
from rlplay.serve.guest import SharedDescriptors, run_guest
from rlplay.serve.guest_app import GuestApp
from rlplay.serve.machine_code import Compiler, load_numba

REQUEST_BYTES = 256
# What the app imports only when it needs it.
PRELOADED = (
    "textual.drivers.linux_driver",
    "rich.markdown",
    "rlplay.tui.commands",
    "rlplay.tui.screens.menu",
    "rlplay.tui.screens.recent",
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
    load_numba()

    async def open_and_close() -> None:
        async with GuestApp(Client("", "256", False), config).run_test() as pilot:
            await pilot.pause()
            for thread in set(threading.enumerate()) - {threading.current_thread()}:
                thread.join()  # a lock that it held would stay locked in every fork

    asyncio.run(open_and_close())
    gc.freeze()  # or each guest's collector would touch, and so copy, the shared pages


class ForkServer:
    """The server's end. When it closes, however that happens, the processes it started end."""

    def __init__(self, config: ServerConfig, shared: SharedDescriptors) -> None:
        _load_everything(config)
        self._compiler = Compiler(config.begin)
        self._socket, other_end = socket.socketpair()
        self._pid = os.fork()
        if not self._pid:
            self._socket.close()
            _Forker(other_end, config, shared).serve()
        other_end.close()

    def start(self, guest: Client, terminal: int, log: int) -> None:
        """`log` gets what the process prints, then a last line with its exit status."""
        request = msgspec.json.encode(guest).ljust(REQUEST_BYTES)
        socket.send_fds(self._socket, [request], [terminal, log])

    def close(self) -> None:
        self._socket.close()
        os.waitpid(self._pid, 0)
        self._compiler.close()


class _Forker:
    def __init__(
        self, requests: socket.socket, config: ServerConfig, shared: SharedDescriptors
    ) -> None:
        self._socket, self._config, self._shared = requests, config, shared
        self._logs: dict[int, int] = {}  # by process

    def serve(self) -> NoReturn:
        try:
            os.setsid()  # Ctrl-C is for the server, which first ends the guests' sessions
            signal.signal(signal.SIGCHLD, lambda *_: self._report_exits())
            while self._take_request():
                pass
        finally:
            os._exit(0)

    def _take_request(self) -> bool:
        request, fds, _, _ = socket.recv_fds(self._socket, REQUEST_BYTES, 2)
        if not request:
            return False
        terminal, log = fds
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD})  # until its log is in `_logs`
        try:
            pid = os.fork()
        except OSError:  # the machine has no room for another
            os.close(log)
        else:
            if not pid:
                self._run_guest_process(msgspec.json.decode(request, type=Client), terminal, log)
            self._logs[pid] = log
        os.close(terminal)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGCHLD})
        return True

    def _run_guest_process(self, guest: Client, terminal: int, log: int) -> NoReturn:
        """It controls the terminal, so the kernel tells it when that is resized or closed."""
        try:
            signal.signal(signal.SIGHUP, signal.SIG_DFL)  # even under nohup
            os.setsid()
            fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
            run_guest(guest, self._config, terminal, log, self._shared)
        finally:
            os._exit(1)

    def _report_exits(self) -> None:
        with suppress(ChildProcessError):  # none is left
            while True:
                pid, status = os.waitpid(-1, os.WNOHANG)
                if not pid:
                    return
                log = self._logs.pop(pid)
                with suppress(OSError):
                    os.write(log, b"\n%d" % os.waitstatus_to_exitcode(status))
                os.close(log)
