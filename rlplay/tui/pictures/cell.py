"""One cell of a grid, from four Q wedges down to a single character."""

from collections.abc import Callable
from functools import cache
from math import isnan
from typing import NamedTuple

from rlplay.core.arrays import Bools
from rlplay.core.board import Board, Cell, Terrain
from rlplay.core.numbers import fit
from rlplay.core.world import ARROWS, KING_OFFSETS, arrow_text
from rlplay.lab.views import Shown, show, signed
from rlplay.tui.canvas import Canvas, Glyph, Line, Span
from rlplay.tui.pictures.sprites import FLAG, Sprite, paint_sprite
from rlplay.tui.pictures.terrain import SIGNS, paint_ground, paint_texture, word
from rlplay.tui.theme import Colour, Ink, Theme

TIES = {"←↑": "↖", "↑→": "↗", "↓→": "↘", "←↓": "↙", "←→": "↔", "↑↓": "↕"}
SLASHES = {"↗": "/", "↙": "/", "↖": "\\", "↘": "\\"}
GAP = 4  # beside the four directions


def one_sign(moves: str, theme: Theme, has_diagonals: bool) -> str:
    """Several arrows, in one column. With diagonals, a sign for a tie would look like a move."""
    if has_diagonals:
        return SLASHES.get(moves[0], moves[0]) if theme.ascii else moves[0]
    return moves if len(moves) == 1 else "*" if theme.ascii else TIES.get(moves, "*")


def thirds(canvas: Canvas) -> list[Canvas]:
    """A part of the cell for each of a king's moves, and then the middle."""
    x, y = ([round(size * k / 3) for k in range(4)] for size in (canvas.width, canvas.height))
    places = ((down + 1, right + 1) for down, right in (*KING_OFFSETS, (0, 0)))
    return [canvas.part(x[j], y[i], x[j + 1] - x[j], y[i + 1] - y[i]) for i, j in places]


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


def paint_background(canvas: Canvas, height: int, colours: list[Colour], gap: Colour) -> None:
    """A colour for each direction. A row beyond `height` is the gap, which can be half a row."""
    theme = canvas.theme
    halves = 2 * height + (canvas.height > height and theme.blocks and not theme.flat)
    rows = _background(canvas.width, halves, canvas.height, (*colours, gap), theme.blocks)
    for y, row in enumerate(rows):
        canvas.put(0, y, row)


