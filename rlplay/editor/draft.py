"""A grid level that is being edited. Every change gives a new draft, so undo is a list."""

import re
import textwrap
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from rlplay.core.board import EAST, SOUTH, Walls
from rlplay.core.errors import InputError, quote
from rlplay.core.options import GAMMA, MAX_STEPS, Value, Values, defaults, spelling
from rlplay.core.rng import stream
from rlplay.editor.toml_text import signed
from rlplay.lab.level import USUAL_EPISODES, Level
from rlplay.lab.level_file import level_keys
from rlplay.worlds import grid
from rlplay.worlds.cells import MOST_CELLS_A_SIDE
from rlplay.worlds.grid_layout import FLOOR, STANDARD_TILES, Change, Tile
from rlplay.worlds.maze_generator import generate_maze

OPTIONS = (GAMMA, *grid.OPTIONS, MAX_STEPS)
WALL, START, GOAL = (STANDARD_TILES[letter] for letter in "#SG")
ANYWHERE = "anywhere"
LEAST_MAZE_SIDE = 5
MAZE_LOOPS = 0.1  # so that there is more than one way, and a wall is worth moving
BLANK_SHAPE, MAZE_SHAPE = (4, 6), (7, 11)
Shape = tuple[int, int]


def _walls_inside(walls: Walls, shape: Shape) -> Walls:
    ends = {EAST: (shape[0], shape[1] - 1), SOUTH: (shape[0] - 1, shape[1])}
    return frozenset(
        (y, x, side)
        for y, x, side in walls
        if side in ends and 0 <= y < ends[side][0] and 0 <= x < ends[side][1]
    )


class Draft(msgspec.Struct, frozen=True, eq=False, dict=True):
    """Unlike a level, it may have no start, or a jump to nowhere."""

    cells: NDArray[np.int32]  # [row, column]: an index into `legend`
    legend: dict[str, Tile]  # by the letter or number that stands in the map
    wind: tuple[int, ...]
    options: dict[str, int | Value]
    title: str = ""
    about: str = ""
    start: str | None = None
    own: dict[str, Tile] = {}  # the level's [tiles]
    # The letters that the editor chose for new tiles. Stored drafts call them "coined".
    added_letters: frozenset[str] = msgspec.field(default=frozenset(), name="coined")
    agent: dict[str, Any] = {}
    measure: str = "return"
    episodes: int = USUAL_EPISODES
    arrows: NDArray[np.bool_] | None = None  # [row, column, direction]
    walls_between: Walls = frozenset()
    changes: list[Change] = []  # walls that move: they are kept, but cannot be painted

    @property
    def shape(self) -> Shape:
        rows, columns = self.cells.shape
        return rows, columns

    @property
    def starts_anywhere(self) -> bool:
        return spelling(self.start) == ANYWHERE

    @cached_property
    def used(self) -> dict[str, Tile]:
        counts = np.bincount(self.cells.ravel(), minlength=len(self.legend))
        return dict(entry for entry, n in zip(self.legend.items(), counts, strict=True) if n)

    @cached_property
    def inner_walls(self) -> Walls:
        """Those of `walls_between` that have a cell on each side."""
        return _walls_inside(self.walls_between, self.shape)

    def at(self, cell: int) -> tuple[str, Tile]:
        return list(self.legend.items())[self.cells.item(cell)]

    def per_cell(self, per_tile: Sequence[object]) -> NDArray[Any]:
        """Turns one value for each entry of the legend into one for each cell, row by row."""
        return np.asarray(np.array(per_tile)[self.cells.ravel()])

    def _with_tile(self, tile: Tile, letter: str = "") -> tuple["Draft", int]:
        """The draft with this tile in its legend, under its usual letter, and the tile's index."""
        known = STANDARD_TILES | self.legend | self.own
        usual = {FLOOR: ".", WALL: "#", START: "S"}.get(tile, "C" if tile.cliff is not None else "")
        if tile.exit is not None:
            usual = signed(tile.exit)
        if not letter and usual != "C" and known.get(usual, tile) == tile:
            letter = usual
        letter = letter or next((key for key in known if key and known[key] == tile), "")
        added_letters = self.added_letters
        if not letter:
            stem, taken = "C" if usual == "C" else "T", {key.upper() for key in known}
            names = chain([stem], (f"{stem}{n}" for n in count(2)))
            letter = next(name for name in names if name not in taken)
            added_letters |= {letter}
        legend = self.legend | {letter: tile}
        return replace(self, legend=legend, added_letters=added_letters), list(legend).index(letter)

    def painted(self, cells: Sequence[int], tile: Tile, letter: str = "") -> "Draft":
        """`letter` picks one of the level's own tiles. One that has a name is moved, not copied."""
        draft, place = self._with_tile(tile, letter)
        painted, start = self.cells.copy(), None if tile.start else self.start
        if tile.name is not None:
            draft, floor = draft._with_tile(FLOOR)
            same_name = self.per_cell([other.name == tile.name for other in self.legend.values()])
            painted.flat[np.flatnonzero(same_name)], cells = floor, cells[-1:]
        painted.put(cells, place)
        if start == self.start and np.array_equal(painted, self.cells):
            return self
        return replace(draft, cells=painted, start=start)

    def with_wind(self, cells: Sequence[int], strength: int) -> "Draft":
        """With this wind in the columns of these cells."""
        columns = {cell % self.shape[1] for cell in cells}
        wind = tuple(strength if x in columns else old for x, old in enumerate(self.wind))
        return self if wind == self.wind else replace(self, wind=wind)

    def with_wall(self, cells: Sequence[int], side: int, present: bool) -> "Draft":
        """With or without a wall on that side of these cells."""
        old = self.inner_walls
        new = _walls_inside(frozenset((*divmod(s, self.shape[1]), side) for s in cells), self.shape)
        walls = old | new if present else old - new
        return self if walls == old else replace(self, walls_between=walls)

    def resized(self, rows: int, columns: int) -> "Draft":
        """At the bottom and the right, so that every cell keeps its name."""
        if not (0 < rows <= MOST_CELLS_A_SIDE and 0 < columns <= MOST_CELLS_A_SIDE):
            raise InputError(f"A grid has from 1 to {MOST_CELLS_A_SIDE} rows, and as many columns.")
        if (rows, columns) == self.shape:
            return self

        def fitted(array: NDArray[Any], blank: int) -> NDArray[Any]:
            grown = np.full((rows, columns, *array.shape[2:]), blank, array.dtype)
            grown[: len(array), : array.shape[1]] = array[:rows, :columns]
            return grown

        draft, floor = self._with_tile(FLOOR)
        return replace(
            draft,
            cells=fitted(self.cells, floor),
            wind=(self.wind + (0,) * columns)[:columns],
            arrows=None if self.arrows is None else fitted(self.arrows, False),
            walls_between=_walls_inside(self.inner_walls, (rows, columns)),
        )

    def with_options(self, changes: Values) -> "Draft":
        options = {name: changes.get(name, value) for name, value in self.options.items()}
        return self if options == self.options else replace(self, options=options)

    def with_title(self, title: str) -> "Draft":
        return self if title == self.title else replace(self, title=title)

    def narrow(self) -> "Draft":
        """With its `about` in lines that fit the smallest terminal. Reading joins them again."""
        lines = textwrap.wrap(self.about, 76, break_long_words=False, break_on_hyphens=False)
        return replace(self, about="".join(line + "\n" for line in lines))

    def with_start(self, start: str | None) -> "Draft":
        return replace(self, start=start)

    def with_maze(self, seed: int) -> "Draft":
        """A maze from the top left to the bottom right, of the same size if there is room."""
        draft = self if min(self.shape) >= LEAST_MAZE_SIDE else self.resized(*MAZE_SHAPE)
        rows, columns = draft.shape
        walls = generate_maze(rows, columns, stream(seed, "maze"), MAZE_LOOPS)
        goal = (rows - 1) // 2 * 2 * columns + (columns - 1) // 2 * 2
        draft = draft.with_wind(range(columns), 0)
        for cells, tile in (
            (range(walls.size), FLOOR),
            (np.flatnonzero(walls).tolist(), WALL),
            ([0], START),
            ([goal], GOAL),
        ):
            draft = draft.painted(cells, tile)
        arrows = None if draft.arrows is None else np.zeros_like(draft.arrows)
        return replace(
            draft, title=f"Maze {seed}", about="", arrows=arrows, walls_between=frozenset()
        )


