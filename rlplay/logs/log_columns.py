"""Finds what each column of a log holds: from its header, or else from its first rows."""

import re
from collections import Counter
from itertools import pairwise
from operator import le
from typing import NamedTuple

from rlplay.core.errors import InputError, quote
from rlplay.logs.log_lines import (
    ARROW,
    HEADING,
    HOW_TO_WRITE,
    SEPARATORS,
    read_reward,
    split,
    trimmed,
)
from rlplay.logs.log_names import name_key

TITLES = {
    "state": "state states s st from current currentstate fromstate obs observation",
    "action": "action actions a at move arm",
    "next": "next nextstate nextstates s' s2 sp sprime st+1 to tostate newstate state' statenext "
    "snext nexts successor nextobs nextobservation",
    "reward": "reward rewards r rt rt+1 payoff",
    "next action": "nextaction a' a2 ap aprime at+1 action' nexta anext actionnext",
    "episode": "episode ep episodeno episodenumber episodeid trial",
    "step": "step t timestep",
    "done": "done terminal terminated",
    "truncated": "truncated",
    "probability": "probability prob p chance",
    "skipped": "note notes comment comments remark remarks description info source student author "
    "id index row no unnamed:0 date timestamp return total totalreward cumulativereward",
}
_COLUMN_OF = {word: column for column, words in TITLES.items() for word in words.split()}
USUAL_ORDER, GYM_ORDER = (
    ("state", "action", "next", "reward"),
    ("state", "action", "reward", "next"),
)
ORDERS = (  # that need no header
    ("state", "next", "reward"),
    *(USUAL_ORDER, GYM_ORDER),
    *((*USUAL_ORDER, "done"), (*GYM_ORDER, "done"), (*GYM_ORDER, "next action")),
    (*GYM_ORDER, "done", "truncated"),
)
MOST_LINES_ABOVE = 50  # the table must begin within these
NumberedRow = tuple[int, list[str]]  # the number of its line, and its fields


class LogLayout(NamedTuple):
    separator: str
    columns: tuple[str, ...]  # what each field holds
    header: list[str]  # as it is written; empty if there is none
    first: int  # no row stands before this line


def at_line(line: int, problem: object) -> InputError:
    return InputError(f"Line {line}: {problem}")


def column_of(title: str) -> str:
    word = re.sub(r"\([^()]*\)|[\s_.#*`${}-]", "", re.sub("[’′]", "'", title[:80].lower()))
    return "skipped" if title.startswith("#") else _COLUMN_OF.get(word, "unknown" if word else "")


def as_header(line: str, separator: str) -> list[str]:
    """The titles on a line, or nothing if it is not a header."""
    line = re.sub(r"(?i)\b(next) (?=state|action)", r"\1_", line.removeprefix("# "))
    titles = split(line, separator)[0]
    known = [title for title in titles if column_of(title) in USUAL_ORDER]
    unknown = sum(column_of(title) == "unknown" for title in titles)
    is_sentence = separator == " " and 2 * unknown >= len(known)
    if is_sentence or any(read_reward(title) is not None for title in titles):
        return []
    is_clear = len(set(map(column_of, known))) > 2 or sum(len(title) > 2 for title in known) > 1
    return titles if is_clear or sorted(map(column_of, titles)) == ["action", "reward"] else []


def _named_columns(titles: list[str]) -> tuple[str, ...]:
    columns = [column_of(title) for title in titles]
    if "probability" in columns:
        raise InputError("this table has probabilities, so it is a level. Use: rlplay solve")
    is_bandit = not {"state", "next"} & set(columns)
    for needed in ("action", "reward") if is_bandit else ("state", "next", "reward"):
        if needed not in columns:
            raise InputError(
                f"the header has no column called {needed}. "
                "It needs state, action, next and reward; or arm and reward."
            )
    for at, (title, column) in enumerate(zip(titles, columns, strict=True)):
        # After the state, T may also be a probability, or mean terminal.
        if column == "unknown" or (re.match(r"(?i)t\b", title) and "state" in columns[:at]):
            problem = "is not known. Call it episode, step, done, truncated or next_action"
        elif column not in ("", "skipped") and column in columns[:at]:
            problem = f"means the same as {quote(titles[columns.index(column)])}. Rename it"
        else:
            continue
        raise InputError(
            f"the column {quote(title)} {problem}; or start its name with # to skip it."
        )
    return tuple(columns)


def _fits(row: list[str], order: tuple[str, ...]) -> bool:
    if len(row) != len(order) or read_reward(row[order.index("reward")]) is None:
        return False
    # A fifth field that is a number could be many things, so it needs a header.
    is_flag = row[-1].lower() in ("true", "false")
    return len(row) < 5 or (read_reward(row[-1]) is None and is_flag == (order[4] == "done"))


