"""How well the learner would do without exploring, with its real episodes as dots behind."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rlplay.core.arrays import Floats, Ints
from rlplay.core.numbers import fit
from rlplay.experiments.milestones import usual_steps
from rlplay.lab.run import Run
from rlplay.tui.canvas import Canvas
from rlplay.tui.panels.scores import points
from rlplay.tui.plot import Plot, height_label

LINEAR_SHARE = 1 / 30  # of a world's usual steps: up to here the axis is nearly linear
MOST_TIMES_WORSE = 10  # than the optimum: worse than that would make the rest look flat
MEDIAN_OF, DOTS_PER_COLUMN = 5, 2


def _columns(steps: Ints, run: Run, columns: int) -> Ints:
    """On a log scale, so that the early steps can still be seen."""
    linear = LINEAR_SHARE * usual_steps(run)
    share = np.log1p(steps / linear) / math.log1p(max(1, run.steps / linear))
    return np.asarray(np.rint(share * (columns - 1)), np.int64)


def _without_spikes(line: Floats) -> Floats:
    """A running median, which keeps true values. The last is as it was measured."""
    padded = np.pad(line, MEDIAN_OF // 2, mode="edge")
    return np.asarray(np.median(sliding_window_view(padded, MEDIAN_OF), axis=1))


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


def _paint_axis(strip: Canvas, plot: Plot, run: Run) -> None:
    dim, free = strip.theme.dim, strip.write(0, 0, [("step", strip.theme.dim)])
    left, width = strip.width - plot.area.width - 1, plot.area.width
    ticks = 10 ** np.arange(1, len(str(run.steps)) + 1)
    for tick, x in zip(ticks.tolist(), _columns(ticks, run, width).tolist(), strict=True):
        text = f"{tick:,}" if tick < 10_000 else fit(tick, 4, 0, sign=False).replace(".0", "")
        at = min(left + x - len(text) // 2, strip.width - len(text))
        if at > free and x < width:
            free = strip.write(at, 0, [(text, dim)])


def paint_greedy_curve(
    canvas: Canvas,
    run: Run,
    steps: Ints,
    line: Floats,
    measure: str,
    best: float | None,
    yours: float | None,
) -> None:
    """`line` is the measure at each of `steps`. `best` is the optimum, and `yours` a person's."""
    theme, curve, axis = canvas.theme, run.curve, canvas.height >= 4
    episodes = {"return": curve.returns, "length": curve.lengths}.get(measure, np.zeros(0))
    # A few episodes for each column: more would hide the line.
    rough = _columns(curve.steps[: len(episodes)], run, DOTS_PER_COLUMN * 2 * canvas.width)
    _, first, count = np.unique(rough, return_index=True, return_counts=True)
    picked, line = first + count // 2, _without_spikes(line)
    heights = np.concatenate([line, episodes[picked], [0.0] if measure == "error" else []])
    heights = np.append(heights, [] if yours is None else yours)
    area = canvas.part(0, 0, canvas.width, canvas.height - axis)
    plot = _new_plot(area, heights, best, is_cost=measure != "return")
    if theme.depth != "none":
        x = _columns(curve.steps[picked], run, plot.columns)
        plot.scatter(x, episodes[picked], theme.behind)
    if best is not None:
        plot.level(best, theme.accent._replace(bold=False))
    if yours is not None:
        plot.level(yours, theme.text)
    x = _columns(np.append(steps, run.steps), run, plot.columns)
    latest = np.searchsorted(x[:-1], np.arange(plot.columns), side="right") - 1
    y = np.where((latest >= 0) & (np.arange(plot.columns) <= x[-1]), line[latest], np.nan)
    plot.trace(y, theme.good)
    if yours is not None:
        plot.mark(0, yours, f"your best {points(yours)} ", theme.strong)
    if axis:
        _paint_axis(canvas.part(0, canvas.height - 1, canvas.width, 1), plot, run)
