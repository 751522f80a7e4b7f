"""A state of real numbers: a gauge for each, and for two of them a map of the learner's values."""

from typing import cast

import numpy as np

from rlplay.core.arrays import Ints
from rlplay.core.numbers import short
from rlplay.core.picture import Point
from rlplay.tui.canvas import Canvas
from rlplay.tui.pictures.geometry import Detail
from rlplay.tui.scene import Scene
from rlplay.tui.views import Shown, look_at

LEAST_MAP_HEIGHT, LONGEST_NAME, NUMBER_WIDTH = 3, 14, 9
SHADES = " .:+#"  # for a terminal with no colours


def detail(scene: Scene, width: int, height: int) -> int:
    return Detail.ARROW


def height(scene: Scene, width: int, height: int) -> int:
    return height


def neighbour(scene: Scene, s: int, direction: int) -> int:
    return s


def _paint_gauges(canvas: Canvas, point: Point) -> None:
    theme = canvas.theme
    left = min(LONGEST_NAME, max((canvas.measure(axis.name) for axis in point.axes), default=0))
    for y, (axis, x) in enumerate(zip(point.axes[: canvas.height], point.numbers, strict=False)):
        canvas.write(0, y, [(canvas.shorten(axis.name, left), theme.dim)])
        canvas.right(y, canvas.shorten(f"{x:.3g}", NUMBER_WIDTH))
        line = canvas.part(left + 1, y, canvas.width - left - NUMBER_WIDTH - 2, 1)
        if line.width:
            line.fill(theme.paper, "─", theme.border.fg)
            line.write(round(axis.share(x) * (line.width - 1)), 0, [("█", theme.accent)])


def _paint_map(canvas: Canvas, scene: Scene, view: str, point: Point, states: Ints) -> Shown:
    """The first axis goes to the right, and the second goes up."""
    theme, shown = canvas.theme, look_at(scene, view, states.ravel())
    colours = shown.colours(shown.by_state, theme)
    sizes = np.nan_to_num(np.abs(shown.by_state) / shown.limit).clip(0, 1)
    across, up = states.shape
    for y in range(canvas.height):
        row, glyphs = int((1 - (y + 0.5) / canvas.height) * up), []
        for x in range(canvas.width):
            i = x * across // canvas.width * up + row
            mark = SHADES[round(sizes[i] * (len(SHADES) - 1))] if theme.depth == "none" else " "
            if view == "policy" and shown.arrows is not None:
                best = shown.arrows[i].nonzero()[0]
                symbol = scene.world.symbol(states.item(i), best[0]) if len(best) == 1 else " "
                mark = theme.spell(symbol)[0] if x % 2 and canvas.measure(symbol[0]) == 1 else " "
            glyphs.append((mark, theme.faint.fg, colours[i], False, False))
        canvas.put(0, y, glyphs)
    right, high = (axis.share(x) for axis, x in zip(point.axes, point.numbers, strict=True))
    at = round(right * (canvas.width - 1)), round((1 - high) * (canvas.height - 1))
    canvas.write(*at, [("☻", theme.badge)])
    return shown


def paint(canvas: Canvas, scene: Scene, view: str, small: bool) -> Shown:
    point, room = cast(Point, scene.world.picture(scene.focus)), canvas.inset(1)
    tall = room.height - (0 if small else len(point.axes) + 1)
    if point.map is None or tall < LEAST_MAP_HEIGHT:
        _paint_gauges(room, point)
        if not point.axes:
            room.paragraph(0, f"Now in {scene.world.name(scene.focus)}.")
        return look_at(scene, "values", np.array([scene.focus]))
    if not small:
        ranges = (f"{axis.name} {short(axis.low)} to {short(axis.high)}" for axis in point.axes)
        names = (axis.name for axis in point.axes)
        forms = ["→ {}   ↑ {}".format(*words) for words in (ranges, names)]
        room.centre(tall, room.first_fit([(form, canvas.theme.dim)] for form in forms))
        _paint_gauges(room.part(0, tall + 1, room.width, room.height), point)
    return _paint_map(room.part(0, 0, room.width, tall), scene, view, point, point.map)
