"""Landlock: how a process on Linux 5.13 or later gives up rights, permanently and without root."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # system calls
ASK_VERSION = PATH_BENEATH = 1
SET_NO_NEW_PRIVILEGES = 38
READ_FILE, READ_FOLDER = 1 << 2, 1 << 3
BIND_AND_CONNECT = SOCKETS_AND_SIGNALS = 0b11
FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15}  # how many each version knows; 16 since
TCP_FROM, SCOPES_FROM = 4, 6  # versions that can also refuse TCP, and signals to other processes


def _call(number: int, *args: int | bytes | None) -> int:
    words = (ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in (number, *args))
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def version() -> int:
    """0 where there is no Landlock."""
    try:
        return _call(CREATE_RULESET, None, 0, ASK_VERSION) if sys.platform == "linux" else 0
    except OSError:
        return 0


def allow_only_reading(paths: Iterable[Path]) -> None:
    """Restricts this thread, and those that it starts later."""
    abi = version()
    files = (1 << FILE_RIGHTS.get(abi, 16)) - 1
    network = BIND_AND_CONNECT if abi >= TCP_FROM else 0
    scopes = SOCKETS_AND_SIGNALS if abi >= SCOPES_FROM else 0
    refused = struct.pack("=3Q", files, network, scopes)
    ruleset = _call(CREATE_RULESET, refused, len(refused), 0)
    for path in filter(Path.exists, paths):
        fd = os.open(path, os.O_PATH)
        rights = (READ_FILE | READ_FOLDER) if path.is_dir() else READ_FILE
        rule = struct.pack("=Qi", rights, fd)
        _call(ADD_RULE, ruleset, PATH_BENEATH, rule, 0)
        os.close(fd)
    ctypes.CDLL(None).prctl(SET_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    _call(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
