"""The class's contests. Players post to one pipe, and read one shared file.

What comes from guests is JSON, checked against its type, and never a pickle.
"""

import asyncio
import os
import secrets
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from rlplay.core.errors import printable
from rlplay.core.rng import stream_key
from rlplay.course.challenges.scoreboard import PRESENTER, Round, Score, Standing, ranked
from rlplay.serve.record import ClassRecord
from rlplay.serve.shared_file import SharedFile, SharedFileReader

MOST_STANDINGS = 5000  # in one round
POSTING_SECONDS = 0.2
READ_BYTES = 1 << 20  # more than a pipe holds, so that no post is read in part
SEED_BITS = 48  # too many seeds to search for the one that gives the rewards seen so far
LEADERS = 3  # in the host's log


class ScoreDescriptors(NamedTuple):
    """The file descriptors that a player needs."""

    posts: int
    standings_file: int


class _RoundChange(msgspec.Struct):
    player: int
    challenge: str
    to: Round


class _Contest(msgspec.Struct):
    round: Round = Round()
    standings: dict[int, Standing] = {}  # by player


class _Board(msgspec.Struct):
    seed: int
    is_seed_fixed: bool  # if not, each round's seed is made from it
    contests: dict[str, _Contest] = {}  # by challenge


class Scoreboard:
    def __init__(self, record: ClassRecord, seed: int | None = None) -> None:
        """With a `seed`, every round is played on it."""
        self._record, self._file, self._write_is_due = record, SharedFile(), False
        self._posts, write_end = os.pipe()
        os.set_blocking(write_end, False)  # a short write to a pipe is whole or nothing
        self.descriptors = ScoreDescriptors(write_end, self._file.read_only)
        self._board = _Board(secrets.randbits(63) if seed is None else seed, seed is not None)
        self._announce: Callable[[str], None] = print
        self._publish()

    def listen(self, announce: Callable[[str], None]) -> None:
        self._announce = lambda news: announce(printable(news))
        asyncio.get_running_loop().add_reader(self._posts, self._take_posts)

    def let_host_end_rounds(self) -> str:
        """For a contest with no presenter. Returns the line that tells the host how."""
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGUSR1, self._end_or_start_rounds)
        how = f"Run kill -USR1 {os.getpid()}"
        if _may_read_keyboard():
            loop.add_reader(0, self._take_line)
            how = "Press enter"
        return f"{how} to end the round and reveal the world. Do it again for the next round."

    def _take_line(self) -> None:
        with suppress(OSError):
            if _may_read_keyboard() and os.read(0, READ_BYTES):
                self._end_or_start_rounds()
                return
        asyncio.get_running_loop().remove_reader(0)
        self._announce(f"To end or start a round, now run: kill -USR1 {os.getpid()}")

    def _end_or_start_rounds(self) -> None:
        if not any(x.standings or x.round.is_over for x in self._board.contests.values()):
            self._announce("Nobody has played yet, so the round goes on.")
            return
        for challenge, contest in self._board.contests.items():
            number, is_over = contest.round
            self._change_round(challenge, Round(number + is_over, not is_over))

    def _change_round(self, challenge: str, to: Round) -> None:
        contest = self._board.contests.setdefault(challenge, _Contest(Round(0)))
        if to <= contest.round:  # a key was pressed twice
            return
        if to.number > contest.round.number:
            contest.standings = {}
        contest.round = to
        self._publish()
        leaders = "".join(
            f" {place}. {x.name} ({x.score.score})"
            for place, x in ranked(contest.standings.values())[:LEADERS]
            if place
        )
        what = "ended" if to.is_over else "begun"
        self._announce(f"Round {to.number} of {challenge} has {what}.{leaders}")

    def _enter(self, standing: Standing) -> None:
        """Only a first attempt counts: a post must continue the moves of the one before."""
        player, name, score = standing
        contest = self._board.contests.setdefault(score.challenge, _Contest())
        if player == PRESENTER or contest.round != Round(score.round):
            return
        if earlier := contest.standings.get(player):
            if earlier.score.score is not None or not score.moves.startswith(earlier.score.moves):
                return
        elif len(contest.standings) >= MOST_STANDINGS:
            return
        contest.standings[player] = standing
        self._record.score(player, score)
        if score.score is not None:
            done = sum(x.score.score is not None for x in contest.standings.values())
            self._announce(
                f"{name} finished {score.challenge}: {done} of {len(contest.standings)}."
            )

    def _take_posts(self) -> None:
        for line in os.read(self._posts, READ_BYTES).splitlines():
            with suppress(msgspec.DecodeError):
                post = msgspec.json.decode(line, type=Standing | _RoundChange)
                if isinstance(post, Standing):
                    self._enter(post)
                elif post.player == PRESENTER:
                    self._change_round(post.challenge, post.to)
        if not self._write_is_due:
            self._write_is_due = True
            asyncio.get_running_loop().call_later(POSTING_SECONDS, self._publish)

    def _publish(self) -> None:
        self._write_is_due = False
        self._file.write(msgspec.json.encode(self._board))


def _may_read_keyboard() -> bool:
    """A background job that read from its terminal would be stopped, and the class with it."""
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


class ScoreClient:
    """Posts one player's scores, and reads those of the class."""

    def __init__(self, descriptors: ScoreDescriptors, player: int, name: str) -> None:
        self.player, self._name = player, name
        self._posts, self._reader = descriptors.posts, SharedFileReader(descriptors.standings_file)
        self._unsent = b""
        for _ in range(1000):  # the host may be writing the file
            if self.refresh():
                return
            time.sleep(0.005)
        raise OSError("The scoreboard cannot be read.")

    def _send(self, line: bytes) -> None:
        self._unsent = line
        with suppress(OSError):  # the pipe is full, so `refresh` tries again
            os.write(self._posts, line)
            self._unsent = b""

    def post(self, score: Score) -> None:
        self._send(msgspec.json.encode(Standing(self.player, self._name, score)) + b"\n")

    def change_round(self, challenge: str, to: Round) -> None:
        self._send(msgspec.json.encode(_RoundChange(self.player, challenge, to)) + b"\n")

    def refresh(self) -> bool:
        if self._unsent:
            self._send(self._unsent)
        if message := self._reader.read_new():
            self._board = msgspec.json.decode(message, type=_Board)
        return bool(message)

    @property
    def has_fixed_seed(self) -> bool:
        return self._board.is_seed_fixed

    def round(self, challenge: str) -> Round | None:
        contest = self._board.contests.get(challenge)
        return contest.round if contest else None

    def seed(self, challenge: str, round: int) -> int:
        if self.has_fixed_seed:
            return self._board.seed
        return stream_key(self._board.seed, f"{challenge} {round}") % (1 << SEED_BITS)

    def standings(self, challenge: str) -> Sequence[Standing]:
        return list(self._board.contests.get(challenge, _Contest()).standings.values())
