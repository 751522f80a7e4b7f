"""Several learners on one plot, each with its band. Letters tell them apart without colour."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.numbers import fit
from rlplay.experiments.results import Band, plot_range
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.plot import Plot
from rlplay.tui.theme import Ink, Theme

LETTERS_ON_A_LINE = 3
LEAST_WIDTH, LEAST_HEIGHT = 16, 3


class Series(NamedTuple):
    label: str
    band: Band | None = None
    live: tuple[Ints, Floats] | None = None  # x and y of one run, drawn in index of the mean


def letter(index: int) -> str:
    return ascii_uppercase[index % len(ascii_uppercase)]


def series_ink(theme: Theme, index: int) -> Ink:
    inks = theme.good, theme.bad, Ink(theme.paints["passenger"]), Ink(theme.accent.fg), theme.text
    return inks[index % len(inks)]


def _shading(theme: Theme, index: int) -> tuple[str, Ink]:
    if theme.flat:
        return ":" if theme.ascii else "░", series_ink(theme, index)
    ramps = theme.positive, theme.negative, theme.count, theme.bonus, (theme.border.fg,)
    ramp = ramps[index % len(ramps)]
    return " ", Ink(bg=ramp[len(ramp) // 4])


def _smoothed(band: Band) -> Band:
    """A running mean, over fewer points near the start, so that a steep start stays steep."""
    at = np.arange(len(band.x))
    radius = np.minimum(at // 4, len(at) // 60)
    first, after = at - radius, np.minimum(at + radius + 1, len(at))
    totals = np.pad(np.cumsum([band.mean, band.low, band.high], axis=1), ((0, 0), (1, 0)))
    return Band(band.x, *((totals[:, after] - totals[:, first]) / (after - first)))


def _by_column(x: Ints, y: Floats, last: int, columns: int) -> Floats:
    """A height for each column: the mean of the points in it, or else interpolated."""
    column = np.rint((x - 1) / max(1, last - 1) * (columns - 1)).astype(int)
    counts = np.bincount(column)
    filled = np.flatnonzero(counts)
    means = np.bincount(column, y)[filled] / counts[filled]
    return np.asarray(np.interp(np.arange(columns), filled, means, left=np.nan, right=np.nan))


def _legend(canvas: Canvas, series: Sequence[Series], best: float | None) -> list[Line]:
    theme = canvas.theme
    entries: list[Line] = []
    for index, one in enumerate(series):
        label = canvas.shorten(one.label, canvas.width - 2)
        entries.append([(letter(index), series_ink(theme, index).bolded), " " + label])
    if best is not None:
        entries.append([("╌ optimal average " + fit(best, 6), theme.dim)])
    lines: list[list[Span]] = []
    for entry in entries:
        if lines and canvas.measure([*lines[-1], "   ", *entry]) <= canvas.width:
            lines[-1] += ["   ", *entry]
        else:
            lines.append([*entry])
    return [*lines[: canvas.height // 3]]


def _paint_axis(strip: Canvas, unit: str, last: int) -> None:
    dim, end = strip.theme.dim, f"{last:,}"
    strip.centre(0, strip.first_fit([[(unit, dim)]], strip.width - 2 * len(end) - 2))
    strip.write(0, 0, [("1", dim)])
    strip.right(0, strip.first_fit([[(end, dim)]], strip.width - 2))


def _paint_shading(plot: Plot, bands: dict[int, Band], last: int) -> None:
    """Where bands overlap, a cell goes to the nearest mean, so that none hides another."""
    area, y = plot.area, plot.heights[:, None]
    nearest = np.full((area.height, area.width), np.inf)
    for index, band in bands.items():
        parts, shading = (band.mean, band.low, band.high), _shading(area.theme, index)
        mean, low, high = (_by_column(band.x, part, last, area.width) for part in parts)
        is_nearest = (low <= y) & (y <= high) & (abs(y - mean) < nearest)
        nearest[is_nearest] = abs(y - mean)[is_nearest]
        for row, column in np.argwhere(is_nearest).tolist():
            area.write(column, row, [shading])


def _paint_lines(plot: Plot, lines: dict[int, Floats]) -> None:
    theme = plot.area.theme
    for index, y in lines.items():
        plot.trace(y, series_ink(theme, index), letter(index).lower())
    for turn, (index, y) in enumerate(lines.items()):  # in different columns, as lines may overlap
        drawn = np.flatnonzero(np.isfinite(y))
        shares = (np.arange(LETTERS_ON_A_LINE) + (turn + 1) / (len(lines) + 1)) / LETTERS_ON_A_LINE
        for column in drawn[(shares * len(drawn)).astype(int)].tolist():
            plot.mark(column, y[column], letter(index), series_ink(theme, index).bolded)


def paint_bands(
    canvas: Canvas, series: Sequence[Series], unit: str, best: float | None = None
) -> None:
    """The plot, its axis and its legend. x runs from 1 to the last point of any series."""
    bands = {at: _smoothed(s.band) for at, s in enumerate(series) if s.band and len(s.band.x)}
    lines = {index: (band.x, band.mean) for index, band in bands.items()}
    lines |= {index: one.live for index, one in enumerate(series) if one.live and len(one.live[0])}
    if not lines or canvas.width < LEAST_WIDTH or canvas.height < LEAST_HEIGHT:
        return
    edges = [(band.x, y) for band in bands.values() for y in (band.low, band.high)]
    curves = [*edges, *lines.values()]
    last = max(int(x[-1]) for x, _ in curves)
    legend = _legend(canvas, series, best)
    height = canvas.height - len(legend) - (canvas.height >= 6)

    rough = [_by_column(x, y, last, 2 * canvas.width) for x, y in curves]  # as it will be drawn
    low, high = plot_range([y[np.isfinite(y)] for y in rough], best)
    plot = Plot(canvas.part(0, 0, canvas.width, height), low, high)
    plot.ticks()
    _paint_shading(plot, bands, last)
    if best is not None:
        plot.level(best, canvas.theme.dim)
    _paint_lines(plot, {index: _by_column(*xy, last, plot.columns) for index, xy in lines.items()})

    if canvas.height >= 6:
        left = canvas.width - plot.area.width - 1
        _paint_axis(canvas.part(left, height, plot.area.width, 1), unit, last)
    for y, line in enumerate(legend, canvas.height - len(legend)):
        canvas.write(0, y, line)
