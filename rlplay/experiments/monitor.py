"""Measures from time to time how well a run's learner would do without exploring."""

import math
import time
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import is_compiling
from rlplay.core.errors import InputError
from rlplay.core.job import Job
from rlplay.experiments.measures import rms_error
from rlplay.lab.level import Level
from rlplay.lab.run import Run
from rlplay.lab.trial import Trial
from rlplay.planning.episode_means import MOST_DENSE_STATES, EpisodeMeans, episode_means

GROWTH = 1.04  # each measurement comes this many times as many steps into the run as the last
TRIAL_EPISODES = 10
# In a world that moves, short episodes are mostly luck. So it plays more, for about this long.
TRIAL_STEPS, MOST_TRIAL_EPISODES = 10_000, 100
LONGEST_TRIAL = 10_000  # steps an episode
MOST_STATES = 100_000  # with more, even a copy of the policy would delay the keys
MOST_WORK = 1e9  # states times max_steps
WAIT_FACTOR = 2  # after a measurement in a thread, wait this many times as long as it took
MOVING_WAIT_FACTOR = 8  # in a world that moves, where episodes are long and learning is slow


class Measurement(NamedTuple):
    """A number that is not known is NaN."""

    step: int
    episode: int
    total: float  # the greedy policy's mean return
    length: float
    error: float
    # From 0 to 1: how near the greedy policy is to the optimal one. Under a fixed policy, how
    # near V is to the true V. With no model, the share of games won, if games can be won.
    skill: float


@lru_cache(8)
def policy_means(level: Level, policy: str) -> EpisodeMeans | None:
    try:
        return episode_means(level.model, level.policy(policy), level.options["max_steps"])
    except InputError:  # there is no model, or no optimum
        return None


@lru_cache(8)
def _best_if_alike(level: Level) -> EpisodeMeans | None:
    if (chances := level.world.best_if_alike) is None:
        return None
    return episode_means(level.model, level.model.legal * chances, level.options["max_steps"])


def _skill(level: Level, value: float) -> float:
    best, random = policy_means(level, "optimal"), policy_means(level, "random")
    if not (best and random) or best.value <= random.value:
        return math.nan
    # Where random play is very bad, almost any policy is far better. So the optimum sets the scale.
    scale = min(best.value - random.value, abs(best.value) or math.inf)
    return float(np.clip(1 - (best.value - value) / scale, 0, 1))


def _from_model(
    level: Level, fixed: str | None, limit: EpisodeMeans | None, pi: Floats, v: Floats
) -> tuple[float, ...]:
    error = rms_error(level, fixed, v)
    if fixed and (means := policy_means(level, fixed)):
        first_error = rms_error(level, fixed, np.zeros_like(v))
        return means.total, means.length, error, max(0, 1 - error / (first_error or math.nan))
    means = episode_means(level.model, pi, level.options["max_steps"])
    if limit:
        return means.total, means.length, error, max(0, 2 - means.total / limit.total)
    policy_means(level, "optimal")  # now, so that the screen need not wait for it
    return means.total, means.length, error, _skill(level, means.value)


def _from_true_means(means: Floats, pi: Floats) -> tuple[float, ...]:
    """Of arms that drift, as they are now."""
    total, random = float(pi @ means), means.mean()
    return total, 1.0, math.nan, max(0.0, float((total - random) / (means.max() - random or 1)))


