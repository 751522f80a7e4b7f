"""A comparison as a CSV file, and as a figure for a report. Every figure is saved here."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlplay.core.errors import InputError
from rlplay.core.numbers import plural
from rlplay.experiments.measures import MEASURES
from rlplay.experiments.results import Band, Result, plot_range
from rlplay.figures import require_matplotlib
from rlplay.figures.animation import as_gif
from rlplay.figures.frame import Frame
from rlplay.lab.files import File, as_text, may_replace, write_whole

if TYPE_CHECKING:
    from rlplay.figures.page import Page

# How matplotlib begins each kind. A report that contains the figure begins differently.
FIGURE_KINDS = {
    ".png": b"\x89PNG",
    ".pdf": b"%PDF-1.4\n%\xac\xdc \xab\xba",
    ".svg": b'<?xml version="1.0" encoding="utf-8" standalone="no"?>',
}
GIF, GIF_START = ".gif", b"GIF89a"
CREATOR = "rlplay, with Matplotlib"
MOST_FIGURE_BYTES = 64 * 2**20
MOST_FIGURE_POINTS = 1000
# Okabe and Ito's colours. Markers also tell the lines apart, for a report printed in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^Dv*PX"
PARTS = ("mean", "low", "high")


def _in_csv(measure: str) -> list[str]:
    """The last two measures have columns only in a comparison that is about them."""
    return [name for name in MEASURES if name not in ("best", "total") or name == measure]


def csv_columns(measure: str) -> list[str]:
    others = (f"{name}_{part}" for name in _in_csv(measure)[1:] for part in PARTS)
    return ["agent", "x", *PARTS, *others]


def check_figure(path: File | None = None, animated: bool = False) -> None:
    kinds = [*FIGURE_KINDS, *[GIF] * animated]
    if path is not None and Path(path).suffix.lower() not in kinds:
        raise InputError(f"End the figure's name with one of: {', '.join(kinds)}.")
    require_matplotlib()


def is_own_csv(file: Path) -> bool:
    """Whether rlplay wrote it, and nobody has added a column, a note or a formula."""
    with file.open(encoding="utf-8", newline="") as text:
        try:
            columns = text.readline(1000).rstrip().split(",")
            if columns not in map(csv_columns, MEASURES):
                return False
            for _, x, *numbers in csv.reader(text):
                parsed = [int(x), *(float(number or 0) for number in numbers)]
                if len(parsed) != len(columns) - 1:
                    return False
        except (ValueError, csv.Error):
            return False
    return True


def is_own_figure(file: Path) -> bool:
    start = FIGURE_KINDS.get(file.suffix.lower(), GIF_START)
    with file.open("rb") as figure:
        data = figure.read(MOST_FIGURE_BYTES)
    return data.startswith(start) and CREATOR.encode() in data


def _by_x(band: Band | None) -> dict[int, list[float]]:
    rows = zip(*(band[key].tolist() for key in ("x", *PARTS)), strict=True) if band else ()
    return {x: numbers for x, *numbers in rows}


def csv_rows(results: Sequence[Result], measure: str) -> Iterator[list[Any]]:
    """A row for each agent and x. What was not measured there is None."""
    blank = [None] * len(PARTS)
    for result in results:
        columns = [_by_x(result.band(name)) for name in _in_csv(measure)]
        for x in result.x.tolist():
            yield [result.agent, x, *(n for column in columns for n in column.get(x, blank))]


def write_csv(results: Sequence[Result], measure: str, path: File, overwrite: bool) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(csv_columns(measure))
    writer.writerows([as_text(agent), *numbers] for agent, *numbers in csv_rows(results, measure))
    data = text.getvalue().encode(errors="replace")
    write_whole(path, data, may_replace(path, overwrite, is_own_csv))


def draw_figure(
    results: Sequence[Result], measure: str, title: str, unit: str, best_return: float | None
) -> "Page":
    check_figure()
    from matplotlib.ticker import MaxNLocator

    from rlplay.figures.page import Page  # not pyplot, which wants a display and keeps figures

    figure = Page(figsize=(7, 4.2), dpi=200, layout="constrained")
    axes, edges = figure.subplots(), []
    labels: list[str] = []
    for result, colour, marker in zip(results, cycle(COLOURS), cycle(MARKERS)):
        if band := result.band(measure):
            band = band.binned(MOST_FIGURE_POINTS)
            spacing = max(1, len(band.x) // 8)
            marks = (spacing * (2 * len(labels) + 1) // (2 * len(results)), spacing)
            axes.fill_between(band.x, band.low, band.high, color=colour, alpha=0.2, linewidth=0)
            axes.plot(band.x, band.mean, color=colour, lw=1, marker=marker, ms=5, markevery=marks)
            labels.append(result.agent)
            edges += [band.low, band.high]
    best = best_return if measure == "return" else None
    if best is not None:
        axes.axhline(best, color="0.35", linestyle="--", linewidth=1)
        labels.append("best possible")
    if edges:
        low, high = plot_range(edges, best)
        margin = (high - low) * 0.05 or 0.5
        axes.set_ylim(low - margin, high + margin)
        legend = figure.legend(
            axes.lines, ["-"] * len(labels), loc="outside lower center", frameon=False,
            ncols=max(1, min(5, 80 // (8 + max(map(len, labels))))),
        )  # fmt: skip
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)  # a legend leaves out a label that begins with `_`
    seeds = plural(min(result.seeds for result in results), "seed")
    axes.set_title(title, loc="left", wrap=False)
    axes.set_title(f"mean of {seeds}, 95% band", loc="right", fontsize="small", color="0.35")
    axes.set(xlabel=unit.capitalize(), ylabel=MEASURES[measure], xmargin=0)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    figure.settle_text()
    return figure


def save_figure(figure: "Page", path: File, overwrite: bool) -> None:
    check_figure(path)
    kind, data = Path(path).suffix[1:].lower(), io.BytesIO()
    figure.savefig(data, format=kind, metadata={"Creator": CREATOR})
    write_whole(path, data.getvalue(), may_replace(path, overwrite, is_own_figure))


def save_animation(frames: Sequence[Frame], seconds: float, path: File, overwrite: bool) -> str:
    """Returns the letters that no font has."""
    data, missing = as_gif(frames, seconds, CREATOR)
    write_whole(path, data, may_replace(path, overwrite, is_own_figure))
    return missing
