"""The class's scores at the challenges. Players post to one pipe, and read one shared file.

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
from rlplay.serve.record import ClassRecord
from rlplay.serve.shared_file import SharedFile, SharedFileReader

MOST_STANDINGS = 2000  # beyond this, the oldest are dropped
POSTING_SECONDS = 0.2
READ_BYTES = 1 << 20  # more than a pipe holds, so that no post is read in part


class ScoreDescriptors(NamedTuple):
    """The file descriptors that a player needs."""

    posts: int
    standings_file: int


class Scoreboard:
    def __init__(self, record: ClassRecord) -> None:
        self._record = record
        self._file, self._write_is_due = SharedFile(), False
        self._posts, write_end = os.pipe()
        os.set_blocking(write_end, False)  # a short write to a pipe is whole or nothing
        self.descriptors = ScoreDescriptors(write_end, self._file.read_only)
        self._standings: dict[tuple[int, str], Standing] = {}

    def listen(self, announce: Callable[[str], None]) -> None:
        asyncio.get_running_loop().add_reader(self._posts, self._take_posts, announce)

    def _take_posts(self, announce: Callable[[str], None]) -> None:
        for line in os.read(self._posts, READ_BYTES).splitlines():
            with suppress(msgspec.DecodeError):
                player, name, score = msgspec.json.decode(line, type=Standing)
                self._standings[player, score.challenge] = Standing(player, name, score)
                self._record.score(player, score)
                if score.stars is not None:
                    message = f"{name} finished {score.challenge} with {score.total:.1f}."
                    announce(printable(message))
        while len(self._standings) > MOST_STANDINGS:
            del self._standings[next(iter(self._standings))]
        if not self._write_is_due:
            self._write_is_due = True
            asyncio.get_running_loop().call_later(POSTING_SECONDS, self._publish)

    def _publish(self) -> None:
        self._write_is_due = False
        self._file.write(msgspec.json.encode(list(self._standings.values())))


class ScoreClient:
    """Posts one player's scores, and reads those of the class."""

    def __init__(self, descriptors: ScoreDescriptors, player: int, name: str) -> None:
        self.player, self._name = player, name
        self._posts, self._reader = descriptors.posts, SharedFileReader(descriptors.standings_file)
        self._standings: list[Standing] = []

    def post(self, score: Score) -> None:
        with suppress(OSError):  # the pipe is full, or the host has ended
            os.write(self._posts, msgspec.json.encode((self.player, self._name, score)) + b"\n")

    def refresh(self) -> bool:
        if message := self._reader.read_new():
            self._standings = msgspec.json.decode(message, type=list[Standing])
        return bool(message)

    def standings(self, challenge: str) -> Sequence[Standing]:
        entered = (x for x in self._standings if x.score.challenge == challenge)
        return sorted(entered, key=lambda standing: -standing.score.total)
