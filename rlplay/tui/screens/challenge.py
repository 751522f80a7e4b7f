"""A challenge being played in the fog; and then the world revealed, with the verdict."""

from typing import Literal

from rlplay.core.job import Job
from rlplay.course.challenges.game import Best, ChallengeResult, ChallengeRun, judge
from rlplay.course.challenges.scoreboard import Score
from rlplay.tui import hints, keys
from rlplay.tui.canvas import Canvas, Span
from rlplay.tui.keys import Key
from rlplay.tui.layout import LARGE
from rlplay.tui.pacer import USUAL_SPEED
from rlplay.tui.panels.commentary import paint_commentary, paint_verdict
from rlplay.tui.panels.scores import paint_class, paint_own_totals, paint_rivals
from rlplay.tui.panels.world import paint_view
from rlplay.tui.screens.help import Help
from rlplay.tui.screens.run import RunScreen
from rlplay.tui.terminal import CanvasApp

Wish = Literal["next", "new", "replay", "watch"]
VIEWS = ("paid", "values", "visits")
LEAVE = Key(
    "esc", "ladder", "Go back to the ladder. An unfinished game is kept.", {"escape": "dismiss"}
)
PLAYING = (
    keys.MOVE._replace(help="Move, or pick an arm. So do h j k l."),
    keys.TAKE,
    keys.SELECT,
    LEAVE,
    keys.HELP,
    keys.QUIT,
)
JUDGED = (
    Key("↑↓", "choices", "Look at another costly choice.", keys.MOVE.actions, 2),
    Key("n", "next", "Go on to the next challenge.", {"n": "wish('next')"}),
    Key("a", "another", "Play this challenge in a new world.", {"a": "wish('new')"}),
    Key("r", "replay", "Play this very world again.", {"r": "wish('replay')"}, 1),
    Key(
        "w", "watch", "Watch a learner in this world, in the playground.", {"w": "wish('watch')"}, 1
    ),
    Key("v", "view", "See the rewards, the true values, or where you went.", {"v": "view(1)"}, 3),
    LEAVE,
    keys.HELP._replace(rank=4),
    keys.QUIT,
)


