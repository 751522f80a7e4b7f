"""In place of single steps that go by too fast: the milestones so far, or a trial's result."""

from rlplay.core.numbers import fit, plural
from rlplay.lab.ledger import LAST_LENGTH, LAST_RETURN
from rlplay.lab.run import Run
from rlplay.lab.trial import Trial
from rlplay.tui.auto_pace import AutoPace
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.panels.titles import about_hint, title
from rlplay.tui.scene import Scene


def _paint_trial(canvas: Canvas, scene: Scene, verdict: str, trial: Trial[Run]) -> Canvas:
    look, ledger = canvas.look, trial.rig.ledger
    footers: list[Line] = [about_hint(look)]
    if trial.episodes:
        total, length = fit(ledger.sums[LAST_RETURN], 7), int(ledger.clock[LAST_LENGTH])
        last = f"last reward {total}"
        if not scene.is_bandit:
            last = f"last episode: {total} in {plural(length, 'step')}"
        footers = [[last, "  ", *about_hint(look)], [last]]
    doing = "Following its policy" if scene.fixed_policy else "Playing without exploring"
    inner = canvas.frame(
        title(canvas, doing),
        canvas.first_fit(footers, canvas.caption_width),
        look.good,
    ).inset(1)
    verdict = scene.truth.problem or verdict
    y = inner.paragraph(0, [(verdict or "Measuring how well it does…", look.accent)])
    return inner.part(0, y, inner.width, inner.height)


def paint_learning(canvas: Canvas, scene: Scene, run: Run, pace: AutoPace) -> None:
    look, milestones = canvas.look, pace.milestones(run)
    if scene.trial:
        inner = _paint_trial(canvas, scene, milestones.verdict(), scene.trial)
    else:
        inner = canvas.frame(title(canvas, "Learning"), about_hint(look)).inset(1)
    lines: list[Line] = [
        [(f"Step {step:,}. ", look.dim), (text, look.accent if text == pace.news else look.text)]
        for step, text in reversed(milestones.found)
    ]
    if not lines and not scene.trial:
        waiting = "It is exploring, faster and faster. Space pauses it and explains the last step."
        lines = [[scene.truth.problem or waiting]]
    lines.append([(run.level.about, look.dim)])
    y = 0
    for line in lines:
        if (y or scene.trial) and y + len(inner.wrap(line)) > inner.height:
            break
        y = inner.paragraph(y, line)
