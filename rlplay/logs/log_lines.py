"""Splits a log's lines into fields, and finds where its table starts and what each column is."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from rlplay.core import progress
from rlplay.core.errors import InputError, quote
from rlplay.core.numbers import read_cell

MOST_CAPTION_LINES = 50  # above the table, and again below it
BLOCK = 2**18  # characters that are split into lines at a time; no line may be much longer
MOST_COLUMNS = 1000  # that are searched for a name
NEEDED = ("state", "action", "next", "reward")
COLUMNS = {
    "state": "state s st from current currentstate fromstate",
    "action": "action a at",
    "next": "next nextstate s' s’ s′ s2 sprime st+1 to tostate newstate",
    "reward": "reward r rt rt+1",
    "episode": "episode ep episodeno episodenumber episodeid trial",
    "done": "done terminal terminated",
    "truncated": "truncated",
}
# These count only if no column has one of the names above.
STAND_INS = {
    "state": "obs observation states",
    "action": "actions move",
    "next": "nextobs nextobservation nextstates state' statenext snext nexts successor",
    "reward": "rewards",
}
_COLUMN_OF, _STANDS_FOR = (
    {word: column for column, words in names.items() for word in words.split()}
    for names in (COLUMNS, STAND_INS)
)
HEADING = re.compile(r"(?i)\W*+(?:episode|trial|ep)[^\w(]*+(\d*+)[^\w(]*+(?:\([^()]*\))?\W*+")
FORM = "Write each line as state, action, next, reward; or name the columns in a header."
_WRAPPED = re.compile(r"\s*+\[?[(<]((?:[^()]|\([^()]*+\))*)[)>][\s,;\]]*+")
_BRACKETED = re.compile(r"(?<![^\s,;|])(?:\([^()]*+\)|\[[^\[\]]*+\])")


class Shape(NamedTuple):
    first: int  # how many lines stand above the table
    delimiter: str
    columns: dict[str, int]
    width: int  # how many fields a line may have
    has_header: bool
    is_headed: bool  # by a header or by Episode 1, so that all above it is a title


def blocks(text: str) -> Iterator[str]:
    """Whole lines, a few thousand at a time: a list of them all would dwarf the text."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + BLOCK) + 1 or len(text)
        if end - start > 2 * BLOCK:
            number = text.count("\n", 0, end - 1) + 1
            raise InputError(f"Line {number} is too long. {FORM}")
        progress.report("Reading", start / len(text))
        yield text[start:end]
        start = end


def _unwrap(line: str, delimiter: str) -> str:
    """Brackets around a line mean nothing. Within it, they keep a name such as (1,2) whole."""
    if whole := _WRAPPED.fullmatch(line):
        line = re.sub(r"(?<![^\s,])'([^']*)'(?![^\s,])", r'"\1"', whole[1]) + "\n"  # Python's
    if '"' in line:
        return line

    def quoted(name: re.Match[str]) -> str:
        splits = "," in name[0] or delimiter in name[0]
        return f'"{"".join(name[0].split())}"' if splits else name[0]

    return _BRACKETED.sub(quoted, line)


def csv_lines(block: str, delimiter: str) -> Iterable[str]:
    if "“" in block:
        block = re.sub(r'(?m)(^|[\t,;| (])“([^“”"\n]*)”(?=[\t,;| )]|$)', r'\1"\2"', block)
    lines: Iterable[str] = block.splitlines(keepends=True)
    if any(bracket in block for bracket in "([<"):
        lines = (_unwrap(line, delimiter) for line in lines)
    return (" ".join(line.split()) + "\n" for line in lines) if delimiter == " " else lines


def split_line(line: str, delimiter: str) -> list[str]:
    lines = csv_lines(line, delimiter)
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), [])


