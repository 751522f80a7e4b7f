"""A grid whose cells have no room for a number: an arrow on a colour, or only the colour."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Ints
from rlplay.core.board import Board, Terrain
from rlplay.core.world import arrow_text
from rlplay.lab.views import Shown
from rlplay.tui.canvas import Canvas, Glyph
from rlplay.tui.pictures.cell import one_sign
from rlplay.tui.pictures.geometry import Geometry
from rlplay.tui.pictures.sprites import Sprite
from rlplay.tui.pictures.terrain import SIGNS
from rlplay.tui.theme import Colour, Theme

LOW_WALL = "▁_"  # with no row of its own, a south wall runs along the bottom of its cell
SHADES = " .:+*%"


@cache
def _signs(theme: Theme, ways: int) -> NDArray[np.str_]:
    """A character for each set of best directions, of which each has a bit."""
    sets = (arrow_text([bool(bits >> d & 1) for d in range(ways)]) for bits in range(2**ways))
    return np.array(
        [theme.spell(one_sign(x, theme, ways > 4)) if 0 < len(x) < ways else " " for x in sets]
    )


def _characters(board: Board, cells: Ints, shown: Shown, theme: Theme) -> list[str]:
    if shown.arrows is not None:
        ways = len(board.compass)
        marked = shown.arrows[:, board.compass] @ (1 << np.arange(ways))
        floor = np.where(shown.wrong, theme.spell("✗"), _signs(theme, ways)[marked])
    elif theme.flat:
        share = np.minimum(1, np.abs(np.nan_to_num(shown.by_state)) / shown.limit) ** 0.5
        floor = np.array(list(SHADES))[np.ceil(share * (len(SHADES) - 1)).astype(int)]
    else:
        floor = np.full(len(cells), " ")
    kinds = board.terrain[cells]
    for terrain, signs in SIGNS.items():
        if terrain != Terrain.WALL or theme.depth == "none":
            is_free = floor == " " if terrain == Terrain.MUD else True
            floor[(kinds == terrain) & is_free] = signs[theme.ascii]
        else:
            floor[kinds == terrain] = " "
    characters: list[str] = floor.tolist()
    return characters


def paint_tiles(
    canvas: Canvas,
    g: Geometry,
    board: Board,
    cells: Ints,
    shown: Shown,
    colours: list[Colour],
    sprites: dict[int, Sprite],
) -> None:
    theme, width, middle = canvas.theme, len(g.columns), g.width // 2
    tiles: list[list[Glyph]] = []
    inks = dict.fromkeys("★○GHEC", theme.paints["label"]) | {"▒": theme.paints["edge"]}
    for character, colour in zip(_characters(board, cells, shown, theme), colours, strict=True):
        around, ink = character if character in "█#▒" else " ", inks.get(character, theme.strong.fg)
        colour = theme.paints["dark"] if character in "○▒HEC" else colour
        tiles.append([(around, ink, colour, False, False)] * g.width)
        tiles[-1][middle] = (character, ink, colour, False, False)
    for i, cell in enumerate(cells.tolist() if g.fenced and g.down == 1 else ()):
        if cell in board.south_fences:
            low = LOW_WALL[theme.ascii], theme.strong.fg, colours[i], False, False
            tiles[i] = [low if glyph[0] == " " else glyph for glyph in tiles[i]]
    for cell, sprite in sprites.items():
        for i in np.flatnonzero(cells == cell).tolist():
            _, ink = sprite.badge(theme)
            tiles[i] = [(c, *ink) for c in theme.spell(sprite.sign).center(g.width)]
    gap: list[Glyph] = [(" ", None, theme.paper, False, False)] * (g.across - g.width)
    for y in range(len(g.rows)):
        row = [glyph for tile in tiles[y * width : (y + 1) * width] for glyph in tile + gap]
        canvas.put(g.left, g.top + y * g.down, row)


def paint_pixels(canvas: Canvas, left: int, top: int, width: int, colours: list[Colour]) -> None:
    """Two pixels to a character."""
    rows = [colours[i : i + width] for i in range(0, len(colours), width)]
    rows.append([canvas.theme.paper] * width)
    for y in range(len(rows) // 2):
        pairs = zip(rows[2 * y], rows[2 * y + 1], strict=True)
        canvas.put(
            left,
            top + y,
            [("▀" if high != low else " ", high, low, False, False) for high, low in pairs],
        )
