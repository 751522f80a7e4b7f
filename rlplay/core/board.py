"""What the screen needs in order to draw a world as a grid of cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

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


class Terrain(IntEnum):
    """How a cell looks. It tells apart more than `Cell` does."""

    FLOOR = 0
    WALL = 1
    CLIFF = 2
    EXIT = 3  # in the fog, where it is not yet known to be a goal or a hole
    FOG = 4
    GOAL = 5
    HOLE = 6
    MUD = 7


class Ride(NamedTuple):
    """The cells that a taxi has to visit."""

    passenger: int | None  # None once aboard
    destination: int


@dataclass(frozen=True, eq=False)
class Board:
    """Arrays have one entry for each cell, in reading order."""

    shape: tuple[int, int]
    cells: Ints
    prizes: Floats  # of exits and cliffs
    states: Ints  # the state that each cell shows
    compass: tuple[int, ...] = (0, 1, 2, 3)  # the action for each direction, as in KING_MOVES
    marks: Mapping[int, str] = field(default_factory=dict)  # letters, by cell
    jumps: Mapping[int, str] = field(default_factory=dict)  # the name of where each one leads
    mud: Bools | bool = False  # floor that costs more than other floor
    icy: bool = False  # at least half of all moves slip
    ride: Ride | None = None
    labelled: bool = False  # states are named by column and row
    wind: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    fences: frozenset[int] = frozenset()  # cells with a thin wall on their east side
    south_fences: frozenset[int] = frozenset()

    @property
    def has_diagonals(self) -> bool:
        return len(self.compass) > 4

    @property
    def has_fences(self) -> bool:
        return bool(self.fences or self.south_fences)

    @cached_property
    def is_windy(self) -> bool:
        return bool(self.wind.any())

    @cached_property
    def terrain(self) -> Ints:
        """A goal is an exit that pays more than 0, or no less than any other."""
        exits = self.cells == Cell.EXIT
        best = self.prizes == np.max(self.prizes, where=exits, initial=-np.inf)
        cases = [
            exits & (self.prizes > 0),
            exits & best,
            exits,
            (self.cells == Cell.FLOOR) & self.mud,
        ]
        best_kind = Terrain.EXIT if Cell.FOG in self.cells else Terrain.GOAL
        return np.select(cases, [Terrain.GOAL, best_kind, Terrain.HOLE, Terrain.MUD], self.cells)

    @cached_property
    def has_one_goal(self) -> bool:
        return Cell.FOG not in self.cells and int(np.sum(self.terrain == Terrain.GOAL)) == 1

    def with_walls(self, walls: Walls) -> "Board":
        east, south = (
            frozenset(y * self.shape[1] + x for y, x, side in walls if side == wanted)
            for wanted in (EAST, SOUTH)
        )
        return replace(self, fences=east, south_fences=south)

    def under(self, fog: Bools) -> "Board":
        """The board without the wind, the ice, the jumps' ends and the cells that the fog hides."""
        return replace(
            self,
            cells=np.where(fog, Cell.FOG, self.cells),
            prizes=np.where(fog, np.nan, self.prizes),
            marks={cell: mark for cell, mark in self.marks.items() if not fog[cell]},
            jumps={cell: "" for cell in self.jumps if not fog[cell]},
            icy=False,
            wind=np.zeros_like(self.wind),
            fences=frozenset(cell for cell in self.fences if not fog[cell : cell + 2].all()),
            south_fences=frozenset(
                cell for cell in self.south_fences if not fog[[cell, cell + self.shape[1]]].all()
            ),
        )
