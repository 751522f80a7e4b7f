"""Cells are named as in a spreadsheet: A1 is top left."""

import re
from functools import cache

from rlplay.core.errors import InputError
from rlplay.core.numbers import plural

MOST_CELLS_A_SIDE = 1000


def too_large(what: str) -> InputError:
    side = MOST_CELLS_A_SIDE
    return InputError(f"The map has {what}, and the limit is {side}x{side} cells.")


def refuse_past(height: int = 0, width: int = 0, most: int = MOST_CELLS_A_SIDE) -> None:
    if height > most:
        raise too_large(plural(height, "row"))
    if width > most:
        raise too_large(plural(width, "column"))


@cache
def column_name(column: int) -> str:
    rest, letter = divmod(column, 26)
    return (column_name(rest - 1) if rest else "") + chr(ord("A") + letter)


# For naming a million cells quickly.
COLUMN_NAMES = tuple(map(column_name, range(MOST_CELLS_A_SIDE)))
ROW_NAMES = tuple(map(str, range(1, MOST_CELLS_A_SIDE + 1)))


def cell_name(row: int, column: int) -> str:
    return f"{column_name(column)}{row + 1}"


def read_cell_name(name: str, shape: tuple[int, ...]) -> int | None:
    """The cell's number in reading order, if a grid of this shape has it."""
    match = re.fullmatch(r"([A-Z]{1,3})([1-9][0-9]{0,3})", name.strip().upper())
    if not match:
        return None
    column = 0
    for letter in match[1]:
        column = column * 26 + ord(letter) - ord("A") + 1
    row = int(match[2])
    return (row - 1) * shape[1] + column - 1 if row <= shape[0] and column <= shape[1] else None
