"""What a notebook shows for a level, a solution and a run. Its size does not grow with theirs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.mdp import outcomes
from rlplay.core.numbers import fixed, plural, short
from rlplay.core.options import describe
from rlplay.core.world import World
from rlplay.lab import html
from rlplay.lab.html_grid import grid
from rlplay.planning.planners import POLICY_ITERATION

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from rlplay.lab.level import Level
    from rlplay.lab.run import Run
    from rlplay.lab.solution import Solution

MOST_ROWS, MOST_ACTIONS, MOST_WEIGHTS, RECENT_POINTS = 30, 8, 10, 100
MOST_DRAWN_STATES, MOST_DRAWN_OUTCOMES = 12, 5000  # in a level's graph; in any figure
Read = Callable[[Ints], Floats]
Greedy = Callable[[Ints], Bools]


def _first_of(count: int, noun: str) -> str:
    return html.note(f"The first {MOST_ROWS} of {plural(count, noun)}.") * (count > MOST_ROWS)


def _transitions(world: World) -> Iterator[list[str]]:
    mdp = world.mdp
    yield ["state", "action", "next", "probability", "reward"]
    for s in world.states:
        for a, action in enumerate(world.actions(s)):
            for k in outcomes(mdp, s, a):
                after = "end" if mdp.done[k] and mdp.to[k] == s else world.name(mdp.to[k])
                yield [world.name(s), action, after, short(mdp.prob[k]), short(mdp.reward[k])]


def _by_state(world: World, v: Read, q: Read | None, greedy: Greedy | None) -> str:
    states = world.states[:MOST_ROWS]
    names = [world.actions(s) for s in states.tolist()]
    actions = list(dict.fromkeys(x for own in names for x in own))[:MOST_ACTIONS] if q else []
    rows = [["state", "V", *["policy"] * bool(greedy), *(f"Q({x})" for x in actions)]]
    for s, own in zip(states[:, None], names, strict=True):
        row = [world.name(s.item()), fixed(v(s)[0], sign=False)]
        if greedy:
            best = [x for x, is_best in zip(own, greedy(s)[0], strict=False) if is_best]
            row.append(", ".join(best[:MOST_ACTIONS]) + ", ..." * (len(best) > MOST_ACTIONS))
        q_of = dict(zip(own, q(s)[0], strict=False)) if q else {}
        rows.append(row + [fixed(q_of.get(x, np.nan), sign=False) for x in actions])
    left_out = html.note(f"Q is shown for the first {MOST_ACTIONS} actions.")
    is_cut = q is not None and any(x not in actions for own in names for x in own)
    return html.table(rows) + _first_of(len(world.states), "state") + left_out * is_cut


def _plot(session: "Run | Solution") -> str:
    if session.world.has_model and len(session.world.mdp.to) > MOST_DRAWN_OUTCOMES:
        return ""
    return html.picture(session.plot, "The world")


def _values(session: "Run | Solution", s: int, greedy: Greedy | None) -> str:
    world, read = session.world, {name: x.read for name, x in session.readouts.items()}
    if board := world.board(s):
        key = f"Each cell has its value V{' and its policy' * bool(greedy)}. {world.describe(s)}"
        return grid(world, board, read["values"](board.states), greedy) + html.note(key)
    return _plot(session) + _by_state(world, read["values"], read.get("q"), greedy)


def _level_figure(level: "Level") -> "Figure":
    """The picture of a run that has not begun, without its numbers."""
    from rlplay.figures.frame import capture, figure_views
    from rlplay.figures.painters import draw
    from rlplay.lab.run import Run

    run = Run(level, "random", level.seed)
    frame = capture(run, figure_views(run)[0] if run.world.picture(run.s) else "policy")
    shown = replace(frame.shown, arrows=None, about="")
    figure = draw(replace(frame, shown=shown, title="", subtitle=""))
    for colour_bar in figure.axes[1:]:
        colour_bar.remove()
    return figure


def level_page(level: "Level") -> str:
    world = level.world
    facts = [plural(len(world.states), "state") * world.has_model]
    facts.append(describe(level.declared, level.options))
    actions = ", ".join(world.actions(0)[:MOST_ROWS])  # none, if they depend on the state
    body = html.note(actions and f"Actions: {actions}.")
    if not world.has_model:
        body = html.picture(lambda: _level_figure(level), "The world") + body
    elif board := world.board(int(world.mdp.starts[0])):
        body = grid(world, board, None, None)
    elif not world.has_one_state:  # a bandit's mean rewards are its solution
        count = len(world.mdp.to)
        body = html.table(islice(_transitions(world), 1 + MOST_ROWS))
        body += _first_of(count, "transition")
        is_small = len(world.states) <= MOST_DRAWN_STATES and count <= MOST_DRAWN_OUTCOMES
        if is_small or world.picture(0):
            body = html.picture(lambda: _level_figure(level), "The world") + body
    return html.page(level.title, facts, html.note(level.about), body)


def solution_page(solution: "Solution") -> str:
    level, start = solution.level, solution.start_value
    facts = [solution.method, describe(solution.in_use, solution.options)]
    facts.append("" if start is None else f"value of the start {short(start, 4)}")
    body = _values(solution, int(level.world.mdp.starts[0]), solution.greedy)
    fixed_policy = "These are the fixed policy's values. Each action shown has the highest Q."
    is_fixed = "policy" in solution.options and solution.method != POLICY_ITERATION.name
    return html.page(level.title, facts, body, html.note(fixed_policy) * is_fixed)


def _curve_figure(run: "Run") -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 2.2), layout="constrained")
    axes, curve = figure.subplots(), run.curve
    axes.plot(curve.episodes, curve.returns, color="#0072b2", linewidth=0.8)
    axes.set(xlabel="Episodes", ylabel="Return", xmargin=0)
    axes.locator_params("x", integer=True)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _largest_weights(weights: dict[str, float]) -> str:
    names = sorted(weights, key=lambda name: -abs(weights[name]))[:MOST_WEIGHTS]
    table = html.table([["feature", "weight"], *([name, short(weights[name])] for name in names)])
    left_out = html.note(f"The {MOST_WEIGHTS} largest of {len(weights):,} weights.")
    return table + left_out * (len(weights) > MOST_WEIGHTS)


def run_page(run: "Run") -> str:
    world, curve, parts = run.world, run.curve, []
    facts = [run.agent, describe(run.in_use, run.options), f"seed {run.seed}"]
    done = f"{plural(run.steps, 'step')}, {plural(run.episodes, 'episode')}."
    if run.episodes:
        counts = np.diff(curve.episodes, prepend=0)[-RECENT_POINTS:]
        mean = short(np.average(curve.returns[-RECENT_POINTS:], weights=counts))
        done += f" Mean return of the last {plural(int(counts.sum()), 'episode')}: {mean}."
    if world.has_model and "values" in run.readouts:
        parts.append(_values(run, run.s, run.greedy if run.has_policy else None))
    else:
        parts.append(_plot(run))
        if weights := run.weights:
            parts.append(_largest_weights(weights))
    if run.episodes > 1:
        parts.append(html.picture(lambda: _curve_figure(run), "The return of each episode"))
    return html.page(run.level.title, facts, f"<p>{done}</p>", *parts)
