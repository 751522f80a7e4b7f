"""A map inside lines: a table, or a box whose lines are walls between cells."""

import re
from itertools import pairwise
from typing import NamedTuple

from rlplay.core.board import EAST, SOUTH, Walls
from rlplay.core.errors import InputError, quote
from rlplay.worlds.cells import refuse_past
from rlplay.worlds.map_margins import IsCell, Rows

_PLAIN = dict.fromkeys(range(0x2500, 0x2580), "+") | str.maketrans("─━═│┃║", "---|||")
_RULE = re.compile(r"(?=.*-| *\+|.* \+ )[-+|:= ]+")
_GAP = re.compile(r"[-+|] +[+|]|\+ +-+ {2}")
_MEND = "Put a + at each corner of each cell, with every | in line with a +."


class Box(NamedTuple):
    lines: list[str]  # its rows, as a spreadsheet would save them
    rows: Rows | None = None  # if its lines are walls
    walls: Walls = frozenset()
    doubt: str = ""
    could_be_table: bool = False  # a drawing whose `lines` can also be read without it


def _drawing(lines: list[str]) -> tuple[Rows, Walls]:
    """A cell lies between two columns that have a corner or a wall in them."""
    rules = [bool(_RULE.fullmatch(line)) for line in lines]
    marks = (
        re.finditer(r"[+|]" if rule else r"\|", x) for x, rule in zip(lines, rules, strict=True)
    )
    spans = list(pairwise(sorted({mark.start() for found in marks for mark in found})))
    widths = [right - left for left, right in spans]
    if not spans or max(widths) >= 2 * min(widths):
        raise InputError(f"The cells of the drawn map differ in width. {_MEND}")
    refuse_past(rules.count(False), len(spans))
    rows: Rows = []
    walls = set[tuple[int, int, int]]()
    for line, rule in zip(lines, rules, strict=True):
        y, cells = len(rows), [line[left + 1 : right].strip() for left, right in spans]
        if rule:
            walls.update((y - 1, x, SOUTH) for x, cell in enumerate(cells) if cell)
            continue
        sides = [line[left : left + 1] for left, _ in spans] + [line[spans[-1][1] :]]
        if sides[0] + sides[-1] != "||" or set(sides) - set(" :|") or " " in "".join(cells):
            raise InputError(f"The row {quote(line.strip())} does not fit the drawing. {_MEND}")
        walls.update((y, x, EAST) for x, side in enumerate(sides[1:-1]) if side == "|")
        rows.append([cell or "." for cell in cells])
    return rows, frozenset(w for w in walls if w[2] == EAST or 0 <= w[0] < len(rows) - 1)


def _unclear_line(lines: list[str]) -> str:
    """A line that may be a row of floor, or a part of the frame."""
    has_corners = "+" in lines[0] and _RULE.fullmatch(lines[0])
    for at, line in enumerate(lines):
        near = lines[max(0, at - 1) : at + 2]
        is_empty = (
            has_corners and not line.strip("| ") and sum("+-" in x or "+ " in x for x in near) < 2
        )
        if is_empty or (at != 1 and re.fullmatch(r"[| -]* - [| -]*", line)):
            return (
                f"The line {quote(line.strip())} may be a row of floor, or a part of the frame. "
                "Write a . in each of its cells, or delete it."
            )
    return ""


def read_box(typed: list[str], is_cell: IsCell) -> Box | None:
    """A table has a | between all its cells, and no gap in a line. Other boxes have walls."""
    if is_cell("|") or not re.match(r"\s*[-+|=\u2500-\u257f]", typed[0] if typed else ""):
        return None
    lines = [line.rstrip() for line in typed]
    if not all(map(str.isascii, lines)):
        plain = {code: sign for code, sign in _PLAIN.items() if not is_cell(chr(code))}
        lines = [line.translate(plain) for line in lines]
    rules = [line for line in lines if _RULE.fullmatch(line)]
    inner = [line.strip() for line in lines if not _RULE.fullmatch(line)]
    if not inner or not all(line[:1] == line[-1:] == "|" for line in inner):
        return None
    box = Box([line[1:-1].replace("|", ";") for line in inner], doubt=_unclear_line(lines))
    corners = max((line.count("+") for line in rules), default=0)
    is_table = not any(map(_GAP.search, rules)) and not any(
        line.count("|") < corners or re.search(r"[^\s|] ++[^\s|]", line) for line in inner
    )
    if is_table:
        return box
    try:
        rows, walls = _drawing(lines)
    except InputError as error:
        only_a_frame = ";" not in "".join(box.lines) and not any(map(_RULE.fullmatch, lines[1:-1]))
        return box if only_a_frame else box._replace(doubt=str(error))
    is_plain = all("-" in line for line in rules) and lines[0] == typed[0].rstrip()
    return box._replace(rows=rows, walls=walls, could_be_table=is_plain)
