"""The numbers of one state, and what the learner will make of them."""

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.numbers import fit, percent, short
from rlplay.core.readout import Scale
from rlplay.lab.run import Run
from rlplay.lab.views import show
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.panels.columns import Column, paint_columns
from rlplay.tui.panels.features import paint_features
from rlplay.tui.panels.titles import title
from rlplay.tui.pictures.geometry import window
from rlplay.tui.scene import Scene


def _some(names: list[str]) -> str:
    are_few = len(names) <= 4 and len(" ".join(names)) < 16
    return " ".join(names) if are_few or len(names) == 1 else f"{len(names)} actions"


def _forecast(run: Run, s: int, chances: Floats) -> str:
    """Why the learner will do what it will do."""
    world, options = run.world, run.options
    names = [world.symbol(s, a) for a in range(len(chances))]
    best = [names[a] for a in np.flatnonzero(run.greedy(np.array([s]))[0])]
    likely = [names[a] for a in np.flatnonzero(chances >= chances.max() - 1e-12)]
    explore = run.settings.values.get("explore") if not options.get("policy") else None
    if len(names) == 1:
        return f"The only action is {names[0]}."
    if explore is None and "probabilities" in run.readouts:
        return "It draws its action by the chances π."
    if explore is None:
        return f"Its policy chooses {'one of ' if len(best) > 1 else ''}{_some(best)}."
    if explore in ("bonus", "ucb") and len(likely) < len(names):
        untried = run.readouts["visits"].read(np.array([s]))[0, names.index(likely[0])] == 0
        if untried:
            return f"It explores {_some(likely)}: not tried yet."
        if not set(likely) & set(best):
            return f"It explores {_some(likely)}, although {_some(best)} has a higher Q."
        if len(best) == len(names):
            return f"All Q are equal. It takes the least tried: {_some(likely)}."
        return f"Highest Q + bonus: {_some(likely)}."
    if len(likely) == len(names):
        return "All are equal: it chooses at random."
    if explore == "softmax":
        return f"Most likely {_some(best)}: it has the highest Q."
    if explore == "epsilon-greedy" and (epsilon := chances.min() * len(chances)):
        return f"Usually {_some(best)}. {percent(epsilon)} of moves are random."
    return f"Highest Q: {_some(best)}."


def _bonus(x: float, decimals: int) -> str:
    """It falls as 1/N, so its first digit comes later and later."""
    if 0 < x < 0.0001:
        return f"{x:.0e}"
    return fit(x, 3 + decimals, 4 if 0 < x < 0.01 else decimals * (x < 100), sign=False)


def _columns(scene: Scene, s: int, actions: range, width: int) -> list[Column]:
    readouts, states = scene.session.readouts, np.array([s])
    numbers = {name: readout.read(states)[0] for name, readout in readouts.items()}
    decimals = 3 if width > 44 else 2

    def cells(values: Floats, scale: Scale) -> list[str]:
        if scale is Scale.COUNT:
            return [show(x, scale, 3 + decimals) for x in values[actions]]
        if scale is Scale.BONUS:
            return [_bonus(x, decimals) for x in values[actions]]
        return [
            fit(x, 3 + decimals, decimals * (abs(x) < 100), scale is Scale.SIGNED)
            for x in values[actions]
        ]

    columns = []
    for name, readout in readouts.items():
        if np.ndim(numbers[name]):
            columns.append(
                Column(
                    readout.symbol,
                    cells(numbers[name], readout.scale),
                    int(name not in ("q", "visits", "bonus")),
                )
            )
        if name == "bonus":
            columns.append(Column("Q+bonus", cells(numbers["q"] + numbers[name], Scale.SIGNED), 2))
    if (chances := scene.chances(s)) is not None:
        columns.append(Column("next", [percent(chance) for chance in chances[actions]], 3))
    inspected = scene.cursor is not None or not scene.run
    if inspected and "q" in readouts and scene.true_values.q is not None and not scene.asked:
        columns.append(Column("true Q", cells(scene.true_values.q[s], Scale.SIGNED), 1))
    return columns


def _summary(scene: Scene, s: int, canvas: Canvas) -> Line:
    v = float(scene.session.readouts["values"].read(np.array([s]))[0])
    line = [(f"V = {short(v)}", canvas.theme.strong)]
    if scene.true_v is not None:
        whose = "true V of π" if scene.fixed_policy else "true V*"
        line.append((f"; {whose} = {short(scene.true_v[s])}", canvas.theme.text))
    return line


def paint_here(canvas: Canvas, scene: Scene) -> None:
    theme, world, run, s = canvas.theme, scene.world, scene.run, scene.focus
    if run and (scene.linear or scene.own_weights is not None):
        paint_features(canvas, scene, run)
        return
    word = "Here" if run and scene.cursor is None else "Inspecting"
    note = world.describe(s) or ("N: times tried" if "visits" in scene.session.readouts else "")
    described = canvas.first_fit([[(note, theme.dim)]], canvas.caption_width) if note else ()
    inner = canvas.frame(title(canvas, f"{word}: {world.name(s)}"), described).inset(1)
    count = len(world.actions(s))
    if not count:
        inner.paragraph(0, "A terminal state: it has no actions, and is worth 0.")
        return
    chances = scene.chances(s)
    words = _summary(scene, s, inner)
    if run and chances is not None and scene.cursor is None and not scene.fixed_policy:
        best = (
            "The learner would take its best action." if scene.game else "It takes its best action."
        )
        words = [_forecast(run, s, chances) if scene.exploring else best]
    below = min(2, len(inner.wrap(words)), max(0, inner.height - 1 - min(count, 4)))
    selected = scene.selected if s == scene.agent_at else None
    below = (
        below if count + below < inner.height or count >= inner.height else inner.height - 1 - count
    )
    actions = window(count, inner.height - 1 - below, selected or 0)
    if len(actions) < count:
        canvas.caption(
            canvas.height - 1, [(f"{len(actions)} of {count} actions · 2 zooms", theme.dim)]
        )

    weights = scene.session.greedy(np.array([s]))[0, :count] * 1.0 if chances is None else chances
    leads = (weights >= weights.max() - 1e-12) & (count == 1 or weights.min() < weights.max())
    names = [
        inner.shorten(("▶" if a == selected else "") + world.symbol(s, a), max(9, inner.width // 4))
        for a in actions
    ]
    columns = [Column("", names, left=True), *_columns(scene, s, actions, inner.width)]
    paint_columns(inner, columns, [theme.accent if leads[a] else theme.text for a in actions])
    for y, a in enumerate(actions if s == scene.agent_at else (), 1):
        inner.part(0, y, inner.width, 1).button(scene.clicks.action, a)
    spare = inner.height - 1 - len(actions) - len(inner.wrap(words))
    inner.paragraph(1 + len(actions) + (spare > 0), words)
