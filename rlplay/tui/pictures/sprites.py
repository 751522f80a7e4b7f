"""Small figures, drawn with two pixels to a character."""

from functools import cache
from typing import NamedTuple

from rlplay.tui.canvas import Canvas, Span
from rlplay.tui.theme import Colour, Ink, Theme

# Rows of pixels: # is the figure, o is an eye or a window, w is bright and p is a passenger.
Art = tuple[str, ...]


class Sprite(NamedTuple):
    sign: str  # for where there is no room for pixels
    colour: str  # a key of `Theme.paints`
    sizes: tuple[Art, ...]  # the largest first
    name: str = ""

    def badge(self, theme: Theme, width: int = 1) -> tuple[str, Ink]:
        ink = theme.badge._replace(bg=theme.paints[self.colour])
        return self.sign.center(3 if width >= 3 else 1), ink

    def fitting(self, canvas: Canvas, width: int, height: int) -> Art:
        """The largest that fits in so many characters, or none."""
        sizes = () if canvas.theme.ascii else self.sizes
        return next((art for art in sizes if len(art[0]) <= width and len(art) <= 2 * height), ())


def _sprite(sign: str, colour: str, *sizes: str, name: str = "") -> Sprite:
    return Sprite(sign, colour, tuple(tuple(art.split()) for art in sizes), name)


PLAYER = _sprite(
    "☻",
    "player",
    ".###. #o#o# .###. ##### .###. .#.#.",
    ".###. #o#o# .###. .#.#.",
    ".##. #oo# #### #..#",
)
STARTLED = _sprite(
    "☻",
    "player",
    ".###. #o#o# .#o#. ##### .###. #...#",
    ".###. #o#o# .#o#. #...#",
    ".##. #oo# #### .##.",
)
TAXI = _sprite(
    "☻",
    "player",
    "....w.... ..#####.. ..#o#o#.. ######### ######### .ww...ww.",
    ".#####. .#o#o#. ####### .w...w.",
    ".###. .#o#. ##### .w.w.",
    name="taxi",
)
FULL_TAXI = TAXI._replace(
    sizes=tuple(tuple(row.replace("o", "p") for row in art) for art in TAXI.sizes)
)
PASSENGER = _sprite(
    "P", "passenger", "..#.. ##### ..#.. ..#.. .#.#. .#.#.", ".#. ### .#. #.#", name="passenger"
)
FLAG = _sprite("D", "flag", "w##. w### w##. w... w... w...", "w## w## w.. w..", name="destination")


# For the chase, whose sprites are square.
RUNNER = _sprite(
    "☻",
    "player",
    "..###.. .#o#o#. ..###.. ####### ..###.. ..#.#.. .##.##.",
    ".###. #o#o# .###. ##### .#.#.",
    ".#. ### #.#",
)
GHOST = _sprite(
    "∩",
    "ghost",
    "..###.. .#####. #ww#ww# #wo#wo# ####### ####### #.#.#.#",
    ".###. ##### #w#w# ##### #.#.#",
    "w#w ### #.#",
)


def palette(theme: Theme, colour: Colour) -> dict[str, Colour]:
    paints = theme.paints
    return {"#": colour, "o": theme.paper, "w": theme.strong.fg, "p": paints["passenger"]}


@cache
def _characters(art: Art, colour: str, theme: Theme) -> list[tuple[int, int, Span]]:
    """They are bold, so that a line or a trail takes them for text and leaves them whole."""
    colours = palette(theme, theme.paints[colour])
    clear = "." if theme.blocks else ".o"  # with no colours, the eyes are gaps
    spans: list[tuple[int, int, Span]] = []
    for y in range(len(art) // 2):
        for x, (top, low) in enumerate(zip(art[2 * y], art[2 * y + 1], strict=True)):
            if top not in clear and low not in clear:
                spans.append(
                    (x, y, ("▀" if theme.blocks else "█", Ink(colours[top], colours[low], True)))
                )
            elif top not in clear:
                spans.append((x, y, ("▀", Ink(colours[top], bold=True))))
            elif low not in clear:
                spans.append((x, y, ("▄", Ink(colours[low], bold=True))))
    return spans


def paint_sprite(canvas: Canvas, left: int, top: int, sprite: Sprite, art: Art) -> None:
    for x, y, span in _characters(art, sprite.colour, canvas.theme):
        canvas.write(left + x, top + y, [span])
