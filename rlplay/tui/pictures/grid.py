"""A world as a grid of cells, as large as the room allows."""

from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from rlplay.core.arrays import Ints
from rlplay.core.board import Board, Cell
from rlplay.core.world import OFFSETS
from rlplay.lab.views import Shown
from rlplay.tui.canvas import Canvas
from rlplay.tui.pictures import paths, terrain
from rlplay.tui.pictures.cell import CellText, paint_background, thirds
from rlplay.tui.pictures.geometry import Detail, Geometry, arrange
from rlplay.tui.pictures.sprites import FLAG, FULL_TAXI, PASSENGER, PLAYER, STARTLED, TAXI, Sprite
from rlplay.tui.pictures.tiles import LOW_WALL, paint_pixels, paint_tiles
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Colour, Theme
from rlplay.tui.views import colours_of, look_at, numbers_of
from rlplay.worlds.cells import column_name


def _board(scene: Scene) -> Board:
    board = scene.world.board(scene.focus)
    assert board is not None
    return board if scene.fog is None else board.under(scene.fog)


def detail(scene: Scene, width: int, height: int) -> int:
    board = _board(scene)
    g = arrange(board, width, height)
    # Walls between rows are easier to see in a row of their own.
    return min(g.detail, Detail.ARROW) if g.fenced_rows and g.down == 1 else g.detail_of(board)


def height(scene: Scene, width: int, height: int) -> int:
    board = _board(scene)
    windy = board.is_windy
    geometry = arrange(board, width, height)
    return (
        min(height, geometry.labelled + geometry.down * board.shape[0] + windy)
        if geometry.down
        else height
    )


def neighbour(scene: Scene, s: int, direction: int) -> int:
    """The next state that way, over any walls."""
    board = _board(scene)
    (row, column), (down, right) = divmod(scene.world.cell(s), board.shape[1]), OFFSETS[direction]
    while (
        0 <= (row := row + down) < board.shape[0]
        and 0 <= (column := column + right) < board.shape[1]
    ):
        if board.cells[cell := row * board.shape[1] + column] in (Cell.FLOOR, Cell.EXIT):
            return int(board.states[cell])
    return s


def _cell_colours(board: Board, cells: Ints, shown: Shown, theme: Theme) -> list[Colour]:
    colours, kinds = colours_of(shown, shown.by_state, theme), board.terrain[cells]
    special = np.flatnonzero(kinds)
    own: dict[int, Colour] = {kind: terrain.colour(kind, theme) for kind in terrain.SIGNS}
    for i, kind in zip(special.tolist(), kinds[special].tolist(), strict=True):
        colours[i] = own[kind]
    return colours


def _sprites(scene: Scene, board: Board, mishap: str) -> dict[int, Sprite]:
    """By cell."""
    sprites, agent = {}, STARTLED if mishap else PLAYER
    if ride := board.ride:
        sprites[ride.destination], agent = FLAG, FULL_TAXI
        if ride.passenger is not None:
            sprites[ride.passenger], agent = PASSENGER, TAXI
    at = scene.agent_at
    if at is not None and board.states[cell := scene.world.cell(at)] == at:
        sprites[cell] = agent
    return sprites


def _paint_wind(canvas: Canvas, g: Geometry, board: Board) -> None:
    """One label under each group of columns with the same wind."""
    theme, x, y = canvas.theme, g.left, g.top + (len(g.rows) - 1) * g.down + g.height
    ink = theme.badge._replace(bg=theme.paints["wind"])
    for gust, columns in groupby(board.wind[g.columns].tolist()):
        span = g.across * len(list(columns))
        band, arrow = canvas.part(x, y, max(1, span - 1), 1), "▲" if gust > 0 else "▼"
        forms = f"wind {arrow}{abs(gust)}", f"{arrow}{abs(gust)}", arrow
        if gust and band.height:
            band.write(0, 0, band.first_fit([(form.center(band.width), ink)] for form in forms))
        x += span


def _paint_margins(canvas: Canvas, g: Geometry, board: Board) -> None:
    theme = canvas.theme
    if board.is_windy and g.gaps:
        _paint_wind(canvas, g, board)
    for x, column in enumerate(g.columns):
        strip = canvas.part(g.left + x * g.across, 0, g.width, canvas.height)
        if (
            g.labelled
            and board.labelled
            and (len(column_name(column)) < g.across or column % 2 == 0)
        ):
            strip.centre(g.top - 1, [(column_name(column), theme.dim)])
    for y, row in enumerate(g.rows if g.labelled and board.labelled else ()):
        label = str(row + 1)
        canvas.write(
            g.left - 1 - len(label), g.top + y * g.down + (g.height - 1) // 2, [(label, theme.dim)]
        )


