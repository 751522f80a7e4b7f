"""Policy iteration with exact evaluation, which also finishes what the other solvers start."""

from typing import NamedTuple

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.planning.bellman import Bellman
from rlplay.planning.graph import Graph
from rlplay.planning.linear_system import LinearSolver

STAY = -1  # as an action: stay for ever in a loop that pays nothing


class FiniteProblem(NamedTuple):
    """What is left of an MDP without the actions that lose an unlimited amount."""

    graph: Graph
    allowed: Bools  # [state, action]
    may_stay: Bools
    safe_policy: Ints  # has a finite value in every state with an allowed action


def action_mask(model: Bellman, policy: Ints) -> Bools:
    return np.asarray(model.legal & (np.arange(model.mdp.width) == policy[:, None]))


def evaluate_exactly(model: Bellman, policy: Ints, solver: LinearSolver) -> Floats:
    mdp, chosen = model.mdp, action_mask(model, policy)
    used = np.flatnonzero(model.per_outcome(chosen) & ~mdp.done)
    reward = np.where(chosen, model.reward, 0.0).sum(axis=1)
    s = model.per_outcome(np.arange(model.size, dtype=np.int32))[used]
    return solver.solve(s, mdp.to[used], model.gamma * mdp.prob[used], reward) + 0.0  # not -0.0


def improve(problem: FiniteProblem, v: Floats, policy: Ints, margin: float) -> Ints:
    """The greedy policy. Between equal actions it keeps the old one, so it cannot cycle."""
    q = np.where(problem.allowed, problem.graph.model.q(v), -np.inf)
    q = np.column_stack([q, np.where(problem.may_stay, 0.0, -np.inf)])  # REST is the last column
    best = q.argmax(axis=1)
    states = np.arange(len(q))
    better = q[states, best] > q[states, policy] + margin * np.abs(v)
    return np.where(better, np.where(best == q.shape[1] - 1, STAY, best), policy)


def never_ends(graph: Graph, policy: Ints) -> Bools:
    goals = graph.terminal | (policy == STAY)
    return ~graph.search(goals, action_mask(graph.model, policy)).states


def policy_iteration(problem: FiniteProblem, guess: Floats | None = None) -> tuple[Floats, int]:
    """The optimal values, and the number of policies that were evaluated."""
    model, policy = problem.graph.model, problem.safe_policy
    v, seen, solver = guess, set[int](), LinearSolver(problem.graph)
    while True:
        progress.report(f"Solving: round {len(seen) + 1:,}")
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
        old, v = v, evaluate_exactly(model, policy, solver)
        if old is not None and len(seen) > 1 and np.abs(v - old).max() <= 1e-13 * np.abs(v).max():
            return v, len(seen)  # the values differ only by rounding
