"""States along one axis: a line through their values, and under it their best actions."""

import numpy as np

from rlplay.core.picture import Point
from rlplay.lab.views import MapPolicy, Shown, map_policy
from rlplay.tui.canvas import Canvas
from rlplay.tui.pictures.heat_map import paint_axis
from rlplay.tui.plot import Plot, height_label
from rlplay.tui.scene import Scene
from rlplay.tui.views import look_at

LEAST_HEIGHT, LABEL_WIDTH = 4, 5


def _plot(canvas: Canvas, low: float, high: float, top: str, bottom: str) -> Plot:
    """Both plots get the same margin, so that a state has one column."""
    top, bottom = (canvas.shorten(x, LABEL_WIDTH).rjust(LABEL_WIDTH) for x in (top, bottom))
    return Plot(canvas, low, high, (top, bottom))


def _paint_values(canvas: Canvas, shown: Shown) -> Plot:
    numbers = np.nan_to_num(shown.by_state)
    low = -shown.limit if numbers.min() < 0 else 0.0
    high = shown.limit if numbers.max() > 0 or not low else 0.0
    plot = _plot(canvas, low, high, height_label(high), height_label(low))
    if shown.true is not None:
        plot.line(shown.true, canvas.theme.accent)
    plot.line(numbers, canvas.theme.good)
    return plot


def _paint_policy(canvas: Canvas, policy: MapPolicy) -> Plot:
    """A dot for each best action. A state where all actions tie is left empty."""
    names = policy.symbols
    plot = _plot(canvas, 0, max(1, len(names) - 1), names[-1], names[0])
    states, actions = np.nonzero(policy.best & policy.is_chosen[:, None])
    columns = np.rint(states * (plot.columns - 1) / max(1, len(policy.best) - 1)).astype(np.int64)
    plot.scatter(columns, actions.astype(float), canvas.theme.bad)
    return plot


def paint_line_plot(canvas: Canvas, scene: Scene, view: str, point: Point, labelled: bool) -> Shown:
    assert point.map is not None
    states, theme = point.map, canvas.theme
    shown, tall = look_at(scene, view, states), canvas.height - labelled
    policy = None if shown.arrows is None else map_policy(scene.world, states, shown)
    is_both = policy and view == "values" and tall > 2 * LEAST_HEIGHT
    if policy and view == "policy":
        plot = _paint_policy(canvas.part(0, 0, canvas.width, tall), policy)
    else:
        plot = _paint_values(canvas.part(0, 0, canvas.width, tall // 2 if is_both else tall), shown)
    if policy and is_both:
        words = ([(x, theme.dim)] for x in ("Every best action, with ties", "Best actions"))
        canvas.centre(tall // 2, canvas.first_fit(words))
        _paint_policy(canvas.part(0, tall // 2 + 1, canvas.width, tall - tall // 2 - 1), policy)
    area, last = plot.area, len(states) - 1
    if labelled:
        paint_axis(canvas.part(LABEL_WIDTH + 1, tall, area.width, 1), point.axes[0])
    canvas.part(LABEL_WIDTH + 1, 0, area.width, tall).on_click(
        lambda x, y: scene.clicks.state(states.item(round(x * last / max(1, area.width - 1))))
    )
    if scene.focus in states and (scene.run or scene.cursor is not None) and view != "policy":
        at = int(np.flatnonzero(states == scene.focus)[0])
        column = round(at * (plot.columns - 1) / max(1, last))
        sign = "☻" if scene.cursor is None else "+"
        plot.mark(column, float(np.nan_to_num(shown.by_state[at])), sign, theme.badge)
    return shown
