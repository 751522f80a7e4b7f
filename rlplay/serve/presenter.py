"""The lecturer's app: a playground that is copied to the blackboard, and a list of who is here."""

import asyncio
import pickle
from collections.abc import Sequence

from rlplay.core.numbers import plural
from rlplay.lab.session import Session
from rlplay.serve.blackboard import Blackboard
from rlplay.serve.invitation import Invitation
from rlplay.serve.snapshot import Camera
from rlplay.tui.app import RlplayApp
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.keys import Key, bindings
from rlplay.tui.look import Look
from rlplay.tui.pacer import FRAME_SECONDS
from rlplay.tui.screens.playground import Playground
from rlplay.tui.screens.sheet import Sheet

GUESTS = Key("g", "guests", "", {"g": "guests"})


class Lectern(Playground):
    BINDINGS = bindings([GUESTS])
    app: "PresenterApp"

    def footer_keys(self) -> tuple[Key, ...]:
        return (GUESTS._replace(word=plural(len(self.app.names), "guest")), *super().footer_keys())

    def action_guests(self) -> None:
        self.notice = ""
        self.app.push_screen(Roll())


class Roll(Sheet[None]):
    """How to join and who has, fit for the projector."""

    KEYS = (
        Key("esc", "back to the run", "", {"escape,g,enter": "dismiss"}),
        Key("q", "end the class", "", {"q": "app.quit"}),
    )
    BINDINGS = bindings(KEYS)
    app: "PresenterApp"

    def paint(self, canvas: Canvas) -> None:
        look, names = canvas.look, sorted(self.app.names, key=str.casefold)
        lines: list[Line] = []
        for label, text in self.app.invitation.rows:
            ink = look.accent if label in ("Join", "Passcode") else look.text
            lines += canvas.inset(2).wrap([(f"{label:10}", look.dim), (text, ink)], indent=10)
        tall = len(lines) + 4
        top = canvas.part(0, 0, canvas.width, tall).frame([("How to join", look.strong)])
        for y, line in enumerate(lines, 1):
            top.inset(1).write(0, y, line)
        rest = canvas.part(0, tall, canvas.width, canvas.height - 1 - tall)
        inner = rest.frame([(plural(len(names), "guest"), look.strong)]).inset(1)
        inner.paragraph(0, ", ".join(names) or [("Names appear here as guests join.", look.dim)])


class PresenterApp(RlplayApp):
    def __init__(
        self, session: Session, look: Look, speed: float, invitation: Invitation, board: Blackboard
    ) -> None:
        self.invitation, self.names = invitation, list[str]()
        self._board, self._camera, self._due = board, Camera(), False
        super().__init__(session, look, speed=speed)
        self.playground.notice = invitation.brief
        self._write()

    def make_playground(self, session: Session, running: bool, speed: float) -> Playground:
        return Lectern(self, session, running, speed)

    def redraw(self) -> None:
        super().redraw()
        if not self._due:
            self._due = True
            asyncio.get_running_loop().call_later(FRAME_SECONDS / 2, self._write)

    def _write(self) -> None:
        self._due = False
        scene, pacer = self.playground.scene, self.playground.pacer
        self._board.write(pickle.dumps(self._camera.take(scene, pacer.running, pacer.speed)))

    def announce(self, news: str, names: Sequence[str]) -> None:
        self.names, self.playground.notice = list(names), news
        self.redraw()
