"""Turns a canvas into the fewest bytes that bring the terminal up to date."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby

from rich.cells import cell_len
from rich.color import Color

from rlplay.tui.canvas import Canvas, Glyph
from rlplay.tui.theme import DEPTHS, Colour

SHORT_GAP = 4  # unchanged cells that are cheaper to send again than to jump over
ALPHABETS_AND_SYMBOLS = re.compile(
    "[ -\u052f\u2010-\u2bff]+"
)  # Latin to Cyrillic; arrows, lines, dots


@cache
def _code(colour: Colour, foreground: bool, depth: str) -> str:
    parsed = Color.default() if colour is None else Color.parse(colour).downgrade(DEPTHS[depth])
    return ";".join(parsed.get_ansi_codes(foreground))


class FrameDiff:
    def __init__(self) -> None:
        self._shown: list[list[Glyph]] = []

    def forget(self) -> None:
        """The terminal's contents are no longer known."""
        self._shown = []

    def update(self, canvas: Canvas) -> str:
        shown, self._shown = self._shown, canvas.rows
        return difference(shown, canvas)


def difference(shown: list[list[Glyph]], canvas: Canvas, top: int = 0) -> str:
    """`shown` is empty if it is not known. `top` is the terminal's row where both begin."""
    depth, out = canvas.theme.depth, []
    if not shown or (len(shown), len(shown[0])) != (canvas.height, canvas.width):
        shown = [[] for _ in canvas.rows]
    current_fg: Colour = None  # the terminal's present style
    current_bg: Colour = None
    current_bold = current_reverse = False
    for y in _bars_first(canvas.height):
        for first, glyphs in _writes(shown[y], canvas.rows[y]):
            out.append(f"\x1b[{top + y + 1};{first + 1}H")
            for character, fg, bg, bold, reverse in glyphs:
                codes = []
                if character != " " or reverse:  # a space shows neither colour nor weight
                    if fg != current_fg:
                        codes.append(_code(fg, True, depth))
                    if bold != current_bold:
                        codes.append("1" if bold else "22")
                    current_fg, current_bold = fg, bold
                if bg != current_bg:
                    codes.append(_code(bg, False, depth))
                if reverse != current_reverse:
                    codes.append("7" if reverse else "27")
                current_bg, current_reverse = bg, reverse
                out.append(f"\x1b[{';'.join(codes)}m{character}" if codes else character)
    return f"\x1b[0m{''.join(out)}\x1b[0m" if out else ""


def _bars_first(height: int) -> list[int]:
    """The top row and the bottom two show what a key did, so they are sent first."""
    return sorted(range(height), key=lambda y: 0 < y < height - 2)


@lru_cache(4096)
def _is_plain(character: str) -> bool:
    """Whether every terminal gives it one column."""
    return bool(ALPHABETS_AND_SYMBOLS.fullmatch(character)) and cell_len(character) == 1


def _writes(old: list[Glyph], new: list[Glyph]) -> Iterator[tuple[int, list[Glyph]]]:
    """Each is a column, and what to write from there."""
    if old == new:
        return
    if not all(map(_is_plain, {glyph[0] for glyph in old + new})):
        yield from _word_by_word(new)
    elif old:
        yield from ((first, new[first:stop]) for first, stop in _changes(old, new))
    else:
        yield 0, new


def _word_by_word(row: list[Glyph]) -> Iterator[tuple[int, list[Glyph]]]:
    """Terminals disagree on the width of some text, such as Devanagari and emoji.

    So the row is first blanked, and each word is then put at its own column. A word that is wider
    than expected moves nothing else.
    """
    yield 0, [(" ", *glyph[1:]) for glyph in row]
    x = 0
    for _, run in groupby(row, lambda glyph: (glyph[0] in (" ", "\xa0"), _is_plain(glyph[0]))):
        word = list(run)
        if word[0][0] not in (" ", "\xa0"):
            yield x, word
        x += len(word)


def _changes(old: list[Glyph], new: list[Glyph]) -> list[list[int]]:
    spans: list[list[int]] = []
    for x, (before, after) in enumerate(zip(old, new, strict=True)):
        if before != after:
            if spans and x - spans[-1][1] <= SHORT_GAP:
                spans[-1][1] = x + 1
            else:
                spans.append([x, x + 1])
    return spans
