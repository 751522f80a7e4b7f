"""A grid whose cells have no room for a number: an arrow on a colour, or only the colour."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Ints
from rlplay.core.board import Board, Cell
from rlplay.core.world import arrow_text
from rlplay.tui.canvas import Canvas, Glyph
from rlplay.tui.pictures.cell import one_sign
from rlplay.tui.pictures.geometry import Geometry
from rlplay.tui.theme import Colour, Theme
from rlplay.tui.views import Shown

LOW_WALL = "▁_"  # with no row of its own, a south wall runs along the bottom of its cell
SHADES = " .:+*%"


@cache
def _signs(theme: Theme) -> NDArray[np.str_]:
    """A character for each set of best directions, of which each has a bit."""
    sets = (arrow_text([bool(bits >> d & 1) for d in range(4)]) for bits in range(16))
    return np.array([theme.spell(one_sign(moves)) if 0 < len(moves) < 4 else " " for moves in sets])


def _characters(board: Board, cells: Ints, shown: Shown, theme: Theme) -> list[str]:
    if shown.arrows is not None:
        marked = shown.arrows[:, board.compass] @ (1 << np.arange(4))
        floor = np.where(shown.wrong, theme.spell("✗"), _signs(theme)[marked])
    elif theme.flat:
        share = np.minimum(1, np.abs(np.nan_to_num(shown.by_state)) / shown.limit) ** 0.5
        floor = np.array(list(SHADES))[np.ceil(share * (len(SHADES) - 1)).astype(int)]
    else:
        floor = np.full(len(cells), " ")
    kinds, prizes = board.cells[cells], board.prizes[cells]
    wall = theme.spell("█") if theme.depth == "none" else " "
    best = np.max(prizes, where=kinds == Cell.EXIT, initial=-np.inf)
    cases = [
        kinds == Cell.FLOOR,
        kinds == Cell.WALL,
        kinds == Cell.CLIFF,
        kinds == Cell.FOG,
        (prizes > 0) | (prizes == best),
    ]
    characters: list[str] = np.select(cases, [floor, wall, "C", "?", "G"], "H").tolist()
    return characters


def paint_tiles(
    canvas: Canvas,
    g: Geometry,
    board: Board,
    cells: Ints,
    shown: Shown,
    colours: list[Colour],
    agent: int | None,
) -> None:
    theme, width, middle = canvas.theme, len(g.columns), g.width // 2
    tiles: list[list[Glyph]] = []
    for character, colour in zip(_characters(board, cells, shown, theme), colours, strict=True):
        around = character if character in "█#" else " "
        tiles.append([(around, theme.faint.fg, colour, False, False)] * g.width)
        tiles[-1][middle] = (character, theme.strong.fg, colour, False, False)
    for i in np.flatnonzero(shown.route).tolist():
        tiles[i] = [(glyph[0], theme.good.fg, theme.paper, False, True) for glyph in tiles[i]]
    for i, cell in enumerate(cells.tolist() if g.fenced and g.down == 1 else ()):
        if cell in board.south_fences:
            low = LOW_WALL[theme.ascii], theme.strong.fg, colours[i], False, False
            tiles[i] = [low if glyph[0] == " " else glyph for glyph in tiles[i]]
    if agent is not None:
        tiles[agent][middle] = ("@", *theme.badge)
    gap: list[Glyph] = [(" ", None, theme.paper, False, False)] * (g.across - g.width)
    for y in range(len(g.rows)):
        row = [glyph for tile in tiles[y * width : (y + 1) * width] for glyph in tile + gap]
        canvas.put(g.left, g.top + y * g.down, row)


def paint_pixels(canvas: Canvas, g: Geometry, colours: list[Colour]) -> None:
    """Two cells to a character."""
    width = len(g.columns)
    rows = [colours[i : i + width] for i in range(0, len(colours), width)]
    rows.append([canvas.theme.paper] * width)
    for y in range(len(rows) // 2):
        pairs = zip(rows[2 * y], rows[2 * y + 1], strict=True)
        canvas.put(
            g.left,
            g.top + y,
            [("▀" if top != low else " ", top, low, False, False) for top, low in pairs],
        )
