"""What `compare` found, for all its agents."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rlplay.experiments.exports import csv_columns, csv_rows, draw_figure, save_figure, write_csv
from rlplay.experiments.measures import MEASURES, NOTES
from rlplay.experiments.results import Result, ResultMapping, read_measure
from rlplay.lab import html
from rlplay.lab.files import File
from rlplay.lab.tables import import_pandas

if TYPE_CHECKING:
    from rlplay.figures.page import Page


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ResultMapping):
    level: str
    title: str
    unit: str  # what x counts: episodes or steps
    seed: int  # the first; the others follow it
    seeds: int  # how many were asked for
    complete: bool
    measure: str  # the one that is plotted
    best_return: float | None  # if it is the same for every agent and seed
    agents: list[Result]

    def __repr__(self) -> str:
        rows = self.table()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def _repr_html_(self) -> str:
        facts = [f"seeds from {self.seed}", "" if self.complete else "stopped early"]
        rows = self.table()
        notes = (NOTES[name] for name in rows[0] if name in NOTES)
        key = " ".join(["± gives the 95% interval for the mean over seeds.", *notes])
        picture = html.picture(self.plot, "The learning curves")
        return html.page(self.title, facts, picture, html.table(rows), html.note(key))

    def table(self) -> list[list[str]]:
        """The summary as text, with a row of headings."""
        shown = [name for name in MEASURES if any(r.summary[name] for r in self.agents)]
        rows = [["agent", "seeds", *shown]]
        for result in self.agents:
            estimates = (str(result.summary[name] or "-") for name in shown)
            rows.append([result.agent, f"{result.seeds:,}", *estimates])
        return rows

    def to_pandas(self) -> Any:
        """A DataFrame with the rows and columns of `to_csv`."""
        columns = csv_columns(self.measure)
        frame = import_pandas().DataFrame(csv_rows(self.agents, self.measure), columns=columns)
        return frame.astype(dict.fromkeys(columns[2:], float))

    def to_csv(self, path: File, overwrite: bool = False) -> None:
        """Without `overwrite`, it replaces only a CSV file that a comparison wrote."""
        write_csv(self.agents, self.measure, path, overwrite)

    def plot(
        self, path: File | None = None, measure: str | None = None, overwrite: bool = False
    ) -> "Page":
        """A matplotlib figure, which is also saved if there is a path. See `to_csv`."""
        measure = read_measure(measure or self.measure)
        figure = draw_figure(self.agents, measure, self.title, self.unit, self.best_return)
        if path is not None:
            save_figure(figure, path, overwrite)
        return figure