def _from_trial(trial: Trial[Run], plays_more: bool) -> tuple[float, ...]:
    trial.play(TRIAL_EPISODES)
    if plays_more:
        episodes = min(MOST_TRIAL_EPISODES, TRIAL_EPISODES * TRIAL_STEPS // trial.steps)
        trial.play(max(0, episodes - TRIAL_EPISODES))
    skill = trial.win_rate if trial.world.winnable else math.nan
    return trial.mean_return, trial.steps / trial.episodes, math.nan, skill


class Monitor:
    """A small world is measured at once. Any other is measured in a thread, from a copy."""

    def __init__(self, run: Run, on_news: Callable[[], object] = lambda: None) -> None:
        self.run, self._on_news = run, on_news
        self.points: list[Measurement] = []
        self._level: Level | None = None  # of the last point
        self._job: Job[Measurement] | None = None
        self._job_level, self._job_step, self._wait_until = run.level, 0, 0.0

    @property
    def possible(self) -> bool:
        run, max_steps = self.run, self.run.level.options["max_steps"]
        if not run.has_policy:
            return False
        if not run.level.has_model:
            return bool(max_steps <= LONGEST_TRIAL)
        states = len(run.world.action_counts)
        return states <= MOST_DENSE_STATES or states <= min(MOST_STATES, MOST_WORK / max_steps)

    @property
    def latest(self) -> Measurement | None:
        """None if the level's options have changed since."""
        return self.points[-1] if self.points and self._level is self.run.level else None

    @property
    def optimum(self) -> EpisodeMeans | None:
        if not self.latest:
            return None
        if self.run.world.is_bandit and not self.run.level.has_model:
            best = float(self.run.world.true_means.max())
            return EpisodeMeans(best, 1.0, best)
        return self.limit or policy_means(self.run.level, "optimal")

    @property
    def limit(self) -> EpisodeMeans | None:
        """The best that the learner can do, if all states look alike to it."""
        return _best_if_alike(self.run.level) if self.run.learner.keeps_chances else None

    def series(self, measure: str, x: str = "step") -> tuple[Ints, Floats]:
        """Where the measure is known, and what it was. `x` is "step" or "episode"."""
        field = "total" if measure == "return" else measure
        table = np.array(self.points).reshape(-1, len(Measurement._fields))
        xs, ys = (table[:, Measurement._fields.index(name)] for name in (x, field))
        return xs[np.isfinite(ys)].astype(np.int64), ys[np.isfinite(ys)]

    @property
    def due(self) -> int:
        """The step of the next measurement."""
        return int(self.latest.step * GROWTH) + 1 if self.latest else 0

    def steps_to_next(self, most: int) -> int:
        left = self.due - self.run.steps
        if change := self.run.level.next_change:
            most = min(most, change - self.run.steps)
        return min(most, left) if left > 0 else most

    def advance(self, steps: int, episodes: int | None = None) -> None:
        """Let the learner go on as `Run.advance` does, with a stop for each measurement."""
        run = self.run
        self.update()
        last_step = run.steps + steps
        last_episode = run.episodes + (steps if episodes is None else episodes)
        while run.steps < last_step and run.episodes < last_episode:
            run.advance(self.steps_to_next(last_step - run.steps), last_episode - run.episodes)
            self.update()

    def update(self, now: bool = False) -> None:
        """Measure if it is time to, or else `now` if this step has not been measured."""
        run = self.run
        self._collect()
        while self.points and self.points[-1].step > run.steps:  # the run has gone back
            self.points.pop()
        is_measured = self.latest and self.latest.step == run.steps
        if self._job or is_measured or not (now or run.steps >= self.due) or not self.possible:
            return
        is_small = run.level.has_model and len(run.world.action_counts) <= MOST_DENSE_STATES
        if is_small or run.world.is_bandit:
            self._keep(self._prepare()(), run.level)
        elif now or (time.monotonic() > self._wait_until and not self._would_delay_compiler):
            self._job_level, self._job_step = run.level, run.steps
            on_done = partial(self._on_job_done, time.monotonic())
            self._job = Job(self._prepare(), on_done=on_done)

    @property
    def _would_delay_compiler(self) -> bool:
        return bool(self.run.world.natural_speed and self.points and is_compiling())

    def stop(self) -> None:
        if self._job:
            self._job.cancel()
            self._job = None

    def _prepare(self) -> Callable[[], Measurement]:
        run, states = self.run, np.arange(len(self.run.world.action_counts))
        step, episode = run.steps, run.episodes
        if run.level.has_model:
            copies = (
                self.limit,
                run.learner.learned_policy(states),
                run.readouts["values"].read(states),
            )
            measure = partial(_from_model, run.level, run.options.get("policy"), *copies)
        elif run.world.is_bandit:
            pi = run.learner.learned_policy(states)[0]
            measure = partial(_from_true_means, run.world.true_means[0], pi)
        else:
            # The first measurement comes before the learner is compiled.
            plays_more = bool(run.world.natural_speed and run.compiles and self.points)
            seed = run.seed + 1 + step * plays_more  # so that good luck does not repeat
            measure = partial(_from_trial, Trial(run, seed), plays_more)
        return lambda: Measurement(step, episode, *measure())

    def _on_job_done(self, began: float) -> None:
        factor = MOVING_WAIT_FACTOR if self.run.world.natural_speed else WAIT_FACTOR
        self._wait_until = time.monotonic() + factor * (time.monotonic() - began)
        self._on_news()

    def _collect(self) -> None:
        if self._job_step > self.run.steps or self._job_level is not self.run.level:
            self.stop()
        if self._job and self._job.is_done:
            job, self._job = self._job, None
            self._keep(job.result(), self._job_level)

    def _keep(self, point: Measurement, level: Level) -> None:
        self.points.append(point)
        self._level = level