def read_size(text: str) -> Shape:
    if not (match := re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×*, ]\s*([0-9]{1,9})\s*", text)):
        raise InputError(f"A size is columns by rows, such as 12x7; not {quote(text)}.")
    return int(match[2]), int(match[1])


def blank(shape: Shape = BLANK_SHAPE) -> Draft:
    """Open floor, with a start and an exit in opposite corners."""
    rows, columns = shape
    one_cell = Draft(np.zeros((1, 1), np.int32), {".": FLOOR}, (0,), defaults(OPTIONS))
    return (
        one_cell.resized(*shape).painted([columns - 1], GOAL).painted([(rows - 1) * columns], START)
    )


def _respelled(table: dict[str, Any]) -> dict[str, Any]:
    return {spelling(key): value for key, value in table.items()}


def draft_of(level: Level) -> Draft | None:
    """None for a level that is not a grid."""
    if level.blueprint.layout is None:
        return None
    layout, table = level.blueprint.layout, _respelled(level_keys(level.text, lay=False))
    own = {
        letter: msgspec.convert(_respelled(keys), Tile, strict=False)
        for letter, keys in table.get("tiles", {}).items()
    }
    draft = Draft(
        layout.kinds.reshape(layout.shape).astype(np.int32),
        dict(zip(layout.letters, layout.tiles, strict=True)),
        tuple(layout.wind.tolist()),
        dict(level.options),
        title=table.get("title") or layout.title,
        about=table.get("about", ""),
        measure=level.measure,
        episodes=level.episodes,
        start=table.get("start"),
        own=own,
        agent=_respelled(table.get("agent", {})),
        arrows=None if layout.arrows is None else layout.arrows.reshape(*layout.shape, 4),
        walls_between=layout.walls_between,
        changes=[
            msgspec.convert(_respelled(keys), Change, strict=False)
            for keys in table.get("change", [])
        ],
    )
    for place, (letter, tile) in enumerate(draft.legend.items()):
        if not letter or "," in letter:  # a spreadsheet's empty cell, or its decimal comma
            draft = draft.painted(np.flatnonzero(layout.kinds == place).tolist(), tile)
    return draft
