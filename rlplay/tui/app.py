"""The app: a playground on one session."""

from collections.abc import Callable
from typing import Any

from textual.screen import Screen

from rlplay.core.errors import InputError
from rlplay.course.desk import Desk
from rlplay.lab.session import Session
from rlplay.tui.auto_pace import Training
from rlplay.tui.look import Look, make_look
from rlplay.tui.pacer import AUTO
from rlplay.tui.screens.playground import Playground
from rlplay.tui.terminal import CanvasApp

Opening = Callable[[CanvasApp], Screen[Any]]  # makes a screen to open on top of the playground


class RlplayApp(CanvasApp):
    TITLE = "rlplay"

    def __init__(
        self,
        session: Session,
        look: Look | None = None,
        running: bool = False,
        speed: float = AUTO,
        over: Opening | None = None,
        desk: Desk | None = None,
        training: Training | None = None,
    ) -> None:
        super().__init__(look or make_look(), desk or Desk())
        self._over = over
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

    def keep_work(self) -> str:
        """So that quitting by accident loses nothing. Returns lines for the shell."""
        return "".join(keep() for keep in (*self.keepers, self._keep_run))

    def _keep_run(self) -> str:
        session = self.playground.scene.session
        if not session.steps or self.playground.scene.own:
            return ""
        from rlplay.lab.saved import keep_as_last

        try:
            keep_as_last(session)
        except InputError as error:
            return f"The run could not be kept. {error}\n"
        return "To resume this run: rlplay open\n"
