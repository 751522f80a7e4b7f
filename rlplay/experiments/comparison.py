"""What `compare` found. Its parts have the names of the JSON, as attributes and as keys."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.errors import unknown
from rlplay.core.numbers import fixed, plural
from rlplay.core.options import Values
from rlplay.experiments.agent_configs import AgentConfig
from rlplay.experiments.measures import MEASURES, RunLength, Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_plain(part) for part in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


@dataclass(frozen=True, eq=False)
class ResultMapping(Mapping[str, Any]):
    def __iter__(self) -> Iterator[str]:
        return (field.name for field in fields(self))

    def __len__(self) -> int:
        return len(fields(self))

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __eq__(self, other: object) -> bool:
        return bool(self.to_dict() == _plain(other))

    def to_dict(self) -> dict[str, Any]:
        """With lists for arrays, as `--json` prints it."""
        return dict(_plain(self))


@dataclass(frozen=True, eq=False)
class Estimate(ResultMapping):
    """A mean over seeds, and its 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        margin = self.high - self.mean
        size = margin if margin > 1e-9 * abs(self.mean) else 0
        decimals = int(np.clip(1 - np.floor(np.log10(size)), 0, 4)) if size else 2
        mean = fixed(self.mean, decimals, sign=False)
        return f"{mean} ± {fixed(size, decimals, sign=False)}" if size else mean


@dataclass(frozen=True, eq=False)
class Band(ResultMapping):
    """A mean over seeds at each x, and its 95% interval."""

    x: Ints
    mean: Floats
    low: Floats
    high: Floats

    def binned(self, most: int) -> "Band":
        """With neighbours averaged, so that at most this many points are left."""
        if len(self.x) <= most:
            return self
        edges = np.arange(most + 1) * len(self.x) // most
        parts = np.add.reduceat([self.mean, self.low, self.high], edges[:-1], axis=1)
        return Band(self.x[edges[1:] - 1], *(parts / np.diff(edges)))


@dataclass(frozen=True, eq=False, repr=False)
class Result(Band):
    """One agent's. It is itself the band of its return."""

    agent: str
    options: Values
    seeds: int  # how many finished
    length: Band | None
    regret: Band | None
    error: Band | None
    summary: Mapping[str, Estimate | None]

    def __repr__(self) -> str:
        return f"<Result of {self.agent}, {plural(self.seeds, 'seed')}: {self.summary['return']}>"

    def band(self, measure: str) -> Band | None:
        if read_measure(measure) == "return":
            return self if len(self.x) else None
        band: Band | None = self[measure]
        return band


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

    def table(self) -> list[list[str]]:
        """The summary as text, with a head."""
        shown = [name for name in MEASURES if any(r.summary[name] for r in self.agents)]
        return [
            ["agent", "seeds", *shown],
            *(
                [r.agent, f"{r.seeds:,}", *(str(r.summary[name] or "-") for name in shown)]
                for r in self.agents
            ),
        ]

    def to_csv(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Without `overwrite`, it replaces only a CSV file that a comparison wrote."""
        from rlplay.experiments.exports import write_csv

        write_csv(self, path, overwrite)

    def plot(
        self,
        path: str | PathLike[str] | None = None,
        measure: str | None = None,
        overwrite: bool = False,
    ) -> "Figure":
        """A matplotlib figure, which is also saved if there is a path. See `to_csv`."""
        from rlplay.experiments.exports import draw_figure, save_figure

        figure = draw_figure(self, read_measure(measure or self.measure))
        if path is not None:
            save_figure(figure, path, overwrite)
        return figure


def read_measure(given: str) -> str:
    if given not in MEASURES:
        raise unknown("measure", given, MEASURES)
    return given


def sum_up(config: AgentConfig, tally: Summary, span: RunLength) -> Result:
    bands: dict[str, Band] = {}
    summary: dict[str, Estimate | None] = dict.fromkeys(MEASURES)
    for name, moments in tally.items():
        mean, margin = moments.mean, moments.margin()
        numbers = np.array([mean, mean - margin, mean + margin])
        points, whole_run = numbers[:, :-1], numbers[:, -1]
        known = np.isfinite(points[0])  # under steps, once every seed has an episode
        if known.any():
            bands[name] = Band(span.points(name)[known], *points[:, known])
        if np.isfinite(whole_run[0]):
            summary[name] = Estimate(*whole_run.tolist())
    return Result(
        **bands.get("return", Band(np.zeros(0, np.int64), *np.zeros((3, 0)))),
        agent=config.label,
        options=config.options,
        seeds=tally["return"].seeds if tally else 0,
        length=bands.get("length"),
        regret=bands.get("regret"),
        error=bands.get("error"),
        summary=summary,
    )


def heights(curves: Sequence[Floats], mark: float | None) -> tuple[float, float]:
    """The range for a plot. A disastrous start is left out, if it would flatten all the rest."""
    marks = [] if mark is None else [mark]
    whole = np.concatenate([*curves, marks])
    body = np.concatenate([*(y[len(y) // 20 :] for y in curves), marks])
    shown = body if np.ptp(whole) > 3 * np.ptp(body) > 0 else whole
    return float(shown.min()), float(shown.max())
