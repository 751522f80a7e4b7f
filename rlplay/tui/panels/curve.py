"""The learning curve, with the best possible return marked; or how fast a plan is settling."""

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.numbers import fit, plural, short
from rlplay.lab.ledger import LAST_RETURN
from rlplay.lab.plan import SETTLED, Plan
from rlplay.lab.run import Run
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.panels.titles import title
from rlplay.tui.plot import Plot
from rlplay.tui.scene import Scene


def smoothed(y: Floats) -> tuple[Floats, int]:
    """A running mean, and how many points it spans."""
    window = max(min(10, 1 + len(y) // 5), len(y) // 25)
    totals, ends = np.append(0.0, y.cumsum()), np.arange(1, len(y) + 1)
    starts = np.maximum(ends // 2, ends - window)
    return np.asarray((totals[ends] - totals[starts]) / (ends - starts)), window


def paint_returns(canvas: Canvas, run: Run, best: float | None, unit: str) -> None:
    """The plot alone. Its line is a running mean, since single episodes are mostly luck."""
    look, returns = canvas.look, run.curve.returns
    mean, window = smoothed(returns)
    few = len(returns) <= 2 * canvas.width
    # A disastrous start would flatten all that follows.
    body = (returns if few else mean)[len(mean) // 20 :]
    heights = np.append(body, [] if best is None else [best])
    axis = canvas.height >= 6
    plot = Plot(canvas.part(0, 0, canvas.width, canvas.height - axis), heights.min(), heights.max())
    if best is not None:
        plot.level(best, look.accent._replace(bold=False))
    if few and window > 1 and look.depth != "none":
        plot.dots(returns, look.dim)
    plot.line(mean, look.good)
    if axis:
        strip = canvas.part(canvas.width - plot.area.width, canvas.height - 1, canvas.width, 1)
        span = window * int(run.curve.episodes[0])
        forms = [f"{unit}, mean of {span:,}" if span > 1 else unit, unit]
        last = f"{run.episodes:,}"
        strip.centre(
            0,
            strip.first_fit(
                ([(form, look.dim)] for form in forms), strip.width - 2 * len(last) - 2
            ),
        )
        strip.write(0, 0, [("1", look.dim)])
        strip.right(0, [(last, look.dim)])


def _paint_learning(canvas: Canvas, scene: Scene, run: Run) -> None:
    look, unit = canvas.look, "pull" if scene.is_bandit else "episode"
    best = scene.truth.best_return if scene.revealed or not scene.is_bandit else None
    last: Line = (
        [("last ", look.dim), (fit(run.rig.ledger.sums[LAST_RETURN], 6) + "  ", look.text)]
        if run.episodes
        else []
    )
    footers: list[Line] = [last]
    if best is not None:
        mark, number = ("╌ ", look.accent), (fit(best, 6), look.text)
        long, brief = ([mark, (words, look.dim), number] for words in ("best possible ", "best "))
        footers = [[*last, *long], long, brief]
    head = title(canvas, "curve", f"{'Reward' if scene.is_bandit else 'Return'} per {unit}")
    inner = canvas.frame(head, canvas.first_fit(footers, canvas.caption_width)).inset(1)
    if run.episodes:
        paint_returns(inner, run, best, unit)
    else:
        what = "what it paid" if scene.is_bandit else "the sum of its rewards"
        inner.paragraph(
            (inner.height - 2) // 2, [(f"Each {unit} adds a point here: {what}.", look.dim)]
        )


def _paint_settling(canvas: Canvas, plan: Plan) -> None:
    look, changes = canvas.look, np.array(plan.changes)
    state = f"settled in {plural(plan.steps, 'sweep')}" if plan.settled else ""
    last = f"last {short(changes[-1])}" if plan.steps and not state else state
    head = title(canvas, "curve", "Largest change per sweep, log scale", "Largest change (log)")
    inner = canvas.frame(head, [(last, look.text)] if last else ()).inset(1)
    if not plan.steps:
        inner.paragraph(
            (inner.height - 2) // 2, [("Each sweep adds a point here: how far V moved.", look.dim)]
        )
        return
    powers = np.log10(np.maximum(changes, SETTLED / 10))
    high = np.ceil(powers.max())
    low = min(np.floor(powers.min()), high - 1)
    Plot.of_powers(inner, low, high).line(powers, look.good)


def paint_curve(canvas: Canvas, scene: Scene) -> None:
    if isinstance(scene.session, Plan):
        _paint_settling(canvas, scene.session)
    else:
        _paint_learning(canvas, scene, scene.session)
