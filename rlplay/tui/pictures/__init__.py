"""A picture for each kind of world."""

from typing import Protocol

from rlplay.tui.canvas import Canvas
from rlplay.tui.pictures import arms, graph, grid, maze
from rlplay.tui.scene import Scene
from rlplay.tui.views import Shown


class Picture(Protocol):
    def detail(self, scene: Scene, width: int, height: int) -> int:
        """A rank for how much it can show in this room. From ROOMY up, that includes Q."""

    def height(self, scene: Scene, width: int, height: int) -> int:
        """How many of these rows it would use."""

    def paint(self, canvas: Canvas, scene: Scene, view: str, small: bool) -> Shown:
        """`small` asks for a bare map, beside the main one."""

    def neighbour(self, scene: Scene, s: int, direction: int) -> int:
        """Where an arrow key takes the cursor."""


def picture_of(scene: Scene) -> Picture:
    if scene.is_bandit:
        return arms
    if scene.is_chase:
        return maze
    return grid if scene.world.board(scene.focus) else graph
