"""What a user's code sees of the chase. A cell is (row, column)."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rlplay.core.world import MOVES, OFFSETS
from rlplay.worlds.chase_game import PLAYER, ChaseGame
from rlplay.worlds.chase_maze import CAPSULE, DOT, Maze

Cell = tuple[int, int]
_OFFSET_OF = dict(zip(MOVES, OFFSETS, strict=True))


class SeenGhost(NamedTuple):
    cell: Cell
    scared: int  # for this many more moves


@dataclass(frozen=True, slots=True)
class ChaseObservation:
    player: Cell
    dots: frozenset[Cell]
    capsules: frozenset[Cell]
    ghosts: tuple[SeenGhost, ...]
    walls: frozenset[Cell] = field(repr=False)
    _observer: "ChaseObserver" = field(repr=False, compare=False)

    def __deepcopy__(self, memo: object) -> "ChaseObservation":
        return self

    def after(self, action: str, cell: Cell | None = None) -> Cell:
        """Where the action leads from the cell, or from the player's. A wall stops it."""
        (row, column), (down, right) = cell or self.player, _OFFSET_OF[action]
        there = row + down, column + right
        return there if there in self._observer.places else (row, column)

    def distance(self, one: Cell, other: Cell) -> int:
        """The fewest moves between two open cells."""
        places = self._observer.places
        return self._observer.maze.distance.item(places[one], places[other])


class ChaseObserver:
    """Observations share the parts that have not changed."""

    def __init__(self, shape: tuple[int, int], maze: Maze) -> None:
        self.maze, self.cells = maze, [divmod(cell, shape[1]) for cell in maze.cell.tolist()]
        self.places = {cell: place for place, cell in enumerate(self.cells)}
        self.walls = frozenset((y, x) for y, x in np.ndindex(shape) if (y, x) not in self.places)
        self._food = b"", frozenset[Cell](), frozenset[Cell]()

    def observe(self, game: ChaseGame) -> ChaseObservation:
        cells = self.cells
        if (food := game.food.tobytes()) != self._food[0]:
            dots, capsules = (
                frozenset(cells[place] for place in np.flatnonzero(game.food == kind).tolist())
                for kind in (DOT, CAPSULE)
            )
            self._food = food, dots, capsules
        ghosts = tuple(SeenGhost(cells[place], scared) for place, _, scared in game.ghosts.tolist())
        return ChaseObservation(cells[game.now[PLAYER]], *self._food[1:], ghosts, self.walls, self)
