"""The last step in words and numbers; or, for an inspected state, the updates that made it."""

import math
from itertools import takewhile
from typing import Any

from rlplay.agents.linear import LinearLearner, WeightUpdate
from rlplay.core.equation import Equation
from rlplay.core.numbers import fit, percent, plural, short
from rlplay.core.step import NONE, Why
from rlplay.lab.history import LastStep
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.run_stats import LAST_LENGTH, LAST_RETURN, REWARDED
from rlplay.lab.views import signed
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.panels.bellman import paint_bellman
from rlplay.tui.panels.titles import about_hint, title
from rlplay.tui.scene import Scene


def _why(run: Run, moment: LastStep) -> tuple[str, str]:
    """A word for the reason, and the reason."""
    choice, t = moment.choice, moment.step
    name, q, number = run.world.symbol(t.s, t.a), short(choice.q), short(choice.number)
    if choice.why is not Why.YOU and len(run.world.actions(t.s)) == 1:
        return "best", f"{name} is the only action."
    score = "Q + bonus" if "bonus" in run.readouts else "Q"
    return {
        Why.YOU: ("you", f"chose {name}."),
        Why.BEST: (
            "best",
            f"{name} had the highest {score}, {q}{f' + {number}' if choice.number else ''}.",
        ),
        Why.TIE: ("tie", f"{number} actions had the highest {score}. It chose {name} at random."),
        Why.RANDOM: (
            "random",
            f"it chose {name} at random, to explore (ε = {number}).",
        ),
        Why.BONUS: ("bonus", f"it chose {name} to explore: Q {q} + bonus {number}."),
        Why.UNTRIED: ("bonus", f"{name} had never been tried here, so its bonus was {number}."),
        Why.SOFTMAX: ("softmax", f"it chose {name}, which had chance {percent(choice.number)}."),
        Why.DRAWN: (
            "draw",
            f"{name} had not been tried yet."
            if math.isinf(choice.number)
            else f"{name} had the highest draw, {number}. Its Q was {q}.",
        ),
        Why.OWN: ("agent", f"your code chose {name}."),
        Why.POLICY: ("policy", f"it takes {name} here with chance {percent(choice.number)}."),
    }[choice.why]


def _happened(canvas: Canvas, scene: Scene, run: Run, moment: LastStep) -> Line:
    theme, world, t = canvas.theme, run.world, moment.step
    where = "" if scene.world.has_one_state else world.name(t.s) + " "
    reward = signed(t.r), theme.good if t.r > 0 else theme.bad if t.r else theme.text
    told: Span = "was taken under other options"
    if run.level.last_change == run.steps:
        told = "was taken, and then the walls moved", theme.accent
    if t.outcome != NONE:
        told = world.narrate(t), theme.accent if world.slipped(t) else theme.text
    return [(f"{where}{world.symbol(t.s, t.a)} ", theme.strong), told, ", reward ", reward]


def _solved(canvas: Canvas, equation: Equation, lead: list[Span]) -> Line:
    """The working, if it fits, and the result."""
    theme = canvas.theme
    result: list[Span] = [(equation.result, theme.accent)]
    if equation.working == equation.result:
        return [*lead, *result]
    tight = equation.working.replace(" ", "")
    forms: list[Line] = [[*lead, working, " = ", *result] for working in (equation.working, tight)]
    bare: Line = [str(lead[-1]).lstrip(), tight, "=", *result]
    return canvas.first_fit([*forms, bare, [*lead, *result]])


def _update_lines(canvas: Canvas, run: Run, updates: list[Any], room: int) -> list[Line]:
    """Each in full if there is room, and otherwise on one line."""
    theme, lines = canvas.theme, list[Line]()
    for update in updates:
        equation = update.equation(run.learner)
        name = equation.lead
        if room < 2 * len(updates):
            lines.append(_solved(canvas, equation, [name]))
            continue
        lines.append([(canvas.shorten(name + equation.rule, canvas.width), theme.dim)])
        solved = _solved(canvas, equation, [" " * min(canvas.measure(name) - 2, 10) + "= "])
        if equation.assigns and (change := update.new - getattr(update, "old", update.new)):
            solved = canvas.first_fit([[*solved, (f"   ({signed(change)})", theme.dim)], solved])
        lines.append(solved)
    if len(lines) > room > 1:
        hidden = max(len(updates), run.learner.log.count()) - (room - 1)
        lines[room - 1] = [(f"… and {hidden:,} more updates", theme.dim)]
    return lines[:room]


def _remark(scene: Scene, run: Run) -> list[str]:
    """What else is worth knowing now, from long to short."""
    stats, learner, last = run.run_state.stats, run.learner, run.last
    if scene.true_values.problem:
        return [scene.true_values.problem, scene.true_values.problem.partition(":")[0] + "."]
    remarks, brief = [], ""
    if last and last.ended and not scene.world.has_one_state:
        how = "ended" if last.step.done else "reached the step limit (not a terminal state)"
        total, length = fit(stats.sums[LAST_RETURN], 7), stats.clock[LAST_LENGTH]
        remarks.append(f"The episode {how} after {plural(length, 'step')}, with return {total}")
        brief = f"Episode over, with return {total}"
    if learner.more_updates_note and (more := learner.log.count() - 1) > 0:
        remarks.append(learner.more_updates_note.format(f"{more:,}"))
    elif learner.log.count() > 1 + (len(run.learner.updates) > 1) and not isinstance(
        learner, LinearLearner
    ):
        remarks.append(f"This step made {learner.log.count():,} updates")
    if run.steps and not stats.clock[REWARDED]:
        remarks.append("No reward has been seen yet")
    if change := run.level.last_change:
        remarks.insert(int(bool(brief)), f"The walls moved at step {change:,}")
    forms = [" · ".join(remarks[:count]) for count in range(len(remarks), 0, -1)]
    if brief and learner.log.count() > 1 and len(remarks) > 1:  # the updates must not go unsaid
        forms[-1:-1] = f"{brief} · {remarks[1]}", remarks[1]
    return forms + remarks[-1:]


