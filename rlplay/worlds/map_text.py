"""Splits a map, as people type it or a spreadsheet saves it, into rows of cells."""

import csv
import re
import textwrap
from collections.abc import Sequence, Sized
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from rlplay.core.board import Walls
from rlplay.core.errors import InputError, quote
from rlplay.core.numbers import DOUBTFUL_POINT, doubtful, plural, read_number
from rlplay.core.pasted_text import tidy
from rlplay.core.reading import Reading
from rlplay.worlds.cells import MOST_CELLS_A_SIDE, refuse_past, too_large
from rlplay.worlds.map_box import Box, read_box
from rlplay.worlds.map_list import without_list
from rlplay.worlds.map_margins import (
    BLANK,
    MOST_CAPTION_LINES,
    IsCell,
    Rows,
    without_captions,
    without_margins,
)

MOST_LINES = 100 * MOST_CELLS_A_SIDE  # with the empty rows that a spreadsheet may save
MOST_LINE_LENGTH = 100 * MOST_CELLS_A_SIDE
_MOST_WITH_MARGINS = MOST_CELLS_A_SIDE + MOST_CAPTION_LINES
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", None: "spaces"}
_STRING = re.compile(r"""[\s\[]*+["']([^\s"',;]+)["'][\s\],]*""")


class MapText(NamedTuple):
    title: str
    rows: Rows  # an empty cell is floor
    walls: Walls
    reading: Reading


def map_lines(text: str) -> list[str]:
    """The lines that hold more than spaces. Far too many are refused before they are all found."""
    found = re.finditer(r"^ *+[^ \n].*", tidy(text), re.MULTILINE)
    lines = [line[0] for line in islice(found, MOST_LINES + 1)]
    if len(lines) > MOST_LINES:
        raise too_large(f"over {MOST_LINES:,} rows")
    if (longest := max(map(len, lines), default=0)) > MOST_LINE_LENGTH:
        raise too_large(f"a row of {longest:,} characters")
    return lines


def _delimiter(text: str) -> str | None:
    if ";" in text:
        return ";"
    # A comma between two digits may be a decimal one.
    parts_cells = "," in text and re.search(r",(?:\D|(?<=\D,))", text)
    if "\t" in text and not parts_cells and re.search(r"\S *+\t", text):
        return "\t"
    if "," not in text:
        return None
    at_an_end = text.startswith(",") or text.endswith(",")
    return "," if parts_cells or at_an_end or not re.search(r"[^\s,] ++[^\s,]", text) else None


def _cells(fields: list[str]) -> list[str]:
    cells = [cell for field in fields for cell in field.split() or [""]]
    refuse_past(0, len(cells), _MOST_WITH_MARGINS)
    return cells or [""]


def _split_sheet(lines: list[str], delimiter: str) -> Rows:
    if delimiter != "\t":
        lines = [line.replace("\t", " ") for line in lines if line.strip()]
    rows: Rows = []
    try:
        for fields in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            if len(rows) <= _MOST_WITH_MARGINS or any(fields):
                rows.append(_cells(fields))
    except csv.Error as error:
        raise InputError(f"The map has a quotation mark that is not closed ({error}).") from None
    return rows


def _words(lines: list[str]) -> Rows:
    rows = [row for line in lines if (row := line.split())]
    refuse_past(0, max(map(len, rows)), _MOST_WITH_MARGINS)
    return rows


def _characters(lines: list[str], is_cell: IsCell) -> tuple[Rows, Reading] | None:
    """A row of several cells with no space in it shows that each character is a cell."""
    rows = [line.strip() for line in lines if line.strip()]
    solid = [row for row in rows if len(row.split(None, 1)) == 1]
    if len(solid) == len(rows):
        if any(read_number(row) is not None for row in rows):
            return None
    elif all(is_cell(row) or not all(map(is_cell, set(row))) for row in solid):
        return None
    form, doubt = "a map with one character for each cell", ""
    drawn = textwrap.dedent("\n".join(lines)).splitlines()
    width = max(len(line.rstrip()) for line in drawn)
    refuse_past(0, max(map(len, rows)), _MOST_WITH_MARGINS)
    if len(solid) < len(rows) or len(set(map(len, rows))) > 1:
        rows = [line[:width].replace(" ", ".") for line in drawn]
        form += ", and spaces as floor"
    elif len(set(map(len, lines))) == 1 and width > len(rows[0]):
        doubt = (
            "The spaces at the ends of the rows may be floor. Write . for floor, or delete them."
        )
    if number := re.search(r"\d\d+", "\n".join(rows)):
        doubt = f"{quote(number[0])} may be one exit or several. Put spaces between all the cells."
    return [list(row) for row in rows], Reading(form, doubt=doubt)


