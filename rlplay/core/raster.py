"""Turns a `Drawing` into pixels."""

from itertools import pairwise
from typing import get_args

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.picture import Drawing, Paint, Shape

PAINTS: tuple[Paint, ...] = get_args(Paint)
THINNEST = 0.55  # half the width of a line, in pixels


def _inside(places: Floats, x: Floats, y: Floats) -> Bools:
    """A line from a pixel inside to the left crosses the outline an odd number of times."""
    (x0, y0), (x1, y1) = places.T[..., None], np.roll(places, 1, axis=0).T[..., None]
    crosses = (y0 > y) != (y1 > y)
    at = np.where(crosses, x0 + (y - y0) * (x1 - x0) / np.where(y0 == y1, 1, y1 - y0), np.inf)
    return np.asarray((at[..., None] <= x).sum(axis=0) % 2 == 1)


def near_line(places: Floats, x: Floats, y: Floats, reach: float) -> Bools:
    near, points = np.zeros((len(y), len(x)), bool), x + 1j * y[:, None]
    for start, end in pairwise((places @ [1, 1j]).tolist()):
        along = ((points - start) / (end - start)).real.clip(0, 1) if end != start else 0
        near |= np.abs(points - start - along * (end - start)) <= reach
    return near


def _covered(shape: Shape, x: Floats, y: Floats, scale: float) -> Bools:
    places = np.array(shape.places, float)
    if shape.width:
        return near_line(places, x, y, max(shape.width / 2, THINNEST / scale))
    return _inside(places, x, y)


def paint_pixels(drawing: Drawing, x: Floats, y: Floats, scale: float) -> Ints:
    """The place in PAINTS of each [y, x]. `scale` is the pixels for a unit."""
    pixels = np.full((len(y), len(x)), PAINTS.index(drawing.background))
    for shape in drawing.shapes:
        pixels[_covered(shape, x, y, scale)] = PAINTS.index(shape.paint)
    return pixels
