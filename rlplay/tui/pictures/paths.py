"""What is drawn across a grid's cells: the route, the agent's trail, and a slip, bump or fall."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rlplay.core.board import Board, Cell
from rlplay.core.step import NONE
from rlplay.core.world import KING_ARROWS
from rlplay.tui.canvas import Canvas
from rlplay.tui.pictures.geometry import Geometry
from rlplay.tui.pictures.terrain import write_if_clear
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Ink

TRAIL_STEPS = 3
LINES = " │─╰││╭├─╯─┴╮┤┬┼"  # by the sides that it joins: north is 1, east 2, south 4 and west 8
SIDES = {(0, -1): 1, (1, 0): 2, (0, 1): 4, (-1, 0): 8}
Point = tuple[int, int]


def _middle(g: Geometry, board: Board, cell: int) -> Point:
    row, column = divmod(cell, board.shape[1])
    x, y = (column - g.columns[0]) * g.across, (row - g.rows[0]) * g.down
    return g.left + x + g.width // 2, g.top + y + g.height // 2


def _links(g: Geometry, board: Board, cells: Sequence[int]) -> Iterator[tuple[Point, Point]]:
    """Pairs of neighbouring characters along the way. A jump or a fall leaves a gap."""
    for cell, to in pairwise(cells):
        (row, column), (row2, column2) = divmod(cell, board.shape[1]), divmod(to, board.shape[1])
        blown = abs(board.wind.item(column)) if board.is_windy else 0
        apart = abs(column2 - column), max(0, abs(row2 - row) - blown)
        is_near = (max(apart) if board.has_diagonals else sum(apart)) <= 1
        if is_near and cell not in board.jumps and row in g.rows and column in g.columns:
            (x, y), (x2, y2) = _middle(g, board, cell), _middle(g, board, to)
            across = [(i, y) for i in range(x, x2, 1 if x2 > x else -1)]
            down = [(x2, i) for i in range(y, y2, 1 if y2 > y else -1)]
            yield from pairwise([*across, *down, (x2, y2)])


def paint_route(canvas: Canvas, g: Geometry, board: Board, cells: Sequence[int]) -> None:
    sides = defaultdict[Point, int](int)
    for link in _links(g, board, cells):
        for (x, y), (x2, y2) in (link, link[::-1]):
            sides[x, y] |= SIDES[x2 - x, y2 - y]
    for (x, y), joined in sides.items():
        write_if_clear(canvas, x, y, LINES[joined], canvas.theme.strong)


def _trail(scene: Scene) -> list[int]:
    """The states that were just left. A run keeps only its last step, so the scene keeps these."""
    run, trail = scene.run, scene.trail
    if not (run and run.last) or run.last.ended or run.last.step.s2 != scene.agent_at:
        trail.clear()
        return []
    step = run.last.step
    if trail[-1:] != [step]:
        follows = trail and trail[-1].s2 == step.s
        trail[:] = [*(trail if follows else ()), step][-TRAIL_STEPS:]
    return [*(taken.s for taken in trail), step.s2]


def paint_trail(canvas: Canvas, scene: Scene, g: Geometry, board: Board) -> None:
    cells = [scene.world.cell(s) for s in _trail(scene)]
    ink = Ink(canvas.theme.paints["player"])
    for (x, y), (x2, _) in list(_links(g, board, cells))[::-1]:
        if x == x2 or x % 2 == 0 or g.across < 4:
            write_if_clear(canvas, x, y, "•", ink, margin=int(g.across >= 4))


def mishap(scene: Scene, board: Board) -> str:
    """A word for a last step that went wrong. In the fog, a slip is for the player to work out."""
    last, world = scene.run and scene.run.last, scene.world
    if not last or last.ended or scene.summarising or last.step.outcome == NONE:
        return ""
    step = last.step
    is_move = world.symbol(step.s, step.a) in tuple(KING_ARROWS)
    if step.s2 != scene.agent_at or not (is_move or world.direction(step.s, step.a) is not None):
        return ""
    if (struck := world.struck(step)) is not None and board.cells[struck] == Cell.CLIFF:
        return "fell"
    return "slip" if scene.fog is None and world.slipped(step) else "bump" * (step.s2 == step.s)


def paint_mishap(canvas: Canvas, g: Geometry, board: Board, cell: int, word: str) -> None:
    """Over the agent's cell, or under it if there is no row above."""
    x, y = _middle(g, board, cell)
    top, text = y - g.height // 2, f" {word} " if g.width >= 6 else word
    ink = canvas.theme.badge._replace(bg=canvas.theme.bad.fg)
    x, y = (
        min(max(g.left, x - len(text) // 2), canvas.width - len(text)),
        top - 1 if top else g.height,
    )
    if x >= 0 and y < canvas.height:
        canvas.write(x, y, [(text, ink)])
