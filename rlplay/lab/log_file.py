"""Reads recorded episodes, as typed from the slides or saved from a spreadsheet."""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.errors import InputError, printable, quote
from rlplay.core.numbers import read_cell, refuse_mixed_decimals

MOST_MEGABYTES = 200
MOST_TITLE_LINES = 50
COLUMNS = {
    "state": "state s st from current currentstate fromstate",
    "action": "action a at",
    "next": "next nextstate s' s’ s′ s2 sprime st+1 to tostate newstate",
    "reward": "reward r rt rt+1",
    "episode": "episode ep episodeno episodenumber episodeid trial",
    "done": "done terminal terminated",
}
_COLUMN_OF = {word: column for column, words in COLUMNS.items() for word in words.split()}
_NEEDED = ("state", "action", "next", "reward")
_EPISODE = re.compile(r"\W*episode\W*\d*\W*", re.IGNORECASE)
_LEADING_EPISODE = re.compile(r"episode *\d+ *: *(?=\S)", re.IGNORECASE)
_FORM = "Write each line as state, action, next, reward; or name the columns in a header."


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


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Brackets around a line mean nothing. Within it, they keep a name such as (1,2) whole."""
    lines = (_unwrap(line) if "(" in line or "<" in line else line for line in lines)
    if delimiter == " ":
        lines = (" ".join(line.split()) for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _unwrap(line: str) -> str:
    if whole := re.fullmatch(r"\s*[(<]((?:[^()]|\([^()]*\))*)[)>][\s,;]*", line):
        line = whole[1]
    if '"' in line:
        return line
    return re.sub(r"(?<![^\s,;|])\([^()]*\)", lambda m: f'"{"".join(m[0].split())}"', line)


def _header(fields: list[str]) -> dict[str, int] | None:
    words = [re.sub(r"\(.*\)|[\s_.#-]", "", field.lower()) for field in fields]
    places = {_COLUMN_OF[word]: at for at, word in enumerate(words) if word in _COLUMN_OF}
    if not places.keys() >= set(_NEEDED):
        return None
    if len(places) < sum(word in _COLUMN_OF for word in words):
        raise InputError("Two columns of the header mean the same thing. Rename one.")
    return places


_reward = lru_cache(4096)(read_cell)


def _find_table(lines: list[str]) -> tuple[int, str, dict[str, int], int]:
    """The first line of data, its delimiter, its columns, and how many fields a line may have."""
    for at, line in enumerate(lines[:MOST_TITLE_LINES]):
        for delimiter in "\t;|, ":
            fields = next(_split([line], delimiter), [])
            if columns := _header(fields):
                return at + 1, delimiter, columns, len(fields)
            filled = [i for i, field in enumerate(fields) if field.strip()]
            spaced_title = delimiter == " " and any(map(_is_marked, lines[at + 1 : at + 9]))
            if len(filled) == 4 and _reward(fields[filled[3]]) is not None and not spaced_title:
                # A line above with as many delimiters is a broken transition, not a title.
                like = (i for i in range(at) if len(re.findall(r"\S *[,;|\t] *\w", lines[i])) > 1)
                return (
                    next(like, at),
                    delimiter,
                    dict(zip(_NEEDED, filled, strict=True)),
                    filled[3] + 1,
                )
    raise InputError(f"No transitions were found. {_FORM}")


def _is_marked(line: str) -> bool:
    return len(re.findall(r"[,;|\t]", re.sub(r"\(.*?\)", "", line))) >= 3


def _merge_spellings(given: Iterable[str], acting: set[int]) -> tuple[list[str], Ints]:
    """`c` is `C`, unless both act: then they may be two states, or a slip of the hand."""
    names: list[str] = []
    places: dict[str, int] = {}
    merged, acts = [], set[int]()
    for number, text in enumerate(given):
        name = printable(text).strip()
        place = places.setdefault(name.casefold(), len(names))
        if place == len(names):
            names.append(name)
        if number in acting:
            if place in acts and name != names[place]:
                raise InputError(
                    f"The states {quote(names[place])} and {quote(name)} differ only in letter "
                    "case. Spell them alike, or rename one."
                )
            names[place] = name
            acts.add(place)
        merged.append(place)
    return names, np.array(merged)


def read_log(text: str) -> Log:
    lines = text.splitlines()
    try:
        return _read(lines)
    except csv.Error as error:
        raise InputError(
            f"A quotation mark is not closed, or a line is too long ({error})."
        ) from None


def _cell(fields: list[str], at: int | None) -> str:
    return fields[at].strip().lower() if at is not None and at < len(fields) else ""


class _Rows:
    """Gathers a log line by line. Names become numbers at once, to keep a long one small."""

    def __init__(self, columns: dict[str, int], width: int) -> None:
        self._pick = itemgetter(*(columns[name] for name in _NEEDED))
        self._least, self._width = 1 + max(columns[name] for name in _NEEDED), width
        self._episode_at, self._done_at = columns.get("episode"), columns.get("done")
        self._episodes: dict[str, None] = {}
        self.states: dict[str, int] = {}
        self.actions: dict[str, int] = {}
        self.moves, self.rewards = array("q"), array("d")
        self.opens: list[int] = []
        self.done: list[int] = []

    def add(self, fields: list[str]) -> None:
        state, action, after, paid = self._pick(fields) if len(fields) >= self._least else ("",) * 4
        reward = _reward(paid)
        if reward is None or not (state and action and after) or any(fields[self._width :]):
            self._add_other(fields, paid if reward is None else "")
            return
        if ":" in state and (heading := _LEADING_EPISODE.match(state)):
            state = state[heading.end() :]
            self.opens.append(len(self.rewards))
        if label := _cell(fields, self._episode_at):
            self._enter_episode(label)
        if _cell(fields, self._done_at) in ("1", "true", "yes"):
            self.done.append(len(self.rewards))
        states, actions = self.states, self.actions
        s, a = states.setdefault(state, len(states)), actions.setdefault(action, len(actions))
        self.moves.extend((s, a, states.setdefault(after, len(states))))
        self.rewards.append(reward)

    def _add_other(self, fields: list[str], bad_reward: str) -> None:
        line = " ".join(fields).strip()
        if _EPISODE.fullmatch(line):
            self.opens.append(len(self.rewards))
        elif line.strip("-=: ") and not line.startswith("#") and not _header(fields):
            if bad_reward:
                raise InputError(f"the reward {quote(bad_reward)} is not a number. {_FORM}")
            raise InputError(f"cannot read {quote(line)}. {_FORM}")

    def _enter_episode(self, label: str) -> None:
        if label not in self._episodes:
            self._episodes[label] = None
            self.opens.append(len(self.rewards))
        elif label != next(reversed(self._episodes)):
            raise InputError(
                f"episode {quote(label)} comes back after another. Keep each episode's rows "
                "together, in the order in which they happened."
            )


def _read(lines: list[str]) -> Log:
    skipped, delimiter, columns, width = _find_table(lines)
    if delimiter in ";\t":
        refuse_mixed_decimals("\n".join(lines[skipped:]))
    rows = _Rows(columns, width)
    for number, fields in enumerate(_split(lines[skipped:], delimiter), skipped + 1):
        try:
            rows.add(fields)
        except InputError as error:
            raise InputError(f"Line {number}: {error}") from None
    if not rows.rewards:
        raise InputError(f"No transitions were found. {_FORM}")

    s, a, s2 = np.array(rows.moves).reshape(-1, 3).T
    states, state_of = _merge_spellings(rows.states, set(np.unique(s).tolist()))
    actions, action_of = _merge_spellings(rows.actions, set())
    opens, done = (np.isin(np.arange(len(s)), marked) for marked in (rows.opens, rows.done))
    opens[0] |= any(map(_EPISODE.fullmatch, lines[:skipped]))
    moves = state_of[s], action_of[a], state_of[s2]
    return Log(states, actions, *moves, np.array(rows.rewards), opens, done)
