"""The editor's panels: the grid with its optimum, the brushes, and what the cursor is on."""

from collections.abc import Sequence

import numpy as np

from rlplay.core.board import EAST, Cell
from rlplay.core.errors import printable
from rlplay.core.numbers import plural, short
from rlplay.editor.brushes import SIDES, Brush, gust_words, tile_words
from rlplay.editor.draft_file import level_text
from rlplay.editor.easel import Easel
from rlplay.editor.sketch import Sketch
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.look import Look
from rlplay.tui.panels.world import paint_view
from rlplay.tui.pictures.geometry import Detail, Geometry, arrange, window
from rlplay.tui.scene import Scene

VIEWS = {"values": "Optimal values", "q": "Optimal Q-values", "policy": "Optimal policy"}
NO_ACTIONS = {
    Cell.WALL: "A move into a wall stays where it was.",
    Cell.CLIFF: "A move onto a cliff pays its number, and returns to a start.",
    Cell.EXIT: "A move onto this exit pays its number, and ends the episode.",
}
MOST_LISTED_CELLS = 2500
PALETTE_EXTRA = 7  # rows, beside one for each brush


def paint_heading(bar: Canvas, easel: Easel) -> None:
    look, editing = bar.look, easel.editing
    right: list[Span] = [(" UNSAVED ", look.badge)] if editing.unsaved else []
    if editing.has_file:
        state = "" if editing.unsaved else "saved in " if editing.original else "new file "
        name = bar.shorten(printable(editing.path.name), 22)
        right.insert(0, (state + name + "  " * editing.unsaved, look.dim))
    bar.right(0, right)
    x = bar.write(0, 0, [("rlplay  ", look.accent), "Editor · "])
    bar.write(x, 0, bar.shorten(editing.title, bar.width - x - bar.measure(right) - 2))


