"""A table whose least needed columns give way when it is narrow."""

from collections.abc import Sequence
from typing import NamedTuple

from rlplay.tui.canvas import Canvas
from rlplay.tui.theme import Ink


class Column(NamedTuple):
    head: str
    cells: Sequence[str]
    rank: int = 0  # the highest goes first
    left: bool = False


def paint_columns(canvas: Canvas, columns: list[Column], inks: Sequence[Ink]) -> None:
    """A row of heads, then one row for each ink."""

    def width(column: Column) -> int:
        return max(map(canvas.measure, [column.head, *column.cells]))

    columns = list(columns)
    while len(columns) > 1:
        least = max(reversed(columns), key=lambda column: column.rank)
        gaps = (len(columns) - 1) * (2 if least.rank >= 3 else 1)
        if sum(map(width, columns)) + gaps <= canvas.width:
            break
        columns.remove(least)
    gap = min(3, (canvas.width - sum(map(width, columns))) // max(1, len(columns) - 1))
    x = 0
    for column in columns:
        strip = canvas.part(x, 0, width(column), canvas.height)
        cells = zip([column.head, *column.cells], [canvas.theme.dim, *inks], strict=True)
        for y, cell in enumerate(cells):
            strip.write(0, y, [cell]) if column.left else strip.right(y, [cell])
        x += strip.width + gap
