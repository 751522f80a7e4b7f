"""A grid of cells. A cell is one unit wide, and rows are counted downwards."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba

from rlplay.core.arrays import Bools, Floats
from rlplay.core.board import Board, Cell, Terrain
from rlplay.core.numbers import plural
from rlplay.core.world import KING_OFFSETS
from rlplay.figures.sheet import DIM, INK, Sheet, best_of, shorten, write
from rlplay.lab.views import show, signed
from rlplay.worlds.cells import column_name

WIDEST, TALLEST, LARGEST_CELL = 8.0, 7.0, 0.95  # inches, as are the next two
LEAST_FOR_WEDGES, LEAST_FOR_NUMBERS = 0.5, 0.3
MOST_ARROWS, MOST_LABELS = 50, 26  # along a side
WAYS = np.array([complex(right, down) for down, right in KING_OFFSETS])
# Shapes that point east from the centre of a cell.
WEDGE = np.array([0, 0.5 - 0.5j, 0.5 + 0.5j])
POINTER = np.array([0.48, 0.38 - 0.08j, 0.38 + 0.08j])
ARROW = np.array([-0.025j, 0.2 - 0.025j, 0.2 - 0.11j, 0.4, 0.2 + 0.11j, 0.2 + 0.025j, 0.025j])
SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
FILLS = {Cell.WALL: "#4d525c", Cell.CLIFF: "#2a1018"}


def _centres(board: Board) -> Any:
    rows, columns = np.divmod(np.arange(len(board.cells)), board.shape[1])
    return columns + 1j * rows


def _polygons(axes: Axes, corners: Any, **style: Any) -> None:
    places: Any = np.stack([corners.real, corners.imag], axis=-1)
    axes.add_collection(PolyCollection(places, **style), autolim=False)


def _pointing(board: Board, marked: Bools, shape: Any) -> Any:
    """The shape, turned to each marked [cell, direction]."""
    cells, ways = np.nonzero(marked)
    return _centres(board)[cells, None] + (WAYS / abs(WAYS))[ways, None] * shape


def _parts(board: Board, marked: Bools) -> Any:
    """The part of the cell that shows each marked move: a wedge, or for a king a small square."""
    if not board.has_diagonals:
        return _pointing(board, marked, WEDGE)
    cells, ways = np.nonzero(marked)
    return _centres(board)[cells, None] + (WAYS[ways, None] + SQUARE) / 3


def _moves(sheet: Sheet, board: Board) -> Bools:
    """The cells in which it matters which way the agent goes."""
    moves = (board.cells == Cell.FLOOR) & (sheet.frame.world.action_counts[board.states] > 1)
    moves[list(board.jumps)] = False
    return np.asarray(moves)


def _best_ways(sheet: Sheet, board: Board) -> Bools:
    if (arrows := sheet.frame.shown.arrows) is None:
        return np.zeros((len(board.cells), len(board.compass)), bool)
    moves, tied = _moves(sheet, board), arrows.all(axis=1)
    if (moves & tied).any():
        sheet.notes.append("no mark: all actions tie")
    return np.asarray(arrows[:, board.compass] & (moves & ~tied)[:, None])


def _paint_wedges(sheet: Sheet, axes: Axes, board: Board, numbers: Floats, points: float) -> None:
    shown, split = sheet.frame.shown, np.broadcast_to(_moves(sheet, board)[:, None], numbers.shape)
    if shown.arrows is not None:
        sheet.notes.append(f"outlined: {sheet.frame.marked}")
    best, colours = _best_ways(sheet, board), sheet.colours(numbers[split])
    _polygons(axes, _parts(board, split), facecolors=colours, edgecolors="0.7", lw=0.3)
    _polygons(
        axes,
        _parts(board, best),
        facecolors="none",
        edgecolors=INK,
        lw=1.1,
        zorder=2.5,
        joinstyle="round",
    )
    offsets = WAYS / 3 if board.has_diagonals else np.array([-0.36j, 0.3, 0.37j, -0.3])
    places, size = _centres(board)[:, None] + offsets, 0.09 if board.has_diagonals else 0.112
    for z, x, bold in zip(places[split], numbers[split], best[split], strict=True):
        write(
            axes,
            z.real,
            z.imag,
            show(x, shown.scale, 5),
            points * size,
            weight="bold" if bold else "normal",
        )


def _paint_arrows(sheet: Sheet, axes: Axes, board: Board, numbered: bool) -> None:
    sheet.notes.append(f"arrows: {sheet.frame.marked}")
    best, every = _best_ways(sheet, board), 1
    if max(board.shape) > MOST_ARROWS:
        every = math.ceil(max(board.shape) / MOST_LABELS)
        centres = _centres(board)
        best &= (
            (centres.real % every == every // 2)
            & (centres.imag % every == min(every, board.shape[0]) // 2)
        )[:, None]
        sheet.notes.append(f"an arrow in every {every} rows and columns")
    shape = POINTER if numbered else ARROW * every
    _polygons(axes, _pointing(board, best, shape), facecolors=INK, lw=0, zorder=3)


def _paint_text(sheet: Sheet, axes: Axes, board: Board, plain: Bools, points: float) -> None:
    """`plain` marks the cells that show one number."""
    shown, world, small = sheet.frame.shown, sheet.frame.world, max(4.5, points * 0.125)
    marks = dict(board.marks)
    if ride := board.ride:
        for at, word in ((ride.passenger, "passenger"), (ride.destination, "destination")):
            if at is not None:
                sheet.notes.append(f"{word} at {marks.get(at, at)}")
    for cell, (z, s) in enumerate(zip(_centres(board), board.states.tolist(), strict=True)):
        x, y, kind, count = z.real, z.imag, board.cells[cell], int(world.action_counts[s])
        if kind == Cell.CLIFF:
            write(axes, x, y, signed(board.prizes[cell]), points * 0.2, color="white")
        if kind not in (Cell.FLOOR, Cell.EXIT):
            continue
        above, below = "", ""
        if kind == Cell.EXIT and (not count or shown.view == "policy"):
            prize = signed(board.prizes[cell]) if board.prizes[cell] else ""
            word = "goal" if board.terrain[cell] == Terrain.GOAL else "end"
            write(axes, x, y, f"{word}\n{prize}".strip(), points * 0.19, weight="bold")
        elif plain[cell]:
            write(axes, x, y, show(shown.by_state[cell], shown.scale, 6), points * 0.175)
            above = f"exit {signed(board.prizes[cell])}" if kind == Cell.EXIT else ""
            below = "" if shown.true is None else f"({show(shown.true[cell], shown.scale, 6)})"
        if cell in board.jumps:
            above = f"to {board.jumps[cell]}"
        if kind == Cell.FLOOR and count > len(board.compass):
            others = (a for a in best_of(shown.arrows, cell, count) if a not in board.compass)
            above = shorten(",".join(world.symbol(s, a) for a in others), 10)
        for words, down in ((above, -0.23), (below, 0.23)):
            if words:
                write(axes, x, y + down, words, small)
        if cell in marks:
            box = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": DIM, "lw": 0.4}
            corner = 0.36 * (not board.has_diagonals or plain[cell] or shown.by_action is None)
            write(axes, x - corner, y - corner, marks[cell], small, weight="bold", bbox=box)


def _paint_terrain(sheet: Sheet, axes: Axes, board: Board, points: float) -> None:
    centres, exits = _centres(board), board.cells == Cell.EXIT
    size = 0.88 if points > 6 or exits.sum() > MOST_LABELS else 6 / points  # large enough to find
    _polygons(
        axes,
        centres[exits, None] + SQUARE * size,
        facecolors="none",
        edgecolors=INK,
        lw=min(0.8, points * size / 8),
    )
    if (mud := centres[board.terrain == Terrain.MUD]).size:
        axes.scatter(
            mud.real + 0.34, mud.imag + 0.36, (points * 0.16) ** 2, INK, marker="$≈$", lw=0
        )
        sheet.notes.append("≈ mud")
    fences = [centres[cell] + SQUARE[1:3] for cell in board.fences]
    fences += [centres[cell] + SQUARE[2:] for cell in board.south_fences]
    lines = [np.stack([ends.real, ends.imag], axis=1) for ends in fences]
    axes.add_collection(
        LineCollection(lines, colors=INK, lw=min(3, points / 6), zorder=3, capstyle="round")
    )
    sheet.notes += ["slippery ice"] * board.icy
    if board.is_windy:
        sheet.notes.append("▲▼ wind")
        for x, gust in enumerate(board.wind.tolist()):
            if gust:
                write(
                    axes,
                    x,
                    board.shape[0] - 0.42,
                    f"{'▲' if gust > 0 else '▼'}{abs(gust)}",
                    min(8, points * 0.4),
                    va="top",
                )


def _paint_edges(axes: Axes, board: Board, x: Floats, y: Floats) -> None:
    rows, columns = board.shape
    if max(rows, columns) <= MOST_ARROWS:
        colour, width = ("0.3", 0.8) if board.has_diagonals else ("0.55", 0.5)
        axes.vlines(x, y[0], y[-1], colour, lw=width)
        axes.hlines(y, x[0], x[-1], colour, lw=width)
    every = math.ceil(max(rows, columns) / MOST_LABELS)
    across, down = (range(0, size * board.labelled, every) for size in (columns, rows))
    axes.set_xticks(across, [column_name(column) for column in across])
    axes.set_yticks(down, [str(row + 1) for row in down])
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelcolor=DIM)
    axes.set(xlim=(x[0], x[-1]), ylim=(y[-1], y[0]))


def paint(sheet: Sheet, board: Board) -> None:
    shown, world, (rows, columns) = sheet.frame.shown, sheet.frame.world, board.shape
    side = min(LARGEST_CELL, WIDEST / columns, TALLEST / rows)
    axes, points = (
        sheet.axes(side * columns, side * rows, below=0.1 + 0.15 * board.is_windy, above=0.1),
        side * 72,
    )
    x, y = np.arange(columns + 1.0) - 0.5, np.arange(rows + 1.0) - 0.5
    plain = np.isin(board.cells, (Cell.FLOOR, Cell.EXIT))
    numbers = np.where(plain, shown.by_state, np.nan)
    colours = sheet.colours(numbers)
    for kind, colour in FILLS.items():
        colours[board.cells == kind] = to_rgba(colour)
    sheet.cells(axes, x, y, colours.reshape(rows, columns, 4))
    sheet.notes.append(shown.about)
    numbered = side >= LEAST_FOR_NUMBERS and shown.view != "policy"
    if not numbered:
        sheet.hatch_negative(axes, x, y, numbers.reshape(rows, columns))
    if shown.by_action is not None and side >= LEAST_FOR_WEDGES:
        _paint_wedges(sheet, axes, board, shown.by_action[:, board.compass], points)
        plain &= ~_moves(sheet, board)
        sheet.notes += ["only the four moves are shown"] * (world.width > len(board.compass))
    else:
        if shown.by_action is not None:
            sheet.notes.append("a cell's total" if shown.view == "visits" else "a cell's largest")
        if shown.arrows is not None:
            _paint_arrows(sheet, axes, board, numbered)
    if side >= LEAST_FOR_NUMBERS:
        _paint_text(sheet, axes, board, plain & numbered, points)
        sheet.notes += ["in brackets: the true value"] * (shown.true is not None)
    if shown.right is not None:
        wrong = _centres(board)[shown.wrong & _moves(sheet, board)] + (0.35 - 0.35j) * numbered
        axes.scatter(
            wrong.real,
            wrong.imag,
            (points * (0.12 if numbered else 0.5)) ** 2,
            INK,
            marker="x",
            lw=min(1, points / 12),
        )
        sheet.notes.append(f"× {plural(len(wrong), 'wrong arrow')}")
    if len(route := [world.cell(s) for s in shown.route if board.states[world.cell(s)] == s]) > 1:
        line = _centres(board)[route]
        axes.plot(
            line.real,
            line.imag,
            color=INK,
            alpha=0.25,
            lw=max(1.5, points / 8),
            solid_capstyle="round",
        )
        sheet.notes.append("line: likeliest route")
    _paint_terrain(sheet, axes, board, points)
    _paint_edges(axes, board, x, y)
    sheet.key(axes)
