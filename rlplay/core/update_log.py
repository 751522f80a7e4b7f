"""Recent updates, in bounded memory: the latest for each action, and all of the last step's.

An update is a NamedTuple of up to ten numbers, the first two of which are s and a. A row of the log
holds the step's number, then those numbers, and last the kind of update.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable

MOST_ROWS = 1 << 16  # in a larger table, actions share rows and the newer update wins
STEP, LISTED, HALTED = range(3)  # places in `UpdateLog.now`
NOT_LISTING = -1
KIND_COLUMN = 11


def as_floats(update: Any) -> Any:
    """Compiled code can loop only over numbers of one type, so there this converts them."""
    return update


@compilable
def _write(rows: Floats, row: int, step: int, kind: int, update: Any) -> None:
    rows[row, KIND_COLUMN] = kind  # the last column first: one bounds check then covers the rest
    rows[row, 0], column = step, 1
    for number in as_floats(update):
        rows[row, column] = number
        column += 1
    for unused in range(column, KIND_COLUMN):
        rows[row, unused] = 0.0


class UpdateLog(NamedTuple):
    latest: Floats  # a row for each (s, a)
    listed: Floats  # a row for each update of the step that the screen will show
    now: Ints
    width: int  # the most actions in any state

    def begin(self, step: int, shown: bool) -> None:
        self.now[LISTED] = 0 if shown else NOT_LISTING
        self.now[STEP] = step

    def is_listing(self) -> bool:
        listing: bool = self.now[LISTED] != NOT_LISTING
        return listing

    def keep_for_state(self, kind: int, update: Any) -> None:
        row = (update.s * self.width + update.a) & (len(self.latest) - 1)
        _write(self.latest, row, self.now[STEP], kind, update)

    def keep_for_step(self, kind: int, update: Any) -> None:
        if self.is_listing():
            listed, step = self.now[LISTED], self.now[STEP]
            if listed < len(self.listed):
                _write(self.listed, listed, step, kind, update)
            self.now[LISTED] = listed + 1

    def count(self) -> int:  # type: ignore[override]
        """How many updates the last step made, which may be more than were listed."""
        return max(0, int(self.now[LISTED]))


def new_update_log(states: int, width: int, most_listed: int) -> UpdateLog:
    rows = min(MOST_ROWS, 1 << (states * width - 1).bit_length())
    latest, listed = np.zeros((rows, KIND_COLUMN + 1)), np.zeros((most_listed, KIND_COLUMN + 1))
    return UpdateLog(latest, listed, np.zeros(3, np.int64), width)


@cache
def field_types(kind: type) -> dict[str, type]:
    return get_type_hints(kind)


def read_update(row: Floats, kinds: Sequence[Any]) -> Any:
    kind = kinds[int(row[KIND_COLUMN])]
    types = field_types(kind).values()
    return kind(*(to_type(x) for to_type, x in zip(types, row[1:].tolist(), strict=False)))
