"""What the screen needs in order to draw a world as a grid of cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints

EAST, SOUTH = 1, 2  # as directions are numbered
Walls = frozenset[tuple[int, int, int]]  # between cells: a row, a column, and EAST or SOUTH


class Cell(IntEnum):
    FLOOR = 0
    WALL = 1
    CLIFF = 2
    EXIT = 3
    FOG = 4


@dataclass(frozen=True, eq=False)
class Board:
    """Arrays have one entry for each cell, in reading order."""

    shape: tuple[int, int]
    cells: Ints
    prizes: Floats  # of exits and cliffs
    states: Ints  # the state that each cell shows
    compass: tuple[int, ...] = (0, 1, 2, 3)  # the actions for north, east, south and west
    marks: Mapping[int, str] = field(default_factory=dict)  # letters, by cell
    lit: frozenset[int] = frozenset()  # cells whose mark matters now
    labelled: bool = False  # states are named by column and row
    wind: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    fences: frozenset[int] = frozenset()  # cells with a thin wall on their east side
    south_fences: frozenset[int] = frozenset()

    @property
    def has_fences(self) -> bool:
        return bool(self.fences or self.south_fences)

    def with_walls(self, walls: Walls) -> "Board":
        east, south = (
            frozenset(y * self.shape[1] + x for y, x, side in walls if side == wanted)
            for wanted in (EAST, SOUTH)
        )
        return replace(self, fences=east, south_fences=south)

    def under(self, fog: Bools) -> "Board":
        """The board without the wind and without the cells that the fog hides."""
        return replace(
            self,
            cells=np.where(fog, Cell.FOG, self.cells),
            prizes=np.where(fog, np.nan, self.prizes),
            marks={cell: mark for cell, mark in self.marks.items() if not fog[cell]},
            wind=np.zeros_like(self.wind),
            fences=frozenset(cell for cell in self.fences if not fog[cell : cell + 2].all()),
            south_fences=frozenset(
                cell for cell in self.south_fences if not fog[[cell, cell + self.shape[1]]].all()
            ),
        )
