"""A way through a lesson. A page always starts from the same run, so its numbers hold."""

from collections import deque

from rlplay.core.step import NONE
from rlplay.course.lessons.actions import MOST_STEPS, LessonAction, Subject
from rlplay.course.lessons.lesson import Lesson, Page
from rlplay.course.lessons.view_settings import ViewSettings
from rlplay.experiments.race import Race
from rlplay.lab.run import Run


class LessonPlayer:
    subject: Subject

    def __init__(self, lesson: Lesson, at: int = 0) -> None:
        self.lesson, self.at = lesson, at
        self.was_changed = True  # the subject is not as the last page left it
        self.turn_to(at)

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.at]

    @property
    def runs(self) -> list[Run]:
        subject = self.subject
        if isinstance(subject, Race):
            return subject.runs
        return [subject] if isinstance(subject, Run) else []

    def turn_to(self, at: int) -> None:
        """Then `backlog` holds what must be done before the page can be read."""
        pages, backlog = self.lesson.pages, list[LessonAction]()
        if self.was_changed or at != self.at + 1 or self.backlog or self.to_do or pages[at].sets_up:
            first = max(place for place in range(at + 1) if pages[place].sets_up)
            self.subject, self.view_settings = self.lesson.set_up(first), ViewSettings()
            for run in self.runs:
                run.wait_for_compiler = False
            backlog = [
                lesson_action
                for page in pages[first:at]
                for lesson_action in page.preparations + page.lesson_actions
            ]
        self.at, self.was_changed = at, False
        self.backlog: deque[LessonAction] = deque(backlog + self.page.preparations)
        self.to_do: deque[LessonAction] = deque(self.page.lesson_actions)
        self._end: int | None = None

    def advance(self, steps: int = MOST_STEPS) -> bool:
        """Work at the backlog, or else at the next deed. Returns whether that needs more."""
        catching_up = bool(self.backlog)
        lesson_actions = self.backlog or self.to_do
        if self._end is None:
            self._end = lesson_actions[0].end(self.subject)
        if lesson_actions[0].advance(self.subject, self.view_settings, self._end, steps):
            lesson_actions.popleft()
            self._end = None
        if catching_up and not self.backlog:
            self._forget_stale_steps()
        return bool(self.backlog) if catching_up else self._end is not None

    def _forget_stale_steps(self) -> None:
        """A last step that was taken under other options only served to set the scene."""
        for run in self.runs:
            if run.last and run.last.step.outcome == NONE:
                run.last = None

    def abandon(self) -> None:
        """Give up what is left to do on this page."""
        self.backlog.clear()
        self.to_do.clear()
        self.was_changed = True
