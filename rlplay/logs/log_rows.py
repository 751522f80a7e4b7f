"""Classifies every line of a log: a row, the end of an episode, a gap, or text to check later."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, count
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlplay.core.errors import InputError, quote
from rlplay.core.numbers import DECIMAL_COMMA, DOUBTFUL_COMMA, DOUBTFUL_POINT, doubtful, read_cell
from rlplay.logs.log_columns import (
    MOST_LINES_ABOVE,
    USUAL_ORDER,
    LogLayout,
    as_header,
    at_line,
    column_of,
)
from rlplay.logs.log_lines import HEADING, PREFIX, closes_a_list, read_reward, split, trimmed
from rlplay.logs.log_text import HOW_TO_COMMENT, refuse_settings, why_not_a_row

# With the words that spreadsheets save in other languages.
YES = "true yes y t x wahr vrai verdadero verdadeiro vero waar"
NO = "false no n f - nan falsch faux falso onwaar"
FLAGS = dict.fromkeys(YES.split(), True) | dict.fromkeys(["", *NO.split()], False)
_HORIZONTAL_LINE = re.compile(r"\W*?(?<![+|])(?:[-=*_~–—] ?){2,}[\s,;]*|\s*\],?\s*")
_TOTAL = re.compile(r"(?i)\W*(?:total|sum|return)\W+[-+\d.,; ]+\W*")
_TUPLE = re.compile(r"(?m)^\(((?:[^()\n]++|\([^()\n]*+\))*+)\),?$")
_NAME_IN_BRACKETS = re.compile(r"(?<![^\s,;|])\([^()\n]*+\)(?=[\s,;|])")
_NOT_PLAIN = re.compile(rf'{PREFIX}|[^"]*?[(\[<⟨]|.*?[#“]|(?i:episode \d+ of)')
_ANY_PREFIX = re.compile(rf"\n(?:{PREFIX}|(?i:episode \d+ of))")


def _numbering() -> defaultdict[str, int]:
    """Gives each new name the next number."""
    return defaultdict(count().__next__)


def _look_up(read: Callable[[str], Any], texts: Iterable[str], kind: type) -> NDArray[Any]:
    return np.fromiter(map(read, texts), kind)


def _numbers(texts: list[str]) -> NDArray[Any]:
    """NaN for what is not a number."""
    read = {text: math.nan if (x := read_reward(text)) is None else x for text in set(texts)}
    return _look_up(read.__getitem__, texts, np.float64)


class RowReader:
    """Names become numbers at once, because a long log's text would not fit in memory."""

    def __init__(self, layout: LogLayout) -> None:
        self.layout, self.size = layout, 0
        self.states, self.actions, self.episodes = _numbering(), _numbering(), _numbering()
        # Each of these holds line numbers.
        self.breaks: list[int] = []  # an episode starts here, or on the next row
        self.gaps: list[int] = []  # an episode may end here
        self.skipped: dict[int, str] = {}
        self.texts: dict[int, str] = {}  # skipped only if they are plainly titles or notes
        self._styles: dict[re.Pattern[str], tuple[int, str]] = {}  # the first reward of each
        self._parts = defaultdict[str, list[NDArray[Any]]](list)
        self._needed = [at for at, column in enumerate(layout.columns) if column in USUAL_ORDER]
        self._item = 0  # in a numbered list, which starts again with each episode
        self._reward = layout.columns.index("reward")

    def take(self, column: str) -> NDArray[Any]:
        """It can be taken once. A column that the log lacks is all False."""
        return np.concatenate(self._parts.pop(column, [np.zeros(self.size, bool)]))

    def _plain_rows(self, block: str, lines: list[str], first: int) -> list[list[str]]:
        """A quick split, which leaves a row empty if its line needs more care."""
        if (separator := self.layout.separator) == "mixed":
            return [[] for _ in lines]
        if "(" in block and '"' not in block:
            block = _NAME_IN_BRACKETS.sub(lambda x: f'"{x[0]}"', _TUPLE.sub(itemgetter(1), block))
        if any(mark in block for mark in "([<⟨#“") or _ANY_PREFIX.search("\n" + block):
            lines = ["" if _NOT_PLAIN.match(line) else line for line in block.split("\n")]
        else:
            lines = block.split("\n")
        above = min(len(lines), max(0, self.layout.first - first))
        try:
            fed = chain([""] * above, lines[above:], [""])
            rows = list(csv.reader(fed, delimiter=separator, skipinitialspace=True))[:-1]
        except csv.Error:
            rows = []
        return rows if len(rows) == len(lines) else [[] for _ in lines]  # a quote is not closed

    def add(self, block: str, first: int) -> None:
        """Lines that the quick split cannot read are read again, one by one."""
        lines, width, r = block.split("\n"), len(self.layout.columns), self._reward
        rows, needed = self._plain_rows(block, lines, first), itemgetter(*self._needed)
        texts = [row[r] if len(row) == width and all(needed(row)) else "" for row in rows]
        rewards, numbers = _numbers(texts), np.arange(first, first + len(lines))
        if others := np.flatnonzero(np.isnan(rewards)).tolist():
            counts, kept, start = np.ones(len(rows), int), [], 0
            for at in others:
                try:
                    found = self._read_line(lines[at], first + at)
                except InputError as error:
                    raise at_line(first + at, error) from None
                kept += rows[start:at] + found
                counts[at], start = len(found), at + 1
            rows, numbers = kept + rows[start:], np.repeat(numbers, counts)
            rewards = np.repeat(rewards, counts)
            new = np.flatnonzero(np.isnan(rewards))
            rewards[new] = _numbers([rows[at][r] for at in new.tolist()])
        self._parts["reward"].append(rewards)
        self._parts["line"].append(numbers)
        self._add_columns(rows, numbers)
        self.size += len(rows)
        if len(self.texts) > 2 * MOST_LINES_ABOVE:
            raise self.refusal(
                next(n for n in self.texts if n >= min(self.layout.first, MOST_LINES_ABOVE))
            )

    def _as_row(self, fields: list[str]) -> list[str] | None:
        width = len(self.layout.columns)
        fields = fields if self.layout.header else trimmed(fields)
        row = (fields + [""] * width)[:width]
        is_whole = all(row[at] for at in self._needed) and not any(fields[width:])
        is_whole &= not any(field.startswith('"') and field.count('"') % 2 for field in row)
        return row if is_whole and read_reward(row[self._reward]) is not None else None

    def _read_line(self, line: str, number: int) -> list[list[str]]:
        layout, text = self.layout, line.strip().lstrip('"')
        if HEADING.fullmatch(line) or _HORIZONTAL_LINE.fullmatch(line):
            refuse_settings(line)
            self.breaks.append(number)
            return []
        if not re.search(r"[^\W_]", line):
            self.gaps.append(number)
            return []
        # Beside other separators, the comma of 0,5 may be a decimal one.
        separators = [layout.separator, *([] if re.search(r"\d,\d", line) else ["mixed"])]
        for separator in separators if number >= layout.first else ():
            rows = [row for fields in split(line, separator) if (row := self._as_row(fields))]
            if len(rows) == len(split(line, separator)) and not text.startswith("# "):
                if line.startswith("#") or re.search(r"\)\W*\]\W*\[", line):
                    raise InputError(
                        f"cannot read {quote(line)}. Write one episode a line, and put a name "
                        f"that starts with # in quotation marks. {HOW_TO_COMMENT}"
                    )
                self._record_episode_marks(line, number, len(rows))
                return rows
        fields = split(line, layout.separator)[0]
        if titles := as_header(line, layout.separator):
            if number >= layout.first and tuple(map(column_of, titles)) != layout.columns:
                raise InputError("this header has other columns than the first. Keep to one order.")
            self.gaps.append(number)
        elif text.startswith("#"):
            self.skipped[number] = line
        elif _TOTAL.fullmatch(line) or self._is_only_a_note(fields):
            self.skipped[number] = line
            self.gaps.append(number)
        else:
            refuse_settings(line)
            self.texts[number] = line
        return []

    def _record_episode_marks(self, line: str, number: int, rows: int) -> None:
        """What a line of rows says about episodes, besides its fields."""
        prefix = re.match(PREFIX, line)
        item = int(prefix[2]) if prefix and prefix[2] else self._item
        if (prefix and prefix[1]) or item < self._item:
            self.breaks.append(number)
        self._item = item
        if "]" in line and closes_a_list(line):
            self.breaks.append(number + 1)
        elif rows > 1:
            self.gaps.append(number + 1)

    def _is_only_a_note(self, fields: list[str]) -> bool:
        pairs = zip(self.layout.columns, fields, strict=False)
        is_full = len(fields) == len(self.layout.columns)
        return is_full and all(column == "skipped" for column, field in pairs if field)

    def refusal(self, number: int) -> InputError:
        line, layout = self.texts[number], self.layout
        problem = why_not_a_row(line, split(line, layout.separator)[0], layout.columns)
        return at_line(number, f"{problem} {HOW_TO_COMMENT}")

    def _add_columns(self, rows: list[list[str]], lines: NDArray[Any]) -> None:
        columns, parts = self.layout.columns, self._parts
        if "state" in columns:
            pairs = map(itemgetter(columns.index("state"), columns.index("next")), rows)
            ends = chain.from_iterable(pairs)
            parts["ends"].append(_look_up(self.states.__getitem__, ends, np.int32))
        for at, column in enumerate(columns):
            if column in ("state", "next", "skipped"):
                continue
            cells = list(map(itemgetter(at), rows))
            if column in ("action", "next action", "episode"):
                names = self.episodes if column == "episode" else self.actions
                parts[column].append(_look_up(names.__getitem__, cells, np.int32))
            elif column == "step":
                parts[column].append(_numbers(cells))
            elif column == "reward":
                self._record_number_styles(cells, lines)
            elif column:
                parts[column].append(_flags(cells, lines))
            elif any(map(str.strip, cells)) and (at or len(set(cells)) < len(cells)):
                # A first column whose cells all differ only numbers the rows.
                problem = f"column {at + 1} has no name. Name it, or call it # to skip it."
                raise at_line(self.layout.first - 1, problem)

    def _record_number_styles(self, texts: list[str], lines: NDArray[Any]) -> None:
        joined = "\n".join(set(texts))
        for style in {DECIMAL_COMMA, DOUBTFUL_COMMA, DOUBTFUL_POINT} - self._styles.keys():
            if ("." if style is DOUBTFUL_POINT else ",") in joined and style.search(joined):
                found = zip(lines.tolist(), map(style.search, texts), strict=True)
                self._styles[style] = next((line, x[0]) for line, x in found if x)

    def refuse_doubtful_rewards(self) -> None:
        """Whether `1,250` is a decimal depends on how the rest of the column is written."""
        style = DOUBTFUL_POINT if DECIMAL_COMMA in self._styles else DOUBTFUL_COMMA
        if style in self._styles:
            line, number = self._styles[style]
            raise at_line(line, doubtful(number))


def _flags(cells: list[str], lines: NDArray[Any]) -> NDArray[Any]:
    flags = {
        text: FLAGS.get(text.strip().lower(), read_cell(text)) for text in dict.fromkeys(cells)
    }
    for text, flag in flags.items():
        if flag not in (0, 1):
            problem = f"{quote(text)} does not say if the episode ends. Write 1 or 0."
            raise at_line(lines[cells.index(text)], problem)
    return _look_up(flags.__getitem__, cells, bool)
