"""The wait for the compiler in a first long job: an empty cache, against a full one."""

import tempfile
from statistics import median

from tests.benchmarks.timing import print_table, python

ROUNDS = 3
COMMANDS = (
    "train cliff --steps 2e6",
    "train chase --steps 5e5",
    "train cart-pole --agent dqn --steps 2e4",
)


def measure(command):
    first, later = [], []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as cache:
            for seconds in (first, later):
                cost = python("-m", "rlplay", *command.split(), XDG_CACHE_HOME=cache)
                seconds.append(cost.seconds)
    waits = [empty - full for empty, full in zip(first, later, strict=True)]
    figures = median(first), median(later), median(waits), max(waits)
    return f"`{command}`", *(f"{seconds:.1f}" for seconds in figures)


if __name__ == "__main__":
    head = "Command", "First time, s", "Later, s", "The wait, s", "at worst"
    print_table(head, map(measure, COMMANDS))
