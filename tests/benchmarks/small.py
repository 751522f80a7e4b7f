"""Small jobs through the command line, each with an empty compile cache."""

import tempfile
from pathlib import Path

from tests.benchmarks.timing import print_table, python, write_input

ROUNDS = 3
COMMANDS = (
    "--help",
    "list",
    "solve book",
    "solve frozen-lake-8x8 --method policy-iteration",
    "solve gym:Taxi-v4",
    "train book --episodes 100",
    "train book --episodes 100 --agent dyna-q",
    "train book --episodes 100 --agent dqn",
    "train testbed --episodes 1000",
    "train chase --episodes 10",
    "train book",
    "learn log.txt --gamma 0.9",
    "compare book sarsa q-learning --seeds 10 --episodes 50",
    "train book --steps 1e7",
)


def measure(command, folder):
    """The best of some rounds, taking turns with a Python that only imports NumPy."""
    ours, bare, compiled = [], [], False
    while len(ours) < ROUNDS and not compiled:
        with tempfile.TemporaryDirectory() as cache:
            ours.append(
                python("-m", "rlplay", *command.split(), folder=folder, XDG_CACHE_HOME=cache)
            )
            compiled = any(Path(cache).iterdir())
        bare.append(python("-c", "import numpy"))
    seconds, megabytes = min(ours)
    ratio = f"{seconds / min(bare).seconds:.1f}"
    return f"`{command}`", f"{seconds:.2f}", ratio, megabytes, "yes" if compiled else "no"


def main():
    with tempfile.TemporaryDirectory() as folder:
        write_input(Path(folder, "log.txt"), "log", 100)
        head = "Command", "Seconds", "Times `import numpy`", "MB", "Compiles"
        print_table(head, (measure(command, folder) for command in COMMANDS))


if __name__ == "__main__":
    main()
