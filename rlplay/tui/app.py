"""The app: a playground on one session."""

import sys

from textual.binding import Binding

from rlplay.lab.session import Session
from rlplay.tui.look import Look, make_look
from rlplay.tui.pacer import USUAL_SPEED
from rlplay.tui.screens.playground import Playground
from rlplay.tui.terminal import CanvasApp


class RlplayApp(CanvasApp, inherit_bindings=False):
    TITLE = "rlplay"
    BINDINGS = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(
        self,
        session: Session,
        look: Look | None = None,
        running: bool = False,
        speed: float = USUAL_SPEED,
    ) -> None:
        super().__init__(look or make_look())
        self.playground = self.make_playground(session, running, speed)

    def make_playground(self, session: Session, running: bool, speed: float) -> Playground:
        return Playground(self, session, running, speed)

    def get_default_screen(self) -> Playground:
        return self.playground

    def on_load(self) -> None:
        # While the compiler or the solver works in a thread, each hop of a key waits this long.
        sys.setswitchinterval(0.001)
