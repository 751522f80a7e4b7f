"""The chase."""

import numpy as np

from rlplay.core.world import ARROWS
from rlplay.tui.canvas import Canvas, Span
from rlplay.tui.pictures.geometry import Detail, window
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Theme
from rlplay.tui.views import Shown, look_at
from rlplay.worlds.chase import Chase
from rlplay.worlds.chase_game import PLAYER
from rlplay.worlds.chase_maze import CAPSULE, DOT
from rlplay.worlds.chase_states import SCARED_MOVES

WEARING_OFF = SCARED_MOVES // 5


def _chase(scene: Scene) -> Chase:
    assert isinstance(scene.world, Chase)
    return scene.world


def _cell_size(scene: Scene, width: int, height: int) -> tuple[int, int]:
    rows, columns = _chase(scene).shape
    down = max(1, min(height // rows, width // (2 * columns), 3))
    return max(1, min(width // columns, 2 * down + 1)), down


def detail(scene: Scene, width: int, height: int) -> int:
    return Detail.ARROW if height >= _chase(scene).shape[0] else Detail.PIXELS


def height(scene: Scene, width: int, height: int) -> int:
    return height


def neighbour(scene: Scene, s: int, direction: int) -> int:
    return s


def _things(world: Chase, theme: Theme, across: int) -> dict[int, list[Span]]:
    """What stands on each place. A ghost points the way that it is going."""
    game, things = world.game, dict[int, list[Span]]()
    for food, span in (
        (DOT, ("." if theme.ascii else "•", theme.faint)),
        (CAPSULE, ("O", theme.accent)),
    ):
        things |= {place: [span] for place in np.flatnonzero(game.food == food).tolist()}
    for place, heading, scared in game.ghosts.tolist():
        ink = (theme.good if scared > WEARING_OFF else theme.strong) if scared else theme.bad
        body = ("w" if scared else "M") + (ARROWS[heading] if heading >= 0 else " ")
        things[place] = [
            (body[:across].center(min(across, 3)), ink._replace(bold=True, reverse=True))
        ]
    things[int(game.now[PLAYER])] = [
        ("@@" if across == 2 else "@".center(min(across, 3)), theme.badge)
    ]
    return things


def paint(canvas: Canvas, scene: Scene, view: str, small: bool) -> Shown:
    theme, world = canvas.theme, _chase(scene)
    across, down = _cell_size(scene, canvas.width, canvas.height)
    cells, width = world.maze.cell.tolist(), world.shape[1]
    at = divmod(cells[world.game.now[PLAYER]], width)
    rows = window(world.shape[0], canvas.height // down, at[0])
    columns = window(width, canvas.width // across, at[1])
    left, top = (canvas.width - len(columns) * across) // 2, (canvas.height - len(rows) * down) // 2
    board = canvas.part(left, top, len(columns) * across, len(rows) * down)
    board.fill(
        theme.positive[-1 if theme.flat else len(theme.positive) * 2 // 5],
        "█" if theme.depth == "none" else " ",
    )
    things = _things(world, theme, across)
    for place, cell in enumerate(cells):
        y, x = divmod(cell, width)
        if y in rows and x in columns:
            spot = board.part((x - columns[0]) * across, (y - rows[0]) * down, across, down)
            spot.fill(theme.paper)
            if place in things:
                spot.write(
                    (across - spot.measure(things[place])) // 2, (down - 1) // 2, things[place]
                )
    return look_at(scene, "values", np.array([scene.focus]))
