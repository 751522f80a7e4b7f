"""Each feature, its weight, and its share of each action's sum."""

import numpy as np

from rlplay.agents.linear import Linear
from rlplay.core.numbers import fit, percent
from rlplay.lab.run import Run
from rlplay.tui.canvas import Canvas
from rlplay.tui.panels.columns import Column, paint_columns
from rlplay.tui.panels.titles import title
from rlplay.tui.scene import Scene


def _number(x: float, width: int) -> str:
    return (
        "0"
        if x == 0
        else fit(x, width, 4 if abs(x) < 0.1 else 2 if abs(x) < 10 else 1 if abs(x) < 100 else 0)
    )


def paint_features(canvas: Canvas, scene: Scene, run: Run, linear: Linear) -> None:
    theme, world, s = canvas.theme, run.world, scene.focus
    actions, reflex = range(len(world.actions(s))), "q" not in run.readouts
    w = "θ" if reflex else "w"
    head = title(
        canvas, f"Features at {world.name(s)}: {w}, and {w}·f", f"{w}·f at {world.name(s)}"
    )
    inner = canvas.frame(head, [("f", theme.accent), (" switches features", theme.dim)]).inset(1)
    if not actions:
        inner.paragraph(0, "A terminal state: it has no actions, and is worth 0.")
        return
    parts, chances = linear.terms(np.array([s]))[0], run.chances(s)
    width = 6 if inner.width > 44 else 5
    extra = ["sum" if reflex else "Q", *["next"] * (reflex or inner.height > len(linear.on) + 2)]
    shown = linear.on.tolist()[: max(0, inner.height - 1 - len(extra))]
    if hidden := len(linear.on) - len(shown):
        canvas.caption(
            canvas.height - 1, [("f", theme.accent), (f" lists {hidden} more features", theme.dim)]
        )
    features = [world.features.features[k] for k in shown]
    weights = [
        _number(linear.w[linear.slot[s, 0, k]], width) if feature.weights == 1 else "many"
        for k, feature in zip(shown, features, strict=True)
    ]
    columns = [
        Column("", [*(feature.name for feature in features), *extra], left=True),
        *[Column(w, [*weights, *[""] * len(extra)])] * (set(weights) != {"many"}),
    ]
    best = run.greedy(np.array([s]))[0]
    for a in actions[:10]:
        cells = [_number(x, width) for x in (*parts[a, : len(shown)], parts[a].sum())]
        cells += [percent(chances[a])] * (len(extra) - 1) if chances is not None else []
        name = inner.shorten(world.symbol(s, a), 7)
        columns.append(
            Column(f"[{name}]" if best[a] and not best[: len(actions)].all() else name, cells)
        )
    paint_columns(inner, columns, [*[theme.text] * len(shown), *[theme.accent] * len(extra)])
    for y, feature in enumerate(features, 1):
        inner.part(0, y, inner.width, 1).button(scene.clicks.feature, feature.name)
