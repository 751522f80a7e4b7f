"""The editor's brushes: what each one puts on the cells that it paints."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlplay.core.board import EAST, SOUTH
from rlplay.core.errors import printable
from rlplay.core.options import Number
from rlplay.editor.draft import START, WALL, Draft
from rlplay.editor.toml_text import signed
from rlplay.worlds.cells import MOST_CELLS_A_SIDE
from rlplay.worlds.grid_layout import FLOOR, Tile

SIDES = {"east wall": EAST, "south wall": SOUTH}  # walls between cells
_EXIT = Number("exit", "What an exit pays, such as 10, -1 or 1/2.", 1.0, ())
_CLIFF = Number("cliff", "What a fall pays. The agent then returns to a start.", -100.0, ())
_ABOUT_WIND = "Cells that a column blows north; below 0, south."
_WIND = Number(
    "wind", _ABOUT_WIND, 1, (), low=-MOST_CELLS_A_SIDE, high=MOST_CELLS_A_SIDE, whole=True
)
AMOUNTS = {amount.name: amount for amount in (_EXIT, _CLIFF, _WIND)}


def wind_words(strength: float) -> str:
    return f"wind {'↑' if strength > 0 else '↓'}{abs(strength)}" if strength else "no wind"


def tile_words(tile: Tile) -> str:
    words = [word for word, is_so in (("wall", tile.wall), ("start", tile.start)) if is_so]
    amounts = {"exit": tile.exit, "cliff": tile.cliff, "pays": tile.reward}
    words += [f"{word} {signed(x)}" for word, x in amounts.items() if x is not None]
    if tile.jump is not None:
        words.append(f"jump to {tile.jump}")
    return printable(", ".join(words or ["floor"]))


class Brush(NamedTuple):
    name: str  # one of AMOUNTS, if it has an amount
    amount: float = 0
    own: Tile | None = None  # then its name is the tile's letter

    @property
    def tile(self) -> Tile | None:
        """None for the wind, and for a wall between cells."""
        tiles = {"exit": Tile(exit=self.amount), "cliff": Tile(cliff=self.amount)}
        return self.own or {"floor": FLOOR, "wall": WALL, "start": START, **tiles}.get(self.name)

    @property
    def side(self) -> int | None:
        """Of a wall between cells. An amount of 0 removes the wall."""
        return None if self.own else SIDES.get(self.name)

    @property
    def has_amount(self) -> bool:
        return self.own is None and self.name in AMOUNTS

    @property
    def words(self) -> str:
        if self.side:
            return self.name if self.amount else f"no {self.name}"
        words = tile_words(self.tile) if self.tile else wind_words(self.amount)
        return f"{printable(self.name)}: {words}" if self.own else words

    @property
    def eraser(self) -> "Brush":
        return Brush("floor" if self.tile else self.name)

    def set_to(self, typed: str) -> "Brush":
        amount = AMOUNTS[self.name].read(typed)
        assert isinstance(amount, int | float)
        return self._replace(amount=amount)

    def stroke(self, draft: Draft, cells: Sequence[int]) -> Draft:
        if self.side:
            return draft.with_wall(cells, self.side, bool(self.amount))
        if self.tile is None:
            return draft.with_wind(cells, int(self.amount))
        return draft.painted(cells, self.tile, self.name if self.own else "")


def brushes_for(draft: Draft) -> list[Brush]:
    usual = [Brush("floor"), Brush("wall"), Brush("start")]
    usual += [Brush("exit", 1.0), Brush("cliff", -100.0), Brush("wind", 1)]
    tiles = [brush.tile for brush in usual]
    own = [Brush(key, own=tile) for key, tile in draft.own.items() if tile not in tiles]
    return usual + own + [Brush(name, 1) for name in SIDES]


def line(first: int, last: int, columns: int) -> list[int]:
    """The cells from one to another: a quick drag reports only some of those that it crosses."""
    ends = np.array([divmod(first, columns), divmod(last, columns)])
    points = np.linspace(ends[0], ends[1], np.ptp(ends, axis=0).max() + 1)
    return [int(row * columns + column) for row, column in points.round()]
