"""Which moves the walls between cells stop."""

import numpy as np

from rlplay.core.arrays import Bools, Ints
from rlplay.core.board import EAST, SOUTH, Walls


def crosses_wall(shape: tuple[int, int], walls: Walls, here: Ints, there: Ints) -> Bools:
    """The way goes along the row first, and then along the column, where wind may lengthen it."""
    if not walls:
        return np.zeros(there.shape, bool)

    def walls_before(side: int, axis: int) -> Ints:
        marked = np.zeros(shape, np.int64)
        marked.put([y * shape[1] + x for y, x, its in walls if its == side], 1)
        return np.asarray(marked.cumsum(axis) - marked).ravel()

    west, north = walls_before(EAST, 1), walls_before(SOUTH, 0)
    corner = here - here % shape[1] + there % shape[1]
    return np.asarray((west[here] != west[corner]) | (north[corner] != north[there]))
