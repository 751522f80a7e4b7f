"""In place of single steps that go by too fast: the milestones so far, or a trial's result."""

from rlplay.core.compiling import is_compiling
from rlplay.core.numbers import fit, plural
from rlplay.lab.run import Run
from rlplay.lab.run_stats import LAST_LENGTH, LAST_RETURN
from rlplay.lab.trial import Trial
from rlplay.tui.auto_pace import AutoPace
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.panels.titles import about_hint, title
from rlplay.tui.scene import Scene


def _paint_trial(canvas: Canvas, scene: Scene, verdict: str, trial: Trial[Run]) -> Canvas:
    theme, stats = canvas.theme, trial.run_state.stats
    footers: list[Line] = [about_hint(theme)]
    if trial.episodes:
        total, length = fit(stats.sums[LAST_RETURN], 7), int(stats.clock[LAST_LENGTH])
        last = f"last reward {total}"
        if not scene.world.has_one_state:
            last = f"last episode: return {total} in {plural(length, 'step')}"
        footers = [[last, "  ", *about_hint(theme)], [last], [f"last return {total}"]]
    has_own_chances = scene.fixed_policy or trial.learner.keeps_chances
    doing = "Following its policy" if has_own_chances else "Playing without exploring"
    inner = canvas.frame(
        title(canvas, doing),
        canvas.first_fit(footers, canvas.caption_width),
        theme.good,
    ).inset(1)
    verdict = scene.true_values.problem or verdict
    y = inner.paragraph(0, [(verdict or "Measuring how well it does…", theme.accent)])
    return inner.part(0, y, inner.width, inner.height)


def paint_learning(canvas: Canvas, scene: Scene, run: Run, pace: AutoPace) -> None:
    theme, milestones = canvas.theme, pace.milestones(run)
    if scene.trial:
        inner = _paint_trial(canvas, scene, milestones.verdict(), scene.trial)
    else:
        inner = canvas.frame(title(canvas, "Learning"), about_hint(theme)).inset(1)
    lines: list[Line] = [
        [
            (f"Step {step:,}. ", theme.dim),
            (text, theme.accent if text == pace.milestone_text else theme.text),
        ]
        for step, text in reversed(milestones.found)
    ]
    if not lines and not scene.trial:
        waiting = "It is exploring. The speed rises. Press space to pause and see the last step."
        if run.world.natural_speed:
            waiting = "It is exploring, and plays badly at first. Soon the speed rises."
            if is_compiling():
                waiting = "It plays badly at first. The speed rises in a few seconds."
        if pace.training:
            waiting = "It is learning at top speed. Then it plays without exploring."
        lines = [[scene.true_values.problem or waiting]]
    lines.append([(run.level.about, theme.dim)])
    y = 0
    for line in lines:
        if (y or scene.trial) and y + len(inner.wrap(line)) > inner.height:
            break
        y = inner.paragraph(y, line)