def _named_columns(fields: list[str]) -> list[tuple[str, int]]:
    titles = (field[:80].lower() for field in fields[:MOST_COLUMNS])
    words = [re.sub(r"\([^()]*\)|[\s_.#*`${}-]", "", title) for title in titles]
    named = [(_COLUMN_OF[word], at) for at, word in enumerate(words) if word in _COLUMN_OF]
    stand_ins = [(_STANDS_FOR[word], at) for at, word in enumerate(words) if word in _STANDS_FOR]
    return named + [(column, at) for column, at in stand_ins if column not in dict(named)]


def header(fields: list[str]) -> dict[str, int] | None:
    named = _named_columns(fields) if len(fields) >= len(NEEDED) else []
    if not (columns := dict(named)).keys() >= set(NEEDED):
        return None
    if len(columns) < len(named):
        raise InputError("Two columns of the header mean the same thing. Rename one.")
    return columns


def _is_marked(line: str) -> bool:
    return len(re.findall(r"[,;|\t]", re.sub(r"\([^()]*\)", "", line))) >= 3


def _transition(fields: list[str]) -> list[int] | None:
    """Where its four fields are."""
    filled = [i for i, field in enumerate(fields) if field.strip()]
    is_one = len(filled) == 4 and read_reward(fields[filled[3]]) is not None
    return filled if is_one and not fields[0].startswith("# ") else None


def read_reward(text: str) -> float | None:
    """It is often last on its line, and so may have a remark or a semicolon after it."""
    return read_cell(text.partition(" #")[0].rstrip("; "), decimal_comma=True)


def _is_first_heading(line: str) -> bool:
    heading = HEADING.fullmatch(line)
    return heading is not None and heading[1] in ("0", "1")


def _is_title(fields: list[str], below: list[str], delimiter: str) -> bool:
    """`Sheet 2, Ann, Lee, 2025` has the form of a transition."""
    if delimiter == " " and any(map(_is_marked, below[:8])):
        return True
    rows = [row for line in below if any(row := split_line(line, delimiter))]
    if not rows or {field.strip() for field in fields[:3]} & set(chain.from_iterable(rows)):
        return False
    return _is_first_heading(" ".join(rows[0])) or header(rows[0]) is not None


def _no_table(lines: list[str]) -> InputError:
    filled = [line.strip() for line in lines if re.search(r"\w", line)]
    likeliest = next(filter(_is_marked, filled), filled[0] if filled else "")
    seen = f", not even in {quote(likeliest)}" if likeliest else ""
    return InputError(f"No transitions were found{seen}. {FORM}")


def _refuse_half_a_header(lines: list[str]) -> None:
    for number, line in enumerate(lines, 1):
        fields = re.split(r"[,;|\t]", line.replace('"', ""))
        columns = dict(_named_columns(fields))
        missing = [column for column in NEEDED if column not in columns]
        spelt_out = [at for at in columns.values() if len(fields[at].strip()) > 2]
        if missing and len(missing) < 3 and len(spelt_out) > 1:
            raise InputError(
                f"Line {number}: the header has no column called {missing[0]}. "
                "It needs state, action, next and reward."
            )


def find_shape(text: str) -> Shape:
    every_line = chain.from_iterable(block.splitlines() for block in blocks(text))
    lines = list(islice(every_line, MOST_CAPTION_LINES))
    for at, line in enumerate(lines):
        for delimiter in "\t;|, ":
            fields = split_line(line, delimiter)
            if delimiter == " ":
                fields = split_line(re.sub(r"(?i)next state", "next", line), delimiter)
            if columns := header(fields):
                return Shape(
                    at + 1, delimiter, columns, len(fields), has_header=True, is_headed=True
                )
            filled = _transition(fields)
            if filled and not _is_title(fields, lines[at + 1 :], delimiter):
                _refuse_half_a_header(lines[:at])
                columns = dict(zip(NEEDED, filled, strict=True))
                first = next((i for i in range(at) if HEADING.fullmatch(lines[i])), at)
                is_headed = _is_first_heading(lines[first])
                return Shape(first, delimiter, columns, filled[3] + 1, False, is_headed)
    _refuse_half_a_header(lines)
    raise _no_table(lines)