class CellText(NamedTuple):
    """What is written on one cell."""

    canvas: Canvas
    board: Board
    shown: Shown
    i: int  # its place in `shown`
    cell: int
    sprite: Sprite | None  # what stands on it
    may_cover: bool  # whether the sprite may hide the numbers, which another panel shows
    fresh: int | None  # the action whose number has just been updated
    symbol: Callable[[int], str] | None  # of an action; None where there are no actions

    def paint(self, by_action: bool, bare: bool) -> None:
        canvas, kind = self.canvas, self.board.terrain.item(self.cell)
        if kind == Terrain.WALL:
            if canvas.theme.depth == "none":
                canvas.fill(None, "█")
        elif kind == Terrain.FOG:
            canvas.centre((canvas.height - 1) // 2, [("?", canvas.theme.behind)])
        elif kind not in (Terrain.FLOOR, Terrain.MUD):
            self._prize(Terrain(kind), bare)
        elif bare and self.shown.arrows is None:
            self._bare()
        else:
            if self.board.ride and self.sprite and self.may_cover and canvas.height > 1:
                name = canvas.first_fit([[(self.sprite.name, canvas.theme.strong)]])
                self._stack([name])
            elif not by_action:
                self._floor()
            elif self.board.has_diagonals:
                self._eight()
            elif canvas.width >= 9:
                self._wedges()
            else:
                self._list()
            has_texture = kind == Terrain.MUD or self.board.icy or self.board.is_windy
            if has_texture and not (bare or self.sprite):
                paint_texture(canvas, self.board, self.cell, named=not by_action)

    def _badge(self, width: int = 1) -> list[Span]:
        return [self.sprite.badge(self.canvas.theme, width)] if self.sprite else []

    def _paint_mark(self, width: int) -> None:
        mark, theme = self.board.marks.get(self.cell), self.canvas.theme
        if mark and width > 0:
            is_exit = self.board.cells.item(self.cell) == Cell.EXIT
            text = self.canvas.shorten(mark, width) if width > 1 else mark[0]
            self.canvas.write(
                0, 0, [(text, Ink(theme.paints["label"]) if is_exit else theme.faint)]
            )

    def _number(self, width: int) -> str:
        return self._figure(self.shown.by_state[self.i], width)

    def _figure(self, x: float, width: int) -> str:
        """Zeros are kept small, so that what has been learned stands out."""
        return "" if isnan(x) else "0" if x == 0 else show(x, self.shown.scale, min(width, 7))

    def _arrows(self, marked: Bools, width: int) -> str:
        """Where every move ties there is no preference to show."""
        actions = [a for a, on in enumerate(marked) if on]
        moves = arrow_text([a in actions for a in self.board.compass])
        if len(moves) == len(self.board.compass) or not actions:
            return "." if self.canvas.theme.ascii else "·"
        text = moves or (self.symbol(actions[0]) if self.symbol else "")
        if self.board.has_diagonals:  # as many of the best as fit
            some = (moves[:k] for k in range(len(moves), 0, -1))
            text = next((x for x in some if self.canvas.measure(x) <= width), "")
            return text or one_sign(moves, self.canvas.theme, True)
        if len(text) <= width or moves:
            return text if len(text) <= width else one_sign(moves, self.canvas.theme, False)
        return first if len(first := text.split()[0]) <= width else ""

    def _policy(self, width: int) -> list[Span]:
        shown, theme = self.shown, self.canvas.theme
        if shown.arrows is None:
            return []
        if shown.right is None or not shown.wrong[self.i]:
            return [(self._arrows(shown.arrows[self.i], width), theme.strong)]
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
            (canvas.height - 1) // 2,
            [(text or self.sprite.sign, theme.badge)] if self.sprite else text,
        )

    def _list(self) -> None:
        """A line for each direction, where a cell is too narrow for wedges."""
        canvas, shown, theme = self.canvas, self.shown, self.canvas.theme
        assert shown.by_action is not None
        best = [shown.arrows is not None and shown.arrows[self.i, a] for a in self.board.compass]
        for d, a in enumerate(self.board.compass):
            leads = bool(best[d]) and not all(best)
            ink = theme.accent if a == self.fresh else theme.strong if leads else theme.faint
            number = self._figure(shown.by_action[self.i, a], 5)
            ink = (theme.badge if self.sprite else ink)._replace(bold=leads)
            sign = self.sprite.sign if self.sprite and not d and canvas.width > 6 else ""
            canvas.write(
                0, d, [((ARROWS[d] + sign).ljust(canvas.width - 5) + number.rjust(5), ink)]
            )

    def _eight(self) -> None:
        """A number for each of a king's moves, around the agent or the best moves."""
        shown, theme, (*parts, middle) = self.shown, self.canvas.theme, thirds(self.canvas)
        assert shown.by_action is not None
        for a, part in enumerate(parts):
            leads = shown.arrows is not None and shown.arrows[self.i, a]
            leads = leads and shown.arrows is not None and not shown.arrows[self.i].all()
            ink = theme.accent if a == self.fresh else theme.strong if leads else theme.faint
            number = self._figure(shown.by_action[self.i, a], (self.canvas.width - 2) // 3)
            line, y = [(number, ink._replace(bold=bool(leads)))], (part.height - 1) // 2
            match KING_OFFSETS[a][1] * (self.canvas.width < 17):  # outwards, to keep them apart
                case -1:
                    part.write(0, y, line)
                case 0:
                    part.centre(y, line)
                case 1:
                    part.right(y, line)
        room = max(1, middle.width - 2)
        middle.centre((middle.height - 1) // 2, self._badge(room) or self._policy(room))

    def _wedges(self) -> None:
        canvas, shown, theme = self.canvas, self.shown, self.canvas.theme
        assert shown.by_action is not None
        middle, room = (canvas.height - 1) // 2, min(6, (canvas.width - 1) // 2)
        best = [shown.arrows is not None and shown.arrows[self.i, a] for a in self.board.compass]
        roomy = canvas.height >= 5 and canvas.width >= 2 * room + 5
        art = (
            self.sprite.fitting(canvas, canvas.width - 10, canvas.height - 2) if self.sprite else ()
        )
        if self.sprite and art:
            room, roomy = min(room, (canvas.width - len(art[0])) // 2), False
            left, top = (canvas.width - len(art[0]) + 1) // 2, (canvas.height - len(art) // 2) // 2
            paint_sprite(canvas, left, top, self.sprite, art)
        elif self.may_cover and self._stand([]):
            return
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
                0,
                [
                    (
                        self._arrows(shown.arrows[self.i], (canvas.width - room - 1) // 2),
                        theme.strong,
                    )
                ],
            )
        self._paint_mark((canvas.width - room) // 2)
        if self.sprite and not art:
            canvas.centre(middle, self._badge(canvas.width - 2 * room))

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
        if policy := self._policy(width - 2 * bool(self.sprite)):
            lines.append(policy)
        if (to := self.board.jumps.get(self.cell)) is not None:  # all its moves are alike
            jump = Ink(theme.paints["passenger"], bold=True)
            forms = f"jump to {to}", f"jump {to}", f"to {to}" if to else "jump"
            label = canvas.first_fit([(form.strip(), jump)] for form in forms[not to :])
            lines[len(lines) - bool(policy) :] = [label]
        self._stack(lines)

    def _stand(self, lines: list[Line]) -> bool:
        """Draws the sprite above the lines or beside them. Returns whether there was room."""
        canvas, sprite = self.canvas, self.sprite
        if not sprite:
            return False
        width, height, longest = canvas.width, canvas.height, max(map(canvas.measure, [*lines, ""]))
        if art := sprite.fitting(canvas, width, height - len(lines)):
            top = (height - len(lines) - len(art) // 2 + 1) // 2
            paint_sprite(canvas, (width - len(art[0]) + 1) // 2, top, sprite, art)
            rest = canvas.part(0, top + len(art) // 2, width, len(lines))
        elif art := sprite.fitting(canvas, width - longest, height):
            left = (width - longest - len(art[0])) // 2
            paint_sprite(canvas, left, (height - len(art) // 2) // 2, sprite, art)
            left += len(art[0])
            rest = canvas.part(left, (height - len(lines) + 1) // 2, width - left, len(lines))
        else:
            return False
        for y, line in enumerate(lines[: rest.height]):
            rest.centre(y, line)
        if self.board.ride:
            self._paint_mark(int(width >= len(art[0]) + 2))
        return True

    def _stack(self, lines: list[Line]) -> None:
        """Centre the lines. A sprite with no room is a sign above them, or beside the last."""
        canvas = self.canvas
        if self.sprite and any(
            self._stand(lines[:kept])
            for kept in range(len(lines), -1 if self.may_cover else len(lines) - 1, -1)
        ):
            return
        top = (canvas.height - len(lines) + 1) // 2
        if self.sprite and not top:
            lines[-1] = canvas.first_fit([[*self._badge(), " ", *lines[-1]], self._badge(3)])
        for y, line in enumerate(lines, top):
            canvas.centre(y, line)
        first = 3 * bool(self.sprite) if top else canvas.measure(lines[0])
        self._paint_mark((canvas.width - first) // 2 - (not top))
        if self.sprite and top:
            canvas.centre(top - 1, self._badge(3))

    def _one_line(self, numbered: bool) -> None:
        canvas, theme, width = self.canvas, self.canvas.theme, self.canvas.width
        if self.sprite and (self.may_cover or not numbered):
            canvas.centre(0, self._badge(width))
            return
        marks = self._badge() or self._policy(1 if numbered else width)
        if self.cell in self.board.jumps and not self.sprite:
            marks = [("◆", Ink(theme.paints["passenger"]))]
        number = self._number(width - 1 - (width >= 6)) if numbered else ""
        line = [(number, theme.text if self.fresh is None else theme.accent), *(marks or [" "])]
        canvas.right(0, line) if numbered else canvas.centre(0, line[: 1 + len(marks)])

    def _prize(self, terrain: Terrain, bare: bool) -> None:
        canvas, theme, width = self.canvas, self.canvas.theme, self.canvas.width
        paint_ground(canvas, terrain)
        ink, name = Ink(theme.paints["label"], bold=True), word(terrain)
        prize = float(self.board.prizes[self.cell])
        pays = pays if len(pays := signed(prize, 4)) <= width else fit(prize, width)
        both = f"{name} {pays}" if prize or terrain != Terrain.HOLE else name
        learned = self.shown.by_action is not None or self.shown.view != "policy"
        number = (
            self._number(width - 1) if self.symbol and learned and terrain != Terrain.CLIFF else ""
        )
        if canvas.height == 2 and len(both) >= width and self.shown.by_state[self.i] == prize:
            number = ""  # it would repeat the prize, in the place of the name
        beside = self.board.terrain[max(0, self.cell - 1) : self.cell + 2]
        is_long_cliff = terrain == Terrain.CLIFF and beside.tolist().count(terrain) > 1
        rows = canvas.height - bool(number) - is_long_cliff
        needs_flag_room = terrain == Terrain.GOAL and rows == 2 and width < len(both) + 4
        if (
            len(both) < width
            and not needs_flag_room
            and not (self.cell in self.board.marks and canvas.height == 2)
        ):
            texts = [both]
        elif rows >= 2:
            texts = [name, pays][: len(both.split())]
        else:
            # Along a cliff, the cells take turns to say what it is and what it costs.
            turn, between = divmod(self.cell, 2 if len(name) >= width else 1)
            if is_long_cliff and between:  # narrow cells need a gap between their words
                return
            is_named = bare or both == name or (is_long_cliff and turn % 2 == 1)
            is_named |= terrain == Terrain.GOAL and self.board.has_one_goal
            sign = "" if terrain == Terrain.CLIFF else SIGNS[terrain][theme.ascii]
            forms = [name] * is_named + [sign + pays, pays, sign]
            texts = [next(form for form in forms if len(form) <= width)]
        lines: list[Line] = [[(text, ink)] for text in texts]
        if number:
            lines.append([(number, ink._replace(bold=False, reverse=self.fresh is not None))])
        if canvas.height == 1:
            line = lines[-1 if self.shown.arrows is None else 0]
            canvas.centre(0, self._badge(width) or line)
        elif terrain == Terrain.CLIFF:
            for y, line in enumerate(lines, canvas.height * 3 // 4 + 1 - len(lines)):
                canvas.centre(y, line)
        elif (
            self.sprite
            or terrain != Terrain.GOAL
            or self.cell in self.board.marks
            or not self._replace(sprite=FLAG)._stand(lines)
        ):
            self._stack(lines)
