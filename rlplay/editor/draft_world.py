"""A draft as a world that can be drawn at once, however large or unfinished it is."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rlplay.core.arrays import Ints
from rlplay.core.board import Board, Cell
from rlplay.core.errors import printable, quote
from rlplay.core.step import Step
from rlplay.core.world import KING_ARROWS, KING_MOVES, World
from rlplay.editor.draft import Draft
from rlplay.worlds.cells import cell_name, read_cell_name
from rlplay.worlds.grid import move_count
from rlplay.worlds.grid_layout import Tile


def _cell_kind(tile: Tile) -> Cell:
    if tile.wall or tile.cliff is not None:
        return Cell.WALL if tile.wall else Cell.CLIFF
    return Cell.FLOOR if tile.exit is None else Cell.EXIT


class DraftWorld(World):
    """It has an `mdp` only once it has been solved."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.tiles = draft, list(draft.legend.values())
        self.kinds = draft.per_cell([np.int8(_cell_kind(tile)) for tile in self.tiles])
        self.is_floor, self.is_wall = self.kinds == Cell.FLOOR, self.kinds == Cell.WALL

    @cached_property
    def _board(self) -> Board:
        draft = self.draft
        prizes = draft.per_cell([tile.exit or tile.cliff or 0.0 for tile in self.tiles])
        states, wind = np.arange(len(prizes)), np.array(draft.wind)
        compass = tuple(range(self.width))
        board = Board(draft.shape, self.kinds, prizes, states, compass, labelled=True, wind=wind)
        return board.with_walls(draft.inner_walls)

    @cached_property
    def _action_counts(self) -> Ints:
        leaves = (self.kinds == Cell.EXIT) & (self.draft.options["exits"] == "action")
        return np.where(self.is_floor, self.width, leaves)

    @cached_property
    def starts(self) -> Ints:
        draft = self.draft
        if draft.start is None:
            return np.flatnonzero(draft.per_cell([tile.start for tile in self.tiles]))
        if draft.starts_anywhere:
            return np.flatnonzero(self.is_floor)
        s = self.find(draft.start)
        return np.array([s] if s is not None and self.is_floor[s] else [], np.int64)

    @property
    def problem(self) -> str:
        """Why it is not yet a valid level, or nothing if it is one."""
        if not len(self.starts):
            return "There is no start. Paint one with the start brush."
        for letter, tile in self.draft.used.items():
            if tile.jump is not None and self.find(tile.jump) is None:
                letter = printable(letter)
                return (
                    f"{letter} jumps to {quote(tile.jump)}, where nothing can stand. "
                    f"Put floor there, or paint over {letter}."
                )
        return ""

    def board(self, s: int) -> Board:
        return self._board

    @property
    def action_counts(self) -> Ints:
        return self._action_counts

    @property
    def width(self) -> int:
        return move_count(self.draft.options)

    def name(self, s: int) -> str:
        return cell_name(*divmod(s, self.draft.shape[1]))

    def find(self, name: str) -> int | None:
        named = self.draft.per_cell([printable(t.name or "").strip() == name for t in self.tiles])
        s = int(named.argmax()) if named.any() else read_cell_name(name, self.draft.shape)
        return s if s is not None and self.kinds[s] in (Cell.FLOOR, Cell.EXIT) else None

    def actions(self, s: int) -> Sequence[str]:
        return (
            KING_MOVES[: self.width] if self.is_floor[s] else ["exit"] * int(self.action_counts[s])
        )

    def symbol(self, s: int, a: int) -> str:
        return KING_ARROWS[a] if self.is_floor[s] else "exit"

    def narrate(self, step: Step) -> str:
        return f"moved to {self.name(step.s2)}"
