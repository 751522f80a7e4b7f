"""A grid as its level file draws it: which tile lies on each cell."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.board import EAST, SOUTH, Walls
from rlplay.core.errors import InputError, printable, quote
from rlplay.core.numbers import (
    DOUBTFUL_COMMA,
    LARGEST,
    doubtful,
    plural,
    read_cell,
    read_number,
    short,
)
from rlplay.core.reading import Reading, listed
from rlplay.core.world import NO_START
from rlplay.worlds.cells import MOST_CELLS_A_SIDE, cell_name, read_cell_name
from rlplay.worlds.map_margins import Rows
from rlplay.worlds.map_text import split_map

Reward = Annotated[float, msgspec.Meta(ge=-LARGEST, le=LARGEST)]
Gust = Annotated[int, msgspec.Meta(ge=-MOST_CELLS_A_SIDE, le=MOST_CELLS_A_SIDE)]


class Tile(msgspec.Struct, frozen=True):
    reward: Reward | None = None
    exit: Reward | None = None
    cliff: Reward | None = None
    jump: str | None = None
    start: bool = False
    name: str | None = None
    wall: bool = False


class Change(msgspec.Struct, frozen=True):
    """After this many steps of a run, these cells become floor, and those become walls."""

    step: Annotated[int, msgspec.Meta(ge=1, le=10**15)]
    open: list[str] = []
    close: list[str] = []


class WallMove(NamedTuple):
    step: int
    opened: list[int]
    closed: list[int]


class GridFile(msgspec.Struct):
    map: str
    start: str | None = None
    wind: list[Gust] | None = None
    tiles: dict[str, Tile] = {}
    policy: str | None = None
    walls_between: list[str] = []
    change: Annotated[list[Change], msgspec.Meta(max_length=100)] = []


POINTERS = ("^↑", ">→", "vV↓", "<←")
FLOOR, WALL = Tile(), Tile(wall=True)
STANDARD_TILES = {
    **dict.fromkeys(("", ".", "_", "F"), FLOOR),
    "#": WALL,
    "S": Tile(start=True),
    "G": Tile(exit=1.0),
    "H": Tile(exit=0.0),
}


@dataclass(frozen=True, eq=False)
class GridLayout:
    """Arrays have one entry for each cell, in reading order."""

    title: str
    shape: tuple[int, int]
    letters: tuple[str, ...]
    tiles: tuple[Tile, ...]
    kinds: Ints  # each cell's place in `letters` and `tiles`
    starts: Ints
    jumps: Ints  # the cell that each one jumps to, or -1
    names: Mapping[int, str]
    wind: Ints  # one entry for each column
    arrows: Bools | None  # [cell, direction]
    walls_between: Walls
    reading: Reading
    wall_moves: tuple[WallMove, ...]  # in order of their steps

    def tile(self, s: int) -> Tile:
        return self.tiles[int(self.kinds[s])]

    def numbers(self, field: str) -> Floats:
        """One field of every cell's tile, with NaN where it is not set."""
        return np.array([getattr(tile, field) for tile in self.tiles], np.float64)[self.kinds]

    @property
    def walls(self) -> Bools:
        return np.array([tile.wall for tile in self.tiles])[self.kinds]

    @property
    def moving(self) -> Bools:
        """The cells that are walls for only a part of a run."""
        return _moving(self.wall_moves, len(self.kinds))

    def after(self, moves: int) -> "GridLayout":
        """When so many of `wall_moves` have happened."""
        kinds, floor = self.kinds.copy(), len(self.tiles)
        for move in self.wall_moves[:moves]:
            kinds[move.opened], kinds[move.closed] = floor, floor + 1
        letters, tiles = (*self.letters, ".", "#"), (*self.tiles, FLOOR, WALL)
        return replace(self, kinds=kinds, letters=letters, tiles=tiles)


def _moving(moves: tuple[WallMove, ...], cells: int) -> Bools:
    return np.isin(np.arange(cells), [s for move in moves for s in (*move.opened, *move.closed)])


def _check_tile(letter: str, tile: Tile) -> None:
    if not re.fullmatch(r"[^\s,;]+", letter):
        raise InputError(f"A tile cannot be called {quote(letter)}. Use one letter.")
    roles = [role for role in ("exit", "cliff", "jump") if getattr(tile, role) is not None]
    if tile.wall:
        roles.append("wall")
    if roles and roles[0] != "jump":  # no move is made from it
        if tile.start:
            roles.append("start")
        if tile.reward is not None:
            roles.append("reward")
    if len(roles) > 1:
        raise InputError(f"tiles.{printable(letter)} has both {roles[0]} and {roles[1]}. Keep one.")


def _tile_for(letter: str, tiles: Mapping[str, Tile]) -> Tile | None:
    if tile := tiles.get(letter) or tiles.get(letter.upper()) or tiles.get(letter.lower()):
        return tile
    return None if (number := read_cell(letter)) is None else Tile(exit=number)


