"""A line plot in braille dots, with an optional horizontal line."""

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.numbers import fit
from rlplay.tui.canvas import Canvas
from rlplay.tui.theme import Ink

_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


def height_label(y: float, width: int = 5) -> str:
    return fit(y, width, 2 if abs(y) < 10 else 0)


class Plot:
    """Axes from `low` to `high`. A line that goes beyond them runs along the edge."""

    def __init__(
        self, canvas: Canvas, low: float, high: float, labels: tuple[str, str] | None = None
    ) -> None:
        theme = canvas.theme
        self.low, self.high = (low, high) if high - low > 1e-9 * abs(high) else (high - 1, high)
        top, bottom = labels or (height_label(self.high), height_label(self.low))
        margin = max(canvas.measure(top), canvas.measure(bottom))
        for y in range(canvas.height):
            canvas.write(margin, y, [("│", theme.border)])
        for y, text in ((canvas.height - 1, bottom), (0, top)):
            canvas.part(0, y, margin, 1).right(0, [(text, theme.dim)])
        self.area = canvas.part(margin + 1, 0, canvas.width - margin - 2, canvas.height)
        self._margin = canvas.part(0, 0, margin, canvas.height)
        self._edge = canvas.part(canvas.width - 1, 0, 1, canvas.height)
        self._cell = (1, 1) if theme.ascii else (4, 2)
        self._shape = self.area.height * self._cell[0], self.area.width * self._cell[1]

    @classmethod
    def of_powers(cls, canvas: Canvas, low: float, high: float) -> "Plot":
        """A log scale: its heights are powers of ten."""
        return cls(canvas, low, high, (f"{10**high:g}", f"{10**low:g}"))

    @property
    def columns(self) -> int:
        """How many points fit across."""
        return self._shape[1]

    @property
    def heights(self) -> Floats:
        """At the middle of each row of cells."""
        middles = (np.arange(self.area.height) + 0.5) * self._cell[0] - 0.5
        return np.asarray(self.high - middles / (self._shape[0] - 1) * (self.high - self.low))

    def _rows(self, y: Floats) -> Floats:
        share = np.clip((self.high - y) / (self.high - self.low), 0, 1)
        return np.asarray(np.rint(share * (self._shape[0] - 1)))

    def _cell_row(self, y: float) -> int:
        return int(self._rows(np.array([y]))[0]) // self._cell[0]

    def ticks(self) -> None:
        """Label some heights between the ends."""
        for row in range(4, self.area.height - 2, 4):
            text = height_label(self.heights[row], self._margin.width)
            self._margin.right(row, [(text, self.area.theme.dim)])

    def level(self, y: float, ink: Ink) -> None:
        row = self._cell_row(y)
        self.area.write(0, row, [("╌" * self.area.width, ink)])
        self._edge.write(0, row, [("◀", ink)])  # a good curve covers the line

    def dots(self, y: Floats, ink: Ink) -> None:
        """Evenly spaced points, without those beyond the axes."""
        self.scatter(np.rint(np.linspace(0, self.columns - 1, len(y))).astype(int), y, ink)

    def scatter(self, x: Ints, y: Floats, ink: Ink) -> None:
        """x is a column."""
        dots_on = np.zeros(self._shape, bool)
        inside = (y >= self.low) & (y <= self.high)
        dots_on[self._rows(y[inside]).astype(int), x[inside]] = True
        self._draw(dots_on, ink, ".")

    def line(self, y: Floats, ink: Ink) -> None:
        if len(y) == 1:
            return self.dots(y, ink)
        across = np.linspace(0, len(y) - 1, self.columns)
        return self.trace(np.interp(across, np.arange(len(y)), y), ink)

    def trace(self, y: Floats, ink: Ink, ascii_mark: str = "*") -> None:
        """A line through a height for each column, with a gap where that is NaN."""
        rows = self._rows(y)
        before, all_rows = np.append(rows[0], rows[:-1]), np.arange(self._shape[0])[:, None]
        between = (all_rows > np.minimum(rows, before)) & (all_rows < np.maximum(rows, before))
        self._draw(between | (all_rows == rows), ink, ascii_mark)

    def mark(self, column: int, y: float, character: str, ink: Ink) -> None:
        self.area.write(column // self._cell[1], self._cell_row(y), [(character, ink)])

    def _draw(self, dots_on: Bools, ink: Ink, ascii_mark: str) -> None:
        down, across = self._cell
        cells = dots_on.reshape(self.area.height, down, self.area.width, across)
        codes = (cells * _DOTS[None, :down, None, :across]).sum(axis=(1, 3))
        for y, x in np.argwhere(codes).tolist():
            character = ascii_mark if self.area.theme.ascii else chr(0x2800 + codes.item(y, x))
            self.area.write(x, y, [(character, Ink(ink.fg))])
