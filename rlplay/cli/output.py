"""What commands with no screen print."""

import sys
from collections.abc import Iterable, Sequence

import click
import msgspec

from rlplay.core.arrays import Bools, Floats
from rlplay.core.board import Board, Cell
from rlplay.core.numbers import fit, fixed
from rlplay.core.world import ARROWS, World
from rlplay.tui.look import Look
from rlplay.worlds.cells import column_name
from rlplay.worlds.grid import Grid

MOST_ROWS, MOST_COLUMNS = 60, 16  # past these, a grid is printed as arrows, or cut short
MOST_ARROW_COLUMNS = 150


def print_json(value: object) -> None:
    """msgspec writes a number that is not finite as null."""
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


class Printer:
    def __init__(self, look: Look) -> None:
        self.look = look

    def say(self, text: str = "", bold: bool = False) -> None:
        text = self.look.spell(text)
        click.echo(click.style(text, bold=True) if bold else text, color=self.look.depth != "none")

    def table(self, rows: Iterable[Sequence[str]], left: int = 1, more: int = 0) -> None:
        """The first row is the head, and the first `left` columns are text."""
        from rich.cells import cell_len

        cells = [[self.look.spell(cell) for cell in row] for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        for y, row in enumerate(cells):
            gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
            padded = (
                c + gap if x < left else gap + c
                for x, (c, gap) in enumerate(zip(row, gaps, strict=True))
            )
            self.say("  ".join(padded).rstrip(), bold=y == 0)
        if more > 0:
            self.say(f"… and {more:,} more. --json prints them all.")

    def _grid(self, board: Board, v: Floats, best: Bools) -> None:
        height, width = board.shape

        def arrows(s: int) -> str:
            marked = "".join(ARROWS[d] for d in (3, 0, 2, 1) if best[s, d])
            return "·" if len(marked) == 4 else marked

        def cell(s: int) -> str:
            kind = board.cells[s]
            if width > MOST_COLUMNS:
                return " #CE"[kind] if kind else arrows(s) if len(arrows(s)) == 1 else "+"
            if kind in (Cell.WALL, Cell.CLIFF):
                return "####" if kind == Cell.WALL else "cliff"
            number = fixed(v[s], 4 if width <= 6 else 2)
            return f"[{number}]" if kind == Cell.EXIT else f"{number} {arrows(s):<2}"

        rows = [
            [cell(y * width + x) for x in range(min(width, MOST_ARROW_COLUMNS))]
            for y in range(min(height, MOST_ROWS))
        ]
        if width > MOST_COLUMNS:
            for row in rows:
                self.say("".join(row))
            self.say("Arrows only, from the top left (+ a tie, E an exit). --json prints all.")
        else:
            head = ["", *(column_name(x) + "   " for x in range(width))]
            self.table(
                [head, *([str(y), *row] for y, row in enumerate(rows, 1))],
                more=(height - MOST_ROWS) * width,
            )

    def values(self, world: World, v: Floats, best: Bools, by_action: dict[str, Floats]) -> None:
        """A grid of values and best actions, or a row for each state; for a bandit, each arm."""
        if isinstance(world, Grid):
            return self._grid(world.board(0), v, best)
        if len(world.states) == 1:
            arms = enumerate(world.actions(0))
            rows = [
                [
                    name,
                    *(
                        fit(x[0, a], 12, 0 if k == "N" else 4, k != "N")
                        for k, x in by_action.items()
                    ),
                ]
                for a, name in arms
            ]
            return self.table([["action", *by_action], *rows])
        rows = [
            [
                world.name(s),
                ", ".join(world.symbol(s, a) for a in best[s].nonzero()[0][:10]) or "(terminal)",
                fixed(v[s], 4),
            ]
            for s in world.states[:MOST_ROWS].tolist()
        ]
        return self.table(
            [["state", "action", "value"], *rows], left=2, more=len(world.states) - MOST_ROWS
        )
