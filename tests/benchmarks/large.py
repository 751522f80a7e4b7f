"""Large jobs through the command line, at two sizes, with the machine code already cached.

Growth is the larger job's cost over the smaller's, for each unit of size. At 1 or less, the cost
grows no faster than the job.
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.timing import print_table, python, write_input

# Runs a command with all its kernels compiled, however small the job.
EAGER = "import rlplay.core.compiling as k, rlplay.cli as cli; k.NUMBA_LOAD_SECONDS = 0; cli.main()"


class Family(NamedTuple):
    title: str
    sizes: tuple[int, int]
    recipe: object  # from a size to the name of a maker of inputs, and its arguments; or None
    commands: tuple[str, ...]  # {} stands for the file, or else for the size


FAMILIES = (
    Family(
        "1000x1000 open grid, against 500x500",
        (500**2, 1000**2),
        lambda cells: ("grid", round(cells**0.5), "open"),
        (
            "solve {}",
            "solve {} --json",
            "solve {} --gamma 1 --living-reward -0.04",
            "solve {} --method policy-iteration",
            "solve {} --method q-iteration --sweeps 20",
            "train {} --seed 0",
            "train {} --seed 0 --json",
            "train {} --seed 0 --agent dyna-q",
        ),
    ),
    Family(
        "100,000 transitions, against 25,000",
        (25_000, 100_000),
        lambda transitions: ("table", transitions, True),
        ("solve {} --gamma 1", "solve {} --method policy-iteration", "train {} --seed 0"),
    ),
    Family(
        "The same, with no end",
        (25_000, 100_000),
        lambda transitions: ("table", transitions, False),
        ("solve {}", "solve {} --gamma 0.999", "train {} --seed 0"),
    ),
    Family(
        "A million rows, against 250,000",
        (250_000, 1_000_000),
        lambda rows: ("log", rows),
        ("learn {} --agent q-learning --json", "learn {} --agent model-based --gamma 0.9"),
    ),
    Family(
        "A billion steps, against 100 million",
        (10**8, 10**9),
        None,
        ("train cliff --seed 0 --steps {}",),
    ),
    Family(
        "128,000 seeds, against 32,000",
        (32_000, 128_000),
        None,
        ("compare cliff sarsa --seed 0 --episodes 20 --seeds {}",),
    ),
)


def measure(command, givens, sizes):
    tiny, *lines = ([word.format(given) for word in command.split()] for given in givens)
    python("-c", EAGER, *tiny)  # fills the cache
    less, more = (python("-m", "rlplay", *line) for line in lines)
    growth = (f"{b / a * sizes[0] / sizes[1]:.2f}" for a, b in zip(less, more, strict=True))
    return f"{more.seconds:.1f}", f"{more.megabytes:,}", *growth


def rows(family, folder):
    givens = sizes = family.sizes[0] // 64, *family.sizes
    if family.recipe:
        givens = [Path(folder, f"{size}.txt") for size in sizes]
        for path, size in zip(givens, sizes, strict=True):
            write_input(path, *family.recipe(size))
    yield f"**{family.title}**", "", "", "", ""
    for command in family.commands:
        shown = command.format("FILE" if family.recipe else "N").replace(" --seed 0", "")
        yield f"`{shown}`", *measure(command, givens, family.sizes)


def main():
    with tempfile.TemporaryDirectory() as folder:
        head = "Command", "Seconds", "MB", "Growth in time", "in memory"
        print_table(head, (row for family in FAMILIES for row in rows(family, folder)))


if __name__ == "__main__":
    main()