def _numbered(rows: Rows) -> tuple[tuple[str, ...], Ints]:
    """The different cells, and each cell's place among them."""
    place = defaultdict[str, int](count().__next__)
    kinds = np.fromiter(map(place.__getitem__, chain.from_iterable(rows)), np.int64)
    return tuple(place), kinds


def _unknown_cell(letter: str, where: str) -> InputError:
    if doubt := DOUBTFUL_COMMA.search(letter):
        return InputError(f"Cannot read {quote(letter)} at {where}: {doubtful(doubt[0])}")
    if letter in ("-", "+", "−"):
        mend = "Put spaces between the cells, and none between a sign and its number."
    elif re.search(r"[|\u2500-\u257f]|[-+]-", letter):
        mend = "To draw walls between cells, close the map in a box of + - and | with no labels."
    elif len(letter) > 1 and set(letter) <= STANDARD_TILES.keys():
        mend = "Put spaces between all the cells; or between none, with . for floor."
    elif read_number(letter) is not None:
        mend = f"An exit pays from {-LARGEST:g} to {LARGEST:g}."
    else:
        mend = (
            "A cell is . _ or F (floor), # (wall), S (start), G, H, a number such as -0.5 "
            "(an exit), or a letter that [tiles] defines."
        )
    return InputError(f"Unknown cell {quote(letter)} at {where}. {mend}")


