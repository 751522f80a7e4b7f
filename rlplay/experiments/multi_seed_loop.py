"""Many short runs on one RunState, reset in compiled code, which is quicker than a new Run."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.agents.deep import DeepLearner
from rlplay.core.arrays import Floats, Ints, read_only
from rlplay.core.compiling import compilable, compiled
from rlplay.core.learner import AGENT_STREAM
from rlplay.core.rng import Rng, stream, stream_key
from rlplay.core.state import array_bytes, named_arrays
from rlplay.core.step import NONE
from rlplay.core.world import World
from rlplay.experiments.measures import RunLength, Scores, best_return, by_episode, score, stack
from rlplay.lab.engine import BURST_SECONDS
from rlplay.lab.loop import NO_LIMIT, WORLD_STREAM, RunState, run_steps, start_episode
from rlplay.lab.run import Run
from rlplay.lab.run_stats import BEST, EPISODES, MOST_POINTS, STEPS, Curve
from rlplay.worlds.bandit import ARMS_STREAM, draw_means

MOST_BYTES = 2**19  # a learner with more to reset is as quickly built anew
PURPOSES = (WORLD_STREAM, AGENT_STREAM, ARMS_STREAM)
Tick = Callable[[], object]  # called every few hundredths of a second; it may raise, to stop


class MultiSeedLoop(NamedTuple):
    steps: int
    episodes: int
    live: tuple[NDArray[np.uint8], ...]  # the RunState's arrays, as bytes
    fresh: tuple[NDArray[np.uint8], ...]  # and as it was before the first step
    arms_rng: Rng
    payoffs: Floats  # the world's rewards, if seeds draw them; or else empty
    streams: NDArray[np.uint64]  # this and the next three: a row for each seed
    ceilings: Floats  # the best possible return
    returns: Floats
    lengths: Floats
    best: Floats  # whether each pull took a best arm; with no rows, unless it is a bandit
    finished: Ints  # how many seeds have


@compilable
def _reset(run_state: RunState, loop_state: MultiSeedLoop, i: int) -> None:
    for part in range(len(loop_state.live)):
        live, fresh = loop_state.live[part], loop_state.fresh[part]
        for k in range(len(live)):
            live[k] = fresh[k]
    run_state.world_rng.state[0] = loop_state.streams[i, 0]
    run_state.learner.rng.state[0] = loop_state.streams[i, 1]
    if len(loop_state.payoffs):
        loop_state.arms_rng.state[0] = loop_state.streams[i, 2]
        draw_means(loop_state.arms_rng, loop_state.payoffs)
        for arm in range(len(loop_state.payoffs)):
            loop_state.ceilings[i] = max(loop_state.ceilings[i], loop_state.payoffs[arm])
    start_episode(run_state)


@compilable
def run_seeds(run_state: RunState, loop_state: MultiSeedLoop, burst: int) -> None:
    """Take up to `burst` more steps, going on to the next seed whenever a run ends."""
    stats, clock = run_state.stats, run_state.stats.clock
    while burst > 0 and loop_state.finished[0] < len(loop_state.streams):
        i, before = loop_state.finished[0], clock[STEPS]
        if before == 0:
            _reset(run_state, loop_state, i)
        run_steps(run_state, min(loop_state.steps, before + burst), loop_state.episodes, NONE)
        burst -= clock[STEPS] - before
        if clock[STEPS] == loop_state.steps or clock[EPISODES] == loop_state.episodes:
            for k in range(clock[EPISODES]):
                loop_state.returns[i, k], loop_state.lengths[i, k] = (
                    stats.returns[k],
                    stats.lengths[k],
                )
                stats.returns[k], stats.lengths[k] = 0.0, 0
                if len(loop_state.best):
                    loop_state.best[i, k], stats.pulls[k, BEST] = stats.pulls[k, BEST], 0.0
            loop_state.finished[0], clock[STEPS] = i + 1, 0


def _is_told_the_optimum(run: Run) -> bool:
    return "optimal" in (run.agent, run.options.get("policy"))


def suits(run: Run, span: RunLength) -> bool:
    """Whether other seeds' runs are short, and start from this one's RunState."""
    blueprint = run.level.blueprint
    if span.length > MOST_POINTS or not run.level.has_model or blueprint.change_steps:
        return False
    if isinstance(run.learner, DeepLearner):  # the seed draws its first weights
        return False
    can_redraw = blueprint.draws_rewards and not _is_told_the_optimum(run)
    if blueprint.generated and not can_redraw:
        return False
    return array_bytes(run.learner) - array_bytes(run.learner.log) <= MOST_BYTES


def new_multi_seed_loop(run: Run, seeds: range, span: RunLength) -> tuple[RunState, MultiSeedLoop]:
    """Uses up `run`, which must be new."""
    run_state, mdp, drawn = run.run_state, run.world.mdp, run.level.blueprint.generated
    payoffs = np.zeros(len(mdp.reward) if drawn else 0)
    if drawn:
        run_state = run_state._replace(world=mdp._replace(reward=read_only(payoffs.view())))
        run_state = run_state._replace(stats=run_state.stats._replace(true_means=payoffs[None]))
    arrays = named_arrays((run.learner, run_state.stats.clock, run_state.stats.sums))
    changing: Any = (array for name, array in arrays.items() if ".log." not in name)
    live = tuple(np.frombuffer(array, np.uint8) for array in changing)
    streams = [[stream_key(seed, purpose) for purpose in PURPOSES] for seed in seeds]
    return run_state, MultiSeedLoop(
        steps=span.length if span.in_steps else NO_LIMIT,
        episodes=NO_LIMIT if span.in_steps else span.length,
        live=live,
        fresh=tuple(part.copy() for part in live),
        arms_rng=stream(run.seed, ARMS_STREAM),
        payoffs=payoffs,
        streams=np.array(streams, np.uint64),
        ceilings=np.full(len(seeds), -np.inf if drawn else best_return(run.level)),
        returns=np.zeros((len(seeds), span.length)),
        lengths=np.zeros((len(seeds), span.length)),
        best=np.zeros((len(seeds) * run.world.is_bandit, span.length)),
        finished=np.zeros(1, np.int64),
    )


def _curve(returns: Floats, lengths: Floats) -> Curve:
    count = np.count_nonzero(lengths)
    returns, lengths = returns[:count], lengths[:count]
    return Curve(np.arange(1, count + 1), lengths.astype(np.int64).cumsum(), returns, lengths)


def run_multi_seed_loop(
    run_state: RunState, loop_state: MultiSeedLoop, span: RunLength, world: World, tick: Tick
) -> Scores:
    burst = 4096
    loop = compiled(run_seeds, (run_state, loop_state, burst))
    while loop_state.finished[0] < len(loop_state.streams):
        started = time.perf_counter()
        loop(run_state, loop_state, burst)
        if time.perf_counter() - started < BURST_SECONDS / 4:
            burst *= 16
        tick()
    if not span.in_steps:
        scores = by_episode(
            span.points(), loop_state.returns, loop_state.lengths, loop_state.ceilings[:, None]
        )
        return {**scores, "best": loop_state.best} if world.is_bandit else scores
    runs = zip(
        map(_curve, loop_state.returns, loop_state.lengths), loop_state.ceilings, strict=True
    )
    return stack([score(curve, span, best, world) for curve, best in runs])
