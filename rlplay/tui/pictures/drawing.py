"""Paints a world's `Drawing` with two pixels to a character."""

import numpy as np

from rlplay.core.arrays import Ints
from rlplay.core.picture import Drawing
from rlplay.core.raster import PAINTS, paint_pixels
from rlplay.tui.canvas import Canvas
from rlplay.tui.theme import Colour, Ink

MARKS = dict(zip(PAINTS, "  ::#@.=+%*=+%", strict=True))  # for a terminal with no colours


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
    pixels = paint_pixels(drawing, x, y, scale)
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
