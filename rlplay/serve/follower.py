"""A guest who follows the lecture. They need no process: the host sends frames and reads keys."""

import asyncio
from collections.abc import Callable
from functools import lru_cache

from textual.geometry import Size

from rlplay.core.errors import InputError
from rlplay.serve.config import FOLLOWING_MODES, LARGEST_SCREEN, Ending
from rlplay.serve.guests import Guest
from rlplay.serve.lecture import Frame, Lecture, Look
from rlplay.serve.messages import Attach
from rlplay.serve.polls import Poll
from rlplay.serve.ssh_session import CURSOR_POSITION, Screen, SshSession, keys_in
from rlplay.tui.canvas import Canvas, Glyph, Span
from rlplay.tui.frame_diff import difference
from rlplay.tui.keys import MENU_KEYS, QUIT, Key, fitting_keys
from rlplay.tui.link_pace import ASK_POSITION, LinkPace
from rlplay.tui.theme import Theme, make_theme

FOLLOWING = (
    Key("c", "take a copy", "Take a copy of this run, and try things yourself.", {"c": "copy"}),
    *(key for key in MENU_KEYS if key.shown in "LCP"),
    Key("?", "help", "This help, and the manual.", {"question_mark": "help"}, 1),
    QUIT,
)
ACTIONS = {key.shown: next(iter(key.actions.values())) for key in FOLLOWING[:-1]}
NOT_YOURS = "The lecturer controls this screen. Press c for a copy of the run that you control."
NOTICE_SECONDS, LONGEST_ANSWER = 6, 20
Row = tuple[Span, ...]


def code_key(code: str) -> Key:
    about = "If your link drops, join again with the same name, and type this code."
    return Key("code", code, about, {})


@lru_cache(1024)
def _row_bytes(
    look: Look, y: int, start: Row, keys: tuple[tuple[str, str, int], ...] = ()
) -> bytes:
    """As many of the keys as fit come after `start`."""
    row, theme = Canvas(look.size.width, 1, look.theme), look.theme
    x = row.write(1, 0, start)
    shown = fitting_keys(row.part(x, 0, row.width, 1), [Key(a, b, "", {}, c) for a, b, c in keys])
    for key in shown:
        x = row.write(x, 0, [(key.shown, theme.accent), (f" {key.word}  ", theme.dim)])
    return difference([], row, y).encode()


