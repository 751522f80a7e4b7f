"""Compares learners over many seeds."""

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import suppress
from functools import wraps
from typing import Any, cast

from rlplay.core import notebook_progress
from rlplay.core.errors import InputError
from rlplay.core.progress import report
from rlplay.experiments.agent_configs import AgentConfig, SweptValues, agent_configs
from rlplay.experiments.batch import Batch, batches
from rlplay.experiments.comparison import Comparison
from rlplay.experiments.measures import RunLength, Summary, best_return, merge
from rlplay.experiments.results import make_result, read_measure
from rlplay.experiments.worker_pool import WorkerPool, cores
from rlplay.lab.catalogue import Source, load
from rlplay.lab.engine import PLAIN_SECONDS_PER_STEP
from rlplay.lab.settings import read_count, read_seed
from rlplay.lab.user_argument import Agent, from_user

USUAL_SEEDS = 100


def _read_positive(name: str, given: object) -> int:
    count = read_count(name, given)
    if not count:
        raise InputError(f"{name} must be 1 or more.")
    return count


def _read_length(episodes: int | None, steps: int | None, usual: int) -> tuple[int, str]:
    if steps is None:
        episodes = usual if episodes is None else episodes
        return _read_positive("episodes", episodes), "episodes"
    if episodes is not None:
        raise InputError("Give steps or episodes, not both.")
    return _read_positive("steps", steps), "steps"


def _shared_best(configs: list[AgentConfig]) -> float | None:
    if configs[0].level.blueprint.generated or configs[0].level.blueprint.change_steps:
        return None
    first, *others = (best_return(config.level) for config in configs)
    return first if math.isfinite(first) and all(best == first for best in others) else None


def run_comparison(
    level: Source,
    agents: Sequence[str],
    seeds: int = USUAL_SEEDS,
    episodes: int | None = None,
    steps: int | None = None,
    *,
    seed: int | None = None,
    sweep: SweptValues | None = None,
    measure: str | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], object] | None = None,
    cancel: threading.Event | None = None,
    **options: object,
) -> Comparison:
    """Run each agent from `seed`, `seed + 1` and so on, exactly as `Run` would.

    Return, length and regret are always measured, best on a bandit, and error if it is the
    `measure`.
    With no `measure`, it is the level's.
    `progress(done, total)` counts runs, and is called often, in the caller's thread.
    Ctrl-C, or setting `cancel`, returns what has finished.

    >>> found = compare("cliff", ["optimal"], seeds=3, episodes=2)
    >>> found.agents[0].mean.tolist()
    [-13.0, -13.0]
    """
    first, seeds = read_seed(seed), _read_positive("seeds", seeds)
    read_count("The last seed", first + seeds - 1)
    workers = cores() if workers is None else _read_positive("workers", workers)
    level = load(level, first)
    length, unit = _read_length(episodes, steps, level.episodes)
    measure = level.measure if measure is None else measure
    with_error = read_measure(measure) == "error"
    configs = agent_configs(level, agents, options, sweep or {})
    # On a bandit, steps are episodes, and those are quicker to measure.
    span = RunLength(length, unit == "steps" and not level.blueprint.world_class.is_bandit)
    if measure == "total" and not span.in_steps:
        raise InputError(
            "The total reward is measured by step: give steps. On a bandit, use regret."
        )
    best = _shared_best(configs)  # here, so that no worker has to find it again
    tallies: list[Summary] = [{} for _ in configs]
    done, total = 0, seeds * len(configs)

    def keep(batch: Batch, tally: Summary) -> None:
        nonlocal done
        tallies[batch.agent_index] = merge(tallies[batch.agent_index], tally)
        done += len(batch.seeds)

    def tick() -> None:
        if progress:
            progress(done, total)
        if cancel and cancel.is_set():
            raise CancelledError

    learners = len({config.learner for config in configs})  # each is compiled by itself
    pool = WorkerPool(workers, total * length * PLAIN_SECONDS_PER_STEP / learners, keep, tick)
    with suppress(KeyboardInterrupt, CancelledError):
        pool.work(batches(configs, range(first, first + seeds), span, with_error), executor)
        tick()
    return Comparison(
        level=level.name,
        title=level.title,
        unit=unit,
        seed=first,
        seeds=seeds,
        complete=done == total,
        measure=measure,
        best_return=best,
        agents=[make_result(e, tally, span) for e, tally in zip(configs, tallies, strict=True)],
    )


@wraps(run_comparison, assigned=["__doc__"])
def compare(
    level: Source, agents: Agent | Iterable[Agent], *args: Any, **kwargs: Any
) -> Comparison:
    # The user names these agents, so they may be files of the user's own.
    several = isinstance(agents, Iterable) and not isinstance(agents, str)
    named = [from_user(agent or "") for agent in cast(list[Agent], agents if several else [agents])]
    with notebook_progress.shown() as is_shown:
        if is_shown:
            kwargs.setdefault("progress", lambda n, of: report(f"{n:,} of {of:,} runs", n / of))
        return run_comparison(level, named, *args, **kwargs)
