"""Every learner and planner on every kind of world, by CPU time.

`python -m tests.benchmarks.learners sarsa td` measures only those.
"""

import sys
import time

import rlplay
from rlplay.agents import LEARNERS
from rlplay.core.compiling import compiled
from rlplay.core.step import NONE
from rlplay.lab.loop import NO_LIMIT, run_steps
from rlplay.planning.planners import PLANNERS
from tests.benchmarks import inputs
from tests.benchmarks.timing import print_table
from tests.helpers import level

SECONDS = 0.15


def per_second(advance):
    """Over at least SECONDS, from the start of a run."""
    started, done = time.process_time(), 0
    while (spent := time.process_time() - started) < SECONDS:
        advance(more := 1 + done // 2)
        done += more
    return done / spent


def steps_a_second(world, agent):
    run = rlplay.Run(world, agent)
    if run.compiles:
        compiled(run_steps, (run.run_state, NO_LIMIT, NO_LIMIT, NONE))
    run.goes_back = False  # as in `rlplay train`
    return per_second(run.advance)


def sweeps_a_second(world, method):
    return per_second(rlplay.Plan(world, method).advance)


def cell(rate, world, name):
    try:
        number = float(f"{rate(world, name):.2g}")
    except rlplay.InputError:  # it does not fit this world
        return "-"
    return f"{number / 1e6:g}M" if number >= 1e6 else f"{number:,g}"


def main():
    worlds = {name: rlplay.load(name) for name in ("book", "testbed", "gym:Taxi-v4", "chase")}
    worlds["100,000 transitions"] = level(inputs.table(100_000, ends=True))
    worlds["1000x1000"] = level(inputs.grid(1000))
    for head, rate, names in (
        ("Steps a second", steps_a_second, LEARNERS),
        ("Sweeps a second", sweeps_a_second, PLANNERS),
    ):
        names = [name for name in names if name in (sys.argv[1:] or names)]
        rows = ([f"`{name}`", *(cell(rate, w, name) for w in worlds.values())] for name in names)
        print_table([head, *worlds], rows)


if __name__ == "__main__":
    main()
