"""The learning curve, with the optimum marked; or how fast a plan is settling."""

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.numbers import fit, percent, plural, short
from rlplay.experiments.monitor import Monitor
from rlplay.lab.plan import SETTLED, Plan
from rlplay.lab.run import Run
from rlplay.lab.run_stats import LAST_LENGTH, LAST_RETURN
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.panels.greedy_curve import paint_greedy_curve
from rlplay.tui.panels.titles import title
from rlplay.tui.plot import Plot
from rlplay.tui.scene import Scene

TITLES = {
    "return": ("Return per episode", "Return"),
    "length": ("Steps per episode", "Steps"),
    "error": ("Error in V (root mean square)", "Error in V"),
    "best": ("Share of best actions", "Best actions"),
}


def measures(scene: Scene) -> list[str]:
    has_error = scene.world.has_model and scene.monitor.possible and not scene.asked
    # It would tell a person who pulls the arms which one is best.
    is_secret = scene.asked or (scene.run and scene.run.played and not scene.revealed)
    others = ["best"] * (not is_secret) if scene.world.is_bandit else ["length"]
    return ["return", *others] + ["error"] * has_error


def by_episode(run: Run, measure: str) -> Floats:
    curve = run.curve
    return {"length": curve.lengths, "best": curve.best}.get(measure, curve.returns)


def measure_of(scene: Scene) -> str:
    """A fixed policy never gets better, so what is learned shows only in the error."""
    usual = "error" if scene.fixed_policy else scene.session.level.measure
    measure = scene.measure or ("return" if scene.taught else usual)
    return measure if measure in measures(scene) else "return"


def optimal_average(monitor: Monitor, measure: str) -> float | None:
    best = monitor.optimum
    return best and {"return": best.total, "length": best.length}.get(measure)


