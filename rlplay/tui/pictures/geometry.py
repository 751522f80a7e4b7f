"""How large a grid's cells can be in the room there is, and which of them are in sight."""

from enum import IntEnum
from typing import NamedTuple

from rlplay.core.board import Board


class Detail(IntEnum):
    PIXELS = 0
    ARROW = 1
    NUMBER = 2
    NUMBER_AND_ARROW = 3
    TWO_LINES = 4
    WEDGES = 5  # with short numbers, or else a line for each action
    ROOMY = 6


class Geometry(NamedTuple):
    across: int  # from one cell to the next, in characters
    down: int  # 0 where a cell is half a character high
    left: int  # where the first cell is drawn
    top: int
    rows: range  # in sight
    columns: range
    labelled: bool
    gaps: bool
    fenced: bool = False  # walls between cells need a column each
    fenced_rows: bool = False  # and walls between rows need a row, if there is room

    @property
    def gap(self) -> int:
        return int(self.gaps and self.across >= 6 and self.down >= 3)

    @property
    def width(self) -> int:
        """Of a cell."""
        return self.across - (self.gap or self.fenced)

    @property
    def height(self) -> int:
        return self.down - (self.gap or (self.fenced_rows and self.down > 1))

    def detail_of(self, board: Board) -> Detail:
        """A king's eight numbers need three rows of three."""
        is_small = board.has_diagonals and (self.width < 11 or self.height < 3)
        return min(self.detail, Detail.TWO_LINES) if is_small else self.detail

    @property
    def detail(self) -> Detail:
        if not self.down:
            return Detail.PIXELS
        if self.height >= 3 and self.width >= 9:
            return Detail.ROOMY if self.width >= 10 else Detail.WEDGES
        if self.height >= 4 and self.width >= 6:
            return Detail.WEDGES
        if self.width >= 5 and self.height >= 2:
            return Detail.TWO_LINES
        if self.width >= 6:
            return Detail.NUMBER_AND_ARROW
        return Detail.NUMBER if self.width >= 4 else Detail.ARROW


def window(size: int, room: int, at: int) -> range:
    """It moves a third at a time, because a map that scrolls with each step cannot be read."""
    room = max(1, min(size, room))
    jump = max(1, room // 3)
    first = min(max(0, (at // jump - 1) * jump if room >= 3 else at), size - room)
    return range(first, first + room)


def arrange(
    board: Board,
    width: int,
    height: int,
    at: tuple[int, int] = (0, 0),
    small: bool = False,
    blocks: bool = True,
    ruled: bool = False,
) -> Geometry:
    """`at` must be in sight. `blocks` allows half rows; `ruled` keeps a small map's gaps."""
    (rows, columns), fenced = board.shape, board.has_fences
    height -= board.is_windy and not small  # for its labels
    for labelled in (False,) if small else (True, False):
        left, top = (len(str(rows)) + 1, 1) if labelled else (0, 0)
        gaps = ruled or not small
        across, down = (width - left) // columns, (height - top) // rows
        spaced = (width - left + 1) // columns, (height - top + 1) // rows
        if gaps and spaced[0] >= 6 and spaced[1] >= 3:  # the last cell needs no gap after it
            across, down = spaced
        if across >= 1 + (labelled or fenced) and down >= 1:
            is_narrow_and_tall = gaps and 7 <= across <= 9 and down >= 5
            down = 5 if is_narrow_and_tall else min(down, across // 2, 12) or 1
            if gaps and down > 4 and not is_narrow_and_tall:
                down -= down % 2  # an odd number of text rows has a middle one
            across = min(across, {1: 7, 2: 10, 4: 15}.get(down, 3 * down))
            geometry = Geometry(
                across, down, 0, 0, range(rows), range(columns), labelled, gaps, fenced
            )._replace(fenced_rows=bool(board.south_fences))
            used_x = left + across * (columns - 1) + geometry.width
            used_y = top + down * (rows - 1) + geometry.height
            return geometry._replace(
                left=left + (width - used_x) // 2, top=top + (height - used_y) // 2
            )
    blocks = blocks and not fenced  # half a character has no room for a wall
    seen_rows = window(rows, height * (1 + blocks), at[0])
    across = 2 if fenced or (not blocks and width >= 2 * columns) else 1
    seen_columns = window(columns, width // across, at[1])
    left = (width - len(seen_columns) * across) // 2
    top = (height - (len(seen_rows) + blocks) // (1 + blocks)) // 2
    return Geometry(
        across, int(not blocks), left, top, seen_rows, seen_columns, False, False, fenced
    )
