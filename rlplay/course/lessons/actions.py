"""What a lesson can do to its run: a move, some steps, a change of option or of view."""

from collections.abc import Sequence
from typing import NamedTuple

from rlplay.core.errors import InputError, quote, unknown
from rlplay.core.numbers import read_number
from rlplay.course.lessons.view_settings import OTHER_VIEWS, ViewSettings
from rlplay.experiments.race import Race
from rlplay.lab.fitting import MOST_WEIGHTS, Fit
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.session import Session
from rlplay.lab.settings import read_count

Subject = Run | Plan | Race | Fit
MOST_STEPS = 10**9
# Each verb, what follows it, and what it can be done to.
VERBS: dict[str, tuple[str, tuple[type, ...]]] = {
    "move": ("an action", (Run,)),
    "step": ("", (Run, Plan, Race, Fit)),
    "steps": ("a count", (Run, Plan, Race, Fit)),
    "episodes": ("a count", (Run,)),
    "solve": ("", (Plan, Fit)),
    "set": ("option=value", (Run, Plan)),
    "weights": ("a count", (Fit,)),
    "view": ("a view", (Run, Plan, Race)),
    "inspect": ("a state", (Run, Plan)),
    "reveal": ("", (Run, Plan)),
}


def sessions_of(subject: Subject) -> Sequence[Session]:
    if isinstance(subject, Race):
        return subject.runs
    return [] if isinstance(subject, Fit) else [subject]


class LessonAction(NamedTuple):
    verb: str
    what: str

    @property
    def amount(self) -> int:
        return read_count(self.verb, read_number(self.what.replace(",", "")) or self.what)

    def takes_time(self, subject: Subject) -> bool:
        return self.verb in ("steps", "episodes") or (self.verb, type(subject)) == ("solve", Plan)

    def end(self, subject: Subject) -> int:
        """The step or episode at which it will be over, if it begins now."""
        if not isinstance(subject, VERBS[self.verb][1]):
            raise InputError(f"{self.verb} cannot be done to a {type(subject).__name__.lower()}.")
        if isinstance(subject, Run) and self.verb == "episodes":
            return subject.episodes + self.amount
        return subject.steps + self.amount if self.verb == "steps" else 0

    def advance(self, subject: Subject, view_settings: ViewSettings, end: int, steps: int) -> bool:
        """Takes at most `steps` steps. Returns whether it is over."""
        match self.verb, subject:
            case "steps", _:
                subject.advance(min(steps, end - subject.steps))
                return subject.steps >= end
            case "episodes", Run():
                subject.advance(steps, end - subject.episodes)
                return subject.episodes >= end
            case "solve", Plan():
                subject.sweep(steps)
                return subject.finished
            case "solve", Fit():
                subject.solved = True
            case "step", _:
                subject.advance(1)
            case "move", Run():
                subject.step(self.what)
            case "set", Run() | Plan():
                option, _, value = self.what.partition("=")
                subject.change(**{option.strip(): value.strip()})
            case "weights", Fit():
                subject.capacity = self.amount
            case "inspect", Run() | Plan():
                if (s := subject.world.find(self.what)) is None:
                    raise InputError(f"There is no state {quote(self.what)} to inspect.")
                view_settings.cursor = s
            case "view", Run() | Plan() | Race():
                views = (*sessions_of(subject)[0].readouts, *OTHER_VIEWS)
                if self.what.lower() not in views:
                    raise unknown("view", self.what, views)
                view_settings.view = self.what.lower()
            case "reveal", _:
                view_settings.revealed = True
        return True


def read_action(text: str) -> LessonAction:
    verb, _, what = " ".join(text.split()).partition(" ")
    action = LessonAction(verb.lower(), what)
    if action.verb not in VERBS:
        raise unknown("thing to do:", verb, VERBS)
    follows = VERBS[action.verb][0]
    if bool(follows) != bool(what):
        raise InputError(f"In {quote(text)}, {action.verb} takes {follows or 'nothing'} after it.")
    most = MOST_WEIGHTS if action.verb == "weights" else MOST_STEPS
    if follows == "a count" and not 1 <= action.amount <= most:
        raise InputError(f"In {quote(text)}, the count must be from 1 to {most:,}.")
    return action
