"""A module for each kind of picture that a world may offer."""

from typing import Protocol

from rlplay.core.board import Board
from rlplay.core.picture import Arms, MazeScene, Point
from rlplay.lab.views import Shown
from rlplay.tui.canvas import Canvas
from rlplay.tui.pictures import arms, graph, grid, maze, point
from rlplay.tui.scene import Scene


class Painter(Protocol):
    def detail(self, scene: Scene, width: int, height: int) -> int:
        """A rank for how much it can show in this room. From ROOMY up, that includes Q."""

    def height(self, scene: Scene, width: int, height: int) -> int:
        """How many of these rows it would use."""

    def paint(self, canvas: Canvas, scene: Scene, view: str, small: bool) -> Shown:
        """`small` asks for a bare map, beside the main one."""

    def neighbour(self, scene: Scene, s: int, direction: int) -> int:
        """Where an arrow key takes the cursor."""


PAINTERS: dict[type, Painter] = {Board: grid, Arms: arms, MazeScene: maze, Point: point}


def picture_of(scene: Scene) -> Painter:
    picture = scene.world.picture(scene.focus)
    return graph if picture is None else PAINTERS[type(picture)]
