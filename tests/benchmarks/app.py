"""The app on a terminal: its first frame, its keys, its idleness and its memory. Linux only."""

import compileall
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import rlplay
from tests.terminal import RLPLAY, Terminal

BARE = """
import numpy
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("PAUSED")

Bare().run()
"""


def first_frame(command):
    started = time.perf_counter()
    with Terminal(command, OPENBLAS_NUM_THREADS="1") as terminal:
        terminal.expect("PAUSED")
        return time.perf_counter() - started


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


def main():
    compileall.compile_dir(Path(rlplay.__file__).parent, quiet=1)  # as pip does
    rounds = [(first_frame(RLPLAY), first_frame([sys.executable, "-c", BARE])) for _ in range(7)]
    ours, bare = map(statistics.median, zip(*rounds, strict=True))
    print(f"first frame: {ours:.2f} s, a bare app {bare:.2f} s, ratio {ours / bare:.2f}")

    for size in ((80, 24), (140, 40)):
        with Terminal([*RLPLAY, "watch", "--speed", "max"], size) as terminal:
            terminal.expect("RUNNING")
            print(f"keys at {size}, while the compiler loads or works: {key_delays(terminal, 3)}")
            terminal.expect(r"max: [\d.]+M")
            print(f"keys at {size}, at max: {key_delays(terminal, 4)}")

    with Terminal([*RLPLAY, "watch", "cliff", "--speed", "max"]) as terminal:
        for digits in (8, 9, 10):
            terminal.expect(rf"step \d{{{digits}}}", seconds=600)
            print(f"memory at 1e{digits - 1} steps: {megabytes(terminal)} MB")
        terminal.send(" ")
        terminal.idle(1)
        sent, spent = len(terminal.output), cpu_seconds(terminal)
        terminal.idle(5)
        sent, spent = len(terminal.output) - sent, cpu_seconds(terminal) - spent
        print(f"paused for 5 s: {sent} bytes, {spent:.2f} s of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CACHE_HOME=folder, XDG_STATE_HOME=folder)
        main()
