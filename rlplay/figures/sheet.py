"""What all painters share: the page's layout, the colours and their key. Lengths are in inches."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, PowerNorm
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from rlplay.core.arrays import Bools, Floats
from rlplay.core.readout import Scale
from rlplay.figures.frame import Frame
from rlplay.figures.page import Page

INK, DIM, BLUE, ORANGE = "#111111", "#555555", "#4a9bd4", "#e8853a"
# Black text can be read on all of these.
RAMPS = {
    Scale.SIGNED: (ORANGE, "white", BLUE),
    Scale.COUNT: ("white", "#3fa66b"),
    Scale.BONUS: ("white", "#b07cc6"),
    Scale.SHARE: ("white", BLUE),
}
HATCH = "////"  # on negative numbers, since orange and blue look alike in grey
TOP, NOTES, KEY, MARGIN, NARROWEST = 0.7, 0.5, 1.0, 0.15, 5.2
MOST_VECTOR_CELLS = 2500


def shorten(text: str, most: int) -> str:
    text = " ".join("".join(x if x >= " " else " " for x in text).split())
    return text if len(text) <= most else text[: most - 1] + "…"


class Sheet:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.page = frame, Page(dpi=200, facecolor="white")
        self.page.set_layout_engine("none")
        self.notes: list[str] = []  # what the marks mean
        self._hatched = False
        self._is_negative = frame.high < -frame.low / 50  # any positive number would look white
        scale, limit = frame.shown.scale, frame.shown.limit
        norm = Normalize(-limit, limit) if scale is Scale.SIGNED else PowerNorm(0.5, 0, limit)
        ramp = LinearSegmentedColormap.from_list("", RAMPS[scale], 255).with_extremes(bad="white")
        self._scale = ScalarMappable(norm, ramp)

    def axes(
        self, width: float, height: float, left: float = 0.3, below: float = 0.1, above: float = 0.0
    ) -> Axes:
        """Sets the size of the page, with room for the titles, the key and the notes."""
        across, up = (
            max(NARROWEST, MARGIN + left + width + KEY),
            NOTES + below + height + above + TOP,
        )
        self.page.set_size_inches(across, up)
        box = (MARGIN + left) / across, (NOTES + below) / up, width / across, height / up
        axes = self.page.add_axes(box)
        axes.tick_params(labelsize=8, color=DIM)
        return axes

    def colours(self, numbers: Floats) -> Floats:
        """[..., red or green or blue or opacity]"""
        limit = self.frame.shown.limit
        flat = self._scale.to_rgba(numbers.clip(-limit, limit).ravel())
        return np.asarray(flat).reshape(*numbers.shape, 4)

    def cells(self, axes: Axes, x: Floats, y: Floats, colours: Floats) -> None:
        """`x` and `y` are the edges, and `colours` is [y, x, ...]."""
        axes.pcolormesh(x, y, colours, rasterized=len(x) * len(y) > MOST_VECTOR_CELLS)

    def hatch(
        self, axes: Axes, x: Floats, y: Floats, marked: Bools, pattern: str, colour: str = DIM
    ) -> None:
        """One rectangle for each run of marked cells in a row."""
        rows, ends = np.nonzero(np.diff(marked, axis=1, prepend=False, append=False))
        if len(rows):
            left, right, low, high = x[ends[::2]], x[ends[1::2]], y[rows[::2]], y[rows[::2] + 1]
            corners = np.array([(left, low), (right, low), (right, high), (left, high)])
            path = Path.make_compound_path_from_polys(corners.transpose(2, 0, 1))
            axes.add_artist(PathPatch(path, fill=False, hatch=pattern, lw=0, edgecolor=colour))

    def hatch_negative(self, axes: Axes, x: Floats, y: Floats, numbers: Floats) -> None:
        """For where the numbers are not printed. With only one sign, the key says which."""
        if self.frame.low < 0 and not self._is_negative:
            self._hatched = True
            self.hatch(axes, x, y, numbers < 0, HATCH, "#00000060")
            self.notes.append("hatched: below 0")

    def key(self, axes: Axes) -> None:
        """The colour scale, to the right of the axes."""
        frame, box, (across, up) = self.frame, axes.get_position(), self.page.get_size_inches()
        limit, height = frame.shown.limit, min(max(box.height, 0.8 / up), 2.6 / up)
        bar = self.page.add_axes((box.x1 + 0.15 / across, box.y1 - height, 0.13 / across, height))
        extend = "min" if frame.low < -limit * 1.001 else "neither"
        ticks = MaxNLocator(4, integer=frame.shown.scale is Scale.COUNT)
        self.page.colorbar(self._scale, cax=bar, extend=extend, ticks=ticks, format="{x:g}")
        low = -limit if frame.low < 0 else 0
        bar.set_ylim(low, 0 if self._is_negative else limit)
        bar.set_ylabel(frame.symbol, fontsize=9, rotation=90 if len(frame.symbol) > 2 else 0)
        bar.tick_params(labelsize=7)
        if self._hatched:
            bar.axhspan(-limit, 0, fill=False, hatch=HATCH, lw=0, edgecolor="#00000060")

    def finish(self) -> Page:
        page, frame = self.page, self.frame
        across, up = page.get_size_inches()
        room, x = across - 2 * MARGIN, MARGIN / across
        page.text(
            x,
            1 - 0.28 / up,
            shorten(frame.title, int(room * 9.5)),
            size=12,
            weight="bold",
            color=INK,
        )
        page.text(x, 1 - 0.48 / up, shorten(frame.subtitle, int(room * 17)), size=8, color=DIM)
        lines = textwrap.wrap(
            " · ".join(dict.fromkeys(self.notes)), int(room * 17), max_lines=3, placeholder=" …"
        )
        page.text(x, (NOTES - 0.06) / up, "\n".join(lines), size=7.5, color=DIM, va="top")
        page.settle_text()
        return page


def write(axes: Axes, x: float, y: float, text: str, size: float, **style: Any) -> None:
    style = {"ha": "center", "va": "center", "color": INK} | style
    axes.text(x, y, text, size=size, **style)


def best_of(arrows: Bools | None, i: int, count: int) -> Sequence[int]:
    """The best of a state's `count` actions. None stands out if they all tie."""
    best = [] if arrows is None else np.flatnonzero(arrows[i, :count]).tolist()
    return best if len(best) < count or count == 1 else []
