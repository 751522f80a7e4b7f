"""Turns what Textual has composed into cells, in the colours and characters of this terminal."""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain

from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from rlplay.core.errors import printable
from rlplay.tui.canvas import Canvas, Glyph, columns_of
from rlplay.tui.layout import LEAST
from rlplay.tui.theme import Colour, Theme, make_theme


@cache
def _own_colours(theme: Theme) -> dict[Colour, Colour]:
    """The style sheet uses true colours. A terminal with fewer gets the theme's own choice."""
    full = make_theme(light=theme.light).widget_colours
    return {full[role]: colour for role, colour in theme.widget_colours.items()}


def _colour(colour: Color | None, theme: Theme, default: Colour) -> Colour:
    if colour is None or colour.is_default or theme.depth == "none":
        return default
    return _own_colours(theme).get(colour.name, colour.name)


@lru_cache(2**14)
def _glyphs(segment: Segment, theme: Theme) -> list[Glyph]:
    text, style = segment.text, segment.style or Style()
    text = text if text.replace("\xa0", " ").isprintable() else printable(text)
    fg, bg = _colour(style.color, theme, None), _colour(style.bgcolor, theme, theme.paper)
    reverse = bool(style.reverse)
    if theme.depth == "none" and style.bgcolor:  # a selection, or a cursor
        reverse |= style.bgcolor.name == make_theme(light=theme.light).accent.fg
    characters = text if text.isascii() else columns_of(text)
    if theme.ascii:
        characters = [(theme.spell(c) or " ")[0] for c in characters]
    return [(c, fg, bg, bool(style.bold), reverse) for c in characters]


def frame_of(lines: Iterable[Iterable[Segment]], width: int, height: int, theme: Theme) -> Canvas:
    frame = Canvas(width, height, theme)
    for y, line in enumerate(lines):
        frame.put(0, y, list(chain.from_iterable(_glyphs(segment, theme) for segment in line)))
    return frame


def too_small(width: int, height: int, theme: Theme) -> Canvas:
    frame = Canvas(width, height, theme)
    frame.paragraph(
        max(0, height // 2 - 2),
        f"This terminal is {width}x{height}, and rlplay needs "
        f"{LEAST[0]}x{LEAST[1]}. Enlarge it, or press q to quit.",
    )
    return frame
