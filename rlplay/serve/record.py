"""The record of a class, as a CSV file for a gradebook: one row for each guest."""

import csv
import io
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from rlplay.core.errors import InputError, printable
from rlplay.course.challenges.scoreboard import Score
from rlplay.lab.files import (
    as_text,
    check_writable,
    make_folder,
    may_replace,
    state_folder,
    writing,
)

WRITING_SECONDS = 0.3  # between an event and the write that holds it
COLUMNS = (
    *("name", "first here", "last here", "minutes"),
    *("polls answered", "polls right", "lessons finished"),
)
Cell = str | float | None


@dataclass
class _Guest:
    name: str
    first: float
    last: float  # when they left; or while they are here, when `seconds` was brought up to date
    is_here: bool = True
    seconds: float = 0
    polls: dict[int, bool | None] = field(default_factory=dict)  # whether each answer was right
    lessons_finished: set[str] = field(default_factory=set)
    cells: dict[str, Cell] = field(default_factory=dict)  # by the column's heading

    def count_time(self) -> None:
        if self.is_here:
            now = time.time()
            self.seconds, self.last = self.seconds + max(0, now - self.last), now

    def row(self) -> list[Cell]:
        self.count_time()
        times = (
            time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(t)) for t in (self.first, self.last)
        )
        polls = len(self.polls), sum(map(bool, self.polls.values()))
        return [self.name, *times, round(self.seconds / 60, 1), *polls, len(self.lessons_finished)]


def _dated_path() -> Path:
    folder = state_folder() / "classes"
    make_folder(folder.parent)
    make_folder(folder)
    return folder / time.strftime("class-%Y-%m-%d-%H%M%S.csv")


def _claim(path: Path) -> Path:
    """Makes an empty file. If another class has taken the name, this one gets a number."""
    name, number = path, 1
    while os.path.lexists(name):
        number += 1
        name = path.with_stem(f"{path.stem}-{number}")
    name.touch(mode=0o600, exist_ok=False)
    return name


def _replace_privately(path: Path, data: bytes) -> None:
    target = path.resolve()
    descriptor, temporary = tempfile.mkstemp(".part", ".rlplay-", target.parent)  # mode 0600
    try:
        with os.fdopen(descriptor, "wb") as out:
            out.write(data)
            out.flush()
            os.fsync(descriptor)
        Path(temporary).replace(target)
    finally:
        Path(temporary).unlink(missing_ok=True)


class ClassRecord:
    """A thread writes the file, so that a slow disk does not delay the class."""

    def __init__(self, path: Path | None, overwrite: bool = False) -> None:
        self.path, self._is_named = path or _dated_path(), path is not None
        if os.path.exists(self.path) and not self.path.is_file():  # noqa: PTH110 (it never raises)
            raise InputError(f"{printable(str(path))} is not a file. Name one, such as class.csv.")
        check_writable(self.path, may_replace(self.path, overwrite or not self._is_named))
        self._may_replace = overwrite and self._is_named
        self._guests: dict[int, _Guest] = {}
        self._headings: dict[str, None] = {}  # in the order in which they came
        self._changing, self._writing = threading.Lock(), threading.Lock()
        self._timer: threading.Timer | None = None

    @contextmanager
    def _change(self, player: int) -> Iterator[_Guest]:
        """One who never joined, such as the presenter, has no row."""
        with self._changing:
            guest = self._guests.get(player) or _Guest("", 0, 0)
            yield guest
            self._headings.update(dict.fromkeys(guest.cells if player in self._guests else ()))
            if self._guests and not self._timer:
                self._timer = threading.Timer(WRITING_SECONDS, self._try_to_write)
                self._timer.start()

    def joined(self, player: int, name: str) -> None:
        now = time.time()
        with self._changing:
            self._guests.setdefault(player, _Guest(name, now, now))
        with self._change(player) as guest:
            guest.count_time()
            guest.name, guest.is_here, guest.last = name, True, time.time()

    def left(self, player: int) -> None:
        with self._change(player) as guest:
            guest.count_time()
            guest.is_here = False

    def answered(
        self, player: int, poll: int, question: str, answer: str, is_right: bool | None
    ) -> None:
        """Only the first answer is kept. `is_right` is None if no answer is wrong."""
        with self._change(player) as guest:
            if poll not in guest.polls:
                guest.polls[poll] = is_right
                guest.cells[f"poll {poll}: {' '.join(question.split())}"] = answer
                if is_right is not None:
                    guest.cells[f"poll {poll} right"] = int(is_right)

    def lesson(self, player: int, name: str, right: int, asked: int, finished: bool) -> None:
        """A finished lesson keeps its first result, since a second try has seen the answers."""
        with self._change(player) as guest:
            if name not in guest.lessons_finished:
                numbers = {"right": right, "asked": asked, "finished": int(finished)}
                guest.cells |= {f"lesson {name} {word}": x for word, x in numbers.items()}
            if finished:
                guest.lessons_finished.add(name)

    def score(self, player: int, score: Score) -> None:
        with self._change(player) as guest:
            numbers = {"score": score.score, "stars": score.stars, "total": round(score.total, 2)}
            contest = f"contest {score.challenge} round {score.round}"
            guest.cells |= {f"{contest} {word}": x for word, x in numbers.items()}

    def _as_csv(self) -> bytes:
        with self._changing:
            self._timer = None
            rows: list[list[Cell]] = [[*COLUMNS, *self._headings]]
            rows += ([*x.row(), *map(x.cells.get, self._headings)] for x in self._guests.values())
        writer = csv.writer(text := io.StringIO())
        writer.writerows([as_text(x) if isinstance(x, str) else x for x in row] for row in rows)
        return text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the byte-order mark

    def _try_to_write(self) -> InputError | None:
        try:
            with self._writing, writing(self.path):
                data = self._as_csv()
                if not self._may_replace:
                    self.path, self._may_replace = _claim(self.path), True
                _replace_privately(self.path, data)
        except InputError as error:
            return error
        return None

    def close(self) -> str:
        """Returns a line for the host. If the last write fails, the state folder is tried."""
        if timer := self._timer:
            timer.cancel()
        if not (self._guests or self._is_named):
            return "Nobody came, so there is no record."
        if error := self._try_to_write():
            with suppress(InputError):
                self.path, self._may_replace = _dated_path(), False
                if not self._try_to_write():
                    return f"{error} The class's record is in {printable(str(self.path))} instead."
            return f"{error} The class's record is missing or incomplete."
        return f"The class's record is in {printable(str(self.path))}"
