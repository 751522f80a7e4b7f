"""Paints a world's `Drawing` with two pixels to a character."""

from itertools import pairwise
from typing import get_args

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.picture import Drawing, Paint, Shape
from rlplay.tui.canvas import Canvas
from rlplay.tui.theme import Colour, Ink

PAINTS: tuple[Paint, ...] = get_args(Paint)
MARKS = dict(zip(PAINTS, "  ::#@.=+%*=+%", strict=True))  # for a terminal with no colours
THINNEST = 0.55  # half the width of a line, in pixels


def put_pixels(canvas: Canvas, pixels: Ints, colours: list[Colour], marks: str) -> None:
    """`pixels` has two rows for each of the canvas. With no colours, a later mark is in front."""
    for y, (upper, lower) in enumerate(
        zip(pixels[::2].tolist(), pixels[1::2].tolist(), strict=True)
    ):
        if canvas.theme.blocks:
            row = [
                (" ", None, colours[a]) if a == b else ("▀", colours[a], colours[b])
                for a, b in zip(upper, lower, strict=True)
            ]
        else:
            plain = canvas.theme.depth == "none"
            row = [(marks[a] if plain else " ", None, colours[a]) for a in map(max, upper, lower)]
        canvas.put(0, y, [(c, fg, bg, False, False) for c, fg, bg in row])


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


def natural_rows(drawing: Drawing, width: int) -> int:
    """How many rows it takes if it fills this width."""
    left, bottom, right, top = drawing.window
    return max(1, round(width * (top - bottom) / (right - left) / 2))


def paint_drawing(canvas: Canvas, drawing: Drawing) -> None:
    """The window is centred, and as large as fits. What lies beside it is shown too."""
    if not (canvas.width and canvas.height):
        return
    (left, bottom, right, top), rows = drawing.window, 2 * canvas.height
    scale = min(canvas.width / (right - left), rows / (top - bottom))  # pixels for a unit
    left = (left + right - canvas.width / scale) / 2
    x = left + (np.arange(canvas.width) + 0.5) / scale
    y = bottom + (np.arange(rows)[::-1] + 0.5) / scale
    pixels = np.full((rows, canvas.width), PAINTS.index(drawing.background))
    for shape in drawing.shapes:
        pixels[_covered(shape, x, y, scale)] = PAINTS.index(shape.paint)
    colours = [canvas.theme.paints["label" if paint == "white" else paint] for paint in PAINTS]
    put_pixels(canvas, pixels, colours, "".join(MARKS.values()))
    for paint, (across, up), text in drawing.labels:
        size = canvas.measure(text)
        column = round((across - left) * scale - size / 2)
        row = min(max(0, int((rows - (up - bottom) * scale) / 2)), canvas.height - 1)
        if 0 <= column <= canvas.width - size:
            under = pixels[2 * row + 1, column + size // 2]
            canvas.write(
                column, row, [(text, Ink(colours[PAINTS.index(paint)], colours[under], True))]
            )
