"""How long `rlplay watch` takes to learn each level, with nothing set and an empty cache.

To run some levels alone: python -m tests.benchmarks.watching cart-pole bricks
"""

import random
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import rlplay
from rlplay.core.rng import stream
from rlplay.lab.catalogue import built_in_names
from rlplay.worlds.maze_generator import generate_maze
from tests.benchmarks.timing import print_table
from tests.terminal import RLPLAY, Terminal

SECONDS, SAMPLE_SECONDS, GOAL = 30, 0.5, 0.9
LONGER = {"bricks": 60}
# The side, and either the share of scattered walls or the share of a maze's walls that are opened.
MAPS = [(12, "scattered", 0.1), (20, "maze", 0.1), (30, "scattered", 0.0)]
MAPS += [(30, "scattered", 0.2), (29, "maze", 0.0)]


def fresh_map(side, kind, share):
    """A bare map, from one corner to a goal at the other, with a few pits."""
    while True:
        rng = np.random.default_rng()
        walls = rng.random((side, side)) < share
        if kind == "maze":
            walls = generate_maze(side, side, stream(random.getrandbits(32), "maze"), share)
        cells = np.where(walls, "#", ".").astype(object)
        for y, x in rng.integers(side, size=(side // 10 * (kind != "maze"), 2)):
            cells[y, x] = "-1"
        corner = (side - 1) // 2 * 2
        cells[0, 0], cells[corner, corner] = "S", "1"
        with tempfile.NamedTemporaryFile("w", suffix=".txt", delete=False) as file:
            file.write("\n".join(map(" ".join, cells)))
        if rlplay.solve(file.name).start_value > 0:
            return file.name


def watch(level, seed):
    """The step on the screen, twice a second."""
    seen = []
    with tempfile.TemporaryDirectory() as folder:
        command = [*RLPLAY, "watch", level, "--seed", str(seed)]
        began = time.monotonic()
        with Terminal(command, XDG_CACHE_HOME=folder, XDG_STATE_HOME=folder) as terminal:
            while time.monotonic() < began + LONGER.get(level, SECONDS):
                terminal.idle(SAMPLE_SECONDS)
                if step := re.search(r"step (\d+)  +RUNNING", terminal.text):
                    seen.append((time.monotonic() - began, int(step[1])))
    return seen


def is_learned(run):
    if run.world.goal_return is not None:
        return run.evaluate(100)["mean_return"] >= run.world.goal_return
    if not run.level.has_model:
        return run.evaluate(100)["win_rate"] >= GOAL
    if policy := run.options.get("policy"):  # it learns values, so judge those
        true = rlplay.solve(run.level, policy=policy).values
        errors = [run.values[state] - value for state, value in true.items()]
        return np.linalg.norm(errors) <= (1 - GOAL) * np.linalg.norm(list(true.values()))
    ours, best = run.policy_value, run.optimal_value
    if ours is None or best < 0:
        return ours is not None and ours >= best * (2 - GOAL)
    chance = rlplay.solve(run.level, policy="random").start_value
    return ours >= chance + GOAL * (best - chance)


def row(name, level):
    """The same seed gives the same run, so each step that was seen is judged afterwards."""
    seed = random.randrange(10**6)
    run, first, since = rlplay.Run(level, seed=seed), None, None
    for seconds, step in watch(level, seed):
        if step > run.steps:
            run.advance(step - run.steps)
            since = (since or seconds) if is_learned(run) else None
            first = first or since
    return name, *("never" if x is None else f"{x:.0f}" for x in (first, since)), f"{run.steps:,}"


def rows(names=()):
    for name in names or built_in_names():
        yield row(f"`{name}`", name)
    for side, kind, share in () if names else MAPS:
        path = fresh_map(side, kind, share)
        yield row(f"{side}x{side}, {kind} {share:.0%}", path)
        Path(path).unlink()


if __name__ == "__main__":
    heads = "Level", "First learned, s", "Stays learned from, s", "Steps at the end"
    print_table(heads, rows(sys.argv[1:]))
