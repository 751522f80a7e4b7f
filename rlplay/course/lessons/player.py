"""Plays a lesson. A page always starts from the same run, so its numbers are always true."""

from collections import deque

from rlplay.core.step import NONE
from rlplay.course.lessons.actions import MOST_STEPS, LessonAction, Subject, sessions_of
from rlplay.course.lessons.lesson import Lesson, Page
from rlplay.course.lessons.view_settings import ViewSettings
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
        return [session for session in sessions_of(self.subject) if isinstance(session, Run)]

    def turn_to(self, at: int) -> None:
        """Then `backlog` holds what must be done before the page can be read."""
        pages = self.lesson.pages
        backlog: list[LessonAction] = []
        if self.was_changed or at != self.at + 1 or self.backlog or self.to_do or pages[at].sets_up:
            first = max(index for index in range(at + 1) if pages[index].sets_up)
            self.subject, self.view_settings = self.lesson.set_up(first), ViewSettings()
            for run in self.runs:
                run.wait_for_compiler = False
            for page in pages[first:at]:
                backlog += page.first_actions + page.actions
        self.at, self.was_changed = at, False
        self.backlog: deque[LessonAction] = deque(backlog + self.page.first_actions)
        self.to_do: deque[LessonAction] = deque(self.page.actions)
        self._end: int | None = None

    def advance(self, steps: int = MOST_STEPS) -> bool:
        """Work on the backlog, or else on the next action. Returns whether that is unfinished."""
        catching_up = bool(self.backlog)
        actions = self.backlog or self.to_do
        if self._end is None:
            self._end = actions[0].end(self.subject)
        if actions[0].advance(self.subject, self.view_settings, self._end, steps):
            actions.popleft()
            self._end = None
        if catching_up and not self.backlog:
            self._forget_stale_steps()
        return bool(self.backlog) if catching_up else self._end is not None

    def _forget_stale_steps(self) -> None:
        """A last step under other options only prepared the page, so it is not shown."""
        for run in self.runs:
            if run.last and run.last.step.outcome == NONE:
                run.last = None

    def abandon(self) -> None:
        """Give up what is left to do on this page."""
        self.backlog.clear()
        self.to_do.clear()
        self.was_changed = True
