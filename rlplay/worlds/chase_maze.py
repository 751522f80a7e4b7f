"""A chase's maze as its file draws it, and the distances in it."""

import textwrap
from itertools import takewhile
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Ints, read_only
from rlplay.core.compiling import FEW_LOOPS, compilable, quickest
from rlplay.core.errors import InputError, quote
from rlplay.core.numbers import plural
from rlplay.core.reading import Reading, listed
from rlplay.core.world import OFFSETS
from rlplay.worlds.cells import MOST_CELLS_A_SIDE, cell_name
from rlplay.worlds.map_text import map_lines, refuse_ragged

MOST_OPEN_CELLS = 3000  # the distance between every two is kept
MOST_GHOSTS = 16
EMPTY, DOT, CAPSULE = range(3)
CELLS, NUMBERED_GHOSTS = "%# .oOPpGg", "1234"
FAR = 30_000
Shorts = NDArray[np.int16]


class ChaseFile(msgspec.Struct):
    map: str


class Maze(NamedTuple):
    """A place is the number of an open cell."""

    cell: Ints  # of each place, in reading order
    exits: Ints  # how many ways lead out of it
    way: Ints  # [place, action]: the direction
    to: Ints  # [place, action]
    food: Ints  # at the start
    start: int
    homes: Ints  # of the ghosts
    distance: Shorts  # [place, place]
    nearest: Shorts  # [place]: every place, nearest first
    depth: Ints  # how far into a dead end it lies
    mouth: Ints  # where that dead end opens


@compilable
def _measure(exits: Ints, to: Ints, distance: Shorts, nearest: Shorts) -> None:
    for source in range(len(exits)):
        distance[source, source], nearest[source, 0], found = 0, source, 1
        for head in range(len(exits)):
            place = nearest[source, head]
            for a in range(exits[place] if head < found else 0):
                if distance[source, to[place, a]] == FAR:
                    distance[source, to[place, a]] = distance[source, place] + 1
                    nearest[source, found] = to[place, a]
                    found += 1


def _dead_ends(exits: Ints, to: Ints) -> tuple[Ints, Ints]:
    """Remove dead ends until only loops are left, and then add them back in reverse."""
    left = [set(around[:count].tolist()) for around, count in zip(to, exits, strict=True)]
    ends, pruned = [place for place, around in enumerate(left) if len(around) == 1], []
    while ends:
        place = ends.pop(0)
        if left[place]:
            parent = left[place].pop()
            left[parent].remove(place)
            pruned.append((place, parent))
            if len(left[parent]) == 1:
                ends.append(parent)
    depth, mouth = np.zeros(len(left), np.int64), np.arange(len(left))
    for place, parent in reversed(pruned):
        depth[place], mouth[place] = depth[parent] + 1, mouth[parent]
    return depth, mouth


def _is_caption(line: str) -> bool:
    """A title or a note, rather than a row with a mistyped cell."""
    strange = set(line[:200]) - set(CELLS + NUMBERED_GHOSTS * ("." in line))
    has_walls = "%" in line or "#" in line
    return sum(map(str.isalpha, strange)) > 2 if has_walls else bool(strange)


def _without_long_walls(rows: list[str]) -> list[str]:
    """More wall beyond the wall at the right changes nothing."""
    width = min(map(len, rows), default=0)
    return [row if row[width - 1 :].strip("%#") else row[:width] for row in rows]


