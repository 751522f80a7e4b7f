"""A grid as an HTML table, which is both its picture and its numbers."""

from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.board import Board, Cell, Terrain
from rlplay.core.numbers import fixed, short
from rlplay.core.world import World, arrow_text
from rlplay.lab import html
from rlplay.worlds.cells import column_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS, MOST_COLUMNS = 20, 20
# Blue and orange, which colour-blind readers can tell apart. Dark text is readable on all.
WHITE, GAIN, LOSS = np.array([(255, 255, 255), (110, 175, 230), (245, 160, 90)])
WALL, CLIFF, MUD = (85, 85, 85), (190, 190, 190), (225, 210, 180)
CELL = "min-width:2.6em;height:2.8em;padding:1px 3px;text-align:center;line-height:1.25;color:#111"


def _colours(board: Board, numbers: Floats) -> Ints:
    size = np.abs(np.where(np.isfinite(numbers), numbers, 0))
    share = (size / (size.max() or 1))[:, None]
    colours: Ints = (WHITE + share * (np.where(numbers[:, None] > 0, GAIN, LOSS) - WHITE)).astype(
        int
    )
    colours[(size == 0) & board.mud] = MUD
    colours[board.cells == Cell.WALL], colours[board.cells == Cell.CLIFF] = WALL, CLIFF
    return colours


def _whole_map(colours: Ints) -> "Figure":
    from matplotlib.figure import Figure

    rows, columns, _ = colours.shape
    figure = Figure(figsize=(6, min(6, 1 + 5 * rows / columns)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(colours.astype(np.uint8), extent=(0.5, columns + 0.5, rows + 0.5, 0.5))
    axes.set(xlabel="Column", ylabel="Row")
    return figure


def _borders(board: Board, cell: int) -> str:
    thin = "2px solid #111" if board.cells[cell] == Cell.EXIT else "1px solid #ccc"
    fences = {"right": board.fences, "bottom": board.south_fences}
    thick = (f";border-{side}:4px solid #555" for side in fences if cell in fences[side])
    return f"border:{thin}{''.join(thick)}"


def grid(
    world: World, board: Board, v: Floats | None, greedy: Callable[[Ints], Bools] | None
) -> str:
    """`v` has a value for each cell. With none, it shows only the map."""
    rows, columns = board.shape
    shown = np.arange(rows * columns).reshape(board.shape)[:MOST_ROWS, :MOST_COLUMNS]
    is_state = (board.cells != Cell.WALL) & (board.cells != Cell.CLIFF)
    ends = (board.terrain == Terrain.GOAL) * 1.0 - (board.terrain == Terrain.HOLE)
    colours = _colours(board, ends if v is None else np.where(is_state, v, 0))

    def lines(cell: int) -> list[str]:
        s, kind, mark = int(board.states[cell]), board.cells[cell], board.marks.get(cell, "")
        if kind == Cell.WALL:
            return []
        if kind == Cell.CLIFF or (v is None and kind == Cell.EXIT):
            return ["cliff" if kind == Cell.CLIFF else "exit", short(board.prizes[cell])]
        if v is None:
            return [mark, f"to {board.jumps[cell]}" if cell in board.jumps else ""]
        best = "exit" if kind == Cell.EXIT else ""
        if greedy and not best and world.action_counts[s]:
            actions = np.flatnonzero(greedy(np.array([s]))[0]).tolist()
            moves = arrow_text([a in actions for a in board.compass])
            others = [world.symbol(s, a) for a in actions if a not in board.compass]
            best = moves + "".join(f" {name}" for name in others)
            best = "any" if len(actions) == world.action_counts[s] > 1 else best
        return [fixed(v[cell], sign=False), f"{mark} {best}".strip()]

    def td(cell: int) -> str:
        style = f"{CELL};background:#{bytes(colours[cell].tolist()).hex()};{_borders(board, cell)}"
        return f'<td style="{style}">{"<br>".join(map(escape, filter(None, lines(cell))))}</td>'

    def headings(texts: list[str]) -> str:
        return "".join(f'<th style="text-align:center;padding:2px 4px">{x}</th>' for x in texts)

    body = [
        headings([str(y + 1) * board.labelled]) + "".join(map(td, row))
        for y, row in enumerate(shown.tolist())
    ]
    if board.labelled:
        body.insert(0, headings(["", *map(column_name, range(shown.shape[1]))]))
    if board.is_windy:
        body.append(headings(["wind", *map(str, board.wind[:MOST_COLUMNS])]))
    table = "".join(f'<tr style="background:none">{row}</tr>' for row in body)
    table = f'<table style="border-collapse:collapse;table-layout:auto">{table}</table>'
    if shown.shape == board.shape:
        return table
    part = f"The top left {shown.shape[0]} × {shown.shape[1]} of {rows:,} × {columns:,} cells:"
    whole = html.picture(lambda: _whole_map(colours.reshape(rows, columns, 3)), "The whole map")
    return whole + html.note(part) + table