def _evidence(rows: list[NumberedRow], at: int) -> tuple[int, bool, int]:
    """Signs that a column holds the next states. A row that stays in its state is no sign."""
    moves = [(number, name_key(row[0]), name_key(row[at])) for number, row in rows]
    links = sum(s != s2 == after and m - n < 2 for (n, s, s2), (m, after, _) in pairwise(moves))
    are_whole = not any(re.match(r"[-+−]|\d*[.,]\d", s2) for _, _, s2 in moves)
    return links, are_whole, len({s2 for _, s, s2 in moves if s != s2} & {s for _, s, _ in moves})


def _order(rows: list[NumberedRow]) -> tuple[str, ...]:
    """The columns of a log with no header. It refuses if two orders are possible."""
    counts = {order: sum(_fits(row, order) for _, row in rows) for order in ORDERS}
    orders = [order for order, count in counts.items() if count == max(counts.values())]
    numbered = [all(read_reward(row[at]) is not None for _, row in rows) for at in (0, 1)]
    if orders == [USUAL_ORDER] and numbered == [False, True]:
        raise InputError(
            "this may be state, reward, state, reward, or have numbers for actions. Write one "
            "transition a line, and put a header on top, such as: state, action, next, reward"
        )
    # The states may also be in other fields, as in s, s', a, r or in a, s, s', r.
    links = max(_evidence(rows, order.index("next"))[0] for order in orders)
    shifted = [(number, row[1:]) for number, row in rows]
    other_links = max(_evidence(rows, 1), _evidence(shifted, 1))[0]
    if len(orders[0]) > 3 and not numbered[1] and other_links > links:
        raise InputError(
            "the second field seems to be a state. Put a header on top, to name the columns."
        )
    if len(orders) == 1 and (not numbered[0] or orders[0].index("next") < 3):
        return orders[0]
    signs = {order: _evidence(rows, order.index("next")) for order in orders}
    *others, best = sorted(orders, key=signs.__getitem__)
    is_clear = all(
        signs[x][:2] < signs[best][:2] and all(map(le, signs[x], signs[best])) for x in others
    )
    if is_clear and (best == USUAL_ORDER or (signs[best][0] and (best != GYM_ORDER or not others))):
        return best
    raise InputError(
        "the reward may be the third field or the fourth. Put a header on top: "
        "state, action, next, reward; or state, action, reward, next"
    )


def _may_hold_rows(line: str, separator: str) -> bool:
    if line.lstrip().startswith("#") or HEADING.fullmatch(line):
        return False
    if separator == " ":  # then no other separator may stand outside brackets and numbers
        return not re.search(r"[,;|]\s*[^\s\]]", re.sub(r"\([^()]*\)|\[.*?\]|\d,\d", "", line))
    return separator != "mixed" or not re.search(r"\d,\d", re.sub(r"\([^()]*\)", "", line))


def _rows(lines: list[str], separator: str) -> list[NumberedRow]:
    """The rows that may be transitions, with their line numbers. Three fields need an arrow."""
    return [
        (number, row)
        for number, line in enumerate(lines, 1)
        if _may_hold_rows(line, separator)
        for row in map(trimmed, split(line, separator))
        if any(_fits(row, order) for order in ORDERS) and all(row)
        if len(row) > 3 or (separator == "mixed" and re.search(ARROW, line) and " " not in row[0])
    ]


def find_layout(lines: list[str]) -> LogLayout:
    top = list(enumerate(lines[:MOST_LINES_ABOVE], 1))
    headers = [
        (n, x, titles) for n, line in top for x in SEPARATORS if (titles := as_header(line, x))
    ]
    if headers:
        number, separator, titles = max(
            headers, key=lambda x: len({*map(column_of, x[2])} & {*USUAL_ORDER})
        )
        try:
            return LogLayout(separator, _named_columns(titles), titles, number + 1)
        except InputError as error:
            raise at_line(number, error) from None
    # A title can look like a row, so the form that most lines have decides.
    forms = Counter(
        (x, len(row)) for x in SEPARATORS for _, row in _rows(lines[:MOST_LINES_ABOVE], x)
    )
    if not forms:
        filled = [line.strip() for _, line in top if re.search(r"\w", line)]
        likeliest = max(filled, key=lambda line: len(split(line, "mixed")[0]), default="")
        seen = f", not even in {quote(likeliest)}" if likeliest else ""
        raise InputError(f"No transitions were found{seen}. {HOW_TO_WRITE}")
    separator, width = forms.most_common(1)[0][0]
    rows = [(number, row) for number, row in _rows(lines, separator) if len(row) == width]
    number, label = next(((n, x[1]) for n, line in top if (x := HEADING.fullmatch(line))), (0, ""))
    first = number if label in ("0", "1") and number < rows[-1][0] else 0
    try:
        return LogLayout(separator, _order([row for row in rows if row[0] > first]), [], first)
    except InputError as error:
        raise at_line(rows[0][0], error) from None
