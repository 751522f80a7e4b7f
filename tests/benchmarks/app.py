"""The app on a terminal: its first frame, its keys, its idleness and its memory. Linux only."""

import contextlib
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.timing import print_table, python, write_input
from tests.terminal import RLPLAY, Terminal

# The command, what its first frame shows, and a key that changes the screen at each press.
SCREENS = (
    ("play book", "PAUSED", "."),
    ("play chase", "PAUSED", "."),
    ("play testbed", "PAUSED", "."),
    ("play gym:Taxi-v4", "PAUSED", "."),
    ("play book --agent value-iteration", "PAUSED", "."),
    ("play table.toml", "PAUSED", "."),
    ("play grid.toml", "PAUSED", "."),
    ("open saved.rlplay", "PAUSED", "."),
    ("race cliff q-learning sarsa", "step", "v"),
    ("fit", "capacity", "."),
    ("lesson", "Lessons", "\t"),
    ("lesson rewards", "page 1", "v"),
    ("challenge windy-maze", "steps left", "h"),
    ("quiz", "Question", "\t"),
    ("edit --maze", "Editor", "m"),
    ("edit grid.toml", "Editor", "l"),
)
PRESSES = 8
BARE = """
import numpy
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("PAUSED")

Bare().run()
"""


def bare_first_frame():
    started = time.perf_counter()
    with Terminal([sys.executable, "-c", BARE]) as terminal:
        terminal.expect("PAUSED")
        return time.perf_counter() - started


def press(terminal, key):
    """Milliseconds until the screen changes."""
    terminal.idle(0.1)
    before, started = terminal.text, time.perf_counter()
    terminal.send(key)
    while terminal.text == before:
        assert time.perf_counter() < started + 60, f"{key!r} changes nothing in:\n{before}"
        terminal.read(0.05)
    return 1000 * (time.perf_counter() - started)


def screen_row(command, ready, key):
    bare, started = bare_first_frame(), time.perf_counter()
    with Terminal([*RLPLAY, *command.split()]) as terminal:
        terminal.expect(ready)
        first = time.perf_counter() - started
        delays = [press(terminal, key) for _ in range(PRESSES)]
        keys = f"{statistics.median(delays):.0f}", f"{max(delays):.0f}"
        return f"`{command}`", f"{first:.2f}", f"{first / bare:.1f}", *keys, megabytes(terminal)


def key_delays(terminal, seconds):
    """From pressing i until the screen has started or stopped inspecting."""
    delays, until = [], time.monotonic() + seconds
    while time.monotonic() < until:
        for pattern in ("The latest update", "Last step"):
            started = time.perf_counter()
            terminal.send("i")
            terminal.expect(pattern)
            delays.append(1000 * (time.perf_counter() - started))
            terminal.idle(0.11)
    high = statistics.quantiles(delays, n=20)[-1]
    return f"median {statistics.median(delays):.0f} ms, 95% {high:.0f} ms"


def cpu_seconds(terminal):
    fields = Path(f"/proc/{terminal.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def megabytes(terminal):
    status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) // 1024


def running_rows():
    for size in ((80, 24), (140, 40)):
        with Terminal([*RLPLAY, "watch", "--speed", "max"], size) as terminal:
            terminal.expect("RUNNING")
            if size == (80, 24):
                yield "a key while the compiler works", key_delays(terminal, 2)
            terminal.expect(r"max: [\d.]+M")
            yield f"a key at `max`, {size[0]}x{size[1]}", key_delays(terminal, 4)

    with Terminal([*RLPLAY, "watch", "cliff", "--speed", "max"]) as terminal:
        for power in (7, 9):
            terminal.expect(rf"step \d{{{power + 1}}}", seconds=600)
            yield f"memory at 1e{power} steps", f"{megabytes(terminal)} MB"
        terminal.send(" ")
        terminal.idle(1)
        sent, spent = len(terminal.output), cpu_seconds(terminal)
        terminal.idle(5)
        sent, spent = len(terminal.output) - sent, cpu_seconds(terminal) - spent
        yield "paused for 5 s", f"{sent} bytes of output, and {spent:.2f} s of CPU"


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_input(Path(folder, "table.toml"), "table", 100_000, True)
        write_input(Path(folder, "grid.toml"), "grid", 1000)
        os.environ.update(XDG_CACHE_HOME=folder, XDG_STATE_HOME=folder)
        with contextlib.chdir(folder):
            python("-m", "rlplay", "train", "book", "--steps", 1000, "--save", "saved.rlplay")
            head = "Screen", "First frame, s", "Times a bare app", "A key, ms", "at worst", "MB"
            print_table(head, (screen_row(*screen) for screen in SCREENS))
            print_table(("While it runs", "Result"), running_rows())


if __name__ == "__main__":
    main()
