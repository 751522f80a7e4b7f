"""Starts `rlplay serve` on loopback and joins it with OpenSSH, for tests and the benchmark."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.terminal import Terminal

needs_unix = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix")
needs_ssh = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("ssh"), reason="needs Unix and the OpenSSH client"
)
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
SSH_OPTIONS = (
    "-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR "
    "-o IdentityAgent=none -o IdentityFile=none"
)


def temporary_home(folder):
    """An environment that keeps host keys out of the user's home."""
    names = {"HOME": "", "XDG_DATA_HOME": "data"}
    return {name: str(Path(folder, part)) for name, part in names.items()}


def empty_cache(folder):
    return {"XDG_CACHE_HOME": str(Path(folder, "cache"))}


def serve(*args, prelude=""):
    """The command. `prelude` is Python that runs first, to simulate a feature or a fault."""
    code = f"from rlplay.cli import main\n{prelude}\nmain()"
    return [sys.executable, "-c", code, "serve", *args]


def ssh(port, name, *options, command=()):
    target = ["-p", str(port), "-l", name, "127.0.0.1"]
    return ["ssh", *SSH_OPTIONS.split(), *options, *target, *command]


def eventually(condition, seconds=60):
    until = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < until, "it never happened"
        time.sleep(0.05)
    return result


def _parent_pids():
    """The parent of each process."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
        except (OSError, ValueError):  # it has just ended
            continue
        if state != "Z":
            parents[int(stat.parent.name)] = int(parent)
    return parents


def children(*pids):
    return {pid for pid, parent in _parent_pids().items() if parent in pids}


def alive(pids):
    return _parent_pids().keys() & pids


class Server:
    def __init__(self, folder, *args, prelude="", **env):
        if sys.platform == "win32":
            pytest.skip("serve needs Unix")
        self._log = Path(folder, "log")
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                serve("--port", "0", *args, prelude=prelude),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=folder,
                env=os.environ | temporary_home(folder) | env,
            )
        self.port = int(self.expect(r"ssh -p (\d+)")[1])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self._log.read_text()

    @property
    def guests(self):
        """Their processes."""
        return children(*children(self.process.pid))

    def expect(self, pattern):
        eventually(lambda: re.search(pattern, self.log) or self.process.poll() is not None)
        match = re.search(pattern, self.log)
        assert match, self.log
        return match

    def join(self, name, *options, size=(80, 24), **env):
        return Terminal(ssh(self.port, name, *options), size, **env)

    def run(self, *options, command=()):
        """Connect with no terminal."""
        return subprocess.run(
            ssh(self.port, "eve", *options, command=command),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
        )
