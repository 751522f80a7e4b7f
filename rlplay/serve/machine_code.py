"""Machine code for guests, who cannot compile.

A guest names a function and the types of its arguments. The host's `Compiler` writes the machine
code to the cache, and each guest who needs it reads it from there. So a loop is compiled only if
somebody uses it, and only once. Under sshd there is no compiler, and guests use what the cache has.
"""

import os
import resource
import signal
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NoReturn

import msgspec
import numpy as np

from rlplay.core import code_cache
from rlplay.core.compiling import (
    COMPILABLE,
    backend,
    compiled,
    compiled_attributes,
    forbid_compiling,
)
from rlplay.core.state import Stateful
from rlplay.lab.run import Run
from rlplay.lab.session import Session
from rlplay.serve.sandbox import NICENESS

REQUEST_BYTES = 2**16
COMPILER_CPU_SECONDS = 1800  # for a whole class. A learner takes a few.
NUMBERS = {kind.__name__: kind for kind in (bool, int, float)}

_to_compiler: list[int] = []  # a descriptor, while there is a compiler


class Array(msgspec.Struct, tag=True, array_like=True):
    dtype: str
    dimensions: int  # 0: one of NumPy's numbers
    writeable: bool


class Group(msgspec.Struct, tag=True, array_like=True):
    """A tuple, or a `Stateful` object."""

    kind: str
    parts: "dict[str, Array | Group | str]"  # a str is one of NUMBERS


def _name(thing: Any) -> str:
    return f"{thing.__module__}:{thing.__qualname__}"


def _type_of(value: object) -> Array | Group | str:
    if isinstance(value, np.ndarray | np.generic):
        return Array(value.dtype.char, value.ndim, value.flags.writeable)
    if isinstance(value, Stateful | tuple):
        parts = enumerate(value) if isinstance(value, tuple) else compiled_attributes(value).items()
        return Group(_name(type(value)), {str(name): _type_of(part) for name, part in parts})
    return type(value).__name__


def _example(of: Array | Group | str) -> Any:
    """A value of this type. No code that a request names is imported or run."""
    if isinstance(of, str):
        return NUMBERS[of]()
    if isinstance(of, Array):
        array = np.zeros((1,) * min(of.dimensions, 8), of.dtype[:1])
        array.flags.writeable = of.writeable
        return array[()]
    module, name = of.kind.split(":")
    kind = vars(sys.modules[module])[name]
    parts = {field: _example(part) for field, part in of.parts.items()}
    if kind is tuple or (issubclass(kind, tuple) and module.startswith("rlplay.")):
        return tuple.__new__(kind, parts.values())
    if not (issubclass(kind, Stateful) and kind.compiles):
        raise TypeError(f"{name} cannot be compiled.")
    thing = object.__new__(kind)
    vars(thing).update(parts)
    return thing


def write_request(function: Callable[..., Any], args: Sequence[object]) -> bytes:
    return msgspec.json.encode((_name(function), _type_of(tuple(args))))


def read_request(request: bytes) -> tuple[Callable[..., Any], Sequence[object]]:
    name, args = msgspec.json.decode(request, type=tuple[str, Group])
    return {_name(function): function for function in COMPILABLE}[name], _example(args)


def load_numba() -> None:
    """Before the first fork, so that all processes share its memory."""
    if numba := backend():
        numba.load()


class Compiler:
    """The server's end of a process that compiles. When this closes, that process ends."""

    def __init__(self, served: Callable[[], Session]) -> None:
        self._guests_end, requests = socket.socketpair(type=socket.SOCK_DGRAM)
        self._guests_end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 * REQUEST_BYTES)
        requests.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 * REQUEST_BYTES)
        self._guests_end.setblocking(False)
        closed, self._open = os.pipe()
        self._pid = os.fork()
        if not self._pid:
            os.close(self._open)
            _compile_until(closed, requests, served)
        os.close(closed)
        requests.close()
        _to_compiler[:] = [self._guests_end.fileno()]

    def close(self) -> None:
        _to_compiler.clear()
        self._guests_end.close()
        os.close(self._open)
        os.kill(self._pid, signal.SIGKILL)  # a file that it leaves half written fails its seal
        os.waitpid(self._pid, 0)


def _compile_until(closed: int, requests: socket.socket, served: Callable[[], Session]) -> NoReturn:
    def end_with_the_server() -> None:
        os.read(closed, 1)
        os._exit(0)

    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):  # the terminal is the presenter's
            os.dup2(nowhere, stream)
        os.nice(NICENESS)
        with suppress(ValueError):  # the system has a lower limit
            resource.setrlimit(resource.RLIMIT_CPU, (COMPILER_CPU_SECONDS,) * 2)
        threading.Thread(target=end_with_the_server).start()
        if isinstance(session := served(), Run):
            session.warm_up()
        seen: set[int] = set()
        while True:
            request = requests.recv(REQUEST_BYTES)
            if hash(request) not in seen:
                seen.add(hash(request))
                with suppress(Exception):  # then the guest goes on with plain Python
                    compiled(*read_request(request))
    finally:
        os._exit(1)


def _ask(function: Callable[..., Any], args: Sequence[object]) -> bool:
    """Returns False if the compiler has too many requests, and this one should be sent again."""
    try:
        for descriptor in _to_compiler:
            os.write(descriptor, write_request(function, args))
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True


def kept_descriptors() -> list[int]:
    """Those that a guest's process must keep open, to ask for machine code."""
    return list(_to_compiler)


def use_prepared_code() -> None:
    """In a guest's process, just before it is confined."""
    code_cache.fix_folder()
    forbid_compiling(_ask)  # the compiler needs files, and more than a guest's share of a core
