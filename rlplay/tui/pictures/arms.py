"""A bandit: each arm's estimate as a bar, with its bonus or its uncertainty on top."""

from itertools import product

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.numbers import fit, percent
from rlplay.core.readout import Scale
from rlplay.lab.run_stats import LOSS
from rlplay.lab.views import Shown, show
from rlplay.tui.canvas import Canvas
from rlplay.tui.pictures.geometry import Detail, window
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Colour, Ink
from rlplay.tui.views import look_at

MARGIN, NARROWEST, WIDEST = 6, 5, 20
STATE = np.zeros(1, np.int64)


def detail(scene: Scene, width: int, height: int) -> int:
    fits = (width - MARGIN) // scene.world.width > NARROWEST and height >= 10
    return Detail.ROOMY if fits else Detail.NUMBER


def height(scene: Scene, width: int, height: int) -> int:
    return height


def neighbour(scene: Scene, s: int, direction: int) -> int:
    return s


def true_means(scene: Scene) -> Floats:
    return np.asarray(scene.world.true_means[0])


def regret(scene: Scene) -> float:
    """What the pulls so far were expected to lose, against always pulling the best arm."""
    if scene.run and not scene.world.has_model:  # the best arm changes
        return float(scene.monitor.run.run_state.stats.pulls[:, LOSS].sum())
    means = true_means(scene)
    return float(scene.session.readouts["visits"].read(STATE)[0] @ (means.max() - means))


def _estimates(scene: Scene, name: str) -> Floats | None:
    readout = scene.session.readouts.get(name)
    return readout.read(STATE)[0] if readout else None


def _paint_bar(bar: Canvas, zero: float, q: float, top: float) -> None:
    """Heights are in half rows, from the bottom. The bonus is narrower, so it never hides Q."""
    theme, side = bar.theme, (bar.width + 1) // 4

    def part(x: int, half: float) -> tuple[str, Colour] | None:
        if q <= half < top and side <= x < bar.width - side:
            return ":", theme.bonus[-1]
        if min(zero, q) <= half < max(zero, q):
            return "█", (theme.positive if q > zero else theme.negative)[-1]
        return None

    for y, x in product(range(bar.height), range(bar.width)):
        upper, lower = (part(x, 2 * (bar.height - y) - half) for half in (0.5, 1.5))
        if theme.blocks and (upper or lower):
            fg, bg = (found[1] if found else theme.paper for found in (upper, lower))
            bar.put(x, y, [("▀", fg, bg, False, False)])
        elif lower:
            bar.write(x, y, [(lower[0], Ink(lower[1]))])


def paint(canvas: Canvas, scene: Scene, view: str, small: bool) -> Shown:
    theme, world = canvas.theme, scene.world
    means, names = true_means(scene), world.actions(0)
    q, bonus, pulls = (_estimates(scene, name) for name in ("q", "bonus", "visits"))
    q = _estimates(scene, "probabilities") if q is None else q
    doubt = _estimates(scene, "uncertainty")
    arms = window(len(names), (canvas.width - MARGIN) // NARROWEST, scene.selected or 0)
    across = min(WIDEST, (canvas.width - MARGIN) // len(arms))
    canvas = canvas.inset((canvas.width - MARGIN - across * len(arms)) // 2)

    table: dict[str, list[str]] = {}
    for label, numbers, scale in (
        (
            scene.session.readouts["q"].symbol if "q" in scene.session.readouts else "π",
            q,
            Scale.SIGNED,
        ),
        ("bonus", bonus, Scale.BONUS),
        ("sum", q + bonus if q is not None and bonus is not None else None, Scale.SIGNED),
        ("±", doubt, Scale.BONUS),
        ("pulls", pulls, Scale.COUNT),
        ("true", means if scene.revealed else None, Scale.SIGNED),
    ):
        if numbers is not None:
            table[label] = [
                fit(x, across - 1, 3, scale is Scale.SIGNED)
                if across > 8 and scale is not Scale.COUNT
                else show(x, scale, across - 1)
                for x in numbers[arms]
            ]
    if (chances := scene.chances(0)) is not None:
        table["next"] = [percent(chance) for chance in chances[arms]]
    plot = canvas.part(0, 0, canvas.width, max(1, canvas.height - len(table) - 1))

    q = np.zeros(len(names)) if q is None else np.nan_to_num(q)
    tops = q + next((x for x in (bonus, doubt) if x is not None), 0.0)
    # An untried arm's bonus is huge or infinite, and would flatten the rest.
    tried = tops[pulls > 0] if pulls is not None else tops
    heights = np.concatenate([[0.0], q, tried, means if scene.revealed else []])
    low, high = float(heights.min()), float(heights.max())
    high = high + 0.1 * (high - low) if high > low else 1.0

    def level(x: float) -> float:
        return (x - low) / (high - low) * 2 * plot.height

    def row_of(x: float) -> int:
        return plot.height - 1 - min(plot.height - 1, int(level(x)) // 2)

    for x in (high, low, 0.0):
        plot.write(0, row_of(x), [(fit(x, MARGIN - 1).rjust(MARGIN - 1), theme.dim)])
    if hidden := len(names) - len(arms):
        notes = ([(note, theme.accent)] for note in (f"{hidden} more", f"+{hidden}"))
        canvas.write(0, plot.height, canvas.first_fit(notes, MARGIN))
    for y, label in enumerate(table, plot.height + 1):
        canvas.write(0, y, [(label.rjust(MARGIN - 1), theme.dim)])
    for i, a in enumerate(arms):
        column = canvas.part(MARGIN + i * across, 0, across, canvas.height)
        side = 1 + across // 8
        bar = column.part(side, 0, across - 2 * side + (across < 8), plot.height)
        if scene.fog is not None and pulls is not None and not pulls[a]:
            bar.fill(theme.paints["fog"])
            bar.centre(bar.height // 2, [("?", theme.dim)])
        else:
            _paint_bar(bar, level(0), level(q[a]), level(tops[a]))
        if scene.revealed:
            column.write(1, row_of(means[a]), [("━" * (across - 1), theme.strong)])
        name = column.shorten(names[a], across - 1)
        column.centre(
            plot.height,
            [
                (
                    f" {name} " if column.measure(name) < across - 2 else name,
                    theme.badge if a == scene.selected else theme.strong,
                )
            ],
        )
        for y, cells in enumerate(table.values(), plot.height + 1):
            column.centre(y, cells[i])
        column.button(scene.clicks.action, a)
    return look_at(scene, "values", STATE)
