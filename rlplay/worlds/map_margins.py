"""What people put round a map that is not part of it: titles, notes, labels and empty cells."""

import re
from collections.abc import Callable

from rlplay.core.errors import InputError
from rlplay.worlds.cells import column_name

Rows = list[list[str]]
IsCell = Callable[[str], bool]

BLANK = ' \t,;"'
MOST_CAPTION_LINES = 20  # above a map, and again below it


def _is_prose(line: str, is_cell: IsCell, separated: bool) -> bool:
    """Words from the left edge, mostly not cells: a row with a mistyped cell is not prose."""
    first, *others = re.split(r"[;\t]|,(?! ?\w\w)", line[:200].strip(" "))
    drawn = "".join(others).strip(BLANK) or re.search(
        r"(^| )[._#]( [._#]|$)|[.#]{2}[.#]*\w|^\|", first.removeprefix("# ")
    )
    words = re.findall(r"[^\W\d_]+", first)
    if drawn or not words or len(words) > 2 * len(set(words)):  # as in: wall wall wall
        return False
    letters = "".join(words)
    strange = sum(not is_cell(letter) for letter in letters)
    if strange * 2 > len(letters) and any(len(set(word)) > 2 for word in words):
        return True
    # Where cells stand apart, even a short word such as Q1 or Fig. shows that this is no row.
    start, *rest = first.split()
    is_word = start[0].isalpha() and len(set(start)) > 1 and not is_cell(start)
    only_numbers_follow = all(word[0].isdigit() or not is_cell(word) for word in rest)
    return separated and strange > 0 and is_word and only_numbers_follow


def _captions(lines: list[str], is_prose: Callable[[str], bool]) -> tuple[list[str], int]:
    """The prose that comes first, and how many lines it takes with the gaps after it."""
    found = []
    for at, line in enumerate(lines[:MOST_CAPTION_LINES]):
        if is_prose(line):
            found.append(line.strip(BLANK))
        elif line.strip(BLANK) and not re.fullmatch(r" *(={3,}|-{3,}) *", line):
            return found, at if found else 0
    return [], 0


def without_captions(lines: list[str], is_cell: IsCell) -> tuple[list[str], list[str], list[str]]:
    """The titles, the lines of the map, and the notes below it."""
    first_cells = re.compile(r'"?([^\s,;"]+)"?[\s,;]+[^\s,;]')
    starts = (first_cells.match(line.lstrip(BLANK)) for line in lines[:MOST_CAPTION_LINES])
    separated = any(start and is_cell(start[1]) for start in starts)
    titles, above = _captions(lines, lambda line: _is_prose(line, is_cell, separated))
    # One word under a map is more likely a cell that was spelt out than a note.
    notes, below = _captions(
        lines[above:][::-1], lambda line: " " in line.strip() and _is_prose(line, is_cell, False)
    )
    return titles, lines[above : len(lines) - below], notes[::-1]


def _count(cells: list[str]) -> bool:
    """Whether they number the rows or columns: from 0 or 1, either way."""
    runs = ([str(first + i) for i in range(len(cells))] for first in (0, 1))
    return any(cells in (run, run[::-1]) for run in runs)


def _are_letters(cells: list[str], is_cell: IsCell) -> bool:
    names = [column_name(x) for x in range(len(cells))]
    return [cell.upper() for cell in cells] == names and not all(map(is_cell, cells))


def _within_labels(rows: Rows, is_cell: IsCell) -> Rows | None:
    """The cells, if both rows and columns are labelled. Numbers along one side alone are exits."""
    filled = [row for row in rows if any(row)]
    for labels, body in ((filled[0], filled[1:]), (filled[-1], filled[:-1])) if filled else ():
        width = len(body[0]) - 1 if body else 0
        corner, across = labels[:-width], labels[-width:]
        fits = len(across) == width and corner in ([], [""])
        numbers = _count(across) and min(len(body), width) > 1
        if fits and (numbers or _are_letters(across, is_cell)) and _count([r[0] for r in body]):
            return [row[1:] for row in body]
    return None


def _without_padding(rows: Rows, has_header: bool) -> Rows:
    """Where floor is written out, the empty rows and columns around it are not floor."""
    filled = [row for row in rows if any(row)]
    left = min((next(i for i, cell in enumerate(row) if cell) for row in filled), default=0)
    trimmed = [row[left : max(i for i, cell in enumerate(row) if cell) + 1] for row in filled]
    written_out = any(cell in (".", "_", "F", "f") for row in trimmed for cell in row)
    if written_out and len(set(map(len, trimmed))) == 1 and all(map(all, trimmed)):
        return trimmed
    edges = {
        "Row 1": rows[0] if has_header else ["."],
        f"Row {len(rows)}": rows[-1],
        f"Column {column_name(len(rows[0]) - 1)}": [row[-1] for row in rows],
    }
    for edge, cells in edges.items():
        if not any(cells):
            raise InputError(
                f"{edge} of the map is empty. If it is floor, put a . in one of its cells; "
                "if not, delete it."
            )
    return rows


def without_margins(rows: Rows, is_cell: IsCell, has_header: bool) -> tuple[Rows, tuple[str, ...]]:
    """The cells, and words for what was left out.

    `has_header`: the table must have a first row, so an empty one may not be floor.
    """
    if inner := _within_labels(rows, is_cell):
        return inner, ("the labels of the rows and columns",)
    skipped: tuple[str, ...] = ()
    if min(len(rows), len(rows[0])) > 1 and _are_letters(rows[0], is_cell):
        rows, has_header, skipped = rows[1:], False, ("the letters of the columns",)
    inner = rows if all(map(all, rows)) else _without_padding(rows, has_header)
    return inner, skipped + ("empty rows and columns",) * (inner is not rows)