class ChallengeScreen(RunScreen):
    KEYS = (*PLAYING, *JUDGED)

    def __init__(self, host: CanvasApp, game: ChallengeRun) -> None:
        super().__init__(host, game, USUAL_SPEED)
        self.game, self.scene.fog, self.scene.view = game, game.fog, VIEWS[0]
        self.outcome: ChallengeResult | None = None
        self.wish: Wish | None = None
        self.chosen = 0
        seen = host.student.progress.recall(Best, game.challenge.name).seeds
        self.scores = host.student.scores if game.seed == host.student.seed else None
        self._counts = game.seed not in seen  # the scoreboard takes only a first attempt
        # The rivals play while the person does.
        self._rivals = Job(lambda: game.challenge.learners, on_done=host.redraw_from_thread)
        self.notice = hints.how_to_move(self.scene) + "."

    def _post(self) -> None:
        if self.scores and self._counts:
            game, stars = self.game, self.outcome.stars if self.outcome else None
            self.scores.post(Score(game.challenge.name, game.episodes, game.total, stars))

    def _judge_if_ready(self) -> None:
        if self.game.over and not self.outcome and self._rivals.is_done:
            self.outcome = judge(self.game, self._host.student.progress)
            self.scene.fog, self.scene.revealed, self.scene.present = None, True, False
            self.action_arrow(0)
            self._post()

    def _paint_status(self, bar: Canvas) -> None:
        theme, game = bar.theme, self.game
        unit, most = self.scene.world.episode_word, game.challenge.episodes
        right: list[Span] = [(f"{unit} ", theme.dim), f"{game.episodes + 1} of {most}"]
        if game.over:
            right = [(" REVEALED " if self.outcome else " JUDGING… ", theme.badge)]
        elif not self.scene.world.has_one_state:
            ink = theme.bad._replace(bold=True) if game.steps_left <= 5 else theme.text
            right += [("  steps left ", theme.dim), (str(game.steps_left), ink)]
        bar.right(0, right)
        seed = bar.shorten(f" · seed {game.seed}", 16)
        title = bar.shorten(game.level.title, bar.width - bar.measure([*right, seed]) - 13)
        bar.write(0, 0, [("challenge  ", theme.accent), title, (seed, theme.dim)])

    def _paint_world(self, canvas: Canvas) -> None:
        theme, scene = canvas.theme, self.scene
        view = str(scene.view)
        title = "The world as it is" if self.outcome else "What you have seen"
        about = "your mean of each" if scene.world.has_one_state else self.game.readouts[view].about
        notes = [about]
        if self.outcome and scene.world.has_one_state:
            notes.insert(0, f"{about} · ━ its true mean")
        elif self.outcome and view != "visits":
            notes[:0] = f"{about} · the best move", f"{about} · best move"
        note = canvas.first_fit(([(text, theme.dim)] for text in notes), canvas.caption_width)
        canvas.frame([(title, theme.strong)], note)
        paint_view(canvas, scene, view, legend=False)

    def paint(self, canvas: Canvas) -> None:
        self._judge_if_ready()
        game, scene, (width, height) = self.game, self.scene, (canvas.width, canvas.height)
        side = max(34 if self.outcome else 26, width * 30 // 100)
        story = (8 if self.outcome else 5) + 2 * (height >= LARGE[1])
        tall = height - 2 - story
        self._paint_status(canvas.part(1, 0, width - 2, 1))
        self._paint_world(canvas.part(0, 1, width - side, tall))
        mine = tall if not self.scores else 9 if self.outcome else tall // 2
        own, words = (
            canvas.part(width - side, 1, side, mine),
            canvas.part(0, 1 + tall, width, story),
        )
        if self.outcome:
            paint_rivals(own, game, self.outcome)
            paint_verdict(words, scene, game, self.outcome, self.chosen)
        else:
            paint_own_totals(own, game, scene.world.episode_word)
            paint_commentary(words, scene, game)
        if self.scores:
            rest = canvas.part(width - side, 1 + mine, side, tall - mine)
            paint_class(rest, self.scores, game.challenge.name, game.challenge.episodes)
        if self.notice:
            words.caption(
                story - 1, [(words.shorten(self.notice, words.caption_width), canvas.theme.accent)]
            )

    def footer_keys(self) -> tuple[Key, ...]:
        return JUDGED if self.outcome else hints.footer(PLAYING, self.scene, running=False)

    def action_take(self, a: int | None = None) -> None:
        if self.game.over:
            self.notice = "That was the last. Press n for the next challenge, or a for another go."
            return
        episodes = self.game.episodes
        super().action_take(a)
        if self.game.episodes > episodes:
            self._post()

    def action_arrow(self, direction: int) -> None:
        if not self.outcome:
            super().action_arrow(direction)
        elif mistakes := self.outcome.mistakes:
            step = 1 if direction in (1, 2) else -1
            self.chosen = min(max(0, self.chosen + step), len(mistakes) - 1)
            self.scene.cursor = mistakes[self.chosen].s

    def action_look(self, s: int) -> None:
        self.notice = "" if self.outcome else "To see a place, walk there."

    def _once_judged(self) -> bool:
        if not self.outcome:
            self.notice = "Play to the end first. Press ? for the keys, or esc to leave for now."
        return bool(self.outcome)

    def action_view(self, step: int) -> None:
        if self._once_judged():
            self.scene.view = VIEWS[(VIEWS.index(str(self.scene.view)) + step) % len(VIEWS)]
            if self.scene.world.has_one_state:
                self.notice = "Your pulls are in the table already."

    def action_wish(self, wish: Wish) -> None:
        if self._once_judged():
            self.wish = wish
            self.dismiss()

    def action_help(self) -> None:
        self._pause_and_push(Help(JUDGED if self.outcome else PLAYING, None))
