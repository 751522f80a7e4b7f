"""A rectangle of character cells to paint on. Text is never read as markup."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, TypeVarTuple

from rich.cells import cell_len
from rich.segment import Segment

from rlplay.tui.theme import Colour, Ink, Theme, style

Glyph = tuple[str, Colour, Colour, bool, bool]  # a character, then the fields of its Ink
Span = str | tuple[str, Ink]
Line = Sequence[Span]
Args = TypeVarTuple("Args")
NEAR_A_KEY = 8  # columns. The words beside a key say what it does, so a click on them counts.


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


class Canvas:
    def __init__(self, width: int, height: int, theme: Theme) -> None:
        self.theme, self.width, self.height = theme, width, height
        blank: Glyph = (" ", None, theme.paper, False, False)
        self.rows = [[blank] * width for _ in range(height)]
        self._x = self._y = 0
        self._click_areas: list[tuple[Rect, Callable[[int, int], object], bool]] = []
        self._hover_areas: list[tuple[Rect, Callable[[int, int], str]]] = []
        self._fields: list[Rect] = []
        self.overflow: list[str] = []  # text that did not fit, for tests to find

    def part(self, x: int, y: int, width: int, height: int) -> "Canvas":
        """A part of this canvas, with its own origin and edges."""
        part = copy(self)
        part._x, part._y = self._x + x, self._y + y
        part.width = max(0, min(width, self.width - x))
        part.height = max(0, min(height, self.height - y))
        return part

    def inset(self, x: int, y: int = 0) -> "Canvas":
        return self.part(x, y, self.width - 2 * x, self.height - 2 * y)

    def bar(self, y: int) -> "Canvas":
        """One row, without its first and last column. A negative y counts from the bottom."""
        return self.part(1, y if y >= 0 else self.height + y, self.width - 2, 1)

    def put(self, x: int, y: int, glyphs: Sequence[Glyph]) -> None:
        if 0 <= y < self.height and 0 <= x < self.width:
            glyphs, row, left = glyphs[: self.width - x], self.rows[self._y + y], self._x + x
            right = left + len(glyphs)
            # Half a wide character would shift the rest of the row, so the other half goes too.
            if glyphs and not row[left][0]:
                row[left - 1] = (" ", *row[left - 1][1:])
            if glyphs and right < len(row) and not row[right][0]:
                row[right] = (" ", *row[right][1:])
            row[left:right] = glyphs

    def fill(self, colour: Colour, character: str = " ", fg: Colour = None) -> None:
        row = [(self.theme.spell(character), fg, colour, False, False)] * self.width
        for y in range(self.height):
            self.put(0, y, row)

    def invert(self) -> None:
        for y in range(self.height):
            row = self.rows[self._y + y][self._x : self._x + self.width]
            self.put(0, y, [(c, self.theme.strong.fg, bg, bold, True) for c, _, bg, bold, _ in row])

    def _spell(self, text: str) -> str:
        return text if text.isascii() else _with_room_for_vowel_signs(self.theme.spell(text))

    def _spans(self, line: Line | str) -> Iterator[tuple[str, Ink]]:
        for span in [line] if isinstance(line, str) else line:
            text, ink = (span, self.theme.text) if isinstance(span, str) else span
            yield self._spell(text), ink

    def measure(self, line: Line | str) -> int:
        return sum(cell_len(text) for text, _ in self._spans(line))

    def write(self, x: int, y: int, line: Line | str) -> int:
        """Returns the column after the text."""
        for text, (fg, bg, bold, reverse) in self._spans(line):
            characters = text if text.isascii() else columns_of(text)
            fits = 0 <= y < self.height and 0 <= x <= self.width - len(characters)
            if text.strip() and not fits:
                self.overflow.append(text)
            if 0 <= y < self.height and x >= 0:
                under = self.rows[self._y + y][self._x + x : self._x + self.width]
                pairs = zip(characters, under, strict=False)
                self.put(x, y, [(c, fg, bg or old[2], bold, reverse) for c, old in pairs])
            x += len(characters)
        return x

    def centre(self, y: int, line: Line | str) -> None:
        self.write((self.width - self.measure(line) + 1) // 2, y, line)

    def right(self, y: int, line: Line | str) -> None:
        self.write(self.width - self.measure(line), y, line)

    def first_fit(self, lines: Iterable[Line], width: int | None = None) -> Line:
        """The first of several wordings that fits, or nothing."""
        room = self.width if width is None else width
        return next((line for line in lines if self.measure(line) <= room), ())

    def shorten(self, text: str, width: int) -> str:
        text = self._spell(text)
        if cell_len(text) <= width:
            return text
        mark = "~" if self.theme.ascii else "…"
        while text and self.measure(text) >= width:
            text = text[: min(len(text) - 1, 4 * width)]
        return self._spell(text) + mark * (width > 0)

    def pad(self, text: str, width: int) -> str:
        return text + " " * (width - self.measure(text))

    def wrap(self, line: Line | str, indent: int = 0) -> list[list[Span]]:
        lines: list[list[Span]] = [[]]
        used = 0
        for text, ink in self._spans(line):
            for gap, word in re.findall(r"( *)([^ ]*)", text):
                word = self.shorten(word, self.width - indent)
                if word and used + len(gap) + cell_len(word) > self.width:
                    lines.append([" " * indent])
                    used, gap = indent, ""
                lines[-1].append((gap + word, ink))
                used += len(gap) + cell_len(word)
        return lines

    def paragraph(self, y: int, line: Line | str, indent: int = 0) -> int:
        """Wrapped text, which ends in an ellipsis if the room runs out. Returns the next row."""
        lines, room = self.wrap(line, indent), max(0, self.height - y)
        for at, spans in enumerate(lines[:room]):
            if at == room - 1 and len(lines) > room and self.width > 4:
                while self.measure([*spans, " …"]) > self.width and spans:
                    spans.pop()
                spans.append((" …", self.theme.dim))
            self.write(0, y + at, spans)
        return y + min(len(lines), room)

    def lines(self, y: int, text: str, ink: Ink) -> int:
        """A paragraph for each line of the text."""
        for line in text.splitlines():
            y = self.paragraph(y, [(line, ink)])
        return y

    def frame(self, title: Line, footer: Line = (), ink: Ink | None = None) -> "Canvas":
        """Draw a border, and return what lies inside it."""
        ink, across = ink or self.theme.border, "─" * (self.width - 2)
        self.write(0, 0, [(f"╭{across}╮", ink)])
        self.write(0, self.height - 1, [(f"╰{across}╯", ink)])
        side: list[Glyph] = [(self.theme.spell("│"), ink.fg, self.theme.paper, False, False)]
        for y in range(1, self.height - 1):
            self.put(0, y, side)
            self.put(self.width - 1, y, side)
        self.caption(0, title)
        self.caption(self.height - 1, footer)
        return self.inset(1, 1)

    def panel(self, title: str, footer: Line = (), ink: Ink | None = None) -> "Canvas":
        """A frame with a bold title. Returns its inside, with a margin on the left and right."""
        return self.frame([(title, self.theme.strong)], footer, ink).inset(1)

    @property
    def caption_width(self) -> int:
        return self.width - 5

    def caption(self, y: int, line: Line) -> None:
        if line:
            self.inset(1).write(1, y, [" ", *line, " "])

    @property
    def rect(self) -> Rect:
        return Rect(self._x, self._y, self.width, self.height)

    def reserve_for_field(self) -> None:
        """The screen puts its text field here."""
        self._fields.append(self.rect)

    @property
    def field(self) -> Rect | None:
        return self._fields[-1] if self._fields else None

    def on_click(self, action: Callable[[int, int], object], is_button: bool = False) -> None:
        self._click_areas.append((self.rect, action, is_button))

    def button(self, action: Callable[[*Args], object], *args: *Args) -> None:
        """A click anywhere on it calls `action(*args)`. A drag does not."""
        self.on_click(lambda x, y: action(*args), is_button=True)

    def on_hover(self, text_at: Callable[[int, int], str]) -> None:
        self._hover_areas.append((self.rect, text_at))

    def forget_clicks(self) -> None:
        self._click_areas.clear()

    def click(self, x: int, y: int, dragging: bool = False) -> bool:
        """Returns whether anything there takes clicks."""
        for rect, action, is_button in reversed(self._click_areas):
            if rect.holds(x, y):
                if not (dragging and is_button):
                    action(x - rect.x, y - rect.y)
                return True
        return False

    def hover_text(self, x: int, y: int) -> str:
        under = (text(x - r.x, y - r.y) for r, text in self._hover_areas if r.holds(x, y))
        return next(under, "")

    def key_at(self, x: int, y: int) -> str:
        """The word here, if it is in the colour of a key. Else the nearest such word close by."""
        row, accent = self.rows[y] if 0 <= y < self.height else [], self.theme.accent.fg
        marked = "".join(
            (c or " ")[0] if (accent in (fg, bg) if accent else bold or reverse) else " "
            for c, fg, bg, bold, reverse in row
        )
        words = [
            (max(m.start() - x, x + 1 - m.end()), m[0]) for m in re.finditer(r"[^\s─-╿]+", marked)
        ]
        distance, word = min(words, default=(0, ""))
        return word if distance <= NEAR_A_KEY else ""

    def segments(self, y: int) -> list[Segment]:
        runs = groupby(self.rows[y], key=lambda glyph: glyph[1:])
        return [Segment("".join(glyph[0] for glyph in run), style(*ink)) for ink, run in runs]

    def __str__(self) -> str:
        return "\n".join("".join(glyph[0] for glyph in row) for row in self.rows)


@lru_cache(4096)
def _with_room_for_vowel_signs(text: str) -> str:
    """Most terminals give a column to a sign such as Devanagari's ा, and Rich gives it none.

    So no-break spaces follow the word.
    """

    def padded(word: re.Match[str]) -> str:
        signs = sum(unicodedata.category(c) == "Mc" for c in word[1])
        return word[1] + word[2].ljust(signs, "\xa0")

    return re.sub(r"([^\x00-\xa0\u2010-\u2bff]+)(\xa0*)", padded, text)


def columns_of(text: str) -> list[str]:
    """One string for each column: a wide character is followed by an empty one."""
    columns: list[str] = []
    for character in text:
        if width := cell_len(character):
            columns += [character, ""][:width]
        elif columns and character not in "\u200d\ufe0f":  # terminals disagree on their width
            columns[-1 if columns[-1] else -2] += character
    return columns
