"""Seconds to within 1e-6: `rlplay.solve` against QuantEcon's fastest method."""

import functools

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

import rlplay
from rlplay.core import compiling
from tests.benchmarks import inputs
from tests.benchmarks.timing import best_seconds, print_table
from tests.helpers import level as read

SIDE, TRANSITIONS = 250, 100_000
GAMMAS = (0.9, 0.99)
# Its policy iteration, a sparse solve for each round, is left out.
PEERS = (("vi", 0), ("mpi", 20), ("mpi", 5))


def quantecon_problem(level):
    """With no states for walls, and one more for the end of an episode if there is such a thing."""
    model, states = level.model, np.flatnonzero(level.world.action_counts)
    number = np.full(model.size + 1, len(states))
    number[states] = np.arange(len(states))
    pairs, rows = np.unique(model.pair, return_inverse=True)
    outcomes = model.mdp.prob, rows, number[model.next_state]
    actions = model.reward.ravel()[pairs], number[pairs // 4], pairs % 4
    if model.mdp.done.any():
        outcomes = map(np.append, outcomes, (1, len(pairs), len(states)))
        actions = map(np.append, actions, (0, len(states), 0))
    (prob, rows, columns), (reward, s, a) = outcomes, actions
    t = csr_matrix((prob, (rows, columns)), (len(s), s[-1] + 1))
    return DiscreteDP(reward, t, model.gamma, s, a)


def race(level, **options):
    """rlplay's seconds, and how many times quicker that is than the quickest peer."""
    level = rlplay.load(level, **options)
    problem = quantecon_problem(level)
    jobs = [
        functools.partial(problem.solve, method, epsilon=1e-6, max_iter=10**5, k=k)
        for method, k in PEERS
    ]
    ours, *theirs = best_seconds(functools.partial(rlplay.solve, level), *jobs, rounds=1)
    v = rlplay.solve(level).v[level.world.action_counts > 0]
    exact = problem.solve("mpi", epsilon=1e-8, max_iter=10**5).v[: len(v)]
    assert np.abs(v - exact).max() < 1e-6
    return f"{ours:.3f}, {min(theirs) / ours:.2g}"


def main():
    compiling.NUMBA_LOAD_SECONDS = 0  # both sides are timed with their machine code loaded
    grids = {kind: read(inputs.grid(SIDE, kind)) for kind in inputs.MAPS}
    head = [words for gamma in GAMMAS for words in (f"γ {gamma}", "with a living cost")]
    settings = [{"gamma": gamma, "living_reward": r} for gamma in GAMMAS for r in (0, -0.04)]
    rows = ([kind, *(race(grid, **how) for how in settings)] for kind, grid in grids.items())
    print_table([f"{SIDE}x{SIDE} map", *head], rows)

    tables = {"that ends": True, "that never does": False}
    rows = (
        [kind, *(race(read(inputs.table(TRANSITIONS, ends)), gamma=gamma) for gamma in GAMMAS)]
        for kind, ends in tables.items()
    )
    print_table([f"A table of {TRANSITIONS:,} transitions", *head[::2]], rows)


if __name__ == "__main__":
    main()
