"""Gives a number to a state of real numbers: its bin, or a temporary one with its tiles."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from rlplay.core.arrays import Floats, Ints, all_below, read_only
from rlplay.core.features import Feature, Features
from rlplay.core.picture import Axis
from rlplay.core.state import Stateful
from rlplay.worlds.simulated import MOST_STATES, TEMPORARY

MOST_BINS = 64  # along one axis
TILINGS, TILES_ACROSS, MOST_TILES = 8, 8, 10_000
MAP_SIDE = 24


def most_bins(axes: int) -> int:
    return min(MOST_BINS, int(MOST_STATES ** (1 / axes) + 1e-9))


class Bins(Stateful):
    """For a learner with a table.

    The table has a row for each of the finest bins, and a coarser bin uses the row at its centre.
    So the number of bins can change during a run, and the table keeps its size.
    """

    def __init__(self, axes: Sequence[Axis], bins: int) -> None:
        self.axes, self.bins, self.finest = tuple(axes), bins, most_bins(len(axes))
        self.size: int = self.finest ** len(axes)
        self.centres = tuple(int((i + 0.5) * self.finest / bins) for i in range(bins))
        rows = [np.array(self.centres)] * len(axes)
        self.all: Ints = read_only(reduce(lambda s, row: np.add.outer(s * self.finest, row), rows))
        self.mark_as_built()

    def number(self, state: Sequence[float]) -> int:
        s = 0
        for axis, x in zip(self.axes, state, strict=True):
            s = s * self.finest + self.centres[min(int(axis.share(x) * self.bins), self.bins - 1)]
        return s

    def name(self, s: int) -> str:
        """Its bin along each axis, counted from 1."""
        rows = (s // self.finest**power % self.finest for power in range(len(self.axes))[::-1])
        return f"({','.join(str(1 + int((row + 0.5) * self.bins / self.finest)) for row in rows)})"


class Tiles(Stateful):
    """For a learner with features or a network. Each state is lent a row of those.

    With two axes, more rows hold evenly spaced states, so that the screen can draw a map of V.
    """

    def __init__(self, axes: Sequence[Axis], actions: Sequence[str]) -> None:
        self.axes, self.actions = tuple(axes), tuple(actions)
        self.across = max(1, min(TILES_ACROSS, int(MOST_TILES ** (1 / len(axes))) - 1))
        self.tiles: int = min(MOST_TILES, (self.across + 1) ** len(axes))  # in one tiling
        # Tilings are shifted by 1, 3, 5... units along the axes (Sutton and Barto, section 9.5.4).
        shifts = np.outer(range(TILINGS), range(1, 2 * len(axes), 2)) / TILINGS % 1
        self.shifts = read_only(shifts)
        self.strides = read_only((self.across + 1) ** np.arange(len(axes)))
        first_weights = np.arange(TILINGS) * len(actions) + np.arange(len(actions))[:, None]
        self.first_weights = read_only(first_weights * self.tiles)  # [action, tiling]

        mapped = np.arange(MAP_SIDE**2 if len(axes) == 2 else 0)
        self.all: Ints = read_only(TEMPORARY + mapped.reshape(-1, MAP_SIDE))
        self.size = TEMPORARY + len(mapped)
        self.turn = np.zeros(1, np.int64)
        self.points = np.zeros((TEMPORARY, len(axes)))
        self.inputs = np.zeros((self.size, len(axes)), np.float32)  # each from -1 to 1
        self.weights = np.zeros((self.size, len(actions), TILINGS), np.int64)  # of the lit tiles
        if len(mapped):
            centres = (np.stack(np.divmod(mapped, MAP_SIDE), axis=1) + 0.5) / MAP_SIDE
            self._fill(slice(TEMPORARY, None), centres)
        self.mark_as_built()

    def _fill(self, rows: int | slice, shares: Floats) -> None:
        tiles = (shares[..., None, :] * self.across + self.shifts).astype(np.int64) @ self.strides
        self.weights[rows] = self.first_weights + tiles[..., None, :] % self.tiles
        self.inputs[rows] = 2 * shares - 1

    def number(self, state: Sequence[float]) -> int:
        self.turn[0] = s = (int(self.turn[0]) + 1) % TEMPORARY
        self.points[s] = state
        self._fill(s, np.array(list(map(Axis.share, self.axes, state))))
        return s

    def name(self, s: int) -> str:
        numbers = self.points[s].tolist() if s < TEMPORARY else ()
        return f"({','.join(f'{x:.2g}' if abs(x) < 10 else f'{x:.0f}' for x in numbers)})"

    def is_sound(self) -> bool:
        return all_below(self.weights, self.first_weights.size * self.tiles)

    def features(self) -> Features:
        def tiling(k: int) -> Feature:
            def label(m: int) -> str:
                return f"tile {k}-{m % self.tiles} {self.actions[m // self.tiles]}"

            about = "A weight for each action in each tile. Each tiling is shifted a little."
            return Feature(f"tiling-{k}", about, "tiles", len(self.actions) * self.tiles, label)

        tilings = tuple(map(tiling, range(1, TILINGS + 1)))
        ones = read_only(np.ones(self.weights.shape))
        return Features(tilings, self.weights, ones, lambda: self.inputs, usual="tiles")
