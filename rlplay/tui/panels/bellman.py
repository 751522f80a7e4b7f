"""What the last sweep did to the inspected state."""

import numpy as np

from rlplay.core.mdp import best_values
from rlplay.core.numbers import percent, plural, short
from rlplay.lab.plan import Plan
from rlplay.planning import planners
from rlplay.planning.sums import action_sums, counted_actions
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.panels.titles import title
from rlplay.tui.scene import Scene


def _outcome(scene: Scene, plan: Plan, s: int) -> list[str]:
    last, name = plan.last, f"V({scene.world.name(s)})"
    how = "the max"
    if last.pi is not None:
        how = (
            "their average under π"
            if len(counted_actions(last, s)) > 1
            else "Q of the policy's action"
        )
    result = f"{name} = {how} = {short(last.v[s])}"
    if plan.planner.is_users_code:
        yours, best = f"your {name} = {short(last.v[s])}", best_values(last.q[[s]])[0]
        return [f"{yours} · the max of these is {short(best)}", yours]
    if scene.true_values.problem:
        return [f"{result} · {scene.true_values.problem.partition(':')[0]}", result]
    if plan.planner is not planners.POLICY_ITERATION:
        return [f"{result} · it was {short(last.before[s])}", result]
    phase = "evaluating the policy"
    if last.improved_at == last.k:
        phase = f"improved the policy: {plural(last.switched, 'action')} changed"
    return [f"{result} · {phase}", result]


def paint_bellman(canvas: Canvas, scene: Scene, plan: Plan) -> None:
    theme, world, s, last = canvas.theme, scene.world, scene.focus, plan.last
    if not plan.steps:
        head = title(canvas, plan.planner.title)
        inner = canvas.frame(head, [(plan.planner.rule, theme.dim)]).inset(1)
        inner.paragraph(0, plan.planner.about)
        return
    head = title(canvas, f"Sweep {plan.steps}: {plan.planner.rule}", f"Sweep {plan.steps}")
    footers = ([(text, theme.text)] for text in _outcome(scene, plan, s))
    inner = canvas.frame(head, canvas.first_fit(footers, canvas.caption_width)).inset(1)
    actions = counted_actions(last, s)
    if not actions:
        inner.paragraph(0, [(f"{world.name(s)} is terminal, so its value stays 0.", theme.dim)])
    if len(actions) > inner.height:
        actions = sorted(sorted(actions, key=lambda a: -last.q[s, a])[: inner.height])
    best = plan.greedy(np.array([s]))[0]
    names = [inner.shorten(world.symbol(s, a), 12) for a in actions]
    widest = max(map(inner.measure, names), default=0)
    for y, (a, name) in enumerate(zip(actions, names, strict=True)):
        lead = inner.pad(name, widest)
        if last.pi is not None and len(actions) > 1:
            lead += f" {percent(last.pi[s, a]):>3}"
        ink = theme.accent if best[a] else theme.strong
        forms: list[Line] = [
            [(lead + "  ", ink), sums.working, " = ", (sums.result, ink)]
            for sums in action_sums(last, s, a, name)
        ]
        inner.write(0, y, inner.first_fit(forms))