def _paint_rules(canvas: Canvas, g: Geometry) -> None:
    """Lines in the gaps, where colour cannot tell cells apart."""
    ink, width = canvas.theme.border, (len(g.columns) - 1) * g.across + g.width
    for y in range((len(g.rows) - 1) * g.down + g.height):
        fill, joint = ("─", "┼") if y % g.down >= g.height else (" ", "│")
        pitch = fill * g.width + joint * (g.across - g.width)
        canvas.write(g.left, g.top + y, [((pitch * len(g.columns))[:width], ink)])


def _may_cover(scene: Scene, shown: Shown) -> bool:
    """Numbers are never hidden where they are being studied."""
    is_studied = scene.taught or scene.cursor is not None or shown.view == "error"
    return not (is_studied or (scene.zoom and shown.by_action is not None))


def _paint_cells(
    canvas: Canvas,
    scene: Scene,
    g: Geometry,
    cells: Ints,
    shown: Shown,
    colours: list[Colour],
    sprites: dict[int, Sprite],
    small: bool,
) -> None:
    board, world, theme, run = _board(scene), scene.world, canvas.theme, scene.run
    wedges = shown.by_action is not None and g.detail_of(board) >= Detail.WEDGES and g.gaps
    by_action = (
        colours_of(shown, shown.by_action[:, board.compass], theme)
        if wedges and shown.by_action is not None
        else []
    )
    updates = run.learner.last_updates()[:1] if run and shown.view in ("q", "values") else []
    fresh = {update.s: update.a for update in updates}
    may_cover = _may_cover(scene, shown)
    if theme.flat and g.gap:
        _paint_rules(canvas, g)
    between = theme.paper
    if board.icy and g.gap and not theme.flat:
        between = theme.paints["frost"]
        size = len(g.columns) * g.across - 1, len(g.rows) * g.down - 1
        canvas.part(g.left, g.top, *size).fill(between)
    for i, (cell, s) in enumerate(zip(cells.tolist(), board.states[cells].tolist(), strict=True)):
        y, x = divmod(i, len(g.columns))
        left, top = g.left + x * g.across, g.top + y * g.down
        kind = board.cells.item(cell)
        split = wedges and kind == Cell.FLOOR and cell not in board.jumps
        whole = canvas.part(left, top, g.width, g.height if theme.flat else g.down)
        ways = len(board.compass)
        sides = by_action[ways * i : ways * (i + 1)] if split else [colours[i]] * 4
        if g.gap and board.icy and y == len(g.rows) - 1:  # no ice lies under the last row
            whole = canvas.part(left, top, g.width, g.height)
        elif kind == Cell.CLIFF:
            sides = [theme.paints["dark"]] * 4
        if split and board.has_diagonals:
            parts = thirds(whole.part(0, 0, g.width, g.height))
            for part, colour in zip(parts, [*sides, colours[i]], strict=True):
                part.fill(colour)
        elif split and g.width < 9:
            for d, colour in enumerate(sides):
                whole.part(0, d, g.width, 1).fill(colour)
        else:
            paint_background(whole, g.height, sides, between)
        if g.down == 1 and cell in board.south_fences:
            whole.write(0, 0, [(LOW_WALL[theme.ascii] * whole.width, theme.strong)])
        symbols = partial(world.symbol, s) if world.action_counts[s] else None
        inner = canvas.part(left, top, g.width, g.height)
        CellText(
            inner, board, shown, i, cell, sprites.get(cell), may_cover, fresh.get(s), symbols
        ).paint(split, small)


