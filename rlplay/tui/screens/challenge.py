"""A challenge while it is played, and then the revealed world with the result."""

from typing import Literal

from rlplay.core.job import Job
from rlplay.course.challenges.contest import Contest
from rlplay.course.challenges.game import ChallengeResult, ChallengeRun, judge
from rlplay.tui import hints, keys
from rlplay.tui.canvas import Canvas, Rect, Span
from rlplay.tui.keys import Key
from rlplay.tui.layout import LARGE
from rlplay.tui.pacer import USUAL_SPEED
from rlplay.tui.panels.commentary import last_move, paint_commentary, paint_verdict
from rlplay.tui.panels.scores import paint_class, paint_own_totals, paint_rivals, points
from rlplay.tui.panels.world import paint_view
from rlplay.tui.scene import Scene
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


WAITING = (LEAVE, keys.HELP, keys.QUIT)
WAIT = "Only your first attempt counts. Please wait for the end of the round."
TOO_LATE = "The round has ended, so this does not count. Finish to see the world."


def paint_challenge_world(canvas: Canvas, scene: Scene, game: ChallengeRun) -> None:
    theme, view, is_bandit = canvas.theme, str(scene.view), scene.world.has_one_state
    title = "The whole world" if scene.revealed else "What you have seen"
    about = "your mean reward from each arm" if is_bandit else game.readouts[view].about
    notes = [about]
    if scene.revealed and is_bandit:
        notes = [f"{about} · ━ true mean", about] if game.steps else ["━ true mean"]
    elif scene.revealed and view != "visits":
        notes[:0] = f"{about} · the best move", f"{about} · best move"
    note = canvas.first_fit(([(text, theme.dim)] for text in notes), canvas.caption_width)
    canvas.frame([(title, theme.strong)], note)
    paint_view(canvas, scene.pictured, view, legend=False)


class ChallengeScreen(RunScreen):
    KEYS = (*PLAYING, *JUDGED)

    def __init__(self, host: CanvasApp, game: ChallengeRun, contest: Contest | None = None) -> None:
        """In a class there is a `contest`, even if this game is only practice."""
        super().__init__(host, game, USUAL_SPEED)
        self.game, self.scene.fog, self.scene.view = game, game.fog, VIEWS[0]
        self.contest = contest
        self.outcome: ChallengeResult | None = None  # the game's result, once it is shown
        self.wish: Wish | None = None
        self.chosen = self._moves_posted = 0
        # The rivals play while the person does.
        self._rivals = Job(lambda: game.challenge.learners, on_done=host.redraw_from_thread)
        self.notice = "" if game.over else hints.how_to_move(self.scene) + "."

    @property
    def _is_held_back(self) -> bool:
        """Nothing is revealed while a round is open."""
        return bool(self.contest and self.contest.is_open)

    def update_widgets(self) -> None:
        super().update_widgets()
        contest = self.contest
        if contest and self._moves_posted < len(self.game.moves):
            self._moves_posted = len(self.game.moves)
            contest.post(self.game)
        self._judge_if_ready()
        if contest and contest.is_open and not contest.counts(self.game) and self.is_active:
            self.dismiss()  # a new round has begun

    def _judge_if_ready(self) -> None:
        game = self.game
        if game.over and not (game.result or self._is_held_back):
            game.result, game.is_revealed = judge(game, self._host.student.progress), True
        if game.result and not (self.outcome or self.scene.ended) and self._rivals.is_done:
            self.outcome, self.notice = game.result, ""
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
        elif game.over and not game.is_revealed:
            right = [(" FINISHED ", theme.badge)]
        elif game.over:
            right = [(" REVEALED " if self.outcome else " The learners are playing… ", theme.badge)]
        elif not self.scene.world.has_one_state:
            ink = theme.bad._replace(bold=True) if game.steps_left <= 5 else theme.text
            right += [("  steps left ", theme.dim), (str(game.steps_left), ink)]
        bar.right(0, right)
        seed = bar.shorten(f" · seed {game.seed}", 16)
        if self.contest:  # the seed would give the same world at home
            seed = f" · round {game.round}" if game.round else " · practice"
        title = bar.shorten(game.level.title, bar.width - bar.measure([*right, seed]) - 13)
        bar.write(0, 0, [("challenge  ", theme.accent), title, (seed, theme.dim)])

    def paint(self, canvas: Canvas) -> None:
        game, scene, (width, height) = self.game, self.scene, (canvas.width, canvas.height)
        side = max(34 if self.outcome else 26, width * 30 // 100)
        story = self._story_height(height)
        tall = height - 2 - story
        self._paint_status(canvas.part(1, 0, width - 2, 1))
        paint_challenge_world(canvas.part(0, 1, width - side, tall), scene, game)
        contest = self.contest if game.round else None
        mine = tall if not contest else 8 if self.outcome else tall // 2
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
        notice = self.notice
        if contest:
            paint_class(canvas.part(width - side, 1 + mine, side, tall - mine), contest)
            notice = notice if game.over or contest.is_open else TOO_LATE
        if notice:
            words.caption(
                story - 1, [(words.shorten(notice, words.caption_width), canvas.theme.accent)]
            )

    def footer_keys(self) -> tuple[Key, ...]:
        if not self.outcome and self.game.over:
            return WAITING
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
            again = "This game is over. Press n for the next challenge, or r to play again."
            self.notice = WAIT if self._is_held_back else again
            return
        super().action_take(a)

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
        if not self.outcome and self.game.over:
            self.notice = WAIT if self._is_held_back else "The learners are still playing."
        elif not self.outcome:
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
