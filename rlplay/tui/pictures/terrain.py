"""The look of each kind of ground. None of its colours is on a scale of values."""

from functools import cache

from rlplay.core.board import Board, Terrain
from rlplay.tui.canvas import Canvas, Glyph
from rlplay.tui.theme import Colour, Ink, Theme

# For a cell of one character: its sign, and its sign in ASCII.
SIGNS = {
    Terrain.WALL: "█#",
    Terrain.CLIFF: "▒C",
    Terrain.GOAL: "★G",
    Terrain.HOLE: "○H",
    Terrain.EXIT: "○E",
    Terrain.FOG: "??",
    Terrain.MUD: "≈~",
}


@cache
def word(terrain: int) -> str:
    return Terrain(terrain).name.lower()


def colour(terrain: Terrain, theme: Theme) -> Colour:
    return theme.paints["hole" if terrain == Terrain.EXIT else word(terrain)]


def _pixel(terrain: Terrain, x: int, y: int, width: int, height: int) -> str:
    if terrain == Terrain.CLIFF:  # a rough edge, and darkness under it
        depth = (y + x % 2) * 5 / max(5, height)
        return "edge" if depth < 1 else "cliff" if depth < 2 else "shade" if depth < 3 else "dark"
    if terrain == Terrain.GOAL:
        return "goal"
    east, south = (2 * x + 1) / width - 1, (2 * y + 1) / height - 1
    return "dark" if abs(east) ** 2.5 + abs(south) ** 2.5 < 0.85 else "hole"


@cache
def _rows(terrain: Terrain, width: int, height: int, theme: Theme) -> list[list[Glyph]]:
    paints = theme.paints
    if theme.blocks and not theme.flat and height > 1:

        def glyph(x: int, y: int) -> Glyph:
            top, low = (paints[_pixel(terrain, x, 2 * y + i, width, 2 * height)] for i in (0, 1))
            return " " if top == low else "▀", top, low, False, False

        return [[glyph(x, y) for x in range(width)] for y in range(height)]
    lines, ink, paper = [" " * width] * height, paints["label"], paints["dark"]
    if terrain == Terrain.CLIFF:
        lines[0], ink = (
            ("V" if height > 1 else " ") * width if theme.ascii else "▒" * width,
            paints["edge"],
        )
    elif terrain == Terrain.GOAL:
        paper = paints["goal"]
    elif width >= 9 and height > 1:
        lines = ["(" + " " * (width - 2) + ")"] * height
    return [[(c, ink, paper, False, False) for c in line] for line in lines]


def paint_ground(canvas: Canvas, terrain: Terrain) -> None:
    """Of a cliff or an exit."""
    for y, row in enumerate(_rows(terrain, canvas.width, canvas.height, canvas.theme)):
        canvas.put(0, y, row)


def write_if_clear(canvas: Canvas, x: int, y: int, text: str, ink: Ink, margin: int = 0) -> bool:
    """Only where no text lies within `margin` columns."""
    if not (0 <= y < canvas.height and 0 <= x <= canvas.width - len(text)):
        return False
    left, top, *_ = canvas.rect
    end = min(canvas.width, x + len(text) + margin)
    under = canvas.rows[top + y][left + max(0, x - margin) : left + end]
    if is_clear := all(glyph[0] == " " or (glyph[0] == "▀" and not glyph[3]) for glyph in under):
        character, upper_half, *_ = canvas.rows[top + y][left + x]
        canvas.write(x, y, [(text, ink._replace(bg=upper_half) if character == "▀" else ink)])
    return is_clear


def paint_texture(canvas: Canvas, board: Board, cell: int, named: bool) -> None:
    """Mud, ice and wind, in the room that a floor's numbers leave."""
    paints, right, bottom = canvas.theme.paints, canvas.width - 1, canvas.height - 1
    is_mud = board.terrain.item(cell) == Terrain.MUD
    row, column = divmod(cell, board.shape[1])
    if is_mud or (board.icy and (column + 2 * row) % 5 == 1):  # on every cell, it would be clutter
        name, sign, ink = (
            ("mud", "≈", Ink(paints["ripple"])) if is_mud else ("ice", "╱", Ink(paints["ice"]))
        )
        for y in (bottom, 0) if bottom and (named or is_mud) else ():
            if write_if_clear(canvas, 0, y, name, ink, margin=1):
                break
        for x, y in ((right - 1, 0), (right - 1, bottom), (0, 0))[: 1 + 2 * is_mud]:
            if not write_if_clear(canvas, x, y, sign * 2, ink, margin=1):
                write_if_clear(canvas, x + bool(x), y, sign, ink, margin=1)
    if board.is_windy and (gust := abs(board.wind.item(column))):
        for x in (0, right)[:gust]:
            for y in range(canvas.height):
                write_if_clear(canvas, x, y, "┊", Ink(paints["wind"]))