def _paint_fences(canvas: Canvas, g: Geometry, board: Board, cells: Ints) -> None:
    theme = canvas.theme
    for i, cell in enumerate(cells.tolist()):
        y, x = divmod(i, len(g.columns))
        tall = g.height if y == len(g.rows) - 1 and cell not in board.south_fences else g.down
        box = canvas.part(g.left + x * g.across, g.top + y * g.down, g.across, tall)
        east, south = cell in board.fences, cell in board.south_fences
        if east:
            box.part(g.width, 0, 1, tall).fill(theme.paper, "┃", theme.strong.fg)
        if south and g.down > 1:
            box.part(0, g.height, g.across, 1).fill(theme.paper, "━", theme.strong.fg)
        if south and (east or g.down == 1):
            corner = "┛J"[theme.ascii] if east else LOW_WALL[theme.ascii]
            box.part(g.width, g.down - 1, 1, 1).fill(theme.paper, corner, theme.strong.fg)


def _paint_cursor(canvas: Canvas, g: Geometry, x: int, y: int) -> None:
    left, top = g.left + x * g.across, g.top + y * g.down
    if g.width == g.across or g.fenced:  # with no gap to stand in, it takes the cell's own edges
        for edge in {0, g.width - 1}:
            canvas.part(left + edge, top, 1, g.height).invert()
        return
    for row in range(top, top + g.height):
        for column, side in ((left - 1, "▐["), (left + g.width, "▌]")):
            if 0 <= column < canvas.width:
                canvas.write(column, row, [(side[canvas.theme.ascii], canvas.theme.accent)])


def paint(canvas: Canvas, scene: Scene, view: str, small: bool) -> Shown:
    board, world, theme = _board(scene), scene.world, canvas.theme
    columns = board.shape[1]
    at = divmod(world.cell(scene.focus), columns)
    g = arrange(board, canvas.width, canvas.height, at, small, theme.blocks, theme.flat)
    cells = (np.array(g.rows)[:, None] * columns + np.array(g.columns)).ravel()
    shown = look_at(scene, view, board.states[cells])
    if g.height < 3:  # no line for the true value, so the legend must not mention it
        shown = replace(shown, true=None)
    colours = _cell_colours(board, cells, shown, theme)
    y, x = at[0] - g.rows[0], at[1] - g.columns[0]
    if g.down:
        mishap = paths.mishap(scene, board)
        sprites = _sprites(scene, board, mishap)
        if g.detail > Detail.ARROW:
            _paint_cells(canvas, scene, g, cells, shown, colours, sprites, small)
        else:
            paint_tiles(canvas, g, board, cells, shown, colours, sprites)
        if g.fenced:
            _paint_fences(canvas, g, board, cells)
        if not small:
            _paint_margins(canvas, g, board)
            route = [world.cell(s) for s in shown.route if board.states[world.cell(s)] == s]
            paths.paint_route(canvas, g, board, route)
            if not scene.summarising:
                paths.paint_trail(canvas, scene, g, board)
            if mishap and scene.agent_at is not None and (g.gap or _may_cover(scene, shown)):
                paths.paint_mishap(canvas, g, board, world.cell(scene.agent_at), mishap)
        if not small and (scene.cursor is not None or not scene.run):
            _paint_cursor(canvas, g, x, y)
    else:
        for i in np.flatnonzero(shown.wrong).tolist():
            colours[i] = theme.strong.fg
        colours[y * len(g.columns) + x] = theme.accent.fg
        paint_pixels(canvas, g.left, g.top, len(g.columns), colours)
        pointer_ink = theme.accent._replace(bg=theme.paper)
        for side, pointer in ((-1, "▶"), (1, "◀")):  # one pixel is too small to find
            if 0 <= g.left + x + side < canvas.width:
                canvas.write(g.left + x + side, g.top + y // 2, [(pointer, pointer_ink)])

    def cell_at(mouse_x: int, mouse_y: int) -> int | None:
        row, column = mouse_y // g.down if g.down else 2 * mouse_y, mouse_x // g.across
        is_inside = row < len(g.rows) and column < len(g.columns)
        return int(cells[row * len(g.columns) + column]) if is_inside else None

    def click(mouse_x: int, mouse_y: int) -> None:
        if (cell := cell_at(mouse_x, mouse_y)) is not None:
            scene.clicks.cell(cell)

    def numbers(mouse_x: int, mouse_y: int) -> str:
        cell = cell_at(mouse_x, mouse_y)
        is_state = cell is not None and board.cells[cell] in (Cell.FLOOR, Cell.EXIT)
        return numbers_of(scene, int(board.states[cell])) if is_state else ""

    area = canvas.part(g.left, g.top, canvas.width, canvas.height)
    area.on_click(click)
    area.on_hover(numbers)
    return shown
