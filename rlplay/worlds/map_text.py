"""Splits a map, as people type it or a spreadsheet saves it, into rows of cells."""

import csv
import re
from collections.abc import Sequence, Sized
from itertools import islice
from typing import NamedTuple

from rlplay.core.errors import InputError, quote
from rlplay.core.numbers import DOUBTFUL_POINT, doubtful, plural, read_number
from rlplay.core.pasted import tidy
from rlplay.worlds.cells import MOST_CELLS_A_SIDE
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
_RULE = re.compile(r"(?=.*-)[-+|:= ]+")
_STRING = re.compile(r"""[\s\[]*+["']([^\s"',;]+)["'][\s\],]*""")


class MapText(NamedTuple):
    title: str
    rows: Rows  # an empty cell is floor


def _too_large(what: str) -> InputError:
    side = MOST_CELLS_A_SIDE
    return InputError(f"The map has {what}, and the limit is {side}x{side} cells.")


def _refuse_past(most: int, height: int = 0, width: int = 0) -> None:
    if height > most:
        raise _too_large(plural(height, "row"))
    if width > most:
        raise _too_large(plural(width, "column"))


def map_lines(text: str) -> list[str]:
    """The lines that hold more than spaces. Far too many are refused before they are all found."""
    found = re.finditer(r"^ *+[^ \n].*", tidy(text), re.MULTILINE)
    lines = [line[0] for line in islice(found, MOST_LINES + 1)]
    if len(lines) > MOST_LINES:
        raise _too_large(f"over {MOST_LINES:,} rows")
    if (longest := max(map(len, lines), default=0)) > MOST_LINE_LENGTH:
        raise _too_large(f"a row of {longest:,} characters")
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
    _refuse_past(_MOST_WITH_MARGINS, width=len(cells))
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


def _split_typed(lines: list[str]) -> Rows:
    rows = [row for line in lines if (row := line.split())]
    _refuse_past(_MOST_WITH_MARGINS, width=max(map(len, rows)))
    if any(len(row) > 1 for row in rows) or any(read_number(row[0]) is not None for row in rows):
        return rows
    _refuse_past(_MOST_WITH_MARGINS, width=max(len(row[0]) for row in rows))
    return [list(row[0]) for row in rows]


def _split(lines: list[str]) -> Rows:
    text = "\n".join(lines)
    delimiter = _delimiter(text)
    rows = _split_sheet(lines, delimiter) if delimiter else _split_typed(lines)
    if delimiter == "\t" and len(set(map(len, rows))) > 1:  # tabs may only line the cells up
        typed = _split_typed(lines)
        if len(set(map(len, typed))) == 1 and len(typed[0]) > 1 and "." in text.split():
            rows = typed
    decimal_commas = delimiter != "," and "," in text and re.search(r",(?<=\d,)\d", text)
    if decimal_commas and (doubt := DOUBTFUL_POINT.search(text.replace(";", " "))):
        raise doubtful(doubt[0])
    return rows


def _unframed(lines: list[str], is_cell: IsCell) -> list[str] | None:
    """The rows of a Markdown table or of a drawn box, as a spreadsheet would save them."""
    inner = [line.strip() for line in lines if not _RULE.fullmatch(line)]
    if is_cell("|") or not inner or not all(line[:1] == line[-1:] == "|" for line in inner):
        return None
    return [line[1:-1].replace("|", ";") for line in inner]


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
        raise InputError(f"{quote(first)} is a list. Write the map without brackets and quotes.")
    if not is_cell("…") and any("…" in line for line in lines):
        raise InputError("The map has …, which an editor makes of three dots. Write . . . instead.")


def split_map(text: str, is_cell: IsCell, key: str = "map") -> MapText:
    title, lines = without_captions(map_lines(text), is_cell)
    framed = _unframed(lines, is_cell)
    lines = framed or _unquoted(lines) or lines
    if not (filled := sum(1 for line in lines if line.strip().strip(BLANK))):
        raise InputError(f"The {key} is empty. Write rows of cells, such as: S . . 1")
    _refuse_past(_MOST_WITH_MARGINS, filled)
    _refuse_lookalikes(lines, is_cell)

    rows = without_margins(_split(lines), is_cell, has_header=bool(framed))
    _refuse_past(MOST_CELLS_A_SIDE, len(rows), max(map(len, rows)))
    refuse_ragged(rows, key)
    return MapText(title, rows)
