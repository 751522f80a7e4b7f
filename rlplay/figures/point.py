"""A state of a few numbers: a line or a heat map over its axes, or a gauge for each."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from rlplay.core.arrays import Floats, Ints
from rlplay.core.picture import Point
from rlplay.figures.sheet import DIM, INK, Sheet, shorten, write
from rlplay.lab.views import map_policy

MOST_NAMED_ACTIONS, MOST_SYMBOLS = 12, 24  # in the key; along a side of the map


def _paint_policy(sheet: Sheet, axes: Axes, x: Floats, y: Floats, only: Ints, count: int) -> Floats:
    """The actions go from dark to light, so that they differ in grey too. Returns the colours."""
    colours = np.vstack([colormaps["viridis"](np.linspace(0.45, 0.95, count)), np.ones(4)])
    sheet.cells(axes, x, y, colours[only])
    return colours


def _name_actions(axes: Axes, names: list[str], colours: Floats) -> None:
    named = np.unique(np.linspace(0, len(names) - 1, MOST_NAMED_ACTIONS).round().astype(int))
    axes.legend(
        [Patch(fc=tuple(colours[a]), ec=DIM, lw=0.4) for a in (*named, -1)],
        [*(" " + shorten(names[a], 10) for a in named), " a tie"],
        loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=7,
        handlelength=1, handletextpad=0.2,
    )  # fmt: skip


def _paint_heat_map(sheet: Sheet, axes: Axes, point: Point, at: int, is_last: bool) -> None:
    assert point.map is not None
    shown, world, shape = sheet.frame.shown, sheet.frame.world, point.map.shape[-2:]
    x, y = (np.linspace(a.low, a.high, n + 1) for a, n in zip(point.axes, shape, strict=True))
    policy = None if shown.arrows is None else map_policy(world, point.map, shown)
    only = policy.only_best.reshape(-1, *shape)[at].T if policy else np.zeros(0, np.int64)
    if shown.view == "tiles":
        for left, bottom, right, top in point.lit:
            size = right - left, top - bottom
            axes.add_artist(Rectangle((left, bottom), *size, fc="#7b3f9840", ec=DIM, lw=0.4))
    elif shown.view == "policy" and policy:
        colours = _paint_policy(sheet, axes, x, y, only, len(policy.symbols))
        if is_last:
            _name_actions(axes, policy.symbols, colours)
    else:
        numbers = shown.by_state.reshape(-1, *shape)[at].T
        sheet.cells(axes, x, y, sheet.colours(numbers))
        sheet.hatch_negative(axes, x, y, numbers)
        if is_last:
            sheet.key(axes)
    if policy and world.has_model and max(shape) <= MOST_SYMBOLS:
        for row, column in np.argwhere(only >= 0).tolist():
            text = policy.symbols[only[row, column]]
            place = x[column : column + 2].mean(), y[row : row + 2].mean()
            write(axes, *place, text if len(text) < 3 else text[0], min(10, 140 / max(shape)))
    axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]], xlabel=point.axes[0].name)
    axes.set_ylabel("" if at else point.axes[1].name)
    for ticks, axis in zip((axes.xaxis, axes.yaxis), point.axes, strict=True):
        ticks.set_major_locator(MaxNLocator("auto", integer=bool(axis.step), steps=[1, 2, 5, 10]))


def _paint_line(sheet: Sheet, axes: Axes, point: Point) -> None:
    """The values, and under them each best action."""
    assert point.map is not None
    frame, axis = sheet.frame, point.axes[0]
    shown, x = frame.shown, np.linspace(axis.low, axis.high, 2 * len(point.map) + 1)[1::2]
    policy = None if shown.arrows is None else map_policy(frame.world, point.map, shown)
    both = policy and shown.view == "values"
    upper, lower = _split(axes, 2, upright=True) if both else (axes, axes)
    if shown.view != "policy":
        upper.plot(x, shown.by_state, color="#0072b2")
        if shown.true is not None:
            upper.plot(x, shown.true, "--", color=INK, lw=1)
            sheet.notes.append("dashed: the true values")
        low, high = min(0, frame.low), max(0, frame.high)
        upper.set(ylabel=frame.symbol, ylim=(low, high * 1.03 if high > low else 1))
    if policy and shown.view in ("values", "policy"):
        states, actions = np.nonzero(policy.best & policy.is_chosen[:, None])
        lower.plot(x[states], actions, "o", ms=2.5, color=INK)
        ticks = np.unique(np.linspace(0, len(policy.symbols) - 1, 5).round().astype(int))
        lower.set_yticks(ticks, [shorten(policy.symbols[a], 6) for a in ticks])
        lower.set(ylabel="best actions", ylim=(-1, len(policy.symbols)))
        sheet.notes.append("dots: every best action, with ties")
    for each in (upper, lower):
        each.set_xlim(axis.low, axis.high)
    lower.set_xlabel(axis.name)


def _split(axes: Axes, count: int, upright: bool = False) -> list[Axes]:
    """Several axes in the place of one."""
    (left, bottom, wide, tall), share = axes.get_position().bounds, 1 / count
    figure, parts = axes.figure, []
    axes.remove()
    for at in range(count):
        across = left + wide * share * at, bottom, wide * share * 0.86, tall * 0.94
        down = left, bottom + tall * share * (count - 1 - at), wide, tall * share * 0.86
        parts.append(figure.add_axes(down if upright else across))
        parts[-1].tick_params(labelsize=8)
    return parts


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
    axes = sheet.axes(6.4 if point.map_titles else 4.6, 3.6, left=0.65, below=0.5)
    is_tiles = sheet.frame.shown.view == "tiles"
    sheet.notes.append("the tiles that hold this state" if is_tiles else sheet.frame.shown.about)
    if len(point.axes) == 1:
        _paint_line(sheet, axes, point)
        return
    parts = _split(axes, len(point.map_titles)) if point.map_titles else [axes]
    for at, part in enumerate(parts):
        _paint_heat_map(sheet, part, point, at, is_last=part is parts[-1])
        part.set_title(point.map_titles[at] if point.map_titles else "", size=9)
    if len(point.path) > 1 and not is_tiles:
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
