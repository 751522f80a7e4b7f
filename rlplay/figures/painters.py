"""A painter for each kind of picture. The longer ones have their own modules."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.patches import Circle, Polygon, Wedge

from rlplay.core.board import Board
from rlplay.core.numbers import fit
from rlplay.core.picture import Arms, Drawing, MazeScene, Point
from rlplay.figures import graph, grid, point
from rlplay.figures.frame import MOST_ROWS, Frame, Losses, Rows
from rlplay.figures.page import Page
from rlplay.figures.sheet import BLUE, DIM, INK, ORANGE, Sheet, shorten, write
from rlplay.lab.gym_render import COLOURS

PAINTS = {paint: f"#{colour:06x}" for paint, colour in COLOURS.items()}
MOST_NUMBERED_ARMS = 16
GHOST = np.array(
    [
        *(0.38 * np.exp(-1j * np.linspace(0, np.pi, 12))),
        *(np.linspace(-0.38, 0.38, 7) + 1j * np.resize([0.4, 0.25], 7)),
    ]
)


def _paint_arms(sheet: Sheet, _: Arms) -> None:
    frame, names = sheet.frame, sheet.frame.world.actions(0)
    (symbol, bars), places = next(iter(frame.arms.items())), np.arange(len(names))
    bars = np.where(np.isfinite(bars), bars, 0)
    rows = frame.arms if len(names) <= MOST_NUMBERED_ARMS else {}
    axes = sheet.axes(
        min(7.5, max(3.5, 0.6 * len(names))), 2.8, left=0.6, below=0.35 + 0.17 * len(rows)
    )
    margin = 0.08 * (frame.high - frame.low) or 1
    axes.bar(places, bars, 0.7, color=np.where(bars < 0, ORANGE, BLUE).tolist(), label=symbol)
    if "bonus" in frame.arms:
        bonus = np.minimum(frame.arms["bonus"], frame.high + margin - bars)
        axes.bar(places, bonus, 0.3, bottom=bars, fill=False, hatch="....", ec=DIM, lw=0.5)
        sheet.notes.append("dotted: bonus")
    if "true" in frame.arms:
        axes.hlines(frame.arms["true"], places - 0.42, places + 0.42, INK, lw=1.8)
        sheet.notes.append("line: true mean")
    axes.axhline(0, color=DIM, lw=0.6)
    named = places[:: 1 + (len(names) - 1) // MOST_NUMBERED_ARMS].tolist()
    axes.set_xticks(named, [shorten(names[a], max(6, 44 // len(named))) for a in named])
    axes.set(
        ylabel=symbol, xlim=(-0.6, len(names) - 0.4), ylim=(frame.low - margin, frame.high + margin)
    )
    axes.spines[["top", "right"]].set_visible(False)
    for at, (head, numbers) in enumerate(rows.items()):
        y, under = -(0.35 + 0.17 * at) / 2.8, axes.get_xaxis_transform()
        write(
            axes,
            -0.6,
            y,
            "pulls" if head == "N" else head,
            7.5,
            ha="right",
            color=DIM,
            transform=under,
        )
        for a, x in enumerate(numbers):
            write(
                axes,
                a,
                y,
                fit(x, 7, 0 if head == "N" else 3, sign=head in ("Q", "true")),
                7.5,
                transform=under,
            )
    sheet.notes.insert(0, f"bar: {symbol} of each arm")


def _paint_maze(sheet: Sheet, maze: MazeScene) -> None:
    rows, columns = maze.shape
    side = min(0.4, 7 / columns, 6 / rows)
    axes, colours = (
        sheet.axes(side * columns, side * rows, left=0),
        np.tile([0.16, 0.27, 0.55], (rows * columns, 1)),
    )
    colours[maze.open_cells] = 1
    sheet.cells(
        axes,
        np.arange(columns + 1.0) - 0.5,
        np.arange(rows + 1.0) - 0.5,
        colours.reshape(rows, columns, 3),
    )
    axes.scatter(maze.dots % columns, maze.dots // columns, (side * 12) ** 2, DIM, lw=0)
    for cell in maze.capsules.tolist():
        axes.add_artist(Circle(divmod(cell, columns)[::-1], 0.22, fc="white", ec=INK, zorder=2))
    axes.add_artist(
        Wedge(
            divmod(maze.player, columns)[::-1], 0.4, 30, 330, fc=PAINTS["agent"], ec=INK, zorder=3
        )
    )
    for ghost in maze.ghosts:
        y, x = divmod(ghost.cell, columns)
        colour = PAINTS["sky" if ghost.scared else "red"]
        axes.add_artist(
            Polygon(np.stack([x + GHOST.real, y + GHOST.imag], axis=1), fc=colour, ec=INK, zorder=3)
        )
        write(
            axes, x, y, str(ghost.scared or "••"), side * 22, color=INK if ghost.scared else "white"
        )
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
    axes.set_axis_off()
    sheet.notes += ["ring: capsule", "number on a ghost: the moves for which it stays scared"]


def _paint_drawing(sheet: Sheet, drawing: Drawing) -> None:
    left, bottom, right, top = drawing.window
    unit = min(6 / (right - left), 4 / (top - bottom))  # inches
    axes = sheet.axes(unit * (right - left), unit * (top - bottom), left=0)
    axes.set(
        xlim=(left, right),
        ylim=(bottom, top),
        xticks=[],
        yticks=[],
        facecolor=PAINTS[drawing.background],
    )
    for paint, places, width in drawing.shapes:
        if width:
            axes.plot(
                *np.array(places).T,
                color=PAINTS[paint],
                lw=width * unit * 72,
                solid_capstyle="round",
                zorder=1,
            )
        else:
            edge, thick = (INK, 0.8) if paint == "agent" else (PAINTS[paint], 0.2)  # for grey
            axes.add_artist(Polygon(np.array(places), fc=PAINTS[paint], ec=edge, lw=thick))
    for _, (x, y), text in drawing.labels:
        if left < x < right:
            box = {"boxstyle": "round,pad=0.2", "fc": "white", "lw": 0}  # its paint may be too pale
            write(axes, x, y, text, 8, bbox=box, clip_on=True)


def _paint_rows(sheet: Sheet, rows: Rows) -> None:
    cells = rows.cells[: MOST_ROWS + 1]
    axes = sheet.axes(max(3.5, 0.8 * len(cells[0])), 0.18 * len(cells), left=0)
    for y, row in enumerate(cells):
        for x, text in enumerate(row):
            write(
                axes,
                x + 1,
                y,
                shorten(text, 96 // len(row)),
                8,
                ha="right",
                weight="normal" if y else "bold",
            )
    axes.axhline(0.5, color=DIM, lw=0.5)
    axes.set(xlim=(0, len(cells[0])), ylim=(len(cells) - 0.5, -0.5))
    axes.set_axis_off()
    sheet.notes += [f"only the first {MOST_ROWS} rows"] * (len(cells) < len(rows.cells))


def _paint_losses(sheet: Sheet, losses: Losses) -> None:
    axes, numbers = sheet.axes(5, 3, left=0.6, below=0.45), losses.numbers
    if numbers.any():
        axes.plot(np.log10(np.maximum(numbers, numbers.max() * 1e-4)), color=BLUE, lw=1)
    axes.set(xlabel="measurement, oldest first", ylabel="log₁₀ of the loss", xmargin=0)
    axes.spines[["top", "right"]].set_visible(False)


PAINTERS: dict[type, Callable[[Sheet, Any], None]] = {
    Board: grid.paint,
    Arms: _paint_arms,
    MazeScene: _paint_maze,
    Point: point.paint,
    type(None): graph.paint,
    Drawing: _paint_drawing,
    Rows: _paint_rows,
    Losses: _paint_losses,
}


def draw(frame: Frame) -> Page:
    sheet = Sheet(frame)
    PAINTERS[type(frame.picture)](sheet, frame.picture)
    return sheet.finish()
