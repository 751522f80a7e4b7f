"""Seconds to within 1e-6 on 250x250 grids: `rlplay.solve` against QuantEcon's fastest method."""

import functools
import itertools
import sys

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

import rlplay
from rlplay.lab.level_file import read_level
from tests.benchmarks.timing import best_seconds

SIDE = 250


def draw(kind, rng):
    cells = np.full((SIDE, SIDE), ".", dtype=object)
    if kind == "rubble":
        cells[rng.random(cells.shape) < 0.3] = "#"
        cells[:6, :6] = cells[-6:, -6:] = "."
    if kind == "corridors":  # a perfect maze, dug depth first
        cells[:], cells[0, 0], path = "#", ".", [(0, 0)]
        while path:
            y, x = path[-1]
            ways = [(y + 2 * dy, x + 2 * dx) for dy, dx in ((0, 1), (1, 0), (0, -1), (-1, 0))]
            ways = [w for w in ways if min(w) >= 0 and max(w) < SIDE and cells[w] == "#"]
            if ways:
                way = ways[rng.integers(len(ways))]
                cells[way] = cells[(y + way[0]) // 2, (x + way[1]) // 2] = "."
                path.append(way)
            else:
                path.pop()
    cells[0, 0], cells[-2, -2] = "S", "1"
    return "\n".join(map(" ".join, cells))


def quantecon_problem(level):
    """With one more state, for the end of an episode, and none for walls."""
    model, states = level.model, level.world.states
    number = np.zeros(model.size + 1, int)
    number[states], number[-1] = np.arange(len(states)), len(states)
    pairs, row = np.unique(model.pair, return_inverse=True)
    rows, columns = np.append(row, len(pairs)), np.append(number[model.ahead], len(states))
    t = csr_matrix((np.append(model.mdp.prob, 1), (rows, columns)))
    s, a = np.append(number[pairs // 4], len(states)), np.append(pairs % 4, 0)
    return DiscreteDP(np.append(model.reward.ravel()[pairs], 0), t, model.gamma, s, a)


def main(gammas):
    print("map        γ     living  rlplay  QuantEcon         ratio")
    for kind, gamma, living in itertools.product(
        ("open", "rubble", "corridors"), gammas, (0, -0.04)
    ):
        text = draw(kind, np.random.default_rng(0))
        level = rlplay.load(
            read_level(text, kind, kind), gamma=gamma, noise=0.2, living_reward=living
        )
        problem = quantecon_problem(level)
        # Its policy iteration, a sparse solve for each round, is left out.
        peers = {"vi": {}, "mpi k=20": {"k": 20}, "mpi k=5": {"k": 5}}
        jobs = [
            functools.partial(problem.solve, name.split()[0], epsilon=1e-6, max_iter=10**5, **more)
            for name, more in peers.items()
        ]
        ours, *theirs = best_seconds(functools.partial(rlplay.solve, level), *jobs, rounds=1)
        exact = problem.solve("mpi", epsilon=1e-8, max_iter=10**5).v[:-1]
        assert np.abs(rlplay.solve(level).v[level.world.states] - exact).max() < 1e-6
        best, name = min(zip(theirs, peers, strict=True))
        print(
            f"{kind:<10} {gamma:<5} {living:<6} {ours:7.3f} {best:7.3f} {name:<9} {best / ours:.1f}"
        )


if __name__ == "__main__":
    main([float(gamma) for gamma in sys.argv[1:]] or [0.9, 0.99])
