"""How well the learner would do without exploring, with its real episodes faint behind."""

import math

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.numbers import fit
from rlplay.lab.run import Run
from rlplay.tui.canvas import Canvas
from rlplay.tui.plot import Plot, height_label

FIRST_STEPS, LEAST_STEPS = 10, 30  # the axis is linear below the first, and spans the second
MOST_TIMES_WORSE = 10  # than the optimum: worse than that would flatten all that follows


def _columns(steps: Ints, last: int, columns: int) -> Ints:
    """On a log scale, since the early steps teach the most."""
    share = np.log1p(steps / FIRST_STEPS) / math.log1p(max(last, LEAST_STEPS) / FIRST_STEPS)
    return np.asarray(np.rint(share * (columns - 1)), np.int64)


def _new_plot(canvas: Canvas, heights: Floats, best: float | None, is_cost: bool) -> Plot:
    heights = np.append(heights, [] if best is None else best)
    low, high = float(heights.min()), float(heights.max())
    if high - low <= 1e-9 * abs(high):
        low, high = (0.0, high) if high > 0 else (low, low + 1)
    top, bottom = height_label(high), height_label(low)
    if is_cost:
        top, bottom = top.lstrip("+"), bottom.lstrip("+")
    limit = MOST_TIMES_WORSE * (best or 0.0)
    if is_cost and high > limit > 0:
        high, top = limit, ">" + height_label(limit).lstrip("+")
    elif low < limit <= -MOST_TIMES_WORSE:
        low, bottom = limit, "<" + height_label(limit)
    return Plot(canvas, low, high, (top, bottom))


def _paint_axis(strip: Canvas, plot: Plot, last: int) -> None:
    dim, free = strip.look.dim, strip.write(0, 0, [("step", strip.look.dim)])
    left = strip.width - plot.area.width - 1
    ticks = 10 ** np.arange(1, len(str(max(last, LEAST_STEPS))))
    for tick, x in zip(ticks.tolist(), _columns(ticks, last, plot.area.width), strict=True):
        text = f"{tick:,}" if tick < 10_000 else fit(tick, 4, 0, sign=False).replace(".0", "")
        x = min(left + int(x) - len(text) // 2, strip.width - len(text))
        if x > free:
            free = strip.write(x, 0, [(text, dim)])


def paint_greedy_curve(
    canvas: Canvas, run: Run, steps: Ints, line: Floats, measure: str, best: float | None
) -> None:
    """`line` is the measure at each of `steps`, and `best` is the optimal policy's."""
    look, curve, axis = canvas.look, run.curve, canvas.height >= 4
    episodes = {"return": curve.returns, "length": curve.lengths}.get(measure, np.zeros(0))
    # One episode for each column: more would hide the line.
    rough = _columns(curve.steps[: len(episodes)], run.steps, 2 * canvas.width)
    picked = np.unique(rough, return_index=True)[1]
    heights = np.concatenate([line, episodes[picked], [0.0] * (measure == "error")])
    area = canvas.part(0, 0, canvas.width, canvas.height - axis)
    plot = _new_plot(area, heights, best, is_cost=measure != "return")
    if look.depth != "none":
        x = _columns(curve.steps[picked], run.steps, plot.columns)
        plot.scatter(x, episodes[picked], look.behind)
    if best is not None:
        plot.level(best, look.accent._replace(bold=False))
    x = _columns(np.append(steps, run.steps), run.steps, plot.columns)
    latest = np.searchsorted(x[:-1], np.arange(plot.columns), side="right") - 1
    y = np.where((latest >= 0) & (np.arange(plot.columns) <= x[-1]), line[latest], np.nan)
    plot.trace(y, look.good)
    if axis:
        _paint_axis(canvas.part(0, canvas.height - 1, canvas.width, 1), plot, run.steps)
