"""One cell of a grid, from four Q wedges down to a single character."""

from collections.abc import Callable
from functools import cache
from math import isnan
from typing import NamedTuple

from rlplay.core.arrays import Bools
from rlplay.core.board import Board, Cell
from rlplay.core.numbers import fit
from rlplay.core.world import ARROWS, arrow_text
from rlplay.tui.canvas import Canvas, Glyph, Line, Span
from rlplay.tui.theme import Colour, Ink
from rlplay.tui.views import Shown, show, signed

TIES = {"←↑": "↖", "↑→": "↗", "↓→": "↘", "←↓": "↙", "←→": "↔", "↑↓": "↕"}
GAP = 4  # beside the four directions


def one_sign(moves: str) -> str:
    """Up to three arrows, in one column."""
    return moves if len(moves) == 1 else TIES.get(moves, "*")


@cache
def _wedge_pattern(width: int, halves: int, rows: int) -> list[list[tuple[int, int]]]:
    """The direction that owns the top and bottom half of each character."""

    def owner(x: int, half: int) -> int:
        if half >= halves:
            return GAP
        east, south = (x + 0.5) / width - 0.5, (half + 0.5) / halves - 0.5
        if abs(east) > abs(south):
            return 1 if east > 0 else 3
        return 2 if south > 0 else 0

    return [[(owner(x, 2 * y), owner(x, 2 * y + 1)) for x in range(width)] for y in range(rows)]


@cache
def _background(
    width: int, halves: int, rows: int, colours: tuple[Colour, ...], blocks: bool
) -> list[list[Glyph]]:
    def glyph(top: Colour, bottom: Colour) -> Glyph:
        return (
            ("▀", top, bottom, False, False)
            if blocks and top != bottom
            else (" ", None, top, False, False)
        )

    pattern = _wedge_pattern(width, halves, rows)
    return [[glyph(colours[top], colours[bottom]) for top, bottom in row] for row in pattern]


def paint_background(canvas: Canvas, height: int, colours: list[Colour]) -> None:
    """A colour for each direction. A row beyond `height` is the gap, which can be half a row."""
    theme = canvas.theme
    halves = 2 * height + (canvas.height > height and theme.blocks and not theme.flat)
    rows = _background(canvas.width, halves, canvas.height, (*colours, theme.paper), theme.blocks)
    for y, row in enumerate(rows):
        canvas.put(0, y, row)


