"""Runs a student's file in a process of its own, within limits."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

import msgspec

from rlplay.coursework import child
from rlplay.coursework.check import Answer

POLL_SECONDS = 0.05
ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"}


class Limits(NamedTuple):
    seconds: int = 10
    megabytes: int = 1000


class Reply(msgspec.Struct):
    answers: list[Answer] = []
    error: str = ""


def _wait(process: subprocess.Popen[bytes], seconds: float, stop: Event) -> bool:
    """Whether it ended in time. Either way, it and the processes that it started are ended."""
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline and not stop.is_set():
            with suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)
                return True
        return False
    finally:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def run_file(
    file: Path, scripts: list[bytes], seed: int, limits: Limits, stop: Event
) -> list[Reply]:
    """A reply for each script. What the file prints is thrown away."""
    replies = []
    with tempfile.TemporaryDirectory(prefix="rlplay-", ignore_cleanup_errors=True) as folder:
        asked, answered = Path(folder, ".scripts"), Path(folder, ".replies")
        asked.write_bytes(b"[" + b",".join(scripts) + b"]")
        arguments = map(str, (file.absolute(), asked, answered, seed, *limits))
        process = subprocess.Popen(
            [sys.executable, "-B", "-P", "-X", "utf8", child.__file__, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=os.environ | ENVIRONMENT,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
        )
        in_time = _wait(process, limits.seconds, stop)
        with suppress(OSError, ValueError, msgspec.DecodeError), answered.open("rb") as lines:
            for line in lines.read(child.MOST_OUTPUT).splitlines()[: len(scripts)]:
                replies.append(msgspec.json.decode(line, type=Reply))
    why = (
        f"Your program ended, with status {process.returncode}, before this check was done."
        if in_time
        else f"The limit of {limits.seconds} s passed before this check was done. "
        "Look for a loop that never ends."
    )
    return replies + [Reply(error=why)] * (len(scripts) - len(replies))