def _split(lines: list[str], is_cell: IsCell) -> tuple[Rows, Reading]:
    text = "\n".join(lines)
    delimiter = _delimiter(text)
    if not delimiter and (found := _characters(lines, is_cell)):
        return found
    rows = _split_sheet(lines, delimiter) if delimiter else _words(lines)
    if delimiter == "\t" and len(set(map(len, rows))) > 1:  # tabs may only line the cells up
        typed = _words(lines)
        if len(set(map(len, typed))) == 1 and len(typed[0]) > 1 and "." in text.split():
            rows = typed
    decimal_commas = delimiter != "," and "," in text and re.search(r",(?<=\d,)\d", text)
    if decimal_commas and (doubt := DOUBTFUL_POINT.search(text.replace(";", " "))):
        raise doubtful(doubt[0])
    return rows, Reading(f"a map with {_SEPARATORS[delimiter]} between its cells")


def _unquoted(lines: list[str]) -> list[str] | None:
    """Gymnasium writes a map as a list of strings, one a line."""
    rows = [_STRING.fullmatch(line) for line in lines if line.strip(" []")]
    return [row[1] for row in rows if row] if all(rows) else None


def refuse_ragged(rows: Sequence[Sized], key: str = "map") -> None:
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"In the {key}, row {number} has {plural(len(row), 'cell')} and row 1 has "
                f"{len(rows[0])}. Make every row the same length."
            )


def _refuse_lookalikes(lines: list[str], is_cell: IsCell) -> None:
    """What would otherwise be refused for a reason that is not the cause."""
    first = lines[0].lstrip()
    if first.startswith("[") and not is_cell(first.split()[0]) and not is_cell("["):
        raise InputError(
            f"{quote(first)} is not a whole list of rows. Write one such as ['S.', '.G']."
        )
    if not is_cell("…") and any("…" in line for line in lines):
        raise InputError("The map has …, which an editor makes of three dots. Write . . . instead.")


def _checked(box: Box, is_cell: IsCell) -> Box:
    """A box may be a whole map without its empty cells too. A saved run holds it in that shape."""
    if not (box.rows and box.could_be_table and "".join(box.lines).strip(BLANK)):
        return box
    with suppress(InputError):
        rows, _ = without_margins(_split(box.lines, is_cell)[0], is_cell, has_header=True)
        widths = set(map(len, rows))
        if len(widths) == 1 and (len(rows), *widths) != (len(box.rows), len(box.rows[0])):
            return Box(
                box.lines, doubt="The drawn map has empty cells. Write a . in each floor cell."
            )
    return box


def split_map(text: str, is_cell: IsCell, key: str = "map") -> MapText:
    """Each line becomes a row or a wall, or is named in the reading, or is refused."""
    listed = without_list(tidy(text)) if "[" in text and not is_cell("[") else None
    text, remarks = listed or (text, [])
    titles, lines, notes = without_captions(map_lines(text), is_cell)
    refuse_past(len(lines) // 2 if lines and "+" in lines[0] else 0, 0, _MOST_WITH_MARGINS)
    if box := read_box(lines, is_cell):
        box = _checked(box, is_cell)
    if box and box.rows:
        rows, reading = box.rows, Reading("a drawn box, whose lines are walls")
    else:
        lines = box.lines if box else _unquoted(lines) or lines
        if not (filled := sum(1 for line in lines if line.strip().strip(BLANK))):
            raise InputError(f"The {key} is empty. Write rows of cells, such as: S . . 1")
        refuse_past(filled, 0, _MOST_WITH_MARGINS)
        _refuse_lookalikes(lines, is_cell)
        rows, reading = _split(lines, is_cell)
        rows, skipped = without_margins(rows, is_cell, has_header=bool(box))
        form = "a map in a frame, whose lines are not walls" if box else reading.form
        reading = reading._replace(form="a Python list" if listed else form, skipped=skipped)
    doubt = (box and box.doubt) or reading.doubt
    refuse_past(len(rows), max(map(len, rows)))
    if doubt and len(set(map(len, rows))) > 1:  # it is the likely cause
        raise InputError(doubt)
    refuse_ragged(rows, key)
    if "spaces as floor" in reading.form and f"\n{' ' * len(rows[0])}\n" in tidy(text):
        raise InputError(
            "A line has only spaces. If it is floor, write it with dots; if not, delete it."
        )
    reading = reading._replace(captions=(*titles, *remarks, *notes), doubt=doubt)
    return MapText(titles[0] if titles else "", rows, box.walls if box else frozenset(), reading)
