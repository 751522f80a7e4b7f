"""Reads a log. Each line and column is used, or is listed as skipped, or stops the reading."""

import re
from collections.abc import Iterator
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.errors import InputError, printable, quote, within
from rlplay.core.pasted_text import tidy
from rlplay.core.step import NONE
from rlplay.lab.files import File, read_text
from rlplay.logs.log_columns import LogLayout, at_line, find_layout
from rlplay.logs.log_lines import HOW_TO_WRITE
from rlplay.logs.log_names import merge_spellings, name_key
from rlplay.logs.log_rows import RowReader
from rlplay.logs.log_text import HOW_TO_COMMENT, may_hold_data

MOST_MEGABYTES = 200
BLOCK = 2**15  # characters that are read at a time
LONGEST_LINE = 2**18
SAMPLE = 400  # lines from which the columns are found
NO_ACTION = ("", "-", "none", "null", "nan", "na", "n/a")
_NOTE_OF_SEVERAL_LINES = re.compile(r'(?<=[,;\t])"[^"\n]*+(?:\n[^"\n,;\t]*+)++".*')


class Log(NamedTuple):
    layout: LogLayout
    skipped: dict[int, str]  # by line number
    states: list[str]
    actions: list[str]
    s: Ints  # this and the rest: one entry for each transition
    a: Ints  # an index into `actions`
    s2: Ints
    a2: Ints  # the next action, or NONE
    r: Floats
    done: Bools  # the file says that s2 is terminal
    last: Bools  # of its episode
    line: Ints

    @property
    def is_bandit(self) -> bool:
        return "state" not in self.layout.columns


def _blocks(text: str) -> Iterator[tuple[str, int]]:
    """Whole lines, and the number of the first."""
    start, number = 0, 1
    while start < len(text):
        end = text.find("\n", start + BLOCK) + 1 or len(text)
        block = text[start:end].removesuffix("\n")
        if len(block) > LONGEST_LINE:
            raise at_line(number + block.count("\n"), f"it is too long. {HOW_TO_WRITE}")
        progress.report("Reading", start / len(text))
        yield block, number
        start, number = end, number + block.count("\n") + 1


def _rows_after(numbers: list[int], lines: Ints) -> Bools:
    """The rows that are the first on or after one of these lines."""
    return np.bincount(np.searchsorted(lines, numbers), minlength=len(lines) + 1)[:-1] > 0


def _marked_starts(rows: RowReader, lines: Ints) -> Bools:
    """Where the file says that an episode starts."""
    starts = _rows_after(rows.breaks, lines)
    starts[1:] |= rows.take("truncated")[:-1]
    if "episode" in rows.layout.columns:
        order: dict[str, int] = {"": 0}  # a row with no label is of the episode above it
        indexes = [order.setdefault(name_key(x.strip()), len(order)) for x in rows.episodes]
        given = np.array(indexes)[rows.take("episode")]
        latest = np.maximum.accumulate(given)
        for at in np.flatnonzero((given > 0) & (given < latest)):
            problem = f"episode {quote(list(order)[given[at]])} comes back after another."
            raise at_line(lines[at], f"{problem} Keep each episode's rows together, in order.")
        starts |= np.diff(latest, prepend=0) > 0
    if "step" in rows.layout.columns:
        steps = rows.take("step")
        goes_back = np.append(False, steps[1:] <= steps[:-1]) & ~starts
        for at in np.flatnonzero(goes_back & (starts[1:].any() | (steps > np.fmin.reduce(steps)))):
            raise at_line(lines[at], "its step is not after the one above. Put the rows in order.")
        starts |= goes_back
    return starts