def _paint_weights(canvas: Canvas, run: Run, learner: LinearLearner, updates: list[Any]) -> None:
    """The error, and then each weight that it moved."""
    theme, moved = canvas.theme, list(takewhile(lambda u: isinstance(u, WeightUpdate), updates[1:]))
    lines = _update_lines(canvas, run, updates[:1], canvas.height - 1)
    if canvas.height >= len(lines) + len(moved):
        lines += _update_lines(canvas, run, moved, len(moved))
        moved = []
    for y, line in enumerate(lines):
        canvas.write(0, y, line)
    if moved:
        words: list[Span] = [(moved[0].equation(run.learner).rule + ":", theme.dim)]
        for u in sorted(moved, key=lambda u: -abs(u.new - u.old)):
            words += [
                f" {learner.weight_name(u.weight)} {short(u.old)}→",
                (short(u.new), theme.accent),
            ]
        canvas.paragraph(len(lines), words)


def _paint_about(canvas: Canvas, scene: Scene, footer: Line) -> None:
    session = scene.session
    agent = session.planner if isinstance(session, Plan) else session.learner
    inner = canvas.frame(title(canvas, "About this world"), footer).inset(1)
    plain = "Each step is explained here, with its update."
    below = inner.paragraph(0, session.level.about or plain)
    words = f"{agent.title}: {agent.about}"
    if inner.height - below > len(inner.wrap(words)) and not scene.taught:
        inner.paragraph(below + 1, [(words, canvas.theme.dim)])


def _paint_last_step(canvas: Canvas, scene: Scene, run: Run) -> None:
    theme, learner, moment = canvas.theme, run.learner, run.last
    ink = theme.bad if scene.true_values.problem else theme.dim
    remark = canvas.first_fit(([(text, ink)] for text in _remark(scene, run)), canvas.caption_width)
    if moment is None:
        _paint_about(canvas, scene, remark)
        return
    inner = canvas.frame(title(canvas, "Last step"), remark or about_hint(theme)).inset(1)
    word, reason = _why(run, moment)
    y = inner.part(0, 0, inner.width, max(1, inner.height - 3)).paragraph(
        0, _happened(inner, scene, run, moment)
    )
    y = inner.part(0, 0, inner.width, max(y + 1, inner.height - 2)).paragraph(
        y, [(f" {word} ", theme.badge), " " + reason]
    )
    updates = run.learner.last_updates()
    y += inner.height - y > 2 + (len(updates) > 1)
    if isinstance(learner, LinearLearner) and updates:
        _paint_weights(inner.part(0, y, inner.width, inner.height), run, learner, updates)
        return
    if learner.more_updates_note:
        updates = updates[: max(1, (inner.height - y) // 2)]
    lines = _update_lines(inner, run, updates, inner.height - y)
    for at, line in enumerate(lines, y):
        inner.write(0, at, line)
    waiting = not moment.ended and all(
        u.s != moment.step.s or u.a != moment.step.a for u in updates
    )
    if learner.no_update_note and (waiting or not updates):
        inner.paragraph(y + len(lines), [(learner.no_update_note, theme.dim)])


def _paint_updates(canvas: Canvas, run: Run, s: int) -> None:
    theme, name = canvas.theme, run.world.name(s)
    head = title(canvas, f"The latest update to each number of {name}", f"Updates to {name}")
    keys = ([(f"arrows choose{x} · esc goes back", theme.dim)] for x in (" a state", ""))
    inner = canvas.frame(head, canvas.first_fit(keys, canvas.caption_width)).inset(1)
    latest = run.learner.updates_of(s)[: inner.height]
    if not latest:
        inner.paragraph(0, [(f"There is no recent update to {name}.", theme.dim)])
    digits = max((len(str(step)) for step, _ in latest), default=0)
    for y, (step, update) in enumerate(latest):
        equation = update.equation(run.learner)
        inner.write(
            0,
            y,
            _solved(inner, equation, [(f"#{step:<{digits}} ", theme.dim), equation.lead]),
        )


def paint_last_step_panel(canvas: Canvas, scene: Scene) -> None:
    session = scene.session
    if scene.worker.fault:
        mend = "u loads your file again" if scene.own else "o changes options · R starts again"
        head = title(canvas, "The run has stopped")
        inner = canvas.frame(head, [(mend, canvas.theme.accent)], canvas.theme.bad).inset(1)
        inner.lines(0, scene.worker.fault, canvas.theme.text)
    elif scene.describing:
        _paint_about(canvas, scene, [("b", canvas.theme.accent), (" goes back", canvas.theme.dim)])
    elif isinstance(session, Plan):
        paint_bellman(canvas, scene, session)
    elif scene.cursor is not None:
        _paint_updates(canvas, session, scene.cursor)
    else:
        _paint_last_step(canvas, scene, session)