def _paint_letters(canvas: Canvas, g: Geometry, sketch: Sketch) -> None:
    """Starts and the level's own tiles, which the picture leaves out of small cells."""
    look, draft = canvas.look, sketch.draft
    letters = [
        printable(tile.name or letter * (tile.jump is not None or tile.reward is not None))
        for letter, tile in draft.legend.items()
    ]
    cells = np.array(g.rows)[:, None] * draft.shape[1] + np.array(g.columns)
    kinds = draft.cells.take(cells)
    starts = np.isin(cells, [] if draft.starts_anywhere else sketch.starts)
    for y, x in np.argwhere(starts | np.array([bool(text) for text in letters])[kinds]).tolist():
        if g.detail < Detail.NUMBER and not sketch.is_floor[cells[y, x]]:
            continue  # an exit's G or H says more
        text = letters[kinds[y, x]] or "S"
        text = canvas.shorten(text, width) if (width := (g.width - 5) // 2) > 1 else text[0]
        left = g.left + x * g.across + (g.width - 1) * (g.detail == Detail.NUMBER)
        top = g.top + (y * g.down + (g.height == 2) if g.down else y // 2)
        part = canvas.part(left, top, g.width, 1)
        part.write(0, 0, part.first_fit([[(text, look.badge if starts[y, x] else look.accent)]]))


def _paint_marks(canvas: Canvas, sketch: Sketch, cursor: int) -> None:
    look, draft = canvas.look, sketch.draft
    at, room = divmod(cursor, draft.shape[1]), canvas.height - any(draft.wind)
    g = arrange(
        draft.shape, canvas.width, room, at, False, look.blocks, look.flat, bool(draft.inner_walls)
    )
    _paint_letters(canvas, g, sketch)
    if look.depth == "none" and not g.gap:  # an inverted cell would pass for a wall
        left, top = (at[1] - g.columns[0]) * g.across, (at[0] - g.rows[0]) * g.down
        canvas.write(g.left + left + g.width // 2, g.top + top, [("@", look.strong)])


def paint_grid(canvas: Canvas, scene: Scene, easel: Easel) -> None:
    look, view = canvas.look, scene.view or "values"
    sketch, solving, answer = easel.world, easel.solving, easel.answer
    head: list[Span] = [(VIEWS[view], look.strong)]
    if solving or answer.from_start is None:
        word = ("solving…", look.accent) if solving else ("none yet", look.bad)
        tails: list[Line] = [[word]]
    else:
        worth = (short(answer.from_start), look.accent)
        tails = [[(words, look.dim), worth] for words in ("from the start ", "start ")]
    heads = [[*head, (" · ", look.dim), *tail] for tail in tails]
    inner = canvas.frame(canvas.first_fit([*heads, head], canvas.caption_width))
    unrouted = view == "policy" and not hasattr(sketch, "mdp")
    paint_view(canvas, scene, "values" if unrouted else view, legend=answer.v is not None)
    _paint_marks(inner, sketch, scene.focus)


def _swatch(brush: Brush, look: Look) -> Span:
    tile, colour = brush.tile, look.positive[0]
    if brush.side:
        return "┃ " if brush.side == EAST else "━━", look.strong
    if tile is None:
        return "↓ " if brush.amount < 0 else "↑ ", look.good
    if tile.start:
        return "S ", look.badge
    if tile.wall:
        return "██" if look.depth == "none" else "  ", look.text._replace(bg=look.wall)
    if (prize := tile.exit if tile.cliff is None else tile.cliff) is not None:
        colour = look.positive[-1] if prize > 0 else look.negative[-1] if prize else look.hole
    return "  ", look.text._replace(bg=colour)


def paint_palette(
    canvas: Canvas, scene: Scene, easel: Easel, brushes: Sequence[Brush], held: int, pen: bool
) -> None:
    look, draft = canvas.look, easel.editing.draft
    hint = "pen down: the arrows paint" if pen else "click, or drag"
    inner = canvas.frame([("Brushes", look.strong)], [(hint, look.accent if pen else look.dim)])
    inner = inner.inset(1)
    rows, columns = draft.shape
    tools = [
        (("[ ]", plural(columns, "column"), "size"), ("m", "maze", "maze")),
        (("{ }", plural(rows, "row"), "size"), ("t", "title", "title")),
        (("d", "pen up" if pen else "pen down", "pen"), ("x", "erase", "erase")),
        (("a", "start anywhere", "anywhere"), ("c", "text", "text")),
    ]
    shown = window(len(brushes), inner.height - len(tools) - 1, held)
    for y, at in enumerate(shown):
        row, brush = inner.part(0, y, inner.width, 1), brushes[at]
        key = f"{'▶' if at == held else ' '} {at + 1 if at < 9 else ' '} "
        x = row.write(0, 0, [(key, look.accent), _swatch(brush, look), " "])
        ink = look.accent if at == held else look.text
        x = row.write(x, 0, [(row.shorten(brush.words, row.width - x), ink)])
        if at == held and brush.has_amount:
            row.right(
                0, row.first_fit([[("=", look.accent), (" change", look.dim)]], row.width - x - 1)
            )
        row.on_click(scene.clicker("brush", at))
    if len(shown) < len(brushes):
        inner.write(0, len(shown), [(f"tab reaches all {len(brushes)}", look.dim)])
    for y, pair in enumerate(tools, len(shown) + 1):
        for x, wide, (key, words, action) in zip((0, 20), (3, 1), pair, strict=True):
            tool = inner.part(x, y, inner.width, 1)
            tool.write(0, 0, [(key.rjust(wide), look.accent), (f" {words}", look.dim)])
            tool.on_click(scene.clicker(action))


def paint_file(canvas: Canvas, scene: Scene, easel: Easel) -> None:
    """The level's text, from its map on if there is no room for all."""
    look, draft = canvas.look, easel.editing.draft
    inner = canvas.frame([("The file", look.strong)], [("c shows it all", look.dim)]).inset(1)
    canvas.on_click(scene.clicker("text"))
    if draft.cells.size > MOST_LISTED_CELLS:
        inner.paragraph(0, [(f"A map of {draft.cells.size:,} cells.", look.dim)])
        return
    lines = level_text(draft).splitlines()
    first = max(0, min(lines.index('map = """'), len(lines) - inner.height))
    for y, line in enumerate(lines[first : first + inner.height]):
        inner.write(0, y, [(inner.shorten(printable(line), inner.width), look.dim)])


def _worth(easel: Easel, s: int, look: Look) -> Line:
    sketch, states = easel.world, np.array([s])
    if easel.solving:
        stale = "" if easel.answer.v is None else " The numbers are from before this change."
        return [(f"{easel.job.news[0] if easel.job else 'Solving'}…{stale}", look.dim)]
    if not sketch.choices[s]:
        return [NO_ACTIONS[Cell(sketch.kinds[s])]]
    if easel.answer.v is None:
        return []
    best = [sketch.actions(s)[a] for a in np.flatnonzero(easel.greedy(states)).tolist()]
    way = f"Best: {' or '.join(best)}." if 0 < len(best) < 4 else "All moves tie."
    worth = (f"V* = {short(easel.answer.v[s])}", look.strong)
    return [worth, f": the discounted reward to expect from here. {way}"]


def paint_note(canvas: Canvas, easel: Easel, s: int, remarks: Sequence[Line]) -> None:
    """What is wrong comes first, then the cell, then as many remarks as there is room for."""
    look, sketch, draft = canvas.look, easel.world, easel.editing.draft
    words = [tile_words(draft.at(s)[1])]
    if gust := draft.wind[s % draft.shape[1]]:
        words.append(gust_words(gust))
    place = divmod(s, draft.shape[1])
    words += [name for name, side in SIDES.items() if (*place, side) in draft.inner_walls]
    head = canvas.shorten(f"{sketch.name(s)}: {', '.join(words)}", canvas.caption_width)
    problem = "" if easel.solving else easel.answer.problem
    inner = canvas.frame([(head, look.strong)], ink=look.bad if problem else None).inset(1)
    y = inner.paragraph(0, [(problem, look.bad)]) if problem else 0
    lines = [line for line in (_worth(easel, s, look), *remarks) if line]
    gap = y + sum(len(inner.wrap(line)) + 1 for line in lines) <= inner.height + (not y)
    for line in lines:
        if y + len(inner.wrap(line)) <= inner.height:
            y = inner.paragraph(y + (gap and y > 0), line)
