"""A state of a few numbers: a heat map over two axes, or a gauge for each."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle
from matplotlib.patheffects import withStroke

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.picture import Point
from rlplay.figures.sheet import DIM, INK, Sheet, shorten, write

MOST_NAMED_ACTIONS, MOST_SYMBOLS = 12, 16  # in the key; along a side of the map


def _paint_policy(sheet: Sheet, axes: Axes, x: Floats, y: Floats, best: Bools) -> None:
    """The actions go from dark to light, so that they differ in grey too."""
    world = sheet.frame.world
    s, only = (
        int(world.action_counts.argmax()),
        np.where(best.sum(axis=2) == 1, best.argmax(axis=2), -1),
    )
    colours = np.vstack([colormaps["viridis"](np.linspace(0.15, 0.92, world.width)), np.ones(4)])
    sheet.cells(axes, x, y, colours[only])
    named = np.unique(
        np.linspace(0, world.width - 1, MOST_NAMED_ACTIONS).round().astype(int)
    ).tolist()
    axes.legend(
        [Patch(fc=tuple(colours[a]), ec=DIM, lw=0.4) for a in (*named, -1)],
        [*(" " + shorten(world.actions(s)[a], 10) for a in named), " a tie"],
        loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=7,
        handlelength=1, handletextpad=0.2,
    )  # fmt: skip


def _paint_heat_map(sheet: Sheet, axes: Axes, point: Point, states: Ints) -> None:
    shown, world = sheet.frame.shown, sheet.frame.world
    x, y = (
        np.linspace(axis.low, axis.high, size + 1)
        for axis, size in zip(point.axes, states.shape, strict=True)
    )
    best = None if shown.arrows is None else shown.arrows.reshape(*states.shape, -1).swapaxes(0, 1)
    has_symbols = world.has_model and max(states.shape) <= MOST_SYMBOLS
    if shown.view == "tiles":
        for left, bottom, right, top in point.lit:
            axes.add_artist(
                Rectangle(
                    (left, bottom), right - left, top - bottom, fc="#7b3f9840", ec=DIM, lw=0.4
                )
            )
        sheet.notes.append("the tiles that hold this state")
    elif shown.view == "policy" and best is not None and not has_symbols:
        _paint_policy(sheet, axes, x, y, best)
        sheet.notes.append(shown.about)
    else:
        numbers = shown.by_state.reshape(states.shape).T
        sheet.cells(axes, x, y, sheet.colours(numbers))
        sheet.notes.append(shown.about)
        sheet.hatch_negative(axes, x, y, numbers)
        sheet.key(axes)
    if best is not None and has_symbols:
        for row, column in np.argwhere(best.sum(axis=2) == 1).tolist():
            text = world.symbol(states.item(column, row), int(best[row, column].argmax()))
            write(axes, x[column : column + 2].mean(), y[row : row + 2].mean(), text, 10)
    axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]], xlabel=point.axes[0].name, ylabel=point.axes[1].name)


def _paint_gauges(sheet: Sheet, point: Point) -> None:
    axes = sheet.axes(3.5, 0.3 * max(1, len(point.axes)), left=1.3)
    for y, (axis, x) in enumerate(zip(point.axes, point.numbers, strict=False)):
        axes.plot([0, 1], [y, y], color="0.75")
        axes.plot(axis.share(x), y, "o", color=INK, clip_on=False)
        write(axes, -0.04, y, shorten(axis.name, 20), 8, ha="right")
        write(axes, 1.04, y, f"{x:.3g}", 8, ha="left")
    axes.set(xlim=(0, 1), ylim=(max(1, len(point.axes)) - 0.5, -0.5))
    axes.set_axis_off()
    sheet.notes.append("the numbers of the present state, each within its range")


def paint(sheet: Sheet, point: Point) -> None:
    if point.map is None:
        _paint_gauges(sheet, point)
        return
    axes = sheet.axes(4.6, 3.6, left=0.65, below=0.5)
    _paint_heat_map(sheet, axes, point, point.map)
    if len(point.path) > 1 and sheet.frame.shown.view != "tiles":
        axes.plot(
            *np.array(point.path).T,
            color=INK,
            lw=1,
            path_effects=[withStroke(linewidth=2.2, foreground="white")],
        )
        sheet.notes.append("line: this episode")
    if not sheet.frame.world.has_model:
        axes.plot(*point.numbers, "o", color=INK, mec="white")
        sheet.notes.append("dot: the present state")
