"""Many short runs on one rig, reset in compiled code: a new Run would take longer than they do."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Floats, Ints, constant, memory
from rlplay.core.kernel import compiled, kernel
from rlplay.core.rng import Rng, stream, stream_key
from rlplay.core.step import NONE
from rlplay.core.world import World
from rlplay.experiments.measures import Scores, Span, best_return, by_episode, score, stack
from rlplay.lab.engine import BURST_SECONDS
from rlplay.lab.ledger import EPISODES, MOST_POINTS, STEPS, Curve
from rlplay.lab.loop import AGENT_STREAM, NO_LIMIT, WORLD_STREAM, Rig, run_steps, start_episode
from rlplay.lab.run import Run
from rlplay.worlds.bandit import ARMS_STREAM, BanditBlueprint, draw_means

MOST_BYTES = 2**19  # a learner with more to reset is as quickly built anew
PURPOSES = (WORLD_STREAM, AGENT_STREAM, ARMS_STREAM)
Tick = Callable[[], object]  # called every few hundredths of a second; it may raise, to stop


class Relay(NamedTuple):
    steps: int
    episodes: int
    live: tuple[NDArray[np.uint8], ...]  # the rig's memory, as bytes
    fresh: tuple[NDArray[np.uint8], ...]  # and as it was before the first step
    arms_rng: Rng
    payoffs: Floats  # the world's rewards, if seeds draw them; or else empty
    streams: NDArray[np.uint64]  # this and the next three: a row for each seed
    ceilings: Floats  # the best possible return
    returns: Floats
    lengths: Floats
    finished: Ints  # how many seeds have


@kernel
def _reset(rig: Rig, relay: Relay, i: int) -> None:
    for part in range(len(relay.live)):
        live, fresh = relay.live[part], relay.fresh[part]
        for k in range(len(live)):
            live[k] = fresh[k]
    rig.world_rng.state[0], rig.agent_rng.state[0] = relay.streams[i, 0], relay.streams[i, 1]
    if len(relay.payoffs):
        relay.arms_rng.state[0] = relay.streams[i, 2]
        draw_means(relay.arms_rng, relay.payoffs)
        for arm in range(len(relay.payoffs)):
            relay.ceilings[i] = max(relay.ceilings[i], relay.payoffs[arm])
    start_episode(rig)


@kernel
def run_seeds(rig: Rig, relay: Relay, burst: int) -> None:
    """Take up to `burst` more steps, going on to the next seed whenever a run ends."""
    ledger, clock = rig.ledger, rig.ledger.clock
    while burst > 0 and relay.finished[0] < len(relay.streams):
        i, before = relay.finished[0], clock[STEPS]
        if before == 0:
            _reset(rig, relay, i)
        run_steps(rig, min(relay.steps, before + burst), relay.episodes, NONE)
        burst -= clock[STEPS] - before
        if clock[STEPS] == relay.steps or clock[EPISODES] == relay.episodes:
            for k in range(clock[EPISODES]):
                relay.returns[i, k], relay.lengths[i, k] = ledger.returns[k], ledger.lengths[k]
                ledger.returns[k], ledger.lengths[k] = 0.0, 0
            relay.finished[0], clock[STEPS] = i + 1, 0


def _is_told_the_optimum(run: Run) -> bool:
    return "optimal" in (run.agent, run.options.get("policy"))


def suits(run: Run, span: Span) -> bool:
    """Whether other seeds' runs are short, and start from this one's rig."""
    blueprint = run.level.blueprint
    if span.length > MOST_POINTS or not run.level.has_model:
        return False
    can_redraw = isinstance(blueprint, BanditBlueprint) and not _is_told_the_optimum(run)
    if blueprint.generated and not can_redraw:
        return False
    return sum(array.nbytes for array in memory(run.rig.agent)) <= MOST_BYTES


def new_relay(run: Run, seeds: range, span: Span) -> tuple[Rig, Relay]:
    """Uses up `run`, which must be new."""
    rig, mdp, drawn = run.rig, run.world.mdp, run.level.blueprint.generated
    payoffs = np.zeros(len(mdp.reward) if drawn else 0)
    if drawn:
        rig = rig._replace(world=mdp._replace(reward=constant(payoffs.view())))
    changing: Any = memory((rig.agent, rig.ledger.clock, rig.ledger.sums))
    live = tuple(np.frombuffer(array, np.uint8) for array in changing)
    streams = [[stream_key(seed, purpose) for purpose in PURPOSES] for seed in seeds]
    return rig, Relay(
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
        finished=np.zeros(1, np.int64),
    )


def _curve(returns: Floats, lengths: Floats) -> Curve:
    count = np.count_nonzero(lengths)
    returns, lengths = returns[:count], lengths[:count]
    return Curve(np.arange(1, count + 1), lengths.astype(np.int64).cumsum(), returns, lengths)


def run_relay(rig: Rig, relay: Relay, span: Span, world: World, tick: Tick) -> Scores:
    burst = 4096
    loop = compiled(run_seeds, (rig, relay, burst))
    while relay.finished[0] < len(relay.streams):
        started = time.perf_counter()
        loop(rig, relay, burst)
        if time.perf_counter() - started < BURST_SECONDS / 4:
            burst *= 16
        tick()
    if not span.in_steps:
        return by_episode(span.points(), relay.returns, relay.lengths, relay.ceilings[:, None])
    runs = zip(map(_curve, relay.returns, relay.lengths), relay.ceilings, strict=True)
    return stack([score(curve, span, best, world) for curve, best in runs])