def _episode_ends(rows: RowReader, log: Log) -> Bools:
    starts, lines = _marked_starts(rows, log.line), log.line
    ends = starts[1:] | log.done[:-1]
    follows = (log.s[1:] == log.s2[:-1]) & ((log.a2[:-1] == NONE) | (log.a2[:-1] == log.a[1:]))
    gaps = _rows_after(rows.gaps, lines)[1:]
    is_double_spaced = len(gaps) > 1 and gaps.all()
    if not starts[1:].any() and not is_double_spaced:
        for at in np.flatnonzero(gaps & follows & ~ends):
            raise at_line(
                min(lines[at + 1], next(n for n in sorted(rows.gaps) if n > lines[at])),
                "an episode may end before this line, or go on. If it ends, write --- on a line "
                "between the rows. If not, write one row a line, with nothing between them.",
            )
    if "done" not in rows.layout.columns and (starts[1:].any() or "episode" in rows.layout.columns):
        # Such a state would become terminal in the middle of an episode.
        never_acts = np.bincount(log.s, minlength=len(log.states))[log.s2] == 0
        is_an_end = np.bincount(log.s2[np.append(ends, True)], minlength=len(log.states)) > 0
        for at in np.flatnonzero((never_acts & ~is_an_end[log.s2])[:-1] & ~ends):
            raise at_line(
                lines[at],
                f"it leads to {quote(log.states[log.s2[at]])}, but the next row of its episode "
                f"starts in {quote(log.states[log.s[at + 1]])}. Correct the name, or start a "
                "new episode there.",
            )
    return np.append(ends | ~follows, True)


def _build_log(rows: RowReader) -> Log:
    size, columns = rows.size, rows.layout.columns
    if "state" in columns:
        ends = rows.take("ends").reshape(-1, 2)
        acts = np.bincount(ends[:, 0], minlength=len(rows.states)) > 0
        states, state_of = merge_spellings(rows.states, acts.tolist())
        s, s2, done = state_of[ends[:, 0]], state_of[ends[:, 1]], rows.take("done")
    else:  # each pull of an arm is an episode
        states, s, s2 = ["bandit", "end"], np.zeros(size, int), np.ones(size, int)
        done = np.ones(size, bool)
    spellings = list(rows.actions) or ["go"]
    a = rows.take("action").astype(int)
    is_action = np.array([name.strip().lower() not in NO_ACTION for name in spellings])
    is_action[a] = True
    action_of = np.full(len(spellings), NONE)
    named = np.array(spellings, object)[is_action]
    actions, action_of[is_action] = merge_spellings(named, repeat(False))
    a2 = action_of[rows.take("next action")] if "next action" in columns else np.full(size, NONE)
    skipped = {n: printable(x).strip(" ,;") for n, x in sorted((rows.skipped | rows.texts).items())}
    moves = s, action_of[a], s2, np.where(done, NONE, a2), rows.take("reward")
    return Log(rows.layout, skipped, states, actions, *moves, done, done, rows.take("line"))


def _refuse_doubtful_text(rows: RowReader, log: Log) -> None:
    names = {*log.states, *log.actions} if rows.texts else set()
    for number, line in rows.texts.items():
        is_above, is_headed = number < log.line[0], number < log.layout.first
        is_outside = is_above or number > log.line[-1]
        if not is_outside or may_hold_data(line, names, is_above, is_headed):
            raise rows.refusal(number)
    if not log.layout.header and (log.s[1:] == log.s2[:-1]).any():
        for at in (0, -1):  # `Homework 3 part 2` has the form of a row
            states = np.isin(np.append(log.s, log.s2), (log.s[at], log.s2[at]))
            if states.sum() == 2 and (log.a == log.a[at]).sum() == 1:
                problem = "no other row has its states or its action. If it is a row, add a header."
                raise at_line(log.line[at], f"{problem} {HOW_TO_COMMENT}")


def read_log(text: str) -> Log:
    text = tidy(text)
    if '"' in text:  # the lines that are joined become comments, to keep the count
        text = _NOTE_OF_SEVERAL_LINES.sub(
            lambda x: x[0].replace("\n", " ") + "\n# (a note goes on)" * x[0].count("\n"), text
        )
    lines = (line for block, _ in _blocks(text) for line in block.split("\n"))
    rows = RowReader(find_layout(list(islice(lines, SAMPLE))))
    for block, number in _blocks(text):
        rows.add(block, number)
    if not rows.size:
        below = [number for number in rows.texts if number >= rows.layout.first]
        raise (
            rows.refusal(below[0])
            if below
            else InputError(f"No transitions were found. {HOW_TO_WRITE}")
        )
    rows.refuse_doubtful_rewards()
    log = _build_log(rows)
    _refuse_doubtful_text(rows, log)
    return log._replace(last=_episode_ends(rows, log))


def open_log(path: File) -> Log:
    with within(path):
        return read_log(read_text(Path(path), MOST_MEGABYTES))
