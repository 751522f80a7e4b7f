"""A contest: a class plays a challenge in rounds, each in one hidden world, and is ranked."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

PRESENTER = 0  # the number of that player


class Round(NamedTuple):
    number: int = 1
    is_over: bool = False


class Score(NamedTuple):
    challenge: str
    episodes: int  # finished so far
    total: float
    stars: int | None  # once it is over
    score: int | None = None  # from 0 to 100, once it is over
    round: int = 1
    moves: str = ""  # a character for each action, from which the game can be played again


class Standing(NamedTuple):
    player: int
    name: str
    score: Score


def ranked(standings: Iterable[Standing]) -> list[tuple[int | None, Standing]]:
    """Each with its place. Equal scores share one; an unfinished game has none, and comes last."""

    def order(standing: Standing) -> tuple[bool, int, float]:
        score = standing.score
        return score.score is None, -(score.score or 0), -score.total

    places: dict[int, int] = {}
    return [
        (None if x.score.score is None else places.setdefault(x.score.score, at), x)
        for at, x in enumerate(sorted(standings, key=order), 1)
    ]


class Scores(Protocol):
    player: int  # the one at this screen

    @property
    def has_fixed_seed(self) -> bool: ...

    def post(self, score: Score) -> None: ...

    def change_round(self, challenge: str, to: Round) -> None:
        """Only the presenter can."""

    def refresh(self) -> bool:
        """Returns whether anything has changed."""

    def round(self, challenge: str) -> Round | None:
        """None until a round has been started, or somebody has played in it."""

    def seed(self, challenge: str, round: int) -> int:
        """It must never be shown."""

    def standings(self, challenge: str) -> Sequence[Standing]:
        """Of the latest round."""
