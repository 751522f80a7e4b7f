"""A lecture hall, a class of 30, and one person on a 1 Mbit/s link. It needs Linux and OpenSSH."""

import fcntl
import math
import os
import random
import re
import select
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections import deque
from pathlib import Path

import pyte

from tests.serving import Server, children, serve, ssh, temporary_home

GUESTS, FOLLOWERS, SECONDS = 30, 120, 10
SLOW_BYTES_PER_SECOND, SLOW_ROUND_TRIP = 125_000, 0.02
ASK = b"\x1b[6n"
# Two keys that leave the run alone, and a word of the notice that each brings up.
PROBES = ((b"Z", b"nothing here"), (b"t", b"bandits"))
clock = time.monotonic


class Viewer:
    """A terminal that only watches for words: emulating 30 screens would take both cores.

    A slow one lies behind a link with an endless buffer, the worst case for delay.
    """

    def __init__(self, command, size, slow=False, answers=True, env=None):
        self.fd, far_end = os.openpty()
        termios.tcsetwinsize(self.fd, size[::-1])
        self.process = subprocess.Popen(
            command,
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            env=os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | (env or {}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(far_end)
        self.slow, self.answers = slow, answers
        self.frames, self.delays, self.seen, self.stream = 0, [], b"", None
        self._link, self._free_at = deque(), 0.0
        self.await_word(b"PAUSED")

    def await_word(self, word, key=b""):
        self.wanted, self._asked_at = word, clock()
        os.write(self.fd, key)

    def receive(self):
        data = os.read(self.fd, 1 << 16)
        if not self.slow:
            self._show(data)
            return
        for at in range(0, len(data), 1400):
            packet = data[at : at + 1400]
            self._free_at = max(self._free_at, clock()) + len(packet) / SLOW_BYTES_PER_SECOND
            self._link.append((self._free_at + SLOW_ROUND_TRIP, packet))

    def deliver(self):
        while self._link and self._link[0][0] <= clock():
            self._show(self._link.popleft()[1])

    def _show(self, data):
        asked = (self.seen[1 - len(ASK) :] + data).count(ASK)
        self.frames += asked
        if self.stream:
            self.stream.feed(data)
        os.write(self.fd, b"\x1b[1;1R" * asked * self.answers)
        self.seen = self.seen[-200:] + data
        if self.wanted and self.wanted in self.seen:
            self.delays.append(clock() - self._asked_at)
            self.wanted, self.seen = None, b""

    def close(self):
        os.close(self.fd)
        self.process.terminate()
        self.process.wait()


def pump(viewers):
    by_fd = {viewer.fd: viewer for viewer in viewers}
    for fd in select.select(by_fd, [], [], 0.002)[0]:
        by_fd[fd].receive()
    for viewer in viewers:
        viewer.deliver()


def settle(viewers):
    """Wait until each has its word. Returns their delays."""
    until = clock() + 60
    while any(viewer.wanted for viewer in viewers):
        assert clock() < until, "a viewer got no answer"
        pump(viewers)
    return [viewer.delays.pop() for viewer in viewers]


def press_keys(viewers, others=(), gap=2.0):
    """Each presses a key at random moments, `gap` seconds apart on average."""
    until, due = clock() + SECONDS, dict.fromkeys(viewers)
    for viewer in (*viewers, *others):
        viewer.frames = 0
    while clock() < until or any(viewer.wanted for viewer in viewers):
        assert clock() < until + 60, "a key got no answer"
        for viewer in viewers:
            if viewer.wanted or clock() > until:
                continue
            due[viewer] = due[viewer] or clock() + random.uniform(0, 2 * gap)
            if clock() > due[viewer]:
                key, word = PROBES[len(viewer.delays) % 2]
                viewer.await_word(word, key)
                due[viewer] = None
        pump([*viewers, *others])
    return [delay for viewer in viewers for delay in viewer.delays]


def megabytes(host):
    """Proportional set size, which counts a shared page once."""
    fork_server = children(host)
    texts = (
        Path(f"/proc/{p}/smaps_rollup").read_text()
        for p in {host} | fork_server | children(*fork_server)
    )
    return sum(int(re.search(r"Pss: +(\d+)", text)[1]) for text in texts) / 1024


def spread(delays):
    ordered = sorted(delays)
    median, tail = statistics.median(ordered), ordered[math.ceil(0.95 * len(ordered)) - 1]
    return f"median {median * 1000:.0f} ms, 95% {tail * 1000:.0f} ms"


def frame_rate(viewers):
    rates = [viewer.frames / SECONDS for viewer in viewers]
    return f"{statistics.mean(rates):.1f} frames/s (fewest {min(rates):.1f})"


def join_at_once(port, sizes):
    started = clock()
    guests = [Viewer(ssh(port, f"guest{n}"), size) for n, size in enumerate(sizes)]
    settle(guests)
    return guests, f"all in {clock() - started:.1f} s"


def whole_class(folder, speed, size):
    with Server(folder, "--open", "--speed", speed) as server:
        guests, joined = join_at_once(server.port, [size] * GUESTS)
        for guest in guests:
            guest.await_word(b"RUNNING", b" ")
        settle(guests)
        delays, memory = press_keys(guests), megabytes(server.process.pid)
        for guest in guests:
            guest.close()
    return f"{joined}, {memory:.0f} MB, keys {spread(delays)}, {frame_rate(guests)}"


def hall_sizes(count):
    """Half keep their terminal's default size. Each of the others has a size of their own."""
    usual = [(80, 24), (120, 30)] * count
    own = [(random.randint(80, 220), random.randint(24, 60)) for _ in range(count // 2)]
    return [*own, *usual][:count]


def poll(lecturer, guests):
    """The time from the first answer until the lecturer's screen has counted them all."""
    lecturer.await_word(b"answered", b"!")
    for guest in guests:
        guest.await_word(b"Your answer")
    settle([lecturer, *guests])
    screen, started = lecturer.stream.listener, clock()
    for guest in guests:
        os.write(guest.fd, b"\x1b[C\x1b[D")  # one of them is a move in any maze's first cell
    while not re.search(rf"\b{len(guests)} of", screen.display[-1]):
        assert clock() < started + 30, screen.display[-1]
        pump([lecturer, *guests])
    return clock() - started


def lecture(folder, count, *args):
    command = serve(*args, "--open", "--port", "0", "--present", "--speed", "30")
    lecturer = Viewer(command, (140, 40), env=temporary_home(folder))
    lecturer.wanted, lecturer.stream = None, pyte.ByteStream(pyte.Screen(140, 40))
    while not (port := re.search(rb"ssh -p (\d+) ", lecturer.seen)):
        pump([lecturer])
    guests, joined = join_at_once(int(port[1]), hall_sizes(count))
    counted = poll(lecturer, guests)
    lecturer.stream = None
    lecturer.await_word(b"RUNNING", b" ")
    settle([lecturer])
    delays, memory = press_keys([lecturer], guests, gap=0.3), megabytes(lecturer.process.pid)
    for viewer in (*guests, lecturer):
        viewer.close()
    return (
        f"{joined}, {memory:.0f} MB, {frame_rate(guests)} of {lecturer.frames / SECONDS:.1f}, "
        f"poll {counted:.2f} s, lecturer's keys {spread(delays)}"
    )


def lectures(folder):
    grid = Path(folder, "large.txt")
    rows = [["."] * 250 for _ in range(250)]
    rows[0][0], rows[-1][-1] = "S", "+1"
    grid.write_text("\n".join(map(" ".join, rows)))
    for count, *args in (
        (FOLLOWERS, "book"),
        (FOLLOWERS, str(grid)),
        (FOLLOWERS, "chase", "--agent", "q-learning"),
        (4, "book"),
    ):
        print(
            f"{count} followers, {Path(args[0]).stem}: {lecture(folder, count, *args)}", flush=True
        )


def top_speed(folder):
    with Server(folder, "--open", "--speed", "max") as server, server.join("alone") as guest:
        guest.expect("PAUSED")
        guest.send(" ")
        guest.idle(SECONDS)
        guest.send(" ")
        steps = int(guest.expect(r"step ([1-9]\d*) +PAUSED")[1])
    return f"{steps / SECONDS:,.0f} steps/s"


def slow_link(command, **options):
    viewer = Viewer(command, (160, 48), slow=True, **options)
    settle([viewer])
    viewer.await_word(b"RUNNING", b" ")
    settle([viewer])
    delays = press_keys([viewer], gap=0.2)
    viewer.close()
    half = len(delays) // 2
    first, last = (statistics.median(part) * 1000 for part in (delays[:half], delays[half:]))
    return f"keys {spread(delays)}; first half {first:.0f} ms, second {last:.0f} ms"


def slow_links(folder):
    busy = ["cliff", "--speed", "max"]
    with Server(folder, "--open", *busy) as server:
        command = ssh(server.port, "far", "-o", "SetEnv=COLORTERM=truecolor")
        yield "a guest", slow_link(command)
        yield "a guest whose terminal never answers", slow_link(command, answers=False)
    play, env = (
        [sys.executable, "-m", "rlplay", "play", *busy, "--color", "true"],
        temporary_home(folder),
    )
    yield "an ordinary login", slow_link(play, env=env)
    if shutil.which("tmux"):
        tmux = ["tmux", "-S", f"{folder}/tmux", "-f", os.devnull]
        try:
            yield "in tmux", slow_link([*tmux, "new-session", shlex.join(play)], env=env)
        finally:
            subprocess.run([*tmux, "kill-server"])


def main():
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    # An app under tmux may still be keeping its run as the folder goes.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        lectures(folder)
        for speed, size in (("auto", (80, 24)), ("max", (80, 24)), ("max", (140, 40))):
            result = whole_class(folder, speed, size)
            print(f"{GUESTS} guests, speed {speed}, {size[0]}x{size[1]}: {result}", flush=True)
        print(f"One guest, speed max, 80x24: {top_speed(folder)}", flush=True)
        for who, result in slow_links(folder):
            print(f"1 Mbit/s, speed max, 160x48, {who}: {result}", flush=True)


if __name__ == "__main__":
    main()
