"""The editor's panels: the grid with its optimum, the brushes, and what the cursor is on."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from rlplay.core.board import EAST, Cell
from rlplay.core.errors import printable
from rlplay.core.numbers import plural, short
from rlplay.editor.brushes import SIDES, Brush, tile_words, wind_words
from rlplay.editor.draft_file import level_text
from rlplay.editor.draft_world import DraftWorld
from rlplay.editor.preview import DraftPreview
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.panels.world import paint_view
from rlplay.tui.pictures.geometry import Detail, Geometry, arrange, window
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Ink, Theme

VIEWS = {"values": "Optimal values", "q": "Optimal Q-values", "policy": "Optimal policy"}
NO_ACTIONS = {
    Cell.WALL: "A move into a wall stays where it was.",
    Cell.CLIFF: "A move onto a cliff pays its number, and returns to a start.",
    Cell.EXIT: "A move onto this exit pays its number, and ends the episode.",
}
MOST_LISTED_CELLS = 2500
PALETTE_EXTRA = 7  # rows, beside one for each brush


def paint_heading(bar: Canvas, preview: DraftPreview) -> None:
    theme, editing = bar.theme, preview.editing
    right: list[Span] = [(" UNSAVED ", theme.badge)] if editing.unsaved else []
    if editing.has_file:
        state = "" if editing.unsaved else "saved in " if editing.original else "new file "
        name = bar.shorten(printable(editing.path.name), 22)
        right.insert(0, (state + name + "  " * editing.unsaved, theme.dim))
    bar.right(0, right)
    x = bar.write(0, 0, [("rlplay  ", theme.accent), "Editor · "])
    bar.write(x, 0, bar.shorten(editing.title, bar.width - x - bar.measure(right) - 2))


def _paint_letters(canvas: Canvas, g: Geometry, draft_world: DraftWorld) -> None:
    """Starts and the level's own tiles, which the picture leaves out of small cells."""
    theme, draft = canvas.theme, draft_world.draft
    letters = [
        printable(tile.name or letter * (tile.jump is not None or tile.reward is not None))
        for letter, tile in draft.legend.items()
    ]
    cells = np.array(g.rows)[:, None] * draft.shape[1] + np.array(g.columns)
    kinds = draft.cells.take(cells)
    starts = np.isin(cells, [] if draft.starts_anywhere else draft_world.starts)
    for y, x in np.argwhere(starts | np.array([bool(text) for text in letters])[kinds]).tolist():
        if g.detail < Detail.NUMBER and not draft_world.is_floor[cells[y, x]]:
            continue  # an exit's sign says more
        text = letters[kinds[y, x]] or "S"
        text = canvas.shorten(text, width) if (width := (g.width - 5) // 2) > 1 else text[0]
        left = g.left + x * g.across + (g.width - 1) * (g.detail == Detail.NUMBER)
        top = g.top + (y * g.down + (g.height == 2) if g.down else y // 2)
        part = canvas.part(left, top, g.width, 1)
        part.write(0, 0, part.first_fit([[(text, theme.badge if starts[y, x] else theme.accent)]]))


def _paint_marks(canvas: Canvas, draft_world: DraftWorld, cursor: int) -> None:
    theme, draft = canvas.theme, draft_world.draft
    at, board = divmod(cursor, draft.shape[1]), draft_world.board(cursor)
    g = arrange(board, canvas.width, canvas.height, at, False, theme.blocks, theme.flat)
    _paint_letters(canvas, g, draft_world)
    if theme.depth == "none" and not g.gap:  # an inverted cell would look like a wall
        left, top = (at[1] - g.columns[0]) * g.across, (at[0] - g.rows[0]) * g.down
        canvas.write(g.left + left + g.width // 2, g.top + top, [("@", theme.strong)])


def paint_grid(canvas: Canvas, scene: Scene, preview: DraftPreview) -> None:
    theme, view = canvas.theme, scene.view or "values"
    draft_world, solving, answer = preview.world, preview.solving, preview.answer
    head: list[Span] = [(VIEWS[view], theme.strong)]
    if solving or answer.from_start is None:
        word = ("solving…", theme.accent) if solving else ("none yet", theme.bad)
        tails: list[Line] = [[word]]
    else:
        worth = (short(answer.from_start), theme.accent)
        tails = [[(words, theme.dim), worth] for words in ("from the start ", "start ")]
    heads = [[*head, (" · ", theme.dim), *tail] for tail in tails]
    inner = canvas.frame(canvas.first_fit([*heads, head], canvas.caption_width))
    unrouted = view == "policy" and not hasattr(draft_world, "mdp")
    paint_view(canvas, scene, "values" if unrouted else view, legend=answer.v is not None)
    _paint_marks(inner, draft_world, scene.focus)


def _swatch(brush: Brush, theme: Theme) -> Span:
    tile, colour = brush.tile, theme.positive[0]
    if brush.side:
        return "┃ " if brush.side == EAST else "━━", theme.strong
    if tile is None:
        return "▼ " if brush.amount < 0 else "▲ ", Ink(theme.paints["wind"])
    if tile.start:
        return "S ", theme.badge
    if tile.wall:
        return "██" if theme.depth == "none" else "  ", theme.text._replace(bg=theme.paints["wall"])
    if tile.cliff is not None:
        colour = theme.paints["edge"]
    elif tile.exit is not None:
        colour = theme.paints["goal" if tile.exit > 0 else "hole"]
    return "  ", theme.text._replace(bg=colour)


class Tools(Protocol):
    """What a click on the palette can do."""

    def action_brush(self, at: int) -> None: ...
    def action_size(self) -> None: ...
    def action_maze(self) -> None: ...
    def action_title(self) -> None: ...
    def action_pen(self) -> None: ...
    def action_erase(self) -> None: ...
    def action_anywhere(self) -> None: ...
    def action_text(self) -> None: ...


def paint_palette(
    canvas: Canvas,
    screen: Tools,
    preview: DraftPreview,
    brushes: Sequence[Brush],
    held: int,
    pen: bool,
) -> None:
    theme, draft = canvas.theme, preview.editing.draft
    hint = "pen down: the arrows paint" if pen else "click, or drag"
    inner = canvas.frame([("Brushes", theme.strong)], [(hint, theme.accent if pen else theme.dim)])
    inner = inner.inset(1)
    rows, columns = draft.shape
    tools = [
        (("[ ]", plural(columns, "column"), screen.action_size), ("m", "maze", screen.action_maze)),
        (("{ }", plural(rows, "row"), screen.action_size), ("t", "title", screen.action_title)),
        (
            ("d", "pen up" if pen else "pen down", screen.action_pen),
            ("x", "erase", screen.action_erase),
        ),
        (("a", "start anywhere", screen.action_anywhere), ("c", "text", screen.action_text)),
    ]
    shown = window(len(brushes), inner.height - len(tools) - 1, held)
    for y, at in enumerate(shown):
        row, brush = inner.part(0, y, inner.width, 1), brushes[at]
        key = f"{'▶' if at == held else ' '} {at + 1 if at < 9 else ' '} "
        x = row.write(0, 0, [(key, theme.accent), _swatch(brush, theme), " "])
        ink = theme.accent if at == held else theme.text
        x = row.write(x, 0, [(row.shorten(brush.words, row.width - x), ink)])
        if at == held and brush.has_amount:
            row.right(
                0, row.first_fit([[("=", theme.accent), (" change", theme.dim)]], row.width - x - 1)
            )
        row.button(screen.action_brush, at)
    if len(shown) < len(brushes):
        inner.write(0, len(shown), [(f"tab reaches all {len(brushes)}", theme.dim)])
    for y, pair in enumerate(tools, len(shown) + 1):
        for x, wide, (key, words, action) in zip((0, 20), (3, 1), pair, strict=True):
            tool = inner.part(x, y, inner.width, 1)
            tool.write(0, 0, [(key.rjust(wide), theme.accent), (f" {words}", theme.dim)])
            tool.button(action)


def paint_file(canvas: Canvas, screen: Tools, preview: DraftPreview) -> None:
    """The level's text, from its map on if there is no room for all."""
    theme, draft = canvas.theme, preview.editing.draft
    inner = canvas.frame([("The file", theme.strong)], [("c shows it all", theme.dim)]).inset(1)
    canvas.button(screen.action_text)
    if draft.cells.size > MOST_LISTED_CELLS:
        inner.paragraph(0, [(f"A map of {draft.cells.size:,} cells.", theme.dim)])
        return
    lines = level_text(draft).splitlines()
    first = max(0, min(lines.index('map = """'), len(lines) - inner.height))
    for y, line in enumerate(lines[first : first + inner.height]):
        inner.write(0, y, [(inner.shorten(printable(line), inner.width), theme.dim)])


def _worth(preview: DraftPreview, s: int, theme: Theme) -> Line:
    draft_world, states = preview.world, np.array([s])
    if preview.solving:
        stale = "" if preview.answer.v is None else " The numbers are from before this change."
        return [
            (f"{preview.job.progress.activity if preview.job else 'Solving'}…{stale}", theme.dim)
        ]
    if not draft_world.action_counts[s]:
        return [NO_ACTIONS[Cell(draft_world.kinds[s])]]
    if preview.answer.v is None:
        return []
    best = [draft_world.actions(s)[a] for a in np.flatnonzero(preview.greedy(states)).tolist()]
    way = f"Best: {' or '.join(best)}." if 0 < len(best) < 4 else "All moves tie."
    worth = (f"V* = {short(preview.answer.v[s])}", theme.strong)
    return [worth, f": the discounted reward to expect from here. {way}"]


def paint_note(canvas: Canvas, preview: DraftPreview, s: int, remarks: Sequence[Line]) -> None:
    """What is wrong comes first, then the cell, then as many remarks as there is room for."""
    theme, draft_world, draft = canvas.theme, preview.world, preview.editing.draft
    words = [tile_words(draft.at(s)[1])]
    if gust := draft.wind[s % draft.shape[1]]:
        words.append(wind_words(gust))
    place = divmod(s, draft.shape[1])
    words += [name for name, side in SIDES.items() if (*place, side) in draft.inner_walls]
    head = canvas.shorten(f"{draft_world.name(s)}: {', '.join(words)}", canvas.caption_width)
    problem = "" if preview.solving else preview.answer.problem
    inner = canvas.frame([(head, theme.strong)], ink=theme.bad if problem else None).inset(1)
    y = inner.paragraph(0, [(problem, theme.bad)]) if problem else 0
    lines = [line for line in (_worth(preview, s, theme), *remarks) if line]
    gap = y + sum(len(inner.wrap(line)) + 1 for line in lines) <= inner.height + (not y)
    for line in lines:
        if y + len(inner.wrap(line)) <= inner.height:
            y = inner.paragraph(y + (gap and y > 0), line)
