"""A table level as a spreadsheet saves it: a header, then a row for each outcome."""

import csv
import re
import unicodedata
from typing import Any

from rlplay.core.errors import InputError, quote
from rlplay.core.numbers import DOUBTFUL_POINT, doubtful, read_cell
from rlplay.core.pasted_text import tidy
from rlplay.core.reading import Reading
from rlplay.worlds.map_margins import BLANK, MOST_CAPTION_LINES

COLUMNS = {
    "state": "state s from fromstate currentstate source",
    "action": "action a",
    "next": "next nextstate s' s′ s2 sp sprime snext nexts state' to tostate newstate",
    "probability": "probability prob p t chance transitionprobability",
    "reward": "reward r",
}
_MEANINGS = {word: column for column, words in COLUMNS.items() for word in words.split()}
HEADER = ", ".join(COLUMNS)


def _fields(line: str, mark: str) -> list[str]:
    line = line.strip().strip("|") if mark == "|" else line.strip(" ")
    try:
        fields = next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
    except csv.Error:
        fields = [line]
    return [field.strip() for field in fields]


def _meaning(name: str) -> str | None:
    """`T(s,a,s')` is read as `t`."""
    return _MEANINGS.get(re.sub(r"\(.*\)|[\s_-]", "", name.lower().replace("’", "'")))


def _header(lines: list[str]) -> tuple[int, str] | None:
    for at, line in enumerate(lines):
        for mark in ",;\t| ":
            found = set(map(_meaning, _fields(line[:500], mark)))
            if {"state", "action", "next"} <= found:
                return at, mark
    return None


def _places(names: list[str]) -> list[int]:
    """Where each of COLUMNS is."""
    meanings = [_meaning(name) for name in names]
    for name, meaning in zip(names, meanings, strict=True):
        if name and (meaning is None or meanings.count(meaning) > 1):
            raise InputError(
                f"The column {quote(name)} would not be used. Delete it, or rename it: a table "
                f"has one each of {HEADER}. A state with no rows is terminal."
            )
    for column in COLUMNS:
        if column not in meanings:
            raise InputError(
                f"The table has no {column} column. A level needs {HEADER}. "
                "For a log of episodes, use: rlplay learn"
            )
    return [meanings.index(column) for column in COLUMNS]


def read_transitions(text: str) -> tuple[dict[str, Any], Reading] | None:
    """The keys of a table level, if the text has such a header. It starts in the first state."""
    top = tidy(text[:20_000]).split("\n")[:MOST_CAPTION_LINES]
    if not (header := _header(top)):
        return None
    at, mark = header
    lines = unicodedata.normalize("NFC", tidy(text)).split("\n")
    names = _fields(lines[at], mark)
    places, rows, numbers = _places(names), [], []
    for number, line in enumerate(lines[at + 1 :], at + 2):
        if not line.strip(BLANK + "-|:+="):
            continue
        fields = _fields(line, mark)
        row: list[Any] = [fields[i] for i in places if i < len(fields) and fields[i]]
        if len(row) != len(COLUMNS) or sum(map(bool, fields)) != len(COLUMNS):
            raise InputError(
                f"Line {number}, {quote(line)}, does not fit the header. Give {HEADER} under "
                "their headings, and put quotes round a name that has a comma."
            )
        numbers += row[3:]
        for i in (3, 4):
            if (amount := read_cell(row[i])) is None:
                raise InputError(f"Line {number}: write {quote(row[i])} as a number, such as 0.5.")
            row[i] = amount
        rows.append(row)
    if "," in (typed := " ".join(numbers)) and (doubt := DOUBTFUL_POINT.search(typed)):
        raise doubtful(doubt[0])
    captions = tuple(line.strip(BLANK) for line in top[:at] if line.strip(BLANK + "-|:+="))
    for line in captions:
        if sum(map(bool, _fields(line, mark))) >= len(COLUMNS) and mark != " ":
            raise InputError(f"{quote(line)} is above the header. Move it below, or delete it.")
    keys = {"kind": "table", "start": rows[0][0] if rows else "", "transitions": rows}
    return keys, Reading("a table of transitions that starts in its first state", (), captions)