class CellText(NamedTuple):
    """What is written on one cell."""

    canvas: Canvas
    board: Board
    shown: Shown
    i: int  # its place in `shown`
    cell: int
    agent: bool
    fresh: int | None  # the action whose number has just been updated
    symbol: Callable[[int], str] | None  # of an action; None where there are no actions

    def paint(self, wedges: bool, bare: bool) -> None:
        kind = self.board.cells[self.cell]
        if kind == Cell.WALL:
            if self.canvas.theme.depth == "none":
                self.canvas.fill(None, "█")
        elif kind == Cell.FOG:
            self.canvas.centre((self.canvas.height - 1) // 2, [("?", self.canvas.theme.border)])
        elif bare and kind != Cell.CLIFF and self.shown.arrows is None:
            self._bare()
        elif kind != Cell.FLOOR:
            self._prize(kind == Cell.CLIFF)
        elif wedges:
            self._wedges()
        else:
            self._floor()

    @property
    def _marker(self) -> Span:
        return (
            " @ "
            if self.canvas.width >= 13
            else "@@"
            if self.canvas.width % 2 == 0 and self.canvas.width > 6
            else "@",
            self.canvas.theme.badge,
        )

    def _mark(self, width: int) -> Line:
        mark, theme = self.board.marks.get(self.cell, ""), self.canvas.theme
        text = self.canvas.shorten(mark, width) if width > 1 else mark[:width]
        return [
            (
                text,
                theme.accent._replace(reverse=True) if self.cell in self.board.lit else theme.faint,
            )
        ]

    def _number(self, width: int) -> str:
        return self._figure(self.shown.by_state[self.i], width)

    def _figure(self, x: float, width: int) -> str:
        """Zeros are kept small, so that what has been learned stands out."""
        return "" if isnan(x) else "0" if x == 0 else show(x, self.shown.scale, min(width, 7))

    def _arrows(self, marked: Bools, width: int) -> str:
        """Where every move ties there is no preference to show."""
        actions = [a for a, on in enumerate(marked) if on]
        moves = arrow_text([a in actions for a in self.board.compass])
        if len(moves) == 4 or not actions:
            return "." if self.canvas.theme.ascii else "·"
        text = moves or (self.symbol(actions[0]) if self.symbol else "")
        return text if len(text) <= width else one_sign(moves) if moves else text[:width]

    def _policy(self, width: int) -> list[Span]:
        shown, theme = self.shown, self.canvas.theme
        if shown.arrows is None:
            return []
        if shown.right is None or not shown.wrong[self.i]:
            arrows = self._arrows(shown.arrows[self.i], width)
            if shown.route[self.i]:
                return [(arrows.center(min(3, width)), theme.good._replace(reverse=True))]
            return [(arrows, theme.strong)]
        ours, right = (self._arrows(marked[self.i], 3) for marked in (shown.arrows, shown.right))
        cross = ("✗", theme.accent)
        forms: list[Line] = [
            [cross, (ours, theme.strong), (f" ({right})", theme.faint)],
            [cross, (ours, theme.strong)],
            [cross],
        ]
        return list(self.canvas.first_fit(forms, width))

    def _bare(self) -> None:
        """Just the number, which stands out where the agent is."""
        canvas, theme = self.canvas, self.canvas.theme
        text = self._number(canvas.width - 1) if self.symbol else ""
        canvas.centre(
            (canvas.height - 1) // 2, [(text or "@", theme.badge)] if self.agent else text
        )

    def _wedges(self) -> None:
        canvas, shown, theme = self.canvas, self.shown, self.canvas.theme
        assert shown.by_action is not None
        middle, room = (canvas.height - 1) // 2, min(6, (canvas.width - 1) // 2)
        best = [shown.arrows is not None and shown.arrows[self.i, a] for a in self.board.compass]
        roomy = canvas.height >= 5 and canvas.width >= 2 * room + 5
        for d, a in enumerate(self.board.compass):
            leads = best[d] and not all(best)
            ink = theme.accent if a == self.fresh else theme.strong if leads else theme.faint
            text = self._figure(shown.by_action[self.i, a], room)
            text = text.center(3) if len(text) == 1 else text
            arrow = ARROWS[d] * bool(leads)
            if d % 2 == 0:
                y = 0 if d == 0 else canvas.height - 1
                canvas.centre(y, [(text, ink._replace(bold=leads))])
                if roomy:
                    canvas.centre(y + 1 - d, [(arrow, theme.strong)])
            else:
                words = [text, arrow] if roomy and leads else [text]
                line = [(" ".join(words[:: d - 2]), ink._replace(bold=leads))]
                canvas.right(middle, line) if d == 1 else canvas.write(0, middle, line)
        if not roomy and shown.arrows is not None and not all(best):
            canvas.right(
                0, [(self._arrows(shown.arrows[self.i], (canvas.width - room) // 2), theme.strong)]
            )
        canvas.write(0, 0, self._mark((canvas.width - room) // 2))
        if self.agent:
            canvas.centre(
                middle, [self._marker if canvas.width > 2 * room + 1 else ("@", theme.badge)]
            )

    def _floor(self) -> None:
        canvas, shown, theme = self.canvas, self.shown, self.canvas.theme
        width, ink = canvas.width, theme.text if self.fresh is None else theme.accent
        numbered = shown.view != "policy"
        if canvas.height == 1:
            self._one_line(numbered)
            return
        lines: list[Line] = [[(self._number(width - 1), ink)]] if numbered else []
        if shown.true is not None:
            lines.append(
                canvas.first_fit(
                    [
                        [("true " + fit(shown.true[self.i], 6), theme.faint)],
                        [(f"({fit(shown.true[self.i], width - 2)})", theme.faint)],
                    ]
                )
            )
        if policy := self._policy(width - 2 * (self.agent and canvas.height <= len(lines) + 1)):
            lines.append(policy)
        self._stack(lines)

    def _stack(self, lines: list[Line]) -> None:
        """Centre the lines, with the agent above them if there is room, or else beside the last."""
        canvas, theme = self.canvas, self.canvas.theme
        top = (canvas.height - len(lines) + 1) // 2
        if self.agent and not top:
            lines[-1] = canvas.first_fit([[("@", theme.badge), " ", *lines[-1]], [self._marker]])
        for y, line in enumerate(lines, top):
            canvas.centre(y, line)
        first = 2 * self.agent if top else canvas.measure(lines[0])
        canvas.write(0, 0, self._mark(max(0, (canvas.width - first) // 2 - (not top))))
        if self.agent and top:
            canvas.centre(top - 1, [self._marker])

    def _one_line(self, numbered: bool) -> None:
        canvas, theme, width = self.canvas, self.canvas.theme, self.canvas.width
        marks = self._policy(1 if numbered else width)
        if self.agent:
            marks = [("@", theme.badge)]
        number = self._number(width - 1 - (width >= 6)) if numbered else ""
        line = [(number, theme.text if self.fresh is None else theme.accent), *(marks or [" "])]
        canvas.right(0, line) if numbered else canvas.centre(0, line[: 1 + len(marks)])

    def _prize(self, cliff: bool) -> None:
        canvas, theme, width = self.canvas, self.canvas.theme, self.canvas.width
        prize = float(self.board.prizes[self.cell])
        pays = signed(prize, 4)
        if len(pays) >= width:
            pays = fit(prize, width - (width > 2)) or ("C" if cliff else "+" if prize > 0 else "-")
        if cliff and width < 5:
            pays = "C"
        learned = self.shown.by_action is not None or self.shown.view != "policy"
        number = self._number(width - 1) if self.symbol and learned and not cliff else ""
        if canvas.height == 1:
            text = number if self.shown.arrows is None and number else pays
            canvas.centre(0, [("@", theme.badge)] if self.agent else [(text, theme.strong)])
            return
        word = "cliff" if cliff else "exit"
        head: list[Line] = [
            [(word + " ", theme.faint), (pays, theme.strong)],
            [(pays, theme.strong)],
        ]
        named = self.cell in self.board.marks and canvas.height == 2  # the name needs the corner
        lines = [head[-1] if named else canvas.first_fit(head, width - 1) or head[-1]]
        if not number and len(lines[0]) == 1 and len(word) < width:
            lines.insert(0, [(word, theme.faint)])
        if number:
            ink: Ink = theme.faint if self.fresh is None else theme.accent
            lines.append([(number, ink)])
        self._stack(lines)
