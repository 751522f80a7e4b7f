"""What is measured of a run, and how it is summed up over seeds without keeping each run."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.world import World
from rlplay.lab.level import Level
from rlplay.lab.run import Run
from rlplay.lab.run_stats import MOST_POINTS, Curve
from rlplay.planning.optimum import evaluate
from rlplay.planning.undiscounted import NoOptimumError

MEASURES = {
    "return": "Return per episode",
    "length": "Steps per episode",
    "regret": "Total regret",
    "error": "RMS error of V",
    "best": "Share of best actions",
    "total": "Total reward",
}
NOTES = {
    "return": "return and length: per episode, over the last tenth of a run.",
    "regret": "regret: the best possible return less the actual one, summed over the run.",
    "error": "error: root mean square of V less the true V, at the end.",
    "best": "best: the share of pulls that took a best arm, over the last tenth of a run.",
    "total": "total: the sum of the rewards of all finished episodes.",
}
MOST_ERROR_POINTS = 100  # the run stops at each, to have its values read
# For each measure: [point] or [seed, point], with NaN where there is nothing to measure.
Scores = Mapping[str, Floats]


class RunLength(NamedTuple):
    """How long each run is."""

    length: int
    in_steps: bool  # or else in episodes

    def points(self, measure: str = "return") -> Ints:
        """Where the measure is taken. Beyond MOST_POINTS, these are the bins of RunStats."""
        size = 1 << ((self.length - 1) // MOST_POINTS).bit_length()
        x = np.minimum(np.arange(size, self.length + size, size), self.length)
        if measure == "error" and len(x) > MOST_ERROR_POINTS:
            return x[np.arange(1, MOST_ERROR_POINTS + 1) * len(x) // MOST_ERROR_POINTS - 1]
        return x


def by_episode(episodes: Ints, returns: Floats, lengths: Floats, best: float | Floats) -> Scores:
    regret = best - returns
    regret *= np.diff(episodes, prepend=0.0)
    return {"return": returns, "length": lengths, "regret": regret.cumsum(axis=-1, out=regret)}


def _by_step(curve: Curve, x: Ints) -> Scores:
    """Each point is the mean of the episodes that ended there, or else repeats the one before."""
    episodes, steps = np.append(0, curve.episodes), np.append(0, curve.steps)
    earned = np.append(0, np.cumsum(curve.returns * np.diff(episodes)))
    ended = np.searchsorted(curve.steps, x, side="right")
    before = np.append(0, ended[:-1])
    since = np.maximum.accumulate(np.where(ended > before, before, 0))
    count = np.where(ended, episodes[ended] - episodes[since], np.nan)
    return {
        "return": (earned[ended] - earned[since]) / count,
        "length": (steps[ended] - steps[since]) / count,
        "regret": np.full(len(x), np.nan),  # an agent that finishes fewer would seem to lose less
        "total": earned[ended],
    }


def score(curve: Curve, span: RunLength, best: float | Floats, world: World) -> Scores:
    if span.in_steps:
        return _by_step(curve, span.points())
    if not world.is_bandit:
        return by_episode(curve.episodes, curve.returns, curve.lengths, best)
    # If the arms drift, the best possible return is different at each pull.
    ceiling = best if world.has_model else curve.returns + curve.losses
    return {**by_episode(curve.episodes, curve.returns, curve.lengths, ceiling), "best": curve.best}


def stack(runs: list[Scores]) -> Scores:
    return {name: np.array([run[name] for run in runs]) for name in runs[0]}


def best_return(level: Level) -> float:
    best = level.best_return
    return np.nan if best is None else best


@lru_cache(4)
def _true_values(level: Level, policy: str | None) -> tuple[Ints, Floats]:
    """The states that act and have a finite value, and those values."""
    try:
        v = evaluate(level.model, level.policy(policy)).v if policy else level.optimum.v
    except NoOptimumError:
        return np.zeros(0, np.int64), np.zeros(0)
    states = level.world.states
    states = states[(level.world.mdp.action_counts[states] > 0) & np.isfinite(v[states])]
    return states, v[states]


def rms_error(level: Level, policy: str | None, v: Floats) -> float:
    """Against V*, or against the true V of the fixed policy that the learner is judging."""
    states, truth = _true_values(level, policy)
    return float(np.sqrt(np.mean((v[states] - truth) ** 2))) if len(states) else np.nan


def value_error(run: Run) -> float:
    readout = run.readouts.get("values")
    if readout is None or not run.level.has_model:
        return np.nan
    v = readout.read(np.arange(len(run.world.action_counts)))
    return rms_error(run.level, run.options.get("policy"), v)


class Moments(NamedTuple):
    """Of each point over some seeds. One more entry at the end stands for the whole run."""

    seeds: int
    mean: Floats
    squares: Floats  # Σ (x - mean)²

    def merged(self, other: "Moments") -> "Moments":
        seeds, gap = self.seeds + other.seeds, other.mean - self.mean
        between = gap**2 * (self.seeds * other.seeds / seeds)
        mean = self.mean + gap * (other.seeds / seeds)
        return Moments(seeds, mean, self.squares + other.squares + between)

    def margin(self) -> Floats:
        """Half of the 95% interval for the mean, by Student's t. One seed has no spread to show."""
        if self.seeds == 1:
            return self.squares
        from scipy.special import stdtrit

        error = np.sqrt(self.squares / (self.seeds - 1) / self.seeds)
        return np.asarray(stdtrit(self.seeds - 1, 0.975) * error)


Summary = Mapping[str, Moments]


def _mean_and_squares(rows: Floats) -> tuple[Floats, Floats]:
    gaps = rows - (mean := rows.mean(axis=0))
    return mean, np.einsum("ij,ij->j", gaps, gaps)


def _moments(name: str, rows: Floats) -> Moments:
    # Sums and error are judged at the end. One episode is mostly luck, so take the last tenth.
    last = 1 if name in ("regret", "error", "total") else max(1, rows.shape[1] // 10)
    whole = rows[:, -last:].mean(axis=1, keepdims=True)
    means, squares = zip(*map(_mean_and_squares, (rows, whole)), strict=True)
    return Moments(len(rows), np.concatenate(means), np.concatenate(squares))


def summarise(scores: Scores) -> Summary:
    return {name: _moments(name, rows) for name, rows in scores.items()}


def merge(earlier: Summary, later: Summary) -> Summary:
    return {name: earlier[name].merged(later[name]) for name in later} if earlier else later
