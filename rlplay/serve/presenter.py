"""The lecturer's app: a playground that guests follow, and a list of the guests."""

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
from rlplay.tui.screens.base import AppScreen, CanvasScreen
from rlplay.tui.screens.confirm import Confirm
from rlplay.tui.screens.lesson import LessonScreen
from rlplay.tui.screens.playground import Playground
from rlplay.tui.screens.run import RunScreen
from rlplay.tui.theme import Theme

WRITING_SHARE = 1 / 10  # so a large table is written less often, and guests have time to read it
TOO_LARGE = f"Guests cannot follow this world: a class's limit is {MOST_STATES:,} states."
GUESTS = Key("g", "guests", "How to join, and who is here.", {"g,ctrl+g": "app.guests"})


def _invitation_lines(rows: Iterable[tuple[str, str]], canvas: Canvas) -> list[Line]:
    theme = canvas.theme
    colours = {"Join": theme.accent, "Passcode": theme.accent}
    lines: list[Line] = []
    for label, text in rows:
        line = [(label.ljust(LABEL_WIDTH), theme.dim), (text, colours.get(label, theme.text))]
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
    _key_was_pressed = False

    def paint(self, canvas: Canvas) -> None:
        """Until the lecture begins, the invitation covers the panel for the last step."""
        super().paint(canvas)
        story = layout.arrange(self.scene, canvas.width, canvas.height).panels.get("story")
        if story and not self._key_was_pressed:
            box = canvas.part(*story)
            lines = _invitation_lines(self.app.invitation.short_rows, box.inset(2))
            theme = box.theme
            footer = [("g", theme.accent), (" shows this again, and who is here", theme.dim)]
            _paint_invitation(box, lines[: box.height - 2], footer)

    async def press(self, event: events.Key) -> None:
        self._key_was_pressed = True
        await super().press(event)

    def footer_keys(self) -> tuple[Key, ...]:
        guests, *others = super().footer_keys()
        return (guests._replace(word=plural(len(self.app.names), "guest")), *others)


class GuestListScreen(CanvasScreen[None]):
    """How to join, and who has joined."""

    KEYS = (
        Key("esc", "back to the run", "", {"escape,g,enter": "dismiss"}),
        Key("q", "end the class", "", {"q": "app.leave"}),
    )
    app: "PresenterApp"

    def paint(self, canvas: Canvas) -> None:
        theme, names = canvas.theme, sorted(self.app.names, key=str.casefold)
        lines = _invitation_lines(self.app.invitation.rows, canvas.inset(2))
        height = len(lines) + 4
        _paint_invitation(canvas.part(0, 0, canvas.width, height), lines)
        rest = canvas.part(0, height, canvas.width, canvas.height - 1 - height)
        inner = rest.frame([(plural(len(names), "guest"), theme.strong)]).inset(1)
        inner.paragraph(0, ", ".join(names) or [("Names appear here as guests join.", theme.dim)])


class PresenterApp(RlplayApp):
    KEYS = (GUESTS,)

    def __init__(
        self, config: ServerConfig, theme: Theme, invitation: Invitation, lecture_file: SharedFile
    ) -> None:
        self.invitation, self.names = invitation, list[str]()
        self._lecture_file, self._snapshots, self._write_is_due = (
            lecture_file,
            SnapshotTaker(),
            False,
        )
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
        question = f"End the class for {plural(len(self.names), 'guest')}?"
        is_clear = isinstance(screen, PresenterScreen | GuestListScreen)

        async def answered(agreed: bool | None) -> None:
            if agreed:
                await self.action_quit()

        if is_clear or not self.names or not isinstance(screen, AppScreen):
            await self.action_quit()
        elif not (isinstance(screen, Confirm) and screen.question == question):
            self.push_screen(Confirm(screen, question), answered)

    def redraw(self) -> None:
        super().redraw()
        if not self._write_is_due:
            self._write_is_due = True
            delay = max(FRAME_SECONDS / 2, self._writing.owed)
            asyncio.get_running_loop().call_later(delay, self._write)

    def _write(self) -> None:
        self._write_is_due = False
        stages = (screen.stage for screen in self.screen_stack if isinstance(screen, LessonScreen))
        playgrounds = [
            x for x in (self.playground, *self.screen_stack) if isinstance(x, Playground)
        ]
        run_screen = next((x for x in stages if isinstance(x, RunScreen)), playgrounds[-1])
        scene, pacer = run_screen.scene, run_screen.pacer
        if len(scene.world.states) > MOST_STATES and scene.world.has_model:
            if not self._too_large:
                run_screen.notice = TOO_LARGE
                self._lecture_file.write(pickle.dumps(TOO_LARGE))
                super().redraw()
            self._too_large = True
            return
        self._too_large = False
        with self._writing.spending():
            self._lecture_file.write(
                pickle.dumps(self._snapshots.take(scene, pacer.running, pacer.speed))
            )

    def announce(self, news: str, names: Sequence[str]) -> None:
        self.names, self.playground.notice = list(names), news
        self.redraw()
