"""Seconds to within 1e-6: `rlplay.solve` against QuantEcon's fastest method.

The inputs are new for each run. `python -m tests.benchmarks.solving SEED` draws a run's again.
"""

import functools
import secrets
import sys
import time

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

import rlplay
from rlplay.core import compiling
from tests.benchmarks import inputs
from tests.benchmarks.timing import print_table
from tests.helpers import level as read

SIDE, TRANSITIONS = 250, 100_000
GAMMAS = (0.9, 0.99)
SETTINGS = [{"gamma": gamma, "living_reward": r} for gamma in GAMMAS for r in (0, -0.04)]
# Its policy iteration, a sparse solve for each round, is left out.
PEERS = (("vi", 0), ("mpi", 20), ("mpi", 5))


def quantecon_problem(level):
    """With no states for walls, and one more for the end of an episode if there is such a thing."""
    model, states = level.model, np.flatnonzero(level.world.action_counts)
    number = np.full(model.size + 1, len(states))
    number[states] = np.arange(len(states))
    pairs, rows = np.unique(model.pair, return_inverse=True)
    outcomes = model.mdp.prob, rows, number[model.next_state]
    actions = model.reward.ravel()[pairs], number[pairs // model.mdp.width], pairs % model.mdp.width
    if model.mdp.done.any():
        outcomes = map(np.append, outcomes, (1, len(pairs), len(states)))
        actions = map(np.append, actions, (0, len(states), 0))
    (prob, rows, columns), (reward, s, a) = outcomes, actions
    t = csr_matrix((prob, (rows, columns)), (len(s), s[-1] + 1))
    return DiscreteDP(reward, t, model.gamma, s, a)


def timed(job):
    """In CPU time, which other work disturbs little. Each side uses one core."""
    started = time.process_time()
    v = job().v
    return time.process_time() - started, v


def race(level):
    """rlplay's seconds, and how many times quicker that is than the quickest peer."""
    problem, ours, trials = quantecon_problem(level), functools.partial(rlplay.solve, level), {}
    v = ours().v[level.world.action_counts > 0]
    for method, k in PEERS:
        peer = functools.partial(problem.solve, method, epsilon=1e-6, max_iter=10**5, k=k)
        trials[peer], theirs = timed(peer)
        assert np.abs(v - theirs[: len(v)]).max() < 1e-6
    peer = min(trials, key=trials.get)
    rounds = range(5 if trials[peer] < 0.03 else 1)
    seconds, peer_seconds = np.min([(timed(ours)[0], timed(peer)[0]) for _ in rounds], axis=0)
    return seconds, min(peer_seconds, trials[peer]) / seconds


def kinds(rng):
    """The name of each kind of input, and its levels. Each level is made when it is needed."""

    def mazes(walls, settings, exits=(1, -1, -1, 5)):
        for how in settings:
            yield rlplay.load(read(inputs.maze(SIDE, walls, exits, rng)), **how)

    def grids(kind):
        return (rlplay.load(read(inputs.grid(SIDE, kind, rng)), **how) for how in SETTINGS)

    def at_each_gamma(levels):
        return (rlplay.load(level, gamma=gamma) for level in levels for gamma in GAMMAS)

    def tables(ends):
        return at_each_gamma(read(inputs.table(TRANSITIONS, ends, rng)) for _ in range(3))

    def arrays(*shape):
        return at_each_gamma(rlplay.from_arrays(*inputs.arrays(*shape, rng)) for _ in range(3))

    entry = [{"gamma": 0.99, "exits": "entry"}] * 15
    yield "mixed exits, 15% walls", mazes(0.15, entry)
    yield "mixed exits, 30% walls", mazes(0.3, entry)
    yield "100 mixed exits, 20% walls", mazes(0.2, SETTINGS, (1, -1, -1, 5, -10) * 20)
    for kind in inputs.MAPS:
        yield f"one exit, {kind}", grids(kind)
    yield "a table that ends", tables(ends=True)
    yield "a table that never ends", tables(ends=False)
    for shape in (10_000, 4, 3), (5000, 10, 10), (1000, 5, 300):
        yield "arrays of {:,} x {} x {}".format(*shape), arrays(*shape)
    yield "`car-rental`", [rlplay.load("car-rental")]


def row(name, levels):
    seconds, ratios = zip(*map(race, levels), strict=True)
    times = (f"{1000 * x:.0f}" for x in (np.median(seconds), max(seconds)))
    return name, len(ratios), *times, f"{np.median(ratios):.1f}", f"{min(ratios):.1f}"


def main(seed=None):
    compiling.NUMBA_LOAD_SECONDS = 0  # both sides are timed with their machine code loaded
    seed = int(seed or secrets.randbelow(10**9))
    print(f"Seed {seed}\n")
    race(rlplay.load("book"))  # QuantEcon compiles
    head = "Input", "Cases", "Median, ms", "Worst, ms", "Median ratio", "Worst ratio"
    print_table(head, (row(*kind) for kind in kinds(np.random.default_rng(seed))))


if __name__ == "__main__":
    main(*sys.argv[1:])
