"""States along two axes: the first goes to the right, and the second goes up."""

from dataclasses import replace

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.numbers import short
from rlplay.core.picture import Axis, Point
from rlplay.core.readout import Scale
from rlplay.lab.route import likeliest_loop
from rlplay.lab.views import MapPolicy, Shown, map_policy
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.pictures.drawing import put_pixels
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Colour, Theme
from rlplay.tui.views import colours_of, look_at

SHADES = " .:+#"  # for a terminal with no colours
MOST_NAMED_ACTIONS, MOST_SWATCHES = 4, 11
MOST_PATH_PIXELS = 4000
Palette = tuple[list[Colour], str]  # colours, and a character for each


def _action_colours(theme: Theme, count: int) -> list[Colour]:
    """From orange to blue, in the order of the actions. The last is for a tie."""
    ramp = [*theme.negative[:0:-1], theme.paints["wall"], *theme.positive[1:]]
    if count == MOST_NAMED_ACTIONS:
        return [ramp[0], theme.count[-1], theme.paints["goal"], ramp[-1], theme.positive[0]]
    places = np.linspace(0, len(ramp) - 1, count).round().astype(int).tolist()
    return [*(ramp[at] for at in places), theme.positive[0]]


def action_key(scene: Scene, point: Point, shown: Shown, theme: Theme) -> Line:
    """What the colours of the policy mean."""
    if theme.depth == "none" or point.map is None or point.map.ndim == 1 or shown.arrows is None:
        return []
    names = map_policy(scene.world, point.map, shown).symbols
    inks = [theme.strong._replace(bg=colour) for colour in _action_colours(theme, len(names))]
    if len(names) <= MOST_NAMED_ACTIONS:
        return [(f" {name} ", ink) for name, ink in zip(names, inks, strict=False)]
    some = np.linspace(0, len(names) - 1, min(len(names), MOST_SWATCHES)).round().astype(int)
    swatches: list[Span] = [(" ", inks[a]) for a in some.tolist()]
    return [(f"{names[0]} ", theme.dim), *swatches, (f" {names[-1]}", theme.dim)]


def _shares(point: Point, places: Floats) -> Floats:
    low, high = np.array([(axis.low, axis.high) for axis in point.axes]).T
    return np.asarray(((places - low) / (high - low)).clip(0, 1 - 1e-9))


def _shades(sizes: Floats) -> str:
    return "".join(SHADES[round(x * (len(SHADES) - 1))] for x in sizes.tolist())


def _state_palette(shown: Shown, policy: MapPolicy | None, theme: Theme) -> Palette:
    """A colour for each state."""
    if policy and shown.view == "policy":
        colours, best = _action_colours(theme, len(policy.symbols)), policy.only_best.tolist()
        marks = [
            *(theme.spell(name)[-1 if name[-1].isdigit() else 0] for name in policy.symbols),
            " ",
        ]
        return [colours[a] for a in best], "".join(marks[a] for a in best)
    sizes = (np.abs(np.nan_to_num(shown.by_state)) - shown.floor) / (shown.limit - shown.floor)
    return colours_of(shown, shown.by_state, theme), _shades(sizes.clip(0, 1))


def _paint_tiles(canvas: Canvas, point: Point) -> None:
    rows, bonus = 2 * canvas.height, canvas.theme.bonus
    x = (np.arange(canvas.width) + 0.5) / canvas.width
    y = (np.arange(rows)[::-1, None] + 0.5) / rows
    pixels = np.zeros((rows, canvas.width), np.int64)
    corners = _shares(point, np.array(point.lit).reshape(-1, 2)).reshape(-1, 4)
    for left, bottom, right, top in corners.tolist():
        pixels += (left <= x) & (x < right) & (bottom <= y) & (y < top)
    levels = np.linspace(0, 1, len(corners) + 1) ** 0.6
    colours = [bonus[round(level * (len(bonus) - 1))] for level in levels.tolist()]
    put_pixels(canvas, pixels, colours, _shades(levels))


def _mark_path(pixels: Ints, point: Point, value: int) -> None:
    """With enough places between those of the path to leave no gap."""
    shares, (rows, columns) = _shares(point, np.array(point.path)), pixels.shape
    along = np.append(0, np.abs(np.diff(shares, axis=0)).max(axis=1).cumsum())
    count = min(MOST_PATH_PIXELS, int(along[-1] * max(rows, columns) * 1.5) + 2)
    x, y = (np.interp(np.linspace(0, along[-1], count), along, axis) for axis in shares.T)
    pixels[rows - 1 - (y * rows).astype(int), (x * columns).astype(int)] = value


def _paint_symbols(canvas: Canvas, scene: Scene, texts: list[str], states: Ints) -> None:
    """The loop that the greedy policy ends in is highlighted."""
    theme, (across, up) = canvas.theme, states.shape
    wide, tall = canvas.width // across, canvas.height // up
    loop = set(likeliest_loop(scene.session)) if scene.world.natural_speed else ()
    for i, (s, text) in enumerate(zip(states.ravel().tolist(), texts, strict=True)):
        column, row = divmod(i, up)
        is_number = text.lstrip("-").isdigit()
        text = text if canvas.measure(text) <= wide - (not is_number) else text[: not is_number]
        x = column * wide + (wide - canvas.measure(text) + 1) // 2
        y = (up - 1 - row) * tall + tall // 2
        canvas.write(x, y, [(text, theme.accent if s in loop else theme.faint)])


