"""The app: a playground on one session."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from textual.await_complete import AwaitComplete
from textual.screen import Screen

from rlplay.core.errors import InputError
from rlplay.course.student import Student
from rlplay.lab.recent import RecentRuns
from rlplay.lab.session import Session
from rlplay.tui.auto_pace import Training
from rlplay.tui.pacer import AUTO
from rlplay.tui.screens.playground import Playground
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.theme import Theme, make_theme

Opening = Callable[[CanvasApp], Screen[Any]]  # makes a screen to open on top of the playground


def _sessions_on(screen: Screen[Any]) -> list[Session]:
    """The sessions of a race, or of a guest's copy of the lecture."""
    if isinstance(screen, Playground):
        return [screen.scene.session]
    race = getattr(screen, "race", None)  # its class is imported only when a race begins
    return list(race.runs) if race else []


class RlplayApp(CanvasApp):
    TITLE = "rlplay"

    def __init__(
        self,
        session: Session,
        theme: Theme | None = None,
        running: bool = False,
        speed: float = AUTO,
        over: Opening | None = None,
        student: Student | None = None,
        training: Training | None = None,
        recent: RecentRuns | None = None,
    ) -> None:
        super().__init__(theme or make_theme(), student or Student())
        self._over, self.recent = over, recent or self.recent
        self._other_sessions: list[Session] = []  # on the screens over the playground
        self.playground = self.make_playground(session, running, speed)
        if training:
            self.playground.train_first(training)

    def make_playground(self, session: Session, running: bool, speed: float) -> Playground:
        return Playground(self, session, running, speed)

    def get_default_screen(self) -> Playground:
        return self.playground

    def on_mount(self) -> None:
        if self._over:
            self.push_screen(self._over(self), self.playground.switch_to)

    def pop_screen(self) -> AwaitComplete:
        with suppress(InputError):
            for session in _sessions_on(self.screen):
                self.recent.keep(session)
        return super().pop_screen()

    def _quit_when_answered(self, tries: int = 50) -> None:
        self._note_other_sessions()  # the screens have gone by the time that the work is kept
        super()._quit_when_answered(tries)

    def _note_other_sessions(self) -> None:
        if screens := self.screen_stack[1:]:
            self._other_sessions = [
                session for screen in screens for session in _sessions_on(screen)
            ]

    def keep_work(self) -> str:
        """So that quitting by accident loses nothing. Returns lines for the shell."""
        return "".join(keep() for keep in (*self.exit_hooks, self._keep_runs))

    def _keep_runs(self) -> str:
        """The playground's run is kept last, so that it is the one to resume."""
        self._note_other_sessions()
        line = self.recent.keep_at_exit(*self._other_sessions, self.playground.scene.session)
        return f"{line}\n" if line else ""