class Follower(Screen):
    def __init__(
        self,
        guest: Guest,
        link: SshSession,
        lecture: Lecture,
        go_alone: Callable[[Attach], object],
        leave: Callable[[Ending], object],
    ) -> None:
        self._guest, self._link, self._lecture = guest, link, lecture
        self._go_alone, self._leave = go_alone, leave
        self._pace, self._theme = LinkPace(), make_theme(link.client.depth, link.client.ascii)
        self._frame: Frame | None = None
        self._shown: list[list[Glyph]] = []
        self._typed = self._notice = ""
        self._own_rows = b""
        self._typed_in: Poll | None = None
        self._retry: asyncio.TimerHandle | None = None
        self._notice_timer: asyncio.TimerHandle | None = None
        link.show(self, FOLLOWING_MODES)
        lecture.viewers.add(self)
        lecture.on_viewers()
        self.resize()

    def hide(self) -> None:
        self._frame = None
        self._lecture.viewers.discard(self)
        self._lecture.on_viewers()

    def resize(self) -> None:
        width, height = map(min, self._link.size, LARGEST_SCREEN)
        self.look = Look(Size(width, max(2, height)), self._theme)
        self._frame, self._shown = None, []
        self._lecture.send_soon()

    def show(self, frame: Frame) -> None:
        self._frame = frame
        self._send()

    def adjust_flow(self) -> None:
        self._send()

    def _send(self) -> None:
        if self._retry:
            self._retry.cancel()
        if not self._frame or self._link.is_full:
            return
        canvas, own_rows = self._frame.canvas, self._last_rows(self._frame.canvas)
        if canvas.rows is self._shown and own_rows == self._own_rows:
            return
        if seconds := self._pace.seconds_to_wait:
            self._retry = asyncio.get_running_loop().call_later(seconds, self._send)
            return
        data = self._frame.changes_from(self._shown)
        if not self._shown or (len(self._shown), len(self._shown[0])) != (
            canvas.height,
            canvas.width,
        ):
            data = _blank(self.look) + data + own_rows
        elif own_rows != self._own_rows or (data and self._notice):
            data += own_rows
        self._shown, self._own_rows = canvas.rows, own_rows
        if data:
            self._link.write(data + ASK_POSITION.encode())
            self._pace.sent(len(data))

    def _last_rows(self, canvas: Canvas) -> bytes:
        """The footer, and a notice above it."""
        theme, height = self._theme, self.look.size.height
        start, keys = self._footer(theme)
        listed = tuple((key.shown, key.word, key.rank) for key in keys)
        rows = _row_bytes(self.look, height - 1, start, listed)
        if self._notice:
            notice = canvas.shorten(self._notice, self.look.size.width - 2)
            rows += _row_bytes(self.look, height - 2, ((notice, theme.accent),))
        return rows

    def _footer(self, theme: Theme) -> tuple[Row, tuple[Key, ...]]:
        poll, code = self._lecture.polls.current, code_key(self._guest.code)
        answer = poll.answers.get(self._guest.player) if poll else None
        if poll and answer:
            said = Canvas(0, 0, theme).shorten(answer, 30)
            return (("You answered ", theme.dim), (f"{said}  ", theme.strong)), (code, QUIT)
        if not (poll and poll.is_open):
            return (("Following the lecturer  ", theme.strong),), (*FOLLOWING, code)
        badge, choices = (" Your answer ", theme.badge), poll.question.choices
        if not choices:
            typed = f" {self._typed if self._typed_in is poll else ''}_  "
            return (badge, (typed, theme.strong)), (
                Key("enter", "send what you type", "", {}),
                code,
            )
        moves = tuple(Key(key, name, "", {}) for key, name in choices.items())
        room = Canvas(self.look.size.width - len(badge[0]) - 2, 0, theme)
        if poll.question.solution is None and len(fitting_keys(room, moves)) == len(moves):
            return (badge, " "), (*moves, code._replace(rank=1))
        return (badge, " Press ", (f"{', '.join(choices)}  ", theme.accent)), (code,)

    def tell(self, notice: str) -> None:
        if self._notice_timer:
            self._notice_timer.cancel()
        if notice:
            loop = asyncio.get_running_loop()
            self._notice_timer = loop.call_later(NOTICE_SECONDS, self.tell, "")
        elif self._notice:  # it has covered a row of the frame
            self._shown = []
        self._notice = notice
        self._send()

    def type(self, data: bytes) -> None:
        keys = keys_in(data)
        for key in keys:
            if key == CURSOR_POSITION:
                self._pace.answered()
            else:
                self._press(key)
            if self._link.screen is not self:  # the rest is meant for what it shows now
                self._link.screen.type("".join(x for x in keys if len(x) == 1).encode())
                return
        self._send()

    def _press(self, key: str) -> None:
        poll, client = self._lecture.polls.current, self._link.client
        try:
            if key in ("q", "ctrl+c"):
                self._leave(Ending.QUIT)
            elif key == "ctrl+t":
                self._theme = make_theme(client.depth, client.ascii, not self._theme.light)
                self.resize()
            elif poll and poll.is_open and self._answer(poll, key):
                self.tell("")
            elif action := ACTIONS.get(key):
                copy = self._lecture.presenter.copy_of_run() if action == "copy" else b""
                self._go_alone(Attach(client, action=action, copy=copy))
            else:
                self.tell(NOT_YOURS)
        except InputError as error:
            self.tell(str(error))

    def _answer(self, poll: Poll, key: str) -> bool:
        """Returns whether the key was meant for the poll."""
        question, player = poll.question, self._guest.player
        chosen = question.choices.get(key.lower())
        if player in poll.answers:
            if chosen or not (question.choices or key in ACTIONS):
                raise InputError("You have answered already. Each person has one answer.")
            return False
        if self._typed_in is not poll:
            self._typed, self._typed_in = "", poll
        if chosen:
            self._lecture.polls.answer(player, chosen)
        elif question.choices:
            if key in ACTIONS:
                return False
            raise InputError(f"To answer, press {', '.join(question.choices)}.")
        elif key == "enter" and self._typed.strip():
            self._lecture.polls.answer(player, question.read(self._typed))
        elif key == "backspace":
            self._typed = self._typed[:-1]
        elif len(key) == 1 and key.isascii():
            self._typed = (self._typed + key)[:LONGEST_ANSWER]
        return True


@lru_cache(256)
def _blank(look: Look) -> bytes:
    """Erases the terminal in the theme's colour, since a frame may not fill it."""
    one_cell = difference([], Canvas(1, 1, look.theme))
    return one_cell.removesuffix("\x1b[0m").encode() + b"\x1b[2J\x1b[0m"
