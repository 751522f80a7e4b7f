"""Leaves a guest's process only one right: to read the installed code and its machine code.

No feature has to ask whether it serves a guest: what it must not do fails with a PermissionError.
Python's audit hook refuses on every system. On Linux the kernel does too, which covers compiled
libraries that do not go through Python.
"""

import errno
import os
import resource
import site
import sys
import sysconfig
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from rlplay.core import code_cache
from rlplay.serve import landlock

REFUSAL = "A guest cannot use this server's files, programs or network"
CPU_SECONDS = 3600
NICENESS = 10  # so that the presenter comes first
LIMITS = {
    resource.RLIMIT_CORE: (0, 0),
    resource.RLIMIT_FSIZE: (0, 0),
    resource.RLIMIT_DATA: (2**30, 2**30),
    resource.RLIMIT_CPU: (CPU_SECONDS, CPU_SECONDS + 5),  # a warning signal, then the end
}
# Whole families of audit events, so that one which Python adds later is refused too.
FORBIDDEN = (
    *("os.", "shutil.", "tempfile.", "sqlite3.", "syslog.", "resource."),
    *("socket.", "subprocess.", "_posixsubprocess.", "pty.", "webbrowser.", "signal."),
)
HARMLESS = ("os.putenv", "os.unsetenv", "os.walk")  # os.walk is checked folder by folder
READING = ("open", "os.listdir", "os.scandir")
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# What the dynamic linker reads when a compiled module is imported.
LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache")


def installed_code() -> list[Path]:
    """Not sys.path, which may hold the folder that the host works in."""
    folders = [sysconfig.get_path("stdlib"), sysconfig.get_config_var("DESTSHARED")]
    folders += [*site.getsitepackages(), site.getusersitepackages()]
    folders += [import_module(package).__path__[0] for package in ("rlplay", "rlplay.levels")]
    return [Path(folder).resolve() for folder in folders if folder]


def confine() -> None:
    """It cannot be undone. Call it before any thread starts."""
    code = [*installed_code(), *filter(None, [code_cache.fixed_folder])]

    def is_code(file: str | bytes | int | None) -> bool:
        if isinstance(file, int):  # open already
            return True
        path = Path(os.fsdecode(file or ".")).resolve()
        return any(map(path.is_relative_to, code))

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event in READING:
            allowed = is_code(args[0]) and not (event == "open" and args[2] & WRITE_FLAGS)
        else:
            allowed = not event.startswith(FORBIDDEN) or event in HARMLESS
        if not allowed:
            raise PermissionError(errno.EACCES, REFUSAL)

    os.environ.clear()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.chdir("/")
    os.nice(NICENESS)
    sys.dont_write_bytecode = True
    for limit, values in LIMITS.items():
        with suppress(ValueError, OSError):  # the system has a lower limit, or none of this kind
            resource.setrlimit(limit, values)
    if landlock.version():
        landlock.allow_only_reading([*code, Path(sys.base_prefix, "lib"), *map(Path, LIBRARIES)])
    sys.addaudithook(audit)
