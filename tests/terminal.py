"""Runs a command on a pseudo-terminal and reads its screen, for tests and benchmarks."""

import contextlib
import os
import re
import select
import signal
import struct
import subprocess
import sys
import time

import pyte
import pytest

if sys.platform != "win32":
    import fcntl
    import termios

RLPLAY = [sys.executable, "-m", "rlplay"]
UP, DOWN, RIGHT, LEFT, ESCAPE = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b"
# pyte prints these questions about the terminal instead of ignoring them.
QUESTIONS = re.compile(rb"\x1b\[[<>=]\d*u|\x1b\[\?\d+\$p")


def _take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a job in the background ignores it


class Terminal:
    def __init__(self, command, size=(80, 24), answers=True, **env):
        if sys.platform == "win32":
            pytest.skip("needs a pseudo-terminal")
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        self._fd, program_end = os.openpty()
        if answers:
            self.screen.write_process_input = self.send
        self.resize(size)
        usual = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "NO_COLOR")
        }
        self.process = subprocess.Popen(
            command,
            stdin=program_end,
            stdout=program_end,
            stderr=program_end,
            env=inherited | usual | env,
            start_new_session=True,
            preexec_fn=_take_terminal,
        )
        self._name = os.ttyname(program_end)
        os.close(program_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            self.hang_up()

    @property
    def text(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in rows)

    @property
    def unrestored_modes(self):
        """What the program has changed in the terminal, and not put back."""
        modes = dict(re.findall(r"\x1b\[\?(\d+)([hl])", self.output.decode(errors="replace")))
        changed = [mode for mode, state in modes.items() if (state == "h") != (mode in ("7", "25"))]
        keyboard = len(re.findall(rb"\x1b\[>\d+u", self.output)) > self.output.count(b"\x1b[<u")
        cooked = termios.ECHO | termios.ICANON | termios.ISIG
        raw = termios.tcgetattr(self._fd)[3] & cooked != cooked
        return changed + ["keyboard"] * keyboard + ["raw"] * raw

    def stall(self):
        """Take no more output, like a connection that was lost without notice."""
        program_end = os.open(self._name, os.O_RDWR | os.O_NOCTTY)
        termios.tcflow(program_end, termios.TCOOFF)
        os.close(program_end)

    def hang_up(self):
        fd, self._fd = self._fd, -1
        os.close(fd)

    def send(self, keys):
        os.write(self._fd, keys if isinstance(keys, bytes) else keys.encode())

    def resize(self, size):
        self.screen.resize(*reversed(size))
        fcntl.ioctl(self._fd, termios.TIOCSWINSZ, struct.pack("4H", *reversed(size), 0, 0))

    def read(self, seconds):
        """Take in what arrives next, if anything does in that time."""
        with contextlib.suppress(OSError):  # the program has exited
            if select.select([self._fd], [], [], seconds)[0]:
                data = os.read(self._fd, 1 << 16)
                self.output += data
                self._stream.feed(QUESTIONS.sub(b"", data))

    def idle(self, seconds):
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            self.read(0.01)

    def expect(self, pattern, seconds=60):
        """Wait until the screen matches."""
        until = time.monotonic() + seconds
        while not (match := re.search(pattern, self.text)):
            assert time.monotonic() < until, f"no {pattern!r} in:\n{self.text}"
            self.read(0.05)
        return match

    def exit_code(self, seconds=60):
        until = time.monotonic() + seconds
        while self.process.poll() is None and time.monotonic() < until:
            self.read(0.02)
        self.read(0.02)
        return self.process.poll()
