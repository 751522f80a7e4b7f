"""Reads recorded episodes, as typed from the slides or saved from a spreadsheet."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.errors import InputError, within
from rlplay.core.numbers import read_number
from rlplay.core.pasted import tidy
from rlplay.lab.files import File, read_text
from rlplay.logs.log_lines import (
    FORM,
    HEADING,
    Shape,
    blocks,
    csv_lines,
    find_shape,
    read_reward,
    split_line,
)
from rlplay.logs.log_names import merge_spellings, name_key, without_bullets, without_headings
from rlplay.logs.log_rows import Rows, Stray, at_line

MOST_MEGABYTES = 200
BATCH = 2048  # rows
_UNCLOSED = "a quotation mark is not closed, or a field is too long. Close it, or delete it."


class Log(NamedTuple):
    states: list[str]
    actions: list[str]
    s: Ints  # this and the rest: one entry for each transition
    a: Ints  # a place in `actions`
    s2: Ints
    r: Floats
    opens: Bools  # the file says that an episode starts here
    done: Bools  # the file says that it ends here

    @property
    def doubt(self) -> str:
        """A break within an episode that the file marks may be a slip of the hand."""
        breaks = np.flatnonzero((self.s[1:] != self.s2[:-1]) & ~self.opens[1:] & ~self.done[:-1])
        if not self.opens.any() or not len(breaks):
            return ""
        at = breaks[0]
        return (
            f"Note: transition {at + 1} leads to {self.states[self.s2[at]]}, but the next one "
            f"starts in {self.states[self.s[at + 1]]}. They were taken as of two episodes."
        )


def _first_lines(rows: list[list[str]], first: int, shape: Shape) -> list[int]:
    """Where each row starts. A quoted note may run over lines, but not over a transition."""
    hidden = [[line for field in row for line in field.split("\n")[1:]] for row in rows]
    starts = list(accumulate((1 + len(lines) for lines in hidden), initial=first))[:-1]
    for start, lines in zip(starts, hidden, strict=True):
        for line in lines:
            reward = split_line(line, shape.delimiter)[shape.columns["reward"] :][:1]
            if reward and read_reward(reward[0]) is not None:
                raise at_line(start, _UNCLOSED)
    return starts


def _batches(text: str, shape: Shape) -> Iterator[tuple[list[list[str]], Sequence[int]]]:
    """Rows of fields, and the number of each one's line."""
    lines = chain.from_iterable(csv_lines(part, shape.delimiter) for part in blocks(text))
    reader = csv.reader(
        islice(lines, shape.first, None), delimiter=shape.delimiter, skipinitialspace=True
    )
    while True:
        rows: list[list[str]] = []
        before = reader.line_num
        first = shape.first + before + 1
        try:
            rows.extend(islice(reader, BATCH))
        except csv.Error:
            raise at_line(first + len(rows), _UNCLOSED) from None
        if not rows:
            return
        if reader.line_num - before == len(rows):
            yield rows, range(first, first + len(rows))
        else:
            yield rows, _first_lines(rows, first, shape)


def _gather(rows: Rows, headed: bool) -> Log:
    s, s2 = rows.take("ends").reshape(-1, 2).T
    acts, reached = (np.bincount(ends, minlength=len(rows.states)) > 0 for ends in (s, s2))
    spellings, has_heading = without_headings(rows.states)
    states, state_of = merge_spellings(without_bullets(spellings, acts, reached), acts.tolist())
    actions, action_of = merge_spellings(rows.actions, repeat(False))
    opens = rows.take("episode") | has_heading[s]
    opens[[at for at in rows.opens if at < rows.size]] = True
    opens[1:] |= rows.take("truncated")[:-1]
    opens[0] |= headed
    moves = state_of[s], action_of[rows.take("action")], state_of[s2]
    return Log(states, actions, *moves, rows.take("reward"), opens, rows.take("done"))


def _resembles_transition(stray: Stray, delimiter: str, known: set[str]) -> bool:
    text = delimiter.join(stray.fields)
    words = re.findall(r"[^\s,;|]+", text)
    named = [name_key(word) in known for word in words]
    separators = len(re.findall(r"[^\s,;|] *+[,;|\t] *+(?=[^\s,;|])", text))
    if separators > 1 or sum(named) > max(1, (len(words) - 1) / 2):
        return True
    # Below the table, it may also be a last row that was cut short or has no commas.
    is_prose = len(re.findall(r"[^\W\d]{2,}", text)) > 1 and not named[0]
    ends_on_reward = len(words) == 4 and ":" not in text and read_reward(words[3]) is not None
    return stray.after > 0 and (not is_prose or ends_on_reward)


def _refuse_broken_rows(rows: Rows, above: list[str], log: Log) -> None:
    """A line above or below the table is a title or a note, unless it resembles a transition."""
    strays = [
        Stray(number, split_line(line, rows.shape.delimiter), after=0)
        for number, line in enumerate([] if rows.shape.is_headed else above, 1)
        if line.strip()[:1] not in ("", "#")
    ] + rows.strays
    known = set(map(name_key, chain(log.states, log.actions))) if strays else set()
    for stray in strays:
        if _resembles_transition(stray, rows.shape.delimiter, known):
            raise rows.refusal(stray)


def _refuse_reward_before_next(log: Log) -> None:
    """With numbers for states, `s, a, r, s'` can be read too, but then its rows do not link up."""
    s, s2, r = log.s[:BATCH], log.s2[:BATCH], log.r[:BATCH]
    numbers = np.array([read_number(log.states[state]) for state in s[1:].tolist()], float)
    by_next, by_reward = int(np.sum(s[1:] == s2[:-1])), int(np.sum(numbers == r[:-1]))
    if by_reward > max(3, 2 * by_next, len(numbers) // 2):
        raise InputError(
            "Each row starts in the state that the row above has in its fourth column, where the "
            "reward belongs. Put a header on top, such as: state, action, reward, next"
        )


def read_log(text: str) -> Log:
    text = tidy(text)
    try:
        shape = find_shape(text)
        rows = Rows(shape)
        for batch, lines in _batches(text, shape):
            rows.add(batch, lines)
    except csv.Error:
        raise InputError(f"A line is too long. {FORM}") from None
    if not rows.size and rows.strays:
        raise rows.refusal(rows.strays[0])
    if not rows.size:
        raise InputError(f"No transitions were found. {FORM}")
    rows.rewards.refuse_doubts()
    above = [line[0] for line in islice(re.finditer(r"(?m)^.*", text), shape.first)]
    log = _gather(rows, headed=any(map(HEADING.fullmatch, above)))
    _refuse_broken_rows(rows, above, log)
    if not shape.has_header:
        _refuse_reward_before_next(log)
    return log


def open_log(path: File) -> Log:
    with within(path):
        return read_log(read_text(Path(path), MOST_MEGABYTES))