def smoothed(y: Floats) -> tuple[Floats, int]:
    """A running mean, and how many points it spans."""
    window = max(min(10, 1 + len(y) // 5), len(y) // 25)
    totals, ends = np.append(0.0, y.cumsum()), np.arange(1, len(y) + 1)
    starts = np.maximum(ends // 2, ends - window)
    return np.asarray((totals[ends] - totals[starts]) / (ends - starts)), window


def paint_returns(
    canvas: Canvas, run: Run, best: float | None, unit: str, measure: str = "return"
) -> None:
    """The plot alone. Its line is a running mean, since single episodes are mostly luck."""
    theme, returns = canvas.theme, by_episode(run, measure)
    returns = returns[np.isfinite(returns)]
    mean, window = smoothed(returns)
    few = len(returns) <= 2 * canvas.width and measure != "best"
    # A very bad start would flatten all that follows.
    body = (returns if few else mean)[len(mean) // 20 :]
    heights = np.append(body, [0, 1] if measure == "best" else [] if best is None else [best])
    axis = canvas.height >= 6
    plot = Plot(canvas.part(0, 0, canvas.width, canvas.height - axis), heights.min(), heights.max())
    if best is not None:
        plot.level(best, theme.accent._replace(bold=False))
    if few and window > 1 and theme.depth != "none":
        plot.dots(returns, theme.dim)
    plot.line(mean, theme.good)
    if axis:
        strip = canvas.part(canvas.width - plot.area.width, canvas.height - 1, canvas.width, 1)
        span = window * int(run.curve.episodes[0])
        forms = [f"{unit}, mean of {span:,}" if span > 1 else unit, unit]
        last = f"{run.episodes:,}"
        strip.centre(
            0,
            strip.first_fit(
                ([(form, theme.dim)] for form in forms), strip.width - 2 * len(last) - 2
            ),
        )
        strip.write(0, 0, [("1", theme.dim)])
        strip.right(0, [(last, theme.dim)])


def _frame(canvas: Canvas, scene: Scene, measure: str, footers: list[Line]) -> Canvas:
    theme = canvas.theme
    rewards = scene.world.has_one_state and measure == "return"
    wordings = ("Reward per pull", "Reward") if rewards else TITLES[measure]
    hint: Line = [] if scene.taught else [("  y", theme.accent), (" next curve", theme.dim)]
    heads: list[Line] = [[*title(canvas, words), *hint] for words in wordings]
    head = canvas.first_fit(heads, canvas.caption_width) or title(canvas, *wordings)
    return canvas.frame(head, canvas.first_fit(footers, canvas.caption_width)).inset(1)


def _paint_episodes(canvas: Canvas, scene: Scene, run: Run, measure: str) -> None:
    theme, unit, stats = canvas.theme, scene.world.episode_word, run.run_state.stats
    hidden = measure == "length" or (scene.world.has_one_state and not scene.revealed)
    best = None if hidden else scene.true_values.best_return
    number = fit(stats.sums[LAST_RETURN], 6)
    if measure == "length":
        number = f"{stats.clock[LAST_LENGTH]:,}"
    last: Line = [("last ", theme.dim), (number + "  ", theme.text)] if run.episodes else []
    footers: list[Line] = [last]
    if best is not None:
        mark: Line = [("╌ ", theme.accent), ("best average ", theme.dim), fit(best, 6)]
        footers = [[*last, *mark], mark]
    inner = _frame(canvas, scene, measure, footers)
    if run.episodes:
        paint_returns(inner, run, best, unit, measure)
    else:
        what = "the sum of its rewards" if measure == "return" else "how many steps it took"
        what = "what it paid" if scene.world.has_one_state else what
        words = f"Each {unit} adds a point here: {what}."
        inner.paragraph((inner.height - 2) // 2, [(words, theme.dim)])


def _paint_best(canvas: Canvas, scene: Scene, run: Run) -> None:
    dim, shares = canvas.theme.dim, run.curve.best[np.isfinite(run.curve.best)]
    if len(shares):
        now: Line = [("recently ", dim), percent(smoothed(shares)[0][-1])]
        inner = _frame(canvas, scene, "best", [now])
        paint_returns(inner, run, None, scene.world.episode_word, "best")
    else:
        words = "The curve will show how often it takes the best action."
        _frame(canvas, scene, "best", []).paragraph(0, [(words, dim)])


def _legend(
    canvas: Canvas, scene: Scene, measure: str, now: float, best: float | None
) -> list[Line]:
    """The entries for the line, the optimum and the dots."""
    theme = canvas.theme

    def number(x: float) -> str:
        return fit(x, 6, 2 if abs(x) < 10 else 1 if abs(x) < 100 else 0, measure == "return")

    name = (
        "its policy"
        if scene.fixed_policy or scene.monitor.run.learner.keeps_chances
        else "without exploring"
    )
    if measure == "error":
        return [[("━ ", theme.good), ("error now ", theme.dim), short(round(now, 4), 2)]]
    entries: list[Line] = [[("━ ", theme.good), (f"{name} ", theme.dim), number(now)]]
    if best is not None:
        entries.append([("╌ ", theme.accent), ("optimal average ", theme.dim), number(best)])
    return [*entries, [(f"· each {scene.world.episode_word}", theme.dim)]]


def _paint_greedy(canvas: Canvas, scene: Scene, run: Run, measure: str) -> None:
    steps, line = scene.monitor.series(measure)
    hidden = scene.world.has_one_state and not (scene.revealed or scene.summarising)
    best = None if hidden else optimal_average(scene.monitor, measure)
    first, *others = _legend(canvas, scene, measure, float(line[-1]), best)
    # As many entries as fit go on the border. If the optimum's does not, the first moves inside.
    joined = [[span for entry in others[:n] for span in ("  ", *entry)] for n in (2, 1)]
    footers: list[Line] = [[*first, *rest] for rest in joined]
    crowded = not canvas.first_fit(footers, canvas.caption_width)
    inner = _frame(canvas, scene, measure, [rest[1:] for rest in joined] if crowded else footers)
    if crowded:
        inner.write(0, 0, inner.first_fit([first, first[:-1]]))
        inner = inner.part(0, 1, inner.width, inner.height)
    yours = scene.your_best if measure == "return" else None
    if run.steps or yours is not None:
        paint_greedy_curve(inner, run, steps, line, measure, best, yours)
    else:
        words = "The curve will show how this changes as it learns."
        inner.paragraph((inner.height - 2) // 2, [(words, canvas.theme.dim)])


def _paint_learning(canvas: Canvas, scene: Scene, run: Run) -> None:
    if (measure := measure_of(scene)) == "best":
        _paint_best(canvas, scene, run)
        return
    # A lesson discusses the episodes themselves. On a bandit, the line would show a true mean.
    plain = scene.taught or (scene.world.has_one_state and run.played and not scene.revealed)
    if (measure == "error" or not plain) and not scene.worker.busy:
        scene.monitor.update()
    if (measure == "error" or not plain) and len(scene.monitor.series(measure)[0]):
        _paint_greedy(canvas, scene, run, measure)
    elif measure == "error":
        words = scene.true_values.problem or "Solving the true MDP…"
        _frame(canvas, scene, measure, []).paragraph(0, [(words, canvas.theme.dim)])
    else:
        _paint_episodes(canvas, scene, run, measure)


def _paint_settling(canvas: Canvas, plan: Plan) -> None:
    theme, changes = canvas.theme, np.array(plan.changes)
    state = f"settled in {plural(plan.steps, 'sweep')}" if plan.settled else ""
    last = f"last {short(changes[-1])}" if plan.steps and not state else state
    head = title(canvas, "Largest change per sweep, log scale", "Largest change (log)")
    inner = canvas.frame(head, [(last, theme.text)] if last else ()).inset(1)
    if not plan.steps:
        inner.paragraph(
            (inner.height - 2) // 2, [("Each sweep adds a point here: how far V moved.", theme.dim)]
        )
        return
    powers = np.log10(np.maximum(changes, SETTLED / 10))
    high = np.ceil(powers.max())
    low = min(np.floor(powers.min()), high - 1)
    Plot.of_powers(inner, low, high).line(powers, theme.good)


def paint_curve(canvas: Canvas, scene: Scene) -> None:
    if isinstance(scene.session, Plan):
        _paint_settling(canvas, scene.session)
    else:
        _paint_learning(canvas, scene, scene.session)