def axis_ends(axis: Axis) -> tuple[str, str]:
    return short(axis.low + axis.step / 2), short(axis.high - axis.step / 2)


def paint_axis(row: Canvas, axis: Axis) -> None:
    """Its name, between its first and its last number."""
    (first, last), dim = axis_ends(axis), row.theme.dim
    name = row.first_fit(([(axis.name, dim)], []), row.width - 2 * max(map(len, (first, last))) - 2)
    if row.width >= len(first) + len(last) + 1:
        row.write(0, 0, [(first, dim)])
        row.right(0, [(last, dim)])
        row.centre(0, name)


def _area_for(canvas: Canvas, scene: Scene, shape: tuple[int, ...]) -> Canvas:
    """Every state gets the same number of pixels, if there are enough."""
    (across, up), wide, tall = shape, canvas.width, canvas.height
    if scene.world.has_stable_states and across <= wide and up <= 2 * tall:
        wide, tall = wide // across * across, tall // up * up or (up + 1) // 2
    return canvas.part((canvas.width - wide) // 2, (canvas.height - tall) // 2, wide, tall)


def _paint_one(
    canvas: Canvas, scene: Scene, point: Point, states: Ints, palette: Palette, texts: list[str]
) -> None:
    (across, up), (colours, marks) = states.shape, palette
    columns = np.arange(canvas.width) * across // canvas.width
    rows = np.arange(2 * canvas.height)[::-1] * up // (2 * canvas.height)
    pixels = columns * up + rows[:, None]
    if len(point.path) > 1:
        _mark_path(pixels, point, len(colours))
    put_pixels(canvas, pixels, [*colours, canvas.theme.paints["dot"]], marks + "o")
    if texts and canvas.height >= up and canvas.width >= 2 * across:
        _paint_symbols(canvas, scene, texts, states)
    if scene.world.has_stable_states:
        canvas.on_click(lambda x, y: scene.clicks.state(states.item(columns[x], rows[2 * y])))


def _paint_place(canvas: Canvas, scene: Scene, point: Point) -> None:
    right, high = _shares(point, np.array(point.numbers, float)).tolist()
    place = int(right * canvas.width), canvas.height - 1 - int(high * canvas.height)
    if scene.run or scene.cursor is not None:
        canvas.write(*place, [("☻" if scene.cursor is None else "+", canvas.theme.badge)])


def _with_floor(shown: Shown) -> Shown:
    """If all values are well above 0, the colours start near the least of them."""
    least, most = np.nanmin(shown.by_state, initial=np.inf), np.nanmax(shown.by_state, initial=0)
    if shown.scale is not Scale.SIGNED or not 0 < most / 3 < least < most:
        return shown
    unit = 10 ** np.floor(np.log10(most)) / 2
    return replace(shown, floor=least // unit * unit, limit=-(-most // unit) * unit)


def paint_heat_maps(canvas: Canvas, scene: Scene, view: str, point: Point, labelled: bool) -> Shown:
    """Side by side, if there are several."""
    assert point.map is not None
    shown = _with_floor(look_at(scene, view, point.map.ravel()))
    policy = None if shown.arrows is None else map_policy(scene.world, point.map, shown)
    colours, marks = _state_palette(shown, policy, canvas.theme)
    texts = []
    if policy and scene.world.has_stable_states and (view == "policy" or not len(point.path)):
        texts = [policy.symbols[a] if a >= 0 else "·" for a in policy.only_best.tolist()]
    maps = point.map if point.map_titles else point.map[None]
    ends, titled, size = axis_ends(point.axes[1]), bool(point.map_titles), maps[0].size
    margin = (max(map(len, ends)) + 1) * labelled
    width, height = (canvas.width - margin + 1) // len(maps), canvas.height - titled - labelled
    for at, states in enumerate(maps if min(width, height) > 1 else ()):
        own, room = (
            slice(at * size, (at + 1) * size),
            (margin + at * width, titled, width - 1, height),
        )
        area = _area_for(canvas.part(*room), scene, states.shape)
        x, y = area.rect.x - canvas.rect.x, area.rect.y - canvas.rect.y
        if titled:
            title = area.shorten(point.map_titles[at], area.width)
            canvas.part(x, y - 1, area.width, 1).centre(0, [(title, canvas.theme.strong)])
        if labelled:
            paint_axis(canvas.part(x, y + area.height, area.width, 1), point.axes[0])
        for row, text in (
            zip((y + area.height - 1, y), ends, strict=True) if labelled and not at else ()
        ):
            canvas.part(0, row, x - 1, 1).right(0, [(text, canvas.theme.dim)])
        if view == "tiles":
            _paint_tiles(area, point)
        else:
            _paint_one(area, scene, point, states, (colours[own], marks[own]), texts[own])
        if scene.focus in states or not scene.world.has_model:
            _paint_place(area, scene, point)
    return shown
