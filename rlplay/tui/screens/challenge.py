"""A challenge while it is played, and then the revealed world with the result."""

from typing import Literal

from rlplay.core.job import Job
from rlplay.course.challenges.game import Best, ChallengeResult, ChallengeRun, judge
from rlplay.course.challenges.scoreboard import Score
from rlplay.tui import hints, keys
from rlplay.tui.canvas import Canvas, Rect, Span
from rlplay.tui.keys import Key
from rlplay.tui.layout import LARGE
from rlplay.tui.pacer import USUAL_SPEED
from rlplay.tui.panels.commentary import last_move, paint_commentary, paint_verdict
from rlplay.tui.panels.scores import paint_class, paint_own_totals, paint_rivals, points
from rlplay.tui.panels.world import paint_view
from rlplay.tui.screens.ending import Ending, compare_with_best
from rlplay.tui.screens.help import Help
from rlplay.tui.screens.run import RunScreen
from rlplay.tui.terminal import CanvasApp

Wish = Literal["next", "new", "replay", "watch"]
VIEWS = ("paid", "values", "visits")
LEAVE = Key(
    "esc", "list", "Go back to the list. An unfinished game is kept.", {"escape": "dismiss"}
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
    Key("↑↓", "choices", "Show another choice that lost reward.", keys.MOVE.actions, 2),
    Key("n", "next", "Go on to the next challenge.", {"n": "wish('next')"}),
    Key("a", "new world", "Play this challenge in a new world.", {"a": "wish('new')"}),
    Key("r", "replay", "Play the same world again.", {"r": "wish('replay')"}, 1),
    Key("w", "watch", "Watch a learner in this world.", {"w": "wish('watch')"}, 1),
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
        self._result: ChallengeResult | None = None  # it is stored before it is shown
        self.wish: Wish | None = None
        self.chosen = 0
        seen = host.student.progress.recall(Best, game.challenge.name).seeds
        shared_seed = game.challenge.offer.seed or host.student.seed
        self.scores = host.student.scores if game.seed == shared_seed else None
        self._counts = game.seed not in seen  # the scoreboard takes only a first attempt
        # The rivals play while the person does.
        self._rivals = Job(lambda: game.challenge.learners, on_done=host.redraw_from_thread)
        self.notice = hints.how_to_move(self.scene) + "."

    def _post(self) -> None:
        if self.scores and self._counts:
            game, stars = self.game, self._result.stars if self._result else None
            self.scores.post(Score(game.challenge.name, game.episodes, game.total, stars))

    def _judge_if_ready(self) -> None:
        if self.game.over and not self._result:
            self._result = judge(self.game, self._host.student.progress)
            self._post()
        if self._result and not (self.outcome or self.scene.ended) and self._rivals.is_done:
            self.outcome, self.notice = self._result, ""
            self.scene.fog, self.scene.revealed, self.scene.present = None, True, False
            self.action_arrow(0)

    def describe_ending(self, ending: Ending) -> tuple[str, ...]:
        game, earlier = self.game, self.game.curve.returns[:-1].tolist()
        how = "is over" if ending.step.done else "has no steps left"
        best = compare_with_best(ending.total, max(earlier, default=None))
        return (
            f"Episode {game.episodes} of {game.challenge.episodes} {how}",
            f"Last move: {last_move(game, self._host.canvas_theme)}",
            f"This episode earned {points(ending.total)}. {best if earlier else ''}",
        )

    def ending_panel(self, width: int, height: int) -> Rect:
        rows = self._story_height(height)
        return Rect(0, height - 1 - rows, width, rows)

    def _story_height(self, height: int) -> int:
        return (8 if self.outcome else 5) + 2 * (height >= LARGE[1])

    def _paint_status(self, bar: Canvas) -> None:
        theme, game = bar.theme, self.game
        unit, most = self.scene.world.episode_word, game.challenge.episodes
        right: list[Span] = [(f"{unit} ", theme.dim), f"{game.episodes + 1} of {most}"]
        if self.scene.ended:
            right = [(f"{unit} ", theme.dim), f"{game.episodes} of {most}"]
        elif game.over:
            right = [(" REVEALED " if self.outcome else " The learners are playing… ", theme.badge)]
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
        title = "The whole world" if self.outcome else "What you have seen"
        about = (
            "your mean reward from each arm"
            if scene.world.has_one_state
            else self.game.readouts[view].about
        )
        notes = [about]
        if self.outcome and scene.world.has_one_state:
            notes.insert(0, f"{about} · ━ true mean")
        elif self.outcome and view != "visits":
            notes[:0] = f"{about} · the best move", f"{about} · best move"
        note = canvas.first_fit(([(text, theme.dim)] for text in notes), canvas.caption_width)
        canvas.frame([(title, theme.strong)], note)
        paint_view(canvas, scene.pictured, view, legend=False)

    def paint(self, canvas: Canvas) -> None:
        self._judge_if_ready()
        game, scene, (width, height) = self.game, self.scene, (canvas.width, canvas.height)
        side = max(34 if self.outcome else 26, width * 30 // 100)
        story = self._story_height(height)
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
        if not self.outcome:
            return hints.footer(PLAYING, self.scene, running=False)
        unused = {
            "a": self.game.challenge.offer.seed,
            "v": self.scene.world.has_one_state,
            "↑↓": len(self.outcome.mistakes) < 2,
        }
        return tuple(key for key in JUDGED if not unused.get(key.shown))

    def action_take(self, a: int | None = None) -> None:
        if self.game.over:
            self.notice = "This game is over. Press n for the next challenge, or r to play again."
            return
        episodes = self.game.episodes
        super().action_take(a)
        if self.game.episodes > episodes:
            self._judge_if_ready()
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
