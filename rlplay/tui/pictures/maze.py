"""A maze with dots, ghosts and a player."""

from typing import cast

import numpy as np

from rlplay.core.numbers import plural
from rlplay.core.picture import Ghost, MazeScene
from rlplay.core.world import ARROWS
from rlplay.lab.views import Shown
from rlplay.tui.canvas import Canvas, Span
from rlplay.tui.pictures.geometry import Detail, window
from rlplay.tui.pictures.sprites import GHOST, RUNNER, Sprite, palette
from rlplay.tui.pictures.tiles import paint_pixels
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Colour, Ink, Theme
from rlplay.tui.views import look_at

LAST_MOVES = 8  # of being scared, in which a ghost changes colour as a warning
LARGEST_PITCH = 8  # pixels from one cell to the next


def _maze(scene: Scene) -> MazeScene:
    return cast(MazeScene, scene.world.picture(scene.focus))


def _cell_size(scene: Scene, width: int, height: int) -> tuple[int, int]:
    rows, columns = _maze(scene).shape
    down = max(1, min(height // rows, width // (2 * columns), 3))
    return max(1, min(width // columns, 2 * down + 1)), down


def detail(scene: Scene, width: int, height: int) -> int:
    return Detail.ARROW if height >= _maze(scene).shape[0] else Detail.PIXELS


def height(scene: Scene, width: int, height: int) -> int:
    return height


def neighbour(scene: Scene, s: int, direction: int) -> int:
    return s


def _ghost_sprite(ghost: Ghost) -> Sprite:
    colour = "scared" if ghost.scared > LAST_MOVES else "passenger" if ghost.scared else "ghost"
    return GHOST._replace(colour=colour)


def _things(maze: MazeScene, theme: Theme, across: int) -> dict[int, list[Span]]:
    """What stands on each cell. A ghost shows its direction, or for how long it stays scared."""
    ink = Ink(theme.paints["dot"])
    dot: list[Span] = [("." if theme.ascii else "•", ink)]
    things = dict.fromkeys(maze.dots.tolist(), dot)
    things |= {cell: [("O", ink.bolded)] for cell in maze.capsules.tolist()}
    for ghost in maze.ghosts:
        sign, ink = _ghost_sprite(ghost).badge(theme)
        body = sign + (ARROWS[ghost.heading] if ghost.heading >= 0 else "")
        if ghost.scared:
            body = str(ghost.scared) if across > 1 else "w"
        things[ghost.cell] = [(body[:across].center(min(across, 3)), ink)]
    sign, ink = RUNNER.badge(theme)
    things[maze.player] = [(sign.center(min(across, 3)), ink)]
    return things


def _size(shape: tuple[int, int], pitch: int) -> tuple[int, int, int]:
    """In pixels: a wall's thickness, then the height and width. Thin walls leave sprites room."""
    thick = 1 if pitch < 5 else 3
    return thick, (shape[0] - 1) * pitch + thick, (shape[1] - 1) * pitch + thick


def _paint_sprites(canvas: Canvas, maze: MazeScene, pitch: int) -> None:
    theme, (thick, tall, wide) = canvas.theme, _size(maze.shape, pitch)
    walls = np.ones(maze.shape, bool)
    walls.flat[maze.open_cells] = False
    # A pixel is wall if the cells that it lies on or between all are.
    ys, xs = (np.arange(size) for size in (tall, wide))
    rows, columns = ((i // pitch, (i + pitch - thick) // pitch) for i in (ys, xs))
    solid = np.all([walls[np.ix_(y, x)] for y in rows for x in columns], axis=0)
    colours: list[Colour] = [theme.paints["maze"] if on else theme.paper for on in solid.flat]

    def corner(cell: int, size: int) -> tuple[int, int]:
        row, column = divmod(cell, maze.shape[1])
        return column * pitch + (thick - size) // 2, row * pitch + (thick - size) // 2

    def draw(cell: int, art: tuple[str, ...], colour: str) -> None:
        (left, top), paints = corner(cell, len(art)), palette(theme, theme.paints[colour])
        for y, row in enumerate(art, top):
            for x, pixel in enumerate(row, left):
                if pixel != "." and 0 <= x < wide and 0 <= y < tall:
                    colours[y * wide + x] = paints[pixel]

    for cell in maze.dots.tolist():
        draw(cell, ("#",), "dot")
    for cell in maze.capsules.tolist():
        draw(cell, (".#.", "###", ".#."), "dot")
    standing = [(ghost.cell, _ghost_sprite(ghost)) for ghost in maze.ghosts]
    room = min(2 * pitch - thick, pitch + 2)
    for cell, sprite in (*standing, (maze.player, RUNNER)):
        draw(cell, next(art for art in sprite.sizes if len(art) <= room), sprite.colour)
    left, top = (canvas.width - wide) // 2, (canvas.height - (tall + 1) // 2) // 2
    paint_pixels(canvas, left, top, wide, colours)
    for ghost in maze.ghosts:
        x, y = corner(ghost.cell, 1)
        _, ink = _ghost_sprite(ghost).badge(theme)
        if ghost.scared and ghost.cell != maze.player and pitch > 2:
            text = str(ghost.scared)
            canvas.write(
                max(0, left + x - len(text) // 2),
                min(top + y // 2 + 1, canvas.height - 1),
                [(text, ink)],
            )


def _paint_signs(canvas: Canvas, scene: Scene) -> None:
    theme, maze = canvas.theme, _maze(scene)
    across, down = _cell_size(scene, canvas.width, canvas.height)
    cells, width = maze.open_cells.tolist(), maze.shape[1]
    at = divmod(maze.player, width)
    rows = window(maze.shape[0], canvas.height // down, at[0])
    columns = window(width, canvas.width // across, at[1])
    left, top = (canvas.width - len(columns) * across) // 2, (canvas.height - len(rows) * down) // 2
    board = canvas.part(left, top, len(columns) * across, len(rows) * down)
    board.fill(
        theme.paints["maze"],
        "█" if theme.depth == "none" else " ",
    )
    things = _things(maze, theme, across)
    for cell in cells:
        y, x = divmod(cell, width)
        if y in rows and x in columns:
            spot = board.part((x - columns[0]) * across, (y - rows[0]) * down, across, down)
            spot.fill(theme.paper)
            if cell in things:
                spot.write(
                    (across - spot.measure(things[cell])) // 2, (down - 1) // 2, things[cell]
                )


def notes(scene: Scene) -> list[str]:
    maze = scene.world.picture(scene.focus)
    ghosts = maze.ghosts if isinstance(maze, MazeScene) else ()
    moves = max((ghost.scared for ghost in ghosts), default=0)
    return [f"ghosts scared: {plural(moves, 'move')}"] if moves else []


def paint(canvas: Canvas, scene: Scene, view: str, small: bool) -> Shown:
    maze = _maze(scene)
    for pitch in range(LARGEST_PITCH, 1, -1) if canvas.theme.blocks else ():
        _, tall, wide = _size(maze.shape, pitch)
        if tall <= 2 * canvas.height and wide <= canvas.width:
            _paint_sprites(canvas, maze, pitch)
            break
    else:
        _paint_signs(canvas, scene)
    return look_at(scene, "values", np.array([scene.focus]))
