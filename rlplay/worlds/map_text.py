"""Splits a map, as people type it or a spreadsheet saves it, into rows of cells."""

import csv
import re
from collections.abc import Callable, Sequence, Sized
from typing import NamedTuple

from rlplay.core.errors import InputError
from rlplay.core.numbers import plural, read_number, refuse_mixed_decimals
from rlplay.worlds.cells import MOST_CELLS_A_SIDE, column_name

Rows = list[list[str]]
_BLANK = ' \t,;"\u00a0'


class MapText(NamedTuple):
    title: str
    rows: Rows  # an empty cell is floor


def _too_large(what: str) -> InputError:
    side = MOST_CELLS_A_SIDE
    return InputError(f"The map has {what}, and the limit is {side}x{side} cells.")


def _is_title(line: str, is_cell: Callable[[str], bool]) -> bool:
    """Words from the left edge, mostly not cells: a row with a mistyped cell is not a title."""
    first, *others = re.split(r"[;\t]|,(?! ?\w\w)", line[:200].strip(" "))
    words = re.findall(r"[^\W\d_]+", first)
    letters = "".join(words)
    strange = sum(not is_cell(letter) for letter in letters)
    drawn = "".join(others).strip(_BLANK) or re.search(
        r"(^| )[._#]( [._#]|$)|[.#]{2}[.#]*\w", first.removeprefix("# ")
    )
    return not drawn and strange * 2 > len(letters) and any(len(set(word)) > 2 for word in words)


def _delimiter(text: str) -> str | None:
    if ";" in text:
        return ";"
    if re.search(r"\S *\t", text) and not re.search(r"\D,|,\D", text):
        return "\t"
    spaced = re.search(r"[^\s,] +[^\s,]", text)
    return "," if "," in text and (re.search(r"\D,|,\D|^,|,$", text) or not spaced) else None


def _split_sheet(lines: list[str], delimiter: str) -> Rows:
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"The map has a quotation mark that is not closed ({error}).") from None
    return [[cell for field in row for cell in field.split() or [""]] for row in rows]


def _split_typed(lines: list[str]) -> Rows:
    rows = [line.split() for line in lines]
    if any(len(row) > 1 for row in rows) or any(read_number(row[0]) is not None for row in rows):
        return rows
    return [list(row[0]) for row in rows]


def _without_padding(rows: Rows) -> Rows:
    """Where floor is written out, the empty rows and columns around it are not floor."""
    filled = [row for row in rows if any(row)]
    left = min(next(i for i, cell in enumerate(row) if cell) for row in filled)
    trimmed = [row[left : max(i for i, cell in enumerate(row) if cell) + 1] for row in filled]
    written_out = any(cell in (".", "_", "F", "f") for row in trimmed for cell in row)
    if written_out and len(set(map(len, trimmed))) == 1 and all(map(all, trimmed)):
        return trimmed
    if not any(rows[-1]):
        raise InputError(
            f"Row {len(rows)} of the map is empty. If it is floor, put a . in one of its cells; "
            "if not, delete it."
        )
    if not any(row[-1] for row in rows):
        raise InputError(
            f"Column {column_name(len(rows[0]) - 1)} of the map is empty. If it is floor, "
            "put a . in one of its cells; if not, delete it."
        )
    return rows


def refuse_ragged(rows: Sequence[Sized], key: str = "map") -> None:
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"In the {key}, row {number} has {plural(len(row), 'cell')} and row 1 has "
                f"{len(rows[0])}. Make every row the same length."
            )


def split_map(text: str, is_cell: Callable[[str], bool], key: str = "map") -> MapText:
    lines = [line for line in text.replace("\u00a0", " ").splitlines() if line.strip(" ")]
    titles = []
    for at, line in enumerate(lines[:-1][:20]):
        if _is_title(line, is_cell):
            titles.append(line.strip(_BLANK))
        elif line.strip(_BLANK):
            lines = lines[at:] if titles else lines
            break
    else:
        lines = lines[-1:] if titles else lines
    if not any(line.strip(_BLANK) for line in lines):
        raise InputError(f"The {key} is empty. Write rows of cells, such as: S . . 1")
    if sum(1 for line in lines if line.strip(_BLANK)) > MOST_CELLS_A_SIDE:
        raise _too_large(plural(len(lines), "row"))

    delimiter = _delimiter("\n".join(lines))
    if delimiter != ",":
        refuse_mixed_decimals(text)
    if delimiter != "\t":
        lines = [line.replace("\t", " ") for line in lines if line.strip()]
    if (longest := max(map(len, lines))) > 100 * MOST_CELLS_A_SIDE:
        raise _too_large(f"a row of {longest:,} characters")
    rows = _split_sheet(lines, delimiter) if delimiter else _split_typed(lines)
    if max(map(len, rows)) <= MOST_CELLS_A_SIDE + 20 and not all(map(all, rows)):
        rows = _without_padding(rows)

    if len(rows) > MOST_CELLS_A_SIDE:
        raise _too_large(plural(len(rows), "row"))
    if (width := max(map(len, rows))) > MOST_CELLS_A_SIDE:
        raise _too_large(plural(width, "column"))
    refuse_ragged(rows, key)
    return MapText(titles[0] if titles else "", rows)
