"""One challenge as a class plays it, seen by one player."""

from rlplay.course.challenges.built_in import ChallengeSpec
from rlplay.course.challenges.challenge import Challenge, ChallengeChoice, score
from rlplay.course.challenges.game import ChallengeRun, assess
from rlplay.course.challenges.scoreboard import Round, Score, Scores, Standing, ranked

FIRST_ACTION = ord("0")  # as a character of `Score.moves`


class Contest:
    def __init__(self, scores: Scores, offer: ChallengeChoice, is_named: bool) -> None:
        """The challenge that the host named is in its first round from the start."""
        if isinstance(offer.source, ChallengeSpec):  # anyone can play the day's own world at home
            offer = ChallengeChoice(offer.source._replace(seed=None))
        self.scores, self.offer, self.name = scores, offer, offer.source.name
        self._first_round = Round() if is_named else None
        self._game: ChallengeRun | None = None

    @property
    def round(self) -> Round | None:
        return self.scores.round(self.name) or self._first_round

    @property
    def is_open(self) -> bool:
        return self.round is not None and not self.round.is_over

    @property
    def is_over(self) -> bool:
        return self.round is not None and self.round.is_over

    @property
    def ranking(self) -> list[tuple[int | None, Standing]]:
        return ranked(self.scores.standings(self.name))

    @property
    def repeats_its_world(self) -> bool:
        source = self.offer.source
        is_drawn = isinstance(source, ChallengeSpec) or source.blueprint.generated
        return self.scores.has_fixed_seed or not is_drawn

    @property
    def game(self) -> ChallengeRun:
        """The player's one attempt in this round. After a quit, it is where they left it."""
        number = (self.round or Round()).number
        if not self._game or self._game.round != number:
            challenge = Challenge(self.offer, self.scores.seed(self.name, number))
            self._game = game = ChallengeRun(challenge, number)
            for standing in self.scores.standings(self.name):
                if standing.player == self.scores.player:
                    for move in standing.score.moves:
                        game.move(ord(move) - FIRST_ACTION)
        return self._game

    def counts(self, game: ChallengeRun) -> bool:
        return self.round == (game.round, False)

    def post(self, game: ChallengeRun) -> None:
        if game.round and self.counts(game):
            result = assess(game) if game.over else None
            stars, points = (result.stars, score(result.skill)) if result else (None, None)
            moves = "".join(chr(FIRST_ACTION + t.a) for t, _ in game.moves)
            entry = Score(self.name, game.episodes, game.total, stars, points, game.round, moves)
            self.scores.post(entry)

    def end_round(self) -> None:
        self.scores.change_round(self.name, (self.round or Round())._replace(is_over=True))

    def start_round(self) -> None:
        self.scores.change_round(self.name, Round(self.round.number + 1 if self.round else 1))
