"""What commands with no screen print."""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence

import click
import msgspec

from rlplay.cli.long_jobs import run_with_progress
from rlplay.core import progress
from rlplay.core.arrays import Bools, Floats
from rlplay.core.board import Board, Cell
from rlplay.core.numbers import fit, fixed
from rlplay.core.world import World, arrow_text
from rlplay.lab.by_state import BLOCK, ByState
from rlplay.lab.catalogue import built_in_names
from rlplay.lab.level import Level
from rlplay.tui.theme import Theme
from rlplay.worlds.cells import column_name

MOST_ROWS, MOST_COLUMNS = 60, 16  # past these, a grid is printed as arrows, or cut short
MOST_ARROW_COLUMNS = 150
LETTERS = {Cell.WALL: "#", Cell.CLIFF: "C", Cell.EXIT: "E"}


def _table_pieces(key: str, table: ByState[object]) -> Iterator[bytes]:
    yield b"{"
    for i, block in enumerate(table.blocks()):
        progress.report(f"Writing {key}", i * BLOCK / len(table))
        if i:
            yield b","
        yield msgspec.json.encode(block)[1:-1]
    yield b"}"


def _pieces(key: str, value: object) -> Iterator[bytes]:
    """msgspec writes a number that is not finite as null."""
    if isinstance(value, ByState):
        yield from _table_pieces(key, value)
    elif isinstance(value, dict) and any(isinstance(part, ByState) for part in value.values()):
        for i, (name, part) in enumerate(value.items()):
            yield (b"," if i else b"{") + msgspec.json.encode(name) + b":"
            yield from _pieces(name, part)
        yield b"}"
    else:
        yield msgspec.json.encode(value)


def _escaped(piece: bytes) -> bytes:
    """ASCII means the same in any encoding, and Windows reads a program's output as cp1252."""
    if piece.isascii():
        return piece
    return re.sub(rb"[\x80-\xff]+", lambda text: json.dumps(text[0].decode())[1:-1].encode(), piece)


def print_json(value: object, ascii: bool = True) -> None:
    """A large table is written a block at a time."""

    def write() -> None:
        sys.stdout.buffer.writelines(map(_escaped, _pieces("", value)))
        sys.stdout.buffer.write(b"\n")
        sys.stdout.buffer.flush()

    if sys.stdout.isatty():  # a line of progress would garble it
        write()
    else:
        run_with_progress(write, ascii)


def plot_width(widest: int) -> int:
    return min(widest, max(40, shutil.get_terminal_size().columns - 2))


class Printer:
    def __init__(self, theme: Theme) -> None:
        self.theme = theme

    def say(self, text: str = "", bold: bool = False) -> None:
        text = self.theme.spell(text)
        click.echo(click.style(text, bold=True) if bold else text, color=self.theme.depth != "none")

    def reading(self, level: Level) -> None:
        """How a user's file was read."""
        if level.reading.text and level.name not in built_in_names():
            self.say(level.reading.text + "\n")

    def table(self, rows: Iterable[Sequence[str]], left: int = 1, more: int = 0) -> None:
        """The first row is the head, and the first `left` columns are text."""
        from rich.cells import cell_len

        cells = [[self.theme.spell(cell) for cell in row] for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        for y, row in enumerate(cells):
            padded = []
            for x, (cell, width) in enumerate(zip(row, widths, strict=True)):
                gap = " " * (width - cell_len(cell))
                padded.append(cell + gap if x < left else gap + cell)
            self.say("  ".join(padded).rstrip(), bold=y == 0)
        if more > 0:
            self.say(f"… and {more:,} more. --json prints them all.")

    def _grid(self, board: Board, v: Floats, best: Bools) -> None:
        height, width = board.shape

        def arrows(s: int) -> str:
            marked = arrow_text(best[s])
            # Spelled alone: between spaces, ASCII would make it a bar, which looks like a wall.
            return self.theme.spell("·") if len(marked) == len(board.compass) else marked

        def letter(s: int) -> str:
            if board.cells[s] != Cell.FLOOR:
                return LETTERS[Cell(board.cells[s])]
            return arrows(s) if len(self.theme.spell(arrows(s))) == 1 else "+"

        def cell(s: int) -> str:
            kind = board.cells[s]
            if kind in (Cell.WALL, Cell.CLIFF):
                return "####" if kind == Cell.WALL else "cliff"
            number = fixed(v[s], 4 if width <= 6 else 2)
            room = 3 if board.has_diagonals else 2
            return f"[{number}]" if kind == Cell.EXIT else f"{number} {arrows(s):<{room}}"

        def with_walls(y: int, cells: list[str], lines: list[str]) -> Iterator[list[str]]:
            """The row; then the walls under it, if it has any."""
            states = range(y * width, y * width + len(cells))
            if not board.has_fences:
                yield cells
                return
            east = ("|" if s in board.fences else " " for s in states)
            yield [part for pair in zip(cells, east, strict=True) for part in pair]
            south = [
                line if s in board.south_fences else " "
                for s, line in zip(states, lines, strict=True)
            ]
            if "".join(south).strip():
                yield [part for line in south for part in (line, " ")]

        shown = range(min(height, MOST_ROWS))
        if width > MOST_COLUMNS:
            columns = range(min(width, MOST_ARROW_COLUMNS // (1 + board.has_fences)))
            for y in shown:
                letters = [letter(y * width + x) for x in columns]
                for row in with_walls(y, letters, ["-"] * len(letters)):
                    self.say("".join(row).rstrip())
            self.say("Arrows only, from the top left (+ a tie, E an exit). --json prints all.")
        else:
            gap = [""] * board.has_fences
            rows = [["", *(part for x in range(width) for part in (column_name(x) + "   ", *gap))]]
            for y in shown:
                cells = [cell(y * width + x) for x in range(width)]
                drawn = with_walls(y, cells, ["-" * max(map(len, cells))] * width)
                rows += ([label, *row] for label, row in zip((str(y + 1), ""), drawn, strict=False))
            self.table(rows, more=(height - MOST_ROWS) * width)

    def _arms(self, world: World, by_action: dict[str, Floats]) -> None:
        def number(symbol: str, a: int) -> str:
            x = by_action[symbol][0, a]
            return fit(x, 12, 0, sign=False) if symbol == "N" else fit(x, 12, 4)

        arms = enumerate(world.actions(0))
        rows = ([name, *(number(symbol, a) for symbol in by_action)] for a, name in arms)
        self.table([["action", *by_action], *rows])

    def _states(self, world: World, v: Floats, best: Bools) -> None:
        def row(s: int) -> list[str]:
            actions = ", ".join(world.symbol(s, a) for a in best[s].nonzero()[0][:10])
            no_best = "-" if world.action_counts[s] else "(terminal)"
            return [world.name(s), actions or no_best, fixed(v[s], 4)]

        rows = map(row, world.states[:MOST_ROWS].tolist())
        head = ["state", "action", "value"]
        self.table([head, *rows], left=2, more=len(world.states) - MOST_ROWS)

    def values(self, world: World, v: Floats, best: Bools, by_action: dict[str, Floats]) -> None:
        """A grid of values and best actions, or a row for each state; for a bandit, each arm."""
        if world.map_shape and (board := world.board(0)):
            self._grid(board, v, best)
        elif len(world.states) == 1:
            self._arms(world, by_action)
        else:
            self._states(world, v, best)


def note_if_cut_off(level: Level, ascii: bool) -> None:
    """On stderr, for where stdout has no place for it."""
    if remark := run_with_progress(lambda: level.cut_off, ascii):
        click.echo(remark, err=True)
