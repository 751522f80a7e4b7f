"""Measuring and printing. It imports little: a child's peak memory includes its parent's."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


def rounds_of(*jobs, rounds=5):
    """The times of each job, taking turns. The first round warms up."""
    times = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, seconds in zip(jobs, times, strict=True):
            started = time.perf_counter()
            job()
            seconds.append(time.perf_counter() - started)
    return [seconds[1:] for seconds in times]


def best_seconds(*jobs, rounds=5):
    return [min(seconds) for seconds in rounds_of(*jobs, rounds=rounds)]


def ratios(theirs, ours):
    """How many times quicker we were: in the median round, and in the worst."""
    each = sorted(their / our for their, our in zip(theirs, ours, strict=True))
    return f"{each[len(each) // 2]:.2f}, {each[0]:.2f}"


class Cost(NamedTuple):
    seconds: float
    megabytes: int  # at the peak


def python(*args, folder=None, **env):
    """Run Python to its end, and discard what it prints."""
    started = time.perf_counter()
    command = [sys.executable, *map(str, args)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=folder, env=os.environ | env)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    return Cost(time.perf_counter() - started, usage.ru_maxrss // 1024)


def write_input(path, maker, *args):
    """Save what a function of inputs.py returns."""
    text = f"inputs.{maker}(*{args!r})"
    python("-c", f"from {__package__} import inputs; open({str(path)!r}, 'w').write({text})")


def print_table(head, rows):
    """In Markdown, each row as soon as it is measured."""
    print(f"| {' | '.join(head)} |\n|---|{'--:|' * (len(head) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
