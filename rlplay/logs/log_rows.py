"""Gathers a log's rows, a batch at a time and a column at a time. Names become numbers at once."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress, count
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Floats, Ints
from rlplay.core.errors import InputError, quote
from rlplay.core.numbers import DECIMAL_COMMA, DOUBTFUL_COMMA, DOUBTFUL_POINT, doubtful, read_cell
from rlplay.logs.log_lines import (
    FORM,
    HEADING,
    MOST_CAPTION_LINES,
    NEEDED,
    Shape,
    header,
    read_reward,
)

# With the words that spreadsheets save in other languages.
YES = "true yes y t x wahr vrai verdadero verdadeiro vero waar"
NO = "false no n f - nan falsch faux falso onwaar"
FLAGS = dict.fromkeys(YES.split(), True) | dict.fromkeys(["", *NO.split()], False)
_TOTAL = re.compile(r"(?:total|sum|return)\W+[-+\d., ]+", re.IGNORECASE)


class Stray(NamedTuple):
    """A line that is not a transition: a title or a note, or else a mistake."""

    line: int
    fields: list[str]
    after: int  # how many transitions


def at_line(line: int, problem: object) -> InputError:
    return InputError(f"Line {line}: {problem}")


def _look_up(table: Mapping[str, Any], texts: Iterable[str], kind: type) -> NDArray[Any]:
    return np.fromiter(map(table.__getitem__, texts), kind)


class Rewards:
    """Whether `1,250` is a decimal depends on how the rest of the column is written."""

    def __init__(self) -> None:
        self._first: dict[re.Pattern[str], tuple[int, str]] = {}  # line and text, of each style

    def read(self, texts: list[str], lines: Sequence[int]) -> Floats:
        """NaN for what is not a number."""
        read = {text: read_reward(text) for text in set(texts)}
        numbers = {text: number for text, number in read.items() if number is not None}
        joined = "\n".join(numbers)
        for style in {DECIMAL_COMMA, DOUBTFUL_COMMA, DOUBTFUL_POINT} - self._first.keys():
            if ("." if style is DOUBTFUL_POINT else ",") in joined and style.search(joined):
                self._first[style] = next(
                    (line, found[0])
                    for line, text in zip(lines, texts, strict=True)
                    if text in numbers and (found := style.search(text))
                )
        return _look_up(dict.fromkeys(read, math.nan) | numbers, texts, np.float64)

    def refuse_doubts(self) -> None:
        style = DOUBTFUL_POINT if DECIMAL_COMMA in self._first else DOUBTFUL_COMMA
        if style in self._first:
            line, number = self._first[style]
            raise at_line(line, doubtful(number))


class Rows:
    def __init__(self, shape: Shape) -> None:
        self.shape, self.size = shape, 0
        self.states = defaultdict[str, int](count().__next__)
        self.actions = defaultdict[str, int](count().__next__)
        self.rewards = Rewards()
        self.opens: list[int] = []  # the transitions that follow a heading
        self.strays: list[Stray] = []
        self._batches = defaultdict[str, list[NDArray[Any]]](list)
        self._episodes = defaultdict[str, int](count().__next__, {"": -1})
        self._episode = -1

    def take(self, column: str) -> NDArray[Any]:
        """It can be taken once. A column that the log lacks is all False."""
        return np.concatenate(self._batches.pop(column, [np.zeros(self.size, bool)]))

    def add(self, rows: list[list[str]], lines: Sequence[int]) -> None:
        rewards = self.rewards.read(self._reward_texts(rows), lines)
        regular = ~np.isnan(rewards)
        for others, at in enumerate(np.flatnonzero(~regular).tolist()):
            if any(rows[at]):
                self._add_other(Stray(lines[at], rows[at], self.size + at - others))
        self._batches["reward"].append(rewards[regular])
        kept = regular.tolist()
        self._add_transitions(list(compress(rows, kept)), list(compress(lines, kept)))
        strays = self.strays
        if strays and (strays[0].after < self.size or len(strays) > MOST_CAPTION_LINES):
            raise self.refusal(strays[0])

    def _reward_texts(self, rows: list[list[str]]) -> list[str]:
        """Empty where the rest of the row is not a transition."""
        s, a, s2, r = places = [self.shape.columns[name] for name in NEEDED]
        last, width = max(places), self.shape.width
        return [
            row[r]
            if (last < len(row) <= width or (len(row) > width and not any(row[width:])))
            and (row[s] and row[a] and row[s2] and row[0][:2] != "# ")
            else ""
            for row in rows
        ]

    def _add_transitions(self, rows: list[list[str]], lines: list[int]) -> None:
        columns, batches = self.shape.columns, self._batches
        ends = chain.from_iterable(map(itemgetter(columns["state"], columns["next"]), rows))
        batches["ends"].append(_look_up(self.states, ends, np.int32))
        actions = map(itemgetter(columns["action"]), rows)
        batches["action"].append(_look_up(self.actions, actions, np.int32))
        for name in columns.keys() - set(NEEDED):
            at = columns[name]
            cells = [row[at].strip().lower() if at < len(row) else "" for row in rows]
            read = self._new_episodes if name == "episode" else _flags
            batches[name].append(read(cells, lines))
        self.size += len(rows)

    def _new_episodes(self, labels: list[str], lines: list[int]) -> NDArray[Any]:
        """A row with no label is of the same episode as the one above."""
        given: Ints = _look_up(self._episodes, labels, np.int64)
        latest = np.maximum.accumulate(np.append(self._episode, given))
        for at in np.flatnonzero((given >= 0) & (given < latest[1:])).tolist():
            raise at_line(
                lines[at],
                f"episode {quote(labels[at])} comes back after another. Keep each episode's rows "
                "together, in the order in which they happened.",
            )
        self._episode = latest[-1]
        return np.diff(latest) > 0

    def _add_other(self, stray: Stray) -> None:
        text = " ".join(stray.fields).strip()
        if HEADING.fullmatch(text):
            self.opens.append(stray.after)
        elif columns := header(stray.fields):
            if any(columns[name] != self.shape.columns[name] for name in NEEDED):
                problem = "this header puts the columns in a new order. Keep to one order."
                raise at_line(stray.line, problem)
        elif text.strip("-=:[]_* ") and not text.startswith("#") and not self._is_aside(stray):
            self.strays.append(stray)

    def _is_aside(self, stray: Stray) -> bool:
        """A sheet's total, or a row with text only in columns that are ignored."""
        fields, places = stray.fields, [self.shape.columns[name] for name in NEEDED]
        if _TOTAL.fullmatch(" ".join(fields).strip()):
            return True
        in_full = self.shape.has_header and max(places) < len(fields) <= self.shape.width
        return in_full and not any(fields[at] for at in places)

    def refusal(self, stray: Stray) -> InputError:
        fields, columns = stray.fields, self.shape.columns
        cells = {name: "".join(fields[columns[name] :][:1]).strip() for name in NEEDED}
        missing = [name for name, cell in cells.items() if not cell]
        shown = quote(self.shape.delimiter.join(fields).strip(" ,;|\t"))
        if not missing and read_reward(cells["reward"]) is None:
            problem = f"the reward {quote(cells['reward'])} is not a number. {FORM}"
        elif missing == ["next"]:
            problem = f"{shown} has no next state. Where an episode ends, write end."
        elif len(fields) > self.shape.width and fields[self.shape.width].strip().isdigit():
            problem = f"cannot read {shown}: it has a field too many. Write a decimal as 0.5."
        else:
            problem = f"cannot read {shown}. {FORM}"
        if stray.after in (0, self.size):
            problem += " If it is a title or a note, start it with #."
        return at_line(stray.line, problem)


def _flags(cells: list[str], lines: list[int]) -> NDArray[Any]:
    flags = {}
    for text in dict.fromkeys(cells):
        if (flag := FLAGS.get(text, read_cell(text))) not in (0, 1):
            line = lines[cells.index(text)]
            raise at_line(line, f"{quote(text)} does not say if the episode ends. Write 1 or 0.")
        flags[text] = flag
    return _look_up(flags, cells, bool)
