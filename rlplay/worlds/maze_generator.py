"""Random mazes, for the editor and the challenges."""

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Bools
from rlplay.core.rng import Rng
from rlplay.core.world import OFFSETS


def generate_maze(height: int, width: int, rng: Rng, loops: float) -> Bools:
    """The walls of a maze in which all the floor is connected, and every even cell is floor.

    `loops` is the chance that a wall between two corridors is knocked through.
    """
    walls = np.ones((height, width), bool)
    walls[0, 0], trail = False, [(0, 0)]
    rooms, opened = len(walls[::2]) * len(walls[0, ::2]), 1
    while trail:
        y, x = trail[-1]
        ways = [
            (dy, dx)
            for dy, dx in OFFSETS
            if 0 <= y + 2 * dy < height and 0 <= x + 2 * dx < width
            if walls[y + 2 * dy, x + 2 * dx]
        ]
        if not ways:
            trail.pop()
            continue
        dy, dx = ways[rng.below(len(ways))]
        walls[y + dy, x + dx] = walls[y + 2 * dy, x + 2 * dx] = False
        trail.append((y + 2 * dy, x + 2 * dx))
        if (opened := opened + 1) % 4096 == 0:
            progress.report("Carving", opened / rooms)
    for y, x in np.argwhere(walls).tolist():
        if (y + x) % 2 and rng.random() < loops:
            walls[y, x] = False
    return walls
