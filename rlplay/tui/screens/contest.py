"""The presenter's screen for a contest: the scoreboard, and after the round the world too."""

from rlplay.core.job import Job
from rlplay.course.challenges.contest import Contest
from rlplay.course.challenges.game import ChallengeRun
from rlplay.tui import keys
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import Key
from rlplay.tui.panels.scores import paint_class, paint_rivals
from rlplay.tui.scene import Scene
from rlplay.tui.screens.base import CanvasScreen
from rlplay.tui.screens.challenge import VIEWS, Wish, paint_challenge_world
from rlplay.tui.terminal import CanvasApp

END = Key("e", "end the round and reveal the world", "", {"e": "end"})
AFTER = (
    Key("n", "next round", "", {"n": "next"}),
    Key("w", "watch a learner", "", {"w": "watch"}),
    Key("v", "view", "", {"v": "view"}, 1),
)
ALWAYS = Key("esc", "list", "", {"escape": "dismiss"}), keys.QUIT


class ContestScreen(CanvasScreen[None]):
    KEYS = (END, *AFTER, *ALWAYS)

    def __init__(self, host: CanvasApp, contest: Contest) -> None:
        super().__init__()
        self._host, self.contest = host, contest
        self.wish: Wish | None = None
        self._open_round()

    def _open_round(self) -> None:
        self.game: ChallengeRun = self.contest.game
        self.game.is_revealed = True  # it is painted only once the round is over
        self.scene = Scene(self.game)
        self.scene.view, self.scene.revealed, self.scene.present = VIEWS[0], True, False
        challenge = self.game.challenge
        self._rivals = Job(lambda: challenge.learners, on_done=self._host.redraw_from_thread)

    @property
    def _is_over(self) -> bool:
        return self.contest.round == (self.game.round, True)

    def update_widgets(self) -> None:
        if self.game is not self.contest.game:
            self._open_round()

    def paint(self, canvas: Canvas) -> None:
        theme, game, width, height = canvas.theme, self.game, canvas.width, canvas.height - 2
        bar = canvas.part(1, 0, width - 2, 1)
        state = f" ROUND {game.round}{' HAS ENDED' if self._is_over else ''} "
        bar.right(0, [(state, theme.badge)])
        title = bar.shorten(game.level.title, bar.width - len(state) - 10)
        bar.write(0, 0, [("contest  ", theme.accent), title])
        if self._is_over:
            side, rivals = max(36, width * 35 // 100), 7
            paint_challenge_world(canvas.part(0, 1, width - side, height), self.scene, game)
            paint_class(canvas.part(width - side, 1, side, height - rivals), self.contest)
            below = canvas.part(width - side, 1 + height - rivals, side, rivals)
            if self._rivals.is_done:
                paint_rivals(below, game, None)
            else:
                below.panel("Scores").paragraph(0, [("The learners are playing…", theme.dim)])
        else:
            task = f"{game.challenge.told} Guests find it in their own list of challenges, with C."
            if game.round != 1 and self.contest.repeats_its_world:
                task += " This is the same world as in the last round."
            tall = 2 + len(canvas.inset(2).wrap(task))
            canvas.part(0, 1, width, tall).panel("The task").paragraph(0, task)
            paint_class(canvas.part(0, 1 + tall, width, height - tall), self.contest)
        if self.notice:
            canvas.caption(height, [(canvas.shorten(self.notice, width - 6), theme.accent)])

    def footer_keys(self) -> tuple[Key, ...]:
        after = AFTER[:2] if self.scene.world.has_one_state else AFTER
        return (*after, *ALWAYS) if self._is_over else (END, *ALWAYS)

    def _once_over(self) -> bool:
        if not self._is_over:
            self.notice = "Press e to end this round first."
        return self._is_over

    def action_end(self) -> None:
        self.contest.end_round()

    def action_next(self) -> None:
        if self._once_over():
            self.contest.start_round()

    def action_watch(self) -> None:
        if self._once_over():
            self.wish = "watch"
            self.dismiss()

    def action_view(self) -> None:
        if self._once_over():
            self.scene.view = VIEWS[self.scene.view == VIEWS[0]]
