"""A world's picture as text or as an image, for Gymnasium's `render`."""

import numpy as np
from numpy.typing import NDArray

from rlplay.core.board import Board, Terrain
from rlplay.core.picture import MazeScene, Paint, Point
from rlplay.core.raster import PAINTS, paint_pixels
from rlplay.core.rng import stream
from rlplay.core.world import World

SIDE = 320  # pixels, about, along the longer side
AGENT = "@"
COLOURS: dict[Paint, int] = {
    **dict.fromkeys(PAINTS, 0x8A8F98),
    "sky": 0xBFE3F5,
    "night": 0x14161F,
    "ground": 0x8B6A45,
    "grass": 0x5DA84F,
    "agent": 0xFFD23F,
    "white": 0xFFFFFF,
    "green": 0x3FB46A,
    "blue": 0x3F8FE0,
    "orange": 0xF29137,
    "red": 0xE0473F,
    "dark blue": 0x285C94,
    "dark orange": 0xA86120,
    "dark red": 0x962E29,
}
LETTERS = {"WALL": "#", "CLIFF": "C", "GOAL": "G", "HOLE": "H", "MUD": "~", "FLOOR": "."}
PAINT_OF: dict[str, Paint] = {
    "#": "grey",
    "C": "dark red",
    "G": "green",
    "H": "red",
    "~": "ground",
    ".": "dark blue",
    AGENT: "agent",
    " ": "night",
    "o": "white",
    "M": "red",
    "W": "blue",
    "P": "orange",
}


def _letters(world: World, s: int) -> NDArray[np.str_] | None:
    """One for each cell, if its picture is a grid or a maze."""
    picture = world.picture(s)
    if isinstance(picture, Board):
        letters = np.array([LETTERS.get(kind.name, "?") for kind in Terrain])[picture.terrain]
        if ride := picture.ride:
            letters[ride.destination] = "G"
            letters[[] if ride.passenger is None else ride.passenger] = "P"
        letters[world.cell(s)] = AGENT
    elif isinstance(picture, MazeScene):
        letters = np.full(np.prod(picture.shape), "#")
        letters[picture.open_cells], letters[picture.dots] = " ", "."
        letters[picture.capsules], letters[picture.player] = "o", AGENT
        for ghost in picture.ghosts:
            letters[ghost.cell] = "W" if ghost.scared else "M"
    else:
        return None
    return letters.reshape(picture.shape)


def as_text(world: World, s: int) -> str:
    letters, picture = _letters(world, s), world.picture(s)
    lines = [] if letters is None else [" ".join(row) for row in letters.tolist()]
    if isinstance(picture, Point):
        pairs = zip(picture.axes, picture.numbers, strict=False)
        lines = [f"{axis.name} {x:.3g}" for axis, x in pairs]
    return "\n".join([*lines, f"state {world.name(s)}", ""])


def has_image(shared: World) -> bool:
    world = shared.opened(tabular=False)
    s = world.dynamics.start(stream(0, "picture"))
    return world.drawing(s, None, 0.0) is not None or _letters(world, s) is not None


def as_image(world: World, s: int, last_action: int | None, total: float) -> NDArray[np.uint8]:
    """[row, column, red or green or blue]"""
    if drawing := world.drawing(s, last_action, total):
        left, bottom, right, top = drawing.window
        scale = SIDE / max(right - left, top - bottom)
        x = left + (np.arange(round((right - left) * scale)) + 0.5) / scale
        y = top - (np.arange(round((top - bottom) * scale)) + 0.5) / scale
        pixels = paint_pixels(drawing, x, y, scale)
    else:
        letters = _letters(world, s)
        assert letters is not None
        cells = np.zeros(letters.shape, np.int64)
        for letter, paint in PAINT_OF.items():
            cells[letters == letter] = PAINTS.index(paint)
        side = max(1, SIDE // max(letters.shape))
        pixels = cells.repeat(side, axis=0).repeat(side, axis=1)
    colours = np.array([list(COLOURS[paint].to_bytes(3)) for paint in PAINTS], np.uint8)
    return colours[pixels]