class _Reader:
    def __init__(self, file: GridFile) -> None:
        for letter, tile in file.tiles.items():
            _check_tile(letter, tile)
        known = STANDARD_TILES | file.tiles
        self.title, rows, self.drawn_walls, self.reading = split_map(
            file.map, lambda cell: _tile_for(cell, known) is not None
        )
        self.shape = len(rows), len(rows[0])
        self.letters, self.kinds = _numbered(rows)
        self.tiles: list[Tile] = []
        for kind, letter in enumerate(self.letters):
            if (found := _tile_for(letter, known)) is None:
                raise _unknown_cell(letter, self.cell(int(np.argmax(self.kinds == kind))))
            self.tiles.append(found)
        self.is_state = np.array([not t.wall and t.cliff is None for t in self.tiles])[self.kinds]
        self.is_floor = self.is_state & np.array([t.exit is None for t in self.tiles])[self.kinds]
        self.named = self._read_names()

    def cell(self, s: int) -> str:
        return cell_name(*divmod(s, self.shape[1]))

    def _read_names(self) -> dict[str, int]:
        named: dict[str, int] = {}
        has_name = np.array([tile.name is not None for tile in self.tiles])[self.kinds]
        for s in np.flatnonzero(has_name).tolist():
            name = printable(self.tiles[self.kinds[s]].name or "").strip()
            if not name or name in named or self._coordinates(name, s) != s:
                raise InputError(
                    f"{self.cell(s)} cannot be named {quote(name)}: each state needs a "
                    "name of its own. Give it another letter or name."
                )
            named[name] = s
        return named

    def _coordinates(self, name: str, otherwise: int) -> int:
        s = read_cell_name(name, self.shape)
        return otherwise if s is None else s

    def find(self, name: str, key: str, among: Bools) -> int:
        s = self.named.get(name, self._coordinates(name, -1))
        if s < 0 or not among[s]:
            last = self.cell(len(self.kinds) - 1)
            mend = f"Name a floor cell from A1 to {last}."
            raise InputError(f"{printable(key)} is {quote(name)}. {mend}")
        return s

    def wall_moves(self, changes: list[Change]) -> tuple[WallMove, ...]:
        now: dict[int, Tile] = {}  # of the cells that have changed

        def changed(names: list[str], old: Tile, new: Tile, step: int) -> list[int]:
            cells = [self._coordinates(name, -1) for name in names]
            for name, s in zip(names, cells, strict=True):
                if s < 0 or now.get(s, self.tiles[self.kinds[s]]) != old:
                    verb, what = ("opens", "a wall (#)") if old.wall else ("closes", "floor (.)")
                    raise InputError(
                        f"The change at step {step} {verb} {quote(name)}. Name a cell of the map "
                        f"that is {what} until then."
                    )
                now[s] = new
            return cells

        moves = list[WallMove]()
        for change in sorted(changes, key=lambda change: change.step):
            step = change.step
            if not (change.open or change.close) or (moves and moves[-1].step == step):
                raise InputError(f'Give step {step} one [[change]], with a key like open = ["A4"].')
            opened = changed(change.open, WALL, FLOOR, step)
            moves.append(WallMove(step, opened, changed(change.close, FLOOR, WALL, step)))
        return tuple(moves)

    def starts(self, start: str | None, moving: Bools) -> Ints:
        if start is None:
            starts = np.flatnonzero(np.array([tile.start for tile in self.tiles])[self.kinds])
        elif start.strip().lower() == "anywhere":
            starts = np.flatnonzero(self.is_floor & ~moving)
        else:
            starts = np.array([self.find(start, "start", self.is_floor)])
        has_cliff = any(tile.cliff is not None for tile in self.tiles)
        if not len(starts) and (has_cliff or not self.is_floor.any()):  # a fall leads to a start
            raise InputError(NO_START)
        return starts

    def arrows(self, policy: str) -> Bools:
        """A second map. Whatever is not an arrow leaves its cell to chance."""
        rows = split_map(policy, lambda cell: True, "policy").rows
        if (len(rows), len(rows[0])) != self.shape:
            raise InputError(
                f"policy is {len(rows[0])}x{len(rows)}. Make it {self.shape[1]}x{self.shape[0]}, "
                "like the map, with ^ > v or < on each floor cell."
            )
        drawn, kinds = _numbered(rows)
        strange = np.array([bool(cell.strip("".join(POINTERS) + "._")) for cell in drawn])
        for s in np.flatnonzero(strange[kinds] & self.is_floor).tolist():
            raise InputError(
                f"policy has {quote(drawn[kinds[s]])} at {self.cell(s)}. Use ^ > v < or ."
            )
        marked = np.array([[bool(set(cell) & set(way)) for way in POINTERS] for cell in drawn])
        return np.asarray(marked[kinds] & self.is_floor[:, None])

    def walls_between(self, pairs: list[str]) -> Walls:
        walls, width = set(self.drawn_walls), self.shape[1]
        for pair in pairs:
            names = re.split(r"[\s,|-]+", pair.strip(), maxsplit=2)
            cells = sorted(self.named.get(name, self._coordinates(name, -1)) for name in names)
            (y, x), (y2, x2) = divmod(cells[0], width), divmod(cells[-1], width)
            side = {(0, 1): EAST, (1, 0): SOUTH}.get((y2 - y, x2 - x))
            if len(cells) != 2 or cells[0] < 0 or side is None:
                raise InputError(
                    f"walls_between has {quote(pair)}. Name two cells of the map that share a "
                    'side, as in "A1 A2".'
                )
            walls.add((y, x, side))
        return frozenset(walls)

    def _hidden_exit(self) -> str:
        """Numbers that fill the map were meant as the rewards of floor cells."""
        if any(t.exit is None and not (t.wall or t.start) for t in self.tiles):
            return ""

        def beside(marked: Bools) -> Bools:
            m = np.pad(marked.reshape(self.shape), 1)
            return (m[:-2, 1:-1] | m[2:, 1:-1] | m[1:-1, :-2] | m[1:-1, 2:]).ravel()

        numbers = np.array([read_cell(letter) is not None for letter in self.letters])[self.kinds]
        exits = self.is_state & ~self.is_floor
        hidden = exits & beside(exits & numbers) & ~beside(self.is_floor)
        if not hidden.any():
            return ""
        first = self.cell(int(hidden.argmax()))
        return (
            f"Every number is an exit, so the map has no floor, and {first} "
            "lies behind other exits. Write . for floor. For a reward on every move, give "
            "--living-reward; for floor with its own reward, use [tiles] in TOML."
        )

    def described(self, starts: Ints, walls: Walls) -> Reading:
        exits = np.flatnonzero(self.is_state & ~self.is_floor).tolist()
        prizes = (f"{self.cell(s)} ({short(self.tiles[self.kinds[s]].exit or 0)})" for s in exits)
        facts = [
            f"{plural(self.shape[1], 'column')} and {plural(self.shape[0], 'row')}",
            listed("start", map(self.cell, starts), len(starts)),
            listed("exit", prizes, len(exits)),
            *[f"{plural(len(walls), 'wall')} between cells"] * bool(walls),
        ]
        doubt = self.reading.doubt or self._hidden_exit()
        return self.reading._replace(facts=tuple(facts), doubt=doubt)

    def jumps(self) -> Ints:
        targets = [
            -1 if tile.jump is None else self.find(tile.jump, f"tiles.{letter}.jump", self.is_state)
            for letter, tile in zip(self.letters, self.tiles, strict=True)
        ]
        return np.array(targets)[self.kinds]


def read_layout(file: GridFile) -> GridLayout:
    reader = _Reader(file)
    columns = reader.shape[1]
    wind = [0] * columns if file.wind is None else file.wind
    if len(wind) != columns:
        raise InputError(f"wind has {len(wind)} numbers. Give one for each of {columns} columns.")
    wall_moves, jumps = reader.wall_moves(file.change), reader.jumps()
    moving = _moving(wall_moves, len(jumps))
    starts, walls = reader.starts(file.start, moving), reader.walls_between(file.walls_between)
    reached = np.append(starts, jumps[jumps >= 0])
    for s in reached[moving[reached]].tolist():
        raise InputError(f"A change cannot close {reader.cell(s)}: a start or a jump leads there.")
    return GridLayout(
        reader.title,
        reader.shape,
        reader.letters,
        tuple(reader.tiles),
        reader.kinds,
        starts,
        jumps,
        {s: name for name, s in reader.named.items()},
        np.array(wind),
        None if file.policy is None else reader.arrows(file.policy),
        walls,
        reader.described(starts, walls),
        wall_moves,
    )
