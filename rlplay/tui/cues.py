"""The key with which a student does a lesson's deed: the playground's own, where it has one."""

from typing import NamedTuple

from rlplay.core.numbers import plural
from rlplay.core.options import spelling
from rlplay.core.world import ARROWS
from rlplay.course.lessons.deeds import Deed, Subject
from rlplay.lab.fitting import Fit
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.tui.keys import ARROW_NAMES
from rlplay.tui.views import label


class Cue(NamedTuple):
    purpose: str
    shown: str = "enter"
    names: tuple[str, ...] = ()  # Textual's, beside enter, which always serves


def _move(run: Run, action: str) -> Cue:
    actions = list(map(spelling, run.world.actions(run.s)))
    if spelling(action) in actions:
        direction = run.world.direction(run.s, actions.index(spelling(action)))
        if direction is not None:
            names = tuple(ARROW_NAMES[direction].split(","))
            return Cue(f"to move {action}", ARROWS[direction], names)
    return Cue("to take the exit" if action == "exit" else f"to choose {action}")


def cue_for(deed: Deed, subject: Subject) -> Cue:
    unit = "sweep" if isinstance(subject, Plan) else "step"
    match deed.verb:
        case "move" if isinstance(subject, Run):
            return _move(subject, deed.what)
        case "step":
            return Cue(f"for one {unit}", ".", ("full_stop",))
        case "steps" | "episodes":
            length = plural(deed.amount, unit if deed.verb == "steps" else "episode")
            return Cue(f"to run {length}", "space", ("space",))
        case "solve" if isinstance(subject, Fit):
            return Cue("to jump to where gradient descent ends", "e", ("e",))
        case "solve":
            return Cue("to sweep until the values settle", "space", ("space", "e"))
        case "view":
            return Cue(f"to see the {label(deed.what)} view", "v", ("v",))
        case "reveal":
            return Cue("to see the true means", "t", ("t",))
        case "weights":
            return Cue(f"to give the fit {plural(deed.amount, 'weight')}")
    return Cue(f"to {deed.verb} {deed.what.replace('_', ' ').replace('=', ' = ')}")
