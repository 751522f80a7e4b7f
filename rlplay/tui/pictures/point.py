"""A state of a few numbers: the world's drawing, a map of the values, or a gauge for each."""

from typing import cast

import numpy as np

from rlplay.core.picture import Drawing, Point
from rlplay.core.world import OFFSETS
from rlplay.lab.views import DRAWING, Shown, drawing_of
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.pictures.choice import paint_actions, paint_influences
from rlplay.tui.pictures.drawing import natural_rows, paint_drawing
from rlplay.tui.pictures.geometry import Detail
from rlplay.tui.pictures.heat_map import action_key, paint_heat_maps
from rlplay.tui.pictures.line_plot import paint_line_plot
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Theme
from rlplay.tui.views import colour_key, look_at

LEAST_MAP_HEIGHT, LONGEST_NAME, NUMBER_WIDTH = 3, 14, 9
LEAST_DRAWING_HEIGHT, LEAST_SIDE, WIDEST_SIDE = 7, 15, 34


def detail(scene: Scene, width: int, height: int) -> int:
    return Detail.ARROW


def height(scene: Scene, width: int, height: int) -> int:
    return height


def neighbour(scene: Scene, s: int, direction: int) -> int:
    states = cast(Point, scene.world.picture(s)).map
    if states is None or s not in states:
        return s
    down, right = OFFSETS[direction]
    if states.ndim == 3:  # the maps stand side by side
        states = states.reshape(-1, states.shape[-1])
    place = np.argwhere(states == s)[0] + (right, -down)[: states.ndim]
    return int(states[tuple(place.clip(0, np.array(states.shape) - 1))])


def _paint_map(canvas: Canvas, scene: Scene, view: str, point: Point, labelled: bool) -> Shown:
    painter = paint_line_plot if len(point.axes) == 1 else paint_heat_maps
    return painter(canvas, scene, view, point, labelled)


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


def _paint_pixels(room: Canvas, scene: Scene, drawing: Drawing, shape: tuple[int, int]) -> None:
    """Each pixel of the world is a square of the same size. Beside it is what the learner sees."""
    rows, columns = shape
    scale = max(1, min(2 * room.height // rows, (room.width - LEAST_SIDE - 2) // columns))
    wide, tall = scale * columns, (scale * rows + 1) // 2
    side = min(WIDEST_SIDE, room.width - wide - 2)
    room = room.inset((room.width - wide - 2 - side) // 2, max(0, room.height - tall - 2) // 2)
    paint_drawing(room.part(0, max(0, room.height - tall) // 2, wide, tall), drawing)
    beside = room.part(wide + 2, 0, side, room.height)
    y = paint_actions(beside, scene) + 1
    influences = scene.run.learner.influences(scene.focus) if scene.run else None
    if influences is not None:
        paint_influences(beside.part(0, y, side, beside.height), influences, shape)


def _paint_map_with_words(room: Canvas, scene: Scene, point: Point) -> Shown:
    """Under the drawing."""
    assert point.map is not None
    view, theme = scene.world.views[0], room.theme
    wide = min(room.width - LEAST_SIDE - 2, 5 * room.height * max(1, len(point.map_titles)))
    shown = _paint_map(room.part(0, 0, wide, room.height), scene, view, point, room.height > 11)
    words = room.part(wide + 2, 0, room.width, room.height)
    y = words.paragraph(
        0, [("Best actions" if view == "policy" else "V of each state", theme.strong)]
    )
    y = words.lines(
        y,
        "\n".join(f"{x} {axis.name}" for x, axis in zip("→↑", point.axes, strict=False)),
        theme.dim,
    )
    about = "The line is this episode." if len(point.path) else "Its stride is highlighted."
    room_left = words.height - y - len(words.wrap(about))
    if scene.world.natural_speed and (len(point.path) or scene.world.has_model) and room_left >= 0:
        words.paragraph(y + (room_left > 0), about)
    return shown


def _paint_world(room: Canvas, scene: Scene, point: Point, drawing: Drawing) -> Shown | None:
    """The drawing, and under it as much about the learner as there is room for."""
    if scene.world.pixels:
        _paint_pixels(room, scene, drawing, scene.world.pixels)
        return None
    wanted = max(len(point.axes), scene.world.width + 1) + 1
    if point.map is None and room.height - wanted < natural_rows(drawing, room.width) + 2:
        wanted = 0
    elif point.map is not None:
        up, titles = point.map.shape[-1], bool(point.map_titles)
        wanted = max(6, room.height - natural_rows(drawing, room.width), room.height * 2 // 5)
        if up <= wanted:  # whole rows for each state, and one between the two parts
            wanted = up * round(wanted / up) + (wanted > up) + titles
    below = wanted if room.height - wanted >= LEAST_DRAWING_HEIGHT else 0
    paint_drawing(room.part(0, 0, room.width, room.height - below), drawing)
    gap = int(below > 6 or point.map is None)
    rest = room.part(0, room.height - below + gap, room.width, below - gap)
    if below and point.map is not None:
        return _paint_map_with_words(rest, scene, point)
    if below:
        side = min(WIDEST_SIDE, rest.width * 2 // 5)
        _paint_gauges(rest.part(0, 0, rest.width - side - 2, rest.height), point)
        paint_actions(rest.part(rest.width - side, 0, side, rest.height), scene)
    return None


def paint(canvas: Canvas, scene: Scene, view: str, small: bool) -> Shown:
    point, room = cast(Point, scene.world.picture(scene.focus)), canvas.inset(1)
    shown = None
    if view == DRAWING and (drawing := drawing_of(scene.session, scene.focus)):
        shown = _paint_world(room, scene, point, drawing)
    elif point.map is not None and room.height - (not small) >= LEAST_MAP_HEIGHT:
        labelled, room = not small and room.height > 7, canvas if point.map_titles else room
        named = int(labelled and len(point.axes) == 2 and not point.map_titles)
        if named:
            room.write(
                0, 0, [(room.shorten(f"↑ {point.axes[1].name}", room.width), room.theme.dim)]
            )
        shown = _paint_map(
            room.part(0, named, room.width, room.height), scene, view, point, labelled
        )
    else:
        _paint_gauges(room, point)
        y = len(point.axes) or room.paragraph(0, f"Now in {scene.world.name(scene.focus)}.")
        paint_actions(room.part(0, y + 1, min(room.width, WIDEST_SIDE), room.height), scene)
    return shown or look_at(scene, DRAWING, np.array([scene.focus]))


def key(scene: Scene, shown: Shown, theme: Theme) -> Line:
    """What the colours of the map mean, if one is shown."""
    point = cast(Point, scene.world.picture(scene.focus))
    if shown.view == DRAWING or len(point.axes) != 2:
        return []
    if shown.view == "policy":
        return action_key(scene, point, shown, theme)
    return colour_key(shown, theme)


def notes(scene: Scene, small: bool) -> list[str]:
    """Titles take the row where the second axis would be named."""
    point = cast(Point, scene.world.picture(scene.focus))
    return [f"↑ {point.axes[1].name}"] if point.map_titles and not small else []
