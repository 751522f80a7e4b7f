"""The lecturer's app. Guests follow each of its screens, and answer the questions on them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from textual import events
from textual.geometry import Size

from rlplay.core.errors import InputError
from rlplay.core.numbers import plural
from rlplay.lab import saving
from rlplay.lab.session import Session
from rlplay.serve.config import MOST_STATES, ServerConfig
from rlplay.serve.invitation import LABEL_WIDTH, Invitation
from rlplay.serve.lecture import Lecture
from rlplay.serve.poll_screen import POLL_KEY, PollScreen
from rlplay.serve.polls import Poll, which_move
from rlplay.tui import layout
from rlplay.tui.app import RlplayApp
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.class_question import ClassQuestion
from rlplay.tui.keys import Key
from rlplay.tui.other_size import frame_for
from rlplay.tui.pacer import CpuBudget
from rlplay.tui.screens.base import AppScreen, CanvasScreen
from rlplay.tui.screens.confirm import Confirm
from rlplay.tui.screens.playground import Playground
from rlplay.tui.screens.run import RunScreen
from rlplay.tui.screens.waiting import ProgressScreen
from rlplay.tui.theme import Theme
from rlplay.tui.widgets import CanvasView

COPYING_SHARE = 1 / 5  # of the host's time; beyond that, guests get the last copy again
TOO_LARGE = f"This world is too large to copy: a guest's limit is {MOST_STATES:,} states."
GUESTS = Key("g", "guests", "How to join, and who is here.", {"g,ctrl+g": "app.guests"})
ASK = Key(
    "!",
    "ask the class",
    "Ask the class which move to make. Press it again to make the move that won.",
    {POLL_KEY: "app.poll"},
    2,
)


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
    KEYS = (GUESTS, ASK, *Playground.KEYS)
    app: "PresenterApp"

    def paint(self, canvas: Canvas) -> None:
        """Until the lecture begins, the invitation covers the panel for the last step."""
        super().paint(canvas)
        story = layout.arrange(self.scene, canvas.width, canvas.height).panels.get("story")
        if story and not self.app.has_begun:
            box = canvas.part(*story)
            lines = _invitation_lines(self.app.invitation.short_rows, box.inset(2))
            theme = box.theme
            footer = [("g", theme.accent), (" shows this again, and who is here", theme.dim)]
            _paint_invitation(box, lines[: box.height - 2], footer)

    def footer_keys(self) -> tuple[Key, ...]:
        guests, *others = super().footer_keys()
        unused = ASK.shown * bool(self.app.lecture.polls.current or not self.app.names)
        counted = guests._replace(word=plural(len(self.app.names), "guest"))
        return (counted, *(key for key in others if key.shown != unused))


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
    IS_FOLLOWED = True
    has_begun = False  # whether a key has been pressed

    def __init__(
        self, config: ServerConfig, theme: Theme, invitation: Invitation, lecture: Lecture
    ) -> None:
        self.invitation, self.lecture, self.names = invitation, lecture, list[str]()
        self._move_question: tuple[ClassQuestion, Session, object] | None = None
        self._copy: tuple[Session, object, bytes] | None = None
        self._copying = CpuBudget(COPYING_SHARE)
        super().__init__(config.begin(), theme, speed=config.speed, student=config.student())
        lecture.presenter, lecture.on_viewers = self, self._count_again
        lecture.polls.on_answer = self._count_again

    def on_ready(self) -> None:
        self.run_worker(self.lecture.send_frames())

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

    def announce(self, news: str, names: Sequence[str]) -> None:
        self.names, self.playground.notice = list(names), news
        self.redraw()

    # What followers see

    def redraw(self) -> None:
        super().redraw()
        self.lecture.screen_changed()

    def _count_again(self) -> None:
        """Only the footer changes, which followers do not see."""
        super().redraw()

    def _draw(self) -> None:
        before = self.canvas
        super()._draw()
        if self.canvas.rows[:-1] != before.rows[:-1]:
            self.lecture.screen_changed()
        if self.canvas is not before:
            self._notice_question()

    def frame_for(self, size: Size, theme: Theme) -> Canvas | None:
        if not (self._screen_stack and self.screen.is_mounted) or self._batch_count:
            return None
        return frame_for(self, size, theme)

    @property
    def _screens(self) -> Iterator[AppScreen[Any]]:
        """The top one first."""
        return (screen for screen in reversed(self.screen_stack) if isinstance(screen, AppScreen))

    def copy_of_run(self) -> bytes:
        if isinstance(self.screen, ProgressScreen):
            raise InputError("The lecturer's run is being changed. Try again in a moment.")
        session = next(filter(None, (screen.session_to_copy() for screen in self._screens)))
        if session.world.has_model and len(session.world.states) > MOST_STATES:
            raise InputError(TOO_LARGE)
        state, last = _state_of(session), self._copy
        if not (last and last[0] is session and (last[1] == state or self._copying.owed > 0.1)):
            with self._copying.spending():
                last = self._copy = session, state, saving.pack(session)
        return last[2]

    # Polls

    def _notice_question(self) -> None:
        question = next(filter(None, (screen.class_question() for screen in self._screens)), None)
        if self._move_question:
            asked, session, state = self._move_question
            is_shown = any(
                isinstance(x, RunScreen) and x.scene.session is session for x in self._screens
            )
            if question or not is_shown or _state_of(session) != state:
                self._move_question = None
            else:
                question = asked
        polls = self.lecture.polls
        before = polls.current
        polls.turn_to(question if self.names or before else None)
        if polls.current is not before:
            self.redraw()

    def footer_keys(self) -> tuple[Key, ...]:
        poll = self.lecture.polls.current
        if not poll or isinstance(self.screen, PollScreen):
            return ()
        following = max(len(poll.answers), len(self.lecture.viewers))
        then = "make the move" if self._move_question else "show the bars"
        return (ASK._replace(word=f"{then}: {len(poll.answers)} of {following} answered", rank=0),)

    async def _handle_input(self, event: events.Event) -> None:
        screen = self.screen if self.screen_stack else None
        for view in screen.query(CanvasView) if screen else ():
            _ = view.canvas  # a key may depend on the layout, so this terminal's is painted last
        self.has_begun |= isinstance(event, events.Key)
        is_poll_key = isinstance(event, events.Key) and event.key == POLL_KEY
        has_poll = self.lecture.polls.current and not isinstance(screen, PollScreen)
        if is_poll_key and (has_poll or isinstance(screen, RunScreen)):
            self.action_poll()
            self.redraw()
        else:
            await super()._handle_input(event)
        if self.screen_stack:
            self._notice_question()

    def action_poll(self) -> None:
        poll, screen = self.lecture.polls.current, self.screen
        if poll:
            poll.is_open = False
        if poll and self._move_question:
            self._make_move(poll)
        elif poll:
            self.push_screen(PollScreen(poll))
        elif isinstance(screen, RunScreen):
            self._ask_for_move(screen)

    def _ask_for_move(self, screen: RunScreen) -> None:
        if not (run := screen.scene.run):
            screen.notice = "A planner makes no moves. Press a, and choose a learner."
        elif not self.names:
            screen.notice = "There is nobody to ask yet. Press g to show how to join."
        else:
            screen.pacer.pause()
            screen.scene.end_trial()
            screen.notice = "Which move next? Answer on your own screen."
            self._move_question = which_move(run, screen.action_take), run, _state_of(run)

    def _make_move(self, poll: Poll) -> None:
        screen, self._move_question = (
            next(x for x in self._screens if isinstance(x, RunScreen)),
            None,
        )
        votes = ", ".join(f"{name} {count}" for name, count in poll.counts.most_common())
        poll.question.go_on(poll.winner)
        screen.notice = f"The class chose {poll.winner}. Votes: {votes}."
        if not votes:
            screen.notice = "Nobody answered, so no move was made."


def _state_of(session: Session) -> object:
    return session.steps, id(session.last), session.options
