"""A batch: some seeds of one agent. It can be pickled, so any executor can take it."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.compiling import NUMBA_LOAD_SECONDS, quickest, worth_compiling
from rlplay.core.step import NONE
from rlplay.experiments.agent_configs import AgentConfig
from rlplay.experiments.measures import (
    RunLength,
    Scores,
    Summary,
    best_return,
    score,
    stack,
    summarise,
    value_error,
)
from rlplay.experiments.multi_seed_loop import (
    Tick,
    new_multi_seed_loop,
    run_multi_seed_loop,
    run_seeds,
    suits,
)
from rlplay.lab.loop import NO_LIMIT, run_steps
from rlplay.lab.run import Run

MOST_LENGTH = 100_000  # the total length of a batch's runs, unless one run is longer
LEAST_BATCHES = 16  # so that every core has work, and an interruption loses little
MANY_SEEDS = 500  # for fewer seeds, the multi-seed loop saves less time than it takes to compile

OnRun = Callable[[Scores], object]  # gets each finished run, in case its batch is stopped

# Uncompiled learners gain nothing from threads, and a user's may keep state in its module.
_one_at_a_time = threading.Lock()


def _best_returns(run: Run) -> float | Floats:
    """If the walls move, one for each point of the curve, as they stood at its last step."""
    if not run.level.blueprint.change_steps:
        return best_return(run.level)
    return np.array([best_return(run.level.at(step - 1)) for step in run.curve.steps.tolist()])


@dataclass(frozen=True)
class Batch:
    agent_index: int
    config: AgentConfig
    seeds: range
    span: RunLength
    with_error: bool = False
    all_seeds: int = 1  # how many the agent has, over all its batches

    def work(
        self, plain_seconds: float, tick: Tick = lambda: None, on_run: OnRun = lambda _: None
    ) -> Summary:
        """`plain_seconds` is the least that its learner's batches would take uncompiled."""
        with nullcontext() if self.config.compiles else _one_at_a_time:
            may_compile = self.config.compiles and plain_seconds >= NUMBA_LOAD_SECONDS
            scores = self._by_multi_seed_loop(plain_seconds, tick) if may_compile else None
            return summarise(scores or self._run_by_run(plain_seconds, may_compile, tick, on_run))

    def _by_multi_seed_loop(self, plain_seconds: float, tick: Tick) -> Scores | None:
        if self.all_seeds < MANY_SEEDS or self.with_error:
            return None
        run = self.config.start(self.seeds[0])
        if not suits(run, self.span):
            return None
        run_state, loop_state = new_multi_seed_loop(run, self.seeds, self.span)
        if not worth_compiling(run_seeds, (run_state, loop_state, 0), plain_seconds):
            return None
        return run_multi_seed_loop(run_state, loop_state, self.span, run.world, tick)

    def _run_by_run(
        self, plain_seconds: float, may_compile: bool, tick: Tick, on_run: OnRun
    ) -> Scores:
        runs = []
        for seed in self.seeds:
            run, started = self.config.start(seed), time.thread_time()
            runs.append(self._score(run, tick))
            on_run(runs[-1])
            if may_compile:  # many short runs can be worth compiling, though one is not
                seconds = max(plain_seconds, (time.thread_time() - started) * self.all_seeds)
                quickest(run_steps, (run.run_state, NO_LIMIT, NO_LIMIT, NONE), seconds)
        return stack(runs)

    def _score(self, run: Run, tick: Tick) -> Scores:
        run.goes_back = False
        span, errors = self.span, []
        stops = span.points("error").tolist() if self.with_error else [span.length]
        for stop in stops:
            if span.in_steps:
                run.advance(steps=stop - run.steps, progress=tick)
            else:
                run.advance(episodes=stop - run.episodes, progress=tick)
            if self.with_error:
                errors.append(value_error(run))
        best = best_return(run.level) if span.in_steps else _best_returns(run)
        scores = score(run.curve, span, best, run.world)
        return {**scores, "error": np.array(errors)} if errors else scores


def batches(
    configs: Sequence[AgentConfig], seeds: range, span: RunLength, with_error: bool
) -> Iterator[Batch]:
    """Seed by seed, so that all agents advance together.

    The sizes do not depend on the number of workers, so the rounding of sums does not.
    """
    size = max(1, min(MOST_LENGTH // span.length, len(seeds) // LEAST_BATCHES))
    for first in range(0, len(seeds), size):
        for index, config in enumerate(configs):
            yield Batch(index, config, seeds[first : first + size], span, with_error, len(seeds))
