"""Recent updates, in bounded memory: the latest for each action, and all of the last step's."""

from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.step import Update

MOST_ROWS = 1 << 16  # in a larger table, actions share rows and the newer update wins
STEP, LISTED, ALARM = range(3)  # places in `UpdateLog.now`
NOT_LISTING = -1


@compilable
def _write(rows: Floats, row: int, step: int, u: Update) -> None:
    rows[row, 11] = u.rule  # the last column first: one bounds check then covers the rest
    rows[row, 10], rows[row, 9], rows[row, 8], rows[row, 7] = u.new, u.future, u.gamma, u.r
    rows[row, 6], rows[row, 5], rows[row, 4], rows[row, 3] = u.alpha, u.old, u.a2, u.s2
    rows[row, 2], rows[row, 1], rows[row, 0] = u.a, u.s, step


@compilable
class UpdateLog(NamedTuple):
    latest: Floats  # a row for each (s, a): the step's number, then the Update
    listed: Floats  # a row for each update of the step that the screen will show
    now: Ints
    width: int  # the most actions in any state

    def begin(self, step: int, shown: bool) -> None:
        self.now[LISTED] = 0 if shown else NOT_LISTING
        self.now[STEP] = step

    def note(self, update: Update) -> None:
        """Keep an update for whoever inspects its state, but leave it out of the step's list."""
        row = (update.s * self.width + update.a) & (len(self.latest) - 1)
        _write(self.latest, row, self.now[STEP], update)

    def record(self, update: Update) -> None:
        self.note(update)
        self.tell(update)

    def listing(self) -> bool:
        listing: bool = self.now[LISTED] != NOT_LISTING
        return listing

    def raise_alarm(self) -> None:
        """Learning has diverged, and the loop must stop."""
        self.now[ALARM] = 1

    def tell(self, update: Update) -> None:
        """Put an update in the step's list only."""
        if self.listing():
            listed, step = self.now[LISTED], self.now[STEP]
            if listed < len(self.listed):
                _write(self.listed, listed, step, update)
            self.now[LISTED] = listed + 1


def new_update_log(states: int, width: int, most_listed: int = 64) -> UpdateLog:
    rows = min(MOST_ROWS, 1 << (states * width - 1).bit_length())
    columns = 1 + len(Update._fields)
    return UpdateLog(
        np.zeros((rows, columns)), np.zeros((most_listed, columns)), np.zeros(3, np.int64), width
    )


def _read(row: Floats) -> Update:
    s, a, s2, a2, old, alpha, r, gamma, future, new, rule = row[1:].tolist()
    return Update(int(s), int(a), int(s2), int(a2), old, alpha, r, gamma, future, new, int(rule))


def last_updates(journal: UpdateLog) -> list[Update]:
    """The updates of the last step, in order."""
    return [_read(row) for row in journal.listed[: update_count(journal)]]


def update_count(journal: UpdateLog) -> int:
    """How many updates the last step made, which may be more than were listed."""
    return max(0, int(journal.now[LISTED]))


def updates_of(journal: UpdateLog, s: int) -> list[tuple[int, Update]]:
    """The latest update to each action of s, with its step's number, newest first."""
    rows = journal.latest[(journal.latest[:, 1] == s) & (journal.latest[:, 0] > 0)]
    return sorted(((int(row[0]), _read(row)) for row in rows), reverse=True)
