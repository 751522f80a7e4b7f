"""The lecturer's app: a playground that is copied to the blackboard, and a list of who is here."""

import asyncio
import pickle
from collections.abc import Iterable, Sequence

from textual import events

from rlplay.core.numbers import plural
from rlplay.lab.session import Session
from rlplay.serve.config import MOST_STATES, ServerConfig
from rlplay.serve.invitation import LABEL_WIDTH, Invitation
from rlplay.serve.shared_file import SharedFile
from rlplay.serve.snapshot import SnapshotTaker
from rlplay.tui import layout
from rlplay.tui.app import RlplayApp
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.keys import Key
from rlplay.tui.pacer import FRAME_SECONDS, CpuBudget
from rlplay.tui.screens.canvas_screen import CanvasScreen
from rlplay.tui.screens.confirm import Confirm
from rlplay.tui.screens.lesson import LessonScreen
from rlplay.tui.screens.playground import Playground
from rlplay.tui.screens.run import RunScreen
from rlplay.tui.theme import Theme

WRITING_SHARE = 1 / 10  # so a large table is written less often, and guests have time to read it
TOO_LARGE = f"Guests cannot follow this world: a class's limit is {MOST_STATES:,} states."
GUESTS = Key("g", "guests", "How to join, and who is here.", {"g": "app.guests"})


def _spell_out(rows: Iterable[tuple[str, str]], canvas: Canvas) -> list[Line]:
    theme = canvas.theme
    inks = {"Join": theme.accent, "Passcode": theme.accent}
    lines: list[Line] = []
    for label, text in rows:
        line = [(label.ljust(LABEL_WIDTH), theme.dim), (text, inks.get(label, theme.text))]
        lines += canvas.wrap(line, indent=LABEL_WIDTH)
    return lines


def _paint_invitation(box: Canvas, lines: Sequence[Line], footer: Line = ()) -> None:
    box.fill(box.theme.paper)
    inner = box.frame([("How to join", box.theme.strong)], footer, box.theme.accent).inset(1)
    for y, line in enumerate(lines, (inner.height - len(lines)) // 2):
        inner.write(0, y, line)


class PresenterScreen(Playground):
    KEYS = (GUESTS, *Playground.KEYS)
    app: "PresenterApp"
    _begun = False

    def paint(self, canvas: Canvas) -> None:
        """Until the lecture begins, the invitation stands where the story will."""
        super().paint(canvas)
        story = layout.arrange(self.scene, canvas.width, canvas.height).panels.get("story")
        if story and not self._begun:
            box = canvas.part(*story)
            lines = _spell_out(self.app.invitation.brief, box.inset(2))
            footer = [
                ("g", box.theme.accent),
                (" shows this again, and who is here", box.theme.dim),
            ]
            _paint_invitation(box, lines[: box.height - 2], footer)

    async def press(self, event: events.Key) -> None:
        self._begun = True
        await super().press(event)

    def footer_keys(self) -> tuple[Key, ...]:
        guests, *others = super().footer_keys()
        return (guests._replace(word=plural(len(self.app.names), "guest")), *others)


class GuestListScreen(CanvasScreen[None]):
    """How to join and who has, fit for the projector."""

    KEYS = (
        Key("esc", "back to the run", "", {"escape,g,enter": "dismiss"}),
        Key("q", "end the class", "", {"q": "app.leave"}),
    )
    app: "PresenterApp"

    def paint(self, canvas: Canvas) -> None:
        theme, names = canvas.theme, sorted(self.app.names, key=str.casefold)
        lines = _spell_out(self.app.invitation.rows, canvas.inset(2))
        tall = len(lines) + 4
        _paint_invitation(canvas.part(0, 0, canvas.width, tall), lines)
        rest = canvas.part(0, tall, canvas.width, canvas.height - 1 - tall)
        inner = rest.frame([(plural(len(names), "guest"), theme.strong)]).inset(1)
        inner.paragraph(0, ", ".join(names) or [("Names appear here as guests join.", theme.dim)])


class PresenterApp(RlplayApp):
    KEYS = (GUESTS,)

    def __init__(
        self, config: ServerConfig, theme: Theme, invitation: Invitation, board: SharedFile
    ) -> None:
        self.invitation, self.names = invitation, list[str]()
        self._board, self._camera, self._due = board, SnapshotTaker(), False
        self._too_large = False
        self._writing = CpuBudget(WRITING_SHARE)
        super().__init__(config.begin(), theme, speed=config.speed, student=config.student())
        self._write()

    def make_playground(self, session: Session, running: bool, speed: float) -> Playground:
        return PresenterScreen(self, session, running, speed)

    def action_guests(self) -> None:
        self.push_screen(GuestListScreen())

    async def action_leave(self) -> None:
        """Away from the playground, q may have been meant to close only that screen."""
        screen = self.screen
        if (
            not self.names
            or not isinstance(screen, CanvasScreen)
            or isinstance(screen, PresenterScreen | GuestListScreen)
        ):
            return await self.action_quit()

        async def answered(agreed: bool | None) -> None:
            if agreed:
                await self.action_quit()

        question = f"End the class for {plural(len(self.names), 'guest')}?"
        if not (isinstance(screen, Confirm) and screen.question == question):
            self.push_screen(Confirm(screen, question), answered)
        return None

    def redraw(self) -> None:
        super().redraw()
        if not self._due:
            self._due = True
            asyncio.get_running_loop().call_later(
                max(FRAME_SECONDS / 2, self._writing.owed), self._write
            )

    def _write(self) -> None:
        self._due = False
        lessons = (screen for screen in self.screen_stack if isinstance(screen, LessonScreen))
        run_screen = next(
            (x.stage for x in lessons if isinstance(x.stage, RunScreen)), self.playground
        )
        scene, pacer = run_screen.scene, run_screen.pacer
        if len(scene.world.states) > MOST_STATES and scene.world.has_model:
            if not self._too_large:
                run_screen.notice = TOO_LARGE
                self._board.write(pickle.dumps(TOO_LARGE))
                super().redraw()
            self._too_large = True
            return
        self._too_large = False
        with self._writing.spending():
            self._board.write(pickle.dumps(self._camera.take(scene, pacer.running, pacer.speed)))

    def announce(self, news: str, names: Sequence[str]) -> None:
        self.names, self.playground.notice = list(names), news
        self.redraw()
