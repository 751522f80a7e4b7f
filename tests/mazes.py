"""Chase mazes that no default was tuned to."""

import random

from rlplay.lab.level_file import read_level

STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def _dig(rng, height, width, extra):
    """A tree of corridors, and some more doors to make loops."""
    cells, path = {(1, 1)}, [(1, 1)]
    while path:
        y, x = path[-1]
        ways = [(dy, dx) for dy, dx in STEPS if 0 < y + 2 * dy < height and 0 < x + 2 * dx < width]
        if ways := [(dy, dx) for dy, dx in ways if (y + 2 * dy, x + 2 * dx) not in cells]:
            dy, dx = rng.choice(ways)
            cells |= {(y + dy, x + dx), (y + 2 * dy, x + 2 * dx)}
            path.append((y + 2 * dy, x + 2 * dx))
        else:
            path.pop()
    doors = ((y, x) for y in range(1, height - 1) for x in range(1, width - 1) if (y + x) % 2)
    return cells | {door for door in doors if rng.random() < extra}


def dotted_maze(seed, deepest=4):
    """One ghost, a dot on every other cell, and dead ends just `deepest` cells deep."""
    rng = random.Random(seed)
    while True:
        height, width = rng.choice((7, 9, 11)), rng.choice((9, 11, 15, 19))
        cells = sorted(_dig(rng, height, width, rng.uniform(0.1, 0.5)))
        letters = dict.fromkeys(cells, ".") | {cells[-1]: "P", rng.choice(cells[:8]): "G"}
        rows = ("".join(letters.get((y, x), "%") for x in range(width)) for y in range(height))
        level = read_level("\n".join(rows), "maze.lay", "maze")
        if level.world.maze.depth.max() == deepest:
            return level
