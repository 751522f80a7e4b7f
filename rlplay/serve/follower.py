"""What a guest sees of a lecture: the lecturer's run, live, or a copy of it to play with."""

import math
import pickle
import time

from textual import events

from rlplay.core.errors import InputError
from rlplay.core.options import describe
from rlplay.lab.session import Session
from rlplay.serve.shared_file import SharedFileReader
from rlplay.serve.snapshot import LectureSnapshot
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import MENU_KEYS, QUIT, Key
from rlplay.tui.pacer import CPU_BUDGET, FRAME_SECONDS, USUAL_SPEED, Pacer
from rlplay.tui.screens.help import Help
from rlplay.tui.screens.playground import Playground
from rlplay.tui.terminal import CanvasApp

FOLLOW = Key("g", "follow", "Follow the lecturer again.", {"g": "dismiss"})
FOLLOWING = (
    Key("c", "take a copy", "Take a copy of this run, and try things yourself.", {"c": "copy"}),
    *(key for key in MENU_KEYS if key.shown in "LCP"),
    Key("?", "about", "", {"question_mark,f1": "help"}),
    QUIT,
)
NOTICE_SECONDS = 4


class _StatusOnlyPacer(Pacer):
    """It takes no steps. It only holds the lecturer's speed for the status line."""

    running = False


class FollowerScreen(Playground):
    KEYS = FOLLOWING
    UNKNOWN_KEY_NOTICE = "The lecturer controls this run. Press c for a copy that you control."
    pacer: _StatusOnlyPacer

    def __init__(self, host: CanvasApp, session: Session, reader: SharedFileReader) -> None:
        self._reader = reader
        self._snapshot: LectureSnapshot | None = None
        self._notice_until = time.monotonic() + NOTICE_SECONDS
        super().__init__(host, session, False, USUAL_SPEED)
        self._catch_up()

    def _open(self, session: Session, speed: float) -> None:
        super()._open(session, speed)
        self.pacer, self.notice = _StatusOnlyPacer(self.scene, self._host.redraw, speed), ""

    def on_mount(self) -> None:
        self.set_interval(FRAME_SECONDS, self._poll_lecture)

    def _poll_lecture(self) -> None:
        if self.notice and time.monotonic() > self._notice_until:
            self.notice = ""
            self.app.redraw()
        if self.is_active and not CPU_BUDGET.owed:
            with CPU_BUDGET.spending():
                if self._catch_up():
                    self.app.redraw()

    def _catch_up(self) -> bool:
        """Returns whether anything changed."""
        old, message = self._snapshot, self._reader.read_new()
        new: LectureSnapshot | str | None = pickle.loads(message) if message else old
        if isinstance(new, str):  # why there is no snapshot
            return self._stop_following(new)
        if new is None or (new is old and self.scene.session.steps == new.steps):
            return False
        # A plan that has gone far back is quicker to begin again than to undo.
        rewound = not self.scene.run and new.steps < self.scene.session.steps / 2
        if old is None or old.recipe != new.recipe or rewound:
            try:
                self._open(new.begin(), new.speed)
            except (InputError, OSError):  # it needs one of the lecturer's files
                return self._stop_following(
                    "Guests cannot follow this run. You will join the next one."
                )
        new.apply_to(self.scene.session)
        new.apply_view(self.scene)
        self._snapshot, self.pacer.running, self.pacer.speed = new, new.running, new.speed
        return True

    def _stop_following(self, why: str) -> bool:
        self.notice, self._notice_until = why, math.inf
        self._snapshot, self.pacer.running = None, False
        return True

    def paint(self, canvas: Canvas) -> None:
        super().paint(canvas)
        canvas.forget_clicks()
        if self.notice:
            return
        theme, session = canvas.theme, self.scene.session
        bar = canvas.part(1, canvas.height - 2, canvas.width - 2, 1)
        bar.fill(theme.paper)
        head = ("Following the lecturer  ", theme.accent)
        counts = range(len(session.in_use), -1, -1)  # as many options as fit
        texts = (describe(session.in_use[:count], session.options) for count in counts)
        bar.write(0, 0, bar.first_fit([head, (text, theme.dim)] for text in texts))

    def footer_keys(self) -> tuple[Key, ...]:
        return FOLLOWING

    async def press(self, event: events.Key) -> None:
        self._notice_until = time.monotonic() + NOTICE_SECONDS
        await super().press(event)

    def switch_to(self, session: Session | None) -> None:
        if session:
            self.app.push_screen(CopyScreen(self.app, session, self.pacer.speed))

    def action_copy(self) -> None:
        self.notice, scene = "", self.scene
        if scene.asked:
            self.notice = "A copy would show the answer. Wait until the lecturer has predicted."
            return
        if scene.run:
            scene.run.begin_history()
        copy = CopyScreen(self.app, scene.session, self.pacer.speed)
        self.app.push_screen(copy)
        copy.scene.view, copy.scene.zoom = scene.view, scene.zoom
        self._snapshot = None  # the copy has this session now, so following needs a fresh one
        self._reader.forget()

    def action_help(self) -> None:
        self.notice = ""
        self.app.push_screen(Help(FOLLOWING, self.scene, "run"))

    def on_screen_resume(self) -> None:
        self._catch_up()


class CopyScreen(Playground):
    KEYS = (FOLLOW, *Playground.KEYS)

    def __init__(self, host: CanvasApp, session: Session, speed: float) -> None:
        super().__init__(host, session, False, speed)
        self.notice = "You control this copy. Press g to follow the lecturer again."
