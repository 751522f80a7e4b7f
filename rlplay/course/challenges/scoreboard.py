"""A class that plays the challenges on one seed, and sees each other's scores."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Score(NamedTuple):
    challenge: str
    episodes: int  # finished so far
    total: float
    stars: int | None  # once it is over
    score: int | None = None  # from 0 to 100, once it is over
    round: int = 1


class Standing(NamedTuple):
    player: int
    name: str
    score: Score


class Scores(Protocol):
    player: int  # the one at this screen

    def post(self, score: Score) -> None: ...

    def refresh(self) -> bool:
        """Returns whether any score has changed."""

    def standings(self, challenge: str) -> Sequence[Standing]:
        """The highest total first."""