def _rows(text: str) -> tuple[list[str], Reading]:
    lines = [row for line in map_lines(text) if (row := line.rstrip())]
    titles, notes = list(takewhile(_is_caption, lines)), list[str]()
    del lines[: len(titles)]
    # One word under a maze is more likely a mistyped row than a note.
    while lines and " " in lines[-1].strip() and _is_caption(lines[-1]) and "%" not in lines[-1]:
        notes.append(lines.pop())
    for mark in ",;\t":  # from a spreadsheet, where an empty cell is a space
        if lines and all(mark in line.strip() for line in lines):
            filled = (line.strip(" ") for line in lines if line.strip(mark))
            lines = ["".join(cell or " " for cell in line.split(mark)) for line in filled]
    rows = textwrap.dedent("\n".join(lines)).splitlines()
    open_cells = sum(len(row) - row.count("%") - row.count("#") for row in rows)
    side = MOST_CELLS_A_SIDE
    if open_cells > MOST_OPEN_CELLS or max(len(rows), *map(len, rows), 0) > side:
        raise InputError(
            f"A chase is limited to {MOST_OPEN_CELLS:,} open cells, within {side}x{side}."
        )
    typed, rows = rows, _without_long_walls(rows)
    if len(set(map(len, rows))) > 1:
        refuse_ragged(typed)
    for y, row in enumerate(rows):
        for x, letter in enumerate(row):
            if letter not in CELLS + NUMBERED_GHOSTS:
                raise InputError(
                    f"Unknown cell {quote(letter)} at {cell_name(y, x)}. In a chase, a cell is "
                    "% (wall), . (dot), o (capsule), P (player), G or 1 to 4 (ghost), or a space."
                )
    skipped = ("walls beyond the right edge",) * (rows != typed)
    ghosts = str.maketrans(dict.fromkeys(NUMBERED_GHOSTS, "G"))
    reading = Reading("a chase", (), (*titles, *notes[::-1]), skipped)
    return [row.upper().translate(ghosts) for row in rows], reading


def _passages(spots: list[tuple[int, int]]) -> tuple[Ints, Ints, Ints]:
    """`Maze.exits`, `way` and `to`, from the row and column of each place."""
    places = {spot: place for place, spot in enumerate(spots)}
    exits = np.zeros(len(spots), np.int64)
    way, to = np.zeros((len(spots), 4), np.int64), np.zeros((len(spots), 4), np.int64)
    for place, (y, x) in enumerate(spots):
        for direction, (dy, dx) in enumerate(OFFSETS):
            if (y + dy, x + dx) in places:
                a = exits[place]
                way[place, a], to[place, a] = direction, places[y + dy, x + dx]
                exits[place] += 1
    return exits, way, to


def read_maze(file: ChaseFile) -> tuple[tuple[int, int], Maze, Reading]:
    rows, reading = _rows(file.map)
    letters = {(y, x): c for y, row in enumerate(rows) for x, c in enumerate(row) if c not in "%#"}
    spots, kinds = list(letters), np.array(list(letters.values()), str)
    players, homes, dots = (np.flatnonzero(kinds == letter) for letter in "PG.")
    if len(players) != 1 or not len(dots) or len(homes) > MOST_GHOSTS:
        raise InputError(f"A chase needs one P, at least one dot, and at most {MOST_GHOSTS} G.")
    exits, way, to = _passages(spots)
    size = len(spots)
    distance, nearest = np.full((size, size), FAR, np.int16), np.zeros((size, size), np.int16)
    args = exits, to, distance, nearest
    quickest(_measure, args, size * size * 2e-6, FEW_LOOPS)(*args)
    for dot in dots:
        if distance[players[0], dot] == FAR:
            raise InputError(
                f"The dot at {cell_name(*spots[dot])} cannot be reached. Open a way to it."
            )
    maze = Maze(
        np.array([y * len(rows[0]) + x for y, x in spots]),
        exits,
        way,
        to,
        np.select([kinds == ".", kinds == "O"], [DOT, CAPSULE], EMPTY),
        int(players[0]),
        np.array(homes),
        distance,
        nearest,
        *_dead_ends(exits, to),
    )
    for part in maze:
        if isinstance(part, np.ndarray):
            read_only(part)
    facts = (
        f"{plural(len(rows[0]), 'column')} and {plural(len(rows), 'row')}",
        f"start {cell_name(*spots[players[0]])}",
        listed("ghost", (cell_name(*spots[home]) for home in homes), len(homes)),
        plural(len(dots), "dot"),
    )
    return (len(rows), len(rows[0])), maze, reading._replace(facts=facts)
