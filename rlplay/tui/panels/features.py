"""Each feature, its weight, and its share of each action's sum."""

from typing import NamedTuple, cast

import numpy as np

from rlplay.agents.linear import Linear
from rlplay.agents.own_base import RunsOwnCode
from rlplay.core.arrays import Floats
from rlplay.core.errors import printable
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


class Terms(NamedTuple):
    names: list[str]
    weights: list[float | None]  # None for a feature that picks one of many
    parts: Floats  # w·f: [action, feature]
    sums: Floats


def _built_in_terms(run: Run, linear: Linear, s: int) -> Terms:
    features = {k: run.world.features.features[k] for k in linear.on.tolist()}
    weights = [
        linear.w[linear.slot[s, 0, k]] if x.weights == 1 else None for k, x in features.items()
    ]
    parts = linear.terms(np.array([s]))[0]
    return Terms([x.name for x in features.values()], weights, parts, parts.sum(axis=1))


def _own_terms(run: Run, s: int) -> Terms:
    """The features of this state come first."""
    learner = cast(RunsOwnCode, run.learner)
    w, values = learner.weights or {}, learner.feature_values(s)
    names = [*({name: 0.0 for features in values for name in features} | w)]
    parts = np.array([[w.get(k, 0.0) * features.get(k, 0.0) for k in names] for features in values])
    sums = run.readouts["q"].read(np.array([s]))[0] if "q" in run.readouts else np.zeros(0)
    return Terms([printable(str(k)) for k in names], [w.get(k, 0.0) for k in names], parts, sums)


def paint_features(canvas: Canvas, scene: Scene, run: Run) -> None:
    theme, world, s = canvas.theme, run.world, scene.focus
    actions, linear = range(len(world.actions(s))), scene.linear
    reflex = bool(linear) and "q" not in run.readouts
    w = "θ" if reflex else "w"
    head = title(
        canvas, f"Features at {world.name(s)}: {w}, and {w}·f", f"{w}·f at {world.name(s)}"
    )
    hint = [("f", theme.accent), (" switches features", theme.dim)]
    inner = canvas.frame(head, hint if linear else ()).inset(1)
    if not actions:
        inner.paragraph(0, "A terminal state: it has no actions, and is worth 0.")
        return
    names, numbers, parts, sums = _built_in_terms(run, linear, s) if linear else _own_terms(run, s)
    chances, width = run.chances(s), 6 if inner.width > 44 else 5
    has_next = chances is not None and (reflex or inner.height > len(names) + 2)
    extra = ["sum" if reflex else "Q", *["next"] * has_next]
    shown = names[: max(0, inner.height - 1 - len(extra))]
    if hidden := len(names) - len(shown):
        more = f"{hidden} more features"
        caption = [("f", theme.accent), (f" lists {more}", theme.dim)]
        canvas.caption(canvas.height - 1, caption if linear else [(more, theme.dim)])
    weights = ["many" if x is None else _number(x, width) for x in numbers[: len(shown)]]
    columns = [
        Column("", [*(inner.shorten(name, 14) for name in shown), *extra], left=True),
        *[Column(w, [*weights, *[""] * len(extra)])] * (set(weights) != {"many"}),
    ]
    best = run.greedy(np.array([s]))[0]
    for a in actions[: min(10, len(sums))]:
        cells = [_number(parts[a, k], width) if len(parts) else "" for k in range(len(shown))]
        cells.append(_number(sums[a], width))
        cells += [percent(chances[a])] * (len(extra) - 1) if chances is not None else []
        name = inner.shorten(world.symbol(s, a), 7)
        columns.append(
            Column(f"[{name}]" if best[a] and not best[: len(actions)].all() else name, cells)
        )
    paint_columns(inner, columns, [*[theme.text] * len(shown), *[theme.accent] * len(extra)])
    for y, name in enumerate(shown if linear else (), 1):
        inner.part(0, y, inner.width, 1).button(scene.clicks.feature, name)
