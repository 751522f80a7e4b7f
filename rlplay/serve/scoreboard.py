"""The class's scores at the challenges. Players post to one pipe, and read one blackboard.

What comes from guests is JSON, checked against its type, and never a pickle.
"""

import asyncio
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from rlplay.core.errors import printable
from rlplay.course.challenges.scoreboard import Score, Standing
from rlplay.serve.shared_file import Reader, SharedFile

MOST_STANDINGS = 2000  # past this, the oldest give way
POSTING_SECONDS = 0.2
READ_BYTES = 1 << 20  # more than a pipe holds, so that no post is read in part


class ScorePipes(NamedTuple):
    """The file descriptors that a player needs."""

    posts: int
    board: int


class Scoreboard:
    def __init__(self) -> None:
        self._board, self._due = SharedFile(), False
        self._posts, far_end = os.pipe()
        os.set_blocking(far_end, False)  # a short write to a pipe is whole or nothing
        self.hatch = ScorePipes(far_end, self._board.read_only)
        self._standings: dict[tuple[int, str], Standing] = {}

    def listen(self, announce: Callable[[str], None]) -> None:
        asyncio.get_running_loop().add_reader(self._posts, self._take_posts, announce)

    def _take_posts(self, announce: Callable[[str], None]) -> None:
        for line in os.read(self._posts, READ_BYTES).splitlines():
            with suppress(msgspec.DecodeError):
                player, name, score = standing = msgspec.json.decode(line, type=Standing)
                self._standings[player, score.challenge] = standing
                if score.stars is not None:
                    news = f"{name} finished {score.challenge} with {score.total:.1f}."
                    announce(printable(news))
        while len(self._standings) > MOST_STANDINGS:
            del self._standings[next(iter(self._standings))]
        if not self._due:
            self._due = True
            asyncio.get_running_loop().call_later(POSTING_SECONDS, self._publish)

    def _publish(self) -> None:
        self._due = False
        self._board.write(msgspec.json.encode(list(self._standings.values())))


class ScoreClient:
    """One process's part in the league."""

    def __init__(self, hatch: ScorePipes, name: str) -> None:
        self.player, self._name = os.getpid(), name
        self._posts, self._reader = hatch.posts, Reader(hatch.board)
        self._standings: list[Standing] = []

    def post(self, score: Score) -> None:
        with suppress(OSError):  # the host is behind, or has gone
            os.write(self._posts, msgspec.json.encode((self.player, self._name, score)) + b"\n")

    def refresh(self) -> bool:
        if news := self._reader.news():
            self._standings = msgspec.json.decode(news, type=list[Standing])
        return bool(news)

    def standings(self, challenge: str) -> Sequence[Standing]:
        entered = (x for x in self._standings if x.score.challenge == challenge)
        return sorted(entered, key=lambda standing: -standing.score.total)
