"""What a world may give the screen to draw. It is plain data, and `tui/pictures` draws it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from rlplay.core.arrays import Ints
from rlplay.core.board import Board


class Arms(NamedTuple):
    """A bar for each action of the one state."""


class Ghost(NamedTuple):
    cell: int
    heading: int  # a direction, or NONE
    scared: int  # for how many more moves


class MazeScene(NamedTuple):
    """Cells are numbered in reading order."""

    shape: tuple[int, int]
    open_cells: Ints
    dots: Ints
    capsules: Ints
    ghosts: Sequence[Ghost]
    player: int


class Axis(NamedTuple):
    """One of the numbers of a state, and its range."""

    name: str
    low: float
    high: float
    step: int = 0  # between its numbers, if they are whole

    @classmethod
    def counting(cls, name: str, first: int, last: int, step: int = 1) -> "Axis":
        """For whole numbers. Each has an equal part of the axis."""
        return cls(name, first - step / 2, last + step / 2, step)

    def share(self, x: float) -> float:
        """From 0 at `low` to 1 at `high`. A number beyond the range counts as its end."""
        return min(1.0, max(0.0, (x - self.low) / (self.high - self.low)))


Place = tuple[float, float]  # to the right, and up
Box = tuple[float, float, float, float]  # left, bottom, right, top
# fmt: off
Paint = Literal[
    "sky", "night", "ground", "grass", "agent", "white", "grey",
    "blue", "orange", "red", "green", "dark blue", "dark orange", "dark red",
]
# fmt: on


class Shape(NamedTuple):
    """A filled polygon. With a width, it is a line through the places."""

    paint: Paint
    places: Sequence[Place]
    width: float = 0.0


def box(paint: Paint, left: float, bottom: float, right: float, top: float) -> Shape:
    return Shape(paint, ((left, bottom), (right, bottom), (right, top), (left, top)))


class Label(NamedTuple):
    paint: Paint
    centre: Place
    text: str


class Drawing(NamedTuple):
    """The world as a person would see it. A unit is as long across as it is upwards."""

    window: Box
    shapes: Sequence[Shape]  # the first is at the back
    labels: Sequence[Label] = ()
    background: Paint = "sky"


class Point(NamedTuple):
    """A state that is a few real numbers."""

    axes: Sequence[Axis] = ()
    numbers: Sequence[float] = ()
    # With one or two axes: a state for each [first] or [first, second], evenly spaced. With
    # `map_titles` there are several maps, as [map, first, second].
    map: Ints | None = None
    path: Sequence[Place] = ()  # of this episode on the map, in the axes' units
    lit: Sequence[Box] = ()  # the tiles that hold this state
    map_titles: Sequence[str] = ()


Picture = Board | Arms | MazeScene | Point
