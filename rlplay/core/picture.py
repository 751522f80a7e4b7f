"""What a world may give the screen to draw. It is plain data, and `tui/pictures` draws it."""

from collections.abc import Sequence
from typing import NamedTuple

from rlplay.core.arrays import Ints
from rlplay.core.board import Board


class Arms(NamedTuple):
    """A bar for each action of the one state."""


class Ghost(NamedTuple):
    cell: int
    heading: int  # a direction, or NONE
    scared: int  # for how many more moves


class MazeScene(NamedTuple):
    """Cells are numbered in reading order."""

    shape: tuple[int, int]
    open_cells: Ints
    dots: Ints
    capsules: Ints
    ghosts: Sequence[Ghost]
    player: int


class Axis(NamedTuple):
    """One of the numbers of a state, and its range."""

    name: str
    low: float
    high: float

    def share(self, x: float) -> float:
        """From 0 at `low` to 1 at `high`. A number beyond the range counts as its end."""
        return min(1.0, max(0.0, (x - self.low) / (self.high - self.low)))


class Point(NamedTuple):
    """A state that is a few real numbers."""

    axes: Sequence[Axis] = ()
    numbers: Sequence[float] = ()
    map: Ints | None = None  # with two axes: a state for each [first, second], evenly spaced


Picture = Board | Arms | MazeScene | Point
