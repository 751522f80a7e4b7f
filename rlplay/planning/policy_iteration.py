"""Policy iteration with exact evaluation, which also finishes what the other solvers start."""

from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.planning.bellman import Bellman
from rlplay.planning.graph import Graph

REST = -1  # as an action: stay for ever in a loop that pays nothing
MOST_DENSE_STATES = 400  # solving these takes less time than importing SciPy


class Problem(NamedTuple):
    """What is left of an MDP once the ways of losing without limit are set aside."""

    graph: Graph
    allowed: Bools  # [state, action]
    may_rest: Bools
    safe_policy: Ints  # has a finite value in every state with an allowed action


def taken(model: Bellman, policy: Ints) -> Bools:
    return np.asarray(model.legal & (np.arange(model.mdp.width) == policy[:, None]))


def evaluate_exactly(model: Bellman, policy: Ints) -> Floats:
    """Solve V = R + γ·T·V."""
    chosen, n = taken(model, policy), model.size
    used = np.flatnonzero(chosen.ravel()[model.pair] & ~model.mdp.done)
    rows = np.append(model.pair[used] // model.mdp.width, np.arange(n))
    columns = np.append(model.mdp.to[used], np.arange(n))
    entries = np.append(-model.gamma * model.mdp.prob[used], np.ones(n))
    reward = np.where(chosen, model.reward, 0.0).sum(axis=1)
    if n <= MOST_DENSE_STATES:
        dense = np.bincount(rows * n + columns, entries, n * n).reshape(n, n)
        v = np.linalg.solve(dense, reward)
    else:
        from scipy.sparse import csc_array
        from scipy.sparse.linalg import spsolve

        v = spsolve(csc_array((entries, (rows, columns)), (n, n)), reward, "MMD_AT_PLUS_A")
    return np.asarray(v + 0.0, np.float64)


def improve(problem: Problem, v: Floats, policy: Ints, margin: float) -> Ints:
    """The greedy policy. Between equal actions it keeps the old one, so it cannot cycle."""
    q = np.where(problem.allowed, problem.graph.model.q(v), -np.inf)
    q = np.column_stack([q, np.where(problem.may_rest, 0.0, -np.inf)])  # REST is the last column
    best = q.argmax(axis=1)
    states = np.arange(len(q))
    better = q[states, best] > q[states, policy] + margin * np.abs(v)
    return np.where(better, np.where(best == q.shape[1] - 1, REST, best), policy)


def never_ends(graph: Graph, policy: Ints) -> Bools:
    goals = graph.terminal | (policy == REST)
    return ~graph.search(goals, taken(graph.model, policy)).states


def policy_iteration(problem: Problem, guess: Floats | None = None) -> tuple[Floats, int]:
    """The optimal values, and the number of policies that were evaluated."""
    model, policy = problem.graph.model, problem.safe_policy
    v, seen = guess, set[int]()
    while True:
        if v is not None:
            better = improve(problem, v, policy, margin=1e-13)
            # At γ = 1 a policy that never ends has no value to solve for.
            if model.gamma == 1:
                better = np.where(never_ends(problem.graph, better), policy, better)
            policy = better
        key = hash(policy.tobytes())
        if v is not None and key in seen:
            return v, len(seen)
        seen.add(key)
        old, v = v, evaluate_exactly(model, policy)
        if old is not None and len(seen) > 1 and _only_rounding(old, v):
            return v, len(seen)


def _only_rounding(old: Floats, new: Floats) -> bool:
    return bool(np.abs(new - old).max() <= 1e-13 * np.abs(new).max())
