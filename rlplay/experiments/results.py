"""One agent's results. Each part has its name in the JSON, as an attribute and as a key."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.errors import unknown
from rlplay.core.numbers import fixed, plural
from rlplay.core.options import Values
from rlplay.experiments.agent_configs import AgentConfig
from rlplay.experiments.measures import MEASURES, RunLength, Summary


def _for_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _for_json(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_for_json(part) for part in value]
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
        return bool(self.to_dict() == _for_json(other))

    def to_dict(self) -> dict[str, Any]:
        """With lists for arrays, as `--json` prints it."""
        return dict(_for_json(self))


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
    """One agent's results. The fields that it inherits are the band of its return."""

    agent: str
    options: Values
    seeds: int  # how many finished
    length: Band | None
    regret: Band | None
    error: Band | None
    best: Band | None
    total: Band | None
    summary: Mapping[str, Estimate | None]

    def __repr__(self) -> str:
        return f"<Result of {self.agent}, {plural(self.seeds, 'seed')}: {self.summary['return']}>"

    def band(self, measure: str) -> Band | None:
        if read_measure(measure) == "return":
            return self if len(self.x) else None
        band: Band | None = self[measure]
        return band


def read_measure(given: str) -> str:
    if given not in MEASURES:
        raise unknown("measure", given, MEASURES)
    return given


def make_result(config: AgentConfig, summary: Summary, length: RunLength) -> Result:
    bands: dict[str, Band] = {}
    estimates: dict[str, Estimate | None] = dict.fromkeys(MEASURES)
    for name, moments in summary.items():
        mean, margin = moments.mean, moments.margin()
        numbers = np.array([mean, mean - margin, mean + margin])
        points, whole_run = numbers[:, :-1], numbers[:, -1]
        known = np.isfinite(points[0])  # by steps, only once every seed has ended an episode
        if known.any():
            bands[name] = Band(length.points(name)[known], *points[:, known])
        if np.isfinite(whole_run[0]):
            estimates[name] = Estimate(*whole_run.tolist())
    return Result(
        **bands.get("return", Band(np.zeros(0, np.int64), *np.zeros((3, 0)))),
        agent=config.label,
        options=config.options,
        seeds=summary["return"].seeds if summary else 0,
        length=bands.get("length"),
        regret=bands.get("regret"),
        error=bands.get("error"),
        best=bands.get("best"),
        total=bands.get("total"),
        summary=estimates,
    )


def plot_range(curves: Sequence[Floats], mark: float | None) -> tuple[float, float]:
    """The lowest and highest y. A very bad start is left out, if it makes the rest look flat."""
    marks = [] if mark is None else [mark]
    whole = np.concatenate([*curves, marks])
    body = np.concatenate([*(y[len(y) // 20 :] for y in curves), marks])
    shown = body if np.ptp(whole) > 3 * np.ptp(body) > 0 else whole
    return float(shown.min()), float(shown.max())
