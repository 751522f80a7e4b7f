"""The list of challenges, with stars and personal bests; and in a class, everyone's scores."""

from rlplay.core.numbers import plural
from rlplay.course.challenges.built_in import CHALLENGES, daily
from rlplay.course.challenges.challenge import Challenge, ChallengeChoice, score
from rlplay.course.challenges.contest import Contest
from rlplay.course.challenges.game import Best, ChallengeRun
from rlplay.course.challenges.scoreboard import PRESENTER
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
from rlplay.tui.screens.contest import ContestScreen
from rlplay.tui.screens.playground import Playground
from rlplay.tui.terminal import CanvasApp

NEWS_SECONDS = 0.5
RULES = (
    "The world is hidden. Explore it, and then use what you found. Perfect play scores 100. "
    "Random play scores 0."
)
CONTEST = Key("ctrl+n", "start a contest", "", {"ctrl+n": "contest"})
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
    KEYS = chooser_keys("play", "playground", CONTEST)

    def __init__(self, host: CanvasApp, begin: bool = False) -> None:
        """With `begin`, the challenge that was named opens at once."""
        self._host, self.student, chosen = host, host.student, host.student.challenge
        self._begins, self.offers = (
            begin and chosen,
            [*map(ChallengeChoice, (*CHALLENGES, daily()))],
        )
        self.offers += [chosen] if chosen and chosen not in self.offers else []
        self._recall()
        if scores := self.student.scores:
            scores.refresh()
            for offer in self.offers:
                self.student.contests.setdefault(offer, Contest(scores, offer, offer == chosen))
        self._presents = scores is not None and scores.player == PRESENTER
        self.contests = [self.student.contests.get(offer) for offer in self.offers]
        first = [at for at, contest in enumerate(self.contests) if contest and contest.is_open]
        first += [self.offers.index(chosen)] if chosen else []
        first += [at for at, best in enumerate(self.bests) if not best.stars]
        names = [f"{number:>2} {spec.title}" for number, spec in enumerate(CHALLENGES, 1)]
        names += [
            "   Daily challenge",
            *(f"   {x.source.title}" for x in self.offers[len(names) + 1 :]),
        ]
        super().__init__(names, first[0] if first else 0)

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
        contest = self.contests[at]
        return "contest" if contest and contest.is_open else stars(self.bests[at].stars)

    @property
    def _contest(self) -> Contest | None:
        """Of the chosen challenge, once it has had a round."""
        contest = self.contests[self.at]
        return contest if contest and contest.round else None

    def footer_keys(self) -> tuple[Key, ...]:
        if self._presents and not self._contest:
            return self.KEYS
        return chooser_keys("scoreboard" if self._presents else "play", "playground")

    def list_footer(self) -> str:
        most = MOST_STARS * len(self.offers)
        return f"{sum(best.stars for best in self.bests)} of {most} stars"

    def _practice(self, seed: int | None) -> ChallengeRun:
        """The one that was left unfinished, so that leaving does not give a new first attempt."""
        offer, games = self.offers[self.at], self.student.games
        if offer not in games or games[offer].over:
            played = self._contest.offer if self._contest else offer
            games[offer] = ChallengeRun(Challenge(played, read_seed(seed)))
        return games[offer]

    @property
    def _game(self) -> ChallengeRun:
        if self._contest:
            return self._contest.game
        return self._practice(None if self.student.scores else self.student.seed)

    def paint_page(self, canvas: Canvas) -> None:
        theme, offer, best = canvas.theme, self.offers[self.at], self.bests[self.at]
        game, contest = self._game, self._contest
        scene, challenge = Scene(game, fog=game.fog), game.challenge
        length = f"{plural(offer.episodes, 'episode')} of up to {challenge.max_steps} steps"
        if scene.world.has_one_state:
            length = plural(offer.episodes, "pull")
        record = "" if best.skill is None else f"Your best score is {score(best.skill)}."
        length += ". It is new each day" if challenge.offer.seed else ""
        needed = f"{length}. {star_scores(challenge)}"
        if contest and contest.is_open:  # a bandit's stars depend on its arms
            needed = f"{length}. This is round {game.round}. Only a first attempt counts."
        words = [challenge.told], [(needed, theme.dim), (record and f" {record}", theme.accent)]
        tall = 2 + sum(len(canvas.inset(2).wrap(line)) for line in words)
        title = canvas.shorten(offer.source.title, canvas.caption_width)
        text = canvas.part(0, 0, canvas.width, tall).frame([(title, theme.strong)]).inset(1)
        text.paragraph(text.paragraph(0, words[0]), words[1])
        rest = canvas.part(0, tall, canvas.width, canvas.height - tall)
        if contest:
            paint_class(rest, contest)
        else:
            rest.frame([("Your game so far" if game.steps else "All that you can see", theme.dim)])
            paint_view(rest, scene, "paid", legend=False)

    def note(self) -> str:
        return f"\n{RULES}"

    def action_start(self) -> None:
        if self._presents and self._contest:
            self.action_contest()
        else:
            self._play(self._game)

    def action_contest(self) -> None:
        """The presenter does not play in a contest, since the class would see the world."""
        if self._presents and (contest := self.contests[self.at]):
            if not contest.round:
                contest.start_round()
            screen = ContestScreen(self._host, contest)
            self._host.push_screen(screen, lambda _: self._returned(screen))

    def _play(self, game: ChallengeRun) -> None:
        screen = ChallengeScreen(self._host, game, self.contests[self.at])
        self._host.push_screen(screen, lambda _: self._returned(screen))

    def _returned(self, screen: ChallengeScreen | ContestScreen) -> None:
        self._recall()
        self.notice = "" if self.student.progress.is_stored else UNSTORED
        game, contest = screen.game, self._contest
        if contest and contest.is_open and not contest.counts(game):
            self.notice = "A new round has begun. Press enter to play."
        elif screen.wish == "watch":  # the playground shows its seed
            run = start(game.level, None, None if self.student.scores else game.seed)
            self._host.push_screen(WatchScreen(self._host, run, True, AUTO))
        elif screen.wish in ("new", "replay"):
            self.student.games.pop(self.offers[self.at], None)
            self._play(self._practice(game.seed if screen.wish == "replay" else None))
        elif screen.wish == "next" and self.at + 1 < len(self.offers):
            self.at += 1
            self.action_start()
        elif screen.wish == "next":
            self.notice = "That was the last challenge."
