"""The key with which a student does a lesson's action: the playground's key, if it has one."""

from typing import NamedTuple

from rlplay.core.numbers import plural
from rlplay.core.options import spelling
from rlplay.core.world import ARROWS
from rlplay.course.lessons.actions import LessonAction, Subject
from rlplay.lab.fitting import Fit
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.views import label
from rlplay.tui.keys import ARROW_NAMES


class LessonKey(NamedTuple):
    purpose: str
    shown: str = "enter"
    names: tuple[str, ...] = ()  # Textual's names for it. Enter always works too.


def _move(run: Run, action: str) -> LessonKey:
    actions = list(map(spelling, run.world.actions(run.s)))
    if spelling(action) in actions:
        direction = run.world.direction(run.s, actions.index(spelling(action)))
        if direction is not None:
            names = tuple(ARROW_NAMES[direction].split(","))
            return LessonKey(f"to move {action}", ARROWS[direction], names)
    return LessonKey("to take the exit" if action == "exit" else f"to choose {action}")


def key_for(action: LessonAction, subject: Subject) -> LessonKey:
    unit = "sweep" if isinstance(subject, Plan) else "step"
    match action.verb:
        case "move" if isinstance(subject, Run):
            return _move(subject, action.what)
        case "step":
            return LessonKey(f"for one {unit}", ".", ("full_stop",))
        case "steps" | "episodes":
            length = plural(action.amount, unit if action.verb == "steps" else "episode")
            return LessonKey(f"to run {length}", "space", ("space",))
        case "solve" if isinstance(subject, Fit):
            return LessonKey("to go to the end of gradient descent", "e", ("e",))
        case "solve":
            return LessonKey("to sweep until the values converge", "space", ("space", "e"))
        case "view":
            return LessonKey(f"to see the {label(action.what)} view", "v", ("v",))
        case "reveal":
            return LessonKey("to see the true means", "t", ("t",))
        case "weights":
            return LessonKey(f"to give the fit {plural(action.amount, 'weight')}")
    return LessonKey(f"to {action.verb} {action.what.replace('_', ' ').replace('=', ' = ')}")
