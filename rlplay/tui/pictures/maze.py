"""A maze with dots, ghosts and a player."""

from typing import cast

import numpy as np

from rlplay.core.picture import MazeScene
from rlplay.core.world import ARROWS
from rlplay.tui.canvas import Canvas, Span
from rlplay.tui.pictures.geometry import Detail, window
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Theme
from rlplay.tui.views import Shown, look_at

LITTLE_FEAR = 0.2  # from here, a ghost changes colour as a warning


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


def _things(maze: MazeScene, theme: Theme, across: int) -> dict[int, list[Span]]:
    """What stands on each cell. A ghost points the way that it is going."""
    dot: list[Span] = [("." if theme.ascii else "•", theme.faint)]
    things = dict.fromkeys(maze.dots.tolist(), dot)
    things |= {cell: [("O", theme.accent)] for cell in maze.capsules.tolist()}
    for cell, heading, scared in maze.ghosts:
        ink = (theme.good if scared > LITTLE_FEAR else theme.strong) if scared else theme.bad
        body = ("w" if scared else "M") + (ARROWS[heading] if heading >= 0 else " ")
        things[cell] = [
            (body[:across].center(min(across, 3)), ink._replace(bold=True, reverse=True))
        ]
    things[maze.player] = [("@@" if across == 2 else "@".center(min(across, 3)), theme.badge)]
    return things


def paint(canvas: Canvas, scene: Scene, view: str, small: bool) -> Shown:
    theme, maze = canvas.theme, _maze(scene)
    across, down = _cell_size(scene, canvas.width, canvas.height)
    cells, width = maze.open_cells.tolist(), maze.shape[1]
    at = divmod(maze.player, width)
    rows = window(maze.shape[0], canvas.height // down, at[0])
    columns = window(width, canvas.width // across, at[1])
    left, top = (canvas.width - len(columns) * across) // 2, (canvas.height - len(rows) * down) // 2
    board = canvas.part(left, top, len(columns) * across, len(rows) * down)
    board.fill(
        theme.positive[-1 if theme.flat else len(theme.positive) * 2 // 5],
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
    return look_at(scene, "values", np.array([scene.focus]))
