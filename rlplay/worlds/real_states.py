"""Gives a number to a state of real numbers: its bin, or a temporary one with its tiles."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Floats, Ints, all_below, read_only
from rlplay.core.compiling import compilable, with_memoryviews
from rlplay.core.features import Feature, Features
from rlplay.core.picture import Axis, Box
from rlplay.worlds.simulated import MOST_STATES, TEMPORARY

MOST_BINS = 64  # along one axis
TILINGS, TILES_ACROSS, MOST_TILES = 8, 8, 10_000
MAP_SIDE = 24


def most_bins(axes: int) -> int:
    return min(MOST_BINS, int(MOST_STATES ** (1 / axes) + 1e-9))


def ranges_of(axes: Sequence[Axis]) -> Floats:
    """[axis, low or high]"""
    return read_only(np.array([(axis.low, axis.high) for axis in axes], float))


@compilable
def share(ranges: Floats, i: int, x: float) -> float:
    """`Axis.share`, for compiled code."""
    return float(min(1.0, max(0.0, (x - ranges[i, 0]) / (ranges[i, 1] - ranges[i, 0]))))


class Bins(NamedTuple):
    """For a learner with a table.

    The table has a row for each of the finest bins, and a coarser bin uses the row at its centre.
    So the number of bins can change during a run, and the table keeps its size.
    """

    ranges: Floats
    finest: int
    centres: Ints  # of the bins along an axis, counted in the finest bins

    @property
    def size(self) -> int:
        return int(self.finest ** len(self.ranges))

    @property
    def all(self) -> Ints:
        rows = [self.centres] * len(self.ranges)
        return reduce(lambda s, row: np.add.outer(s * self.finest, row), rows)

    def number(self, state: Floats) -> int:
        s, bins = 0, len(self.centres)
        for i in range(len(state)):
            along = min(int(share(self.ranges, i, state[i]) * bins), bins - 1)
            s = s * self.finest + self.centres[along]
        return s

    def _holding(self, s: int) -> list[int]:
        """The bin along each axis that holds row s."""
        rows = (s // self.finest**power % self.finest for power in range(len(self.ranges))[::-1])
        return [int((row + 0.5) * len(self.centres) / self.finest) for row in rows]

    def centre(self, s: int) -> Floats:
        low, high = self.ranges.T
        return np.asarray(
            low + (np.array(self._holding(s)) + 0.5) / len(self.centres) * (high - low)
        )

    def point(self, s: int, now: Floats) -> Floats:
        """A bin that does not hold the present state gives its centre."""
        return now if self.number(now) == s else self.centre(s)

    def rows_in(self, old: "Bins") -> Ints:
        """For each of `all`, the old bin that holds its centre."""
        bins = len(self.centres)
        along = (2 * np.arange(bins) + 1) * len(old.centres) // (2 * bins)
        return self._replace(centres=old.centres[along]).all

    def name(self, s: int) -> str:
        """Its bin along each axis, counted from 1."""
        return f"({','.join(str(1 + along) for along in self._holding(s))})"

    def lit(self, state: Floats) -> list[Box]:
        corner = np.array(self._holding(self.number(state)))
        return [_box(self.ranges, corner, len(self.centres))]

    def is_sound(self) -> bool:
        return True


def _box(ranges: Floats, corner: Floats, across: int) -> Box:
    """A bin or a tile, from its lowest corner, which is counted in its own sides."""
    low, high = ranges.T
    shares = (np.array([corner, corner + 1]) / across).clip(0, 1)
    left, bottom, right, top = (low + shares * (high - low)).ravel().tolist()
    return left, bottom, right, top


def new_bins(axes: Sequence[Axis], bins: int) -> Bins:
    finest = most_bins(len(axes))
    centres = ((np.arange(bins) + 0.5) * finest / bins).astype(np.int64)
    return Bins(ranges_of(axes), finest, read_only(centres))


class Tiles(NamedTuple):
    """For a learner with features or a network. Each state is lent a row of those.

    With two axes, more rows hold evenly spaced states, so that the screen can draw a map of V.
    """

    ranges: Floats
    across: int
    tiles: int  # in one tiling
    shifts: Floats  # [tiling, axis]. For a network there are no tilings.
    turn: Ints
    points: Floats  # [temporary state, axis]
    inputs: NDArray[np.float32]  # [state, axis], each from -1 to 1
    weights: Ints  # [state, action, tiling]: those of the lit tiles

    @property
    def size(self) -> int:
        return len(self.inputs)

    @property
    def all(self) -> Ints:
        return np.arange(TEMPORARY, self.size).reshape(-1, MAP_SIDE)

    def fill(self, s: int, state: Floats) -> None:
        actions = self.weights.shape[1]
        for i in range(len(state)):
            self.inputs[s, i] = 2 * share(self.ranges, i, state[i]) - 1
        for k in range(len(self.shifts)):
            tile = 0
            for i in range(len(state)):
                along = int(share(self.ranges, i, state[i]) * self.across + self.shifts[k, i])
                tile = (tile * (self.across + 1) + along) % self.tiles
            for a in range(actions):
                self.weights[s, a, k] = (k * actions + a) * self.tiles + tile

    def number(self, state: Floats) -> int:
        self.turn[0] = s = (int(self.turn[0]) + 1) % TEMPORARY
        for i in range(len(state)):
            self.points[s, i] = state[i]
        self.fill(s, state)
        return s

    def point(self, s: int, now: Floats) -> Floats:
        low, high = self.ranges.T
        on_map = low + (self.inputs[s] + 1) / 2 * (high - low)
        return np.asarray(self.points[s] if s < TEMPORARY else on_map)

    def name(self, s: int) -> str:
        numbers = self.points[s].tolist() if s < TEMPORARY else ()
        return f"({','.join(f'{x:.2g}' if abs(x) < 10 else f'{x:.0f}' for x in numbers)})"

    def lit(self, state: Floats) -> list[Box]:
        place = np.array([share(self.ranges, i, x) * self.across for i, x in enumerate(state)])
        corners = np.floor(place + self.shifts) - self.shifts
        return [_box(self.ranges, corner, self.across) for corner in corners]

    def is_sound(self) -> bool:
        return all_below(self.weights, self.weights[0].size * self.tiles)

    def features(self, actions: Sequence[str]) -> Features:
        def tiling(k: int) -> Feature:
            def label(m: int) -> str:
                return f"tile {k}-{m % self.tiles},{actions[m // self.tiles]}"

            about = "A weight for each action in each tile. Each tiling is shifted a little."
            return Feature(f"tiling-{k}", about, "tiles", len(actions) * self.tiles, label)

        tilings = tuple(map(tiling, range(1, len(self.shifts) + 1)))
        ones = read_only(np.ones(self.weights.shape))
        return Features(tilings, self.weights, ones, lambda: self.inputs, usual="tiles")


def new_tiles(axes: Sequence[Axis], actions: int, tilings: int = TILINGS) -> Tiles:
    across = max(1, min(TILES_ACROSS, int(MOST_TILES ** (1 / len(axes))) - 1))
    # Tilings are shifted by 1, 3, 5... units along the axes (Sutton and Barto, section 9.5.4).
    shifts = np.outer(range(tilings), range(1, 2 * len(axes), 2)) / TILINGS % 1
    size = TEMPORARY + (MAP_SIDE**2 if len(axes) == 2 else 0)
    tiles = Tiles(
        ranges_of(axes),
        across,
        min(MOST_TILES, (across + 1) ** len(axes)),
        read_only(shifts),
        turn=np.zeros(1, np.int64),
        points=np.zeros((TEMPORARY, len(axes))),
        inputs=np.zeros((size, len(axes)), np.float32),
        weights=np.zeros((size, actions, tilings), np.int64),
    )
    (low, high), fill = tiles.ranges.T, with_memoryviews(tiles).fill
    for place, s in np.ndenumerate(tiles.all):
        fill(int(s), (low + (np.array(place) + 0.5) / MAP_SIDE * (high - low)).tolist())
    return tiles
