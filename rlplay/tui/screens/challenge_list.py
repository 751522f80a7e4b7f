"""The list of challenges, with stars and personal bests; and in a class, everyone's scores."""

from rlplay.core.numbers import plural
from rlplay.course.challenges.built_in import CHALLENGES, daily
from rlplay.course.challenges.challenge import Challenge, ChallengeChoice, score
from rlplay.course.challenges.game import Best, ChallengeRun
from rlplay.lab.session import start
from rlplay.lab.settings import read_seed
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import Key
from rlplay.tui.pacer import AUTO
from rlplay.tui.panels.scores import MOST_STARS, paint_class, star_scores, stars
from rlplay.tui.panels.world import paint_view
from rlplay.tui.scene import Scene
from rlplay.tui.screens.challenge import ChallengeScreen
from rlplay.tui.screens.chooser import UNSTORED, Chooser, chooser_keys
from rlplay.tui.screens.playground import Playground
from rlplay.tui.terminal import CanvasApp

NEWS_SECONDS = 0.5
RULES = (
    "The world is hidden. Explore it, and then use what you found. Perfect play scores 100. "
    "Random play scores 0."
)
BACK = Key("esc", "challenges", "Go back to the challenges.", {"escape": "escape"})


class WatchScreen(Playground):
    """A learner runs in the world of a finished challenge."""

    KEYS = (BACK, *(key for key in Playground.KEYS if key.shown != BACK.shown))

    def action_escape(self) -> None:
        scene = self.scene
        if scene.zoom or scene.describing or scene.cursor is not None:
            super().action_escape()
        else:
            self.dismiss()

    def action_challenges(self) -> None:
        self.dismiss()


class ChallengeList(Chooser[None]):
    HEADING = "Challenges"
    LIST_WIDTH = 30
    KEYS = chooser_keys("play", "playground")

    def __init__(self, host: CanvasApp, begin: bool = False) -> None:
        """With `begin`, the challenge that was named opens at once."""
        self._host, self.student, chosen = host, host.student, host.student.challenge
        self._begins, self.offers = (
            begin and chosen,
            [*map(ChallengeChoice, (*CHALLENGES, daily()))],
        )
        self.offers += [chosen] if chosen and chosen not in self.offers else []
        self._recall()
        unbeaten = (at for at, best in enumerate(self.bests) if not best.stars)
        names = [f"{number:>2} {spec.title}" for number, spec in enumerate(CHALLENGES, 1)]
        names += [
            "   Daily challenge",
            *(f"   {x.source.title}" for x in self.offers[len(names) + 1 :]),
        ]
        super().__init__(names, self.offers.index(chosen) if chosen else next(unbeaten, 0))

    def _recall(self) -> None:
        self.bests = [self.student.progress.recall(Best, x.source.name) for x in self.offers]

    def on_mount(self) -> None:
        if self.student.scores:  # it goes on under a game, which shows the same scores
            self._hear_news()
            self.set_interval(NEWS_SECONDS, self._hear_news)
        if self._begins:
            self.action_start()

    def _hear_news(self) -> None:
        if self.student.scores and self.student.scores.refresh():
            self.app.redraw()

    def mark(self, at: int) -> str:
        return stars(self.bests[at].stars)

    def list_footer(self) -> str:
        most = MOST_STARS * len(self.offers)
        return f"{sum(best.stars for best in self.bests)} of {most} stars"

    def _game(self, seed: int | None) -> ChallengeRun:
        """The one that was left unfinished, so that leaving does not give a new first attempt."""
        offer, games = self.offers[self.at], self.student.games
        if offer not in games or games[offer].over:
            games[offer] = ChallengeRun(Challenge(offer, read_seed(seed)))
        return games[offer]

    def paint_page(self, canvas: Canvas) -> None:
        theme, offer, best = canvas.theme, self.offers[self.at], self.bests[self.at]
        game = self._game(self.student.seed)
        scene, challenge = Scene(game, fog=game.fog), game.challenge
        length = f"{plural(offer.episodes, 'episode')} of up to {challenge.max_steps} steps"
        if scene.world.has_one_state:
            length = plural(offer.episodes, "pull")
        record = "" if best.skill is None else f"Your best score is {score(best.skill)}."
        length += ". It is new each day" if offer.seed else ""
        needed = f"{length}. {star_scores(challenge)}"
        words = [challenge.told], [(needed, theme.dim), (record and f" {record}", theme.accent)]
        tall = 2 + sum(len(canvas.inset(2).wrap(line)) for line in words)
        title = canvas.shorten(offer.source.title, canvas.caption_width)
        text = canvas.part(0, 0, canvas.width, tall).frame([(title, theme.strong)]).inset(1)
        text.paragraph(text.paragraph(0, words[0]), words[1])
        rest = canvas.part(0, tall, canvas.width, canvas.height - tall)
        if scores := self.student.scores:
            paint_class(rest, scores, challenge.name, offer.episodes)
        else:
            rest.frame([("Your game so far" if game.steps else "All that you can see", theme.dim)])
            paint_view(rest, scene, "paid", legend=False)

    def note(self) -> str:
        return f"\n{RULES}"

    def action_start(self) -> None:
        self._play(self._game(self.student.seed))

    def _play(self, game: ChallengeRun) -> None:
        contest = ChallengeScreen(self._host, game)
        self._host.push_screen(contest, lambda _: self._returned(contest))

    def _returned(self, contest: ChallengeScreen) -> None:
        self._recall()
        self.notice = "" if self.student.progress.is_stored else UNSTORED
        game = contest.game
        if contest.wish == "watch":
            run = start(game.level, None, game.seed)
            self._host.push_screen(WatchScreen(self._host, run, True, AUTO))
        elif contest.wish in ("new", "replay"):
            self.student.games.pop(self.offers[self.at])
            self._play(self._game(game.seed if contest.wish == "replay" else None))
        elif contest.wish == "next" and self.at + 1 < len(self.offers):
            self.at += 1
            self.action_start()
        elif contest.wish == "next":
            self.notice = "That was the last challenge."
