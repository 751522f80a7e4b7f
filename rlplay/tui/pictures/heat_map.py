"""States along two axes: the first goes to the right, and the second goes up."""

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.numbers import short
from rlplay.core.picture import Point
from rlplay.lab.route import likeliest_loop
from rlplay.lab.views import Shown
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.pictures.drawing import put_pixels
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Colour, Ink, Theme
from rlplay.tui.views import colours_of, look_at

SHADES = " .:+#"  # for a terminal with no colours
MOST_NAMED_ACTIONS = 4
MOST_PATH_PIXELS = 4000


def _action_colours(theme: Theme, count: int) -> list[Colour]:
    """From orange to blue, in the order of the actions. The last is for a tie."""
    ramp = [*theme.negative[:0:-1], theme.paints["wall"], *theme.positive[1:]]
    if count == MOST_NAMED_ACTIONS:
        return [ramp[0], theme.count[-1], theme.paints["goal"], ramp[-1], theme.positive[0]]
    places = np.linspace(0, len(ramp) - 1, count).round().astype(int).tolist()
    return [*(ramp[at] for at in places), theme.positive[0]]


def action_key(scene: Scene, theme: Theme) -> Line:
    """What the colours of the policy mean."""
    world = scene.world
    s, colours = int(world.action_counts.argmax()), _action_colours(theme, world.width)
    names = [world.symbol(s, a) for a in range(world.width)]
    if theme.depth == "none":
        return []
    if world.width <= MOST_NAMED_ACTIONS:
        return [
            (f" {x} ", theme.strong._replace(bg=c)) for x, c in zip(names, colours, strict=False)
        ]
    shown = np.linspace(0, world.width - 1, min(world.width, 11)).round().astype(int).tolist()
    swatches: list[Span] = [(" ", Ink(bg=colours[a])) for a in shown]
    return [(f"{names[0]} ", theme.dim), *swatches, (f" {names[-1]}", theme.dim)]


def _only_best(shown: Shown) -> Ints:
    """For each state, its one best action, or -1."""
    assert shown.arrows is not None
    return np.where(shown.arrows.sum(axis=1) == 1, shown.arrows.argmax(axis=1), -1)


def _shares(point: Point, places: Floats) -> Floats:
    low, high = np.array([(axis.low, axis.high) for axis in point.axes]).T
    return np.asarray(((places - low) / (high - low)).clip(0, 1 - 1e-9))


def _mark(pixels: Ints, shares: Floats, value: int) -> None:
    rows, columns = pixels.shape
    pixels[rows - 1 - (shares[:, 1] * rows).astype(int), (shares[:, 0] * columns).astype(int)] = (
        value
    )


def _joined(shares: Floats, size: int) -> Floats:
    """With enough places between them to leave no gap."""
    length = np.abs(np.diff(shares, axis=0)).max(axis=1).cumsum()
    along, wanted = (
        np.append(0, length),
        np.linspace(0, length[-1], min(MOST_PATH_PIXELS, int(length[-1] * size * 1.5) + 2)),
    )
    return np.stack([np.interp(wanted, along, axis) for axis in shares.T], axis=1)


def _paint_colours(canvas: Canvas, scene: Scene, point: Point, shown: Shown, cells: Ints) -> None:
    """`cells` has the place in `shown` of each pixel."""
    theme = canvas.theme
    if shown.view == "policy" and shown.arrows is not None and not scene.world.has_model:
        colours = _action_colours(theme, scene.world.width)
        pixels = _only_best(shown)[cells] % len(colours)
        marks = (
            "".join(
                theme.spell(scene.world.symbol(scene.focus, a))[0] for a in range(len(colours) - 1)
            )
            + " "
        )
    else:
        colours, pixels = colours_of(shown, shown.by_state, theme), cells.copy()
        sizes = np.nan_to_num(np.abs(shown.by_state) / shown.limit).clip(0, 1)
        marks = "".join(SHADES[round(x * (len(SHADES) - 1))] for x in sizes.tolist())
    if shown.view == "tiles":
        rows, columns = pixels.shape
        x, y = (np.arange(columns) + 0.5) / columns, (np.arange(rows)[::-1, None] + 0.5) / rows
        corners = _shares(point, np.array(point.lit).reshape(-1, 2)).reshape(-1, 4).tolist()
        pixels = sum(
            ((a <= x) & (x < c) & (b <= y) & (y < d) for a, b, c, d in corners), pixels * 0
        )
        levels = np.linspace(0, 1, len(corners) + 1) ** 0.6
        colours = [theme.bonus[round(x * (len(theme.bonus) - 1))] for x in levels.tolist()]
        marks = "".join(SHADES[round(x * (len(SHADES) - 1))] for x in levels.tolist())
    elif len(point.path) > 1:
        _mark(
            pixels, _joined(_shares(point, np.array(point.path)), max(pixels.shape)), len(colours)
        )
    put_pixels(canvas, pixels, [*colours, theme.paints["dot"]], marks + "o")


def _paint_arrows(canvas: Canvas, scene: Scene, shown: Shown, states: Ints) -> None:
    """The loop that the greedy policy ends in is bright."""
    theme, (across, up) = canvas.theme, states.shape
    loop = set(likeliest_loop(scene.session))
    for i, (s, a) in enumerate(
        zip(states.ravel().tolist(), _only_best(shown).tolist(), strict=True)
    ):
        column, row = divmod(i, up)
        x, y = (
            int((column + 0.5) * canvas.width / across),
            int((up - row - 0.5) * canvas.height / up),
        )
        text = "·" if a < 0 else scene.world.symbol(s, a)
        text = text if canvas.measure(text) < max(2, canvas.width // across) else text[0]
        ink = theme.accent if s in loop else theme.faint
        canvas.write(min(x - len(text) // 2, canvas.width - len(text)), y, [(text, ink)])


def paint_heat_map(canvas: Canvas, scene: Scene, view: str, point: Point, states: Ints) -> Shown:
    shown, (across, up) = look_at(scene, view, states.ravel()), states.shape
    has_rows = scene.world.has_stable_states and up <= canvas.height and 2 * across <= canvas.width
    if has_rows:  # every state gets the same whole number of characters
        wide, tall = canvas.width // across * across, canvas.height // up * up
        canvas = canvas.part((canvas.width - wide) // 2, canvas.height - tall, wide, tall)
    columns = np.arange(canvas.width) * across // canvas.width
    rows = np.arange(2 * canvas.height)[::-1] * up // (2 * canvas.height)
    _paint_colours(canvas, scene, point, shown, columns * up + rows[:, None])
    if has_rows and shown.arrows is not None and (not len(point.path) or view == "policy"):
        _paint_arrows(canvas, scene, shown, states)

    def look(x: int, y: int) -> None:
        scene.clicks.state(states.item(columns[x], rows[2 * y]))

    if scene.world.has_stable_states:
        canvas.on_click(look)
    right, high = _shares(point, np.array(point.numbers, float)).tolist()
    place = int(right * canvas.width), canvas.height - 1 - int(high * canvas.height)
    if scene.run or scene.cursor is not None:
        canvas.write(*place, [("☻" if scene.cursor is None else "+", canvas.theme.badge)])
    return shown


def axis_words(canvas: Canvas, point: Point) -> Line:
    ranges = (f"{axis.name} {short(axis.low)} to {short(axis.high)}" for axis in point.axes)
    forms = ("→ {}   ↑ {}".format(*words) for words in (ranges, (axis.name for axis in point.axes)))
    return canvas.first_fit([(form, canvas.theme.dim)] for form in forms)
