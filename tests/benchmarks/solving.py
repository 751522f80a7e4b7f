"""Seconds to within 1e-6: `rlplay.solve` against QuantEcon's fastest method."""

import functools

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

import rlplay
from rlplay.core import kernel
from tests.benchmarks import inputs
from tests.benchmarks.timing import best_seconds, print_table
from tests.helpers import level as read

SIDE, TRANSITIONS = 250, 100_000
GAMMAS = (0.9, 0.99)
# Its policy iteration, a sparse solve for each round, is left out.
PEERS = (("vi", 0), ("mpi", 20), ("mpi", 5))


def quantecon_problem(level):
    """With one more state, for the end of an episode, and none for walls."""
    model, states = level.model, np.flatnonzero(level.world.choices)
    number = np.full(model.size + 1, len(states))
    number[states] = np.arange(len(states))
    pairs, row = np.unique(model.pair, return_inverse=True)
    rows, columns = np.append(row, len(pairs)), np.append(number[model.ahead], len(states))
    t = csr_matrix((np.append(model.mdp.prob, 1), (rows, columns)))
    s, a = np.append(number[pairs // 4], len(states)), np.append(pairs % 4, 0)
    return DiscreteDP(np.append(model.reward.ravel()[pairs], 0), t, model.gamma, s, a)


def race(level, **options):
    """rlplay's seconds, and how many times quicker that is than the quickest peer."""
    level = rlplay.load(level, **options)
    problem = quantecon_problem(level)
    jobs = [
        functools.partial(problem.solve, method, epsilon=1e-6, max_iter=10**5, k=k)
        for method, k in PEERS
    ]
    ours, *theirs = best_seconds(functools.partial(rlplay.solve, level), *jobs, rounds=1)
    exact = problem.solve("mpi", epsilon=1e-8, max_iter=10**5).v[:-1]
    assert np.abs(rlplay.solve(level).v[level.world.choices > 0] - exact).max() < 1e-6
    return f"{ours:.3f}, {min(theirs) / ours:.2g}"


def main():
    kernel.PATIENCE_SECONDS = 0  # both sides are timed with their machine code loaded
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
